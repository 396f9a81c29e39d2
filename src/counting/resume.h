/* Putting a running set on a route again. Private to this folder. */
#ifndef PMUD_COUNTING_RESUME_H
#define PMUD_COUNTING_RESUME_H

#include "src/counting/choice.h"

/* Lets the inline functions use the route's reader, if one reads the whole set. */
void pmud_open_fast_path(struct pmud_set *set);

/* After a loss: counts on from the last good totals, by whatever route is left, or else strands the
 * set. Safe in a signal handler. */
enum pmud_status pmud_resume(struct pmud_set *set);

/* A set of the calling thread is about to open perf events for that request, which would take the
 * counters of one that runs on the module. This moves that one to perf first, with nothing lost. */
void pmud_hand_over(const struct pmud_set *newcomer, const struct pmud_request *request);

#endif
