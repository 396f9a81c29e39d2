/* The life of an event set, on the events that every machine has. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "ctests/support.h"

static long long faults_in(int set, int position, int pages)
{
    long long values[4];

    CHECK_OK(PAPI_start(set));
    touch_pages(pages);
    CHECK_OK(PAPI_stop(set, values));
    return values[position];
}

TEST(read_reset_accum_and_stop_agree)
{
    long long values[2], sums[2] = {0, 1000};

    init_papi();
    const int set = NEW_SET(CLOCK, FAULTS);
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_read(set, values));
    CHECK(values[0] > 0);
    CHECK_FAULTS(values[1], 100);
    touch_pages(100);
    CHECK_OK(PAPI_read(set, values));
    CHECK_FAULTS(values[1], 200);
    CHECK_OK(PAPI_reset(set));
    touch_pages(30);
    CHECK_OK(PAPI_accum(set, sums));
    CHECK_FAULTS(sums[1], 1030);
    touch_pages(50);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[1], 50);
}

TEST(a_warm_set_leaves_out_what_happened_while_it_was_stopped)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_FAULTS(faults_in(set, 0, 40), 40);
    touch_pages(500);
    CHECK_RANGE(faults_in(set, 0, 70), 70, 70);
}

TEST(two_sets_take_turns)
{
    init_papi();
    const int one = NEW_SET(FAULTS), other = NEW_SET(CLOCK, FAULTS);
    for (int turn = 1; turn <= 5; turn++) {
        CHECK_FAULTS(faults_in(one, 0, 100 * turn), 100 * turn);
        CHECK_FAULTS(faults_in(other, 1, 30 * turn), 30 * turn);
    }
}

TEST(warm_0_counts_the_same)
{
    setenv("PAPI_PMUDIRECT_WARM", "0", 1);
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_FAULTS(faults_in(set, 0, 40), 40);
    touch_pages(500);
    CHECK_RANGE(faults_in(set, 0, 70), 70, 70);
}

TEST(removing_an_event_keeps_the_others_apart)
{
    long long values[2];

    init_papi();
    const int set = NEW_SET(CLOCK, "perf::MAJOR-FAULTS", FAULTS);
    faults_in(set, 2, 10);
    CHECK_OK(PAPI_remove_named_event(set, CLOCK));
    CHECK_OK(PAPI_start(set));
    touch_pages(90);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[0], 0, STRAY);
    CHECK_FAULTS(values[1], 90);
    CHECK_OK(PAPI_remove_named_event(set, FAULTS));
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_FAULTS(faults_in(set, 1, 60), 60);
}

TEST(context_switches_are_counted_or_refused_but_never_zero)
{
    long long switches;
    int set = PAPI_NULL;

    capture_stderr(true);
    init_papi();
    CHECK_OK(PAPI_create_eventset(&set));
    if (PAPI_add_named_event(set, "perf::CONTEXT-SWITCHES") != PAPI_OK) {
        CHECK_STR_HAS(captured(), "perf_event_paranoid");
        return;
    }
    CHECK_OK(PAPI_start(set));
    for (int i = 0; i < 10; i++)
        usleep(2000);
    CHECK_OK(PAPI_stop(set, &switches));
    CHECK(switches >= 5);
}

static void *count_own_faults(void *pages)
{
    const int set = NEW_SET(FAULTS);

    CHECK_FAULTS(faults_in(set, 0, *(int *)pages), *(int *)pages);
    free_set(set);
    CHECK_OK(PAPI_unregister_thread());
    return NULL;
}

TEST(threads_count_apart)
{
    int pages[] = {100, 200, 300, 400};
    pthread_t threads[4];

    init_papi_for_threads();
    for (int i = 0; i < 4; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, count_own_faults, &pages[i]), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void *start_and_leave(void *set)
{
    *(int *)set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_start(*(int *)set));
    touch_pages(80);
    return NULL;
}

TEST(a_set_outlives_its_thread)
{
    long long faults;
    int set;

    init_papi_for_threads();
    run_in_new_thread(start_and_leave, &set);
    touch_pages(300);
    CHECK_OK(PAPI_stop(set, &faults));
    CHECK_FAULTS(faults, 80);
}

TEST(shutdown_releases_everything_and_init_works_again)
{
    const int descriptors = count_descriptors();
    int abandoned;

    for (int round = 0; round < 3; round++) {
        init_papi_for_threads();
        run_in_new_thread(start_and_leave, &abandoned);
        const int set = NEW_SET(CLOCK, FAULTS);
        CHECK_FAULTS(faults_in(set, 1, 50), 50);
        CHECK_OK(PAPI_start(set));
        PAPI_shutdown();
        CHECK_EQ(count_descriptors(), descriptors);
    }
}

TEST(says_nothing_unless_asked)
{
    capture_stderr(false);
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK(PAPI_add_named_event(set, "NO_SUCH_EVENT") < 0);
    faults_in(set, 0, 1);
    CHECK_EQ(count_lines(captured()), 0);
}
