// SPDX-License-Identifier: GPL-2.0-or-later
/* Each thread's counts, models, alarms and stack. Valgrind runs one thread at a time. */
#ifndef PMUD_SIMULATOR_THREADS_H
#define PMUD_SIMULATOR_THREADS_H

#include "utils/simulator/alarms.h"
#include "utils/simulator/stacks.h"

struct thread {
    ThreadId valgrind_id;
    Int kernel_id;
    struct counts saved;        /* while another thread runs */
    struct counts told[SHARES]; /* what totals.c has taken */
    void *models;
    struct alarms alarms;
    struct stack stack;
    struct thread *next;
};

/* To be called on that thread. */
void threads_switch_to(ThreadId id);
void threads_end(ThreadId id);
void threads_keep_only(ThreadId forker);
/* The models behind these counters have stopped, and would be out of date when they resume. */
void threads_empty_models(uint64_t counters);

/* NULL if there is none. */
struct thread *threads_first(void);
struct thread *threads_with_id(ThreadId id);
struct thread *threads_find(Int kernel_id);
const struct counts *counts_of_thread(const struct thread *thread);

/* Over all threads, living or not. */
struct counts threads_sum(void);

#endif
