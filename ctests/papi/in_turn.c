/* Sets that take turns, and so share their thread's counters. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support.h"

#define MINOR "perf::MINOR-FAULTS"
#define MANY 100

static int both, one;
static long long values[3];

static void check_counts(int set, int position, int pages)
{
    CHECK_OK(PAPI_start(set));
    touch_pages(pages);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[position], pages);
}

static void take_turns(void)
{
    for (int round = 1; round <= 3; round++) {
        check_counts(both, 1, 100 * round);
        touch_pages(50);
        check_counts(one, 0, 30 * round);
    }
}

static void begin(void)
{
    capture_stderr(true);
    keep_sets_warm();
    init_papi_for_threads();
    touch_pages(1);
    both = NEW_SET(CLOCK, FAULTS);
    one = NEW_SET(FAULTS);
    take_turns();
    CHECK_STR_HAS(captured(), "shares 2 counters");
}

TEST(each_set_keeps_its_own_last_counts)
{
    begin();
    CHECK_OK(PAPI_start(one));
    touch_pages(500);
    CHECK_OK(PAPI_read(both, values));
    CHECK_FAULTS(values[1], 300);
}

TEST(many_sets_of_the_same_events_hold_one_descriptor_for_each)
{
    int sets[MANY];

    keep_sets_warm();
    init_papi();
    touch_pages(1);
    const int before = count_descriptors();
    for (int i = 0; i < MANY; i++)
        sets[i] = i % 2 != 0 ? NEW_SET(FAULTS, MINOR) : NEW_SET(MINOR, CLOCK, FAULTS);
    for (int round = 0; round < 3; round++)
        for (int i = 0; i < MANY; i++)
            check_counts(sets[i], 0, 1 + i);
    CHECK_EQ(count_descriptors(), before + 3);
    for (int i = 0; i < MANY; i++)
        free_set(sets[i]);
    CHECK_EQ(count_descriptors(), before);
}

TEST(sets_that_lie_idle_give_up_their_descriptors)
{
    int sets[MANY];

    keep_sets_warm();
    init_papi();
    touch_pages(1);
    const int before = count_descriptors();
    for (int i = 0; i < MANY; i++)
        check_counts(sets[i] = NEW_SET(FAULTS), 0, 10);
    CHECK_RANGE(count_descriptors(), before + 1, before + 6);
    check_counts(sets[0], 0, 20);
}

TEST(a_set_that_changes_leaves_the_other_counting)
{
    begin();
    CHECK_OK(PAPI_start(one));
    touch_pages(100);
    CHECK_OK(PAPI_add_named_event(both, MINOR));
    touch_pages(100);
    CHECK_OK(PAPI_stop(one, values));
    CHECK_FAULTS(values[0], 200);
    take_turns();
    CHECK_OK(PAPI_start(one));
    free_set(both);
    touch_pages(100);
    CHECK_OK(PAPI_stop(one, values));
    CHECK_FAULTS(values[0], 100);
}

TEST(descriptors_closed_between_turns_cost_nothing)
{
    int files[8];

    begin();
    close_all_files();
    open_files(files, 8);
    take_turns();
    check_files_untouched(files, 8);
}

TEST(descriptors_closed_in_a_turn_are_that_sets_loss_alone)
{
    begin();
    CHECK_OK(PAPI_start(one));
    close_all_files();
    CHECK_EQ(PAPI_read(one, values), PAPI_ECLOST);
    touch_pages(100);
    CHECK_OK(PAPI_stop(one, values));
    CHECK_FAULTS(values[0], 100);
    take_turns();
}

static void take_turns_in_handler(int signal)
{
    (void)signal;
    take_turns();
}

/* As PAPI's software multiplexing does. The handler may have interrupted malloc. */
TEST(sets_that_a_handler_switches_build_no_pool)
{
    capture_stderr(true);
    keep_sets_warm();
    init_papi();
    touch_pages(1);
    both = NEW_SET(CLOCK, FAULTS);
    one = NEW_SET(FAULTS);
    CHECK_EQ(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = take_turns_in_handler}, NULL), 0);
    raise(SIGUSR1);
    CHECK(strstr(captured(), "shares") == NULL);
    take_turns();
    CHECK_STR_HAS(captured(), "shares 2 counters");
}

TEST(a_thread_that_blocks_every_signal_still_builds_one)
{
    sigset_t all;

    sigfillset(&all);
    CHECK_EQ(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = take_turns_in_handler}, NULL), 0);
    CHECK_EQ(pthread_sigmask(SIG_BLOCK, &all, NULL), 0);
    begin();
}

static void go_on_in_child(void)
{
    CHECK_EQ(PAPI_read(one, values), PAPI_ECLOST);
    CHECK_OK(PAPI_stop(one, values));
    /* A child's first write to each page is a fault too. */
    for (int round = 0; round < 3; round++) {
        CHECK_OK(PAPI_start(round % 2 != 0 ? one : both));
        touch_pages(5000);
        CHECK_OK(PAPI_stop(round % 2 != 0 ? one : both, values));
    }
    take_turns();
}

TEST(a_child_and_its_parent_count_apart)
{
    begin();
    CHECK_OK(PAPI_start(one));
    CHECK_EQ(status_of_child(go_on_in_child), 0);
    CHECK_OK(PAPI_stop(one, values));
    CHECK_RANGE(values[0], 0, 200);
}

static void *begin_and_leave_running(void *unused)
{
    both = NEW_SET(CLOCK, FAULTS);
    one = NEW_SET(FAULTS);
    touch_pages(1);
    take_turns();
    CHECK_OK(PAPI_start(one));
    touch_pages(400);
    return unused;
}

TEST(sets_outlive_their_thread_and_take_turns_in_another)
{
    init_papi_for_threads();
    run_in_new_thread(begin_and_leave_running, NULL);
    touch_pages(100);
    CHECK_OK(PAPI_stop(one, values));
    CHECK_FAULTS(values[0], 400);
    take_turns();
}

static long long count_loop(int set, int position, unsigned long turns)
{
    long long least = -1;

    /* Direct counts take in any other task. */
    for (int round = 0; round < 3; round++) {
        CHECK_OK(PAPI_start(set));
        known_loop(turns);
        CHECK_OK(PAPI_stop(set, values));
        least = least < 0 || values[position] < least ? values[position] : least;
    }
    return least;
}

TEST(hardware_sets_in_turn_count_a_known_loop)
{
    init_papi_with_hardware();
    const int sets[] = {NEW_SET("PAPI_TOT_INS"), NEW_SET("PAPI_TOT_CYC", "PAPI_TOT_INS"),
                        NEW_SET(FAULTS, "PAPI_TOT_CYC", "PAPI_TOT_INS")};

    for (unsigned long turns = 10000; turns <= 50000; turns += 10000)
        for (int i = 0; i < 3; i++)
            CHECK_RANGE(count_loop(sets[i], i, turns), INSTRUCTIONS_PER_TURN * turns,
                        INSTRUCTIONS_PER_TURN * turns + 1000);
}
