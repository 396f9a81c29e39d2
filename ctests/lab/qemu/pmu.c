/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Performance counters for QEMU's x86 CPUs, after Intel's SDM (volume 3B), AMD's APM (volume 2) and
 * Centaur's data sheets. The translator keeps tallies, and each access brings the counters up to
 * date from them. A cycle is a nanosecond of the guest's time in which it runs. */
#include "qemu/osdep.h"

#include "cpu.h"
#include "exec/helper-proto.h"
#include "helper-tcg.h"
#include "hw/i386/apic_internal.h"
#include "pmu.h"
#include "pmu_chips.h"
#include "sysemu/cpu-timers.h"

#define MAX_CPUS 8
#define MAX_GENERAL 8
#define MAX_FIXED 4
/* Counters are numbered by their bits in the global registers. */
#define FIXED_0 32

#define SELECT_USR BIT_ULL(16)
#define SELECT_OS BIT_ULL(17)
#define SELECT_INT BIT_ULL(20)
#define SELECT_EN BIT_ULL(22)
/* Event, unit mask, edge, invert and counter mask; and AMD's further event bits. */
#define SELECT_CODE 0xfff84ffffULL
#define CAPABILITY_FW_WRITE BIT_ULL(13)
#define C3_BOOT_SELECTOR 0x70079

enum {
    WINCHIP_CESR = 0x11,
    WINCHIP_CTR0 = 0x12,
    IA32_PMC0 = 0xc1,
    TSX_FORCE_ABORT = 0x10f,
    IA32_PERFEVTSEL0 = 0x186,
    IA32_FIXED_CTR0 = 0x309,
    IA32_PERF_CAPABILITIES = 0x345,
    IA32_FIXED_CTR_CTRL = 0x38d,
    IA32_PERF_GLOBAL_STATUS = 0x38e,
    IA32_PERF_GLOBAL_CTRL = 0x38f,
    IA32_PERF_GLOBAL_OVF_CTRL = 0x390,
    IA32_A_PMC0 = 0x4c1,
};
#define AMD_GLOBAL_STATUS 0xc0000300
#define AMD_GLOBAL_CTL 0xc0000301
#define AMD_GLOBAL_STATUS_CLR 0xc0000302
#define AMD_LEGACY_PERF_CTL0 0xc0010000
#define AMD_LEGACY_PERF_CTR0 0xc0010004
#define AMD_PERF_CTL0 0xc0010200

enum {
    KERNEL,
    USER,
    LEVELS
};

struct pmu {
    const struct pmu_chip *chip;
    uint64_t present; /* a bit for each counter */
    uint64_t counters[FIXED_0 + MAX_FIXED], selectors[MAX_GENERAL];
    uint64_t fixed_control, global_control, global_status, capabilities, force_abort;
    struct PmuTally counted[LEVELS];
};

/* What a counter is set to do. */
struct duty {
    enum pmu_event event;
    bool at[LEVELS], interrupts;
};

/* An MSR. One with no `value` does not exist on this chip, and faults. */
struct msr {
    uint64_t *value;
    uint64_t reserved; /* setting one of these bits faults */
    enum {
        STORE,
        TRUNCATE,
        SIGN_EXTEND,
        CLEAR_BITS,
        IGNORE,
        READ_ONLY
    } write;
};

struct pmu_accesses pmu_accesses;

static uint64_t low_bits(unsigned count)
{
    return BIT_ULL(count) - 1;
}

static struct pmu *pmu_of(CPUX86State *env)
{
    static struct pmu pmus[MAX_CPUS];

    assert(env_cpu(env)->cpu_index < MAX_CPUS);
    struct pmu *pmu = &pmus[env_cpu(env)->cpu_index];
    if (pmu->chip != NULL)
        return pmu;
    pmu->chip = pmu_chip_of(env);
    if (pmu->chip == NULL)
        return NULL;
    pmu->global_control = low_bits(pmu->chip->general);
    pmu->present = pmu->global_control | low_bits(pmu->chip->fixed) << FIXED_0;
    pmu->capabilities = pmu->chip->full_width_writes ? CAPABILITY_FW_WRITE : 0;
    if (pmu->chip->design == PMU_C3)
        pmu->selectors[0] = pmu->selectors[1] = C3_BOOT_SELECTOR;
    return pmu;
}

