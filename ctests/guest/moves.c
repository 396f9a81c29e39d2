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
static void begin_without_perf(void)
{
    move_to_free_cpu(0);
    capture_stderr(true);
    CHECK_EQ(setuid(1000), 0);
    init_papi();
}

static void check_with_perf_forbidden(void (*check)(void))
{
    write_file("/proc/sys/kernel/perf_event_paranoid", "3");
    const int status = status_of_child(check);
    write_file("/proc/sys/kernel/perf_event_paranoid", "2");
    CHECK_EQ(status, 0);
}

static void visit_another_cpu(void)
{
    long long values[2];

    begin_without_perf();
    const int set = start_direct();
    /* The poller looks once more just after the start, and must not be the one to see the visit. */
    usleep(20000);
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
    check_with_perf_forbidden(visit_another_cpu);
}

static void work(void)
{
    known_loop(10000000);
}

/* Another task on the CPU spoils the counts, but leaves the set on the pool. */
static void fail_to_stop_on_the_pool(void)
{
    long long values[2];

    setenv("PAPI_PMUDIRECT_WARM", "1", 1);
    begin_without_perf();
    const int sets[] = {NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC"), NEW_SET("PAPI_TOT_INS")};
    for (int resets = 0; resets < 2; resets++) {
        for (int turn = 0; turn < 8; turn++) {
            CHECK_OK(PAPI_start(sets[turn % 2]));
            CHECK_OK(PAPI_stop(sets[turn % 2], values));
        }
        CHECK_OK(PAPI_start(sets[0]));
        CHECK_EQ(status_of_child(work), 0);
        CHECK_EQ(PAPI_stop(sets[0], values), PAPI_ECLOST);
        CHECK_EQ(status_of_child(work), 0);
        CHECK_EQ(PAPI_read(sets[0], values), PAPI_ECLOST);
        if (resets)
            CHECK_OK(PAPI_reset(sets[0]));
        CHECK_EQ(PAPI_stop(sets[0], values), resets ? PAPI_OK : PAPI_ECLOST);
    }
    CHECK_STR_HAS(captured(), "shares 2 counters");
    PAPI_shutdown();
}

TEST(on_the_pool_a_gap_lasts_until_a_reset)
{
    check_with_perf_forbidden(fail_to_stop_on_the_pool);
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
