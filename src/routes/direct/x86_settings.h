/* The register values of each x86 interface, which any host can work out. */
#ifndef PMUD_ROUTES_DIRECT_X86_SETTINGS_H
#define PMUD_ROUTES_DIRECT_X86_SETTINGS_H

#include "src/routes/direct/direct.h"

/* Of the selector that began with the P6. */
#define X86_COUNT_USER PMUD_BIT(16)
#define X86_COUNT_KERNEL PMUD_BIT(17)
#define X86_ENABLE PMUD_BIT(22)

#define WINCHIP_CESR 0x11

/* Each fixed counter has four bits of INTEL_FIXED_CONTROL. */
#define INTEL_FIXED_CONTROL 0x38d
#define INTEL_FIXED_FIELD_BITS 4
#define INTEL_FIXED_KERNEL UINT64_C(1)
#define INTEL_FIXED_USER UINT64_C(2)

/* Where a chip keeps counter n: the first MSR, and the step to the next. */
struct pmud_msr_run {
    uint32_t first, step;
};

static inline uint32_t pmud_msr_of(struct pmud_msr_run run, unsigned counter)
{
    return run.first + run.step * counter;
}

/* Intel's later chips and the VIA C3 keep their selectors where the P6 does. */
extern const struct pmud_msr_run pmud_p6_selectors, pmud_zen_selectors;

unsigned pmud_p6_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                          struct pmud_setting *settings);
unsigned pmud_intel_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                             struct pmud_setting *settings);
unsigned pmud_zen_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                           struct pmud_setting *settings);
unsigned pmud_winchip_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                               struct pmud_setting *settings);
unsigned pmud_via_c3_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                              struct pmud_setting *settings);

#endif
