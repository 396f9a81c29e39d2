/* Which events of a multiplexed set should take their turns together. A difference or a ratio of
 * terms that were counted at different times can give a result that never occurred. */
#ifndef PMUD_RESOLVER_GROUPING_H
#define PMUD_RESOLVER_GROUPING_H

#include <stdbool.h>

#include "src/resolver/formula.h"
#include "src/routes/reader.h"

/* By the events' positions in the set. It begins as all zeros. The first 64 different groups are
 * kept, and the earlier ones take precedence. */
struct pmud_grouping {
    /* Not two arrays: GCC 12 for AArch64 indexes one by the other's address, and then misses the
     * stores to it. */
    struct {
        uint64_t formulas; /* for pmud_member */
        bool is_open;      /* in the group that is being gathered */
    } events[PMUD_MAX_EVENTS];
};

/* Groups the terms of a derived event, if it subtracts or divides. */
void pmud_group_event(struct pmud_grouping *grouping, const struct pmud_formula *formula,
                      const int *positions);

/* For a metric over several events: add the terms of each, and then close the group. */
void pmud_group_add(struct pmud_grouping *grouping, const struct pmud_formula *formula,
                    const int *positions);
void pmud_group_close(struct pmud_grouping *grouping);

#endif
