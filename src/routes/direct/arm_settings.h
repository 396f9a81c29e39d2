/* The register values of an Arm PMU, which any host can work out. */
#ifndef PMUD_ROUTES_DIRECT_ARM_SETTINGS_H
#define PMUD_ROUTES_DIRECT_ARM_SETTINGS_H

#include "src/routes/direct/driver.h"

unsigned pmud_arm_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                           struct pmud_setting *settings);

#endif
