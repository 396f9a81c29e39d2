#include "utils/pmudirect/measure/thread_totals.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/routes/perf/groups.h"
#include "src/routes/perf/open.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/measure/cpu_list.h"

/* The kernel makes each of them again for every new thread. */
#define MOST_SOURCES 2048

struct share {
    pid_t thread;
    size_t serial; /* in a sum, the number of parts */
    uint64_t count, enabled, running;
};

/* One event on one CPU. Only so can an inherited event have a ring. */
struct source {
    unsigned column; /* its term */
    struct share *parts, whole;
    size_t part_count;
};

static struct source *sources; /* in the order of the rings */
static size_t source_count;
static struct rings rings;
static uint64_t last_totals[PMUD_MAX_EVENTS];

static void take_record(void *context, size_t ring, const struct perf_event_header *record)
{
    struct source *source = &sources[ring];
    const uint32_t *ids = (const uint32_t *)(record + 1);
    const uint64_t *words = (const uint64_t *)record + 2;

    (void)context;
    if (record->type != PERF_RECORD_READ)
        return;
    const struct share part = {(pid_t)ids[1], source->part_count, words[0], words[1], words[2]};
    *PUSH(source->parts, source->part_count) = part;
}

/* To switch threads, Linux swaps their counters and then swaps the counts back, in pairs that need
 * not match. PERF_SAMPLE_READ turns that off, and a kernel before 6.12 refuses it. */
static int open_inherited(struct perf_event_attr attr, pid_t task, int cpu, int leader)
{
    attr.inherit = attr.inherit_stat = 1;
    attr.disabled = attr.enable_on_exec = leader < 0;
    attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_READ;
    attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return pmud_perf_open_attr(&attr, task, cpu, leader);
}

static void note_record(void *context, size_t ring, const struct perf_event_header *record)
{
    (void)ring;
    *(bool *)context |= record->type == PERF_RECORD_READ;
}

/* Many kernels take the request for a record at each exit, and write none. */
static bool kernel_reports_exits(void)
{
    const struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .exclude_kernel = 1};
    const int event = open_inherited(attr, 0, next_cpu(online_cpus(), -1), -1);
    bool has_record = false;
    struct rings trial = {.take = note_record, .context = &has_record};

    if (event < 0)
        return false;
    rings_add(&trial, event);
    const pid_t child = rings_start(&trial) == PMUD_OK ? fork() : -1;
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitpid(child, NULL, 0);
    rings_end(&trial);
    return has_record;
}

static bool open_on_cpu(const struct pmud_perf_groups *groups, const unsigned *columns, int cpu)
{
    int leader = -1;

    for (const struct pmud_perf_counter *counter = groups->counters;
         counter < groups->counters + groups->count; counter++) {
        const struct pmud_event *event = groups->request->members[counter->position].event;
        struct perf_event_attr attr;

        pmud_perf_describe(groups->host->cpu, event, PMUD_USER, &attr);
        const int opened =
            source_count < MOST_SOURCES && event->cpu == PMUD_ANY_CPU
                ? open_inherited(attr, groups->task, cpu, counter->group_size > 0 ? -1 : leader)
                : -1;
        if (opened < 0)
            return false;
        leader = counter->group_size > 0 ? opened : leader;
        rings_add(&rings, opened);
        *PUSH(sources, source_count) = (struct source){.column = columns[counter->position]};
    }
    return true;
}

/* In the groups that the perf route would make of them. */
static bool open_kind(const struct counts *counts, enum pmud_kind kind, pid_t command)
{
    const struct pmud_perf_host *host = &counts->target.machine.perf;
    struct pmud_member members[PMUD_MAX_EVENTS];
    unsigned columns[PMUD_MAX_EVENTS];
    struct pmud_request request = {.options = {.domain = PMUD_USER,
                                               .task = command,
                                               .cpu = PMUD_ANY_CPU,
                                               .inherit = true,
                                               .multiplex = kind == PMUD_HARDWARE},
                                   .members = members};
    struct pmud_perf_groups groups;
    const char *cpus = online_cpus();

    request.count = list_members(counts, kind, members, columns);
    if (request.count == 0)
        return true;
    if (kind == PMUD_HARDWARE && (host->core_type_count > 1 || host->kinds != 0))
        return false;
    bool is_open = pmud_perf_lay_out(&groups, host, &request, kind) == PMUD_OK &&
                   pmud_perf_open(&groups, command) == PMUD_OK;
    for (int cpu = -1; is_open && (cpu = next_cpu(cpus, cpu)) >= 0;)
        is_open = open_on_cpu(&groups, columns, cpu);
    pmud_perf_free(&groups);
    return is_open;
}

bool rows_begin(const struct counts *counts, pid_t command)
{
    rings = (struct rings){.take = take_record};
    if (kernel_reports_exits() && open_kind(counts, PMUD_SOFTWARE, command) &&
        open_kind(counts, PMUD_HARDWARE, command) && rings_start(&rings) == PMUD_OK)
        return true;
    rows_free();
    return false;
}

void rows_stop(void)
{
    rings_stop(&rings);
}

/* Each source is enabled all the time, and runs only while the thread is on one of its CPUs. */
static void add_part(struct share *sum, struct share part)
{
    sum->count += part.count;
    sum->enabled = sum->serial++ == 0 ? part.enabled : MIN(sum->enabled, part.enabled);
    sum->running += part.running;
}

