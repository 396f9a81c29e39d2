#include "src/routes/grant/x86_counters.h"

#include "src/catalog/tables.h"
#include "src/routes/grant/rdpmc.h"
#include "src/routes/grant/session.h"
#include "src/routes/grant/x86_read.h"

/* A sixteenth of the range leaves hours before a count looks like one of perf's, which starts in
 * the upper half. */
#define MARK_BITS_BELOW_WIDTH 4

enum pmud_status pmud_x86_find_selected(struct pmud_session *session, struct pmud_msr_run selectors,
                                        uint64_t bits, uint64_t *selected)
{
    const unsigned count =
        (unsigned)__builtin_popcountll(session->pmu.counters & PMUD_PROGRAMMABLE_COUNTERS);
    uint32_t msrs[PMUD_MAX_COUNTERS] = {0};
    uint64_t values[PMUD_MAX_COUNTERS];

    for (unsigned counter = 0; counter < count; counter++)
        msrs[counter] = pmud_msr_of(selectors, counter);
    const enum pmud_status status = pmud_msr_transport.read(session, msrs, values, count);
    *selected = 0;
    for (unsigned counter = 0; counter < count && status == PMUD_OK; counter++)
        *selected |= values[counter] & bits ? PMUD_BIT(counter) : 0;
    return status;
}

void pmud_x86_fill_slots(struct pmud_session *session, const struct pmud_plan *plan,
                         struct pmud_msr_run counters)
{
    for (unsigned i = 0; i < plan->count; i++) {
        struct pmud_slot *slot = &session->view.slots[i];

        slot->type = plan->placements[i].counter;
        slot->counter = pmud_msr_of(counters, plan->placements[i].counter);
        slot->width = (uint16_t)session->pmu.width;
    }
}

uint32_t pmud_x86_own_msr(const struct pmud_session *session, const struct pmud_slot *slot)
{
    (void)session;
    return slot->counter;
}

uint32_t pmud_x86_no_wide_msr(const struct pmud_session *session, const struct pmud_slot *slot)
{
    (void)session;
    (void)slot;
    return 0;
}

static enum pmud_status read_counter(struct pmud_session *session, struct pmud_slot *slot)
{
    uint64_t held = 0;
    const enum pmud_status status = pmud_msr_transport.read(session, &slot->counter, &held, 1);

    slot->mask = UINT64_MAX >> (64 - slot->width);
    slot->last = held & slot->mask;
    return status;
}

static bool looks_like_perfs(const struct pmud_slot *slot)
{
    return slot->last >> (slot->width - 1) != 0;
}

/* Linux zeroes the counters that perf has left, at some later context switch. Asking for rdpmc
 * anew makes it do so now, unless another thread has the permission too. */
static enum pmud_status ask_for_rdpmc(struct pmud_session *session)
{
    for (unsigned i = 0; i < session->view.count && session->rdpmc_page != NULL; i++) {
        const enum pmud_status status = read_counter(session, &session->view.slots[i]);

        if (status != PMUD_OK)
            return status;
        if (looks_like_perfs(&session->view.slots[i]))
            pmud_rdpmc_disallow(&session->rdpmc_page);
    }
    if (session->rdpmc_page == NULL)
        session->rdpmc_page = pmud_rdpmc_allow();
    return PMUD_OK;
}

/* Notes what the counter then holds, and tells whether that is the mark. */
static enum pmud_status mark(struct pmud_session *session, struct pmud_slot *slot,
                             uint32_t wide_msr, bool *is_marked)
{
    uint64_t value = PMUD_BIT(slot->width - MARK_BITS_BELOW_WIDTH);
    enum pmud_status status = PMUD_OK;

    if (wide_msr == 0 || pmud_msr_transport.write(session, wide_msr, value) != PMUD_OK) {
        /* Such a write keeps 32 bits, and copies the last of them upward. */
        value = slot->width > 32 ? INT32_MAX : PMUD_BIT(NARROW_MARK_BIT);
        status = pmud_msr_transport.write(session, slot->counter, value);
    }
    const bool was_written = status == PMUD_OK;

    /* A counter that we may not write can still count. */
    if (was_written || status == PMUD_ALLOW_LIST || status == PMUD_NO_PMU)
        status = read_counter(session, slot);
    /* Centaur's counters never stop, so they have gained a little. */
    *is_marked = was_written && slot->last - value < value;
    return status;
}

static enum pmud_motion motion_of(const struct pmud_session *session,
                                  const struct pmud_placement *placed)
{
    if (session->rdpmc_page == NULL || (placed->domain & PMUD_USER) == 0)
        return PMUD_MAY_REST;
    if (pmud_event_is_generic(&session->pmu, placed->event, PMUD_GENERIC_CYCLES))
        return PMUD_MOVES_EACH_CYCLE;
    return placed->counter >= PMUD_FIRST_FIXED_COUNTER ||
                   pmud_event_is_generic(&session->pmu, placed->event, PMUD_GENERIC_INSTRUCTIONS)
               ? PMUD_MOVES
               : PMUD_MAY_REST;
}

enum pmud_status pmud_x86_take(struct pmud_session *session, const struct pmud_plan *plan,
                               pmud_wide_msr_fn *wide_msr_of)
{
    const bool has_perf = session->pmu.chip->no_perf == NULL;
    enum pmud_status status = PMUD_OK;
    bool all_marked = true;

    if (has_perf && !session->pmu.rdpmc_erratum)
        status = ask_for_rdpmc(session);
    session->may_be_zeroed = 0;
    for (unsigned i = 0; i < plan->count && status == PMUD_OK; i++) {
        struct pmud_slot *slot = &session->view.slots[i];
        bool is_marked;

        slot->is_fixed = plan->placements[i].counter >= PMUD_FIRST_FIXED_COUNTER;
        slot->motion = (uint8_t)motion_of(session, &plan->placements[i]);
        status = mark(session, slot, wide_msr_of(session, slot), &is_marked);
        if (is_marked)
            continue;
        all_marked = false;
        if (has_perf && looks_like_perfs(slot))
            session->may_be_zeroed |= PMUD_BIT(i);
    }
    session->runs_on_tsc =
        session->rdpmc_page != NULL && all_marked && pmud_view_find_witness(&session->view);
    session->fast_read = session->runs_on_tsc ? pmud_x86_read_by_rdpmc : NULL;
    return status;
}
