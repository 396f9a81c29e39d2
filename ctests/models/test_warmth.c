/* Which stopped sets keep their counters, by the default setting. */
#include <stdlib.h>

#include "ctests/models/checks.h"
#include "ctests/models/descriptors.h"
#include "ctests/models/perf_state.h"

#define BRANCHES 0xc4
#define MISPREDICTED 0xc5
#define ZEN_SELECTOR(n) (0xc0010200 + 2 * (n))
#define ENABLE BIT(22)
#define TEN_MS 10000000
/* Enough for sets in turn to warm up, and to share their counters. */
#define HOT_LAPS 20

static long long values[2];

static unsigned counters_held(void)
{
    unsigned held = 0;

    for (unsigned i = 0; i < perf.event_count; i++)
        held += perf.events[i]->pmu != NULL && perf.events[i]->leader->state == EVENT_ON;
    for (unsigned i = 0; i < zen_4.counters; i++)
        held += (chip_peek(ZEN_SELECTOR(i)) & ENABLE) != 0;
    return held;
}

/* Each of these sets counts `code` first. */
static void count(int set, uint64_t code, uint64_t amount)
{
    CHECK_OK(PAPI_start(set));
    run(code, USER, amount);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[0], amount);
    run(code, USER, 7);
}

static void run_hot_loop(int set, uint64_t code, unsigned laps)
{
    for (unsigned lap = 0; lap < laps; lap++)
        count(set, code, 10000);
}

static void check_occasional_sets(const struct chip *chip, enum access access)
{
    boot_and_init(chip, access);
    const int set = NEW_SET("rc4", "rc5");
    for (int round = 0; round < 50; round++) {
        count(set, BRANCHES, 100);
        CHECK_EQ(counters_held(), 0);
        /* As a warm-up and the run itself are. */
        count(set, BRANCHES, 100);
        CHECK_EQ(counters_held(), 0);
        idle(TEN_MS);
    }
    shut_down();
}

static void check_leaving_a_loop(const struct chip *chip, enum access access)
{
    boot_and_init(chip, access);
    const int set = NEW_SET("rc4", "rc5");

    run_hot_loop(set, BRANCHES, HOT_LAPS);
    const unsigned calls = system_calls_made();
    run_hot_loop(set, BRANCHES, 1000);
    CHECK_EQ(counters_held(), 2);
    if (access != PERF_READ)
        CHECK_EQ(system_calls_made(), calls);
    idle(TEN_MS);
    count(set, BRANCHES, 100);
    CHECK_EQ(counters_held(), 0);

    run_hot_loop(set, BRANCHES, HOT_LAPS);
    CHECK_EQ(counters_held(), 2);
    count(set, BRANCHES, TEN_MS);
    CHECK_EQ(counters_held(), 0);
    shut_down();
}

static void check_leaving_the_turns(const struct chip *chip, enum access access)
{
    boot_and_init(chip, access);
    const int leaves = NEW_SET("rc5", "rc9"), stays = NEW_SET("rc4");

    for (int round = 0; round < 3; round++) {
        for (int lap = 0; lap < HOT_LAPS; lap++) {
            count(leaves, MISPREDICTED, 1000);
            count(stays, BRANCHES, 1000);
        }
        CHECK_EQ(counters_held(), 3);
        run_hot_loop(stays, BRANCHES, 300);
        CHECK_EQ(counters_held(), 1);
    }
    shut_down();
}

static void check_another_sets_call(const struct chip *chip, enum access access)
{
    boot_and_init(chip, access);
    const int hot = NEW_SET("rc4"), software = NEW_SET(CLOCK);

    run_hot_loop(hot, BRANCHES, HOT_LAPS);
    idle(TEN_MS);
    CHECK_OK(PAPI_start(software));
    CHECK_OK(PAPI_stop(software, values));
    CHECK_EQ(counters_held(), 0);
    shut_down();
}

/* Three sets, of which any two fit together, in bursts of any length. */
static void check_random_paces(const struct chip *chip, enum access access)
{
    static const uint64_t codes[] = {0xc4, 0xc5, 0xc6};
    unsigned seed = 20;

    boot_and_init(chip, access);
    const int sets[] = {NEW_SET("rc4", "rc9"), NEW_SET("rc5", "rc9"), NEW_SET("rc6", "rca")};
    for (int burst = 0; burst < 60; burst++) {
        const unsigned members = 1 + rand_r(&seed) % 7, laps = rand_r(&seed) % (2 * HOT_LAPS);
        const unsigned longest = 1U << (10 + rand_r(&seed) % 11);

        for (unsigned turn = 0; turn < 3 * laps; turn++)
            if (members & BIT(turn % 3))
                count(sets[turn % 3], codes[turn % 3], rand_r(&seed) % longest);
        if (rand_r(&seed) % 3 > 0)
            continue;
        const unsigned last = rand_r(&seed) % 3;
        idle(TEN_MS);
        count(sets[last], codes[last], 100);
        CHECK_EQ(counters_held(), 0);
    }
    shut_down();
}

#define TEST_ON_EACH_ROUTE(name, check)                                                            \
    TEST_THROUGH(name, rdpmc, check, &zen_4, RDPMC)                                                \
    TEST_THROUGH(name, perf_read, check, &zen_4, PERF_READ)                                        \
    TEST_THROUGH(name, perf_rdpmc, check, &zen_4, PERF_RDPMC)

TEST_ON_EACH_ROUTE(a_set_that_seldom_starts_holds_no_counter, check_occasional_sets)
TEST_ON_EACH_ROUTE(the_first_stop_after_a_hot_loop_frees_the_counters, check_leaving_a_loop)
TEST_ON_EACH_ROUTE(a_set_that_leaves_its_turns_loses_its_shared_counters, check_leaving_the_turns)
TEST_ON_EACH_ROUTE(another_sets_stop_frees_them_too, check_another_sets_call)
TEST_ON_EACH_ROUTE(counts_are_exact_at_any_pace, check_random_paces)
