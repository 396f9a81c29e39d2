/* Usage: crowd_player DESCRIPTOR
 * Initialises whichever libpapi it was loaded with, and forks the tasks of each scene that the
 * director puts on the stage in that file. */
#include <papi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/crowd/subject.h"

#define MAX_TASKS (MAX_SUBJECTS + MAX_NEIGHBOURS)
/* A sleeping neighbour takes a small part of the 1% that a direct count allows to others. */
#define DOZE_MS 25
#define DOZE_TURNS 100

static struct stage *stage;

void require(bool holds, const char *what)
{
    if (holds)
        return;
    printf("# the player failed at %s: %m\n", what);
    exit(EXIT_FAILURE);
}

void await_the_others(struct performance *now)
{
    sem_post(&now->ready);
    pthread_barrier_wait(&now->go);
}

static unsigned long identify_thread(void)
{
    return (unsigned long)pthread_self();
}

static void initialise(void)
{
    require(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
                PAPI_thread_init(identify_thread) == PAPI_OK && PAPI_multiplex_init() == PAPI_OK,
            "initialising PAPI");
}

/* PAPI remembers them, which saves each scene the search. A subject reports any that is missing. */
static void look_up_names(void)
{
    int code;

    for (int list = 0; list < LAYOUTS * MAX_SETS; list++)
        for (const struct event *event = events_of(list / MAX_SETS, list % MAX_SETS);
             event != NULL && event->name != NULL; event++)
            PAPI_event_name_to_code(event->name, &code);
}

static void play_neighbour(const struct neighbour *neighbour)
{
    struct performance *now = &stage->now;

    await_the_others(now);
    while (!now->is_over) {
        if (!neighbour->is_busy)
            rest(&now->ledger, DOZE_MS);
        run_turns(&now->ledger, neighbour->is_busy ? TURNS_PER_MS / 4 : DOZE_TURNS);
    }
}

/* Tasks are numbered with the subjects first. */
static bool is_process(const struct scene *scene, int task)
{
    return task < scene->subject_count ? scene->subjects[task].is_process
                                       : scene->neighbours[task - scene->subject_count].is_process;
}

static void *play_task(void *number)
{
    const struct scene *scene = &stage->now.scene;
    const int task = (int)(long)number;
    cpu_set_t all;

    if (task >= scene->subject_count) {
        play_neighbour(&scene->neighbours[task - scene->subject_count]);
        return NULL;
    }
    memset(&all, 0xff, sizeof all);
    if (scene->subjects[task].is_unpinned)
        require(sched_setaffinity(0, sizeof all, &all) == 0, "unpinning");
    play_subject(stage, task);
    return NULL;
}

static void begin_process(const struct scene *scene, int task)
{
    if (scene->initialises && task < scene->subject_count) {
        PAPI_shutdown();
        initialise();
    }
}

static void await_process(pid_t process)
{
    int status = 0;

    require(process > 0 && waitpid(process, &status, 0) == process, "waiting for a process");
    if (status != 0)
        stage->now.has_crashed = true;
}

static _Noreturn void lead_scene(const struct scene *scene)
{
    const int tasks = scene->subject_count + scene->neighbour_count;
    pid_t processes[MAX_TASKS] = {0};
    pthread_t threads[MAX_TASKS] = {0};

    setpgid(0, 0);
    stage->now.process_group = getpid();
    for (long task = 1; task < tasks; task++)
        if (is_process(scene, (int)task) && (processes[task] = fork()) == 0) {
            begin_process(scene, (int)task);
            play_task((void *)task);
            exit(EXIT_SUCCESS);
        }
    begin_process(scene, 0);
    for (long task = 1; task < tasks; task++)
        if (processes[task] == 0)
            require(pthread_create(&threads[task], NULL, play_task, (void *)task) == 0, "a thread");
    play_task(NULL);
    for (int task = 1; task < tasks; task++)
        if (processes[task] == 0)
            pthread_join(threads[task], NULL);
        else
            await_process(processes[task]);
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
    stage = argc == 2 ? map_stage((int)strtol(argv[1], NULL, 10)) : NULL;
    require(stage != NULL, "mapping the stage");
    initialise();
    look_up_names();
    stage->has_pmudirect = PAPI_get_component_index("pmudirect") >= 0;
    for (;;) {
        sem_post(&stage->curtain);
        sem_wait(&stage->cue);
        const pid_t leader = fork();
        if (leader == 0)
            lead_scene(&stage->now.scene);
        await_process(leader);
    }
}