/* Every other code is accepted, and counts nothing. */
static enum pmu_event event_of(const struct pmu *pmu, uint64_t code)
{
    const struct pmu_code *known = pmu->chip->codes;

    while (known->event != PMU_NOTHING && known->code != code)
        known++;
    return known->event;
}

static struct duty duty_of(const struct pmu *pmu, unsigned counter)
{
    static const enum pmu_event fixed_events[MAX_FIXED] = {PMU_INSTRUCTIONS, PMU_CYCLES,
                                                           PMU_CYCLES};
    const enum pmu_design design = pmu->chip->design;

    if (!(pmu->global_control & BIT_ULL(counter)))
        return (struct duty){PMU_NOTHING};
    if (counter >= FIXED_0) {
        const uint64_t field = pmu->fixed_control >> 4 * (counter - FIXED_0);

        return (struct duty){fixed_events[counter - FIXED_0], {field & 1, field & 2}, field & 8};
    }
    const uint64_t selector = pmu->selectors[counter];
    if (design == PMU_WINCHIP)
        return (struct duty){event_of(pmu, pmu->selectors[0] >> 16 * counter & 0xff), {1, 1}};
    if (design == PMU_C3)
        return (struct duty){event_of(pmu, selector & 0x1ff), {1, 1}};
    if (!(pmu->selectors[design == PMU_P6 ? 0 : counter] & SELECT_EN))
        return (struct duty){PMU_NOTHING};
    return (struct duty){event_of(pmu, selector & SELECT_CODE),
                         {selector & SELECT_OS, selector & SELECT_USR},
                         selector & SELECT_INT};
}

static uint64_t most_per_instruction(enum pmu_event event)
{
    return event == PMU_CYCLES && icount_enabled() ? icount_to_ns(1) : 1;
}

static uint64_t tally_of(const struct PmuTally *tally, enum pmu_event event)
{
    if (event == PMU_NOTHING)
        return 0;
    return event == PMU_BRANCHES ? tally->branches
                                 : tally->instructions * most_per_instruction(event);
}

/* Linux asks for an NMI, so no other mode of delivery is here. */
static void deliver_interrupt(CPUState *cpu, run_on_cpu_data unused)
{
    DeviceState *apic = X86_CPU(cpu)->apic_state;
    const uint32_t entry = apic ? APIC_COMMON(apic)->lvt[APIC_LVT_PERFORM] : APIC_LVT_MASKED;

    if (!(entry & APIC_LVT_MASKED) && extract32(entry, 8, 3) == APIC_DM_NMI)
        cpu_interrupt(cpu, CPU_INTERRUPT_NMI);
}

static void catch_up(struct pmu *pmu, CPUX86State *env)
{
    bool interrupt = false;

    for (uint64_t rest = pmu->present; rest != 0; rest &= rest - 1) {
        const unsigned counter = ctz64(rest);
        const struct duty duty = duty_of(pmu, counter);
        uint64_t value = pmu->counters[counter];

        for (int level = 0; level < LEVELS; level++) {
            if (duty.at[level])
                value += tally_of(&env->pmu_tally[level], duty.event) -
                         tally_of(&pmu->counted[level], duty.event);
        }
        pmu->counters[counter] = value & low_bits(pmu->chip->width);
        if (value != pmu->counters[counter]) {
            pmu->global_status |= BIT_ULL(counter);
            interrupt |= duty.interrupts;
        }
    }
    memcpy(pmu->counted, env->pmu_tally, sizeof pmu->counted);
    /* Under -icount an interrupt cannot be raised within a block. */
    if (interrupt)
        async_run_on_cpu(env_cpu(env), deliver_interrupt, RUN_ON_CPU_NULL);
}

