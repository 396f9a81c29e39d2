// SPDX-License-Identifier: GPL-2.0-or-later
/* While no model has to see each turn, a simple vector loop stays in one stub for many turns. */
#ifndef PMUD_SIMULATOR_X86_64_LOOPS_H
#define PMUD_SIMULATOR_X86_64_LOOPS_H

#include "utils/simulator/instrument.h"

/* `out` has the block's preamble. If this gives false, it has added nothing. */
bool emit_whole_loop(IRSB *out, const IRSB *in, struct work work);

#endif
