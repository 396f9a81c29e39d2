// SPDX-License-Identifier: GPL-2.0-or-later
/* Whole-run counts for a program that does not call PAPI. Without a file, nothing is written. */
#ifndef PMUD_SIMULATOR_TOTALS_H
#define PMUD_SIMULATOR_TOTALS_H

#include <stdint.h>

extern const char *totals_file;

/* For a forked child: what was counted so far is the parent's to write. */
void totals_begin(void);
/* Appends what was counted since the last call, and the change in the number of processes. */
void totals_write(int64_t processes);

#endif
