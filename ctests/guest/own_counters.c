/* PAPI's calls on the kernel module's route, for a guest that has loaded it. It needs root. */
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support.h"
#include "src/routes/module/interface.h"

#define MODULE "route direct, through the kernel module"
#define MILLION 1000000L
/* What a start and a stop add to a count of instructions, at most. */
#define OVERHEAD 2000L
#define MAX_EVENTS 24
#define THREADS 6

static long long values[MAX_EVENTS];

static void begin(void)
{
    pin_to(0);
    capture_stderr(true);
    init_papi_for_threads();
}

/* Each spelling is an event of its own, and takes a counter. */
static int add_instructions(int set, int count)
{
    for (int i = 0; i < count; i++) {
        char name[] = "perf::INSTRUCTIONS";

        for (int letter = 0; letter < 5; letter++)
            name[sizeof "perf::" - 1 + letter] += i >> letter & 1 ? 'a' - 'A' : 0;
        CHECK_OK(PAPI_add_named_event(set, name));
    }
    return set;
}

static int instructions(int count)
{
    int set = PAPI_NULL;

    CHECK_OK(PAPI_create_eventset(&set));
    return add_instructions(set, count);
}

static int multiplexed_instructions(int count)
{
    int set = PAPI_NULL;

    CHECK_OK(PAPI_multiplex_init());
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    CHECK_OK(PAPI_set_multiplex(set));
    return add_instructions(set, count);
}

static void start_on(int set, const char *route)
{
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), route);
}

static void check_turns(long long count, long turns, long long overhead)
{
    CHECK_RANGE(count, turns * INSTRUCTIONS_PER_TURN, turns * INSTRUCTIONS_PER_TURN + overhead);
}

static void check_region(int set, long turns)
{
    long long counts[MAX_EVENTS];

    CHECK_OK(PAPI_start(set));
    known_loop((unsigned long)turns);
    CHECK_OK(PAPI_stop(set, counts));
    check_turns(counts[0], turns, OVERHEAD);
}

/* For this thread, or with `is_for_cpu` for all of CPU 0. */
static int open_event(unsigned config, bool is_for_cpu, bool is_disabled)
{
    struct perf_event_attr attr = {
        .size = sizeof attr, .config = config, .disabled = is_disabled, .exclude_kernel = 1};
    const int event =
        (int)syscall(SYS_perf_event_open, &attr, is_for_cpu ? -1 : 0, is_for_cpu ? 0 : -1, -1, 0);

    CHECK(event >= 0);
    return event;
}

/* Those that can count any event, less the watchdog's. */
static int usable_counters(void)
{
    const char *counters = getenv("COUNTERS");

    CHECK(counters != NULL);
    return (int)strtol(counters, NULL, 10);
}

static bool is_on_the_counters(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    const struct pmudirect_page *page = NULL;
    char line[256];

    CHECK(maps != NULL);
    while (page == NULL && fgets(line, sizeof line, maps) != NULL)
        if (strstr(line, "/dev/pmudirect") != NULL)
            CHECK_EQ(sscanf(line, "%p", (void **)&page), 1);
    fclose(maps);
    return page != NULL && page->ticket != 0;
}

static void lie_idle(void)
{
    for (int sleep = 0; sleep <= PMUDIRECT_GRACE; sleep++)
        usleep(1000);
}

static void *count_regions(void *turns)
{
    const int set = instructions(1);

    for (int region = 0; region < 2; region++)
        check_region(set, *(const long *)turns);
    return NULL;
}

