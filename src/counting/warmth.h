/* When a stopped set keeps its counters. That makes its next start cheap, but it costs the thread
 * at every context switch and keeps the counters from other users. So it is only for hot loops.
 * Private to this folder. */
#ifndef PMUD_COUNTING_WARMTH_H
#define PMUD_COUNTING_WARMTH_H

#include "src/counting/sharing.h"

unsigned long pmud_longest_lap(void);

/* Whether the run that is beginning is to leave the counters on when it stops. */
bool pmud_may_stay_warm(const struct pmud_set *set);

/* For a set that has just stopped, at that time, and is not to stay warm. */
void pmud_switch_off(struct pmud_set *set, unsigned long now);

#endif
