// SPDX-License-Identifier: GPL-2.0-or-later
/* Whole-run counts, for a program that need not call PAPI. Without a pipe, nothing is sent. */
#ifndef PMUD_SIMULATOR_TOTALS_H
#define PMUD_SIMULATOR_TOTALS_H

#include "utils/simulator/counters.h"

extern const char *totals_pipe;
extern uint64_t totals_events;
extern bool totals_show_progress;
extern bool totals_by_thread;

/* Sends what was counted since the last call, and the change in the number of processes. */
void totals_send(int32_t processes, bool was_signalled);
/* Sends that change alone. */
void totals_announce(int32_t processes);
/* Forgets what has not been sent. */
void totals_drop(void);
/* In place of the last. It relies on little, since anything may be broken. */
void totals_send_failure(void);
/* Sends all that has run every few seconds, if progress is shown. `blocks` have been run so far. */
void totals_send_progress(uint64_t blocks);
/* For a forked child: what was counted so far is the parent's to send. */
void totals_begin(void);
void totals_end_thread(ThreadId id);

#endif
