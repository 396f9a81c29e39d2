#include "src/catalog/cpu.h"

#include <stdio.h>
#include <string.h>

#include "src/catalog/identify.h"

#define SECOND_COMMON_RANGE 0x4000

static const struct pmud_chip other_chip = {
    .name = "other",
    .title = "a CPU that pmudirect has no table for",
    .interface = PMUD_INTERFACE_OTHER,
    .architectural = true,
    .no_direct = "pmudirect has no driver for this CPU's counter registers",
};

void pmud_cpu_of_chip(struct pmud_cpu *cpu, const struct pmud_chip *chip)
{
    *cpu = (struct pmud_cpu){
        .chip = chip,
        .hybrid = pmud_chip_kinds(chip) != 0,
        .counters = chip->counters,
        .width = chip->width,
        .fixed_width = chip->width,
        .no_privilege_filter = chip->no_privilege_filter,
        .perf_cycle_code = chip->perf_cycle_code,
        .sve_bits = chip->sve_bits,
        .global_control = chip->interface == PMUD_INTERFACE_INTEL,
    };
    snprintf(cpu->title, sizeof cpu->title, "%s", chip->title);
}

void pmud_cpu_identify(struct pmud_cpu *cpu)
{
    pmud_cpu_of_chip(cpu, &other_chip);
    if (!pmud_identify_x86(cpu))
        pmud_identify_arm(cpu);
    cpu->is_here = true;
}

const struct pmud_chip *pmud_chip_named(const char *name)
{
    for (const struct pmud_chip *chip = pmud_chips; chip->name != NULL; chip++)
        if (strcasecmp(chip->name, name) == 0)
            return chip;
    return strcasecmp(pmud_simulated_chip.name, name) == 0 ? &pmud_simulated_chip : NULL;
}

unsigned pmud_chip_kinds(const struct pmud_chip *chip)
{
    unsigned kinds = 0;

    for (unsigned i = 0; i < PMUD_CHIP_TABLES; i++)
        kinds |= 1U << chip->table_kinds[i];
    return kinds & ~(1U << PMUD_EVERY_CORE);
}

const char *pmud_kind_name(enum pmud_core_kind kind)
{
    static const char names[PMUD_CORE_KINDS][16] = {"cpu", "cpu_core", "cpu_atom", "cpu_lowpower"};

    return names[kind];
}

enum pmud_core_kind pmud_kind_named(const char *pmu)
{
    for (enum pmud_core_kind kind = PMUD_P_CORE; kind < PMUD_CORE_KINDS && *pmu != '\0'; kind++)
        if (strcasecmp(pmu, pmud_kind_name(kind)) == 0)
            return kind;
    return PMUD_EVERY_CORE;
}

bool pmud_ranges_hold(const struct pmud_code_range *ranges, uint64_t number)
{
    for (const struct pmud_code_range *range = ranges; range != NULL && range->last != 0; range++)
        if (range->first <= number && number <= range->last)
            return true;
    return ranges == NULL;
}

bool pmud_cpu_is_arm(const struct pmud_cpu *cpu)
{
    return cpu->chip->interface == PMUD_INTERFACE_PMUV3 ||
           cpu->chip->interface == PMUD_INTERFACE_ARMV7;
}

bool pmud_code_is_common(uint64_t code)
{
    return (code & ~(uint64_t)SECOND_COMMON_RANGE) < 64;
}

struct pmud_common_events pmud_common_events_of(uint64_t first, uint64_t second)
{
    return (struct pmud_common_events){
        .known = first != 0,
        .from_0x0000 = (first & UINT32_MAX) | second << 32,
        .from_0x4000 = first >> 32 | (second & ~(uint64_t)UINT32_MAX),
    };
}

void pmud_common_events_add(struct pmud_common_events *events, uint64_t code)
{
    events->known = true;
    if (pmud_code_is_common(code))
        *(code & SECOND_COMMON_RANGE ? &events->from_0x4000 : &events->from_0x0000) |=
            PMUD_BIT(code % 64);
}

void pmud_common_events_intersect(struct pmud_common_events *events,
                                  const struct pmud_common_events *other)
{
    if (!events->known) {
        *events = *other;
    } else if (other->known) {
        events->from_0x0000 &= other->from_0x0000;
        events->from_0x4000 &= other->from_0x4000;
    }
}

bool pmud_common_events_have(const struct pmud_common_events *events, uint64_t code)
{
    const uint64_t range = code & SECOND_COMMON_RANGE ? events->from_0x4000 : events->from_0x0000;

    return pmud_code_is_common(code) && (range & PMUD_BIT(code % 64)) != 0;
}
