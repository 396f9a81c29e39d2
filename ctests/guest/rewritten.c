/* Counters that somebody else zeroes, loads or switches off under a direct set. For root, in a
 * guest with direct access: the msr device on x86, the grant module on Arm. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/guest/registers.h"

#define MILLION_TURNS (1000000 / INSTRUCTIONS_PER_TURN)
#define MILLION (MILLION_TURNS * (long long)INSTRUCTIONS_PER_TURN)
/* Direct counts hold other tasks, and on Centaur's chips the kernel. */
#define SLACK 1500000
#define MAX_EVENTS 8
#define GRANT "/sys/module/grant/parameters/access"

static int start_named(const char *const *names)
{
    pin_to(0);
    /* A case that failed over to perf has ended the grant. */
    if (access(GRANT, F_OK) == 0)
        write_file(GRANT, "1");
    capture_stderr(true);
    keep_sets_warm();
    init_papi_for_cpu();
    const int set = new_set(names);
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), "route direct");
    return set;
}

#define START_DIRECT(...) start_named((const char *[]){__VA_ARGS__, NULL})

static void count_millions(int set, int more, int in_all)
{
    long long values[MAX_EVENTS];

    known_loop((unsigned long)more * MILLION_TURNS);
    CHECK_OK(PAPI_read(set, values));
    CHECK_RANGE(values[0], in_all * MILLION, in_all * MILLION + SLACK);
}

static void check_lost(int set)
{
    long long values[MAX_EVENTS];

    known_loop(2UL * MILLION_TURNS);
    CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "reprogrammed or reset");
}

#if defined __x86_64__ || defined __i386__

static void use_perf(uint64_t event)
{
    struct perf_event_attr attr = {.size = sizeof attr, .config = event};
    const int descriptor = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

    if (descriptor < 0)
        SKIP("perf cannot count that on this chip");
    known_loop(1000);
    close(descriptor);
}

static void do_nothing(void)
{
}

static void check_survives_a_fork(int set)
{
    count_millions(set, 6, 6);
    CHECK_EQ(status_of_child(do_nothing), 0);
    count_millions(set, 2, 8);
}

/* Linux zeroes the counters that perf last used, at a later context switch. */
TEST(counters_that_perf_has_left_count_rightly)
{
    pin_to(0);
    use_perf(PERF_COUNT_HW_INSTRUCTIONS);
    check_survives_a_fork(START_DIRECT("PAPI_TOT_INS"));
}

TEST(so_do_those_that_it_used_while_the_set_was_stopped)
{
    const int set = START_DIRECT("PAPI_TOT_INS");

    CHECK_OK(PAPI_stop(set, NULL));
    use_perf(PERF_COUNT_HW_INSTRUCTIONS);
    CHECK_OK(PAPI_start(set));
    check_survives_a_fork(set);
}

/* Whether perf takes our counter, switches it off or passes it by depends on the chip. */
static void check_perf_in_mid_run(uint64_t event, bool forks)
{
    const int set = START_DIRECT("PAPI_TOT_INS");
    long long value;

    count_millions(set, 6, 6);
    use_perf(event);
    if (forks)
        CHECK_EQ(status_of_child(do_nothing), 0);
    known_loop(2UL * MILLION_TURNS);
    const int result = PAPI_stop(set, &value);
    if (result == PAPI_OK)
        CHECK_RANGE(value, 8 * MILLION, 8 * MILLION + SLACK);
    else
        CHECK_EQ(result, PAPI_ECLOST);
}

TEST(perf_counts_the_same_event_in_mid_run)
{
    check_perf_in_mid_run(PERF_COUNT_HW_INSTRUCTIONS, false);
}

TEST(perf_counts_in_mid_run_and_linux_tidies_up)
{
    check_perf_in_mid_run(PERF_COUNT_HW_INSTRUCTIONS, true);
}

TEST(perf_counts_on_another_fixed_counter_in_mid_run)
{
    check_perf_in_mid_run(PERF_COUNT_HW_REF_CPU_CYCLES, false);
}

