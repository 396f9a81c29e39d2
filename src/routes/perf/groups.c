#include "src/routes/perf/groups.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/files.h"
#include "src/base/log.h"
#include "src/catalog/selector.h"
#include "src/routes/guard.h"
#include "src/routes/perf/arrangement.h"
#include "src/routes/perf/open.h"
#include "src/routes/perf/overflow.h"
#include "src/routes/perf/timekeeper.h"
#include "src/routes/turns.h"

void pmud_perf_free(struct pmud_perf_groups *groups)
{
    pmud_perf_close(groups);
    free(groups->counters);
    free(groups->pages);
    *groups = (struct pmud_perf_groups){0};
}

/* The kernel gives one error for a bad event and for a full group: the event alone tells which. */
static enum pmud_status explain_open(const struct pmud_perf_groups *groups,
                                     struct perf_event_attr *attr, int cpu, bool follows)
{
    if (follows && (errno == EINVAL || errno == ENOSPC)) {
        attr->disabled = 1;
        int alone = pmud_perf_open_attr(attr, groups->task, cpu, -1);

        if (alone >= 0) {
            pmud_close(&alone);
            return pmud_perf_refuse_no_room(groups->host);
        }
    }
    return pmud_perf_refusal(groups->host, attr, groups->task);
}

static bool holds_leaders(const struct pmud_perf_groups *groups)
{
    for (unsigned i = 0; i < groups->count; i += groups->counters[i].group_size)
        if (!pmud_descriptor_is_ours(&groups->counters[i].descriptor))
            return false;
    return true;
}

static enum pmud_status open_counter(struct pmud_perf_groups *groups,
                                     struct pmud_perf_counter *counter, int leader)
{
    const struct pmud_options *options = &groups->request->options;
    const struct pmud_member *member = &groups->request->members[counter->position];
    const int cpu = pmud_perf_cpu_of(groups, counter->position);
    struct perf_event_attr attr = {0};

    pmud_perf_describe_member(groups, counter->position, counter->core_type, &attr);
    /* A group's record costs the kernel an allocation. */
    attr.read_format = counter->record_size == 1 ? PERF_FORMAT_ID : PERF_FORMAT_GROUP;
    if (groups->timed)
        attr.read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.disabled = leader < 0;
    /* A pinned group is never rotated out: it counts all the time, or reads fail. */
    attr.pinned = leader < 0 && (!groups->timed || groups->has_timekeeper || counter->is_always_on);
    /* Without this, Arm's driver leaves a disabled leader out when it checks that a group fits,
     * and no trial here can stand in for another kind of core. An exec closes the event anyway. */
    attr.enable_on_exec = leader < 0 && groups->host->core_type_count > 1 && options->task == 0 &&
                          !options->whole_cpu && !options->inherit;
    attr.exclusive = attr.exclusive && leader < 0;
    attr.inherit = options->inherit;
    pmud_perf_describe_period(member->event, member->period, &attr);
    if (groups->view.pages != NULL)
        attr.config1 |= pmud_user_read_request;

    const int opened = pmud_perf_open_attr(&attr, groups->task, cpu, leader);
    if (opened < 0)
        return explain_open(groups, &attr, cpu, leader >= 0);
    if (!pmud_descriptor_keep(&counter->descriptor, opened))
        return pmud_refuse_errno("keeping a perf event");
    if (counter->record_size == 1 &&
        ioctl(counter->descriptor.number, PERF_EVENT_IOC_ID, &counter->id) != 0)
        return pmud_refuse_errno("identifying a perf event");
    return attr.sample_period != 0 ? pmud_perf_direct_signal(groups, counter) : PMUD_OK;
}

static void describe_cycles(const struct pmud_perf_groups *groups, unsigned core_type,
                            struct perf_event_attr *attr)
{
    const struct pmud_event cycles = {
        .kind = PMUD_HARDWARE,
        .perf = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}};

    pmud_perf_describe(groups->host->cpu, &cycles, PMUD_USER, attr);
    pmud_perf_aim(groups->host, core_type, &cycles, attr);
    attr->inherit = groups->request->options.inherit;
}

static enum pmud_status open_counters(struct pmud_perf_groups *groups, pid_t owner, bool user_reads)
{
    const struct pmud_options *options = &groups->request->options;
    enum pmud_status status = PMUD_OK;
    int leader = -1;

