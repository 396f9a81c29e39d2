/* The steps of a test that loses direct access. For a guest with perf's driver, and with the grant
 * module on Arm or grant_msrs on x86. */
#ifndef PMUD_CTESTS_GUEST_FAILOVER_H
#define PMUD_CTESTS_GUEST_FAILOVER_H

#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "ctests/guest/registers.h"

#define GRANT "/sys/module/grant/parameters/"

/* On every CPU. */
static inline void grant(void)
{
    if (!IS_X86)
        write_file(GRANT "access", "1");
}

/* x86 shares its counters out one by one, so perf must want them all to be sure of taking ours. */
#define INTRUDERS (IS_X86 ? 9 : 1)

static inline void open_intruders(int *events, pid_t task, int cpu)
{
    struct perf_event_attr attr = {
        .size = sizeof attr, .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1};

    for (int i = 0; i < INTRUDERS; i++)
        events[i] = (int)syscall(SYS_perf_event_open, &attr, task, cpu, -1, 0);
}

static inline void close_intruders(const int *events)
{
    for (int i = 0; i < INTRUDERS; i++)
        close(events[i]);
}

/* Ends direct counting as that architecture's kernel does, which then gives this cause. */
#define TAKEN_AWAY (IS_X86 ? "CPU 0's counters were" : "withdrawn")

static inline void take_away(void)
{
    int events[INTRUDERS];

    if (IS_X86) {
        open_intruders(events, 0, -1);
        close_intruders(events);
    } else {
        write_file(GRANT "access", "0");
    }
}

static inline void move_to_free_cpu(int cpu)
{
    pin_to(cpu);
    grant();
    if (!IS_X86)
        put_disabled(~0UL);
}

static inline void begin(void)
{
    move_to_free_cpu(0);
    capture_stderr(true);
    init_papi_for_cpu();
}

static inline int start_direct(void)
{
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");

    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), "route direct");
    return set;
}

static inline void check_counts_on(int set)
{
    long long before[2], after[2];

    CHECK_OK(PAPI_read(set, before));
    known_loop(100000);
    CHECK_OK(PAPI_read(set, after));
    CHECK_RANGE(after[0] - before[0], 300000, 306000);
}

static inline void check_one_loss(int set, const char *cause)
{
    long long values[2];

    CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
    const char *said = captured();
    CHECK_STR_HAS(said, cause);
    CHECK_EQ(count_lines(said), 1);
}

static inline void check_goes_on(int set, long long last_good)
{
    long long values[2];

    CHECK_OK(PAPI_read(set, values));
    CHECK_RANGE(values[0], last_good, last_good + 100000);
    check_counts_on(set);
    CHECK_OK(PAPI_stop(set, values));
}

/* One loss with that cause, then counting goes on from the last good totals. */
static inline void check_fails_over(int set, long long last_good, const char *cause)
{
    check_one_loss(set, cause);
    check_goes_on(set, last_good);
}

static inline long long count_a_while(int set)
{
    long long values[2];

    known_loop(1000000);
    CHECK_OK(PAPI_read(set, values));
    known_loop(1000000);
    return values[0];
}

#endif
