/* What an event counts. */
#ifndef PMUD_UTILS_MEASURE_UNITS_H
#define PMUD_UTILS_MEASURE_UNITS_H

#include "utils/pmudirect/measure/counts.h"

/* Such as "cycles". It is "events" where we cannot tell, and "" for a user's formula. */
const char *unit_of(const struct quantity *quantity, bool is_preset, const struct pmud_cpu *cpu);

#endif
