/* The direct route through our kernel module, which counts a thread wherever it runs.
 *
 * A thread has one program in the module at a time, named by a ticket. Another set's start replaces
 * it, and the module ends it soon after its set has stopped. Either way, the next start loads it
 * again with one system call. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "src/arch/arch.h"
#include "src/base/log.h"
#include "src/routes/direct/direct.h"
#include "src/routes/guard.h"
#include "src/routes/module/part.h"
#include "src/routes/perf/watchdog.h"
#include "src/routes/turns.h"

#define TURN_NS 100000
/* A stopped set keeps its counters for a few of these. */
#define LONGEST_PERIOD_NS 50000000

static struct pmud_module_part *module_part(struct pmud_part *part)
{
    return (struct pmud_module_part *)part;
}

/* The page goes with its thread, and a set that has met a loss may outlast that. */
static bool has_program(const struct pmud_module_part *part)
{
    return part->thread != NULL && part->thread->page != NULL;
}

static enum pmud_status check_events(const struct pmud_machine *machine,
                                     const struct pmud_request *request)
{
    for (unsigned i = 0; i < request->count; i++) {
        const struct pmud_event *event = request->members[i].event;

        if (event->kind == PMUD_HARDWARE && !machine->module.info.may_count_kernel &&
            !machine->cpu.no_privilege_filter &&
            (pmud_event_domain(event, request->options.domain) & PMUD_KERNEL) != 0)
            return pmud_refuse(PMUD_CAPABILITY,
                               "the module counts kernel mode only with CAP_PERFMON" PMUD_FIX
                               "count user mode alone");
    }
    return pmud_direct_check_events(request);
}

static enum pmud_status check_request(const struct pmud_machine *machine,
                                      const struct pmud_request *request)
{
    struct pmud_request plain = *request;

    plain.options.multiplex = false;
    if (!pmud_has_module(machine))
        return pmud_repeat_reason(&machine->module.access);
    if (request->options.whole_cpu)
        return pmud_refuse(PMUD_UNSUPPORTED, "the module counts threads, and not a CPU");
    return check_events(machine, &plain);
}

static enum pmud_status check_fit(const struct pmud_machine *machine,
                                  const struct pmud_request *request)
{
    struct pmud_plan plan;

    if (request->options.multiplex)
        return PMUD_OK;
    const enum pmud_status status = pmud_plan_request(request, &plan);
    return status == PMUD_OK ? pmud_check_fit(&machine->perf, &plan) : status;
}

/* The fit is worked out on paper: while a set may go direct, no perf event is opened for it. */
static enum pmud_status create(const struct pmud_machine *machine,
                               const struct pmud_request *request, enum pmud_kind kind,
                               struct pmud_part **part)
{
    const bool is_last_route = !pmud_has_perf_hardware(machine) && !pmud_has_grant(machine);

    (void)kind;
    if (check_request(machine, request) != PMUD_OK)
        return is_last_route ? pmud_refuse_both_routes(machine) : PMUD_OK;
    const enum pmud_status status = check_fit(machine, request);
    if (status != PMUD_OK)
        return pmud_misfit_is_final(machine) ? status : PMUD_OK;

    const size_t estimates = request->options.multiplex ? request->count : 0;
    struct pmud_module_part *module =
        malloc(sizeof *module + pmud_most_slots(request) * sizeof *module->program.slots);
    if (module == NULL)
        return pmud_refuse_errno("building an event set");
    module->part = (struct pmud_part){.route = &pmud_module_route};
    module->machine = machine;
    module->request = request;
    module->thread = NULL;
    module->program = (struct pmud_program){.slots = (struct pmudirect_slot *)(module + 1)};
    module->estimates = estimates > 0 ? calloc(estimates, sizeof *module->estimates) : NULL;
    if (estimates > 0 && module->estimates == NULL) {
        free(module);
        return pmud_refuse(PMUD_NO_MEMORY, "building an event set: out of memory");
    }
    for (size_t i = 0; i < estimates; i++)
        module->estimates[i].rotates_quickly = true;
    *part = &module->part;
    return PMUD_OK;
}