    groups->task = options->whole_cpu ? PMUD_EVERY_TASK : options->task ? options->task : owner;
    groups->view = (struct pmud_group_view){.count = groups->count};
    if (user_reads)
        groups->view.pages = groups->pages;
    groups->time_short = 0;
    groups->is_open = true;
    for (unsigned i = 0; i < groups->count && status == PMUD_OK; i++) {
        struct pmud_perf_counter *counter = &groups->counters[i];

        status = open_counter(groups, counter, counter->group_size > 0 ? -1 : leader);
        if (counter->group_size > 0)
            leader = counter->descriptor.number;
    }
    if (status == PMUD_OK && groups->has_timekeeper) {
        struct perf_event_attr cycles;

        describe_cycles(groups, 0, &cycles);
        status = pmud_timekeeper_open(groups, cycles);
    }
    if (status != PMUD_OK)
        pmud_perf_close(groups);
    return status;
}

/* By a trial on this thread, or on the set's CPU: the kernel accepts a group that never finds room.
 * The trial is not pinned, so that it yields to the same users as the set will. */
static bool fits_at_once(struct pmud_member *members, unsigned count, const void *context)
{
    const struct pmud_perf_groups *groups = context;
    const struct pmud_options *options = &groups->request->options;
    const struct pmud_request request = {
        .options = {.domain = options->domain,
                    .cpu = options->whole_cpu ? options->cpu : PMUD_ANY_CPU,
                    .whole_cpu = options->whole_cpu},
        .count = count,
        .members = members};
    struct pmud_perf_groups trial;
    bool fits = pmud_perf_lay_out(&trial, groups->host, &request, PMUD_HARDWARE) == PMUD_OK;

    trial.timed = pmud_perf_core_types(groups) == 1;
    fits = fits && open_counters(&trial, 0, false) == PMUD_OK &&
           pmud_perf_check_beside_watchdog(&trial) == PMUD_OK &&
           pmud_perf_check_room(&trial) == PMUD_OK;
    pmud_perf_free(&trial);
    return fits;
}

/* To open them anew would lose other tasks' children, and the periods of overflow. */
static bool may_separate(const struct pmud_perf_groups *groups)
{
    bool has_large = false;

    for (unsigned i = 0; i < groups->count; i++)
        has_large |= groups->counters[i].group_size > 1 || groups->counters[i].is_always_on;
    return has_large && pmud_perf_core_types(groups) == 1 &&
           pmud_request_counts_caller(groups->request) && !pmud_request_overflows(groups->request);
}

enum pmud_status pmud_perf_open(struct pmud_perf_groups *groups, pid_t owner)
{
    uint8_t turns[PMUD_MAX_EVENTS];

    if (groups->is_open && holds_leaders(groups))
        return PMUD_OK;
    pmud_perf_close(groups);
    if (groups->needs_turns) {
        groups->needs_turns = false;
        pmud_plan_turns(groups->request, groups->host->cpu, fits_at_once, groups, turns);
        pmud_perf_arrange(groups, turns);
        groups->may_separate = may_separate(groups);
    }
    return open_counters(groups, owner, pmud_perf_can_read_in_user_space(groups));
}

enum pmud_status pmud_perf_separate(struct pmud_perf_groups *groups)
{
    uint8_t turns[PMUD_MAX_EVENTS];

    pmud_perf_close(groups);
    groups->may_separate = false;
    pmud_separate_turns(groups->request, turns);
    pmud_perf_arrange(groups, turns);
    enum pmud_status status = pmud_perf_open(groups, groups->task);
    if (status == PMUD_OK)
        status = pmud_perf_enable(groups);
    if (status == PMUD_OK)
        pmud_perf_map(groups);
    return status;
}

static void unmap(struct pmud_perf_groups *groups)
{
    groups->is_mapped = false;
    groups->view.pages = NULL;
    for (unsigned i = 0; i < groups->count; i++) {
        if (groups->pages[i].page != NULL)
            munmap((void *)groups->pages[i].page, (size_t)getpagesize());
        groups->pages[i].page = NULL;
    }
}

static bool map_page(struct pmud_page_view *view, int descriptor)
{
    void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, descriptor, 0);

    if (page == MAP_FAILED) {
        pmud_explain("cannot map a perf event's page (%m)" PMUD_FIX
                     "raise ulimit -l, or kernel.perf_event_mlock_kb");
        return false;
    }
    view->page = page;
    view->unused_bits = 64UL - view->page->pmc_width;
    return view->page->cap_user_rdpmc && view->unused_bits < 64;
}

