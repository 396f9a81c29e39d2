/* SPDX-License-Identifier: GPL-2.0 */
/* The current CPU's PMU registers, alike on arm64 and ARMv7. */
#ifndef PMUDIRECT_REGISTERS_H
#define PMUDIRECT_REGISTERS_H

#include <linux/bitfield.h>
#include <linux/bits.h>

#include <asm/barrier.h>
#include <asm/cputype.h>

#define PMCR_ENABLE BIT(0)
#define PMCR_RESET_COUNTS (BIT(1) | BIT(2))
#define PMCR_EVENT_COUNTERS GENMASK(15, 11)
#define PMUSERENR_FULL_ACCESS BIT(0)
#define TYPE_EVENT GENMASK(15, 0)
#define EVENT_CHAIN 0x1e
#define CYCLE_COUNTER 31

#define VERSION_NONSTANDARD 0xf

enum pmu_kind {
    PMU_ABSENT,
    PMU_WITHOUT_CYCLE_FILTER, /* PMUv1 */
    PMU_WITH_CYCLE_FILTER,
};

#if defined(CONFIG_ARM64)

#define READ_INSTRUCTION(a64, a32) "mrs %0, " a64
#define WRITE_INSTRUCTION(a64, a32) "msr " a64 ", %0"
#define DFR0_PMU_VERSION GENMASK(11, 8)

static inline enum pmu_kind pmu_kind(void)
{
    const unsigned int version = FIELD_GET(DFR0_PMU_VERSION, read_cpuid(ID_AA64DFR0_EL1));

    return version == 0 || version == VERSION_NONSTANDARD ? PMU_ABSENT : PMU_WITH_CYCLE_FILTER;
}

#elif defined(CONFIG_CPU_V7)

#define READ_INSTRUCTION(a64, a32) "mrc p15, 0, %0, c9, " a32
#define WRITE_INSTRUCTION(a64, a32) "mcr p15, 0, %0, c9, " a32
#define DFR0_PMU_VERSION GENMASK(27, 24)
#define MIDR_HAS_ID_REGISTERS GENMASK(19, 16)

static inline enum pmu_kind pmu_kind(void)
{
    unsigned int version;

    /* One kernel may boot on ARMv6 too. */
    if ((read_cpuid_id() & MIDR_HAS_ID_REGISTERS) != MIDR_HAS_ID_REGISTERS)
        return PMU_ABSENT;
    /* These have a PMU, but are older than the field that would say so. */
    if (read_cpuid_part() == ARM_CPU_PART_CORTEX_A8 || read_cpuid_part() == ARM_CPU_PART_CORTEX_A9)
        return PMU_WITHOUT_CYCLE_FILTER;
    version = FIELD_GET(DFR0_PMU_VERSION, read_cpuid_ext(CPUID_EXT_DFR0));
    if (version == 0 || version == VERSION_NONSTANDARD)
        return PMU_ABSENT;
    return version == 1 ? PMU_WITHOUT_CYCLE_FILTER : PMU_WITH_CYCLE_FILTER;
}

#else
#error "pmudirect is for arm64 and ARMv7; on x86, use msr-safe"
#endif

#define PMU_REGISTER(name, a64, a32)                                                               \
    static inline unsigned long pmu_read_##name(void)                                              \
    {                                                                                              \
        unsigned long value;                                                                       \
        asm volatile(READ_INSTRUCTION(a64, a32) : "=r"(value));                                    \
        return value;                                                                              \
    }                                                                                              \
    static inline void pmu_write_##name(unsigned long value)                                       \
    {                                                                                              \
        asm volatile(WRITE_INSTRUCTION(a64, a32) : : "r"(value));                                  \
        isb();                                                                                     \
    }

PMU_REGISTER(control, "pmcr_el0", "c12, 0")
PMU_REGISTER(enable_clear, "pmcntenclr_el0", "c12, 2")
PMU_REGISTER(overflow_clear, "pmovsclr_el0", "c12, 3")
PMU_REGISTER(selection, "pmselr_el0", "c12, 5")
PMU_REGISTER(selected_type, "pmxevtyper_el0", "c13, 1")
PMU_REGISTER(user_access, "pmuserenr_el0", "c14, 0")
PMU_REGISTER(interrupts, "pmintenset_el1", "c14, 1")
PMU_REGISTER(interrupts_clear, "pmintenclr_el1", "c14, 2")

#endif
