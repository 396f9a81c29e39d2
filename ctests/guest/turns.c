/* Multiplexed, inherited and attached sets beside a monitor, on Skylake's four general counters. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "ctests/guest/monitor.h"
#include "ctests/support.h"

#define COUNTERS 4
#define BRANCH_EVENTS 8
#define TURNS_PER_MS (1000000 / INSTRUCTIONS_PER_TURN)

static long long values[BRANCH_EVENTS + 2];
static int monitor[COUNTERS];

static void start_monitor(int counters)
{
    for (int i = 0; i < counters; i++)
        CHECK((monitor[i] = take_counter(true)) >= 0);
}

static void end_monitor(void)
{
    for (int i = 0; i < COUNTERS; i++)
        CHECK_EQ(close(monitor[i]), 0);
}

static void work(long milliseconds)
{
    known_loop((unsigned long)milliseconds * TURNS_PER_MS);
}

static int branch_set(int count, bool multiplex)
{
    int set = PAPI_NULL;

    init_papi_with_hardware();
    CHECK_OK(PAPI_multiplex_init());
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    if (multiplex)
        CHECK_OK(PAPI_set_multiplex(set));
    for (int i = 0; i < count; i++) {
        char name[] = "perf::BRANCHES";

        name[sizeof "perf::" - 1 + i] += 'a' - 'A';
        CHECK_OK(PAPI_add_named_event(set, name));
    }
    return set;
}

static void check_branches(int count, long milliseconds)
{
    for (int i = 0; i < count; i++)
        CHECK_RANGE(values[i], milliseconds * TURNS_PER_MS * 97 / 100,
                    milliseconds * TURNS_PER_MS * 103 / 100);
}

static void count_region(int set, long milliseconds)
{
    CHECK_OK(PAPI_start(set));
    work(milliseconds);
    CHECK_OK(PAPI_stop(set, values));
    check_branches(BRANCH_EVENTS, milliseconds);
}

TEST(a_long_region_before_the_first_turn_fails_and_later_ones_have_values)
{
    const int set = branch_set(BRANCH_EVENTS, true);

    CHECK_OK(PAPI_start(set));
    work(2);
    CHECK_EQ(PAPI_read(set, values), PAPI_ECNFLCT);
    CHECK_EQ(PAPI_stop(set, values), PAPI_ECNFLCT);
    CHECK(values[0] > 0 || values[2] > 0);
    count_region(set, 20);

    /* A short turn may hold much of a cold start's time, so one such region is rougher. */
    long long sums[BRANCH_EVENTS] = {0};
    for (int region = 0; region < 20; region++) {
        CHECK_OK(PAPI_start(set));
        work(2);
        CHECK_OK(PAPI_stop(set, values));
        for (int i = 0; i < BRANCH_EVENTS; i++) {
            CHECK_RANGE(values[i], 2 * TURNS_PER_MS * 80 / 100, 2 * TURNS_PER_MS * 120 / 100);
            sums[i] += values[i];
        }
    }
    memcpy(values, sums, sizeof sums);
    check_branches(BRANCH_EVENTS, 40);
}

/* With its call and the loop around that, three branches in 2,000 instructions. */
static __attribute__((noinline)) void run_straight_on(void)
{
    __asm__ volatile(".rept 2000\nnop\n.endr");
}

TEST(short_calm_regions_do_not_take_a_long_busy_ones_rate)
{
    const int set = branch_set(BRANCH_EVENTS, true);

    count_region(set, 40);
    for (int region = 0; region < 8; region++) {
        CHECK_OK(PAPI_start(set));
        for (int turn = 0; turn < 1000; turn++)
            run_straight_on();
        CHECK_OK(PAPI_stop(set, values));
        for (int i = 0; i < BRANCH_EVENTS; i++)
            CHECK_RANGE(values[i], 1500, 8000);
    }
}

