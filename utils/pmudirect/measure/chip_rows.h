/* Which rows of events/metrics.h are for a chip. */
#ifndef PMUD_UTILS_MEASURE_CHIP_ROWS_H
#define PMUD_UTILS_MEASURE_CHIP_ROWS_H

#include "events/metrics.h"
#include "src/catalog/cpu.h"

/* The revision is Arm's, as `below_revision` has it. */
bool is_row_for(const struct pmud_metric *row, const struct pmud_cpu *cpu, unsigned long revision);
/* NULL if the simulator can count the group. */
const struct pmud_real_group *real_group_for(const char *group, const struct pmud_chip *chip);

#endif
