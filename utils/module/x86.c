// SPDX-License-Identifier: GPL-2.0
/* Intel's architectural counters, AMD's, the P6's and Centaur's, each as a table of registers. */

#include <linux/kthread.h>
#include <linux/mmu_context.h>
#include <linux/smp.h>

#include <asm/asm.h>
#include <asm/msr.h>
#include <asm/perf_event.h>
#include <asm/processor.h>
#include <asm/tlbflush.h>

#include "compat.h"
#include "pmudirect.h"

#define MAX_GENERAL 8
#define MAX_FIXED 4

#define LEVELS (ARCH_PERFMON_EVENTSEL_USR | ARCH_PERFMON_EVENTSEL_OS)
/* Not the interrupt, the pin, nor the core's other thread. */
#define SELECTOR_BITS (X86_RAW_EVENT_MASK | LEVELS | ARCH_PERFMON_EVENTSEL_ENABLE)

#define AMD_GLOBAL_CONTROL 0xc0000301
/* An odd counter with the first event is the upper half of the one below. perf pairs the second. */
#define AMD_EVENT_MERGE AMD64_EVENTSEL_EVENT
#define AMD_EVENT_FLOPS 0x003
#define AMD_PERFMON_LEAF 0x80000022
#define INTEL_FULL_WIDTH_WRITES BIT_ULL(13)
#define P6_NO_EVENT 0x2e
#define WINCHIP_CESR 0x11
#define WINCHIP_COUNTER_0 0x12

/* A plain write keeps 32 bits, and copies the last of them upward. */
#define NARROW_MARK BIT_ULL(30)
#define WIDE_MARK(width) BIT_ULL((width) - 4)

struct counter {
	u32 select_msr, read_msr, write_msr;
	u64 field; /* its part of the selector's register */
	u64 valid, kernel; /* bits of a selector */
	u64 busy; /* bits that show it in use; none if it cannot be stopped */
	u64 off;
	u64 enable; /* its bit in global_msr */
};

struct pmudirect_info pmu_info __ro_after_init;
static struct counter counters[PMUDIRECT_FIRST_FIXED_COUNTER + MAX_FIXED] __ro_after_init;
static u32 global_msr __ro_after_init;
static u64 top_bit __ro_after_init;

/* rdmsr_safe() and wrmsr_safe() without their calls, which would double the cost of a switch. */
static __always_inline int read_msr(u32 msr, u64 *value)
{
	u32 low = 0, high = 0;
	int error = -EIO;

	asm volatile("1: rdmsr; xor %0, %0; 2:" _ASM_EXTABLE(1b, 2b)
		     : "+r" (error), "+a" (low), "+d" (high) : "c" (msr));
	*value = (u64)high << 32 | low;
	return error;
}

static __always_inline int write_msr(u32 msr, u64 value)
{
	int error = -EIO;

	asm volatile("1: wrmsr; xor %0, %0; 2:" _ASM_EXTABLE(1b, 2b)
		     : "+r" (error) : "c" (msr), "a" (lower_32_bits(value)),
		       "d" (upper_32_bits(value)));
	return error;
}

static void __init add_counter(unsigned int number, struct counter counter)
{
	u64 value;

	if (read_msr(counter.select_msr, &value) || read_msr(counter.read_msr, &value))
		return;
	counter.write_msr = counter.write_msr ?: counter.read_msr;
	counters[number] = counter;
	pmu_info.counters |= BIT_ULL(number);
}

static struct counter __init general_counter(u32 select_msr, u32 read_msr, unsigned int number)
{
	return (struct counter) {
		.select_msr = select_msr,
		.read_msr = read_msr,
		.field = U64_MAX,
		.valid = SELECTOR_BITS,
		.kernel = ARCH_PERFMON_EVENTSEL_OS,
		.busy = ARCH_PERFMON_EVENTSEL_ENABLE,
		.enable = global_msr ? BIT_ULL(number) : 0,
	};
}

