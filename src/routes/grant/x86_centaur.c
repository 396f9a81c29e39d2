/* WinChip and VIA C3. Their counters always run, at every level, and the kernel never uses them.
 * rdpmc is out of reach, since only a perf driver can allow it. */
#include "src/routes/grant/interfaces.h"
#include "src/routes/grant/x86_counters.h"
#include "src/routes/grant/x86_read.h"

static enum pmud_status none_busy(struct pmud_session *session, uint64_t *busy)
{
    (void)session;
    *busy = 0;
    return PMUD_OK;
}

/* A C6 counts cycles from power-on, so the self-check alone would never try a write. */
static enum pmud_status winchip_try_write(struct pmud_session *session)
{
    const uint32_t msr = WINCHIP_CESR;
    uint64_t value;
    const enum pmud_status status = pmud_msr_transport.read(session, &msr, &value, 1);

    return status == PMUD_OK ? pmud_msr_transport.write(session, msr, value) : status;
}

static enum pmud_status winchip_take(struct pmud_session *session, const struct pmud_plan *plan)
{
    pmud_x86_fill_slots(session, plan, (struct pmud_msr_run){0x12, 1});
    return pmud_x86_take(session, plan, pmud_x86_no_wide_msr);
}

const struct pmud_driver pmud_winchip_driver = {
    .transport = &pmud_msr_transport,
    .calibrate = winchip_try_write,
    .find_busy = none_busy,
    .take = winchip_take,
    .read = pmud_x86_read,
    .checks_cost_calls = true,
};

static enum pmud_status c3_take(struct pmud_session *session, const struct pmud_plan *plan)
{
    pmud_x86_fill_slots(session, plan, (struct pmud_msr_run){0xc1, 1});
    return pmud_x86_take(session, plan, pmud_x86_no_wide_msr);
}

const struct pmud_driver pmud_via_c3_driver = {
    .transport = &pmud_msr_transport,
    .find_busy = none_busy,
    .take = c3_take,
    .read = pmud_x86_read,
    .checks_cost_calls = true,
};
