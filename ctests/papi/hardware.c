/* Hardware events on whichever route the machine gives. A guest sets EXPECTED_ROUTE to the words of
 * the verbose line; its counts are exact, while real hardware gets one percent. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ctests/support.h"

#define MILLION 1000000L
/* More than the calls around a measured loop take on any route, with their lazy binding. */
#define OVERHEAD 6000

static void check_turns(long long instructions, long long turns)
{
    const long long expected = turns * INSTRUCTIONS_PER_TURN;

    CHECK_RANGE(instructions, expected, expected + OVERHEAD + (is_emulated() ? 0 : expected / 100));
}

static void count_loop(int set, long turns, long long *values)
{
    CHECK_OK(PAPI_start(set));
    known_loop((unsigned long)turns);
    CHECK_OK(PAPI_stop(set, values));
}

static void begin(void)
{
    capture_stderr(true);
    init_papi_with_hardware();
}

static void check_route(void)
{
    if (is_emulated())
        CHECK_STR_HAS(captured(), getenv("EXPECTED_ROUTE"));
}

TEST(read_reset_accum_and_stop_count_the_known_loop)
{
    long long values[2], sums[2] = {0, 0};

    begin();
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");
    count_loop(set, 1, values);
    check_route();
    CHECK_OK(PAPI_start(set));
    known_loop(MILLION);
    CHECK_OK(PAPI_read(set, values));
    check_turns(values[0], MILLION);
    CHECK(values[1] > MILLION / 2);
    CHECK_OK(PAPI_reset(set));
    known_loop(2 * MILLION);
    CHECK_OK(PAPI_accum(set, sums));
    check_turns(sums[0], 2 * MILLION);
    known_loop(MILLION / 2);
    CHECK_OK(PAPI_stop(set, values));
    check_turns(values[0], MILLION / 2);
}

TEST(hardware_and_software_events_share_a_set)
{
    long long values[3];

    begin();
    const int set = NEW_SET(FAULTS, "PAPI_TOT_INS", CLOCK);
    count_loop(set, 1, values);
    check_route();
    count_loop(set, MILLION, values);
    CHECK_RANGE(values[0], 0, 5);
    check_turns(values[1], MILLION);
    CHECK(values[2] > 0);
}

TEST(two_sets_take_turns)
{
    long long values[2];

    begin();
    const int one = NEW_SET("PAPI_TOT_INS"), other = NEW_SET("PAPI_TOT_CYC", "PAPI_TOT_INS");
    for (long turn = 1; turn <= 3; turn++) {
        count_loop(one, turn * MILLION, values);
        check_turns(values[0], turn * MILLION);
        count_loop(other, MILLION, values);
        check_turns(values[1], MILLION);
    }
    check_route();
}

static void make_system_calls(int set, long long *values)
{
    CHECK_OK(PAPI_start(set));
    for (int i = 0; i < 1000; i++)
        getppid();
    known_loop(MILLION);
    CHECK_OK(PAPI_stop(set, values));
}

TEST(domains_split_user_from_kernel)
{
    long long user, kernel, both, named[2];

    begin();
    if (!(PAPI_get_component_info(0)->available_domains & PAPI_DOM_KERNEL))
        SKIP("perf_event_paranoid hides the kernel from this user");
    const int set = NEW_SET("PAPI_TOT_INS");
    make_system_calls(set, &user);
    set_domain(set, PAPI_DOM_KERNEL);
    make_system_calls(set, &kernel);
    set_domain(set, PAPI_DOM_USER | PAPI_DOM_KERNEL);
    make_system_calls(set, &both);
    CHECK_RANGE(user, 3 * MILLION, 3 * MILLION + 50000);
    CHECK_RANGE(kernel, 30000, 2 * MILLION);
    CHECK_RANGE(both, user + kernel / 2, user + kernel * 2);

    make_system_calls(NEW_SET("perf::INSTRUCTIONS:k", "perf::INSTRUCTIONS:u"), named);
    CHECK_RANGE(named[0], kernel / 2, kernel * 2);
    CHECK_RANGE(named[1], 3 * MILLION, 3 * MILLION + 50000);
    check_route();
}

