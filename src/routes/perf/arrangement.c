#include "src/routes/perf/arrangement.h"

#include <stdlib.h>

#include "src/base/files.h"
#include "src/catalog/selector.h"
#include "src/routes/perf/open.h"
#include "src/routes/turns.h"

#define INTEL_BRANCHES 0xc4

static const struct pmud_event *event_at(const struct pmud_perf_groups *groups, unsigned position)
{
    return groups->request->members[position].event;
}

static bool is_member(const struct pmud_perf_groups *groups, unsigned position)
{
    return event_at(groups, position)->kind == groups->kind || groups->has_software;
}

int pmud_perf_cpu_of(const struct pmud_perf_groups *groups, unsigned position)
{
    const int own = event_at(groups, position)->cpu;

    return own != PMUD_ANY_CPU ? own : groups->request->options.cpu;
}

/* A chip with no filter forces the kernel into every set's domain. That must not cost the
 * software events that any other chip would allow. */
static unsigned domain_of(const struct pmud_perf_groups *groups, const struct pmud_event *event)
{
    const struct pmud_perf_host *host = groups->host;
    const bool drops_kernel =
        event->kind == PMUD_SOFTWARE && host->cpu->no_privilege_filter && !host->may_count_kernel;

    return groups->request->options.domain & ~(drops_kernel ? (unsigned)PMUD_KERNEL : 0U);
}

static bool is_arm_cycles(const struct pmud_event *event)
{
    return event->kind == PMUD_HARDWARE && event->has_selector &&
           event->selector == PMUD_ARM_CYCLES;
}

/* ARMv7's driver has a code for the cycle counter and one for the same event on any other. */
static bool is_second_cycle_event(const struct pmud_perf_groups *groups, unsigned position)
{
    if (groups->host->cpu->chip->interface != PMUD_INTERFACE_ARMV7 ||
        !is_arm_cycles(event_at(groups, position)))
        return false;
    while (position-- > 0)
        if (is_arm_cycles(event_at(groups, position)))
            return true;
    return false;
}

bool pmud_perf_describe_member(const struct pmud_perf_groups *groups, unsigned position,
                               unsigned core_type, struct perf_event_attr *attr)
{
    const struct pmud_perf_host *host = groups->host;
    const struct pmud_event *event = event_at(groups, position);
    const int cpu = pmud_perf_cpu_of(groups, position);

    if (!is_member(groups, position))
        return false;
    pmud_perf_describe(host->cpu, event, domain_of(groups, event), attr);
    if (event->kind == PMUD_SOFTWARE)
        return core_type == 0;
    if (is_second_cycle_event(groups, position)) {
        attr->type = PERF_TYPE_RAW;
        attr->config = PMUD_ARM_CYCLES;
    }
    if (host->core_type_count > 1 && cpu != PMUD_ANY_CPU &&
        !pmud_cpu_list_has(host->core_types[core_type].cpus, cpu))
        return false;
    if (pmud_perf_aim(host, core_type, event, attr))
        return true;
    /* A counter that stays at 0 stands in on the other kinds. Multiplexing then sees their time as
     * counted, and a sum over the kinds also works where only one of them runs. */
    attr->config = INTEL_BRANCHES;
    attr->exclude_user = attr->exclude_kernel = 1;
    return event->kinds != 0 && (groups->request->options.multiplex || cpu != PMUD_ANY_CPU ||
                                 (event->kinds & host->kinds) == 0);
}

/* `turns` is NULL if all the events count at once. */
static void add_counter(struct pmud_perf_groups *groups, unsigned position, unsigned core_type,
                        const uint8_t *turns)
{
    struct pmud_perf_counter *leader = NULL;

    for (unsigned i = 0; i < groups->count; i += groups->counters[i].group_size)
        leader = &groups->counters[i];
    const bool follows =
        leader != NULL && leader->core_type == core_type &&
        (turns == NULL || turns[leader->position] == turns[position]) &&
        pmud_perf_cpu_of(groups, leader->position) == pmud_perf_cpu_of(groups, position);
    /* Linux refuses to read an inherited group while a child's copy is being made or taken apart.
     */
    const bool is_read_by_leader = follows && !groups->request->options.inherit;

    groups->counters[groups->count++] = (struct pmud_perf_counter){
        .position = (uint8_t)position,
        .group_size = !follows,
        .record_size = !is_read_by_leader,
        .core_type = (uint8_t)core_type,
        .is_always_on = turns != NULL && turns[position] == PMUD_ALWAYS_ON};
    if (follows)
        leader->group_size++;
    if (is_read_by_leader)
        leader->record_size++;
}

enum rank {
    LEADS,
    TAKES_COUNTER,
    FOLLOWS,
    RANKS
};

