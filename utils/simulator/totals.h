// SPDX-License-Identifier: GPL-2.0-or-later
/* Whole-run counts for a program that does not call PAPI. Without a file, these do nothing. */
#ifndef PMUD_SIMULATOR_TOTALS_H
#define PMUD_SIMULATOR_TOTALS_H

extern const char *totals_file;

/* What the threads count between the two goes into the file. */
void totals_begin(void);
void totals_end(void);

#endif
