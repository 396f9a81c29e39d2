/* The perf route when counters are short: the watchdog, eviction and multiplexing. */
#include <stdio.h>

#include "ctests/models/checks.h"
#include "ctests/models/perf_drivers.h"

#define INSTRUCTIONS 0xc0
#define MICRO_OPS 0xc2
#define THRESHOLD_SHIFT 24
#define MANY 64

static void boot_zen_with_watchdog(enum access access)
{
    struct machine machine = machine_with(&zen_2, access);

    machine.perf.watchdog = true;
    machine.route = NULL;
    boot(&machine);
    perf_reserve(&zen_pmu, BIT(0));
    init_papi();
}

static void check_sixth_refused(int set)
{
    captured();
    CHECK_EQ(PAPI_add_named_event(set, "re6"), PAPI_ECNFLCT);
    CHECK_STR_HAS(captured(), "kernel.nmi_watchdog=0");
    CHECK_EQ(PAPI_num_events(set), 5);
}

TEST(a_set_that_cannot_fit_beside_the_watchdog_fails_when_added)
{
    long long totals[5];

    boot_zen_with_watchdog(PERF_READ);
    const int set = NEW_SET("re1", "re2", "re3", "re4", "re5");
    check_sixth_refused(set);
    CHECK_OK(PAPI_start(set));
    run(0xe5, USER, 1000);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[4], 1000);
}

TEST(it_does_so_while_another_set_runs_and_leaves_that_one_alone)
{
    long long total;

    boot_zen_with_watchdog(PERF_READ);
    const int running = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(running));
    check_sixth_refused(NEW_SET("re1", "re2", "re3", "re4", "re5"));
    run(INSTRUCTIONS, USER, 1000);
    CHECK_OK(PAPI_stop(running, &total));
    CHECK_EQ(total, 1000);
}

static int start_two_events(enum access access, int inherit)
{
    long long totals[2];

    boot_and_init(&zen_2, access);
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_BR_INS");
    CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, inherit}}));
    CHECK_OK(PAPI_start(set));
    run(INSTRUCTIONS, USER, 1000);
    CHECK_OK(PAPI_read(set, totals));
    return set;
}

static void run_evicted(void)
{
    perf_reserve(&zen_pmu, 0x1f);
    run(INSTRUCTIONS, USER, 77);
}

static void check_fresh_start(int set)
{
    long long totals[2];

    perf_reserve(&zen_pmu, 0);
    CHECK_OK(PAPI_start(set));
    run(INSTRUCTIONS, USER, 500);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 500);
}

static void check_brief_eviction(enum access access, int inherit)
{
    const int set = start_two_events(access, inherit);
    long long totals[2];

    run_evicted();
    perf_reserve(&zen_pmu, 0);
    CHECK_EQ(PAPI_stop(set, totals), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "gave this set's counters to other events");
    CHECK_OK(PAPI_reset(set));
    run(INSTRUCTIONS, USER, 500);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 500);
}

static void check_lasting_eviction(enum access access, int inherit)
{
    const int set = start_two_events(access, inherit);
    long long totals[2];

    run_evicted();
    CHECK_EQ(PAPI_read(set, totals), PAPI_ECLOST);
    run(INSTRUCTIONS, USER, 77);
    CHECK_EQ(PAPI_stop(set, totals), PAPI_ECLOST);
    CHECK_EQ(PAPI_stop(set, totals), PAPI_ECLOST);
    check_fresh_start(set);
}

static void check_eviction_while_stopped(enum access access, int inherit)
{
    const int set = start_two_events(access, inherit);
    long long totals[2];

    CHECK_OK(PAPI_stop(set, totals));
    run_evicted();
    check_fresh_start(set);
}

#define TEST_EVICTION(name, check)                                                                 \
    TEST_THROUGH(name, perf_read, check, PERF_READ, PAPI_INHERIT_NONE)                             \
    TEST_THROUGH(name, perf_rdpmc, check, PERF_RDPMC, PAPI_INHERIT_NONE)                           \
    TEST_THROUGH(name, inherited_events, check, PERF_READ, PAPI_INHERIT_ALL)

