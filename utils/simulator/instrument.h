// SPDX-License-Identifier: GPL-2.0-or-later
/* Adds the counting to a block of the program's code. */
#ifndef PMUD_SIMULATOR_INSTRUMENT_H
#define PMUD_SIMULATOR_INSTRUMENT_H

#include "utils/simulator/counters.h"

#define ACCESS_COUNTERS (BIT(READS) | BIT(MISSES) | BIT(ITLB_MISSES))

struct work {
    uint64_t counters;
    uint64_t alarms;     /* the events that may overflow */
    bool handles_faults; /* so a block may be left, and resumed, at any access to memory */
    bool shares_memory;  /* with another process, which can tell the order of loads */
};

/* `in` must be unoptimised: the optimiser drops loads and merges branches. */
IRSB *instrument(IRSB *in, Addr entry, struct work work);

#endif
