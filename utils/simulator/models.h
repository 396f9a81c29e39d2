// SPDX-License-Identifier: GPL-2.0-or-later
/* Caches, TLBs, a prefetcher and a branch predictor. Threads share the L3, and each has the rest to
 * itself, as if it had a core. */
#ifndef PMUD_SIMULATOR_MODELS_H
#define PMUD_SIMULATOR_MODELS_H

#include "utils/simulator/cache.h"

#define HISTORY_BITS 14
#define STREAMS 16
#define USUAL_LINE_BITS 6

/* A thread's state is this, and then the entries of its caches. */
struct own_models {
    _Alignas(64) uint32_t streams[STREAMS]; /* the line where each last missed */
    /* gshare: the address and the latest outcomes choose a two-bit saturating counter. */
    struct predictor {
        uint64_t history;
        uint8_t confidence[1 << HISTORY_BITS];
    } predictor;
};

/* The running thread's. */
extern struct own_models *own_models;
/* Not on the heap, since an address this low fits in an x86 instruction. */
extern struct latest latest_lines[PMUD_SIM_CACHES];
/* 0 unless all caches have such lines, and each set of the L1D has one place among its latest. */
extern uint64_t usual_line_size;

/* In a profile, the counts of the source line that makes the next access. Else NULL. */
extern struct counts *models_payer;

INLINE void charge(struct counts *payer, unsigned counter, uint64_t amount)
{
    live.of[counter] += amount;
    if (payer != NULL)
        payer->of[counter] += amount;
}

void models_configure(const struct pmud_sim_geometry *geometries);

/* One thread's state, with everything empty. */
void *models_new(ThreadId id);
void models_free(ThreadId id, void *state);
/* Only the models behind these counters. */
void models_empty(void *state, uint64_t counters);
void models_empty_shared(uint64_t counters);
void models_switch_to(ThreadId id, void *state);

/* The counts of the second and third levels may lag until this is called. */
void models_catch_up(void);
void models_allow_lag(bool allowed);
void models_run_prefetcher(bool runs);

/* For translated code. An access counts as one miss, however many of its lines are absent. */
typedef void model_access(uint64_t address, uint64_t size);
model_access model_fetch, model_read, model_write, model_read_and_write, model_non_temporal_write;
model_access model_clean, model_evict; /* in every thread's caches */
model_access model_fetch_page, model_data_page;
void model_branch(uint64_t address, uint64_t is_taken);

/* 1 or 0. The predictor learns from it. */
INLINE uint64_t mispredicts(uint64_t address, uint64_t is_taken)
{
    static const uint8_t after[4][2] = {{0, 1}, {0, 2}, {1, 3}, {2, 3}};
    struct predictor *predictor = &own_models->predictor;
    const uint64_t history = predictor->history;
    uint8_t *confidence = &predictor->confidence[(address ^ history) % BIT(HISTORY_BITS)];
    const uint64_t is_wrong = (*confidence >> 1) ^ is_taken;

    predictor->history = history << 1 | is_taken;
    *confidence = after[*confidence][is_taken];
    return is_wrong;
}

#endif