static void __init probe_intel(void)
{
	union cpuid10_eax eax = { .full = cpuid_eax(0xa) };
	union cpuid10_edx edx = { .full = cpuid_edx(0xa) };
	unsigned int i, width = eax.split.bit_width;
	u64 capabilities = 0;

	if (eax.split.version_id < 2 || width < 40 || width > 64)
		return;
	if (boot_cpu_has(X86_FEATURE_PDCM))
		read_msr(MSR_IA32_PERF_CAPABILITIES, &capabilities);
	if (capabilities & INTEL_FULL_WIDTH_WRITES)
		pmu_info.mark = WIDE_MARK(width);
	top_bit = BIT_ULL(width - 1);
	global_msr = MSR_CORE_PERF_GLOBAL_CTRL;
	for (i = 0; i < min_t(unsigned int, eax.split.num_counters, MAX_GENERAL); i++) {
		struct counter counter = general_counter(MSR_ARCH_PERFMON_EVENTSEL0 + i,
							 MSR_ARCH_PERFMON_PERFCTR0 + i, i);

		if (capabilities & INTEL_FULL_WIDTH_WRITES)
			counter.write_msr = MSR_IA32_PMC0 + i;
		add_counter(i, counter);
	}
	for (i = 0; i < min_t(unsigned int, edx.split.num_counters_fixed, MAX_FIXED); i++)
		add_counter(PMUDIRECT_FIRST_FIXED_COUNTER + i, (struct counter) {
			.select_msr = MSR_ARCH_PERFMON_FIXED_CTR_CTRL,
			.read_msr = MSR_ARCH_PERFMON_FIXED_CTR0 + i,
			.field = 0xfULL << 4 * i,
			.valid = 0x3ULL << 4 * i,
			.kernel = 0x1ULL << 4 * i,
			.busy = 0xbULL << 4 * i,
			.enable = BIT_ULL(PMUDIRECT_FIRST_FIXED_COUNTER + i),
		});
}

static void __init probe_amd(void)
{
	unsigned int i, count = AMD64_NUM_COUNTERS_CORE;

	if (boot_cpu_data.extended_cpuid_level >= AMD_PERFMON_LEAF &&
	    (cpuid_eax(AMD_PERFMON_LEAF) & 1)) {
		global_msr = AMD_GLOBAL_CONTROL;
		count = min(count, cpuid_ebx(AMD_PERFMON_LEAF) & 0xf);
	}
	pmu_info.mark = WIDE_MARK(48);
	top_bit = BIT_ULL(47);
	for (i = 0; i < count; i++) {
		struct counter counter = general_counter(MSR_F15H_PERF_CTL + 2 * i,
							 MSR_F15H_PERF_CTR + 2 * i, i);

		counter.valid |= AMD64_EVENTSEL_EVENT;
		add_counter(i, counter);
	}
}

/* The first selector's enable bit governs both counters, and perf keeps it set. */
static void __init probe_p6(void)
{
	unsigned int i;

	top_bit = BIT_ULL(39);
	global_msr = MSR_P6_EVNTSEL0;
	for (i = 0; i < 2; i++) {
		struct counter counter = general_counter(MSR_P6_EVNTSEL0 + i,
							 MSR_P6_PERFCTR0 + i, i);

		counter.enable = ARCH_PERFMON_EVENTSEL_ENABLE;
		counter.field = ~counter.enable;
		counter.busy = LEVELS | ARCH_PERFMON_EVENTSEL_INT;
		counter.off = P6_NO_EVENT;
		add_counter(i, counter);
	}
	/* Pentium Pro's erratum 26: with rdpmc allowed, an SMI shuts the CPU down. */
	if (boot_cpu_data.x86_model == 1 && boot_cpu_data.x86_stepping < 9)
		pmu_info.has_user_reads = false;
}

static void __init probe_winchip(void)
{
	unsigned int i;

	/* Its TSC is put together from the counters, so changing their events would corrupt it. */
	if (boot_cpu_has(X86_FEATURE_TSC))
		return;
	pmu_info.has_user_reads = false;
	for (i = 0; i < 2; i++)
		add_counter(i, (struct counter) {
			.select_msr = WINCHIP_CESR,
			.read_msr = WINCHIP_COUNTER_0 + i,
			.field = 0xffULL << 16 * i,
			.valid = 0x00ff00ff,
		});
}

/* Counter 0 is the TSC. */
static void __init probe_c3(void)
{
	add_counter(1, (struct counter) {
		.select_msr = MSR_P6_EVNTSEL1,
		.read_msr = MSR_P6_PERFCTR1,
		.field = U64_MAX,
		.valid = 0x1ff,
	});
}

