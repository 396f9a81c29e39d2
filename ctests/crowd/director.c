#include "ctests/crowd/director.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "ctests/crowd/profiler.h"
#include "ctests/support.h"

#define GRANT "/sys/module/grant/parameters/access"
/* On the guest's clock. The longest scene takes about one. */
#define PATIENCE_SECONDS 10
/* What the director and the waiting tasks run in user mode while a scene goes on. */
#define CUE_OVERHEAD 3000
/* What the library runs to set up perf's events, once a profiler has kept it from the module. */
#define FALLBACK_OVERHEAD 150000

struct watch {
    struct profiler profiler;
    struct moment from;
    struct profile first[GENERAL_COUNTERS];
};

bool is_direct_only(void)
{
    return getenv("CROWD_DIRECT_ONLY") != NULL;
}

/* On arm64, anybody's use of perf ends such a module's grant. */
static void renew_grant(void)
{
    if (access(GRANT, F_OK) == 0)
        write_file(GRANT, "1");
}

static bool await(sem_t *semaphore, int posts)
{
    struct timespec deadline;

    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    while (posts > 0 && sem_timedwait(semaphore, &deadline) == 0)
        posts--;
    return posts == 0;
}

static _Noreturn void become_player(enum library library, int file)
{
    char number[16];
    char *command[] = {getenv("CROWD_RUNNER"), "crowd_player", number, NULL};
    char **first = command[0] != NULL ? command : command + 1;

    snprintf(number, sizeof number, "%d", file);
    /* Or else the first regions would count the dynamic loader. */
    setenv("LD_BIND_NOW", "1", 1);
    if (library == STOCK)
        unsetenv("LD_LIBRARY_PATH");
    execvp(*first, first);
    _exit(EXIT_FAILURE);
}

struct stage *start_player(enum library library)
{
    const int file = memfd_create("stage", 0);

    pin_to(0);
    CHECK_EQ(ftruncate(file, sizeof(struct stage)), 0);
    struct stage *stage = map_stage(file);
    CHECK(stage != NULL);
    sem_init(&stage->cue, true, 0);
    sem_init(&stage->curtain, true, 0);
    stage->is_direct_only = is_direct_only();
    renew_grant();
    if (fork() == 0)
        become_player(library, file);
    close(file);
    CHECK(await(&stage->curtain, 1));
    CHECK_EQ(stage->has_pmudirect, library == OURS);
    return stage;
}

static void set_stage(struct performance *now, const struct scene *scene, int tasks)
{
    pthread_barrierattr_t shared;

    *now = (struct performance){.scene = *scene};
    sem_init(&now->ready, true, 0);
    sem_init(&now->done, true, 0);
    sem_init(&now->leave, true, 0);
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    CHECK_EQ(pthread_barrier_init(&now->go, &shared, (unsigned)tasks + 1), 0);
    begin_work(&now->ledger, (struct work){.overhead = CUE_OVERHEAD});
}

static struct moment read_watch(const struct watch *watch, const struct ledger *ledger,
                                struct profile *profiles)
{
    struct moment moment = {.before = take_snapshot(ledger)};

    read_profiler(&watch->profiler, profiles);
    moment.after = take_snapshot(ledger);
    return moment;
}

/* An event that lost time to other users is not wrong unless it counted too much. */
static void judge_profiler(const struct watch *watch, const struct ledger *ledger,
                           struct tally *tally)
{
    struct profile last[GENERAL_COUNTERS];
    const struct moment to = read_watch(watch, ledger, last);
    struct range truth = range_between(&watch->from, &to, PROFILED);

    if (getenv("CROWD_MODULE") != NULL)
        truth.high += FALLBACK_OVERHEAD;
    for (int i = 0; i < watch->profiler.counters; i++) {
        const struct profile *first = &watch->first[i];
        const long long count = (long long)(last[i].count - first->count);
        const uint64_t enabled = last[i].time_enabled - first->time_enabled;
        const bool was_on = last[i].time_running - first->time_running == enabled;
        const bool was_evicted = last[i].time_enabled == 0;

        if (!was_evicted && (count > truth.high || count < (was_on ? truth.low : 0)))
            note_wrong(tally, "counter %d has %lld, not from %lld to %lld", i, count, truth.low,
                       truth.high);
        else if (was_on && !was_evicted)
            tally->right++;
        else if (tally->refused++ == 0)
            snprintf(tally->first_refusal, sizeof tally->first_refusal, "counter %d was %s", i,
                     was_evicted ? "evicted" : "off for a time");
    }
}

/* False if a task never came to its next cue. */
static bool direct(struct performance *now, int tasks, struct watch *watch, struct tally *tally)
{
    const struct profiler_plan *plan = &now->scene.profiler;

    if (!await(&now->ready, tasks))
        return false;
    watch->from = read_watch(watch, &now->ledger, watch->first);
    pthread_barrier_wait(&now->go);
    if (plan->arrival_ms > 0) {
        sleep_ms(plan->arrival_ms);
        open_profiler(&watch->profiler, plan);
        watch->from = read_watch(watch, &now->ledger, watch->first);
    }
    if (!await(&now->done, now->scene.subject_count))
        return false;
    judge_profiler(watch, &now->ledger, tally);
    now->is_over = true;
    for (int i = 0; i < now->scene.subject_count; i++)
        sem_post(&now->leave);
    return true;
}

void perform(struct stage *stage, const struct scene *scene, struct outcome *outcome)
{
    const int tasks = scene->subject_count + scene->neighbour_count;
    struct performance *now = &stage->now;
    struct watch watch = {0};

    *outcome = (struct outcome){0};
    set_stage(now, scene, tasks);
    renew_grant();
    if (scene->profiler.arrival_ms == 0)
        open_profiler(&watch.profiler, &scene->profiler);
    sem_post(&stage->cue);
    if (!direct(now, tasks, &watch, &outcome->profiler) || !await(&stage->curtain, 1)) {
        CHECK(now->process_group > 0);
        kill(-now->process_group, SIGKILL);
        CHECK(await(&stage->curtain, 1));
        now->has_crashed = true;
    }
    close_profiler(&watch.profiler);
    outcome->is_broken = now->has_crashed;
    for (int i = 0; i < scene->subject_count; i++) {
        outcome->subjects[i] = now->subjects[i];
        add_tally(&outcome->all_subjects, &now->subjects[i]);
    }
}

static void print_tally(const char *library, const char *who, const struct tally *tally)
{
    printf("#   %s, %s: %ld right", library, who, tally->right);
    if (tally->wrong > 0)
        printf("; %ld wrong, first %s", tally->wrong, tally->first_wrong);
    if (tally->refused > 0)
        printf("; %ld refused, first %s", tally->refused, tally->first_refusal);
    printf("\n");
}

void print_outcome(enum library library, const struct scene *scene, const struct outcome *outcome)
{
    const char *name = library == OURS ? "ours" : "stock";

    if (outcome->is_broken)
        printf("#   %s: a process crashed or hung\n", name);
    for (int i = 0; i < scene->subject_count; i++)
        print_tally(name, (char[]){'[', (char)('0' + i), ']', '\0'}, &outcome->subjects[i]);
    if (scene->profiler.counters > 0)
        print_tally(name, "the profiler", &outcome->profiler);
}
