// SPDX-License-Identifier: GPL-2.0-or-later
/* For `stat`, each count of a thread falls into one of three shares. PAPI reads their sum. */
#ifndef PMUD_SIMULATOR_SHARES_H
#define PMUD_SIMULATOR_SHARES_H

#include "utils/simulator/counters.h"

enum share {
    LEFT_OUT, /* by --only, --skip or a mark */
    OWN,
    WAITING, /* in MPI or the OpenMP runtime */
    SHARES
};

struct shares {
    enum share present;
    struct counts of[SHARES]; /* the present one's is less the thread's counts */
};

/* 1 or 0, for translated code: whether the running thread's present share is its own work. */
extern uint64_t shares_is_own;
/* Set whenever a thread runs in a share that is reported. */
extern uint64_t shares_were_counted;
/* Whether any thread ever did work of its own. */
extern bool shares_were_own;

/* For the running thread. */
void shares_enter(struct shares *shares, enum share share);
/* `counts` are the thread's. */
struct counts shares_value(const struct shares *shares, enum share share,
                           const struct counts *counts);

#endif
