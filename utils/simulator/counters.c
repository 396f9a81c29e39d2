// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/counters.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are indices
#define ALL_MISSES(level, weight) [MISSES_IN(level, FETCH)... MISSES_IN(level, WRITE)] = (weight)
#define TRAFFIC(level, fetches, reads, writes)                                                     \
    [PMUD_SIM_MISSES(level, ALL)] = {[fetches] = 1, [reads] = 1, [writes] = 1},                    \
                            [PMUD_SIM_MISSES(level, FETCHES)] = {[fetches] = 1},                   \
                            [PMUD_SIM_MISSES(level, DATA)] = {[reads] = 1, [writes] = 1},          \
                            [PMUD_SIM_MISSES(level, READS)] = {[reads] = 1},                       \
                            [PMUD_SIM_MISSES(level, WRITES)] = {[writes] = 1}
#define TRAFFIC_BELOW(level)                                                                       \
    TRAFFIC(level, MISSES_IN(level, FETCH), MISSES_IN(level, READ), MISSES_IN(level, WRITE))
// NOLINTEND(bugprone-macro-parentheses)

struct counts live;
const struct counts no_counts;

static const short weights[PMUD_SIM_EVENTS][COUNTERS] = {
    [PMUD_SIM_INSTRUCTIONS] = {[INSTRUCTIONS] = 1},
    [PMUD_SIM_LOADS] = {[LOADS] = 1},
    [PMUD_SIM_STORES] = {[STORES] = 1},
    [PMUD_SIM_LOADS_AND_STORES] = {[LOADS] = 1, [STORES] = 1},
    [PMUD_SIM_BRANCHES] = {[CONDITIONAL] = 1, [UNCONDITIONAL] = 1},
    [PMUD_SIM_CONDITIONAL] = {[CONDITIONAL] = 1},
    [PMUD_SIM_UNCONDITIONAL] = {[UNCONDITIONAL] = 1},
    [PMUD_SIM_TAKEN] = {[TAKEN] = 1},
    [PMUD_SIM_NOT_TAKEN] = {[CONDITIONAL] = 1, [TAKEN] = -1},
    [PMUD_SIM_FP_OPERATIONS] = {[OPERATIONS + HALF... OPERATIONS + DOUBLE] = 1},
    [PMUD_SIM_SINGLE_OPERATIONS] = {[OPERATIONS + SINGLE] = 1},
    [PMUD_SIM_DOUBLE_OPERATIONS] = {[OPERATIONS + DOUBLE] = 1},
    [PMUD_SIM_FP_INSTRUCTIONS] = {[ARITHMETIC + ADD... ARITHMETIC + DOT_PRODUCT] = 1},
    [PMUD_SIM_VECTORS] = {[VECTORS + HALF... VECTORS + DOUBLE] = 1},
    [PMUD_SIM_SINGLE_VECTORS] = {[VECTORS + SINGLE] = 1},
    [PMUD_SIM_DOUBLE_VECTORS] = {[VECTORS + DOUBLE] = 1},
    [PMUD_SIM_ADDS] = {[ARITHMETIC + ADD] = 1},
    [PMUD_SIM_MULTIPLIES] = {[ARITHMETIC + MULTIPLY] = 1},
    [PMUD_SIM_FMAS] = {[ARITHMETIC + FMA] = 1},
    [PMUD_SIM_DIVIDES] = {[ARITHMETIC + DIVIDE] = 1},
    [PMUD_SIM_SQUARE_ROOTS] = {[ARITHMETIC + SQUARE_ROOT] = 1},
    [PMUD_SIM_RECIPROCALS] = {[ARITHMETIC + RECIPROCAL] = 1},

    [PMUD_SIM_CYCLES] = {[INSTRUCTIONS] = 1,
                         [MISPREDICTED] = 15,
                         ALL_MISSES(1, 10),
                         ALL_MISSES(2, 30),
                         ALL_MISSES(3, 150),
                         [L2_PREFETCHED] = 3 - 30,
                         [L3_PREFETCHED] = 15 - 150},
    [PMUD_SIM_MISPREDICTED] = {[MISPREDICTED] = 1},
    [PMUD_SIM_PREDICTED] = {[CONDITIONAL] = 1, [MISPREDICTED] = -1},
    [PMUD_SIM_TLB_MISSES] = {[ITLB_MISSES] = 1, [DTLB_MISSES] = 1},
    [PMUD_SIM_ITLB_MISSES] = {[ITLB_MISSES] = 1},
    [PMUD_SIM_DTLB_MISSES] = {[DTLB_MISSES] = 1},
    [PMUD_SIM_COHERENCE_MISSES] = {[COHERENCE_MISSES] = 1},
    [PMUD_SIM_L2_PREFETCHED] = {[L2_PREFETCHED] = 1},
    [PMUD_SIM_L3_PREFETCHED] = {[L3_PREFETCHED] = 1},
    [PMUD_SIM_L2_READ_BYTES] = {[FILLED_BYTES] = 1},
    [PMUD_SIM_L2_WRITE_BYTES] = {[DIRTIED_BYTES] = 1},
    [PMUD_SIM_L3_READ_BYTES] = {[FILLED_BYTES + 1] = 1},
    [PMUD_SIM_L3_WRITE_BYTES] = {[DIRTIED_BYTES + 1] = 1},
    [PMUD_SIM_MEMORY_READ_BYTES] = {[FILLED_BYTES + 2] = 1},
    [PMUD_SIM_MEMORY_WRITE_BYTES] = {[DIRTIED_BYTES + 2] = 1},
    TRAFFIC(0, INSTRUCTIONS, READS, WRITES),
    TRAFFIC_BELOW(1),
    TRAFFIC_BELOW(2),
    TRAFFIC_BELOW(3),
};

void add_counts(struct counts *sum, const struct counts *counts)
{
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        sum->of[counter] += counts->of[counter];
}

void subtract_counts(struct counts *rest, const struct counts *counts)
{
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        rest->of[counter] -= counts->of[counter];
}

bool has_counts(const struct counts *counts)
{
    return VG_(memcmp)(counts, &no_counts, sizeof no_counts) != 0;
}

int weight_in_event(unsigned event, enum counter counter)
{
    return weights[event][counter];
}

uint64_t value_of_event(unsigned event, const struct counts *counts)
{
    uint64_t value = 0;

    for (unsigned counter = 0; counter < COUNTERS; counter++)
        value += (uint64_t)weights[event][counter] * counts->of[counter];
    return value;
}

static uint64_t group_of(unsigned counter)
{
    static const enum counter starts[] = {INSTRUCTIONS, LOADS,   CONDITIONAL,   OPERATIONS,
                                          READS,        MISSES,  L2_PREFETCHED, ITLB_MISSES,
                                          MISPREDICTED, COUNTERS};
    unsigned group = 0;

    while (starts[group + 1] <= counter)
        group++;
    return BIT(starts[group + 1]) - BIT(starts[group]);
}

uint64_t counters_for_events(uint64_t events)
{
    uint64_t counters = 0;

    for (unsigned event = 0; event < PMUD_SIM_EVENTS; event++)
        for (unsigned counter = 0; counter < COUNTERS && (events & BIT(event)) != 0; counter++)
            if (weights[event][counter] != 0)
                counters |= group_of(counter);
    /* The prefetcher watches the misses. */
    return counters & BIT(L2_PREFETCHED) ? counters | group_of(MISSES) : counters;
}
