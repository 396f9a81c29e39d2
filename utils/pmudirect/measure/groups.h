/* Which metrics pmudirect stat gives, and the events that they need. */
#ifndef PMUD_UTILS_MEASURE_GROUPS_H
#define PMUD_UTILS_MEASURE_GROUPS_H

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/measure/counts.h"

/* Adds what the groups' metrics need, and tells of those that cannot be had. Quits if a group has
 * none that can. */
void add_groups(struct counts *counts, struct items groups);
/* NAME=FORMULA, with its events. Quits if that is malformed, or cannot be counted. */
void add_own_metric(struct counts *counts, const char *definition);

/* After the last event: adds each metric of any group that the events give, and marks the terms of
 * each difference and ratio, which should be counted over the same time. */
void complete_metrics(struct counts *counts);

#endif