/* Each region outlasts a time slice. */
TEST(threads_that_share_a_cpu_each_count_their_own_and_need_no_other_thread)
{
    pthread_t threads[THREADS];
    long turns[THREADS];

    begin();
    for (int i = 0; i < THREADS; i++) {
        turns[i] = 2 * MILLION + 10000L * i;
        CHECK_EQ(pthread_create(&threads[i], NULL, count_regions, &turns[i]), 0);
    }
    CHECK(count_threads() <= THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
    CHECK(strstr(captured(), "route perf") == NULL);
}

TEST(a_stopped_set_that_lies_idle_gives_its_counters_up)
{
    begin();
    const int set = instructions(1);
    for (int region = 0; region < 50; region++)
        check_region(set, 100);
    CHECK(is_on_the_counters());
    lie_idle();
    CHECK(!is_on_the_counters());
    check_region(set, 1000);
    lie_idle();
    CHECK(!is_on_the_counters());
}

TEST(a_running_set_keeps_them)
{
    begin();
    const int set = instructions(1);
    start_on(set, MODULE);
    for (int sleep = 0; sleep < 10; sleep++) {
        known_loop(1000);
        usleep(1000);
    }
    CHECK_OK(PAPI_stop(set, values));
    check_turns(values[0], 10000, 10 * OVERHEAD);
}

TEST(sets_that_do_not_fit_together_take_turns)
{
    begin();
    const int sets[] = {instructions(1), NEW_SET("perf::INSTRUCTIONS"), NEW_SET(FAULTS),
                        NEW_SET("perf::INSTRUCTIONS:u=1:k=1"), multiplexed_instructions(1)};

    for (int i = 1; i < usable_counters(); i++)
        CHECK_OK(PAPI_add_named_event(sets[1], (const char *[]){"perf::CYCLES", "perf::CYCLEs",
                                                                "perf::CYCLeS", "perf::CYCLes",
                                                                "perf::CYClES"}[i - 1]));
    for (long round = 0; round < 60; round++) {
        check_region(sets[0], 1000 + round);
        check_region(sets[1], 2000 + round);
        check_region(sets[4], 3000 + round);
        for (int i = 2; i < 4; i++) {
            CHECK_OK(PAPI_start(sets[i]));
            CHECK_OK(PAPI_stop(sets[i], values));
        }
    }
    CHECK(strstr(captured(), "not direct") == NULL);
}

TEST(so_do_more_sets_than_the_module_keeps)
{
    int sets[PMUDIRECT_PROGRAMS + 4];

    setenv("PAPI_PMUDIRECT_WARM", "0", 1);
    begin();
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
        sets[i] = instructions(1 + (int)i % 2);
    for (long round = 0; round < 3; round++)
        for (size_t i = 0; i < sizeof sets / sizeof *sets; i++)
            check_region(sets[i], 1000 * (long)(i + 1));
    CHECK(strstr(captured(), "not direct") == NULL);
}

TEST(closing_every_descriptor_loses_nothing)
{
    int files[8];

    begin();
    const int set = instructions(1), other = NEW_SET("PAPI_TOT_INS");
    start_on(set, MODULE);
    CHECK_OK(PAPI_read(set, values));
    close_all_files();
    open_files(files, 8);
    CHECK_OK(PAPI_reset(set));
    known_loop(MILLION);
    CHECK_OK(PAPI_stop(set, values));
    check_turns(values[0], MILLION, OVERHEAD);
    check_region(other, 1000);
    CHECK(is_on_the_counters());
    check_files_untouched(files, 8);
}

static int running_set;

static void count_in_child(void)
{
    CHECK_EQ(PAPI_read(running_set, values), PAPI_ECLOST);
    CHECK(is_on_the_counters());
    known_loop(MILLION);
    CHECK_OK(PAPI_read(running_set, values));
    check_turns(values[0], MILLION, 25 * OVERHEAD);
    PAPI_shutdown();
    init_papi();
    check_region(instructions(1), 2 * MILLION);
    CHECK_STR_HAS(captured(), MODULE);
}

TEST(a_child_counts_for_itself_and_adds_nothing_to_its_parent)
{
    begin();
    running_set = instructions(1);
    start_on(running_set, MODULE);
    CHECK_EQ(status_of_child(count_in_child), 0);
    CHECK_OK(PAPI_stop(running_set, values));
    CHECK_RANGE(values[0], 1, 50000);
}

TEST(multiplexing_estimates_a_first_region_of_two_milliseconds)
{
    const long turns = 2 * MILLION / INSTRUCTIONS_PER_TURN;
    const int count = 3 * usable_counters();

    begin();
    const int set = multiplexed_instructions(count);
    start_on(set, MODULE);
    known_loop(turns);
    CHECK_OK(PAPI_stop(set, values));
    for (int i = 0; i < count; i++)
        CHECK_RANGE(values[i], 2 * MILLION * 95 / 100, 2 * MILLION * 105 / 100);
}

/* Each start finds the set given up, and must not always begin with the same events. */
TEST(and_the_sum_of_regions_that_are_shorter_than_a_turn)
{
    const long regions = 400, turns = 10000, total = regions * turns * INSTRUCTIONS_PER_TURN;
    const int count = 3 * usable_counters();
    long long sums[MAX_EVENTS] = {0};

    begin();
    const int set = multiplexed_instructions(count);
    for (int region = 0; region < regions; region++) {
        CHECK_OK(PAPI_start(set));
        known_loop(turns);
        CHECK_OK(PAPI_stop(set, values));
        for (int i = 0; i < count; i++)
            sums[i] += values[i];
        lie_idle();
    }
    for (int i = 0; i < count; i++)
        CHECK_RANGE(sums[i], total * 9 / 10, sums[0] * 11 / 10);
}

static void read_in_handler(int signal)
{
    long long counts[MAX_EVENTS];

    (void)signal;
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): a read is safe there
    PAPI_read(running_set, counts);
}

