#include "src/routes/grant/x86_read.h"

#include <sched.h>

#include "src/arch/arch.h"
#include "src/routes/grant/msr_transport.h"
#include "src/routes/grant/session.h"

/* Reference cycles come in steps, and rdpmc does not wait for instructions to retire. */
#define WITNESS_TRIES 32
/* Without a TSC, the clock may move only at the kernel's tick. */
#define CLOCK_STEP_NS 20000000U

static PMUD_NOINLINE int check_cpu(long cpu)
{
    return sched_getcpu() == cpu ? PMUD_DONE : PMUD_MOVED;
}

static PMUD_COLD int wait_for_witness(const struct pmud_grant_view *view)
{
    const uint64_t before = pmud_rdpmc(view->witness_index);

    for (unsigned try = 0; try < WITNESS_TRIES; try++)
        if (pmud_rdpmc(view->witness_index) != before)
            return check_cpu(view->cpu);
    return PMUD_CHANGED;
}

/* It ends in tail calls, and so has next to no registers to save. */
int pmud_x86_read_by_rdpmc(const void *source, const uint64_t *baseline, uint64_t *out,
                           void *thread_pointer)
{
    const struct pmud_grant_view *view = source;
    const struct pmud_slot *slot = view->slots;
    const uint64_t deadline = view->deadline;
    unsigned long i = 0;

    (void)thread_pointer;
    /* The counters were given up, and with them the right to rdpmc. */
    if (deadline == 0)
        return PMUD_NO_ACCESS;
    pmud_fence_rdpmc();
    do {
        /* Before the counter: the poller may poll at any moment. */
        const uint64_t last = slot->last;
        const uint64_t gain = (pmud_rdpmc((uint32_t)slot->type) - last) & slot->mask;

        if (gain > view->most_gain)
            return PMUD_CHANGED;
        out[i] = last + gain - baseline[i];
        slot++;
    } while (++i != view->count);
    if (pmud_rdtsc() > deadline)
        return PMUD_LATE;
    if (view->witness >= 0 && (uint32_t)pmud_rdpmc(view->witness_index) ==
                                  (uint32_t)(out[view->witness] + baseline[view->witness]))
        return wait_for_witness(view);
    return check_cpu(view->cpu);
}

/* The selectors are read after the counters, so that they vouch for them. */
static enum pmud_status read_and_check(struct pmud_session *session, uint64_t *values)
{
    uint32_t msrs[PMUD_MAX_COUNTERS + PMUD_MAX_SETTINGS] = {0};
    const unsigned count = (unsigned)session->view.count, setting_count = session->setting_count;

    for (unsigned i = 0; i < count; i++)
        msrs[i] = session->view.slots[i].counter;
    for (unsigned i = 0; i < setting_count; i++)
        msrs[count + i] = session->settings[i].id;
    const enum pmud_status status =
        pmud_msr_transport.read(session, msrs, values, count + setting_count);
    for (unsigned i = 0; i < setting_count && status == PMUD_OK; i++)
        if ((values[count + i] & session->settings[i].bits) != session->settings[i].value)
            return pmud_refuse_read(session, PMUD_CHANGED);
    return status;
}

/* Adds to each count of the last poll what its counter has gained in that time. */
static enum pmud_status add_gains(const struct pmud_session *session, const uint64_t *values,
                                  uint64_t elapsed, uint64_t *counts)
{
    const uint64_t most = (elapsed + CLOCK_STEP_NS) * session->pmu.chip->max_events_per_ns;

    for (unsigned i = 0; i < session->view.count; i++) {
        const struct pmud_slot *slot = &session->view.slots[i];
        const uint64_t gain = (values[i] - counts[i]) & slot->mask;

        counts[i] += gain;
        if (gain > most)
            return pmud_refuse_read(session, PMUD_CHANGED);
        if ((session->may_be_zeroed & PMUD_BIT(i)) != 0 && counts[i] > slot->mask)
            return pmud_refuse(PMUD_LOST,
                               "the counter at MSR 0x%x, which perf had used, wrapped or was "
                               "zeroed" PMUD_FIX "let pmudirect write it, as its current "
                               "allow-list does",
                               slot->counter);
    }
    return PMUD_OK;
}

enum pmud_status pmud_x86_read(struct pmud_session *session, uint64_t *counts)
{
    const struct pmud_grant_view *view = &session->view;
    uint64_t values[PMUD_MAX_COUNTERS + PMUD_MAX_SETTINGS], deadline, now;

    /* If this thread was held up past the deadline but the poller was not, read again. */
    do {
        deadline = view->deadline;
        for (unsigned i = 0; i < view->count; i++)
            counts[i] = view->slots[i].last;
        const enum pmud_status status = read_and_check(session, values);
        if (status != PMUD_OK)
            return status;
        now = pmud_session_clock(session);
    } while (now > deadline && deadline != view->deadline);

    if (sched_getcpu() != view->cpu)
        return pmud_refuse_read(session, PMUD_MOVED);
    if (now > deadline)
        return pmud_refuse_read(session, PMUD_LATE);
    /* Until the first poll there is no deadline, and no telling how old the marks are. */
    const uint64_t elapsed =
        deadline == UINT64_MAX ? UINT32_MAX : session->poller.safe_ticks - (deadline - now);
    return add_gains(session, values, elapsed, counts);
}
