#include "src/routes/perf/multiplexed.h"

#include <stdatomic.h>
#include <string.h>

#include "src/base/log.h"
#include "src/routes/perf/record.h"

/* In nanoseconds. The kernel rotates at least every 10 ms, so an event that has waited this long
 * for each in the set, and for a few more, is not getting turns. */
#define WAIT_PER_EVENT UINT64_C(20000000)
#define WAIT_MARGIN 5
/* In this time the kernel's rotation serves at least this many events. With fewer, those that wait
 * have no room; the few may be on fixed counters. */
#define LONGEST_STANDSTILL UINT64_C(50000000)
#define SERVED_MEANWHILE 5
/* A group's fair share of the time is at least 1 in the number of groups. Other users may take some
 * of that, but one that gets this many times less has been shut out. */
#define SHUT_OUT_FACTOR 4
#define LONGEST_TICK UINT64_C(10000000)
/* Once an event has stayed on for this long, its reads do without the clock again. */
#define STEADY_TIME 500000000

/* By position in the set. */
struct readings {
    uint64_t counts[PMUD_MAX_EVENTS];
    struct pmud_times times[PMUD_MAX_EVENTS];
};

static struct pmud_estimate *estimate_of(const struct pmud_multiplexed *part, unsigned counter)
{
    return &part->estimates[part->groups->counters[counter].position];
}

static uint64_t last_enabled(const struct pmud_estimate *estimate)
{
    return estimate->running + estimate->time_off;
}

static bool take_by_calls(const struct pmud_perf_groups *groups, struct readings *readings)
{
    struct pmud_perf_record record;
    const uint64_t *count = NULL;

    for (unsigned i = 0; i < groups->count; i++, count++) {
        const struct pmud_perf_counter *counter = &groups->counters[i];

        if (counter->record_size > 0)
            count = pmud_perf_read_record(counter, true, &record);
        if (count == NULL)
            return false;
        readings->counts[counter->position] = *count;
        readings->times[counter->position] = pmud_perf_times_of(&record);
    }
    return true;
}

/* The nanoseconds since the kernel wrote the page. */
static uint64_t age_of(const volatile struct perf_event_mmap_page *page)
{
    const unsigned shift = page->time_shift;
    uint64_t ticks = pmud_user_clock();

    if (page->cap_user_time_short)
        ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
    return page->time_offset + (ticks >> shift) * page->time_mult +
           (((ticks & (PMUD_BIT(shift) - 1)) * page->time_mult) >> shift);
}

struct reading {
    uint64_t count;
    struct pmud_times times; /* if it is off the counters, as of when it left them */
    bool is_on;
};

static bool read_page(const struct pmud_perf_groups *groups, unsigned counter, void *thread_pointer,
                      struct reading *reading)
{
    const struct pmud_group_view view = {groups->view.rseq_offset, 1, &groups->pages[counter]};
    const volatile struct perf_event_mmap_page *page = view.pages->page;
    const uint32_t generation = page->lock;

    *reading = (struct reading){
        (uint64_t)page->offset, {page->time_enabled, page->time_running}, page->index != 0};
    if (reading->is_on) {
        if (!page->cap_user_time ||
            pmud_user_read(&view, pmud_zeros, &reading->count, thread_pointer) != PMUD_DONE)
            return false;
        const uint64_t age = age_of(page);
        reading->times.enabled += age;
        reading->times.running += age;
    }
    atomic_signal_fence(memory_order_seq_cst);
    return page->lock == generation;
}

/* Before Linux 5.15, the clock of a page that is off the counters runs on while the thread sleeps.
 * So such events take the time from one that is on. That one also shows that an index of 0 does not
 * mean that user-space reads have been forbidden. */
static bool take_from_pages(const struct pmud_multiplexed *part, void *thread_pointer,
                            struct readings *readings)
{
    const struct pmud_perf_groups *groups = part->groups;
    bool is_on[PMUD_MAX_EVENTS], has_clock = false;
    uint64_t elapsed = 0;

