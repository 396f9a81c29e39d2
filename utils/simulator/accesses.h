// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory accesses of a block, and the code that takes them through the models. */
#ifndef PMUD_SIMULATOR_ACCESSES_H
#define PMUD_SIMULATOR_ACCESSES_H

#include "utils/simulator/flushes.h"
#include "utils/simulator/profile.h"

/* Among the bits of an instruction's kinds. */
#define NON_TEMPORAL (1U << ACCESS_KINDS)

struct access {
    enum access_kind kind;
    bool is_non_temporal;
    enum flush flush; /* neither a read nor a write, whatever the kind */
    IRExpr *base;     /* NULL if the offset is the whole address */
    uint64_t offset, size;
    IRExpr *guard; /* NULL if it always happens */
    struct line *line;
};

/* A call makes the optimiser store every register, so the calls wait here for a block's exit. */
struct access_queue {
    IRSB *out;
    uint64_t counters;
    IRExpr **definitions; /* of the original block's temporaries */

    struct access waiting[64];
    unsigned count;
    unsigned first_of_instruction;
    struct line *line; /* the instruction's */
    enum flush flush;  /* likewise */
    Addr fetched_to;   /* the last byte of code that the models have seen */
};

/* The statement's accesses, as a bit for each enum access_kind. */
unsigned kinds_of_access(const IRSB *block, const IRStmt *statement);

void accesses_begin(struct access_queue *queue, const IRSB *in, IRSB *out, uint64_t counters);
void accesses_add_fetch(struct access_queue *queue, Addr address, unsigned size);
/* Leaves out the kinds that are not among `kinds`. */
void accesses_add_data(struct access_queue *queue, const IRStmt *statement, unsigned kinds);
void accesses_flush(struct access_queue *queue);

#endif
