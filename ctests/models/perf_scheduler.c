/* Which of the fake perf events are on counters, and what they count there. */
#include <stddef.h>

#include "ctests/harness.h"
#include "ctests/models/cpus.h"
#include "ctests/models/perf_state.h"

#define FIRST_FIXED_COUNTER 32
#define RDPMC_FIXED BIT(30)

struct placement {
    struct perf_event *events[MAX_PERF_EVENTS];
    int counters[MAX_PERF_EVENTS];
    unsigned count;
};

static uint64_t reserved[MAX_PMUS];
static unsigned rotation;

static uint64_t *reserved_of(const struct perf_pmu *pmu)
{
    size_t i = 0;

    while (i < MAX_PMUS && perf.setup.pmus[i] != pmu)
        i++;
    CHECK(i < MAX_PMUS);
    return &reserved[i];
}

static uint64_t allowed_counters(const struct perf_event *event)
{
    for (const struct constraint *row = event->pmu->constraints; row && row->counters != 0; row++)
        if ((event->selector & row->code_bits) == row->code)
            return row->counters;
    return event->pmu->ordinary_counters;
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each event
static bool assign(struct placement *placement, unsigned next, uint64_t vacant)
{
    if (next == placement->count)
        return true;
    for (uint64_t choices = allowed_counters(placement->events[next]) & vacant; choices != 0;
         choices &= choices - 1) {
        const int counter = __builtin_ctzll(choices);

        if (assign(placement, next + 1, vacant & ~BIT(counter))) {
            placement->counters[next] = counter;
            return true;
        }
    }
    return false;
}

unsigned perf_members(const struct perf_event *leader, struct perf_event **members)
{
    unsigned count = 0;

    for (unsigned i = 0; i < perf.event_count; i++)
        if (perf.events[i]->leader == leader)
            members[count++] = perf.events[i];
    return count;
}

bool perf_is_metric(const struct perf_event *event)
{
    return event->pmu != NULL && event->pmu->has_topdown && (event->selector & 0x80ff) == 0x8000;
}

static bool is_validated(const struct perf_event *event)
{
    return !event->pmu->is_arm || event->state == EVENT_ON || event->attr.enable_on_exec;
}

/* Gives the group's PMU, if it has hardware events. */
static const struct perf_pmu *add_group(struct placement *placement,
                                        const struct perf_event *leader, bool for_validation)
{
    const struct perf_pmu *pmu = NULL;

    for (unsigned i = 0; i < perf.event_count; i++) {
        struct perf_event *event = perf.events[i];

        if (event->leader == leader && event->pmu != NULL &&
            (for_validation ? is_validated(event) : event->state == EVENT_ON)) {
            placement->events[placement->count++] = event;
            pmu = event->pmu;
        }
    }
    return pmu;
}

bool perf_group_fits_alone(const struct perf_event *leader)
{
    struct placement placement = {0};
    const struct perf_pmu *pmu = add_group(&placement, leader, true);

    return pmu == NULL || assign(&placement, 0, pmu->counters);
}

static bool is_here(const struct perf_pmu *pmu)
{
    return pmu->cpus == 0 || (pmu->cpus & BIT(current_cpu())) != 0;
}

static void schedule_group(struct placement *placement, struct perf_event *leader)
{
    struct placement wider = *placement;
    const struct perf_pmu *pmu = add_group(&wider, leader, false);

    /* On another kind of core even a pinned group just waits. */
    if ((leader->cpu >= 0 && leader->cpu != current_cpu()) || (pmu != NULL && !is_here(pmu)))
        return;
    if (pmu != NULL && !assign(&wider, 0, pmu->counters & ~*reserved_of(pmu))) {
        if (leader->attr.pinned)
            leader->state = EVENT_ERROR;
        return;
    }
    *placement = wider;
    for (unsigned i = 0; i < perf.event_count; i++)
        if (perf.events[i]->leader == leader)
            perf.events[i]->is_running = perf.events[i]->state == EVENT_ON;
}

/* A counter starts half its range below zero, and the interrupt at zero puts it back there. */
static int64_t counter_value(const struct perf_event *event)
{
    const uint64_t period = BIT(event->pmu->width - 1) - 1;

    return (int64_t)(event->count % period) - (int64_t)period;
}

static uint32_t rdpmc_index(int counter)
{
    return counter < FIRST_FIXED_COUNTER ? (uint32_t)counter
                                         : RDPMC_FIXED | (uint32_t)(counter - FIRST_FIXED_COUNTER);
}

static void publish(const struct perf_event *event)
{
    struct perf_event_mmap_page *page = event->page;

    if (page == NULL)
        return;
    page->lock += 2;
    page->cap_user_rdpmc = event->pmu != NULL && event->pmu->has_rdpmc && perf.setup.rdpmc != 0;
    page->pmc_width = event->pmu != NULL ? event->pmu->width : 0;
    page->index =
        page->cap_user_rdpmc && event->counter != NO_COUNTER ? rdpmc_index(event->counter) + 1 : 0;
    page->offset = (int64_t)event->count - (page->index != 0 ? counter_value(event) : 0);
    page->time_enabled = event->time_enabled;
    page->time_running = event->time_running;
    /* A page here is always up to date, so its clock has a rate of 0. */
    page->cap_user_time = true;
}

void perf_reschedule(void)
{
    struct placement placement = {0};
    struct perf_event *flexible[MAX_PERF_EVENTS];
    unsigned flexible_count = 0;

    lock_models();
    for (unsigned i = 0; i < perf.event_count; i++) {
        perf.events[i]->is_running = false;
        perf.events[i]->counter = NO_COUNTER;
    }
    for (unsigned i = 0; i < perf.event_count; i++) {
        struct perf_event *event = perf.events[i];

        if (event->leader != event || event->state != EVENT_ON)
            continue;
        if (event->attr.pinned)
            schedule_group(&placement, event);
        else
            flexible[flexible_count++] = event;
    }
    for (unsigned i = 0; i < flexible_count; i++)
        schedule_group(&placement, flexible[(i + rotation) % flexible_count]);
    for (unsigned i = 0; i < placement.count; i++)
        placement.events[i]->counter = placement.counters[i];
    for (unsigned i = 0; i < perf.event_count; i++)
        publish(perf.events[i]);
    unlock_models();
}

void perf_reserve(const struct perf_pmu *pmu, uint64_t counters)
{
    *reserved_of(pmu) = counters;
    perf_reschedule();
}

static uint64_t gain(struct perf_event *event, const struct work *work)
{
    const struct perf_event_attr *attr = &event->attr;

    if (event->pmu == NULL)
        return attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK
                   ? work->cycles
                   : 0;
    if (perf.setup.counts_nothing ||
        (work->level == USER ? attr->exclude_user : attr->exclude_kernel))
        return 0;
    return selected_gain(event->selector, work, &event->was_met);
}

bool perf_pass_time(struct perf_event *event, uint64_t nanoseconds)
{
    const bool is_enabled = event->state == EVENT_ON && event->leader->state == EVENT_ON;

    event->time_enabled += is_enabled ? nanoseconds : 0;
    event->time_running += event->is_running ? nanoseconds : 0;
    publish(event);
    return is_enabled && !event->is_running;
}

void perf_count(const struct work *work)
{
    bool has_waiting = false;

    lock_models();
    perf_reschedule();
    for (unsigned i = 0; i < perf.event_count; i++) {
        struct perf_event *event = perf.events[i];

        if (event->is_running)
            event->count += gain(event, work);
        has_waiting |= perf_pass_time(event, work->cycles);
    }
    rotation += has_waiting;
    perf_reschedule();
    unlock_models();
}

static bool exists_here(uint32_t index)
{
    const unsigned counter = index & RDPMC_FIXED ? FIRST_FIXED_COUNTER + index % 32 : index;

    for (size_t i = 0; i < MAX_PMUS && perf.setup.pmus[i] != NULL; i++)
        if (is_here(perf.setup.pmus[i]) && (perf.setup.pmus[i]->counters & BIT(counter)) != 0)
            return true;
    return false;
}

bool perf_allows_rdpmc(void)
{
    for (unsigned i = 0; i < perf.event_count; i++)
        if (perf.events[i]->page != NULL && perf.events[i]->page->cap_user_rdpmc)
            return true;
    return false;
}

bool perf_rdpmc(uint32_t index, uint64_t *value)
{
    bool is_allowed = false;

    /* What a counter holds that is not the task's. */
    *value = 0x5a5a5a5a;
    for (unsigned i = 0; i < perf.event_count; i++) {
        const struct perf_event *event = perf.events[i];

        if (event->page == NULL || !event->page->cap_user_rdpmc || event->is_closed)
            continue;
        is_allowed = true;
        if (event->page->index != index + 1)
            continue;
        if (!pthread_equal(event->thread, pthread_self()))
            violation("rdpmc is run by another thread than the one that is counted");
        if (perf_is_metric(event))
            violation("rdpmc gives fractions for a top-down metric, not its count");
        *value = (uint64_t)counter_value(event) & LOW_BITS(event->pmu->width);
    }
    if (is_allowed && !exists_here(index))
        violation("rdpmc faults: CPU %d has no counter %#x", current_cpu(), index);
    return is_allowed;
}
