#include "utils/pmudirect/measure/history.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "src/base/files.h"
#include "src/routes/perf/open.h"
#include "utils/pmudirect/measure/cpu_list.h"

#define MOST_EVENTS 16384

struct happening {
    uint64_t time;
    uint32_t type;
    bool is_exec;
    pid_t process, thread, creator;
    char name[THREAD_NAME_SIZE];
};

static int by_id(const void *one, const void *other)
{
    return ((const struct life *)one)->id - ((const struct life *)other)->id;
}

static struct life *find_life(const struct history *history, pid_t id)
{
    struct life **found = tfind(&(struct life){.id = id}, &history->by_id, by_id);

    return found != NULL ? *found : NULL;
}

static void end_life(struct history *history, struct life *life)
{
    tdelete(life, &history->by_id, by_id);
    TAILQ_REMOVE(&history->running, life, link);
    if (history->keeps_ended)
        TAILQ_INSERT_TAIL(&history->ended, life, link);
    else
        free(life);
}

static struct life *begin_life(struct history *history, pid_t process, pid_t id)
{
    struct life *life = find_life(history, id);

    if (life != NULL)
        end_life(history, life);
    life = allocated(malloc(sizeof *life));
    *life = (struct life){process, id, id, .serial = history->life_count++};
    allocated(tsearch(life, &history->by_id, by_id));
    TAILQ_INSERT_TAIL(&history->running, life, link);
    return life;
}

/* The first thread has ended, and the caller of exec is the only one left. */
static struct life *find_heir(struct history *history, pid_t process)
{
    struct life *life;

    TAILQ_FOREACH(life, &history->running, link)
        if (life->process == process) {
            tdelete(life, &history->by_id, by_id);
            life->id = process;
            allocated(tsearch(life, &history->by_id, by_id));
            return life;
        }
    return begin_life(history, process, process);
}

static void note_escape(struct history *history, const struct life *life)
{
    history->escapes++;
    for (unsigned i = 0; i < MOST_NAMED_PROGRAMS; i++)
        if (*history->escaped[i] == '\0' || strcmp(history->escaped[i], life->name) == 0) {
            memcpy(history->escaped[i], life->name, sizeof life->name);
            return;
        }
}

/* At the exec of a privileged or unreadable file, Linux names the task and then drops its events
 * as at an exit, before it maps the program. Any other exec maps code first. */
static void apply(struct history *history, const struct happening *happening)
{
    struct life *life = find_life(history, happening->thread);

    if (happening->type == PERF_RECORD_FORK) {
        life = begin_life(history, happening->process, happening->thread);
        const struct life *creator = find_life(history, happening->creator);
        if (creator != NULL && creator != life)
            memcpy(life->name, creator->name, sizeof life->name);
        return;
    }
    if (life == NULL && happening->is_exec)
        life = find_heir(history, happening->process);
    if (life == NULL)
        return;
    if (happening->type == PERF_RECORD_EXIT) {
        if (life->is_loading && !history->rings.has_overflowed)
            note_escape(history, life);
        end_life(history, life);
        return;
    }
    if (happening->type == PERF_RECORD_COMM)
        memcpy(life->name, happening->name, sizeof life->name);
    life->is_loading = happening->is_exec;
}