    for (unsigned i = 0; i < groups->count; i++) {
        const unsigned position = groups->counters[i].position;
        struct reading reading;

        if (!read_page(groups, i, thread_pointer, &reading))
            return false;
        readings->counts[position] = reading.count;
        readings->times[position] = reading.times;
        is_on[i] = reading.is_on;
        if (reading.is_on && !has_clock)
            elapsed = reading.times.enabled - last_enabled(estimate_of(part, i));
        has_clock |= reading.is_on;
    }
    for (unsigned i = 0; i < groups->count; i++)
        if (!is_on[i])
            readings->times[groups->counters[i].position].enabled =
                last_enabled(estimate_of(part, i)) + elapsed;
    return has_clock;
}

/* For any set, and with the cause of a failure. */
static enum pmud_status take_slowly(const struct pmud_multiplexed *part, struct readings *readings)
{
    struct pmud_perf_groups *groups = part->groups;

    memset(readings->counts, 0, groups->request->count * sizeof *readings->counts);
    memset(readings->times, 0, groups->request->count * sizeof *readings->times);
    const enum pmud_status status = pmud_perf_read(groups, NULL, readings->counts, readings->times);
    for (unsigned i = 0; i < groups->count; i++) {
        const unsigned position = groups->counters[i].position;
        struct pmud_times *times = &readings->times[position];

        if (!groups->counters[i].is_always_on)
            continue;
        /* While the kernel has evicted it, it gives no reading and its clock stands still. It is
         * enabled before the first group and read after it, so otherwise it is never behind. */
        const uint64_t clock = readings->times[groups->counters->position].enabled;
        if (times->enabled == 0) {
            readings->counts[position] = part->estimates[position].count;
            times->running = part->estimates[position].running;
        }
        times->enabled = clock > times->enabled ? clock : times->enabled;
    }
    return status;
}

static bool is_overdue(const struct pmud_perf_groups *groups, const struct pmud_estimate *estimate)
{
    return estimate->waited > WAIT_PER_EVENT * (groups->count + WAIT_MARGIN);
}

/* A monitor came in mid-stretch, and the turns before that say little of the rest. */
static PMUD_COLD bool was_shut_out(const struct pmud_perf_groups *groups, uint64_t on, uint64_t off)
{
    uint64_t turns = 0;

    for (unsigned i = 0; i < groups->count; i += groups->counters[i].group_size)
        turns++;
    return groups->may_separate && off > turns * (SHUT_OUT_FACTOR * on + LONGEST_TICK);
}

enum trouble {
    NO_ESTIMATE = 1,
    CROWDED = 2, /* smaller groups might get the turns that these do not */
};

static void put_served_first(const struct pmud_multiplexed *part, const struct readings *readings,
                             uint16_t *order)
{
    const struct pmud_perf_groups *groups = part->groups;

    for (unsigned i = 0, first = 0, last = groups->count; i < groups->count; i++) {
        const bool had_turn =
            pmud_had_turn(estimate_of(part, i), readings->times[groups->counters[i].position]);

        order[had_turn ? first++ : --last] = (uint16_t)i;
    }
}

/* Ends a stretch, and gives the troubles that it shows. */
static unsigned account(const struct pmud_multiplexed *part, const struct readings *readings,
                        const uint64_t *baseline, uint64_t *out)
{
    const struct pmud_perf_groups *groups = part->groups;
    unsigned troubles = 0;
    unsigned served = 0, waiting = 0;
    bool is_rotating = false;
    uint16_t order[PMUD_MAX_EVENTS * PMUD_MAX_CORE_TYPES];
    double activity = 1;

    put_served_first(part, readings, order);
    for (unsigned n = 0; n < groups->count; n++) {
        const unsigned i = order[n], position = groups->counters[i].position;
        struct pmud_estimate *estimate = &part->estimates[position];
        const uint64_t on = estimate->on, off = estimate->off;

        out[position] = pmud_estimate_update(estimate, readings->counts[position],
                                             readings->times[position], &activity) -
                        baseline[position];
        if (estimate->off - off > LONGEST_TICK)
            estimate->was_shut_out |= was_shut_out(groups, estimate->on - on, estimate->off - off);
        if (estimate->was_shut_out)
            troubles |= NO_ESTIMATE | CROWDED;
        if (pmud_estimate_is_missing(estimate))
            troubles |= NO_ESTIMATE;
        if (estimate->waited < PMUD_LONG_REGION)
            is_rotating |= !groups->counters[i].is_always_on;
        else if (is_overdue(groups, estimate))
            troubles |= NO_ESTIMATE | CROWDED;
        else if (groups->counters[i].is_always_on)
            troubles |= CROWDED;
        if (estimate->waited < LONGEST_STANDSTILL)
            served++;
        else
            waiting++;
    }
    troubles |= is_rotating ? 0 : CROWDED;
    if (waiting > 0 && served < SERVED_MEANWHILE)
        troubles |= NO_ESTIMATE | CROWDED;
    return groups->may_separate ? troubles : troubles & NO_ESTIMATE;
}

