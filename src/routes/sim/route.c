/* The sim route's operations. */
#include "src/routes/route.h"

#include <stdlib.h>

#include "src/base/log.h"
#include "src/routes/sim/sim.h"

struct sim_part {
    struct pmud_part part;
    const struct pmud_request *request;
    struct pmud_sim_target target;
    bool is_counting;
};

/* The application's handler may stop the set, or even free it. */
static _Thread_local const struct sim_part *delivering;

static struct sim_part *sim_part(struct pmud_part *part)
{
    return (struct sim_part *)part;
}

static enum pmud_status create(const struct pmud_machine *machine,
                               const struct pmud_request *request, enum pmud_kind kind,
                               struct pmud_part **part)
{
    const enum pmud_status status = pmud_sim_check_request(request);

    (void)machine;
    (void)kind;
    if (status != PMUD_OK)
        return status;
    struct sim_part *sim = malloc(sizeof *sim);
    if (sim == NULL)
        return pmud_refuse_errno("building an event set");
    *sim = (struct sim_part){.part.route = &pmud_sim_route, .request = request};
    *part = &sim->part;
    /* From now rather than from the start, so that the caches hold what the program does. */
    pmud_sim_hold(request);
    return PMUD_OK;
}

static void destroy(struct pmud_part *part)
{
    pmud_sim_forget(&sim_part(part)->target);
    pmud_sim_release(sim_part(part)->request);
    free(part);
}

/* As with perf, a set inherits from when it is made: a pool of threads may start before it does. */
static enum pmud_status try_out(struct pmud_part *part, const struct pmud_counted_thread *thread,
                                bool is_idle)
{
    (void)is_idle;
    return pmud_sim_aim(&sim_part(part)->target, sim_part(part)->request, thread->id);
}

static enum pmud_status start_part(struct pmud_part *part, const struct pmud_start *start)
{
    struct sim_part *sim = sim_part(part);
    const enum pmud_status status = pmud_sim_aim(&sim->target, sim->request, start->thread->id);

    if (status != PMUD_OK)
        return status;
    if (start->passed_over != NULL)
        pmud_explain("route sim");
    if (!start->resumes)
        pmud_sim_drop_unheld();
    sim->is_counting = true;
    part->reader = pmud_sim_reader(&sim->target);
    pmud_sim_set_alarms(sim->request, sim->target.thread, true);
    return PMUD_OK;
}

static enum pmud_status read_part(struct pmud_part *part, enum pmud_moment moment,
                                  void *thread_pointer, uint64_t *counts)
{
    (void)thread_pointer;
    return pmud_sim_read(&sim_part(part)->target, moment != PMUD_AT_END, counts);
}

static bool stop_part(struct pmud_part *part, enum pmud_stop how)
{
    struct sim_part *sim = sim_part(part);

    if (sim->is_counting && how != PMUD_DISOWN)
        pmud_sim_set_alarms(sim->request, sim->target.thread, false);
    sim->is_counting = false;
    if (delivering == sim)
        delivering = NULL;
    return false;
}

static bool overflowed(struct pmud_part *part, const siginfo_t *signal, pmud_deliver_fn *deliver,
                       void *argument)
{
    const struct sim_part *sim = sim_part(part);

    if (signal->si_code != SI_TKILL)
        return false;
    delivering = sim;
    for (unsigned i = 0; delivering == sim && i < sim->request->count; i++)
        for (uint64_t left = pmud_sim_take_alarms(sim->request, &sim->request->members[i]);
             left > 0 && delivering == sim; left--)
            deliver(i, argument);
    return true;
}

const struct pmud_route_ops pmud_sim_route = {
    .create = create,
    .destroy = destroy,
    .try_out = try_out,
    .start = start_part,
    .read = read_part,
    .stop = stop_part,
    .overflowed = overflowed,
};