/* Spellings of one event, so that each takes a counter of its own. */
static const char *spelling(int number)
{
    static char name[] = "perf::instructions";

    for (int bit = 0; bit < 6; bit++)
        name[6 + bit] = (char)(number >> bit & 1 ? name[6 + bit] & ~0x20 : name[6 + bit] | 0x20);
    return name;
}

TEST(more_events_than_counters_are_refused_and_the_set_still_counts)
{
    long long values[64];
    int added = 1, result;

    begin();
    const int set = NEW_SET(spelling(0));
    while ((result = PAPI_add_named_event(set, spelling(added))) == PAPI_OK && added < 63)
        added++;
    CHECK_EQ(result, PAPI_ECNFLCT);
    CHECK_STR_HAS(captured(), "multiplex");
    CHECK_RANGE(added, 2, 32);
    CHECK_EQ(PAPI_num_events(set), added);
    count_loop(set, 1, values);
    check_route();
    count_loop(set, MILLION, values);
    for (int i = 0; i < added; i++)
        check_turns(values[i], MILLION);
}

TEST(a_derived_preset_combines_its_terms)
{
    long long values[2];

    use_event_file("PAPI_CSV_EVENT_FILE",
                   "PRESET,PAPI_INT_INS,DERIVED_ADD,perf::INSTRUCTIONS,perf::instructions\n");
    begin();
    if (PAPI_num_cmp_hwctrs(0) < 3)
        SKIP("this takes three counters");
    count_loop(NEW_SET("PAPI_INT_INS", "PAPI_TOT_INS"), MILLION, values);
    check_turns(values[0] / 2, MILLION);
    check_turns(values[1], MILLION);
    check_route();
}

static void *read_from_here(void *set)
{
    long long instructions;

    CHECK_OK(PAPI_read(*(int *)set, &instructions));
    /* Direct counts take in whatever ran on the CPU, so this thread's start too. */
    CHECK_RANGE(instructions, 3 * MILLION, 3 * MILLION + 200000);
    return NULL;
}

TEST(another_thread_can_read_a_running_set)
{
    begin();
    int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    known_loop(MILLION);
    run_in_new_thread(read_from_here, &set);
    CHECK_OK(PAPI_stop(set, NULL));
}

TEST(a_second_init_counts_and_nothing_is_left_behind)
{
    long long instructions;

    capture_stderr(true);
    const int descriptors = count_descriptors();
    for (int round = 0; round < 2; round++) {
        init_papi_with_hardware();
        count_loop(NEW_SET("PAPI_TOT_INS"), MILLION, &instructions);
        check_turns(instructions, MILLION);
        check_route();
        PAPI_shutdown();
        CHECK_EQ(count_descriptors(), descriptors);
    }
}

static void count_with_no_system_call(void)
{
    long long values[2];
    int failed = 0;

    keep_sets_warm();
    init_papi();
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");
    count_loop(set, 1, values);
    begin_watching_system_calls();
    for (int round = 0; round < 1000; round++) {
        failed |= PAPI_start(set);
        known_loop(1000);
        failed |= PAPI_read(set, values) | (values[0] < 3000);
        failed |= PAPI_reset(set);
        failed |= PAPI_stop(set, values);
    }
    CHECK_EQ(end_watching_system_calls(), 0);
    CHECK_EQ(failed, 0);
}

TEST(a_warm_set_makes_no_system_call)
{
    long long values[2];

    begin();
    count_loop(NEW_SET("PAPI_TOT_INS"), 1, values);
    const char *route = captured();
    if (strstr(route, "with system calls") != NULL)
        SKIP("this route reads by system call");
    if (strstr(route, "route direct") != NULL && !is_emulated())
        SKIP("the direct route may check MSRs by system call");
    /* Under `auto` it looks for other tasks whenever a few microseconds have passed. */
    if (strstr(route, "route direct") != NULL)
        setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    PAPI_shutdown();
    count_with_no_system_call();
}
