/* Which perf events stand for a set's, and in which groups. This opens none of them. */
#ifndef PMUD_ROUTES_PERF_ARRANGEMENT_H
#define PMUD_ROUTES_PERF_ARRANGEMENT_H

#include "src/routes/perf/groups.h"

int pmud_perf_cpu_of(const struct pmud_perf_groups *groups, unsigned position);
unsigned pmud_perf_core_types(const struct pmud_perf_groups *groups);
bool pmud_perf_can_read_in_user_space(const struct pmud_perf_groups *groups);

/* False if the event is not one of these groups', or does not count on that kind of core. */
bool pmud_perf_describe_member(const struct pmud_perf_groups *groups, unsigned position,
                               unsigned core_type, struct perf_event_attr *attr);

/* Fills groups->counters. `turns` is NULL if all the events count at once. */
void pmud_perf_arrange(struct pmud_perf_groups *groups, const uint8_t *turns);

#endif
