#include "utils/pmudirect/measure/event_sets.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "src/base/files.h"

#define KINDS 2

struct meter {
    /* By enum pmud_kind. Software events are apart, since they never need to take turns. */
    struct pmud_set sets[KINDS];
    struct pmud_set clock; /* its task's time, if the hardware events are multiplexed */
    pid_t task;
    size_t row; /* in counts->threads */
    LIST_ENTRY(meter) link;
};

static enum pmud_status try_to_start(struct pmud_set *set, const struct counts *counts,
                                     enum pmud_kind kind, struct pmud_options options)
{
    struct pmud_member members[PMUD_MAX_EVENTS];
    const unsigned count = list_members(counts, kind, members, (unsigned[PMUD_MAX_EVENTS]){0});

    if (count == 0)
        return PMUD_OK;
    const enum pmud_status status =
        pmud_set_configure(set, &(struct pmud_request){options, count, members});
    return status == PMUD_OK ? pmud_set_start_cold(set, false) : status;
}

/* Time off the counters is scaled. For these events, it may only be time on another CPU. */
static bool is_bound_to_cpus(const struct counts *counts)
{
    bool is_bound = counts->target.machine.cpu.hybrid;

    FOR_EACH_TERM(term, counts)
        is_bound |= is_on_cores(counts, term, PMUD_HARDWARE) && term->event.cpu != PMUD_ANY_CPU;
    return is_bound;
}

/* Without perf, the counters of the CPU that we share with the command are all that there is. */
static enum pmud_status start_hardware(struct meters *meters, struct pmud_set *set,
                                       struct pmud_options options)
{
    const struct pmud_machine *machine = &meters->counts->target.machine;

    if (machine->cpu.no_privilege_filter)
        options.domain |= PMUD_KERNEL;
    if (!pmud_has_perf_hardware(machine)) {
        options.task = 0;
        options.inherit = false;
        options.whole_cpu = true;
        options.cpu = sched_getcpu();
        return try_to_start(set, meters->counts, PMUD_HARDWARE, options);
    }
    /* Otherwise even events that fit are multiplexed, since a monitor may take counters later. */
    if (is_bound_to_cpus(meters->counts)) {
        const enum pmud_status status = try_to_start(set, meters->counts, PMUD_HARDWARE, options);

        if (status != PMUD_NO_COUNTER && status != PMUD_BUSY && status != PMUD_WATCHDOG)
            return status;
    }
    options.multiplex = true;
    return try_to_start(set, meters->counts, PMUD_HARDWARE, options);
}

static enum pmud_status start_clock(struct meter *meter, struct pmud_options options)
{
    static const struct pmud_event task_clock = {
        .kind = PMUD_SOFTWARE,
        .cpu = PMUD_ANY_CPU,
        .perf = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK}};
    struct pmud_member member = {.event = &task_clock};
    const enum pmud_status status =
        pmud_set_configure(&meter->clock, &(struct pmud_request){options, 1, &member});

    return status == PMUD_OK ? pmud_set_start_cold(&meter->clock, false) : status;
}

static void destroy(struct meter *meter)
{
    pmud_set_clear(&meter->clock);
    for (unsigned kind = 0; kind < KINDS; kind++)
        pmud_set_clear(&meter->sets[kind]);
    free(meter);
}

enum pmud_status meters_add(struct meters *meters, pid_t task, int cpu, bool inherit)
{
    const struct pmud_options options = {
        .domain = PMUD_USER, .task = task, .cpu = cpu, .whole_cpu = task == 0, .inherit = inherit};
    struct meter *meter = allocated(calloc(1, sizeof *meter));
    enum pmud_status status =
        try_to_start(&meter->sets[PMUD_SOFTWARE], meters->counts, PMUD_SOFTWARE, options);

    if (status == PMUD_OK)
        status = start_hardware(meters, &meter->sets[PMUD_HARDWARE], options);
    if (status == PMUD_OK && meter->sets[PMUD_HARDWARE].state != PMUD_SET_EMPTY &&
        pmud_set_request(&meter->sets[PMUD_HARDWARE])->options.multiplex)
        status = start_clock(meter, options);
    if (status != PMUD_OK) {
        destroy(meter);
        return status;
    }
    LIST_INSERT_HEAD(&meters->open, meter, link);
    meter->row = meters->counts->thread_count;
    if (meters->keeps_threads)
        add_thread_row(meters->counts, task, "");
    meters_rename(meters, meter, task);
    return PMUD_OK;
}

struct meter *meters_find(const struct meters *meters, pid_t task)
{
    struct meter *meter;

    LIST_FOREACH(meter, &meters->open, link)
        if (meter->task == task)
            break;
    return meter;
}

void meters_rename(const struct meters *meters, struct meter *meter, pid_t task)
{
    char name[THREAD_NAME_SIZE];

    meter->task = task;
    if (meters->keeps_threads && pmud_read_text(name, sizeof name, "/proc/%d/comm", task))
        memcpy(meters->counts->threads[meter->row].name, name, sizeof name);
}

static bool check_for_loss(struct meters *meters, unsigned kind, enum pmud_status status)
{
    /* An event that has had no turn shows in its share. */
    if (status == PMUD_NO_COUNTER)
        return true;
    meters->is_lost[kind] |= status != PMUD_OK;
    if (status != PMUD_OK && meters->loss == NULL)
        meters->loss = intern(pmud_last_refusal()->text);
    return status == PMUD_OK;
}

