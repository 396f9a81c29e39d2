/* What PAPI's calls cost on the route that is in use. */
#ifndef PMUD_UTILS_SELFTEST_CALL_COSTS_H
#define PMUD_UTILS_SELFTEST_CALL_COSTS_H

#include <stdbool.h>

#define TIMED_CALLS 3
extern const char *const timed_calls[TIMED_CALLS];

/* NaN stands for what could not be measured. */
struct call_costs {
    double ns[TIMED_CALLS];
    double cycles_per_ns;
};

/* On a set of one event, which is PAPI_TOT_CYC or else a software event. */
void print_costs(bool of_hardware);
/* From all that a worker printed, which may be NULL. */
struct call_costs read_costs(const char *output);

#endif
