/* The time for which a pinned group on other tasks ought to have counted.
 *
 * When the kernel evicts a child's copy of such a group, or the group of a task that then ends, a
 * read says nothing of it: the group's clock just stops. The timekeeper is an event that needs no
 * counter, so its clock runs on. */
#ifndef PMUD_ROUTES_PERF_TIMEKEEPER_H
#define PMUD_ROUTES_PERF_TIMEKEEPER_H

#include "src/routes/perf/groups.h"

/* `hardware` describes any event of the group's PMU, for the same tasks. */
enum pmud_status pmud_timekeeper_open(struct pmud_perf_groups *groups,
                                      struct perf_event_attr hardware);

/* After the group is enabled. It is disabled before the group, and read before it, so that a group
 * which counted throughout is never behind. */
enum pmud_status pmud_timekeeper_start(struct pmud_perf_groups *groups);

/* False if the application has closed it. */
bool pmud_timekeeper_read(const struct pmud_perf_groups *groups, uint64_t *ns);

#endif
