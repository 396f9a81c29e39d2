// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps the threads' own caches coherent: a line that is dirty in one thread's is in no other's. */
#ifndef PMUD_SIMULATOR_SHARING_H
#define PMUD_SIMULATOR_SHARING_H

#include "utils/simulator/valgrind.h"

/* Until a second thread starts, nothing need be told. */
extern bool sharing_has_begun;

/* `state` holds the thread's caches, and is NULL once it has ended. */
void sharing_set_thread(ThreadId id, void *state);
void sharing_switch_to(ThreadId id);

/* The running thread brings this address into its caches. */
void sharing_read(uint64_t address);
/* It writes there, and other threads may have copies. */
void sharing_write(uint64_t address);
/* It flushes that line, from their caches too. */
void sharing_flush(uint64_t address, bool evicts);

/* What is shared as one: the larger of the L1's and the L2's lines. */
unsigned sharing_line_bits(void);

#endif
