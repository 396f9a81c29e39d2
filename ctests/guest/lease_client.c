/* The library under the kernel module. */
#include <pthread.h>
#include <stdlib.h>

#include "ctests/guest/lease.h"

static long long count_of_a_loop(int set)
{
    long long before, after;

    CHECK_OK(PAPI_read(set, &before));
    known_loop(TURNS);
    CHECK_OK(PAPI_read(set, &after));
    return after - before;
}

static void check_one_loss(int set)
{
    long long count;

    captured();
    CHECK_EQ(PAPI_read(set, &count), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "counting goes on through perf");
    CHECK_LOOPS(count_of_a_loop(set), 1);
    CHECK_OK(PAPI_stop(set, &count));
}

static void count_as_the_second(void)
{
    const int set = start_on_route("PAPI_TOT_INS", "is leased to another thread");

    CHECK_LOOPS(count_of_a_loop(set), 1);
    CHECK_OK(PAPI_stop(set, NULL));
    free_set(set);
}

TEST(of_two_processes_only_the_first_goes_direct_and_it_is_told_of_the_second)
{
    int go[2], status;

    init_verbosely();
    CHECK_EQ(pipe(go), 0);
    const pid_t second = fork();
    if (second == 0) {
        CHECK_EQ(read(go[0], &status, 1), 1);
        count_as_the_second();
        _exit(0);
    }
    const int set = start_on_route("PAPI_TOT_INS", "route direct");
    CHECK_LOOPS(count_of_a_loop(set), 1);
    CHECK_EQ(write(go[1], "", 1), 1);
    CHECK_EQ(waitpid(second, &status, 0), second);
    CHECK_EQ(status, 0);
    check_one_loss(set);
}

static void *be_the_second_thread(void *unused)
{
    count_as_the_second();
    return unused;
}

TEST(of_two_threads_only_the_first_goes_direct_and_it_is_told_of_the_second)
{
    pthread_t second;

    init_verbosely();
    const int set = start_on_route("PAPI_TOT_INS", "route direct");
    CHECK_LOOPS(count_of_a_loop(set), 1);
    CHECK_EQ(pthread_create(&second, NULL, be_the_second_thread, NULL), 0);
    pthread_join(second, NULL);
    check_one_loss(set);
}

static void count_directly(void)
{
    init_verbosely();
    CHECK_LOOPS(count_of_a_loop(start_on_route("PAPI_TOT_INS", "route direct")), 1);
}

TEST(after_kill_9_the_pmu_is_closed_and_the_next_process_goes_direct)
{
    const struct pmu_state before = state_without_lease();
    const pid_t holder = start_child(count_directly);

    CHECK(get_enabled() != 0);
    kill_child(holder);
    check_closed_and_as_before(&before);
    count_directly();
}

static void shut_down_without_a_copy(void)
{
    CHECK_EQ(copies_of_the_lease(), 0);
    PAPI_shutdown();
    exit(0);
}

TEST(a_forked_child_holds_no_copy_and_does_not_disturb_its_parent)
{
    setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    init_verbosely();
    const int set = start_on_route("PAPI_TOT_INS", "route direct");
    const struct pmu_state before = pmu_state();

    CHECK_EQ(copies_of_the_lease(), 1);
    CHECK_EQ(status_of_child(shut_down_without_a_copy), 0);
    check_pmu_state(&before);
    CHECK_LOOPS(count_of_a_loop(set), 1);
    CHECK_OK(PAPI_stop(set, NULL));
    free_set(set);
    CHECK_EQ(copies_of_the_lease(), 0);
    CHECK_EQ(get_user_access(), 0);
}

TEST(after_a_loss_to_perf_the_next_set_goes_direct)
{
    init_verbosely();
    const int set = start_on_route("PAPI_TOT_INS", "route direct");

    close(open_perf_instructions(0, -1, 0));
    check_one_loss(set);
    free_set(set);
    CHECK_LOOPS(count_of_a_loop(start_on_route("PAPI_TOT_INS", "route direct")), 1);
}