static bool is_in_use(const volatile struct pmudirect_page *page)
{
    return page != NULL && page->ticket != 0 && page->keep == page->ticket;
}

static enum pmud_status refuse_second_set(void)
{
    return pmud_refuse(PMUD_BUSY, "another set of this thread is counting directly");
}

/* Where this is the only route, the user also needs to know why. */
static enum pmud_status pass_on(const struct pmud_machine *machine, enum pmud_status status)
{
    return status == PMUD_OK || pmud_has_perf_hardware(machine) ? status
                                                                : pmud_refuse_both_routes(machine);
}

static enum pmud_status can_start(struct pmud_part *part, const struct pmud_start *start)
{
    const struct pmud_machine *machine = module_part(part)->machine;

    if (start->resumes && !start->has_forked && pmud_has_perf_hardware(machine))
        return pmud_refuse(PMUD_LOST, "the set has lost its counters once");
    if (start->is_by_other_thread)
        return pmud_refuse(PMUD_LOST, "only the set's own thread can take its counters again");
    return is_in_use(start->thread->module.page) ? pass_on(machine, refuse_second_set()) : PMUD_OK;
}

static enum pmud_status refuse_busy(void)
{
    return pmud_refuse(PMUD_BUSY, "perf is using the counters, or has hardware events on this "
                                  "thread" PMUD_FIX "end that measurement");
}

static uint32_t period_of(const struct pmud_module_part *part)
{
    const struct pmud_machine *machine = part->machine;
    const uint64_t to_wrap = machine->module.info.mark / machine->cpu.chip->max_events_per_ns;

    return pmud_module_takes_turns(part) ? TURN_NS : (uint32_t)MIN(to_wrap, LONGEST_PERIOD_NS);
}

static PMUD_NOINLINE int send_program(struct pmud_module_part *part)
{
    /* Regions that are shorter than a turn must not all begin with the same. */
    const unsigned turn = pmud_spread(part->sendings++, part->program.turn_count);
    const struct pmudirect_program program = {
        .slots = (uintptr_t)part->program.slots,
        .slot_count = part->program.slot_count,
        .first_slot = pmud_first_slot_of_turn(&part->program, turn),
        .period_ns = period_of(part),
        .ticket = part->view.ticket,
    };

    return pmud_module_request(&part->machine->module, PMUDIRECT_START, (uintptr_t)&program);
}

static PMUD_COLD enum pmud_status refuse_load(const struct pmud_module_part *part, int error)
{
    part->view.page->keep = 0;
    part->thread->has_survey = false;
    errno = error;
    return error == EBUSY ? refuse_busy() : pmud_refuse_errno("starting " PMUD_MODULE_DEVICE);
}

/* Puts the part on the counters, and has the module keep it. */
static enum pmud_status load(struct pmud_module_part *part)
{
    int error = ENOENT;

    part->view.page->keep = part->view.ticket;
    if (part->sendings > 0 && !pmud_module_takes_turns(part))
        error = pmud_module_request(&part->machine->module, PMUDIRECT_RESTART, part->view.ticket);
    if (error == ENOENT)
        error = send_program(part);
    return error == 0 ? PMUD_OK : refuse_load(part, error);
}

/* A survey interrupts each CPU that the thread may run on, so a good one is kept until it fails. */
static enum pmud_status find_free_counters(const struct pmud_machine *machine,
                                           struct pmud_module_thread *thread, uint64_t *counters)
{
    if (!thread->has_survey) {
        errno = pmud_module_request(&machine->module, PMUDIRECT_SURVEY, (uintptr_t)&thread->survey);
        if (errno != 0)
            return pmud_refuse_errno(PMUD_MODULE_DEVICE);
    }
    /* The NMI watchdog stays on its counter. Any other user of perf may soon want more of them. */
    const bool is_crowded = thread->survey.most_on_one_cpu > machine->perf.watchdog;

    thread->has_survey = !is_crowded;
    *counters = machine->module.info.counters & ~thread->survey.busy;
    return is_crowded && pmud_has_perf_hardware(machine) ? refuse_busy() : PMUD_OK;
}

