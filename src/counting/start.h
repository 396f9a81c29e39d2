/* Putting a running set on a route again. Private to this folder. */
#ifndef PMUD_COUNTING_START_H
#define PMUD_COUNTING_START_H

#include "src/counting/choice.h"

/* After a loss: counts on from the last good totals, by whatever route is left, or else strands the
 * set. Safe in a signal handler. */
enum pmud_status pmud_resume(struct pmud_set *set);

#endif