/* Each level may use up half of what the fullest counter has left, before we look again. */
static void set_alarms(const struct pmu *pmu, CPUX86State *env)
{
    uint64_t instructions = INT64_MAX;

    for (uint64_t rest = pmu != NULL ? pmu->present : 0; rest != 0; rest &= rest - 1) {
        const struct duty duty = duty_of(pmu, ctz64(rest));
        const uint64_t left = BIT_ULL(pmu->chip->width) - pmu->counters[ctz64(rest)];

        if (duty.interrupts && duty.event != PMU_NOTHING)
            instructions = MIN(instructions, left / most_per_instruction(duty.event) / LEVELS + 1);
    }
    for (int level = 0; level < LEVELS; level++)
        env->pmu_tally[level].alarm = env->pmu_tally[level].instructions + instructions;
}

void helper_pmu_alarm(CPUX86State *env)
{
    struct pmu *pmu = pmu_of(env);

    if (pmu != NULL)
        catch_up(pmu, env);
    set_alarms(pmu, env);
}

static bool found(struct msr *msr, bool exists, struct msr description)
{
    *msr = exists ? description : (struct msr){NULL};
    return true;
}

/* The general counters, which Intel's chips and the C3 took from the P6. */
static bool find_p6_msr(struct pmu *pmu, uint32_t number, struct msr *msr)
{
    const uint32_t counter = number - IA32_PMC0, selector = number - IA32_PERFEVTSEL0;
    const bool c3 = pmu->chip->design == PMU_C3;

    if (counter < MAX_GENERAL)
        return found(msr, counter < pmu->chip->general,
                     (struct msr){&pmu->counters[counter], .write = SIGN_EXTEND});
    if (selector < MAX_GENERAL)
        return found(msr, selector < pmu->chip->general,
                     (struct msr){&pmu->selectors[selector], ~low_bits(32),
                                  c3 && selector == 0 ? IGNORE : STORE});
    return false;
}

static bool find_intel_msr(struct pmu *pmu, CPUX86State *env, uint32_t number, struct msr *msr)
{
    const struct pmu_chip *chip = pmu->chip;
    const uint32_t alias = number - IA32_A_PMC0, fixed = number - IA32_FIXED_CTR0;

    if (alias < MAX_GENERAL)
        return found(msr, chip->full_width_writes && alias < chip->general,
                     (struct msr){&pmu->counters[alias], ~low_bits(chip->width)});
    if (fixed < MAX_FIXED)
        return found(msr, fixed < chip->fixed,
                     (struct msr){&pmu->counters[FIXED_0 + fixed], ~low_bits(chip->width)});
    switch (number) {
    case IA32_FIXED_CTR_CTRL:
        return found(msr, true, (struct msr){&pmu->fixed_control, ~low_bits(4 * chip->fixed)});
    case IA32_PERF_GLOBAL_CTRL:
        return found(msr, true, (struct msr){&pmu->global_control, ~pmu->present});
    case IA32_PERF_GLOBAL_STATUS:
        return found(msr, true, (struct msr){&pmu->global_status, .write = READ_ONLY});
    case IA32_PERF_GLOBAL_OVF_CTRL:
        return found(msr, true, (struct msr){&pmu->global_status, .write = CLEAR_BITS});
    case IA32_PERF_CAPABILITIES:
        return found(msr, true, (struct msr){&pmu->capabilities, .write = READ_ONLY});
    case TSX_FORCE_ABORT:
        return found(msr, env->pmu_tsx_force_abort, (struct msr){&pmu->force_abort, ~low_bits(1)});
    default:
        return find_p6_msr(pmu, number, msr);
    }
}