static uint32_t new_ticket(struct pmud_module_thread *thread)
{
    return thread->tickets++ % INT32_MAX + PMUDIRECT_GRACE + 1;
}

static PMUD_NOINLINE int load_and_read(const struct pmud_module_view *view,
                                       const uint64_t *baseline, uint64_t *out,
                                       void *thread_pointer)
{
    /* A selection can outlast the ticket of its pool. */
    if (view->part->thread == NULL || view->ticket != view->part->view.ticket ||
        is_in_use(view->page) || load(view->part) != PMUD_OK)
        return PMUD_NO_ACCESS;
    return pmud_module_read(view, baseline, out, thread_pointer);
}

static int start_quickly(const void *view, const uint64_t *baseline, uint64_t *out,
                         void *thread_pointer)
{
    return pmud_module_claim(view) ? pmud_module_read(view, baseline, out, thread_pointer)
                                   : load_and_read(view, baseline, out, thread_pointer);
}

static void make_reader(struct pmud_module_part *part)
{
    struct pmud_module_view *view = &part->view;

    view->count = 0;
    view->enabled = view->fixed = 0;
    /* On x86 the administrator may have turned rdpmc off. */
    part->has_user_reads = part->machine->module.info.has_user_reads && view->page->readable != 0 &&
                           pmud_guard_install(0, &view->rseq_offset) == PMUD_OK;
    if (!pmud_module_takes_turns(part))
        for (unsigned position = 0; position < part->request->count; position++)
            pmud_module_add_to_view(view, part->program.slots, position);

    if (!part->has_user_reads)
        part->part.reader = (struct pmud_reader){0};
    else if (pmud_module_takes_turns(part))
        part->part.reader = pmud_module_multiplexed_reader(part);
    else
        part->part.reader = (struct pmud_reader){pmud_module_read, start_quickly, view};
}

static enum pmud_status place_and_load(struct pmud_module_part *part,
                                       struct pmud_module_thread *thread)
{
    const struct pmud_machine *machine = part->machine;
    uint64_t available = 0;
    enum pmud_status status = find_free_counters(machine, thread, &available);

    part->thread = NULL;
    if (status != PMUD_OK)
        return status;
    status = pmud_program_make(&part->program, part->request, &machine->cpu, available);
    if (status != PMUD_OK)
        return thread->survey.busy != 0 ? refuse_busy() : status;
    status = pmud_module_map(&machine->module, thread);
    if (status != PMUD_OK)
        return status;
    part->thread = thread;
    part->owner = pmud_thread_pointer();
    part->view.page = thread->page;
    part->view.mark = machine->module.info.mark;
    part->view.ticket = new_ticket(thread);
    part->view.part = part;
    part->sendings = 0;
    part->part.keep = (struct pmud_keep){&thread->page->keep, PMUDIRECT_GRACE};
    status = load(part);
    make_reader(part);
    return status;
}

static enum pmud_status take_readings(const struct pmud_module_part *part, enum pmud_moment moment,
                                      void *thread_pointer, uint64_t *counts)
{
    struct pmud_module_readings readings;
    const enum pmud_status status = pmud_module_take(part, thread_pointer, &readings);

    if (status != PMUD_OK)
        return status;
    if (pmud_module_takes_turns(part))
        return pmud_module_estimate(part, moment, &readings, counts);
    for (unsigned i = 0; i < part->request->count; i++)
        if (part->request->members[i].event->kind == PMUD_HARDWARE)
            counts[i] = readings.counts[i];
    return PMUD_OK;
}

/* A reading shows that what is still on the counters has not been disturbed. */
static bool has_stayed_loaded(const struct pmud_module_part *part)
{
    struct pmud_module_readings readings;

    return part->has_user_reads && pmud_module_claim(&part->view) &&
           pmud_module_take_quickly(part, part->owner, &readings);
}

static enum pmud_status start_part(struct pmud_part *part, const struct pmud_start *start)
{
    struct pmud_module_part *module = module_part(part);
    struct pmud_module_thread *thread = &start->thread->module;
    const bool trusts_old_survey = module->thread != NULL || thread->has_survey;
    uint64_t counts[PMUD_MAX_EVENTS];
    enum pmud_status status = PMUD_OK;