static enum rank rank_of(const struct pmud_event *event)
{
    return event->perf.must_lead ? LEADS : event->kind == PMUD_HARDWARE ? TAKES_COUNTER : FOLLOWS;
}

static void add_counters(struct pmud_perf_groups *groups, unsigned core_type, const uint8_t *turns,
                         unsigned turn, enum rank rank)
{
    for (unsigned position = 0; position < groups->request->count; position++)
        if ((turns == NULL || turns[position] == turn) &&
            rank_of(event_at(groups, position)) == rank &&
            pmud_perf_describe_member(groups, position, core_type, &(struct perf_event_attr){0}))
            add_counter(groups, position, core_type, turns);
}

unsigned pmud_perf_core_types(const struct pmud_perf_groups *groups)
{
    return groups->kind == PMUD_HARDWARE ? groups->host->core_type_count : 1;
}

void pmud_perf_arrange(struct pmud_perf_groups *groups, const uint8_t *turns)
{
    bool is_taken[PMUD_ALWAYS_ON + 1] = {turns == NULL};
    const unsigned last = turns != NULL ? PMUD_ALWAYS_ON : 0;

    for (unsigned position = 0; turns != NULL && position < groups->request->count; position++)
        is_taken[turns[position]] = true;
    groups->count = 0;
    for (unsigned core_type = 0; core_type < pmud_perf_core_types(groups); core_type++)
        for (unsigned turn = 0; turn <= last; turn++)
            for (enum rank rank = LEADS; rank < RANKS && is_taken[turn]; rank++)
                add_counters(groups, core_type, turns, turn, rank);
}

static enum pmud_status check_all_placed(const struct pmud_perf_groups *groups)
{
    for (unsigned position = 0; position < groups->request->count; position++) {
        bool placed = !is_member(groups, position);

        for (unsigned i = 0; i < groups->count; i++)
            placed |= groups->counters[i].position == position;
        if (!placed)
            return pmud_refuse(PMUD_ABSENT_EVENT,
                               "CPU %d is not of a kind that has this event" PMUD_FIX
                               "choose another CPU, or a preset",
                               pmud_perf_cpu_of(groups, position));
    }
    return PMUD_OK;
}

bool pmud_perf_can_read_in_user_space(const struct pmud_perf_groups *groups)
{
    const struct pmud_request *request = groups->request;

    if (groups->kind != PMUD_HARDWARE || groups->host->user_reads.status != PMUD_OK ||
        !pmud_request_counts_caller(request) || pmud_request_overflows(request) ||
        (request->options.multiplex && pmud_perf_core_types(groups) > 1))
        return false;
    for (unsigned position = 0; position < request->count; position++)
        if (event_at(groups, position)->perf.no_user_read)
            return false;
    return true;
}

/* A software event counts only while its group is on the counters. */
static bool can_take_software(const struct pmud_perf_groups *groups)
{
    const struct pmud_request *request = groups->request;

    for (unsigned position = 0; position < request->count; position++)
        if (event_at(groups, position)->cpu != PMUD_ANY_CPU)
            return false;
    return groups->kind == PMUD_HARDWARE && pmud_request_has(request, PMUD_SOFTWARE) &&
           pmud_perf_core_types(groups) == 1 && !request->options.multiplex &&
           !request->options.inherit && !pmud_request_overflows(request);
}

enum pmud_status pmud_perf_lay_out(struct pmud_perf_groups *groups,
                                   const struct pmud_perf_host *host,
                                   const struct pmud_request *request, enum pmud_kind kind)
{
    const struct pmud_options *options = &request->options;
    size_t most = 0;

    *groups = (struct pmud_perf_groups){.host = host, .request = request, .kind = kind};
    groups->has_software = can_take_software(groups) && !pmud_perf_can_read_in_user_space(groups);
    const unsigned core_types = pmud_perf_core_types(groups);
    for (unsigned position = 0; position < request->count; position++)
        most += is_member(groups, position) ? core_types : 0;
    if (most == 0)
        return PMUD_OK;
    groups->counters = calloc(most, sizeof *groups->counters);
    groups->pages = calloc(most, sizeof *groups->pages);
    if (groups->counters == NULL || groups->pages == NULL)
        return pmud_refuse_errno("laying out perf events");

    pmud_perf_arrange(groups, NULL);
    groups->needs_turns = options->multiplex && kind == PMUD_HARDWARE;
    /* A group that is bound to a CPU or a kind of core is rightly off for some of the time. */
    groups->has_timekeeper = !options->multiplex && (options->inherit || options->task != 0) &&
                             kind == PMUD_HARDWARE && core_types == 1 &&
                             groups->counters->group_size == groups->count &&
                             pmud_perf_cpu_of(groups, groups->counters->position) == PMUD_ANY_CPU;
    groups->timed = options->multiplex || groups->has_timekeeper;
    return check_all_placed(groups);
}
