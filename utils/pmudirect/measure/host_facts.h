/* What some metrics need to know of this machine. */
#ifndef PMUD_UTILS_MEASURE_HOST_FACTS_H
#define PMUD_UTILS_MEASURE_HOST_FACTS_H

#include <stdbool.h>

/* Variant and revision together, so that r1p0 comes after r0p3. */
unsigned long arm_revision(void);

/* On AMD, with the driver amd_uncore loaded. */
bool has_one_node_a_socket(void);

/* The rate of the time stamp counter or of Arm's system timer, or 0. It may take 2 ms. */
unsigned reference_khz(void);

#endif
