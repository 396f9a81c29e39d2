/* What the benchmarks share. They print "name<TAB>nanoseconds" lines, on whichever libpapi they
 * run. In a guest a nanosecond is an instruction. On the lab's x86 PMU, BENCH_METER=rdmsr, wrmsr or
 * rdpmc puts the number of those accesses to the PMU in place of the time. */
#ifndef PMUD_CTESTS_BENCH_MEASURE_H
#define PMUD_CTESTS_BENCH_MEASURE_H

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "ctests/bench/accesses.h"

#define MAX_EVENTS 20

static long long values[MAX_EVENTS];
static __attribute__((unused)) long rounds, calls;

static inline void require(int result, const char *what)
{
    if (result == PAPI_OK)
        return;
    fprintf(stderr, "%s: %s\n", what, PAPI_strerror(result));
    exit(1);
}

static inline void init(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        require(PAPI_ENOINIT, "PAPI_library_init");
}

static inline double time_on(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int metered_access = -1;

static __attribute__((constructor)) void choose_meter(void)
{
    const char *name = getenv("BENCH_METER");
    uint32_t tallies[ACCESS_KINDS];

    if (name == NULL)
        return;
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        if (strcmp(name, access_names[kind]) == 0)
            metered_access = kind;
    if (metered_access < 0 || !read_accesses(tallies)) {
        fprintf(stderr, "BENCH_METER: this machine keeps no tally of %s\n", name);
        exit(2);
    }
}

static inline double meter(void)
{
    uint32_t tallies[ACCESS_KINDS];

    return metered_access >= 0 && read_accesses(tallies) ? tallies[metered_access]
                                                         : time_on(CLOCK_MONOTONIC);
}

static inline void print_cost(const char *name, bool worked, double cost)
{
    if (worked)
        printf("%s\t%.0f\n", name, cost);
    else
        printf("%s\tfails\n", name);
}

/* A macro, so that the measured loop holds nothing but the calls. */
#define MEASURE(name, expression)                                                                  \
    do {                                                                                           \
        double best = 1e18;                                                                        \
        int failed = 0;                                                                            \
        for (long round = 0; round < rounds; round++) {                                            \
            const double began = meter();                                                          \
            for (long call = calls; call > 0; call--)                                              \
                failed |= (expression);                                                            \
            const double each = (meter() - began) / (double)calls;                                 \
            best = each < best ? each : best;                                                      \
        }                                                                                          \
        require(failed, name);                                                                     \
        printf("%s\t%.0f\n", name, best);                                                          \
    } while (0)

static inline int start_and_stop(int set)
{
    const int result = PAPI_start(set);

    return result | PAPI_stop(set, values);
}

static inline int enter_and_leave(void)
{
    const int result = PAPI_hl_region_begin("region");

    return result | PAPI_hl_region_end("region");
}

/* Whether it worked. */
static inline bool in_child(void (*measure)(void))
{
    int status = 1;

    if (fork() == 0) {
        measure();
        fflush(stdout);
        /* At an exit, the high-level API would write its report. */
        if (PAPI_is_initialized())
            PAPI_shutdown();
        _exit(0);
    }
    wait(&status);
    return status == 0;
}

static inline int fill(int set, char *const *names)
{
    for (; *names != NULL; names++)
        require(PAPI_add_named_event(set, *names), *names);
    return set;
}

static inline int empty_set(void)
{
    int set = PAPI_NULL;

    require(PAPI_create_eventset(&set), "creating a set");
    return set;
}

static inline int multiplexed_set(void)
{
    const int set = empty_set();

    require(PAPI_assign_eventset_component(set, 0), "choosing a component");
    require(PAPI_set_multiplex(set), "PAPI_set_multiplex");
    return set;
}

#endif