TEST_EVICTION(a_brief_eviction_is_an_error, check_brief_eviction)
TEST_EVICTION(a_lasting_eviction_is_an_error_and_the_set_recovers, check_lasting_eviction)
TEST_EVICTION(an_eviction_while_stopped_is_no_loss, check_eviction_while_stopped)

TEST(a_start_with_no_room_fails)
{
    long long totals[2];
    const int set = start_two_events(PERF_READ, PAPI_INHERIT_NONE);

    CHECK_OK(PAPI_stop(set, totals));
    run_evicted();
    CHECK_EQ(PAPI_start(set), PAPI_ECNFLCT);
    CHECK_STR_HAS(captured(), "no free counters");
}

static int start_multiplexed(uint64_t (*code_of)(unsigned index))
{
    int set = PAPI_NULL;
    char name[24];

    boot_zen_with_watchdog(MSR_SAFE);
    CHECK_OK(PAPI_multiplex_init());
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    CHECK_OK(PAPI_set_multiplex(set));
    for (unsigned i = 0; i < MANY; i++) {
        snprintf(name, sizeof name, "r%llx", (unsigned long long)code_of(i));
        CHECK_OK(PAPI_add_named_event(set, name));
    }
    CHECK_OK(PAPI_start(set));
    return set;
}

static uint64_t distinct_event(unsigned index)
{
    return MICRO_OPS | (uint64_t)index << 8;
}

/* Each event happens in one whole rotation, in which it has a counter for its share of turns. */
TEST(sixty_four_multiplexed_events_are_scaled)
{
    long long totals[MANY];

    const int set = start_multiplexed(distinct_event);
    for (unsigned turn = 0; turn < MANY * MANY; turn++)
        run_cycles(distinct_event(turn / MANY), USER, 1000, 1 + turn / MANY);
    CHECK_OK(PAPI_stop(set, totals));
    for (long long i = 0; i < MANY; i++)
        CHECK_RANGE(totals[i], (i + 1) * MANY * 1000 - 1, (i + 1) * MANY * 1000);
    shut_down();
}

static uint64_t cycles_with_at_least(unsigned index)
{
    return MICRO_OPS | (uint64_t)(index + 1) << THRESHOLD_SHIFT;
}

static void run_turns(int set, unsigned turns, unsigned per_cycle, long long *totals)
{
    long long now[MANY];

    for (unsigned turn = 0; turn < turns; turn++) {
        run_cycles(MICRO_OPS, USER, 1000, per_cycle);
        CHECK_OK(PAPI_read(set, now));
        for (unsigned i = 0; i < MANY; i++) {
            CHECK(now[i] >= totals[i]);
            totals[i] = now[i];
        }
    }
}

/* Scaling afresh at each read would fall as soon as the busy stretch is over. */
TEST(multiplexed_counts_never_run_backwards)
{
    const int set = start_multiplexed(cycles_with_at_least);
    long long totals[MANY] = {0}, since_reset[MANY] = {0};

    run_turns(set, 2 * MANY, MANY, totals);
    for (unsigned i = 0; i < MANY; i++)
        CHECK_EQ(totals[i], 2 * MANY * 1000);
    run_turns(set, 3 * MANY, 1, totals);
    CHECK_EQ(totals[0], 5 * MANY * 1000);
    CHECK_OK(PAPI_reset(set));
    run_turns(set, MANY, 0, since_reset);
}

/* A tool that reads and resets at each phase must not find one phase's rate in the next. */
TEST(a_multiplexed_phase_is_scaled_by_its_own_rate)
{
    const int set = start_multiplexed(cycles_with_at_least);
    const uint64_t tick = 1000000;
    long long totals[MANY];

    for (unsigned phase = 0; phase < 4; phase++) {
        const bool is_busy = phase % 2 == 0;

        for (unsigned turn = 0; turn < 2 * MANY; turn++)
            run_cycles(MICRO_OPS, USER, tick, is_busy ? MANY : 0);
        CHECK_OK(PAPI_read(set, totals));
        CHECK_OK(PAPI_reset(set));
        for (unsigned i = 0; i < MANY; i++)
            CHECK_EQ(totals[i], is_busy ? tick * 2 * MANY : 0);
    }
}
