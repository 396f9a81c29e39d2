/* What a set costs a program that starts it seldom, and what it adds to each context switch.
 * Usage: seldom ROUNDS CALLS EVENT... */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/bench/measure.h"

#define PAUSE_US 10000
#define TRIALS 5UL

static int there[2], back[2];

static void *answer(void *unused)
{
    char byte;

    while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
        continue;
    return unused;
}

/* To a thread on the same CPU, and back. */
static double cost_of_switches(void)
{
    double best = 1e18;
    char byte = 0;

    for (long round = 0; round < rounds; round++) {
        const double began = meter();

        for (long call = calls; call > 0; call--)
            if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
                require(PAPI_ESYS, "switching threads");
        const double each = (meter() - began) / (double)calls;
        best = each < best ? each : best;
    }
    return best;
}

static void start_partner(void)
{
    cpu_set_t own;
    pthread_t partner;

    CPU_ZERO(&own);
    CPU_SET(sched_getcpu(), &own);
    /* With no preemption at a wake-up, each round takes the same way through the scheduler. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    if (sched_setaffinity(0, sizeof own, &own) != 0 || pipe(there) != 0 || pipe(back) != 0 ||
        pthread_create(&partner, NULL, answer, NULL) != 0)
        require(PAPI_ESYS, "starting a thread");
}

static void measure_seldom_starts(int set)
{
    double best = 1e18;
    long long least = -1;

    for (long round = 0; round < 4 * rounds; round++) {
        usleep(PAUSE_US);
        const double began = meter();
        require(start_and_stop(set), "an empty region");
        const double each = meter() - began;
        best = each < best ? each : best;
        least = least < 0 || values[0] < least ? values[0] : least;
    }
    printf("start + stop, 10 ms apart\t%.0f\ncounted in that region\t%lld\n", best, least);
}

static int measure_switches(char **names, double *stopped, double *running)
{
    start_partner();
    init();
    const double alone = cost_of_switches();
    const int set = fill(empty_set(), names);

    require(start_and_stop(set), "the first region");
    *stopped = cost_of_switches() - alone;
    require(PAPI_start(set), "PAPI_start");
    *running = cost_of_switches() - alone;
    /* Where only the CPU can be counted, the other thread has spoilt this count. */
    if (PAPI_stop(set, NULL) == PAPI_ECLOST)
        require(PAPI_stop(set, NULL), "PAPI_stop");
    return set;
}

static int by_size(const void *one, const void *other)
{
    const double first = *(const double *)one, second = *(const double *)other;

    return (first > second) - (first < second);
}

static double median(double *trials)
{
    qsort(trials, TRIALS, sizeof *trials, by_size);
    return trials[TRIALS / 2];
}

int main(int argc, char **argv)
{
    double *stopped = mmap(NULL, 2 * TRIALS * sizeof *stopped, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (argc < 4 || argc - 3 > MAX_EVENTS || stopped == MAP_FAILED) {
        fprintf(stderr, "Usage: seldom ROUNDS CALLS EVENT...\n");
        return 2;
    }
    double *running = stopped + TRIALS;

    rounds = strtol(argv[1], NULL, 10);
    calls = strtol(argv[2], NULL, 10);
    /* The scheduler's own cost varies, and only a process that has never counted shows it alone. */
    for (unsigned trial = 1; trial < TRIALS; trial++) {
        int status = 1;

        if (fork() == 0) {
            measure_switches(argv + 3, &stopped[trial], &running[trial]);
            exit(0);
        }
        if (wait(&status) < 0 || status != 0)
            return 1;
    }
    const int set = measure_switches(argv + 3, stopped, running);

    printf("switch, extra, once stopped\t%.0f\n", median(stopped));
    printf("switch, extra, while running\t%.0f\n", median(running));
    measure_seldom_starts(set);
    return 0;
}
