/* Losing direct access by leaving the CPU. For a guest with two. */
#include <stdlib.h>
#include <unistd.h>

#include "ctests/guest/failover.h"

TEST(a_moved_thread_restores_its_old_cpu)
{
    setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    begin();
    const struct pmu_state before = pmu_state();
    const int set = start_direct();
    pin_to(1);
    check_one_loss(set, "no longer pinned to CPU 0");
    CHECK_EQ(PAPI_stop(set, NULL), PAPI_ECLOST);
    CHECK_OK(PAPI_stop(set, NULL));
    pin_to(0);
    check_pmu_state(&before);
}

TEST(a_moved_thread_fails_over)
{
    begin();
    const int set = start_direct();
    const long long last_good = count_a_while(set);
    pin_to(1);
    check_one_loss(set, "no longer pinned to CPU 0");
    /* The set goes on counting that CPU. */
    pin_to(0);
    check_goes_on(set, last_good);
    free_set(set);
}

/* No perf for an ordinary user, so `auto` takes a thread's counts from its CPU. */
static void visit_another_cpu(void)
{
    long long values[2];

    move_to_free_cpu(0);
    capture_stderr(true);
    CHECK_EQ(setuid(1000), 0);
    init_papi();
    const int set = start_direct();
    pin_to(1);
    known_loop(1000000);
    pin_to(0);
    CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "ran on another CPU than 0");
    check_counts_on(set);
    PAPI_shutdown();
}

TEST(a_visit_to_another_cpu_between_two_calls_is_a_loss)
{
    write_file("/proc/sys/kernel/perf_event_paranoid", "3");
    const int status = status_of_child(visit_another_cpu);
    write_file("/proc/sys/kernel/perf_event_paranoid", "2");
    CHECK_EQ(status, 0);
}

TEST(a_widened_affinity_is_a_loss)
{
    begin();
    const int set = start_direct();
    unpin();
    usleep(400000);
    check_fails_over(set, 0, "no longer pinned");
}

TEST(going_offline_is_a_loss)
{
    begin();
    move_to_free_cpu(1);
    const int set = start_direct();
    const long long last_good = count_a_while(set);
    write_file("/sys/devices/system/cpu/cpu1/online", "0");
    write_file("/sys/devices/system/cpu/cpu1/online", "1");
    pin_to(1);
    check_fails_over(set, last_good, "CPU 1");
    free_set(set);
}
