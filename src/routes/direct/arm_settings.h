/* The register values of an Arm PMU, which any host can work out. */
#ifndef PMUD_ROUTES_DIRECT_ARM_SETTINGS_H
#define PMUD_ROUTES_DIRECT_ARM_SETTINGS_H

#include "src/routes/direct/direct.h"

/* Register ids. Counter n's event type is ARM_TYPE_ID + n; the cycle counter's is its filter. */
enum {
    ARM_PMCR_ID,
    ARM_ENABLED_ID, /* PMCNTENSET and PMCNTENCLR as one plain register */
    ARM_TYPE_ID,
};

unsigned pmud_arm_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                           struct pmud_setting *settings);

#endif
