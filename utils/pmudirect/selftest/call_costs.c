/* A cycle counter in user mode would miss a call's time in the kernel. So the calls are timed, and
 * the counter gives only the clock rate. */
#include "utils/pmudirect/selftest/call_costs.h"

#include <math.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "utils/pmudirect/command.h"

#define ROUNDS 15
#define CALLS 100
#define SPINS 100000
#define MARK "\ncosts "

enum call {
    READ,
    ACCUM,
    START_AND_STOP,
};

const char *const timed_calls[TIMED_CALLS] = {"PAPI_read", "PAPI_accum", "PAPI_start+PAPI_stop"};

static int make_call(int set, enum call call)
{
    long long count = 0;

    if (call != START_AND_STOP)
        return call == READ ? PAPI_read(set, &count) : PAPI_accum(set, &count);
    const int result = PAPI_stop(set, &count);
    return result == PAPI_OK ? PAPI_start(set) : result;
}

/* Other work can only make a round slower. */
static double least_ns(int set, enum call call)
{
    double least = NAN;

    for (int round = 0; round < ROUNDS; round++) {
        const double before = seconds_on(CLOCK_MONOTONIC);

        for (int i = 0; i < CALLS; i++)
            if (make_call(set, call) != PAPI_OK)
                return NAN;
        least = fmin(least, 1e9 * (seconds_on(CLOCK_MONOTONIC) - before) / CALLS);
    }
    return least;
}

/* The time surrounds the readings, so that a round which is interrupted is too slow, and never too
 * fast. */
static double cycles_per_ns(int set)
{
    double most = NAN;

    for (int round = 0; round < ROUNDS; round++) {
        const double before = seconds_on(CLOCK_MONOTONIC);
        long long first, last;

        if (PAPI_read(set, &first) != PAPI_OK)
            return NAN;
        for (volatile int spin = 0; spin < SPINS; spin++)
            continue;
        if (PAPI_read(set, &last) != PAPI_OK)
            return NAN;
        most = fmax(most, (double)(last - first) / (1e9 * (seconds_on(CLOCK_MONOTONIC) - before)));
    }
    return most;
}

void print_costs(bool of_hardware)
{
    int set = PAPI_NULL;

    if (PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, of_hardware ? "PAPI_TOT_CYC" : "perf::PAGE-FAULTS") != PAPI_OK ||
        PAPI_start(set) != PAPI_OK)
        return;
    printf(MARK "%g", of_hardware ? cycles_per_ns(set) : NAN);
    for (enum call call = READ; call <= START_AND_STOP; call++)
        printf(" %g", least_ns(set, call));
    putchar('\n');
    PAPI_stop(set, &(long long){0});
    PAPI_cleanup_eventset(set);
}

struct call_costs read_costs(const char *output)
{
    struct call_costs costs = {{NAN, NAN, NAN}, NAN};
    char *at = output != NULL ? strstr(output, MARK) : NULL;

    if (at == NULL)
        return costs;
    costs.cycles_per_ns = strtod(at + strlen(MARK), &at);
    FOR_EACH(ns, costs.ns, TIMED_CALLS)
        *ns = strtod(at, &at);
    return costs;
}
