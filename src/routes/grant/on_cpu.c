#include "src/routes/grant/on_cpu.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <time.h>

/* A debugger can hold a dead thread for any time, so the wait for it ends within a second. */
#define REAP_PAUSE_NS 20000
#define REAP_TRIES 10000

struct affinity {
    cpu_set_t sets[PMUD_MAX_CPUS / CPU_SETSIZE];
};

int pmud_only_cpu_of(pid_t thread)
{
    struct affinity affinity;
    size_t cpu = 0, size = sizeof(long);

    /* The smallest mask that the kernel takes: the poller's instructions are in direct counts. */
    while (sched_getaffinity(thread, size, affinity.sets) != 0)
        if (errno != EINVAL || (size *= 2) > sizeof affinity)
            return -1;
    if (CPU_COUNT_S(size, affinity.sets) != 1)
        return -1;
    while (!CPU_ISSET_S(cpu, size, affinity.sets))
        cpu++;
    return (int)cpu;
}

enum pmud_status pmud_spawn_on_cpu(pthread_t *thread, int cpu, void *(*run)(void *), void *argument)
{
    struct affinity affinity = {0};
    pthread_attr_t attributes;
    sigset_t blocked, callers;

    CPU_SET_S((size_t)cpu, sizeof affinity, affinity.sets);
    sigfillset(&blocked);
    /* The guard's handler needs it: a fault with the signal blocked kills the process. */
    sigdelset(&blocked, SIGILL);

    pthread_attr_init(&attributes);
    int error = pthread_attr_setaffinity_np(&attributes, sizeof affinity, affinity.sets);
    if (error == 0) {
        pthread_sigmask(SIG_SETMASK, &blocked, &callers);
        error = pthread_create(thread, &attributes, run, argument);
        pthread_sigmask(SIG_SETMASK, &callers, NULL);
    }
    pthread_attr_destroy(&attributes);
    if (error == 0)
        return PMUD_OK;
    errno = error;
    return pmud_refuse_errno("starting a thread on the counters' CPU");
}

void pmud_join(pthread_t thread, const clockid_t *clock)
{
    sigset_t pending;

    pthread_join(thread, NULL);
    for (unsigned try = 0; try < REAP_TRIES && clock_getres(*clock, NULL) == 0; try++)
        nanosleep(&(struct timespec){.tv_nsec = REAP_PAUSE_NS}, NULL);
    /* The clock goes just before the thread leaves the process, under a lock that this takes. */
    sigpending(&pending);
}

struct errand {
    enum pmud_status (*work)(void *);
    void *argument;
    clockid_t clock;
    struct pmud_reason outcome;
};

static void *run_errand(void *argument)
{
    struct errand *errand = argument;

    pthread_getcpuclockid(pthread_self(), &errand->clock);
    pmud_keep_reason(&errand->outcome, errand->work(errand->argument));
    return NULL;
}

enum pmud_status pmud_run_on_cpu(int cpu, enum pmud_status (*work)(void *), void *argument)
{
    struct errand errand = {.work = work, .argument = argument};
    pthread_t thread = {0};

    if (pmud_only_cpu_of(0) == cpu)
        return work(argument);
    const enum pmud_status status = pmud_spawn_on_cpu(&thread, cpu, run_errand, &errand);
    if (status != PMUD_OK)
        return status;
    pmud_join(thread, &errand.clock);
    return pmud_repeat_reason(&errand.outcome);
}
