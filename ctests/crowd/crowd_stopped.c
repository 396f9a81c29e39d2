/* A stopped set leaves the counters to an outside profiler, unless it is in a hot loop. */
#include "ctests/crowd/profiler.h"
#include "ctests/crowd/stage.h"
#include "ctests/support.h"

#define PAUSE_MS 10
/* Around the known loop: reading the profiler, at under 100 instructions for each counter. */
#define READING_OVERHEAD 2000

static int make_set(void)
{
    int set = PAPI_NULL;

    pin_to(0);
    init_papi();
    CHECK_OK(PAPI_create_eventset(&set));
    for (const struct event *event = events_of(TWO_THAT_CLASH, 0); event->name != NULL; event++)
        CHECK_OK(PAPI_add_named_event(set, event->name));
    return set;
}

static void start_and_stop(int set)
{
    long long values[MAX_EVENTS];

    CHECK_OK(PAPI_start(set));
    known_loop(100);
    CHECK_OK(PAPI_stop(set, values));
    CHECK(values[0] >= 100LL * INSTRUCTIONS_PER_TURN);
}

/* It needs every general counter, so one that the set holds takes time from it. */
static void check_that_a_profiler_counts_all_the_time(void)
{
    const struct work work = {.turns = (unsigned long)PAUSE_MS * TURNS_PER_MS,
                              .overhead = READING_OVERHEAD};
    const struct range truth = range_of(work, PROFILED);
    struct profile first[GENERAL_COUNTERS], last[GENERAL_COUNTERS];
    struct profiler profiler;

    open_profiler(&profiler, &(struct profiler_plan){.counters = GENERAL_COUNTERS});
    read_profiler(&profiler, first);
    known_loop(work.turns);
    read_profiler(&profiler, last);
    close_profiler(&profiler);
    for (int i = 0; i < GENERAL_COUNTERS; i++) {
        CHECK_EQ(last[i].time_running, last[i].time_enabled);
        CHECK_RANGE(last[i].count - first[i].count, truth.low, truth.high);
    }
}

TEST(a_profiler_has_the_counters_before_the_first_start)
{
    const int set = make_set();

    check_that_a_profiler_counts_all_the_time();
    free_set(set);
}

TEST(a_profiler_has_the_counters_after_one_start_and_stop)
{
    start_and_stop(make_set());
    check_that_a_profiler_counts_all_the_time();
}

TEST(a_profiler_has_the_counters_between_regions_10_ms_apart)
{
    const int set = make_set();

    for (int region = 0; region < 20; region++) {
        start_and_stop(set);
        check_that_a_profiler_counts_all_the_time();
    }
}

TEST(a_profiler_has_the_counters_after_the_first_region_that_follows_a_hot_loop)
{
    const int set = make_set();

    for (int region = 0; region < 200; region++)
        start_and_stop(set);
    sleep_ms(PAUSE_MS);
    start_and_stop(set);
    check_that_a_profiler_counts_all_the_time();
}
