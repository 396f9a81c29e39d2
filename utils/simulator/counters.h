// SPDX-License-Identifier: GPL-2.0-or-later
/* The tool's own counters, and the events that are sums of them. */
#ifndef PMUD_SIMULATOR_COUNTERS_H
#define PMUD_SIMULATOR_COUNTERS_H

#include "src/routes/sim/protocol.h"
#include "utils/simulator/decode.h"
#include "utils/simulator/valgrind.h"

enum access_kind {
    FETCH,
    READ,
    WRITE,
    ACCESS_KINDS
};

#define LEVELS 3

enum counter {
    INSTRUCTIONS,
    LOADS,
    STORES,
    CONDITIONAL,
    TAKEN,
    UNCONDITIONAL,
    OPERATIONS,                        /* plus an enum precision */
    VECTORS = OPERATIONS + DOUBLE + 1, /* likewise */
    ARITHMETIC = VECTORS + DOUBLE + 1, /* plus an enum arithmetic */
    READS = ARITHMETIC + DOT_PRODUCT + 1,
    WRITES,
    MISSES, /* see MISSES_IN */
    COHERENCE_MISSES = MISSES + LEVELS * ACCESS_KINDS,
    FILLED_BYTES,                          /* plus the level, from 0 */
    DIRTIED_BYTES = FILLED_BYTES + LEVELS, /* likewise */
    L2_PREFETCHED = DIRTIED_BYTES + LEVELS,
    L3_PREFETCHED,
    ITLB_MISSES,
    DTLB_MISSES,
    MISPREDICTED,
    COUNTERS
};

#define MISSES_IN(level, kind) (MISSES + ((level)-1) * ACCESS_KINDS + (kind))

struct counts {
    uint64_t of[COUNTERS];
};

/* The running thread's. They are at a fixed place, so that translated code can name them. */
extern struct counts live;

extern const struct counts no_counts;

void add_counts(struct counts *sum, const struct counts *counts);
void subtract_counts(struct counts *rest, const struct counts *counts);
bool has_counts(const struct counts *counts);

int weight_in_event(unsigned event, enum counter counter);
uint64_t value_of_event(unsigned event, const struct counts *counts);

/* The counters to run for these events. Related ones go together, to spare retranslations. */
uint64_t counters_for_events(uint64_t events);

#endif
