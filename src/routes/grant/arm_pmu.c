/* PMUv3 and ARMv7: one register model, reached through system registers or through CP15. */
#include <sys/param.h>

#include "src/arch/arch.h"
#include "src/base/libc.h"
#include "src/catalog/selector.h"
#include "src/routes/direct/arm_settings.h"
#include "src/routes/grant/arm_registers.h"
#include "src/routes/grant/arm_transport.h"
#include "src/routes/grant/interfaces.h"
#include "src/routes/grant/session.h"
#include "src/routes/guard_area.h"

#define PMCR_COUNT_SHIFT 11
/* In AArch32 state every counter is read as 32 bits. */
#define REGISTER_WIDTH (PMUD_WORD * 8)
#define TIMING_ROUNDS 3
#define TIMED_CALLS 4

static void read_common_events(struct pmud_session *session)
{
    uint64_t first = 0, second = 0;

    /* PMUv1 has no such registers, nor has QEMU's Cortex-A7. The core's table decides then. */
    if (pmud_arm_operate(session, ARM_READ_CEID0, 0, &first) != PMUD_OK ||
        pmud_arm_operate(session, ARM_READ_CEID1, 0, &second) != PMUD_OK || first == 0)
        return;
    session->pmu.common = pmud_common_events_of(first, second);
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

static enum pmud_status write_count(struct pmud_session *session, unsigned counter, uint64_t value)
{
    return pmud_arm_operate(session,
                            counter == PMUD_CYCLE_COUNTER ? ARM_WRITE_CYCLES : ARM_WRITE_COUNT,
                            counter, &value);
}

static enum pmud_status mark(struct pmud_session *session, struct pmud_slot *slot, bool chained)
{
    const uint64_t value = PMUD_BIT(slot->width == 64 ? WIDE_MARK_BIT : NARROW_MARK_BIT);
    const enum pmud_status status =
        write_count(session, slot->counter, chained ? (uint32_t)value : value);

    slot->last = value;
    return status == PMUD_OK && chained ? write_count(session, slot->counter + 1, value >> 32)
                                        : status;
}

static enum pmud_status take(struct pmud_session *session, const struct pmud_plan *plan)
{
    struct pmud_grant_view *view = &session->view;
    enum pmud_status status = PMUD_OK;
    bool can_wrap = false;

    for (unsigned i = 0; i < plan->count && status == PMUD_OK; i++) {
        const struct pmud_placement *placed = &plan->placements[i];
        struct pmud_slot *slot = &view->slots[i];

        slot->counter = placed->counter;
        slot->width = (uint16_t)(placed->paired || placed->counter == PMUD_CYCLE_COUNTER
                                     ? REGISTER_WIDTH
                                     : session->pmu.width);
        slot->code = pmud_arm_slot_code(slot->counter, slot->width, placed->paired);
        can_wrap |= slot->width < 64;
        status = mark(session, slot, placed->paired);
    }
    /* A counter that wraps soon loses its mark. But PMCR.P also zeroes one that is switched off. */
    const bool has_canary =
        can_wrap && (session->pmu.counters & ~pmud_plan_counters(plan) & PMUD_BIT(CANARY)) != 0;
    if (status == PMUD_OK && has_canary)
        status = write_count(session, CANARY, 1);
    /* The code that ends a read is handed this field, and finds the view by it. */
    view->slots[plan->count].type = (unsigned long)view;
    view->slots[plan->count].code =
        pmud_arm_end_code(can_wrap && pmud_ticks_are_a_register(), has_canary);
    session->fast_read = pmud_ticks_are_a_register() ? pmud_arm_read : NULL;
    return status;
}

static enum pmud_status attach(struct pmud_session *session, const struct pmud_plan *plan)
{
    struct pmud_grant_view *view = &session->view;
    uint64_t control = 0, enabled = 0;

    for (struct pmud_slot *slot = view->slots; slot < view->slots + plan->count; slot++)
        slot->type = (unsigned long)setting_of(session, ARM_TYPE_ID + slot->counter);
    enum pmud_status status = pmud_arm_operate(session, ARM_READ_PMCR, 0, &control);
    if (status == PMUD_OK)
        status = pmud_arm_operate(session, ARM_READ_ENABLED, 0, &enabled);
    view->control = (unsigned long)control;
    view->enabled = (unsigned long)enabled;
    /* These become the values to hold to, so perf must not have slipped in before we read them. */
    if (status == PMUD_OK &&
        ((control & setting_of(session, ARM_PMCR_ID)) == 0 ||
         (enabled & session->pmu.counters) != (session->counters_taken | session->busy_before)))
        return pmud_refuse_read(session, PMUD_CHANGED);
    return status;
}

static bool is_late(const struct pmud_grant_view *view)
{
    /* Before the deadline, which the poller may renew at any moment. */
    const uint64_t now = pmud_ticks();

    return now > view->deadline;
}

static enum pmud_status read_counters(struct pmud_session *session, uint64_t *counts)
{
    char *const area = pmud_rseq_area();
    int result = area != NULL ? PMUD_INTERRUPTED : PMUD_NO_ACCESS;

    /* The view's offset is the owner's, and this may be another thread. */
    for (unsigned try = 0; try < ARM_MAX_TRIES && result == PMUD_INTERRUPTED; try++)
        result =
            pmud_arm_read(&session->view, pmud_zeros, counts, area - session->view.rseq_offset);
    /* Lateness also explains a gain that is too great. */
    if ((result == PMUD_CHANGED || (result == PMUD_DONE && !pmud_ticks_are_a_register())) &&
        is_late(&session->view))
        result = PMUD_LATE;
    return result == PMUD_DONE ? PMUD_OK : pmud_refuse_read(session, result);
}

/* perf would take a flag left by our wraps for an overflow of its own. */
static void tidy(struct pmud_session *session, uint64_t counters)
{
    pmud_arm_operate(session, ARM_CLEAR_OVERFLOW, 0, &counters);
}

/* Nothing tells user mode of a hypervisor. But a register read costs a small part of a system call,
 * and a trap costs several. */
static bool is_trapped(struct pmud_session *session)
{
    uint64_t reads = UINT64_MAX, calls = UINT64_MAX, value = 0;

    for (unsigned round = 0; round < TIMING_ROUNDS; round++) {
        const uint64_t began = pmud_ticks();

        for (unsigned i = 0; i < TIMED_CALLS; i++)
            if (pmud_arm_operate(session, ARM_READ_USERENR, 0, &value) != PMUD_OK)
                return false;
        const uint64_t between = pmud_ticks();
        for (unsigned i = 0; i < TIMED_CALLS; i++)
            (void)gettid();
        const uint64_t ended = pmud_ticks();
        reads = MIN(reads, between - began);
        calls = MIN(calls, ended - between);
    }
    /* Either time may be a tick out. */
    return reads > calls + 1;
}

const struct pmud_driver pmud_arm_driver = {
    .transport = &pmud_arm_transport,
    .survey = survey,
    .calibrate = measure_width,
    .find_busy = find_busy,
    .take = take,
    .attach = attach,
    .read = read_counters,
    .tidy = tidy,
    .is_trapped = is_trapped,
    /* Third-party modules leave it on. An event counter that is on means that perf is here, and
     * perf stops the whole PMU as it pleases. */
    .shareable = PMUD_BIT(PMUD_CYCLE_COUNTER),
    /* No canary would show that PMCR.C has zeroed a cycle counter of 32 bits. */
    .last_resort = REGISTER_WIDTH == 32 ? PMUD_BIT(PMUD_CYCLE_COUNTER) : 0,
};
