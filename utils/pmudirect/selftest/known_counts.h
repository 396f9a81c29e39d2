/* Events whose counts on a loop of work are known, and their measurement through PAPI. */
#ifndef PMUD_UTILS_SELFTEST_KNOWN_COUNTS_H
#define PMUD_UTILS_SELFTEST_KNOWN_COUNTS_H

#include <stdbool.h>
#include <stddef.h>

#include "utils/pmudirect/selftest/kernels.h"

struct answer {
    const char *event; /* NULL ends the list */
    int per_turn;      /* on vectors, for each 64 bits of them */
};

#define SVE_BITS 1

struct loop {
    const char *name; /* NULL ends the list */
    kernel *run;
    const struct answer *answers;
    unsigned long turns;

    unsigned vector_bits; /* 0 for scalars, or SVE_BITS */
    bool is_fused;
    size_t links; /* in the chain that it chases */
    bool is_cold; /* the chain starts in no cache */
};

extern const struct loop hardware_loops[], software_loops[];

struct verdict {
    const struct loop *loop;
    const char *event;
    long long expected, counted; /* or an error code of PAPI's */
    long long least, most;       /* what may be counted */
};

/* Prints a line for each event that PAPI lists, on each loop that the CPU can run. */
void print_counts(const struct loop *loops, bool is_simulated);
/* Reads one such line, and moves past it. False if there are no more. */
bool read_count(const struct loop *loops, bool is_simulated, char **text, struct verdict *result);

#endif
