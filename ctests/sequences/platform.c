/* What this machine and user allow, found once before any sequence runs. */
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/sequences/model.h"
#include "ctests/support.h"

struct platform platform;

static void check_route(void)
{
    capture_stderr(true);
    init_papi_for_route(getenv("EXPECTED_ROUTE"));
    CHECK_OK(PAPI_start(NEW_SET("PAPI_TOT_INS")));
    CHECK_STR_HAS(captured(), getenv("EXPECTED_ROUTE"));
    PAPI_shutdown();
}

static enum route expected_route(void)
{
    const char *words = getenv("EXPECTED_ROUTE");

    if (words == NULL)
        return ROUTE_NONE;
    CHECK_EQ(status_of_child(check_route), 0);
    if (strstr(words, "direct") != NULL)
        return ROUTE_DIRECT;
    return strstr(words, "sim") != NULL ? ROUTE_SIM : ROUTE_PERF;
}

/* It stays open: the kernel patches its own code for a first event, which is slow. */
static bool can_count(pid_t task, int cpu)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_PAGE_FAULTS,
                                   .disabled = 1,
                                   .exclude_kernel = 1};

    return syscall(SYS_perf_event_open, &attr, task, cpu, -1, 0) >= 0;
}

static void choose_cpus(void)
{
    cpu_set_t allowed;

    CHECK_EQ(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    platform.cpus[0] = sched_getcpu();
    platform.cpus[1] = -1;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (cpu != platform.cpus[0] && CPU_ISSET(cpu, &allowed))
            platform.cpus[1] = cpu;
    pin_to(platform.cpus[0]);
}

/* By this process's id, since a sequence closes its own descriptors. */
static void define_sum(void)
{
    char path[64];

    use_event_file("PAPI_USER_EVENTS_FILE",
                   "EVENT,SUM,DERIVED_ADD," FAULTS ",perf::MINOR-FAULTS\n");
    const char *own_path = getenv("PAPI_USER_EVENTS_FILE");
    CHECK(own_path != NULL);
    snprintf(path, sizeof path, "/proc/%d/fd%s", getpid(), strrchr(own_path, '/'));
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
}

void probe_platform(void)
{
    choose_cpus();
    if (!can_count(0, -1))
        SKIP("this user may not use perf_event");
    platform.may_count_cpus = can_count(-1, platform.cpus[0]);
    platform.route = expected_route();
    platform.has_late_interrupts = getenv("LATE_INTERRUPTS") != NULL;
    define_sum();
    init_papi();
    platform.domains = PAPI_get_component_info(0)->available_domains;
    platform.counters = PAPI_get_component_info(0)->num_cntrs;
    PAPI_shutdown();
}