static bool find_zen_msr(struct pmu *pmu, uint32_t number, struct msr *msr)
{
    const bool perfmon_v2 = pmu->chip->version == 2;

    /* The first four counters keep the numbers that they had on the K7 as well. */
    if (number - AMD_LEGACY_PERF_CTL0 < 8)
        number = AMD_PERF_CTL0 + 2 * (number & 3) + (number >= AMD_LEGACY_PERF_CTR0);
    const uint32_t counter = (number - AMD_PERF_CTL0) / 2;
    if (counter < pmu->chip->general)
        return found(msr, true,
                     number & 1 ? (struct msr){&pmu->counters[counter], .write = TRUNCATE}
                                : (struct msr){&pmu->selectors[counter]});
    switch (number) {
    case AMD_GLOBAL_CTL:
        return found(msr, perfmon_v2, (struct msr){&pmu->global_control, ~pmu->present});
    case AMD_GLOBAL_STATUS:
        return found(msr, perfmon_v2, (struct msr){&pmu->global_status, .write = READ_ONLY});
    case AMD_GLOBAL_STATUS_CLR:
        return found(msr, perfmon_v2, (struct msr){&pmu->global_status, .write = CLEAR_BITS});
    default:
        return false;
    }
}

static bool find_winchip_msr(struct pmu *pmu, uint32_t number, struct msr *msr)
{
    const uint32_t counter = number - WINCHIP_CTR0;

    if (counter < pmu->chip->general)
        return found(msr, true, (struct msr){&pmu->counters[counter], .write = TRUNCATE});
    return number == WINCHIP_CESR && found(msr, true, (struct msr){&pmu->selectors[0]});
}

static bool find_msr(struct pmu *pmu, CPUX86State *env, struct msr *msr)
{
    const uint32_t number = env->regs[R_ECX];

    if (pmu == NULL)
        return false;
    switch (pmu->chip->design) {
    case PMU_INTEL:
        return find_intel_msr(pmu, env, number, msr);
    case PMU_ZEN:
        return find_zen_msr(pmu, number, msr);
    case PMU_WINCHIP:
        return find_winchip_msr(pmu, number, msr);
    default:
        return find_p6_msr(pmu, number, msr);
    }
}

static void set_result(CPUX86State *env, uint64_t value)
{
    env->regs[R_EAX] = (uint32_t)value;
    env->regs[R_EDX] = value >> 32;
}

bool pmu_rdmsr(CPUX86State *env, uintptr_t return_address)
{
    struct pmu *pmu = pmu_of(env);
    struct msr msr;

    if (!find_msr(pmu, env, &msr))
        return false;
    if (msr.value == NULL)
        raise_exception_ra(env, EXCP0D_GPF, return_address);
    pmu_accesses.rdmsr++;
    catch_up(pmu, env);
    set_result(env, msr.write == CLEAR_BITS ? 0 : *msr.value);
    return true;
}

bool pmu_wrmsr(CPUX86State *env, uintptr_t return_address)
{
    const uint64_t value = deposit64(env->regs[R_EAX], 32, 32, env->regs[R_EDX]);
    struct pmu *pmu = pmu_of(env);
    struct msr msr;

    if (!find_msr(pmu, env, &msr))
        return false;
    if (msr.value == NULL || msr.write == READ_ONLY || (value & msr.reserved) != 0)
        raise_exception_ra(env, EXCP0D_GPF, return_address);
    pmu_accesses.wrmsr++;
    catch_up(pmu, env);
    if (msr.write == STORE)
        *msr.value = value;
    else if (msr.write == TRUNCATE)
        *msr.value = value & low_bits(pmu->chip->width);
    else if (msr.write == SIGN_EXTEND)
        *msr.value = sextract64(value, 0, 32) & low_bits(pmu->chip->width);
    else if (msr.write == CLEAR_BITS)
        *msr.value &= ~value;
    set_alarms(pmu, env);
    return true;
}

/* QEMU has checked CR4.PCE. Bit 30 picks the fixed counters. */
void pmu_rdpmc(CPUX86State *env, uintptr_t return_address)
{
    const uint32_t index = env->regs[R_ECX] & ~BIT(30);
    const bool fixed = env->regs[R_ECX] & BIT(30);
    struct pmu *pmu = pmu_of(env);

    if (pmu == NULL || index >= (fixed ? pmu->chip->fixed : pmu->chip->general))
        raise_exception_ra(env, EXCP0D_GPF, return_address);
    pmu_accesses.rdpmc++;
    catch_up(pmu, env);
    set_result(env, pmu->counters[fixed ? FIXED_0 + index : index]);
}