    if (module->thread == NULL)
        status = place_and_load(module, thread);
    else if (!has_stayed_loaded(module))
        status = load(module);
    if (status == PMUD_BUSY && trusts_old_survey) {
        thread->has_survey = false;
        status = place_and_load(module, thread);
    }
    if (status == PMUD_OK && pmud_module_takes_turns(module))
        status = take_readings(module, PMUD_AT_WARM_START, module->owner, counts);
    if (status == PMUD_OK && start->passed_over != NULL)
        pmud_explain("route direct, through the kernel module");
    return pass_on(module->machine, status);
}

static struct pmud_reader select_events(struct pmud_part *part, const uint8_t *positions,
                                        unsigned count)
{
    const struct pmud_module_part *module = module_part(part);
    struct pmud_module_view *view =
        module->has_user_reads && count <= PMUD_MAX_COUNTERS ? malloc(sizeof *view) : NULL;

    if (view == NULL)
        return (struct pmud_reader){0};
    *view = module->view;
    view->count = 0;
    view->fixed = 0;
    for (unsigned i = 0; i < count; i++)
        pmud_module_add_to_view(view, module->program.slots, positions[i]);
    return (struct pmud_reader){pmud_module_read, start_quickly, view};
}

static enum pmud_status read_part(struct pmud_part *part, enum pmud_moment moment,
                                  void *thread_pointer, uint64_t *counts)
{
    struct pmud_module_part *module = module_part(part);
    enum pmud_status status = PMUD_OK;

    if (!has_program(module))
        return pmud_refuse(PMUD_LOST, "the set's counters were given back");
    if (moment == PMUD_AT_WARM_START && is_in_use(module->view.page))
        return refuse_second_set();
    if (moment == PMUD_AT_WARM_START)
        module->view.page->keep = module->view.ticket;
    if (moment == PMUD_AT_WARM_START && module->view.page->ticket != module->view.ticket)
        status = load(module);
    return status == PMUD_OK ? take_readings(module, moment, thread_pointer, counts) : status;
}

static bool stop_part(struct pmud_part *part, enum pmud_stop how)
{
    struct pmud_module_part *module = module_part(part);
    const bool had_program = has_program(module);

    if (how != PMUD_PAUSE)
        module->thread = NULL;
    if (!had_program || how == PMUD_DISOWN)
        return false;

    volatile struct pmudirect_page *page = module->view.page;
    uint32_t ticket = module->view.ticket;
    const bool is_urgent = how != PMUD_PAUSE || module->machine->settings.warm == PMUD_WARM_NEVER;

    if (is_urgent && page->ticket == ticket && module->owner == pmud_thread_pointer())
        pmud_module_request(&module->machine->module, PMUDIRECT_STOP, 0);
    /* The thread may be starting another set meanwhile, if this is not it. */
    __atomic_compare_exchange_n(&page->keep, &ticket, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    /* It had no descriptor, so a search for those has gained nothing. */
    return false;
}

static void destroy(struct pmud_part *part)
{
    stop_part(part, PMUD_RELEASE);
    free(module_part(part)->estimates);
    free(part);
}

static double share(const struct pmud_part *part, unsigned position)
{
    const struct pmud_module_part *module = (const struct pmud_module_part *)part;

    return pmud_module_takes_turns(module) ? pmud_estimate_share(&module->estimates[position]) : 1;
}

/* A forked child has no copy of the page. */
static void forget_thread(struct pmud_counted_thread *thread, enum pmud_stop how)
{
    if (how == PMUD_DISOWN)
        thread->module.page = NULL;
    pmud_module_unmap(&thread->module);
}

const struct pmud_route_ops pmud_module_route = {
    .swaps_sets = true,
    .create = create,
    .destroy = destroy,
    .can_start = can_start,
    .start = start_part,
    .select = select_events,
    .read = read_part,
    .stop = stop_part,
    .share = share,
    .forget_thread = forget_thread,
};
