// SPDX-License-Identifier: GPL-2.0-or-later
/* Caches, TLBs and a branch predictor. Each thread has a set of its own, so that its counts do not
 * depend on how threads are scheduled. */
#ifndef PMUD_SIMULATOR_MODELS_H
#define PMUD_SIMULATOR_MODELS_H

#include "utils/simulator/counters.h"

/* A line is an address without its low bits. No program can use line 0, so that means "none". */
struct cache {
    unsigned line_bits, set_bits, ways;
    uint64_t set_mask;
    /* The running thread's sets, `stride` apart, each with its most recently used line first. A tag
     * is the rest of a line, plus one. Valgrind keeps programs low enough for that to fit. */
    int32_t *tags;
    uint64_t stride;

    /* Lines known to be first in their sets. Translated code looks here, and calls only if the
     * line is not at its place, latest[line & latest_mask]. */
    uint64_t *latest;
    uint64_t latest_mask;
};

extern struct cache caches[PMUD_SIM_CACHES];

void models_configure(const struct pmud_sim_geometry *geometries);

/* One thread's state, with everything empty. */
void *models_new(void);
void models_free(void *state);
/* Only the models behind these counters. */
void models_empty(void *state, uint64_t counters);
void models_switch_to(void *state);

/* The counts of the second and third levels may lag, until this is called. */
void models_catch_up(void);
void models_allow_lag(bool allowed);

/* For translated code. An access counts as one miss, however many of its lines are absent. */
typedef void model_access(uint64_t address, uint64_t size);
model_access model_fetch, model_read, model_write, model_fetch_page, model_data_page;
void model_branch(uint64_t address, uint64_t is_taken);

#endif
