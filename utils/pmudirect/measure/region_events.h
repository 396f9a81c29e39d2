/* pmudirect run -g: has the high-level API count what a group's metrics need. */
#ifndef PMUD_UTILS_MEASURE_REGION_EVENTS_H
#define PMUD_UTILS_MEASURE_REGION_EVENTS_H

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/simulate/simulation.h"

/* Sets the variables. Quits if a group has no metric here. */
void set_events_of_groups(struct items groups, const struct simulation *simulation);

#endif
