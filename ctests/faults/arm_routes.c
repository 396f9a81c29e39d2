/* Each call fails in turn, in an arm64 guest with perf's driver and the grant module. */
#include <stdlib.h>

#include "ctests/faults/measurement.h"
#include "ctests/faults/seams.h"
#include "ctests/guest/registers.h"

#define TURNS 20000LL
#define INSTRUCTIONS (TURNS * INSTRUCTIONS_PER_TURN)
#define OWN_INSTRUCTIONS 30000
#define PAGES 30
#define FULL_ACCESS 1

static struct pmu_state found;

static void grant(bool granted)
{
    write_file("/sys/module/grant/parameters/access", granted ? "1" : "0");
}

static void loop(int units)
{
    known_loop((unsigned long)(units * TURNS));
}

static void loop_and_fault(int units)
{
    loop(units);
    touch_pages(units * PAGES);
}

static void grant_and_scribble(void)
{
    grant(true);
    for (unsigned counter = 0; counter < event_counters(); counter++) {
        put_selection(counter);
        put_selected_type(0x40000001 + counter);
    }
    found = pmu_state();
}

static void check_no_counter_runs(void)
{
    grant(true);
    CHECK_EQ(get_enabled(), 0);
    grant(false);
}

/* After a fallback the selectors are perf's, which shows in that it has withdrawn access. */
static void check_restored(void)
{
    if (get_user_access() & FULL_ACCESS)
        check_pmu_state(&found);
    check_no_counter_runs();
}

static const struct scenario hardware = {
    .events = {{"PAPI_TOT_INS", INSTRUCTIONS, OWN_INSTRUCTIONS},
               {"PAPI_TOT_CYC", INSTRUCTIONS, OWN_INSTRUCTIONS}},
    .work = loop,
    /* It is slow on an emulator. The direct case covers Arm's part of it, the models perf's. */
    .spares_initialisation = true,
    .check_registers = check_no_counter_runs,
};

static void fail_on_route(struct scenario *scenario, const char *route, const char *user_access)
{
    write_file("/proc/sys/kernel/perf_user_access", user_access);
    grant(false);
    pin_to(0);
    capture_stderr(true);
    skip_repeated_copies();
    scenario->route = route;
    fail_each_call(scenario);
}

TEST(direct)
{
    struct scenario scenario = hardware;

    setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    scenario.has_no_fallback = true;
    scenario.spares_initialisation = false;
    scenario.prepare = grant_and_scribble;
    scenario.check_registers = check_restored;
    fail_on_route(&scenario, "route direct", "0");
}

TEST(perf_with_system_calls_and_a_software_event)
{
    struct scenario scenario = hardware;

    scenario.events[2] = (struct known_event){FAULTS, PAGES, PAGES - 1};
    scenario.work = loop_and_fault;
    fail_on_route(&scenario, "route perf with system calls", "0");
}

TEST(perf_with_user_space_reads)
{
    struct scenario scenario = hardware;

    fail_on_route(&scenario, "route perf with user-space reads", "1");
}
