/* Choosing a route for a set's own parts. Private to this folder. */
#ifndef PMUD_COUNTING_CHOICE_H
#define PMUD_COUNTING_CHOICE_H

#include "src/counting/sharing.h"

/* Starts the software part, and the first hardware part that will. */
enum pmud_status pmud_start_parts(struct pmud_set *set, struct pmud_start *start);

/* The CPU that the calling thread is pinned to; -1 if there is none, or the set's routes need none.
 */
int pmud_cpu_to_count(const struct pmud_config *config);

#endif
