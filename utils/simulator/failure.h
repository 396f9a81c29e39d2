// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells an end that Valgrind or the tool brings about from the program's own. */
#ifndef PMUD_SIMULATOR_FAILURE_H
#define PMUD_SIMULATOR_FAILURE_H

/* The program has ended, so the exit that follows is its own. */
void failure_rule_out(void);

#endif
