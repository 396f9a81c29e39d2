// SPDX-License-Identifier: GPL-2.0-or-later
/* --fast-forward: while all that runs is left out, it runs without counters and models. */
#ifndef PMUD_SIMULATOR_IDLING_H
#define PMUD_SIMULATOR_IDLING_H

#include "utils/simulator/valgrind.h"

/* Before any code runs. These are the events to do without. */
void idling_allow(uint64_t events, bool starts_idle);
/* Between blocks, of which so many have run. */
void idling_review(uint64_t blocks);
/* Leaves the block for a review, and comes back to `address`, if counting must resume. */
void idling_emit_check(IRSB *out, Addr address);

#endif
