/* More events than counters. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "ctests/support.h"

#define EVENTS 64

static int new_multiplexed_set(void)
{
    int set = PAPI_NULL;

    CHECK_OK(PAPI_multiplex_init());
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    CHECK_OK(PAPI_set_multiplex(set));
    return set;
}

/* To PAPI each spelling is an event of its own. */
static void add_spellings(int set, const char *event, int count)
{
    for (int spelling = 0; spelling < count; spelling++) {
        char name[64];

        snprintf(name, sizeof name, "perf::%s", event);
        for (int letter = 0; letter < 7; letter++)
            if (spelling >> letter & 1)
                name[6 + letter] = (char)tolower(name[6 + letter]);
        CHECK_OK(PAPI_add_named_event(set, name));
    }
}

TEST(software_events_are_always_on_and_so_exact)
{
    long long values[EVENTS];

    init_papi();
    const int set = new_multiplexed_set();
    add_spellings(set, "PERF_COUNT_SW_PAGE_FAULTS", 16);
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_reset(set));
    touch_pages(400);
    CHECK_OK(PAPI_stop(set, values));
    for (int i = 0; i < 16; i++)
        CHECK_FAULTS(values[i], 400);
}

TEST(a_filled_set_can_become_multiplexed)
{
    long long values[2];

    init_papi();
    CHECK_OK(PAPI_multiplex_init());
    const int set = NEW_SET(CLOCK, FAULTS);
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_stop(set, values));
    CHECK_OK(PAPI_set_multiplex(set));
    CHECK_EQ(PAPI_get_multiplex(set), 1);
    CHECK_OK(PAPI_start(set));
    touch_pages(200);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[1], 200);
}

/* Reads fail until each event has had a turn, and never after. */
static void read_in_turns(int set, long long *values)
{
    static bool had_estimates;
    const int result = PAPI_read(set, values);

    CHECK(result == PAPI_OK || (result == PAPI_ECNFLCT && !had_estimates));
    had_estimates = result == PAPI_OK;
}

/* The kernel rotates the events at its tick, so the loop has to outlast many rotations. */
TEST(sixty_four_hardware_events_are_scaled_and_never_run_backwards)
{
    const long long turns = 10000000, rounds = 40;
    const long long expected = rounds * turns * INSTRUCTIONS_PER_TURN;
    long long values[EVENTS], last[EVENTS] = {0};

    init_papi_with_hardware();
    const int set = new_multiplexed_set();
    add_spellings(set, "INSTRUCTIONS", EVENTS);
    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < rounds; round++) {
        known_loop(turns);
        read_in_turns(set, values);
        for (int i = 0; i < EVENTS; i++) {
            CHECK(values[i] >= last[i]);
            last[i] = values[i];
        }
    }
    CHECK_OK(PAPI_stop(set, values));
    /* Real CPUs change their speed, which the scaling cannot know. */
    for (int i = 0; i < EVENTS; i++)
        if (is_emulated())
            CHECK_RANGE(values[i], expected * 93 / 100, expected * 107 / 100);
        else
            CHECK_RANGE(values[i], expected / 2, expected * 2);
}

/* The work comes in bursts, which estimates from different turns would not agree on. */
TEST(the_terms_of_a_difference_count_at_the_same_times)
{
    long long values[17];

    init_papi_with_hardware();
    PAPI_shutdown();
    use_event_file("PAPI_USER_EVENTS_FILE",
                   "EVENT,NOTHING,DERIVED_INFIX,N0-N1,perf::INSTRUCTIONS,perf::instructions\n");
    init_papi();
    const int set = new_multiplexed_set();
    add_spellings(set, "INSTRUCTIONS", 16);
    CHECK_OK(PAPI_add_named_event(set, "NOTHING"));
    CHECK_OK(PAPI_start(set));
    for (int round = 0; round < 40; round++) {
        known_loop(1000000);
        touch_pages(1 + round % 4 * 500);
        read_in_turns(set, values);
    }
    CHECK_OK(PAPI_stop(set, values));
    CHECK(values[0] > 40000000);
    /* The terms are read some instructions apart, and a short turn scales those up. */
    CHECK(llabs(values[16]) < values[0] / 1000);
}
