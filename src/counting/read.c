/* Reading and stopping any set that the inline functions do not cover, and answering a loss. */
#include <string.h>

#include "src/base/log.h"
#include "src/counting/resume.h"
#include "src/counting/warmth.h"

/* The last refusal says what was lost, unless the state does. */
static PMUD_COLD enum pmud_status report_loss(struct pmud_set *set)
{
    static bool has_told_of_spoiling;
    const bool is_news = pmud_is_counting(set->state);
    const struct pmud_part *before = pmud_config_in_use(set)->hardware;

    if (set->state == PMUD_SET_FORKED)
        pmud_record_refusal(PMUD_LOST, "the set's counters stayed with the parent process");
    else if (!is_news)
        pmud_record_refusal(PMUD_LOST, "the set lost its counters earlier");
    const struct pmud_reason cause = *pmud_last_refusal();
    if (is_news)
        set->config->is_intact = cause.status == PMUD_SPOILT;
    if (pmud_resume(set) == PMUD_OK) {
        const struct pmud_part *after = set->config->hardware;
        const struct pmud_route_ops *perf = pmud_threads_machine->software_route;
        const bool has_moved =
            after != NULL && after->route == perf && (before == NULL || before->route != perf);

        pmud_record_refusal(PMUD_LOST, "%.400s; counting goes on%s", cause.text,
                            has_moved ? " through perf" : "");
    } else {
        pmud_record_refusal(PMUD_LOST, "%.200s; no route is left: %.260s", cause.text,
                            pmud_last_refusal()->text);
    }
    /* On a busy CPU it may happen at every read. */
    if (is_news && !pmud_log_is_verbose() &&
        (cause.status != PMUD_SPOILT ||
         !__atomic_test_and_set(&has_told_of_spoiling, __ATOMIC_RELAXED)))
        pmud_warn("%s", pmud_last_refusal()->text);
    return PMUD_LOST;
}

static bool has_changing_totals(const struct pmud_set *set)
{
    return pmud_is_running(set->state) && set->state != PMUD_SET_FINAL && !set->is_starting;
}

enum pmud_status pmud_set_read_slowly(struct pmud_set *set)
{
    uint64_t counts[PMUD_MAX_EVENTS];

    if (!has_changing_totals(set))
        return PMUD_OK;
    const enum pmud_status status =
        pmud_is_counting(set->state) ? pmud_read_parts(set, PMUD_AT_END, counts) : PMUD_LOST;
    if (!pmud_gives_counts(status))
        return report_loss(set);
    pmud_set_totals(set, counts);
    return status;
}

enum pmud_status pmud_set_reset_slowly(struct pmud_set *set)
{
    uint64_t counts[PMUD_MAX_EVENTS];

    if (!has_changing_totals(set))
        return PMUD_OK;
    set->has_gap = false;
    if (!pmud_is_counting(set->state) || pmud_read_parts(set, PMUD_AT_BASELINE, counts) != PMUD_OK)
        return report_loss(set);
    memcpy(set->baseline, counts, set->config->request.count * sizeof *counts);
    return PMUD_OK;
}

void pmud_set_defer_loss(struct pmud_set *set)
{
    pmud_set_change(set, PMUD_ON_NO_ROUTE);
}

bool pmud_set_fail_stop(struct pmud_set *set)
{
    if (!pmud_is_running(set->state))
        return false;
    pmud_set_change(set, set->has_gap ? PMUD_ON_LAST_READING : PMUD_ON_COOL);
    set->has_gap = set->state != PMUD_SET_FINAL;
    return !set->has_gap;
}

enum pmud_status pmud_set_stop_slowly(struct pmud_set *set)
{
    if (!pmud_is_running(set->state))
        return PMUD_OK;
    if (set->has_gap || (set->state != PMUD_SET_RUNNING && set->state != PMUD_SET_FINAL))
        return pmud_refuse(PMUD_LOST, "the set's totals lack a stretch, as its last stop said");
    const unsigned long now = pmud_lap_clock();

    pmud_lock(set->thread);
    if (set->state == PMUD_SET_RUNNING)
        pmud_set_tell_of_stop(set);
    /* After a loss, a start should choose again. */
    if (set->state == PMUD_SET_FINAL)
        pmud_release(set);
    pmud_set_change(set, PMUD_ON_STOP);
    pmud_switch_off(set, now);
    pmud_unlock(set->thread);
    return PMUD_OK;
}

bool pmud_set_counts_caller(const struct pmud_set *set)
{
    return set->thread->pointer == pmud_thread_pointer();
}

double pmud_set_share_counted(const struct pmud_set *set, unsigned position)
{
    const struct pmud_config *config = set->config;
    const bool is_hardware = config->request.members[position].event->kind == PMUD_HARDWARE;
    const struct pmud_part *part = is_hardware ? config->hardware : config->software;

    return part != NULL && part->route->share != NULL ? part->route->share(part, position) : 1;
}

static bool offer_signal(struct pmud_part *part, const siginfo_t *signal, pmud_deliver_fn *deliver,
                         void *argument)
{
    return part != NULL && part->route->overflowed != NULL &&
           part->route->overflowed(part, signal, deliver, argument);
}

/* After a delivery the set may be gone. */
void pmud_set_overflowed(struct pmud_set *set, const siginfo_t *signal, pmud_deliver_fn *deliver,
                         void *argument)
{
    if (pmud_is_running(set->state) &&
        !offer_signal(set->config->hardware, signal, deliver, argument))
        offer_signal(set->config->software, signal, deliver, argument);
}
