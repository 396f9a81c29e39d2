/*
 * Stands between libpapi and the C library, to fail one call and to see what is never given back.
 * The build renames libpapi's calls of NAME to seam_NAME, so the tests' own calls and the models'
 * never fail.
 */
#ifndef PMUD_CTESTS_FAULTS_SEAMS_H
#define PMUD_CTESTS_FAULTS_SEAMS_H

#include <stdbool.h>

struct fault {
    const char *function; /* NULL until the call has come */
    const void *caller;
};

/* Has the call with that number fail, counting from 1, and describes it in `fault`. */
void fail_call(unsigned number, struct fault *fault);

/* Initialisation copies each preset's names and notes, in loops that are the same on every route.
 * After this, such a call has a number only the first time that it comes from its place. */
void skip_repeated_copies(void);

/* What libpapi has taken through the seams, and still has. */
struct holdings {
    int blocks, mappings, threads, keys;
};

struct holdings holdings(void);

#endif