static void skip(const struct pmud_multiplexed *part, const struct readings *readings,
                 uint64_t *out)
{
    for (unsigned i = 0; i < part->groups->count; i++) {
        const unsigned position = part->groups->counters[i].position;

        out[position] = pmud_estimate_skip(&part->estimates[position], readings->counts[position],
                                           readings->times[position]);
    }
}

static void begin_region(const struct pmud_multiplexed *part, bool is_start)
{
    bool was_refused = false;

    for (unsigned i = 0; i < part->groups->count; i++)
        was_refused |= pmud_estimate_is_missing(estimate_of(part, i));
    for (unsigned i = 0; i < part->groups->count; i++) {
        struct pmud_estimate *estimate = estimate_of(part, i);

        pmud_estimate_begin_region(estimate, was_refused);
        estimate->was_shut_out = false;
        if (is_start)
            estimate->on = estimate->off = 0;
    }
}

static PMUD_NOINLINE int read_in_turns(const void *source, const uint64_t *baseline, uint64_t *out,
                                       void *thread_pointer)
{
    const struct pmud_multiplexed *part = source;
    struct readings readings;

    if (!(part->groups->is_mapped && take_from_pages(part, thread_pointer, &readings)) &&
        !take_by_calls(part->groups, &readings))
        return PMUD_NO_ACCESS;
    if (account(part, &readings, baseline, out) != 0)
        return PMUD_LATE;
    /* A reading with no baseline is to be the next one. */
    if (baseline == pmud_zeros)
        begin_region(part, false);
    return PMUD_DONE;
}

/* While all the events stay on their counters, a read needs no clock. */
static int read_pages(const void *source, const uint64_t *baseline, uint64_t *out,
                      void *thread_pointer)
{
    const struct pmud_multiplexed *part = source;
    const struct pmud_perf_groups *groups = part->groups;
    uint64_t counts[PMUD_MAX_EVENTS];

    if (!groups->is_mapped ||
        pmud_user_read(&groups->view, pmud_zeros, counts, thread_pointer) != PMUD_DONE)
        return read_in_turns(part, baseline, out, thread_pointer);
    for (unsigned i = 0; i < groups->count; i++) {
        const volatile struct perf_event_mmap_page *page = groups->pages[i].page;
        const unsigned position = groups->counters[i].position;
        const struct pmud_estimate *estimate = &part->estimates[position];

        if (page->time_enabled - page->time_running != estimate->time_off ||
            (estimate->off != 0 && estimate->stayed < STEADY_TIME))
            return read_in_turns(part, baseline, out, thread_pointer);
        out[position] = counts[i] + estimate->offset - baseline[position];
    }
    return PMUD_DONE;
}

static int read_quickly(const void *source, const uint64_t *baseline, uint64_t *out,
                        void *thread_pointer)
{
    const struct pmud_multiplexed *part = source;

    part->groups->reads_under_way++;
    const int result = read_pages(part, baseline, out, thread_pointer);
    part->groups->reads_under_way--;
    return result;
}