void __init pmu_init(void)
{
	const struct cpuinfo_x86 *cpu = &boot_cpu_data;
	bool is_intel = cpu->x86_vendor == X86_VENDOR_INTEL;
	bool is_centaur = cpu->x86_vendor == X86_VENDOR_CENTAUR;

	pmu_info.mark = NARROW_MARK;
	pmu_info.has_user_reads = __is_defined(HAVE_CR4_ACCESS);
	/* The cores of a hybrid differ in their counters. */
	if (is_intel && cpu->cpuid_level >= 7 && (cpuid_edx(7) & BIT(15)))
		return;
	if (is_intel && boot_cpu_has(X86_FEATURE_ARCH_PERFMON))
		probe_intel();
	else if (is_intel && cpu->x86 == 6 && cpu->x86_model <= 13)
		probe_p6();
	else if (cpu->x86_vendor == X86_VENDOR_AMD && cpu->x86 >= 0x17 &&
		 boot_cpu_has(X86_FEATURE_PERFCTR_CORE))
		probe_amd();
	else if (is_centaur && cpu->x86 == 5)
		probe_winchip();
	else if (is_centaur && cpu->x86 == 6 && cpu->x86_model >= 6 && cpu->x86_model <= 9)
		probe_c3();
}

bool pmu_is_as_probed(void)
{
	return true;
}

bool pmu_is_valid(const struct pmudirect_slot *slot, bool *counts_kernel)
{
	const struct counter *counter = &counters[slot->counter];

	if (slot->selector & ~counter->valid)
		return false;
	/* A selector that did not show its counter to be in use would let another user take it. */
	if (!(slot->selector & counter->busy) && counter->busy)
		return false;
	if (slot->selector & counter->kernel)
		*counts_kernel = true;
	if ((slot->selector & AMD64_EVENTSEL_EVENT) == AMD_EVENT_MERGE)
		return slot->position == PMUDIRECT_NO_POSITION && slot->counter % 2;
	return slot->position != PMUDIRECT_NO_POSITION;
}

static __always_inline bool is_busy(const struct counter *counter)
{
	u64 selector;

	return read_msr(counter->select_msr, &selector) || (selector & counter->busy);
}

#ifdef CONFIG_PERF_EVENTS
u64 pmu_counters_of(const struct hw_perf_event *hw)
{
	bool is_pair = (hw->config & AMD64_EVENTSEL_EVENT) == AMD_EVENT_FLOPS &&
		       boot_cpu_data.x86_vendor == X86_VENDOR_AMD;

	return hw->idx < 0 ? 0 : (is_pair ? 3ULL : 1ULL) << hw->idx;
}
#endif

u64 pmu_busy(u64 loaded)
{
	u64 busy = 0;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(counters); i++)
		if ((pmu_info.counters & ~loaded & BIT_ULL(i)) && is_busy(&counters[i]))
			busy |= BIT_ULL(i);
	return busy | (perf_hidden_counters() & pmu_info.counters);
}

static __always_inline int write_selector(const struct counter *counter, u64 value)
{
	u64 others = 0;

	if (counter->field != U64_MAX && read_msr(counter->select_msr, &others))
		return -EIO;
	return write_msr(counter->select_msr,
			   (others & ~counter->field) | (value & counter->field));
}

/* The bits stay set, as perf keeps them. They are clear only where it has not run yet. */
static int enable_globally(u64 bits)
{
	u64 value;

	if (!bits)
		return 0;
	if (read_msr(global_msr, &value))
		return -EIO;
	return (value & bits) == bits ? 0 : write_msr(global_msr, value | bits);
}