static void take_record(void *context, size_t ring, const struct perf_event_header *record)
{
    struct history *history = context;
    const uint32_t *ids = (const uint32_t *)(record + 1);
    const bool has_creator = record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT;
    struct happening happening = {.type = record->type,
                                  .process = (pid_t)ids[0],
                                  .thread = (pid_t)ids[has_creator ? 2 : 1],
                                  .creator = has_creator ? (pid_t)ids[3] : 0};

    (void)ring;
    if (record->type == PERF_RECORD_COMM) {
        happening.is_exec = (record->misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
        snprintf(happening.name, sizeof happening.name, "%.15s", (const char *)(ids + 2));
    } else if (!has_creator && record->type != PERF_RECORD_MMAP) {
        return;
    }
    memcpy(&happening.time, (const char *)record + record->size - sizeof happening.time,
           sizeof happening.time);
    history->latest_time = MAX(history->latest_time, happening.time);
    *PUSH(history->waiting, history->waiting_count) = happening;
}

/* A coarse clock gives ties. They go in the order of a short life: fork, exec, map, exit. */
static int by_time(const void *one, const void *other)
{
    static const int ranks[] = {[PERF_RECORD_FORK] = 0,
                                [PERF_RECORD_COMM] = 1,
                                [PERF_RECORD_MMAP] = 2,
                                [PERF_RECORD_EXIT] = 3};
    const struct happening *a = one, *b = other;

    return a->time != b->time ? (a->time > b->time ? 1 : -1) : ranks[a->type] - ranks[b->type];
}

/* A task's records lie in the rings of several CPUs. All that led up to a record of the pass
 * before has been read by now. */
static void apply_settled(void *context)
{
    struct history *history = context;
    size_t done = 0;

    if (history->waiting_count == 0)
        return;
    qsort(history->waiting, history->waiting_count, sizeof *history->waiting, by_time);
    while (done < history->waiting_count && history->waiting[done].time <= history->settled_time)
        apply(history, &history->waiting[done++]);
    history->waiting_count -= done;
    memmove(history->waiting, history->waiting + done,
            history->waiting_count * sizeof *history->waiting);
    history->settled_time = history->latest_time;
}

/* It takes an event for each CPU, since two CPUs cannot safely write to one ring. The first
 * thread's events own the rings, and the others write to those. */
static enum pmud_status watch(struct history *history, const struct pmud_perf_host *host,
                              const char *cpus, pid_t thread)
{
    const bool is_first = !history->rings.is_reading;
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .sample_type = PERF_SAMPLE_TIME,
                                   .inherit = 1,
                                   .exclude_kernel = 1,
                                   .mmap = 1,
                                   .comm = 1,
                                   .task = 1,
                                   .sample_id_all = 1,
                                   .use_clockid = 1,
                                   .clockid = CLOCK_MONOTONIC};
    size_t ring = 0;

    for (int cpu = -1; (cpu = next_cpu(cpus, cpu)) >= 0; ring++) {
        const int event = pmud_perf_open_attr(&attr, thread, cpu, -1);

        if (event < 0)
            return errno == ESRCH && !is_first ? PMUD_OK : pmud_perf_refusal(host, &attr, thread);
        if (is_first) {
            rings_add(&history->rings, event);
            continue;
        }
        *PUSH(history->others, history->other_count) = event;
        if (ring < history->rings.count &&
            ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, history->rings.all[ring].event) != 0)
            return pmud_refuse_errno("giving a perf event its buffer");
    }
    return is_first ? rings_start(&history->rings) : PMUD_OK;
}

enum pmud_status history_begin(struct history *history, const struct pmud_perf_host *host,
                               struct ids threads)
{
    enum pmud_status status = PMUD_OK;
    char cpus[4096];

    if (!pmud_read_text(cpus, sizeof cpus, "/sys/devices/system/cpu/online"))
        status = pmud_refuse_errno("listing the CPUs in sysfs");
    TAILQ_INIT(&history->running);
    TAILQ_INIT(&history->ended);
    history->rings = (struct rings){take_record, apply_settled, .context = history};
    for (size_t i = 0; i < threads.count; i++)
        begin_life(history, threads.all[i], threads.all[i]);
    for (size_t i = 0; i < threads.count && status == PMUD_OK; i++) {
        if (history->other_count >= MOST_EVENTS)
            return pmud_refuse(PMUD_UNSUPPORTED, "there are too many threads and CPUs" PMUD_FIX
                                                 "start the program under stat");
        status = watch(history, host, cpus, threads.all[i]);
    }
    return status;
}

void history_end(struct history *history)
{
    rings_end(&history->rings);
    while (history->other_count > 0)
        close(history->others[--history->other_count]);
}

void history_judge(const struct history *history, struct counts *counts, bool is_over)
{
    const struct life *straggler = TAILQ_FIRST(&history->running);
    const char *names = NULL;

    if (history->rings.has_overflowed)
        add_notice(counts->result, UNSEEN_ESCAPES "programs started faster than perf's "
                                                  "records of them could be read");
    else if (is_over && straggler != NULL)
        add_notice(counts->result,
                   "the command left %s running, and whatever outlives it "
                   "is counted only up to its end",
                   straggler->name);
    for (unsigned i = 0; i < MOST_NAMED_PROGRAMS; i++)
        names = joined(names, ", ", history->escaped[i]);
    if (history->escapes > 0)
        add_fault(counts->result,
                  "the kernel stops counting at a program that is set-uid, set-gid, unreadable "
                  "or has capabilities, and did so in %zu of the processes: %s" PMUD_FIX
                  "measure a plain copy, or run as its owner",
                  history->escapes, names);
}

void history_free(struct history *history)
{
    for (struct life *life = TAILQ_FIRST(&history->ended), *next; life != NULL; life = next) {
        next = TAILQ_NEXT(life, link);
        free(life);
    }
    tdestroy(history->by_id, free);
    free(history->others);
    free(history->waiting);
}