static int start_by_calls(const void *source, const uint64_t *baseline, uint64_t *out,
                          void *thread_pointer)
{
    const struct pmud_multiplexed *part = source;
    struct readings readings;

    (void)baseline;
    (void)thread_pointer;
    if (!pmud_descriptor_is_ours(&part->groups->counters->descriptor) ||
        !take_by_calls(part->groups, &readings))
        return PMUD_NO_ACCESS;
    skip(part, &readings, out);
    begin_region(part, true);
    return PMUD_DONE;
}

/* The estimates go on from where they are. */
static PMUD_COLD enum pmud_status separate(const struct pmud_multiplexed *part)
{
    uint64_t counts[PMUD_MAX_EVENTS];
    struct readings readings;
    enum pmud_status status = pmud_perf_separate(part->groups);

    pmud_explain("each event now takes its turns alone, since other users have taken counters");
    if (status == PMUD_OK)
        status = take_slowly(part, &readings);
    if (status != PMUD_OK)
        return status;
    skip(part, &readings, counts);
    for (unsigned i = 0; i < part->groups->count; i++) {
        estimate_of(part, i)->waited = 0;
        estimate_of(part, i)->was_shut_out = false;
    }
    return PMUD_OK;
}

enum pmud_status pmud_multiplexed_start(const struct pmud_multiplexed *part)
{
    uint64_t counts[PMUD_MAX_EVENTS];
    struct readings readings;
    const enum pmud_status status = take_slowly(part, &readings);
    bool is_crowded = false;

    if (status != PMUD_OK)
        return status;
    skip(part, &readings, counts);
    begin_region(part, true);
    /* Each new group was the first in line when it was enabled, so one that has not run is shut
     * out. */
    for (unsigned i = 0; i < part->groups->count; i++)
        is_crowded |= estimate_of(part, i)->running == 0 && estimate_of(part, i)->time_off > 0;
    return is_crowded && part->groups->may_separate ? separate(part) : PMUD_OK;
}

static PMUD_COLD enum pmud_status refuse_no_estimate(const struct pmud_multiplexed *part)
{
    for (unsigned i = 0; i < part->groups->count; i++)
        if (estimate_of(part, i)->waited >= LONGEST_STANDSTILL ||
            estimate_of(part, i)->was_shut_out)
            return pmud_refuse(PMUD_NO_COUNTER,
                               "a multiplexed event gets no turn, since other events hold the "
                               "counters" PMUD_FIX "end the other measurement");
    return pmud_refuse_missing_estimate();
}

enum pmud_status pmud_multiplexed_read(const struct pmud_multiplexed *part, enum pmud_moment moment,
                                       void *thread_pointer, uint64_t *counts)
{
    const bool is_start = moment == PMUD_AT_WARM_START;
    struct readings readings;
    enum pmud_status status = PMUD_OK;
    unsigned troubles = 0;

    part->groups->reads_under_way++;
    if (is_start || !part->groups->is_mapped || thread_pointer == NULL ||
        !take_from_pages(part, thread_pointer, &readings))
        status = take_slowly(part, &readings);
    part->groups->reads_under_way--;
    if (status != PMUD_OK)
        return status;
    if (is_start)
        skip(part, &readings, counts);
    else
        troubles = account(part, &readings, pmud_zeros, counts);
    if (moment != PMUD_AT_END)
        begin_region(part, is_start);
    else if ((troubles & NO_ESTIMATE) != 0)
        status = refuse_no_estimate(part);
    /* Neither another thread nor a signal handler may unmap pages that are being read. */
    if ((troubles & CROWDED) != 0 && thread_pointer != NULL && part->groups->reads_under_way == 0 &&
        separate(part) != PMUD_OK)
        return PMUD_LOST;
    return status;
}

struct pmud_reader pmud_multiplexed_reader(const struct pmud_multiplexed *part)
{
    const struct pmud_perf_groups *groups = part->groups;

    /* A set on other tasks keeps to the full read, which sees their evicted groups. */
    if (groups->count != groups->request->count || !pmud_request_counts_caller(groups->request) ||
        (groups->kind == PMUD_HARDWARE && groups->host->core_type_count > 1))
        return (struct pmud_reader){0};
    return (struct pmud_reader){read_quickly, start_by_calls, part};
}
