/* AMD Zen's core counters. */
#include "src/routes/grant/interfaces.h"
#include "src/routes/grant/session.h"
#include "src/routes/grant/x86_counters.h"
#include "src/routes/grant/x86_read.h"

static const struct pmud_msr_run counters = {0xc0010201, 2};

static enum pmud_status find_busy(struct pmud_session *session, uint64_t *busy)
{
    return pmud_x86_find_selected(session, pmud_zen_selectors, X86_ENABLE, busy);
}

static enum pmud_status take(struct pmud_session *session, const struct pmud_plan *plan)
{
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
