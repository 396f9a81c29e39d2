/* PAPI_PMUDIRECT_SUBTRACT: leaving our own calls out of the events on which they have a fixed cost.
 *
 * Each call reads the counters as it begins and as it ends, and what lies between is left out. What
 * lies outside those two readings is the same every time, and is found by calibration. */
#ifndef PMUD_SUBTRACT_H
#define PMUD_SUBTRACT_H

#include <stdbool.h>

#include "src/routes/reader.h"

enum pmud_call {
    /* These end an interval. */
    PMUD_CALL_READ,
    PMUD_CALL_READ_TS,
    PMUD_CALL_STOP,
    PMUD_CALL_ACCUM,
    PMUD_CALL_REGION, /* any of the high-level API */

    PMUD_CALL_RESET,
    PMUD_CALL_START,
};
#define PMUD_READING_CALLS PMUD_CALL_RESET

struct pmud_subtraction {
    bool has_totals; /* which the call is to report */
    bool is_calibrating;
    unsigned calibrated_for; /* the set's `readers` then */
    uint64_t totals[PMUD_MAX_EVENTS];
    struct pmud_subtracted {
        bool is_fixed;
        uint64_t last, ours; /* the latest reading, and how much of it is to be left out */
        uint64_t cost[PMUD_READING_CALLS];
    } events[PMUD_MAX_EVENTS];
};

typedef int pmud_call_fn(int handle, long long *values, long long *cycles, enum pmud_call call);

/* Makes the call, on any set. */
int pmud_call_subtracting(int handle, long long *values, long long *cycles, enum pmud_call call,
                          pmud_call_fn *make);

/* rehearsal.c: makes each reading call straight after another call, as a program would. */
void pmud_rehearse_calls(int handle);

#endif
