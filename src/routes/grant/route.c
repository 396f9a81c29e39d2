/* The grant route's operations. A thread has one session, which its sets use in turn. */
#include "src/routes/route.h"

#include <stdlib.h>

#include "src/base/log.h"
#include "src/routes/direct/direct.h"
#include "src/routes/perf/watchdog.h"

struct grant_thread {
    struct pmud_session *session;
    struct grant_part *user; /* whose events the session has on the counters */
    bool is_counting;
};

struct grant_part {
    struct pmud_part part;
    const struct pmud_machine *machine;
    const struct pmud_request *request;
    struct grant_thread *thread; /* while this is its user */
};

static struct grant_part *grant_part(struct pmud_part *part)
{
    return (struct grant_part *)part;
}

/* Where this is the only route, the user also needs to know why. */
static enum pmud_status pass_on(const struct pmud_machine *machine, enum pmud_status status)
{
    static bool has_told;

    if (status == PMUD_OK || pmud_has_perf_hardware(machine))
        return status;
    status = pmud_refuse_both_routes(machine);
    /* The events were offered, and no error code of PAPI's can say this. */
    if (status == PMUD_NOT_PINNED && !pmud_log_is_verbose() &&
        !__atomic_test_and_set(&has_told, __ATOMIC_RELAXED))
        pmud_warn("%s", pmud_last_refusal()->text);
    return status;
}

static bool perf_can_count(const struct pmud_machine *machine, const struct pmud_request *request)
{
    if (request->options.whole_cpu && !machine->perf_may_count_cpus)
        return false;
    for (unsigned i = 0; i < request->count && !machine->perf.may_count_kernel; i++) {
        const struct pmud_event *event = request->members[i].event;

        if (event->kind == PMUD_HARDWARE &&
            (pmud_event_domain(event, request->options.domain) & PMUD_KERNEL) != 0)
            return false;
    }
    return pmud_has_perf_hardware(machine);
}

static enum pmud_status refuse_beside_perf(const struct pmud_request *request)
{
    if (request->options.whole_cpu)
        return pmud_refuse(PMUD_UNSUPPORTED, "any user of perf could then take the set's counters");
    return pmud_refuse(PMUD_UNSUPPORTED,
                       "that would count the CPU, and the set is to count its thread");
}

/* The registers count whatever runs on the CPU. Only PAPI_PMUDIRECT_ROUTE=direct asks for that in
 * place of a thread's own counts. */
static bool must_count_thread(const struct pmud_machine *machine,
                              const struct pmud_request *request)
{
    return machine->settings.route == PMUD_ROUTE_AUTO && !request->options.whole_cpu;
}

/* The fit is worked out on paper: while a set may go direct, no perf event is opened for it. */
static enum pmud_status create(const struct pmud_machine *machine,
                               const struct pmud_request *request, enum pmud_kind kind,
                               struct pmud_part **part)
{
    struct pmud_plan plan;
    enum pmud_status status = pmud_repeat_reason(&machine->grant.access);

    (void)kind;
    if (status == PMUD_OK)
        status = pmud_plan_request(request, &plan);
    if (status == PMUD_OK && perf_can_count(machine, request))
        status = refuse_beside_perf(request);
    if (status == PMUD_OK) {
        status = pmud_check_fit(&machine->perf, &plan);
        if (status != PMUD_OK && pmud_misfit_is_final(machine))
            return status;
    }
    if (status != PMUD_OK)
        return pmud_has_perf_hardware(machine) ? PMUD_OK : pmud_refuse_both_routes(machine);

    struct grant_part *grant = malloc(sizeof *grant);
    if (grant == NULL)
        return pmud_refuse_errno("building an event set");
    *grant = (struct grant_part){{.route = &pmud_grant_route}, machine, request, NULL};
    *part = &grant->part;
    return PMUD_OK;
}

static enum pmud_status check_start(const struct pmud_options *options,
                                    const struct pmud_start *start)
{
    const struct grant_thread *thread = start->thread->kept;

    if (start->polled)
        return pmud_refuse(PMUD_UNSUPPORTED, "overflow or multiplexing in software needs perf");
    if (start->cpu < 0)
        return pmud_refuse_unpinned();
    if (options->whole_cpu && start->cpu != options->cpu)
        return pmud_refuse(PMUD_NOT_PINNED,
                           "the set counts CPU %d, and its thread is pinned to CPU %d" PMUD_FIX
                           "pin it to the CPU that it counts",
                           options->cpu, start->cpu);
    if (thread != NULL && thread->is_counting)
        return pmud_refuse(PMUD_BUSY, "another set of this thread is counting directly");
    return PMUD_OK;
}

