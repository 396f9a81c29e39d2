/* How the sets of a thread share the PMU: which keep their counters, and which give them up.
 * Private to this folder. */
#ifndef PMUD_COUNTING_SHARING_H
#define PMUD_COUNTING_SHARING_H

#include "src/counting/pool.h"

/* Makes the set the calling thread's, and locks that thread. */
enum pmud_status pmud_lock_as_own(struct pmud_set *set);

/* Closes the set's events and restores its registers; its next start chooses a route anew. */
bool pmud_release(struct pmud_set *set);
/* The same for a set that ends or changes. The pool goes with the last that needs it. */
void pmud_release_for_good(struct pmud_set *set);
/* Takes the set off its thread's lists. */
void pmud_unlist(struct pmud_set *set);

/* Switch off the counters of a warm set, and of all that the thread has. The second also releases
 * sets that have long been idle, since the kernel visits their events at every switch. */
void pmud_cool(struct pmud_set *set);
void pmud_cool_sets(struct pmud_thread *thread);
/* Routes cannot share a PMU: this set, and its thread's cold ones, give up all but that route. */
void pmud_make_way(const struct pmud_set *set, const struct pmud_route_ops *route);

/* Frees the descriptors of stopped sets, which open again at their next start. False if that gains
 * nothing. The caller holds no lock. */
bool pmud_release_idle_sets(void);

#endif
