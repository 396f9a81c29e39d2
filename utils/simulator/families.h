// SPDX-License-Identifier: GPL-2.0-or-later
/* The counts of sets that inherit. A family is a thread, and the threads and processes that descend
 * from it later. It is known by its number, which is never 0. */
#ifndef PMUD_SIMULATOR_FAMILIES_H
#define PMUD_SIMULATOR_FAMILIES_H

#include "utils/simulator/counters.h"

/* Gives its number, or a negated errno. */
Word families_found(ThreadId founder, uint64_t events);
/* Does nothing in a process other than the founder's. */
void families_dissolve(Word number);
/* Tells of a killed member once. */
enum pmud_sim_reading families_read(Word number, struct counts *counts);

/* What this process must count for its families. */
uint64_t families_events(void);

/* Around each run of the program's code. */
void families_resume(ThreadId id);
void families_pause(ThreadId id);

void families_add_thread(ThreadId parent, ThreadId child);
/* The first gives the next program's tool an option for each family, with which that calls the
 * second. */
void families_prepare_exec(ThreadId id);
void families_rejoin(Word number);

#endif
