/* AMD Zen's core counters. */
#include "src/routes/grant/interfaces.h"
#include "src/routes/grant/msr_transport.h"
#include "src/routes/grant/session.h"
#include "src/routes/grant/x86_counters.h"
#include "src/routes/grant/x86_read.h"

static const struct pmud_msr_run counters = {0xc0010201, 2};

static enum pmud_status find_busy(struct pmud_session *session, uint64_t *busy)
{
    return pmud_x86_find_selected(session, pmud_zen_selectors, X86_ENABLE, busy);
}

/* The odd counter of a merged pair holds bits 48 to 63 of the count, and perf leaves them set.
 * Readings drop those bits, so an allow-list that forbids the write does no harm. */
static enum pmud_status clear_upper_halves(struct pmud_session *session,
                                           const struct pmud_plan *plan)
{
    for (unsigned i = 0; i < plan->count; i++) {
        const struct pmud_placement *placed = &plan->placements[i];
        const enum pmud_status status =
            placed->paired
                ? pmud_msr_transport.write(session, pmud_msr_of(counters, placed->counter + 1U), 0)
                : PMUD_OK;

        if (status != PMUD_OK && status != PMUD_ALLOW_LIST)
            return status;
    }
    return PMUD_OK;
}

static enum pmud_status take(struct pmud_session *session, const struct pmud_plan *plan)
{
    const enum pmud_status status = clear_upper_halves(session, plan);

    if (status != PMUD_OK)
        return status;
    pmud_x86_fill_slots(session, plan, counters);
    return pmud_x86_take(session, plan, pmud_x86_own_msr);
}

const struct pmud_driver pmud_zen_driver = {
    .transport = &pmud_msr_transport,
    .find_busy = find_busy,
    .take = take,
    .read = pmud_x86_read,
    .checks_cost_calls = true,
    .shareable = UINT64_MAX,
};