TEST(a_read_that_had_no_estimate_costs_the_total_nothing)
{
    const int set = branch_set(BRANCH_EVENTS, true);

    CHECK_OK(PAPI_start(set));
    work(2);
    CHECK_EQ(PAPI_read(set, values), PAPI_ECNFLCT);
    work(18);
    CHECK_OK(PAPI_stop(set, values));
    check_branches(BRANCH_EVENTS, 20);
}

#define IN_REGIONS                                                                                 \
    "perf::bRANCHES,perf::BrANCHES,perf::BRaNCHES,perf::BRAnCHES,perf::BRANcHES,perf::BRANChES,"   \
    "perf::BRANCHeS,perf::BRANCHEs"

/* The first is over before some of the events have had a turn. */
static void run_regions(void)
{
    static const long milliseconds[] = {2, 2, 16, 20};

    for (size_t i = 0; i < sizeof milliseconds / sizeof *milliseconds; i++) {
        CHECK_OK(PAPI_hl_region_begin("region"));
        work(milliseconds[i]);
        CHECK_OK(PAPI_hl_region_end("region"));
    }
    exit(EXIT_SUCCESS);
}

TEST(later_regions_make_up_for_one_with_no_estimate_and_the_file_says_so)
{
    static char text[16384];
    char events[] = IN_REGIONS, folder[] = "/tmp/regionsXXXXXX", path[128], key[32];
    int count = 0;

    CHECK(mkdtemp(folder) != NULL);
    setenv("PAPI_OUTPUT_DIRECTORY", folder, 1);
    setenv("PMI_RANK", "0", 1);
    setenv("PAPI_MULTIPLEX", "1", 1);
    setenv("PAPI_EVENTS", events, 1);
    capture_stderr(false);
    CHECK_EQ(status_of_child(run_regions), 0);
    CHECK_STR_HAS(captured(), "where it had no turn");

    snprintf(path, sizeof path, "%s/papi_hl_output/rank_000000.json", folder);
    FILE *file = fopen(path, "re");
    CHECK(file != NULL && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    CHECK_STR_HAS(text, "where it had no turn");
    for (char *rest = events, *name; (name = strsep(&rest, ",")) != NULL; count++) {
        const int length = snprintf(key, sizeof key, "\"%s\":\"", name);

        for (const char *next = text; (next = strstr(next, key)) != NULL; next += length) {
            CHECK(next[length] != '-');
            values[count] += strtoll(next + length, NULL, 10);
        }
    }
    check_branches(BRANCH_EVENTS, 40);
}

TEST(instructions_and_cycles_stay_on_and_so_are_exact)
{
    const int set = branch_set(BRANCH_EVENTS, true);

    CHECK_OK(PAPI_add_event(set, PAPI_TOT_INS));
    CHECK_OK(PAPI_add_event(set, PAPI_TOT_CYC));
    CHECK_OK(PAPI_start(set));
    for (int burst = 0; burst < 4; burst++) {
        work(5);
        touch_pages(1000);
    }
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[BRANCH_EVENTS], 20000000, 20050000);
    CHECK_RANGE(values[BRANCH_EVENTS + 1], 20000000, 20050000);
}

TEST(a_monitor_that_comes_before_the_start_and_leaves_one_counter_costs_nothing)
{
    const int set = branch_set(BRANCH_EVENTS, true);

    CHECK_OK(PAPI_add_event(set, PAPI_TOT_CYC));
    start_monitor(COUNTERS - 1);
    count_region(set, 50);
}

TEST(nor_does_one_that_comes_later)
{
    const int set = branch_set(BRANCH_EVENTS, true);

    CHECK_OK(PAPI_start(set));
    work(20);
    CHECK_OK(PAPI_read(set, values));
    start_monitor(COUNTERS - 1);
    for (int read = 0; read < 30; read++) {
        work(10);
        CHECK_OK(PAPI_read(set, values));
    }
    check_branches(BRANCH_EVENTS, 320);
}

