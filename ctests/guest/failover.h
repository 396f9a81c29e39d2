/* The steps of a test that loses direct access. For a guest with perf's driver and the grant
 * module. */
#ifndef PMUD_CTESTS_GUEST_FAILOVER_H
#define PMUD_CTESTS_GUEST_FAILOVER_H

#include "ctests/guest/registers.h"

#define GRANT "/sys/module/grant/parameters/"

/* On every CPU. */
static inline void grant(void)
{
    write_file(GRANT "access", "1");
}

static inline void begin(void)
{
    pin_to(0);
    grant();
    put_disabled(~0UL);
    capture_stderr(true);
    init_papi_for_threads();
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

/* One loss with that cause, then counting goes on from the last good totals. */
static inline void check_fails_over(int set, long long last_good, const char *cause)
{
    long long values[2];

    CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
    const char *said = captured();
    CHECK_STR_HAS(said, cause);
    CHECK_EQ(count_lines(said), 1);
    CHECK_OK(PAPI_read(set, values));
    CHECK_RANGE(values[0], last_good, last_good + 100000);
    check_counts_on(set);
    CHECK_OK(PAPI_stop(set, values));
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
