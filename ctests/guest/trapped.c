/* A hypervisor that traps the PMU's registers. Here each access just runs as long as a trap. */
#include <stdlib.h>
#include <unistd.h>

#include "ctests/support.h"
#include "src/routes/grant/arm_registers.h"

#define TRAP_INSTRUCTIONS 1500

int __real_pmud_arm_access(struct pmud_arm_access *access);

int __wrap_pmud_arm_access(struct pmud_arm_access *access)
{
    known_loop(TRAP_INSTRUCTIONS / INSTRUCTIONS_PER_TURN);
    return __real_pmud_arm_access(access);
}

static const char *route_taken(void)
{
    pin_to(0);
    capture_stderr(true);
    init_papi();
    CHECK_OK(PAPI_start(NEW_SET("PAPI_TOT_INS")));
    return captured();
}

TEST(direct_can_still_be_asked_for)
{
    CHECK_EQ(setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1), 0);
    CHECK_STR_HAS(route_taken(), "route direct");
}

static void go_direct_as_a_user(void)
{
    CHECK_EQ(setuid(1000), 0);
    CHECK_STR_HAS(route_taken(), "route direct");
    PAPI_shutdown();
}

TEST(auto_goes_direct_where_perf_is_forbidden)
{
    write_file("/proc/sys/kernel/perf_event_paranoid", "3");
    const int status = status_of_child(go_direct_as_a_user);
    write_file("/proc/sys/kernel/perf_event_paranoid", "2");
    CHECK_EQ(status, 0);
}

TEST(auto_prefers_perf)
{
    const char *log = route_taken();

    CHECK_STR_HAS(log, "route perf");
    CHECK_STR_HAS(log, "a hypervisor traps");
}
