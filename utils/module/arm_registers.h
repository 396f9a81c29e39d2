/* SPDX-License-Identifier: GPL-2.0 */
/* The current CPU's PMU registers, alike on arm64 and ARMv7. */
#ifndef PMUDIRECT_ARM_REGISTERS_H
#define PMUDIRECT_ARM_REGISTERS_H

#include <linux/bitfield.h>
#include <linux/bits.h>

#include <asm/barrier.h>
#include <asm/cputype.h>

#define PMCR_ENABLE BIT(0)
#define PMCR_RESET_COUNTS (BIT(1) | BIT(2))
#define PMCR_DIVIDE_CYCLES BIT(3)
#define PMCR_EVENT_COUNTERS GENMASK(15, 11)
#define TYPE_EVENT GENMASK(15, 0)
#define TYPE_INCLUDE_EL2 BIT(27)
#define TYPE_EXCLUDE_EL0 BIT(30)
#define TYPE_EXCLUDE_EL1 BIT(31)
#define EVENT_CHAIN 0x1e
#define MIDR_IMPLEMENTER_AND_PART 0xff00fff0
#define VERSION_3P5 6
#define VERSION_NONSTANDARD 0xf

enum pmu_version {
	PMU_ABSENT,
	PMU_V1,
	PMU_V2,
	PMU_V3,
	PMU_V3P5, /* with counters of 64 bits, which only arm64 sees whole */
};

#if defined(CONFIG_ARM64)

#define READ_INSTRUCTION(a64, a32) "mrs %0, " a64
#define WRITE_INSTRUCTION(a64, a32) "msr " a64 ", %0"
/* Reads of the counters, and bit 1, which perf never sets: so the thread sees that perf came. */
#define PMUSERENR_OURS 0xe

static inline enum pmu_version pmu_version(void)
{
	unsigned int version = FIELD_GET(GENMASK(11, 8), read_cpuid(ID_AA64DFR0_EL1));

	if (version == 0 || version == VERSION_NONSTANDARD)
		return PMU_ABSENT;
	return version >= VERSION_3P5 ? PMU_V3P5 : PMU_V3;
}

#elif defined(CONFIG_CPU_V7)

#define READ_INSTRUCTION(a64, a32) "mrc p15, 0, %0, c9, " a32
#define WRITE_INSTRUCTION(a64, a32) "mcr p15, 0, %0, c9, " a32
/* Full access, since ARMv7 has no other kind. */
#define PMUSERENR_OURS 0x1
#define MIDR_HAS_ID_REGISTERS GENMASK(19, 16)

static inline enum pmu_version pmu_version(void)
{
	unsigned int version;

	/* One kernel may boot on ARMv6 too. */
	if ((read_cpuid_id() & MIDR_HAS_ID_REGISTERS) != MIDR_HAS_ID_REGISTERS)
		return PMU_ABSENT;
	/* These have a PMU, but are older than the field that would say so. */
	if (read_cpuid_part() == ARM_CPU_PART_CORTEX_A8 ||
	    read_cpuid_part() == ARM_CPU_PART_CORTEX_A9)
		return PMU_V1;
	version = FIELD_GET(GENMASK(27, 24), read_cpuid_ext(CPUID_EXT_DFR0));
	if (version == VERSION_NONSTANDARD)
		return PMU_ABSENT;
	return version < PMU_V3 ? version : PMU_V3;
}

#else
#error "pmudirect is for x86, arm64 and ARMv7"
#endif

#define PMU_REGISTER(name, a64, a32)					\
static inline unsigned long pmu_read_##name(void)			\
{									\
	unsigned long value;						\
									\
	asm volatile(READ_INSTRUCTION(a64, a32) : "=r" (value));	\
	return value;							\
}									\
static inline void pmu_write_##name(unsigned long value)		\
{									\
	asm volatile(WRITE_INSTRUCTION(a64, a32) : : "r" (value));	\
}

PMU_REGISTER(control, "pmcr_el0", "c12, 0")
PMU_REGISTER(enable, "pmcntenset_el0", "c12, 1")
PMU_REGISTER(enable_clear, "pmcntenclr_el0", "c12, 2")
PMU_REGISTER(overflow_clear, "pmovsclr_el0", "c12, 3")
PMU_REGISTER(selection, "pmselr_el0", "c12, 5")
PMU_REGISTER(common_events_0, "pmceid0_el0", "c12, 6")
PMU_REGISTER(common_events_1, "pmceid1_el0", "c12, 7")
PMU_REGISTER(cycles, "pmccntr_el0", "c13, 0")
PMU_REGISTER(selected_type, "pmxevtyper_el0", "c13, 1")
PMU_REGISTER(selected_count, "pmxevcntr_el0", "c13, 2")
PMU_REGISTER(user_access, "pmuserenr_el0", "c14, 0")
PMU_REGISTER(interrupts, "pmintenset_el1", "c14, 1")
PMU_REGISTER(interrupts_clear, "pmintenclr_el1", "c14, 2")

#endif
