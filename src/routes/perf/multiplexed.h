/* Reading a part whose groups take turns on the counters. */
#ifndef PMUD_ROUTES_PERF_MULTIPLEXED_H
#define PMUD_ROUTES_PERF_MULTIPLEXED_H

#include "src/routes/perf/groups.h"
#include "src/routes/route.h"

struct pmud_multiplexed {
    struct pmud_perf_groups *groups;
    struct pmud_estimate *estimates; /* by position in the set */
};

/* After a cold start has enabled and mapped the groups. The estimates keep what they have learnt.
 */
enum pmud_status pmud_multiplexed_start(const struct pmud_multiplexed *part);

/* As the `read` of route.h. PMUD_NO_COUNTER says that some event has had no turn to estimate the
 * region from; counting goes on, and the other events' counts are good. */
enum pmud_status pmud_multiplexed_read(const struct pmud_multiplexed *part, enum pmud_moment moment,
                                       void *thread_pointer, uint64_t *counts);

/* Follows pmud_perf_map. There is none unless the part is the whole set, on one kind of core. */
struct pmud_reader pmud_multiplexed_reader(const struct pmud_multiplexed *part);

#endif