static enum pmud_status can_start(struct pmud_part *part, const struct pmud_start *start)
{
    const struct pmud_machine *machine = grant_part(part)->machine;

    if (start->resumes)
        return pmud_refuse_because(PMUD_LOST, &machine->perf.hardware, "perf cannot stand in: ");
    return pass_on(machine, check_start(&grant_part(part)->request->options, start));
}

static void drop_user(struct grant_thread *thread)
{
    if (thread->user != NULL)
        thread->user->thread = NULL;
    thread->user = NULL;
    thread->is_counting = false;
}

static enum pmud_status take_session(struct grant_part *grant, const struct pmud_start *start)
{
    struct pmud_plan plan;

    if (start->thread->kept == NULL)
        start->thread->kept = calloc(1, sizeof(struct grant_thread));
    struct grant_thread *thread = start->thread->kept;
    if (thread != NULL && thread->session == NULL)
        thread->session = pmud_grant_new(&grant->machine->grant);
    if (thread == NULL || thread->session == NULL)
        return pmud_refuse_errno("starting to count directly");

    drop_user(thread);
    pmud_plan_request(grant->request, &plan);
    const enum pmud_status status = pmud_grant_start(
        thread->session, start->cpu, &plan, must_count_thread(grant->machine, grant->request));
    if (status != PMUD_OK)
        return status;
    thread->user = grant;
    thread->is_counting = true;
    grant->thread = thread;
    grant->part.reader = pmud_grant_reader(thread->session);
    return PMUD_OK;
}

static enum pmud_status start_part(struct pmud_part *part, const struct pmud_start *start)
{
    const enum pmud_status status = take_session(grant_part(part), start);

    if (status == PMUD_OK && start->passed_over != NULL)
        pmud_explain("route direct on CPU %d", start->cpu);
    return pass_on(grant_part(part)->machine, status);
}

static struct pmud_reader select_events(struct pmud_part *part, const uint8_t *positions,
                                        unsigned count)
{
    const struct grant_part *grant = grant_part(part);
    uint8_t slots[PMUD_MAX_COUNTERS] = {0};

    if (count > PMUD_MAX_COUNTERS)
        return (struct pmud_reader){0};
    for (unsigned i = 0; i < count; i++)
        for (unsigned before = 0; before < positions[i]; before++)
            if (grant->request->members[before].event->kind == PMUD_HARDWARE)
                slots[i]++;
    return pmud_grant_select(grant->thread->session, slots, count);
}

static enum pmud_status read_part(struct pmud_part *part, enum pmud_moment moment,
                                  void *thread_pointer, uint64_t *counts)
{
    const struct grant_part *grant = grant_part(part);
    const struct pmud_request *request = grant->request;
    uint64_t in_plan[PMUD_MAX_COUNTERS];

    if (grant->thread == NULL)
        return pmud_refuse(PMUD_LOST, "the counters were given back, since the process is exiting");
    const enum pmud_status status = pmud_grant_read(grant->thread->session, thread_pointer != NULL,
                                                    moment != PMUD_AT_END, in_plan);
    for (unsigned i = 0, next = 0; i < request->count && status == PMUD_OK; i++)
        if (request->members[i].event->kind == PMUD_HARDWARE)
            counts[i] = in_plan[next++];
    return status;
}

static bool stop_part(struct pmud_part *part, enum pmud_stop how)
{
    struct grant_thread *thread = grant_part(part)->thread;

    if (thread == NULL)
        return false;
    thread->is_counting = false;
    if (how == PMUD_ABANDON)
        pmud_grant_abandon(thread->session);
    if (how == PMUD_RELEASE) {
        pmud_grant_release(thread->session);
        drop_user(thread);
    }
    return true;
}

static void destroy(struct pmud_part *part)
{
    stop_part(part, PMUD_RELEASE);
    free(part);
}

static void forget_thread(struct pmud_counted_thread *counted, enum pmud_stop how)
{
    struct grant_thread *thread = counted->kept;

    if (thread == NULL)
        return;
    drop_user(thread);
    if (how == PMUD_DISOWN && thread->session != NULL)
        pmud_grant_disown(thread->session);
    pmud_grant_free(thread->session);
    free(thread);
    counted->kept = NULL;
}

const struct pmud_route_ops pmud_grant_route = {
    .counts_cpu = true,
    .create = create,
    .destroy = destroy,
    .can_start = can_start,
    .start = start_part,
    .select = select_events,
    .read = read_part,
    .stop = stop_part,
    .forget_thread = forget_thread,
};