static struct reading scaled(struct share sum)
{
    if (sum.running >= sum.enabled)
        return (struct reading){.count = sum.count, .share = 1};
    const double share = (double)sum.running / (double)sum.enabled;
    return (struct reading){.count = share > 0 ? (uint64_t)llround((double)sum.count / share) : 0,
                            .share = share};
}

void rows_read_totals(struct counts *counts)
{
    struct share sums[PMUD_MAX_EVENTS] = {0};
    uint64_t words[3];

    for (size_t n = 0; n < source_count; n++) {
        if (read(rings.all[n].event, words, sizeof words) != sizeof words)
            quit(EXIT_NOT_RUN, "cannot read a perf event: %m");
        sources[n].whole = (struct share){.count = words[0], words[1], words[2]};
        add_part(&sums[sources[n].column], sources[n].whole);
    }
    for (unsigned column = 0; column < counts->term_count; column++) {
        const struct reading total = scaled(sums[column]);

        if (sums[column].serial == 0)
            continue;
        /* A better estimate must not make an interval negative. */
        last_totals[column] = MAX(last_totals[column], total.count);
        counts->totals[column] =
            (struct reading){.count = last_totals[column], .share = total.share};
    }
}

static int compare_ends(pid_t one, size_t one_serial, pid_t other, size_t other_serial)
{
    return one != other ? one - other : (one_serial > other_serial) - (one_serial < other_serial);
}

static int parts_by_id(const void *one, const void *other)
{
    const struct share *a = one, *b = other;

    return compare_ends(a->thread, a->serial, b->thread, b->serial);
}

static int lives_by_id(const void *one, const void *other)
{
    const struct life *a = one, *b = other;

    return compare_ends(a->id, a->serial, b->id, b->serial);
}

/* The command's first thread, and then the others that ended, by id. An id may come twice. */
static struct life *list_lives(const struct history *history, size_t *count)
{
    struct life *lives = allocated(calloc(history->life_count, sizeof *lives));
    const struct life *life;

    *count = 1;
    TAILQ_FOREACH(life, &history->ended, link)
        lives[life->serial == 0 ? 0 : (*count)++] = *life;
    TAILQ_FOREACH(life, &history->running, link)
        if (life->serial == 0)
            lives[0] = *life;
    qsort(lives + 1, *count - 1, sizeof *lives, lives_by_id);
    return lives;
}

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole - MIN(whole, part);
}

/* Adds to each life's sum. The first has no record of its own, and gets what is left. */
static void share_out(struct source *source, const struct life *lives, size_t count,
                      struct share *sums)
{
    struct share rest = source->whole;
    size_t next = 0;

    if (source->part_count > 1)
        qsort(source->parts, source->part_count, sizeof *source->parts, parts_by_id);
    for (size_t i = 1; i <= count; i++) {
        while (i < count && next < source->part_count && source->parts[next].thread < lives[i].id)
            next++;
        if (i < count && (next == source->part_count || source->parts[next].thread != lives[i].id))
            continue;
        const struct share part = i < count ? source->parts[next++] : rest;

        add_part(&sums[i % count], part);
        rest = (struct share){.count = less(rest.count, part.count),
                              .enabled = less(rest.enabled, part.enabled),
                              .running = less(rest.running, part.running)};
    }
}

static struct reading reading_of(const struct share *sum, const struct reading *total)
{
    if (sum->serial == 0 || total->share == 0)
        return (struct reading){0};
    return total->share == 1 ? (struct reading){.count = sum->count, .share = 1} : scaled(*sum);
}

/* False if a thread has no count. */
static bool fill_column(struct counts *counts, unsigned column, const struct life *lives)
{
    struct share *sums = allocated(calloc(counts->thread_count, sizeof *sums));
    bool is_whole = true;

    for (struct source *source = sources; source < sources + source_count; source++)
        if (source->column == column)
            share_out(source, lives, counts->thread_count, sums);
    for (size_t i = 0; i < counts->thread_count; i++) {
        counts->threads[i].readings[column] = reading_of(&sums[i], &counts->totals[column]);
        is_whole &= sums[i].serial > 0;
    }
    free(sums);
    return is_whole;
}

void rows_fill(struct counts *counts, const struct history *history)
{
    size_t count;
    struct life *lives = list_lives(history, &count);
    bool is_whole = TAILQ_EMPTY(&history->running);

    FOR_EACH(life, lives, count)
        add_thread_row(counts, life->first_id, life->name);
    for (unsigned i = 0; i < counts->term_count; i++)
        if (counts->terms[i].outside == NULL)
            is_whole &= fill_column(counts, i, lives);
    const pid_t first = lives[0].first_id;
    free(lives);
    if (rings.has_overflowed || history->rings.has_overflowed)
        add_fault(counts->result,
                  "threads came and went faster than their counts could be read, so the row "
                  "of thread %d holds others' too; the totals are whole",
                  first);
    else if (!is_whole)
        add_notice(counts->result,
                   "the row of thread %d also holds the counts of threads "
                   "that had not ended with the command",
                   first);
}

void rows_free(void)
{
    rings_end(&rings);
    while (source_count > 0)
        free(sources[--source_count].parts);
    free(sources);
    sources = NULL;
    memset(last_totals, 0, sizeof last_totals);
}
