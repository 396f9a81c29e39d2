/* The perf route's operations. */
#include "src/routes/route.h"

#include <stdlib.h>

#include "src/base/log.h"
#include "src/routes/perf/multiplexed.h"
#include "src/routes/perf/overflow.h"
#include "src/routes/perf/readers.h"

struct perf_part {
    struct pmud_part part;
    struct pmud_perf_groups groups;
    bool overflows;
    struct pmud_perf_signals signals;
    struct pmud_multiplexed multiplexed;
    struct pmud_estimate estimates[]; /* one for each of the set's events, if it is multiplexed */
};

static struct perf_part *perf_part(struct pmud_part *part)
{
    return (struct perf_part *)part;
}

static void destroy(struct pmud_part *part)
{
    pmud_perf_free(&perf_part(part)->groups);
    free(part);
}

static enum pmud_status create(const struct pmud_machine *machine,
                               const struct pmud_request *request, enum pmud_kind kind,
                               struct pmud_part **part)
{
    const size_t estimates = request->options.multiplex ? request->count : 0;
    struct perf_part *perf = calloc(1, sizeof *perf + estimates * sizeof *perf->estimates);

    if (perf == NULL)
        return pmud_refuse_errno("building an event set");
    perf->part.route = &pmud_perf_route;
    perf->overflows = pmud_request_overflows(request);
    perf->multiplexed = (struct pmud_multiplexed){&perf->groups, perf->estimates};
    const enum pmud_status status = pmud_perf_lay_out(&perf->groups, &machine->perf, request, kind);
    perf->part.has_software = perf->groups.has_software;
    if (status == PMUD_OK)
        *part = &perf->part;
    else
        destroy(&perf->part);
    return status;
}

static enum pmud_status try_out(struct pmud_part *part, const struct pmud_counted_thread *thread,
                                bool is_idle)
{
    struct perf_part *perf = perf_part(part);
    struct pmud_perf_groups *groups = &perf->groups;
    enum pmud_status status = pmud_perf_open(groups, thread->id);

    if (status != PMUD_OK || groups->kind == PMUD_SOFTWARE || groups->request->options.multiplex)
        return status;
    /* A running set would be in the way now, though not when this one runs. */
    const bool may_run = is_idle && !perf->overflows;
    /* A run says nothing of the other kinds of core, nor of a task that sleeps through it. */
    if (!may_run || groups->host->cpu->hybrid || groups->request->options.task != 0)
        status = pmud_perf_check_beside_watchdog(groups);
    return status == PMUD_OK && may_run ? pmud_perf_check_room(groups) : status;
}

static void explain(const struct pmud_perf_groups *groups, const char *not_direct)
{
    const struct pmud_reason *user_reads = &groups->host->user_reads;

    if (groups->kind == PMUD_SOFTWARE)
        pmud_explain("route perf with system calls; the set has only software events");
    else if (groups->is_mapped)
        pmud_explain("route perf with user-space reads; not direct because %s", not_direct);
    else
        pmud_explain("route perf with system calls; not direct because %s%s%s", not_direct,
                     user_reads->status != PMUD_OK ? "; no user-space reads because " : "",
                     user_reads->text);
}

static struct pmud_reader reader_of(const struct perf_part *perf)
{
    if (perf->overflows)
        return (struct pmud_reader){0};
    return perf->groups.request->options.multiplex ? pmud_multiplexed_reader(&perf->multiplexed)
                                                   : pmud_perf_reader(&perf->groups);
}

static enum pmud_status start_part(struct pmud_part *part, const struct pmud_start *start)
{
    struct perf_part *perf = perf_part(part);
    struct pmud_perf_groups *groups = &perf->groups;

    if (start->thread->has_ended && !groups->is_open)
        return pmud_refuse(PMUD_LOST, "its thread has ended");
    enum pmud_status status = pmud_perf_open(groups, start->thread->id);
    if (status == PMUD_OK && perf->overflows)
        status = pmud_perf_arm_signals(groups, &perf->signals);
    if (status == PMUD_OK)
        status = pmud_perf_enable(groups);
    if (status != PMUD_OK)
        return status;

    pmud_perf_map(groups);
    if (groups->request->options.multiplex)
        status = pmud_multiplexed_start(&perf->multiplexed);
    part->reader = reader_of(perf);
    if (start->passed_over != NULL)
        explain(groups, start->passed_over);
    return status;
}

static struct pmud_reader select_events(struct pmud_part *part, const uint8_t *positions,
                                        unsigned count)
{
    return pmud_perf_select(&perf_part(part)->groups, positions, count);
}

static enum pmud_status read_part(struct pmud_part *part, enum pmud_moment moment,
                                  void *thread_pointer, uint64_t *counts)
{
    struct perf_part *perf = perf_part(part);
    struct pmud_perf_groups *groups = &perf->groups;
    enum pmud_status status = moment == PMUD_AT_WARM_START ? pmud_perf_check_held(groups) : PMUD_OK;

    if (status == PMUD_OK)
        status = groups->request->options.multiplex
                     ? pmud_multiplexed_read(&perf->multiplexed, moment, thread_pointer, counts)
                     : pmud_perf_read(groups, thread_pointer, counts, NULL);
    if (status == PMUD_OK && perf->overflows)
        status = pmud_perf_check_signals(groups, &perf->signals, counts, thread_pointer != NULL);
    return status;
}

static bool stop_part(struct pmud_part *part, enum pmud_stop how)
{
    struct perf_part *perf = perf_part(part);
    struct pmud_perf_groups *groups = &perf->groups;
    const bool was_open = groups->is_open;

    if (perf->overflows)
        pmud_perf_end_signals(groups);
    if (how == PMUD_PAUSE)
        pmud_perf_disable(groups);
    /* So that the next start enables them, which revives a pinned group that the kernel evicted. */
    if (how == PMUD_ABANDON)
        groups->is_enabled = false;
    if (how == PMUD_DISOWN)
        pmud_perf_disown(groups);
    /* New events begin a whole period, with no signals owed. */
    else if (how == PMUD_RELEASE || perf->overflows)
        pmud_perf_close(groups);
    return was_open;
}

static bool overflowed(struct pmud_part *part, const siginfo_t *signal, pmud_deliver_fn *deliver,
                       void *argument)
{
    struct perf_part *perf = perf_part(part);

    return pmud_perf_deliver(&perf->groups, &perf->signals, signal, deliver, argument);
}

static double share(const struct pmud_part *part, unsigned position)
{
    const struct perf_part *perf = (const struct perf_part *)part;

    return perf->groups.request->options.multiplex ? pmud_estimate_share(&perf->estimates[position])
                                                   : 1;
}

const struct pmud_route_ops pmud_perf_route = {
    .outlives_thread = true,
    .create = create,
    .destroy = destroy,
    .try_out = try_out,
    .start = start_part,
    .select = select_events,
    .read = read_part,
    .stop = stop_part,
    .overflowed = overflowed,
    .share = share,
};
