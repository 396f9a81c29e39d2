/* The state that a direct read needs, laid out for the assembly that reads Arm's counters. */
#ifndef PMUD_ROUTES_GRANT_VIEW_H
#define PMUD_ROUTES_GRANT_VIEW_H

#include "src/routes/layout.h"

#define VIEW_DEADLINE 0
#define VIEW_RSEQ_OFFSET 8
#define VIEW_CPU (8 + PMUD_WORD)
#define VIEW_CONTROL (8 + 2 * PMUD_WORD)
#define VIEW_ENABLED (8 + 3 * PMUD_WORD)
#define VIEW_SLOTS (8 + 4 * PMUD_WORD)

#define SLOT_CODE 0
#define SLOT_TYPE PMUD_WORD
#define SLOT_LAST (2 * PMUD_WORD)
#define SLOT_COUNTER (2 * PMUD_WORD + 8)
#define SLOT_SIZE (2 * PMUD_WORD + 24)

/* A counter is loaded with a mark when it is taken, so that it shows if somebody zeroes it or
 * perf loads it: the reading is then far from the last. One of 32 bits gains less than its mark
 * between two polls. Arm's 64-bit ones, and chained pairs, keep the mark's bit for years. */
#define NARROW_MARK_BIT 30
#define WIDE_MARK_BIT 62

#ifndef __ASSEMBLER__

#include <stdatomic.h>

#include "src/catalog/fit.h"

/* Shared by a reader and the poller. ARMv5 would need libatomic for it, and has no direct route. */
#if ATOMIC_LLONG_LOCK_FREE == 2
typedef _Atomic uint64_t pmud_shared_count;
#else
typedef uint64_t pmud_shared_count;
#endif

/* How surely a counter moves between two reads in user mode. */
enum pmud_motion {
    PMUD_MAY_REST,
    PMUD_MOVES,
    PMUD_MOVES_EACH_CYCLE
};

struct pmud_slot {
    const void *code;   /* Arm: what reads this counter; after the last slot, what ends the read */
    unsigned long type; /* Arm: what its event register must still hold; x86: rdpmc's index */
    /* The count at the last poll. A reading is this plus the counter's gain, modulo its width. */
    pmud_shared_count last;
    uint32_t counter; /* Arm: its number; x86: its MSR */
    uint16_t width;
    uint8_t motion; /* x86: an enum pmud_motion */
    bool is_fixed;  /* x86 */
    uint64_t mask;  /* x86: that many bits */
};

struct pmud_grant_view {
    /* On the session's clock. After it, a counter may have wrapped unseen since the last poll. */
    pmud_shared_count deadline;
    ptrdiff_t rseq_offset;
    long cpu;
    unsigned long control, enabled; /* Arm: what PMCR and PMCNTENSET must still hold */
    struct pmud_slot slots[PMUD_MAX_COUNTERS + 1];
    unsigned long count;
    uint64_t most_gain; /* between two polls that come on time */
    /* x86: a slot whose counter never stands still in user mode, or -1; and its rdpmc index. */
    long witness;
    uint32_t witness_index;
};

/* False if the view needs a witness, and has none. */
bool pmud_view_find_witness(struct pmud_grant_view *view);

PMUD_ASSERT_FIELD(pmud_grant_view, deadline, VIEW_DEADLINE, 8);
PMUD_ASSERT_FIELD(pmud_grant_view, rseq_offset, VIEW_RSEQ_OFFSET, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_grant_view, cpu, VIEW_CPU, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_grant_view, control, VIEW_CONTROL, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_grant_view, enabled, VIEW_ENABLED, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_grant_view, slots[0], VIEW_SLOTS, SLOT_SIZE);
PMUD_ASSERT_FIELD(pmud_slot, code, SLOT_CODE, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_slot, type, SLOT_TYPE, PMUD_WORD);
PMUD_ASSERT_FIELD(pmud_slot, last, SLOT_LAST, 8);
PMUD_ASSERT_FIELD(pmud_slot, counter, SLOT_COUNTER, 4);

#endif
#endif
