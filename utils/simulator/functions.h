// SPDX-License-Identifier: GPL-2.0-or-later
/* The program's functions: their names, and what being inside one means for the counts. */
#ifndef PMUD_SIMULATOR_FUNCTIONS_H
#define PMUD_SIMULATOR_FUNCTIONS_H

#include "utils/simulator/counters.h"

enum owner {
    PROGRAM,
    SYSTEM, /* the C library and the like, which work for whoever calls them */
    OPENMP,
    MPI
};

/* All code of an object that has no symbol is one function. */
struct function {
    const char *names[PMUD_SIM_LINES_FILE]; /* equal names have one address; "" if unknown */
    enum owner owner;
    bool is_only, is_skipped; /* a pattern of that option matches it */
    bool is_plt;
    /* The program has handed it to that runtime, as a reduction or a parallel region's body.
     * Otherwise PROGRAM. */
    enum owner callback_of;
    bool is_translated;

    Addr stack_limit; /* its code calls `arrive`, in stacks.c, if the stack pointer is above this */
    unsigned frames;  /* on the running thread's stack */
    unsigned sent_in; /* the last hand-over that named it */
};

/* False if there are too many. */
bool functions_add_pattern(const char *pattern, bool skips);
bool functions_have_pattern(bool skips);
/* A bit for each pattern, in order, that has matched code which ran. */
uint64_t functions_matched_patterns(void);

/* Which argument, from 0, is a function that this one has the runtime call back; else -1. */
int callback_among_arguments(const struct function *function);
struct function *function_at(Addr address);
bool is_start_of_function(Addr address);
/* The name is kept, like a function's. */
const char *source_file_at(Addr address, uint64_t *line);

#endif
