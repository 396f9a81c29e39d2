// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes instructions from Valgrind's decoder, and leaves a placeholder in the IR for each. */
#ifndef PMUD_SIMULATOR_X86_64_FRONT_END_H
#define PMUD_SIMULATOR_X86_64_FRONT_END_H

#include "utils/simulator/valgrind.h"

/* The name of that call. It has a result if the instruction has one. */
extern const char placeholder[];

/* Sets the program's status flags from a copy of the host's. */
void emit_flags(IRSB *block, IRExpr *flags);

#endif
