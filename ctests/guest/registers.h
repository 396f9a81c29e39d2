/* A test's own look at the Arm PMU, for guests where access is granted. */
#ifndef PMUD_CTESTS_GUEST_REGISTERS_H
#define PMUD_CTESTS_GUEST_REGISTERS_H

#include "ctests/support.h"

#if defined(__aarch64__)
#define ARM_REGISTER(name, a64, a32)                                                               \
    static inline unsigned long get_##name(void)                                                   \
    {                                                                                              \
        unsigned long value;                                                                       \
        __asm__ volatile("mrs %0, " a64 : "=r"(value));                                            \
        return value;                                                                              \
    }                                                                                              \
    static inline void put_##name(unsigned long value)                                             \
    {                                                                                              \
        __asm__ volatile("msr " a64 ", %0\n isb" : : "r"(value));                                  \
    }
#elif defined(__arm__) && __ARM_ARCH >= 7
#define ARM_REGISTER(name, a64, a32)                                                               \
    static inline unsigned long get_##name(void)                                                   \
    {                                                                                              \
        unsigned long value;                                                                       \
        __asm__ volatile("mrc p15, 0, %0, c9, " a32 : "=r"(value));                                \
        return value;                                                                              \
    }                                                                                              \
    static inline void put_##name(unsigned long value)                                             \
    {                                                                                              \
        __asm__ volatile("mcr p15, 0, %0, c9, " a32 "\n isb" : : "r"(value));                      \
    }
#else
#define ARM_REGISTER(name, a64, a32)                                                               \
    static inline unsigned long get_##name(void)                                                   \
    {                                                                                              \
        SKIP("this is no Arm guest");                                                              \
    }                                                                                              \
    static inline void put_##name(unsigned long value)                                             \
    {                                                                                              \
        (void)value;                                                                               \
        SKIP("this is no Arm guest");                                                              \
    }
#endif

ARM_REGISTER(control, "pmcr_el0", "c12, 0")
ARM_REGISTER(enabled, "pmcntenset_el0", "c12, 1")
ARM_REGISTER(disabled, "pmcntenclr_el0", "c12, 2")
ARM_REGISTER(selection, "pmselr_el0", "c12, 5")
ARM_REGISTER(selected_type, "pmxevtyper_el0", "c13, 1")
ARM_REGISTER(selected_count, "pmxevcntr_el0", "c13, 2")
ARM_REGISTER(user_access, "pmuserenr_el0", "c14, 0")

#define CYCLE_COUNTER 31

static inline unsigned event_counters(void)
{
    return get_control() >> 11 & 0x1f;
}

struct pmu_state {
    unsigned long control, enabled, selection, types[32];
};

static inline struct pmu_state pmu_state(void)
{
    struct pmu_state state = {get_control(), get_enabled(), get_selection(), {0}};

    for (unsigned counter = 0; counter <= CYCLE_COUNTER; counter++)
        if (counter < event_counters() || counter == CYCLE_COUNTER) {
            put_selection(counter);
            state.types[counter] = get_selected_type();
        }
    put_selection(state.selection);
    return state;
}

static inline void check_pmu_state(const struct pmu_state *expected)
{
    const struct pmu_state state = pmu_state();

    CHECK_EQ(state.control, expected->control);
    CHECK_EQ(state.enabled, expected->enabled);
    for (unsigned counter = 0; counter <= CYCLE_COUNTER; counter++)
        CHECK_EQ(state.types[counter], expected->types[counter]);
}

#endif