/* Every counter of every chip, since the MSRs that this one lacks merely fail. */
static void write_counters(uint64_t value)
{
    static const struct {
        uint32_t first, step, count;
    } runs[] = {{0x12, 1, 2}, {0xc1, 1, 8}, {0x309, 1, 3}, {0xc0010201, 2, 6}};
    const int device = open("/dev/cpu/0/msr", O_WRONLY | O_CLOEXEC);
    unsigned written = 0;

    for (size_t run = 0; run < sizeof runs / sizeof *runs; run++)
        for (uint32_t i = 0; i < runs[run].count; i++)
            written += pwrite(device, &value, sizeof value,
                              (off_t)runs[run].first + (off_t)runs[run].step * i) == sizeof value;
    CHECK(written > 0);
    close(device);
}

TEST(a_warm_call_makes_no_system_call)
{
    long long value;

    if (access("/sys/bus/event_source/devices/cpu/rdpmc", F_OK) != 0)
        SKIP("only a perf driver can allow rdpmc");
    const int set = START_DIRECT("PAPI_TOT_INS");
    begin_watching_system_calls();
    for (int round = 0; round < 20; round++) {
        known_loop(MILLION_TURNS);
        CHECK_OK(PAPI_read(set, &value));
        CHECK_OK(PAPI_reset(set));
        CHECK_OK(PAPI_stop(set, &value));
        CHECK_OK(PAPI_start(set));
    }
    CHECK_EQ(end_watching_system_calls(), 0);
}

#else

#define RESET_EVENT_COUNTERS 2
#define RESET_CYCLE_COUNTER 4

static void write_counters(uint64_t value)
{
    for (unsigned counter = 0; counter < event_counters(); counter++) {
        put_selection(counter);
        put_selected_count((unsigned long)value);
    }
}

static void check_reset(int set, unsigned long bits)
{
    count_millions(set, 6, 6);
    put_control(get_control() | bits);
    check_lost(set);
}

TEST(a_timing_routine_resets_all_counters)
{
    check_reset(START_DIRECT("PAPI_TOT_INS", "PAPI_TOT_CYC"),
                RESET_EVENT_COUNTERS | RESET_CYCLE_COUNTER);
}

TEST(it_resets_a_set_that_has_every_counter)
{
    check_reset(START_DIRECT("PAPI_TOT_INS", "inst_retired", "Inst_retired", "iNst_retired",
                             "PAPI_TOT_CYC"),
                RESET_EVENT_COUNTERS);
}

TEST(it_resets_the_cycle_counter_alone)
{
    const int set = START_DIRECT("PAPI_TOT_CYC");

    if ((get_enabled() >> CYCLE_COUNTER) != 0) {
        check_reset(set, RESET_CYCLE_COUNTER);
        return;
    }
    put_control(get_control() | RESET_CYCLE_COUNTER);
    count_millions(set, 6, 6);
}

/* From there, zero is where the counter would soon have been. Three thousand million cycles are
 * quick only where an instruction takes many. */
TEST(it_resets_a_counter_that_is_about_to_wrap)
{
    if (getenv("SLOW_CYCLES") == NULL)
        SKIP("the guest's cycles are too short");
    const int set = START_DIRECT("CPU_CYCLES", "cpu_cycles");
    long long values[2] = {0};

    while (values[0] < (3LL << 30) - 200000000) {
        known_loop(100000);
        CHECK_OK(PAPI_read(set, values));
    }
    put_control(get_control() | RESET_EVENT_COUNTERS);
    CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
}

#endif

static void check_written(uint64_t value)
{
    const int set = START_DIRECT("PAPI_TOT_INS");

    count_millions(set, 6, 6);
    write_counters(value);
    check_lost(set);
}

TEST(zeroed_counters_are_a_loss)
{
    check_written(0);
}

TEST(counters_loaded_with_a_small_value_are_a_loss)
{
    check_written(7000000);
}

TEST(counters_loaded_for_sampling_are_a_loss)
{
    check_written(UINT32_MAX - 100000000);
}

TEST(counters_zeroed_while_the_set_is_stopped_do_no_harm)
{
    const int set = START_DIRECT("PAPI_TOT_INS");

    CHECK_OK(PAPI_stop(set, NULL));
    write_counters(0);
    CHECK_OK(PAPI_start(set));
    count_millions(set, 6, 6);
}
