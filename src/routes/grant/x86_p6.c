/* Pentium Pro, II, III and M: two counters, and one enable bit, in the first selector, for both. */
#include "src/routes/grant/interfaces.h"
#include "src/routes/grant/session.h"
#include "src/routes/grant/x86_counters.h"
#include "src/routes/grant/x86_read.h"

static const struct pmud_msr_run counters = {0xc1, 1};

static enum pmud_status find_busy(struct pmud_session *session, uint64_t *busy)
{
    uint64_t enabled;
    enum pmud_status status =
        pmud_x86_find_selected(session, pmud_p6_selectors, X86_ENABLE, &enabled);

    *busy = 0;
    if (status == PMUD_OK && (enabled & 1) != 0)
        status = pmud_x86_find_selected(session, pmud_p6_selectors,
                                        X86_COUNT_USER | X86_COUNT_KERNEL, busy);
    return status;
}

static enum pmud_status take(struct pmud_session *session, const struct pmud_plan *plan)
{
    pmud_x86_fill_slots(session, plan, counters);
    return pmud_x86_take(session, plan, pmud_x86_no_wide_msr);
}

const struct pmud_driver pmud_p6_driver = {
    .transport = &pmud_msr_transport,
    .find_busy = find_busy,
    .take = take,
    .read = pmud_x86_read,
    .checks_cost_calls = true,
};
