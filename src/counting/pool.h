/* Sets that take turns all stay warm on their thread's pool: a hidden set with each of their events
 * once. Private to this folder. */
#ifndef PMUD_COUNTING_POOL_H
#define PMUD_COUNTING_POOL_H

#include "src/counting/parts.h"

/* For a cold set of the calling thread, which is locked. False if it is to start its own parts. */
bool pmud_join_pool(struct pmud_set *set);

/* Ends the pool if it counts events that none of its sets has; they then make a smaller one.
 * False if no set reads it now. */
bool pmud_trim_pool(struct pmud_thread *thread);

#endif
