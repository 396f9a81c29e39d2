// SPDX-License-Identifier: GPL-2.0
/*
 * PMUv3 and ARMv7. perf stops and starts the whole PMU as it pleases, so nothing can be shared. It
 * sets PMCR.E for just as long as it has an event loaded.
 */

#include <linux/percpu.h>

#include "arm_registers.h"
#include "pmudirect.h"

#define CYCLE_COUNTER PMUDIRECT_ARM_CYCLE_COUNTER

struct user_access {
	bool is_given;
	unsigned long before; /* another module may have given access to everybody */
};

struct pmudirect_info pmu_info __ro_after_init;
static bool has_filter __ro_after_init;
static u32 probed_core __ro_after_init;
static DEFINE_PER_CPU(struct user_access, user_accesses);

static u32 this_core(void)
{
	return read_cpuid_id() & MIDR_IMPLEMENTER_AND_PART;
}

static u64 present_counters(void)
{
	u64 counters = BIT_ULL(FIELD_GET(PMCR_EVENT_COUNTERS, pmu_read_control())) - 1;

	/* PMUv1's cycle counter has no selector. */
	return has_filter ? counters | BIT_ULL(CYCLE_COUNTER) : counters;
}

void __init pmu_init(void)
{
	if (pmu_version() == PMU_ABSENT)
		return;
	probed_core = this_core();
	has_filter = pmu_version() >= PMU_V2;
	pmu_info.counters = present_counters();
	pmu_info.mark = BIT_ULL(pmu_version() >= PMU_V3P5 ? 44 : 30);
	pmu_info.has_user_reads = true;
	if (pmu_version() >= PMU_V3) {
		pmu_info.common_events[0] = pmu_read_common_events_0();
		pmu_info.common_events[1] = pmu_read_common_events_1();
	}
}

bool pmu_is_as_probed(void)
{
	return this_core() == probed_core && pmu_version() != PMU_ABSENT &&
	       present_counters() == pmu_info.counters;
}

/* Not the core's other thread, nor any secure state. */
bool pmu_is_valid(const struct pmudirect_slot *slot, bool *counts_kernel)
{
	u64 valid = has_filter ? TYPE_EXCLUDE_EL1 | TYPE_EXCLUDE_EL0 | TYPE_INCLUDE_EL2 : 0;

	if (slot->counter != CYCLE_COUNTER)
		valid |= TYPE_EVENT;
	if (has_filter &&
	    (slot->selector & (TYPE_EXCLUDE_EL1 | TYPE_INCLUDE_EL2)) != TYPE_EXCLUDE_EL1)
		*counts_kernel = true;
	return !(slot->selector & ~valid) && slot->position != PMUDIRECT_NO_POSITION;
}

bool pmu_runs_for_a_grant(void)
{
	return (pmu_read_control() & PMCR_ENABLE) && !pmu_read_interrupts();
}

void pmu_resume(void)
{
	pmu_write_control((pmu_read_control() & ~PMCR_RESET_COUNTS) | PMCR_ENABLE);
	isb();
}

/* While a program is loaded, PMCR.E cannot tell. A throttled event has its interrupt off. */
static bool has_perf_come(unsigned long interrupts)
{
	return interrupts || perf_hidden_counters();
}

u64 pmu_busy(u64 loaded)
{
	bool is_busy = loaded ? has_perf_come(pmu_read_interrupts()) :
				pmu_read_control() & PMCR_ENABLE;

	return is_busy ? pmu_info.counters : 0;
}

static void select_counter(unsigned int counter)
{
	pmu_write_selection(counter);
	isb();
}

bool pmu_load(const struct pmudirect_slot *slot, const struct pmudirect_slot *end)
{
	unsigned long control = pmu_read_control(), counters = 0;

	if (control & PMCR_ENABLE)
		return false;
	for (; slot < end; slot++) {
		select_counter(slot->counter);
		pmu_write_selected_type(slot->selector);
		if (slot->counter == CYCLE_COUNTER)
			pmu_write_cycles(pmu_info.mark);
		else
			pmu_write_selected_count(pmu_info.mark);
		counters |= BIT(slot->counter);
	}
	/* An ARMv7 thread may be about to read the selected counter, which faults for this one. */
	if (IS_ENABLED(CONFIG_ARM) && end[-1].counter == CYCLE_COUNTER)
		pmu_write_selection(0);
	/* With no driver, nobody tidies these after the core was powered down. */
	pmu_write_interrupts_clear(U32_MAX);
	pmu_write_enable_clear(U32_MAX);
	pmu_write_enable(counters);
	pmu_write_control((control & ~(PMCR_RESET_COUNTS | PMCR_DIVIDE_CYCLES)) | PMCR_ENABLE);
	isb();
	return true;
}

/* perf enables an interrupt for each event, but the lower half of a chained pair has none. */
static unsigned long counters_of_perf(unsigned long interrupts)
{
	unsigned int odd;

	for (odd = 1; odd < CYCLE_COUNTER; odd += 2) {
		if (!(interrupts & BIT(odd)))
			continue;
		select_counter(odd);
		if ((pmu_read_selected_type() & TYPE_EVENT) == EVENT_CHAIN)
			interrupts |= BIT(odd - 1);
	}
	return interrupts;
}

static unsigned long read_counter(unsigned int counter)
{
	if (counter == CYCLE_COUNTER)
		return pmu_read_cycles();
	select_counter(counter);
	return pmu_read_selected_count();
}

bool pmu_unload(const struct pmudirect_slot *slot, const struct pmudirect_slot *end, u64 *counts)
{
	unsigned long control = pmu_read_control(), interrupts = pmu_read_interrupts();
	unsigned long enabled = pmu_read_enable(), ours = 0;
	bool has_perf = has_perf_come(interrupts);
	bool is_intact = (control & PMCR_ENABLE) && !has_perf;

	if (!has_perf)
		pmu_write_control(control & ~(PMCR_ENABLE | PMCR_RESET_COUNTS));
	for (; slot < end; slot++) {
		is_intact = is_intact && pmu_add_gain(slot, read_counter(slot->counter), counts);
		ours |= BIT(slot->counter);
	}
	is_intact &= enabled == ours;
	if (interrupts)
		ours &= ~counters_of_perf(interrupts);
	pmu_write_enable_clear(interrupts ? ours : U32_MAX);
	/* perf would take a stale flag for an overflow of its own. */
	if (!is_intact)
		pmu_write_overflow_clear(ours);
	isb();
	return is_intact;
}

bool pmu_allow_reads(void)
{
	struct user_access *access = this_cpu_ptr(&user_accesses);

	if (!access->is_given)
		access->before = pmu_read_user_access();
	access->is_given = true;
	pmu_write_user_access(PMUSERENR_OURS);
	return true;
}

void pmu_forbid_reads(void)
{
	struct user_access *access = this_cpu_ptr(&user_accesses);

	/* If perf has come meanwhile, the register is as perf wants it. */
	if (access->is_given && pmu_read_user_access() == PMUSERENR_OURS)
		pmu_write_user_access(access->before);
	access->is_given = false;
}

void pmu_add_reader(struct mm_struct *mm)
{
}

void pmu_remove_reader(struct mm_struct *mm)
{
}