/* On Zen, the FLOPs take two counters, of which one has no count. */
TEST(multiplexed_reads_stay_right_when_turns_and_signal_handlers_interrupt_them)
{
    volatile char canary[8192] = {0};
    long long last = 0;

    begin();
    running_set = multiplexed_instructions(3 * usable_counters());
    if (PAPI_query_event(PAPI_FP_OPS) == PAPI_OK)
        CHECK_OK(PAPI_add_event(running_set, PAPI_FP_OPS));
    start_on(running_set, MODULE);
    known_loop(5 * MILLION);
    CHECK_OK(PAPI_reset(running_set));
    signal(SIGALRM, read_in_handler);
    ualarm(73, 73);
    for (int i = 0; i < 3000; i++) {
        CHECK_OK(PAPI_read(running_set, values));
        CHECK_RANGE(values[0], last, last + MILLION);
        CHECK_RANGE(values[1], 0, 2 * values[0] + MILLION);
        last = values[0];
    }
    ualarm(0, 0);
    for (size_t i = 0; i < sizeof canary; i++)
        CHECK_EQ(canary[i], 0);
}

TEST(where_perf_was_first_the_set_uses_it)
{
    begin();
    for (int kind = 0; kind < 3; kind++) {
        const int event = open_event(PERF_COUNT_HW_INSTRUCTIONS, kind == 0, kind == 2);
        const int set = instructions(1);

        check_region(set, MILLION);
        CHECK_STR_HAS(captured(), "not direct because perf is using");
        free_set(set);
        close(event);
    }
    start_on(instructions(1), MODULE);
}

TEST(when_perf_takes_the_counters_there_is_one_loss_and_no_signal)
{
    const int count = usable_counters();
    int events[8];
    long long by_perf = 0;
    sigset_t all;

    begin();
    const int set = instructions(count);
    start_on(set, MODULE);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    known_loop(MILLION);
    CHECK_OK(PAPI_read(set, values));
    for (int i = 0; i < count; i++)
        events[i] = open_event(PERF_COUNT_HW_INSTRUCTIONS, true, false);
    known_loop(MILLION);
    /* A context switch must leave perf's counters alone. */
    usleep(1000);
    known_loop(MILLION);
    for (int i = 0; i < count; i++) {
        CHECK_EQ(read(events[i], &by_perf, sizeof by_perf), sizeof by_perf);
        check_turns(by_perf, 2 * MILLION, 10 * OVERHEAD);
    }
    for (int i = 0; i < count; i++)
        close(events[i]);

    CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "as by perf; counting goes on through perf");
    known_loop(MILLION);
    CHECK_OK(PAPI_stop(set, values));
    check_turns(values[0], 2 * MILLION, 50 * OVERHEAD);
}

/* perf may take our counter or another, stop the whole PMU, or switch a fixed counter off. The read
 * comes before any context switch or timer would have let the module see it. */
TEST(whatever_perf_does_a_count_is_right_or_lost)
{
    int losses = 0;

    begin();
    for (unsigned visit = 0; visit < 32; visit++) {
        const unsigned config = visit & 1 ? PERF_COUNT_HW_INSTRUCTIONS : PERF_COUNT_HW_CPU_CYCLES;
        const bool is_for_cpu = visit & 2, is_disabled = visit & 4, leaves_first = visit & 8;
        const int count = visit & 16 ? usable_counters() + (getenv("HAS_FIXED") != NULL) : 1;
        const int set = instructions(count);

        start_on(set, MODULE);
        CHECK_OK(PAPI_reset(set));
        const int event = open_event(config, is_for_cpu, is_disabled);
        if (leaves_first)
            close(event);
        known_loop(10000);
        const int result = PAPI_read(set, values);
        losses += result == PAPI_ECLOST;
        CHECK(result == PAPI_OK || result == PAPI_ECLOST);
        for (int i = 0; i < count && result == PAPI_OK; i++)
            check_turns(values[i], 10000, OVERHEAD);
        if (!leaves_first)
            close(event);
        if (PAPI_stop(set, NULL) != PAPI_OK)
            PAPI_stop(set, NULL);
        free_set(set);
    }
    CHECK(losses > 0);
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set;
    (void)address;
    (void)vector;
    (void)context;
}

/* That set needs perf, which tries its events on this thread at once. */
TEST(preparing_a_set_that_overflows_loses_nothing_of_one_that_runs)
{
    begin();
    const int set = instructions(1), other = NEW_SET("PAPI_TOT_INS");
    start_on(set, MODULE);
    known_loop(MILLION);
    CHECK_OK(PAPI_overflow(other, PAPI_TOT_INS, 100 * MILLION, 0, on_overflow));
    usleep(1000);
    known_loop(MILLION);
    CHECK_OK(PAPI_stop(set, values));
    check_turns(values[0], 2 * MILLION, 50 * OVERHEAD);
}

TEST(kernel_mode_goes_through_perf_for_a_user_whom_only_perf_allows)
{
    write_file("/proc/sys/kernel/perf_event_paranoid", "1");
    if (fork() == 0) {
        CHECK_EQ(setuid(1000), 0);
        begin();
        start_on(NEW_SET("perf::INSTRUCTIONS:k=1"), "only with CAP_PERFMON");
        _exit(0);
    }
    int status;
    wait(&status);
    write_file("/proc/sys/kernel/perf_event_paranoid", "2");
    CHECK_EQ(status, 0);
}
