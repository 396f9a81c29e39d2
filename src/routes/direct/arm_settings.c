#include "src/routes/direct/arm_settings.h"

#include "src/catalog/selector.h"

#define PMCR_ENABLE PMUD_BIT(0)
#define PMCR_DIVIDE_CYCLES PMUD_BIT(3)

#define EXCLUDE_EL1 PMUD_BIT(31)
#define EXCLUDE_EL0 PMUD_BIT(30)
#define INCLUDE_EL2 PMUD_BIT(27) /* where a kernel with VHE runs */

static uint64_t filter_for(const struct pmud_cpu *cpu, unsigned domain)
{
    if (cpu->no_privilege_filter)
        return 0;
    return (domain & PMUD_USER ? 0 : EXCLUDE_EL0) |
           (domain & PMUD_KERNEL ? INCLUDE_EL2 : EXCLUDE_EL1);
}

static struct pmud_setting type_setting(unsigned counter, uint64_t value)
{
    const bool is_cycle_counter = counter == PMUD_CYCLE_COUNTER;

    return (struct pmud_setting){
        .name = is_cycle_counter ? "PMCCFILTR" : "PMEVTYPER",
        .number = is_cycle_counter ? -1 : (int)counter,
        .id = ARM_TYPE_ID + counter,
        .value = value,
        .bits = UINT64_MAX,
        /* A core without EL2 holds that bit at zero. */
        .optional_bits = INCLUDE_EL2,
        .selects = PMUD_BIT(counter),
    };
}

unsigned pmud_arm_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                           struct pmud_setting *settings)
{
    const uint64_t counters = pmud_plan_counters(plan);
    unsigned count = 0;

    for (unsigned i = 0; i < plan->count; i++) {
        const struct pmud_placement *placed = &plan->placements[i];
        const uint64_t code = placed->counter == PMUD_CYCLE_COUNTER ? 0 : placed->event->selector;

        settings[count++] = type_setting(placed->counter, filter_for(cpu, placed->domain) | code);
        /* A carry must count at whatever level it arrives. */
        if (placed->paired)
            settings[count++] = type_setting(
                placed->counter + 1U, filter_for(cpu, PMUD_USER | PMUD_KERNEL) | PMUD_ARM_CHAIN);
    }
    settings[count++] = (struct pmud_setting){.name = "PMCNTENSET",
                                              .number = -1,
                                              .id = ARM_ENABLED_ID,
                                              .value = counters,
                                              .bits = counters,
                                              .enables_counters = true};
    settings[count++] = (struct pmud_setting){
        .name = "PMCR",
        .number = -1,
        .id = ARM_PMCR_ID,
        .value = PMCR_ENABLE,
        .bits = PMCR_ENABLE | (counters & PMUD_BIT(PMUD_CYCLE_COUNTER) ? PMCR_DIVIDE_CYCLES : 0),
        .shared_bits = UINT64_MAX};
    return count;
}
