/* PMUv3 and ARMv7: one register model, reached through system registers or through CP15. */
#include "src/arch/arch.h"
#include "src/catalog/selector.h"
#include "src/routes/direct/arm_registers.h"
#include "src/routes/direct/arm_settings.h"
#include "src/routes/direct/arm_transport.h"
#include "src/routes/direct/interfaces.h"
#include "src/routes/direct/session.h"

#define PMCR_COUNT_SHIFT 11
/* In AArch32 state every counter is read as 32 bits. */
#define REGISTER_WIDTH (PMUD_WORD * 8)

static void read_common_events(struct pmud_session *session)
{
    uint64_t first = 0, second = 0;

    /* PMUv1 has no such registers, nor has QEMU's Cortex-A7. The core's table decides then. */
    if (pmud_arm_operate(session, ARM_READ_CEID0, 0, &first) != PMUD_OK ||
        pmud_arm_operate(session, ARM_READ_CEID1, 0, &second) != PMUD_OK || first == 0)
        return;
    session->pmu.common = (struct pmud_common_events){
        .known = true,
        .from_0x0000 = (first & UINT32_MAX) | second << 32,
        .from_0x4000 = first >> 32 | (second & ~(uint64_t)UINT32_MAX),
    };
    session->can_chain =
        REGISTER_WIDTH == 64 && pmud_common_events_have(&session->pmu.common, PMUD_ARM_CHAIN);
}

static enum pmud_status survey(struct pmud_session *session)
{
    uint64_t control = 0;
    const enum pmud_status status = pmud_arm_operate(session, ARM_READ_PMCR, 0, &control);

    if (status != PMUD_OK)
        return status;
    session->pmu.counters = PMUD_BIT(control >> PMCR_COUNT_SHIFT & 0x1f) - 1;
    /* PMUv1's cycle counter has no register that would show who programmed it. */
    if (!session->pmu.no_privilege_filter)
        session->pmu.counters |= PMUD_BIT(PMUD_CYCLE_COUNTER);
    session->can_chain = false;
    read_common_events(session);
    return PMUD_OK;
}

static enum pmud_status find_busy(struct pmud_session *session, uint64_t *busy)
{
    *busy = 0;
    const enum pmud_status status = pmud_arm_operate(session, ARM_READ_ENABLED, 0, busy);

    *busy &= session->pmu.counters;
    return status;
}

/* Linux hides the PMU's version, but only from PMUv3p5 on does an event counter keep bit 32. */
static enum pmud_status measure_width(struct pmud_session *session)
{
    uint64_t busy, saved = 0, wide = PMUD_BIT(32), held = 0;
    enum pmud_status status = find_busy(session, &busy);

    session->pmu.width = 32;
    /* With any event counter on, the claim fails anyway. */
    if (REGISTER_WIDTH == 32 || status != PMUD_OK || (busy & PMUD_PROGRAMMABLE_COUNTERS) != 0 ||
        (session->pmu.counters & 1) == 0)
        return status;
    const unsigned counter =
        (unsigned)__builtin_popcountll(session->pmu.counters & PMUD_PROGRAMMABLE_COUNTERS) - 1;
    status = pmud_arm_operate(session, ARM_READ_COUNT, counter, &saved);
    if (status == PMUD_OK)
        status = pmud_arm_operate(session, ARM_WRITE_COUNT, counter, &wide);
    if (status == PMUD_OK)
        status = pmud_arm_operate(session, ARM_READ_COUNT, counter, &held);
    if (status == PMUD_OK)
        status = pmud_arm_operate(session, ARM_WRITE_COUNT, counter, &saved);
    if (held == PMUD_BIT(32)) {
        session->pmu.width = 64;
        session->can_chain = false;
    }
    return status;
}

static uint64_t setting_of(const struct pmud_session *session, uint32_t id)
{
    const struct pmud_setting *setting = session->settings;

    while (setting->id != id)
        setting++;
    return setting->value;
}

static enum pmud_status attach(struct pmud_session *session, const struct pmud_plan *plan)
{
    struct pmud_bank *bank = &session->bank;
    uint64_t control = 0, enabled = 0;
    bool can_wrap = false;

    for (unsigned i = 0; i < plan->count; i++) {
        const struct pmud_placement *placed = &plan->placements[i];
        struct pmud_slot *slot = &bank->slots[i];

        slot->counter = placed->counter;
        slot->width = placed->paired || placed->counter == PMUD_CYCLE_COUNTER ? REGISTER_WIDTH
                                                                              : session->pmu.width;
        slot->code = pmud_arm_slot_code(slot->counter, slot->width, placed->paired);
        slot->type = (unsigned long)setting_of(session, ARM_TYPE_ID + slot->counter);
        can_wrap |= slot->width < 64;
    }
    bank->slots[plan->count].code = pmud_arm_end_code(can_wrap && pmud_ticks_are_a_register());

    enum pmud_status status = pmud_arm_operate(session, ARM_READ_PMCR, 0, &control);
    if (status == PMUD_OK)
        status = pmud_arm_operate(session, ARM_READ_ENABLED, 0, &enabled);
    bank->control = (unsigned long)control;
    bank->enabled = (unsigned long)enabled;
    /* These become the values to hold to, so perf must not have slipped in before we read them. */
    if (status == PMUD_OK &&
        ((control & setting_of(session, ARM_PMCR_ID)) == 0 ||
         (enabled & session->pmu.counters) != (session->counters_taken | session->busy_before)))
        return pmud_refuse_sample(session, PMUD_CHANGED);
    return status;
}

static enum pmud_status sample(struct pmud_session *session, uint64_t *counts,
                               enum pmud_purpose purpose)
{
    int result = PMUD_INTERRUPTED;

    (void)purpose;
    for (unsigned try = 0; try < ARM_MAX_TRIES && result == PMUD_INTERRUPTED; try++)
        result = pmud_arm_sample(&session->bank, pmud_zeros, counts, pmud_thread_pointer());
    if (result == PMUD_SAMPLED && !pmud_ticks_are_a_register()) {
        const uint64_t now = pmud_ticks();

        if (now > session->bank.deadline)
            result = PMUD_LATE;
    }
    return result == PMUD_SAMPLED ? PMUD_OK : pmud_refuse_sample(session, result);
}

/* perf would take a flag left by our wraps for an overflow of its own. */
static void tidy(struct pmud_session *session, uint64_t counters)
{
    pmud_arm_operate(session, ARM_CLEAR_OVERFLOW, 0, &counters);
}

const struct pmud_driver pmud_arm_driver = {
    .transport = &pmud_arm_transport,
    .survey = survey,
    .calibrate = measure_width,
    .find_busy = find_busy,
    .describe = pmud_arm_describe,
    .attach = attach,
    .sample = sample,
    .tidy = tidy,
    .fast_sample = pmud_arm_sample,
    /* Third-party modules leave it on. An event counter that is on means that perf is here, and
     * perf stops the whole PMU as it pleases. */
    .shareable = PMUD_BIT(PMUD_CYCLE_COUNTER),
    .knows_all_limits = true,
};
