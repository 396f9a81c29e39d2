#include "utils/pmudirect/results/html/roofs.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/results/html/peak.h"

#define ROUNDS 4
#define ROUND_SECONDS 0.08
/* Well beyond any L3, for the machine and for each thread. */
#define LEAST_BYTES ((size_t)512 << 20)
#define LEAST_BYTES_EACH ((size_t)32 << 20)
#define BYTES_A_CALL ((size_t)1 << 20)
#define TURNS_A_CALL 100000

typedef double pair __attribute__((vector_size(16)));

struct worker {
    pthread_t thread;
    pthread_barrier_t *barrier;
    size_t bytes, at; /* with no bytes, it computes */
    pair *memory;
    double done[ROUNDS], start[ROUNDS], end[ROUNDS], busy[ROUNDS];
};

/* Each line is read and written back, so no traffic goes uncounted. Gives the bytes moved. */
static double stream(struct worker *worker)
{
    const size_t count = BYTES_A_CALL / sizeof(pair), half = worker->bytes / 2 / sizeof(pair);
    pair *target = worker->memory + worker->at;
    const pair *source = target + half;

    for (size_t i = 0; i < count; i++)
        target[i] += source[i];
    worker->at = worker->at + 2 * count <= half ? worker->at + count : 0;
    return 3.0 * BYTES_A_CALL;
}

static void *work(void *argument)
{
    struct worker *worker = argument;

    /* The thread that first writes a page gets it from its own NUMA node. */
    if (worker->bytes > 0)
        worker->memory =
            memset(allocated(aligned_alloc(sizeof(pair), worker->bytes)), 0x3f, worker->bytes);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(worker->barrier);
        worker->start[round] = seconds_on(CLOCK_MONOTONIC);
        const double before = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        do {
            worker->done[round] += worker->bytes > 0 ? stream(worker) : run_peak_loop(TURNS_A_CALL);
            worker->end[round] = seconds_on(CLOCK_MONOTONIC);
        } while (worker->end[round] < worker->start[round] + ROUND_SECONDS);
        worker->busy[round] = seconds_on(CLOCK_THREAD_CPUTIME_ID) - before;
    }
    free(worker->memory);
    return NULL;
}

static void start_on(size_t cpu, struct worker *worker)
{
    pthread_attr_t attributes;
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof only, &only);
    const int error = pthread_create(&worker->thread, &attributes, work, worker);
    if (error != 0)
        quit(EXIT_FAILURE,
             "cannot start a thread to measure the roofs: %s" PMUD_FIX
             "give --peak-flops and --peak-bandwidth",
             strerror(error));
    pthread_attr_destroy(&attributes);
}

/* In billions a second, in the best round. */
static double rate_of_all(struct roofs *roofs, const cpu_set_t *cpus, size_t bytes_each)
{
    const size_t count = (size_t)CPU_COUNT(cpus);
    struct worker *workers = allocated(calloc(count, sizeof *workers));
    pthread_barrier_t barrier;
    double best = 0, best_share = 0;

    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (size_t cpu = 0, i = 0; i < count; cpu++)
        if (CPU_ISSET(cpu, cpus)) {
            workers[i] = (struct worker){.barrier = &barrier, .bytes = bytes_each};
            start_on(cpu, &workers[i++]);
        }
    for (size_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        double done = 0, busy = 0, start = INFINITY, end = 0;

        for (const struct worker *worker = workers; worker < workers + count; worker++) {
            done += worker->done[round];
            busy += worker->busy[round];
            start = fmin(start, worker->start[round]);
            end = fmax(end, worker->end[round]);
        }
        best = fmax(best, done / (end - start) / 1e9);
        best_share = fmax(best_share, busy / (end - start) / (double)count);
    }
    roofs->is_disturbed |= best_share < 0.9;
    pthread_barrier_destroy(&barrier);
    free(workers);
    return best;
}

unsigned measure_roofs(struct roofs *roofs)
{
    cpu_set_t cpus;

    if (roofs->gflops > 0 && roofs->gbytes > 0)
        return 0;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        quit(EXIT_FAILURE,
             "cannot list the CPUs: %m" PMUD_FIX "give --peak-flops and --peak-bandwidth");
    const size_t count = (size_t)CPU_COUNT(&cpus);
    if (roofs->gflops == 0)
        roofs->gflops = rate_of_all(roofs, &cpus, 0);
    if (roofs->gbytes == 0)
        roofs->gbytes = rate_of_all(
            roofs, &cpus, roundup(MAX(LEAST_BYTES / count, LEAST_BYTES_EACH), BYTES_A_CALL));
    return (unsigned)count;
}