bool pmud_perf_map(struct pmud_perf_groups *groups)
{
    if (groups->is_mapped || groups->view.pages == NULL)
        return groups->is_mapped;
    bool mapped = pmud_guard_install(groups->task, &groups->view.rseq_offset) == PMUD_OK;

    for (unsigned i = 0; i < groups->count && mapped; i++)
        mapped =
            map_page(&groups->pages[i], pmud_descriptor_checked(&groups->counters[i].descriptor));
    if (!mapped)
        unmap(groups);
    return groups->is_mapped = mapped;
}

void pmud_perf_close(struct pmud_perf_groups *groups)
{
    if (!groups->is_open)
        return;
    unmap(groups);
    pmud_descriptor_close(&groups->timekeeper.descriptor);
    /* Followers first: without their leader they would each start to count alone. */
    for (unsigned i = groups->count; i-- > 0;)
        pmud_descriptor_close(&groups->counters[i].descriptor);
    groups->is_open = groups->is_enabled = false;
}

void pmud_perf_disown(struct pmud_perf_groups *groups)
{
    for (unsigned i = 0; i < groups->count; i++)
        groups->pages[i].page = NULL;
    pmud_perf_close(groups);
}

enum pmud_status pmud_perf_enable(struct pmud_perf_groups *groups)
{
    if (groups->is_enabled)
        return PMUD_OK;
    groups->is_enabled = true;
    /* From the last, which src/routes/perf/multiplexed.c relies on. */
    for (unsigned i = groups->count; i-- > 0;)
        if (groups->counters[i].group_size > 0 &&
            ioctl(groups->counters[i].descriptor.number, PERF_EVENT_IOC_ENABLE, 0) != 0)
            return pmud_refuse_errno("enabling a perf event");
    return groups->has_timekeeper ? pmud_timekeeper_start(groups) : PMUD_OK;
}

static bool disable(const struct pmud_perf_counter *leader)
{
    return ioctl(pmud_descriptor_checked(&leader->descriptor), PERF_EVENT_IOC_DISABLE, 0) == 0;
}

void pmud_perf_disable(struct pmud_perf_groups *groups)
{
    if (!groups->is_enabled)
        return;
    groups->is_enabled = false;
    bool is_held = !groups->has_timekeeper || disable(&groups->timekeeper);
    for (unsigned i = 0; i < groups->count && is_held; i += groups->counters[i].group_size)
        is_held = disable(&groups->counters[i]);
    if (!is_held)
        pmud_perf_close(groups);
}

enum pmud_status pmud_perf_check_room(struct pmud_perf_groups *groups)
{
    /* On these chips one event that opens also fits, and other users matter only at the start. */
    if (groups->count == 1 && !groups->host->watchdog &&
        groups->host->cpu->chip->interface != PMUD_INTERFACE_OTHER)
        return PMUD_OK;
    uint64_t values[PMUD_MAX_EVENTS] = {0};
    enum pmud_status status = pmud_perf_enable(groups);

    if (status == PMUD_OK)
        status = pmud_perf_read(groups, NULL, values, NULL);
    pmud_perf_disable(groups);
    return status == PMUD_LOST ? pmud_perf_refuse_no_room(groups->host) : status;
}

static bool has_room_for_cycles(const struct pmud_perf_groups *groups,
                                const struct pmud_perf_counter *leader)
{
    struct perf_event_attr attr;

    describe_cycles(groups, leader->core_type, &attr);
    int descriptor = pmud_perf_open_attr(
        &attr, groups->task, pmud_perf_cpu_of(groups, leader->position), leader->descriptor.number);
    const bool is_full = descriptor < 0 && (errno == EINVAL || errno == ENOSPC);

    pmud_close(&descriptor);
    return !is_full;
}

enum pmud_status pmud_perf_check_beside_watchdog(const struct pmud_perf_groups *groups)
{
    /* It counts cycles. Arm's driver would pass this group, so there only a run can tell. */
    if (!groups->host->watchdog || !pmud_has_x86_selectors(groups->host->cpu))
        return PMUD_OK;
    for (unsigned i = 0; i < groups->count; i += groups->counters[i].group_size)
        if (!has_room_for_cycles(groups, &groups->counters[i]))
            return pmud_perf_refuse_no_room(groups->host);
    return PMUD_OK;
}
