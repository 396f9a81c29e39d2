// SPDX-License-Identifier: GPL-2.0-or-later
/* The macros of callgrind.h and cachegrind.h, by which a program marks the part to count. */
#ifndef PMUD_SIMULATOR_MARKS_H
#define PMUD_SIMULATOR_MARKS_H

#include "utils/simulator/valgrind.h"

/* Nothing counts until a mark says so. */
void marks_await(void);
/* False if the client request is no mark. */
bool marks_obey(UWord request);
bool marks_were_met(void);
/* For a thread that has toggled an odd number of times, or not. */
bool marks_let_count(bool is_toggled);

#endif