static void add_size(struct size *sum, struct size size)
{
    sum->time += size.time;
    sum->work += size.work;
}

static void add_reading(struct sum *sum, struct reading reading, struct size size, bool is_brief)
{
    add_size(reading.share > 0 ? &sum->served : &sum->unserved, size);
    if (reading.share == 0)
        return;
    sum->count += reading.count;
    sum->seen += (double)reading.count * reading.share;
    sum->share = MAX(sum->share, reading.share);
    if (is_brief) {
        add_size(&sum->brief, size);
        sum->brief_count += reading.count;
    }
}

/* The position of the term that measures a task's work, or -1. */
static int work_term(const struct counts *counts)
{
    static const char *const names[] = {"PAPI_TOT_INS", "instructions", "PAPI_TOT_CYC", "cycles"};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const struct quantity *quantity = counts_find(counts, names[i]);

        if (quantity != NULL)
            return quantity->positions[0];
    }
    return -1;
}

/* True if some event had no turn. */
static bool add_to_sums(struct meters *meters, struct meter *meter, struct sum *sums)
{
    const struct counts *counts = meters->counts;
    const int work = work_term(counts);
    struct reading readings[PMUD_MAX_EVENTS];
    bool is_read[PMUD_MAX_EVENTS] = {false}, is_brief = false;
    struct size size = {0};

    for (unsigned kind = 0; kind < KINDS; kind++) {
        struct pmud_set *set = &meter->sets[kind];

        if (set->state == PMUD_SET_EMPTY || !check_for_loss(meters, kind, pmud_set_read(set)))
            continue;
        for (unsigned i = 0, position = 0; i < counts->term_count; i++) {
            if (!is_on_cores(counts, &counts->terms[i], kind))
                continue;
            readings[i] = (struct reading){.count = set->totals[position],
                                           .share = pmud_set_share_counted(set, position)};
            position++;
            is_read[i] = true;
            is_brief |= readings[i].share == 0;
        }
    }
    if (meter->clock.state != PMUD_SET_EMPTY &&
        check_for_loss(meters, PMUD_HARDWARE, pmud_set_read(&meter->clock)))
        size.time = (double)meter->clock.totals[0];
    if (work >= 0 && is_read[work])
        size.work = (double)readings[work].count;
    for (unsigned i = 0; i < counts->term_count; i++) {
        if (!is_read[i])
            continue;
        add_reading(&sums[i], readings[i], size, is_brief);
        if (meters->keeps_threads)
            counts->threads[meter->row].readings[i] = readings[i];
    }
    return is_brief;
}

/* A task on which the event had no turn is taken to be like the other brief ones, or else like all
 * the rest. Work is the better measure, since time includes the kernel's. */
static uint64_t total_of(const struct sum *sum, bool by_work)
{
    const bool has_brief = sum->brief.time > 0;
    const struct size *like = has_brief ? &sum->brief : &sum->served;
    const double count = (double)(has_brief ? sum->brief_count : sum->count);

    if (by_work && like->work > 0)
        return sum->count + (uint64_t)(count * sum->unserved.work / like->work);
    return sum->count + (like->time > 0 ? (uint64_t)(count * sum->unserved.time / like->time) : 0);
}

void meters_close(struct meters *meters, struct meter *meter)
{
    meters->unserved += add_to_sums(meters, meter, meters->of_closed);
    LIST_REMOVE(meter, link);
    destroy(meter);
}

void meters_close_all(struct meters *meters)
{
    for (struct meter *meter = LIST_FIRST(&meters->open), *next; meter != NULL; meter = next) {
        next = LIST_NEXT(meter, link);
        meters_rename(meters, meter, meter->task);
        meters_close(meters, meter);
    }
}

void meters_discard(struct meters *meters)
{
    meters_close_all(meters);
    clear_thread_rows(meters->counts);
    *meters = (struct meters){.counts = meters->counts, .keeps_threads = meters->keeps_threads};
}

void meters_reset(struct meters *meters)
{
    struct meter *meter;

    LIST_FOREACH(meter, &meters->open, link)
        for (unsigned kind = 0; kind < KINDS; kind++)
            if (meter->sets[kind].state != PMUD_SET_EMPTY)
                check_for_loss(meters, kind, pmud_set_reset(&meter->sets[kind]));
}

void meters_read(struct meters *meters)
{
    struct counts *counts = meters->counts;
    struct sum sums[PMUD_MAX_EVENTS];
    struct meter *meter;

    memcpy(sums, meters->of_closed, sizeof sums);
    LIST_FOREACH(meter, &meters->open, link)
        add_to_sums(meters, meter, sums);
    const int work = work_term(counts);
    const bool knows_work = work >= 0 && sums[work].unserved.time == 0;
    for (unsigned i = 0; i < counts->term_count; i++) {
        const struct term *term = &counts->terms[i];
        struct reading *total = &counts->totals[i];

        if (!is_on_cores(counts, term, term->event.kind))
            continue;
        /* A better estimate must not make an interval negative. */
        total->count = meters->given[i] = MAX(meters->given[i], total_of(&sums[i], knows_work));
        total->share = meters->is_lost[term->event.kind] ? 0
                       : total->count > 0                ? sums[i].seen / (double)total->count
                                                         : sums[i].share;
        /* The sum of doubles may fall a hair short. */
        if (total->share > 1 - 1e-12)
            total->share = 1;
    }
}
