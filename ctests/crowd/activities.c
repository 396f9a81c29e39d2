/* The work inside a region. Overheads are bounds on the C library's user-mode instructions. */
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/crowd/subject.h"

#define CHILD "/tests/crowd_child"
#define THREADS 2

#define SLEEP_OVERHEAD 200
#define MOVE_OVERHEAD 600
/* In the parent. That of fork includes libpapi's handlers, which may move a set to perf. */
#define SPAWN_OVERHEAD 5000
#define FORK_OVERHEAD 20000
#define THREAD_OVERHEAD 4000
/* In the child: a shell, and the dynamic loader. */
#define EXEC_OVERHEAD 250000

struct helper {
    pthread_t thread;
    struct ledger *ledger;
    struct work work;
};

struct work rest(struct ledger *ledger, int milliseconds)
{
    const struct work work = {.overhead = SLEEP_OVERHEAD};

    begin_work(ledger, work);
    sleep_ms(milliseconds);
    end_work(ledger, work);
    return work;
}

static int status_of(pid_t child)
{
    int status = -1;

    return child > 0 && waitpid(child, &status, 0) == child ? status : -1;
}

// NOLINTBEGIN(cert-env33-c): these calls are what is tested
static int run_child(enum activity activity)
{
    pid_t child = -1;

    if (activity == CALLS_SYSTEM)
        return system(CHILD);
    if (activity == CALLS_POPEN) {
        FILE *output = popen(CHILD, "r");

        return output == NULL ? -1 : pclose(output);
    }
    if (activity == CALLS_POSIX_SPAWN) {
        if (posix_spawn(&child, CHILD, NULL, NULL, (char *[]){CHILD, NULL}, environ) != 0)
            return -1;
    } else if ((child = fork()) == 0) {
        known_loop(CHILD_TURNS);
        _exit(0);
    }
    return status_of(child);
}
// NOLINTEND(cert-env33-c)

static struct work have_child(struct ledger *ledger, enum activity activity)
{
    const struct work own = {.overhead = activity == FORKS ? FORK_OVERHEAD : SPAWN_OVERHEAD};
    const struct work both = {.turns = CHILD_TURNS, .overhead = own.overhead + EXEC_OVERHEAD};

    begin_work(ledger, both);
    require(run_child(activity) == 0, "running a child");
    end_work(ledger, both);
    return own;
}

static void move_to(int cpu)
{
    cpu_set_t only = {0};

    CPU_SET(cpu, &only);
    /* In a guest that lacks the CPU, the thread stays where it is. */
    sched_setaffinity(0, sizeof only, &only);
}

/* The ledger is CPU 0's, so to it this work is only possible. */
static struct work visit_another_cpu(struct ledger *ledger, unsigned long turns)
{
    const struct work away = {.overhead = MOVE_OVERHEAD + turns * INSTRUCTIONS_PER_TURN};
    cpu_set_t before;

    begin_work(ledger, away);
    require(sched_getaffinity(0, sizeof before, &before) == 0, "reading the affinity");
    move_to(1);
    known_loop(turns);
    move_to(0);
    require(sched_setaffinity(0, sizeof before, &before) == 0, "restoring the affinity");
    end_work(ledger, away);
    return (struct work){.turns = turns, .overhead = MOVE_OVERHEAD};
}

static void *help(void *argument)
{
    struct helper *helper = argument;

    helper->work.overhead = run_turns(helper->ledger, helper->work.turns);
    return NULL;
}

/* Only an inherited set does this, so the threads' work is its own. */
static struct work run_threads(struct ledger *ledger, unsigned long turns)
{
    const struct work upkeep = {.overhead = (unsigned long)THREADS * THREAD_OVERHEAD};
    struct helper helpers[THREADS];
    struct work all = upkeep;

    begin_work(ledger, upkeep);
    for (int i = 0; i < THREADS; i++) {
        helpers[i] = (struct helper){.ledger = ledger, .work.turns = turns};
        require(pthread_create(&helpers[i].thread, NULL, help, &helpers[i]) == 0, "a new thread");
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(helpers[i].thread, NULL);
        all.turns += helpers[i].work.turns;
        all.overhead += helpers[i].work.overhead;
    }
    end_work(ledger, upkeep);
    return all;
}

struct work act(struct ledger *ledger, const struct subject *subject)
{
    const unsigned long turns = (unsigned long)subject->turns;
    const unsigned long overhead = run_turns(ledger, turns / 2);
    struct work work = {0};

    if (subject->activity == SLEEPS)
        work = rest(ledger, subject->sleep_ms);
    else if (subject->activity == RUNS_THREADS)
        work = run_threads(ledger, turns / 2);
    else if (subject->activity == MOVES)
        work = visit_another_cpu(ledger, turns / 2);
    else if (subject->activity != LOOPS)
        work = have_child(ledger, subject->activity);
    work.turns += turns;
    work.overhead += overhead + run_turns(ledger, turns - turns / 2);
    return work;
}
