#include "src/routes/direct/x86_settings.h"

/* L2 requests in no cache state: it counts nothing. */
#define P6_IDLE_EVENT 0x2e
#define INTEL_GLOBAL_CONTROL 0x38f
#define ZEN_GLOBAL_CONTROL 0xc0000301
/* Makes an odd counter carry the high part of what the even one below it adds in a cycle. */
#define ZEN_MERGE (UINT64_C(0xf000000ff) | X86_ENABLE)
#define CESR_FIELD_SHIFT 16
#define C3_CODE_BITS UINT64_C(0x1ff)

const struct pmud_msr_run pmud_p6_selectors = {0x186, 1}, pmud_zen_selectors = {0xc0010200, 2};

/* The event's selector with its privilege bits, not enabled. */
static uint64_t selector_of(const struct pmud_placement *placed)
{
    return placed->event->selector | (placed->domain & PMUD_USER ? X86_COUNT_USER : 0) |
           (placed->domain & PMUD_KERNEL ? X86_COUNT_KERNEL : 0);
}

static struct pmud_setting selector_setting(const char *name, struct pmud_msr_run selectors,
                                            unsigned counter, uint64_t value)
{
    return (struct pmud_setting){.name = name,
                                 .number = (int)counter,
                                 .id = pmud_msr_of(selectors, counter),
                                 .value = value,
                                 .bits = UINT64_MAX,
                                 .selects = PMUD_BIT(counter)};
}

static struct pmud_setting global_enable(uint32_t msr, const struct pmud_plan *plan)
{
    const uint64_t counters = pmud_plan_counters(plan);

    return (struct pmud_setting){.name = "GLOBAL_CTRL",
                                 .number = -1,
                                 .id = msr,
                                 .value = counters,
                                 .bits = counters,
                                 .enables_counters = true};
}

/* One enable bit, in the first selector, serves both counters. An unused counter is idled, or that
 * bit would wake whatever was left in its selector. */
unsigned pmud_p6_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                          struct pmud_setting *settings)
{
    uint64_t values[2] = {P6_IDLE_EVENT, P6_IDLE_EVENT};

    (void)cpu;
    for (unsigned i = 0; i < plan->count; i++)
        values[plan->placements[i].counter] = selector_of(&plan->placements[i]);
    settings[0] = selector_setting("EVNTSEL", pmud_p6_selectors, 1, values[1]);
    settings[1] = selector_setting("EVNTSEL", pmud_p6_selectors, 0, values[0] | X86_ENABLE);
    settings[1].shared_bits = X86_ENABLE;
    return 2;
}

static struct pmud_setting fixed_setting(const struct pmud_placement *placed)
{
    const unsigned shift =
        (placed->counter - (unsigned)PMUD_FIRST_FIXED_COUNTER) * INTEL_FIXED_FIELD_BITS;
    const uint64_t levels = (placed->domain & PMUD_USER ? INTEL_FIXED_USER : 0) |
                            (placed->domain & PMUD_KERNEL ? INTEL_FIXED_KERNEL : 0);

    return (struct pmud_setting){.name = "FIXED_CTR_CTRL",
                                 .number = -1,
                                 .id = INTEL_FIXED_CONTROL,
                                 .value = levels << shift,
                                 .bits = UINT64_C(0xf) << shift,
                                 .selects = PMUD_BIT(placed->counter)};
}

unsigned pmud_intel_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                             struct pmud_setting *settings)
{
    unsigned count = 0;

    for (; count < plan->count; count++) {
        const struct pmud_placement *placed = &plan->placements[count];

        settings[count] = placed->counter >= PMUD_FIRST_FIXED_COUNTER
                              ? fixed_setting(placed)
                              : selector_setting("PERFEVTSEL", pmud_p6_selectors, placed->counter,
                                                 selector_of(placed) | X86_ENABLE);
    }
    if (cpu->global_control)
        settings[count++] = global_enable(INTEL_GLOBAL_CONTROL, plan);
    return count;
}

unsigned pmud_zen_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                           struct pmud_setting *settings)
{
    unsigned count = 0;

    for (unsigned i = 0; i < plan->count; i++) {
        const struct pmud_placement *placed = &plan->placements[i];

        if (placed->paired)
            settings[count++] =
                selector_setting("PERF_CTL", pmud_zen_selectors, placed->counter + 1U, ZEN_MERGE);
        settings[count++] = selector_setting("PERF_CTL", pmud_zen_selectors, placed->counter,
                                             selector_of(placed) | X86_ENABLE);
    }
    if (cpu->global_control)
        settings[count++] = global_enable(ZEN_GLOBAL_CONTROL, plan);
    return count;
}

unsigned pmud_winchip_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                               struct pmud_setting *settings)
{
    (void)cpu;
    *settings = (struct pmud_setting){
        .name = "CESR", .number = -1, .id = WINCHIP_CESR, .selects = pmud_plan_counters(plan)};
    for (unsigned i = 0; i < plan->count; i++) {
        const unsigned shift = plan->placements[i].counter * (unsigned)CESR_FIELD_SHIFT;

        settings->value |= plan->placements[i].event->selector << shift;
        settings->bits |= UINT64_C(0xff) << shift;
    }
    return 1;
}

unsigned pmud_via_c3_describe(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                              struct pmud_setting *settings)
{
    (void)cpu;
    *settings =
        selector_setting("EVNTSEL", pmud_p6_selectors, 1, plan->placements[0].event->selector);
    /* It boots with bits set above the code, and may keep them. */
    settings->optional_bits = ~C3_CODE_BITS;
    return 1;
}