bool pmu_load(const struct pmudirect_slot *first, const struct pmudirect_slot *end)
{
	const struct pmudirect_slot *slot;
	u64 hidden, enable = 0;
	int error = 0;

	for (slot = first; slot < end; slot++)
		if (is_busy(&counters[slot->counter]))
			return false;
	/* After the registers, since an NMI can throttle an event at any time. */
	hidden = perf_hidden_counters();
	for (slot = first; unlikely(hidden) && slot < end; slot++)
		if (hidden & BIT_ULL(slot->counter))
			return false;
	for (slot = first; slot < end; slot++) {
		const struct counter *counter = &counters[slot->counter];

		/* The value that perf left may be about to overflow, so it goes first. */
		error |= write_msr(counter->write_msr, pmu_first_value(slot));
		error |= write_selector(counter, slot->selector);
		/* Centaur's counters never stop, and have gained by the old event meanwhile. */
		if (IS_ENABLED(CONFIG_X86_32) && !counter->busy)
			error |= write_msr(counter->write_msr, pmu_info.mark);
		enable |= counter->enable;
	}
	if (!error && !enable_globally(enable))
		return true;
	for (slot = first; slot < end; slot++)
		write_selector(&counters[slot->counter], counters[slot->counter].off);
	return false;
}

/* In a pair of perf's, this half has the same selector as ours. So the lower half must tell. */
static noinline bool unload_upper_half(const struct pmudirect_slot *slot)
{
	const u64 in_use = ARCH_PERFMON_EVENTSEL_ENABLE | ARCH_PERFMON_EVENTSEL_INT;
	const struct counter *counter = &counters[slot->counter];
	u64 upper, lower;

	if (read_msr(counter->select_msr, &upper) || upper != slot->selector ||
	    read_msr(counter[-1].select_msr, &lower) ||
	    (lower & (AMD64_EVENTSEL_EVENT | in_use)) == (AMD_EVENT_FLOPS | in_use))
		return false;
	return !write_selector(counter, counter->off);
}

bool pmu_unload(const struct pmudirect_slot *slot, const struct pmudirect_slot *end, u64 *counts)
{
	bool is_intact = true;

	for (; slot < end; slot++) {
		const struct counter *counter = &counters[slot->counter];
		u64 value = 0, selector = 0;
		int error;

		if (unlikely(slot->position == PMUDIRECT_NO_POSITION)) {
			is_intact &= unload_upper_half(slot);
			continue;
		}
		error = read_msr(counter->read_msr, &value);
		if (counter->busy) {
			error |= read_msr(counter->select_msr, &selector);
			/* perf's selector can equal ours, but it always counts up from below 0. */
			if (((selector ^ slot->selector) & counter->field) || (value & top_bit)) {
				is_intact = false;
				continue;
			}
			error |= write_selector(counter, counter->off);
		}
		is_intact &= !error && pmu_add_gain(slot, value, counts);
	}
	return is_intact;
}

#ifdef HAVE_CR4_ACCESS

/*
 * The kernel recomputes CR4.PCE from the process's count whenever it switches page tables, which
 * it also does in mid-run. So rdpmc cannot be allowed to one thread alone, here or under perf.
 */
static void set_pce(void *mm)
{
	if (current->active_mm == mm)
		cr4_set_bits(X86_CR4_PCE);
}

bool pmu_allow_reads(void)
{
	return pmu_info.has_user_reads && (cr4_read_shadow() & X86_CR4_PCE);
}

/*
 * No module can see whether the administrator has turned rdpmc off. So a worker switches to the
 * process's page tables, from others, and looks at what the kernel then does with the bit.
 */
static int kernel_sets_pce(void *mm)
{
	bool is_set;

	preempt_disable();
	leave_lazy_mm();
	preempt_enable();
	kthread_use_mm(mm);
	is_set = cr4_read_shadow() & X86_CR4_PCE;
	kthread_unuse_mm(mm);
	return is_set;
}

void pmu_add_reader(struct mm_struct *mm)
{
	if (pmu_info.has_user_reads && atomic_inc_return(&mm->context.perf_rdpmc_allowed) == 1 &&
	    smp_call_on_cpu(raw_smp_processor_id(), kernel_sets_pce, mm, false) > 0)
		on_each_cpu_mask(mm_cpumask(mm), set_pce, mm, true);
}

/* The bit goes at the next switch. The kernel may have a reason of its own to keep it set. */
void pmu_remove_reader(struct mm_struct *mm)
{
	if (pmu_info.has_user_reads)
		atomic_dec(&mm->context.perf_rdpmc_allowed);
}

#else

bool pmu_allow_reads(void)
{
	return false;
}

void pmu_add_reader(struct mm_struct *mm)
{
}

void pmu_remove_reader(struct mm_struct *mm)
{
}

#endif