TEST(one_that_shuts_the_groups_out_of_a_long_region_makes_it_fail)
{
    const int set = branch_set(BRANCH_EVENTS, true);

    CHECK_OK(PAPI_start(set));
    work(8);
    start_monitor(COUNTERS - 1);
    work(150);
    CHECK_EQ(PAPI_stop(set, values), PAPI_ECNFLCT);
    count_region(set, 100);
}

TEST(a_set_that_gets_no_turn_fails_until_it_does)
{
    const int set = branch_set(2, true);

    start_monitor(COUNTERS);
    CHECK_OK(PAPI_start(set));
    work(10);
    CHECK_EQ(PAPI_stop(set, values), PAPI_ECNFLCT);
    end_monitor();
    CHECK_OK(PAPI_start(set));
    work(10);
    CHECK_OK(PAPI_read(set, values));
    check_branches(2, 10);
    start_monitor(COUNTERS);
    CHECK_OK(PAPI_reset(set));
    work(10);
    PAPI_read(set, values);
    work(60);
    CHECK_EQ(PAPI_read(set, values), PAPI_ECNFLCT);
}

/* The child begins when the parent writes to the pipe. The monitor ends with it. */
static pid_t fork_worker(int *go, int monitored_counters)
{
    int ends[2];

    CHECK_EQ(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        CHECK_EQ(read(ends[0], &(char){0}, 1), 1);
        work(5);
        start_monitor(monitored_counters);
        work(5);
        _exit(0);
    }
    *go = ends[1];
    return child;
}

static int count_child(bool inherits, int monitored_counters)
{
    const int set = branch_set(2, false);
    int go, status;

    if (inherits) {
        CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
        CHECK_OK(PAPI_start(set));
    }
    const pid_t child = fork_worker(&go, monitored_counters);
    if (!inherits) {
        CHECK_OK(PAPI_attach(set, (unsigned long)child));
        CHECK_OK(PAPI_start(set));
    }
    CHECK_EQ(write(go, "", 1), 1);
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
    capture_stderr(false);
    return PAPI_read(set, values);
}

TEST(an_inherited_set_that_fits_beside_a_monitor_counts)
{
    CHECK_OK(count_child(true, 2));
    check_branches(2, 10);
}

TEST(an_inherited_set_whose_child_lost_the_counters_says_so)
{
    CHECK_EQ(count_child(true, 3), PAPI_ECLOST);
}

TEST(an_attached_set_that_fits_beside_a_monitor_counts)
{
    CHECK_OK(count_child(false, 2));
    check_branches(2, 10);
}

TEST(an_attached_set_whose_task_lost_the_counters_and_ended_says_so)
{
    CHECK_EQ(count_child(false, 3), PAPI_ECLOST);
}

/* As `perf stat -a` is: its events give way to pinned ones. */
static void check_beside_a_profiler(bool inherits)
{
    for (int i = 0; i < 6; i++)
        CHECK(take_counter(false) >= 0);
    CHECK_OK(count_child(inherits, 0));
    check_branches(2, 10);
}

TEST(an_inherited_set_counts_beside_a_profiler_that_wants_every_counter)
{
    check_beside_a_profiler(true);
}

TEST(so_does_an_attached_set)
{
    check_beside_a_profiler(false);
}

static void *switch_often(void *unused)
{
    for (int i = 0; i < 100; i++)
        usleep(1);
    return unused;
}

TEST(context_switches_and_restarts_are_no_loss_to_an_inherited_set)
{
    const int set = branch_set(2, false);
    pthread_t threads[3];

    CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    for (int round = 0; round < 5; round++) {
        CHECK_OK(PAPI_start(set));
        for (int i = 0; i < 3; i++)
            CHECK_EQ(pthread_create(&threads[i], NULL, switch_often, NULL), 0);
        for (int i = 0; i < 50; i++) {
            usleep(1);
            CHECK_OK(PAPI_read(set, values));
        }
        for (int i = 0; i < 3; i++)
            pthread_join(threads[i], NULL);
        CHECK_OK(PAPI_stop(set, values));
    }
}
