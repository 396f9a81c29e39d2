#include "utils/pmudirect/results/html/roofs.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "src/base/files.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/results/html/peak.h"
#include "utils/pmudirect/simulate/geometry.h"

#define ROUNDS 4
#define ROUND_SECONDS 0.08
/* Well beyond any L3, for the machine and for each thread. */
#define LEAST_BYTES ((size_t)512 << 20)
#define LEAST_BYTES_EACH ((size_t)32 << 20)
#define BYTES_A_CALL ((size_t)1 << 20)
#define SHORTEST_LINE ((size_t)64)
#define TURNS_A_CALL 100000

typedef double pair __attribute__((vector_size(16)));

struct worker {
    pthread_t thread;
    pthread_barrier_t *barrier;
    size_t bytes, at; /* with no bytes, it computes */
    bool only_reads;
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

/* One load a line is the fastest way to miss a cache. */
static double fetch(struct worker *worker)
{
    const volatile char *memory = (const char *)worker->memory;
    const size_t first = worker->at, end = MIN(first + BYTES_A_CALL, worker->bytes);

    for (size_t at = first; at < end; at += SHORTEST_LINE)
        (void)memory[at];
    worker->at = end % worker->bytes;
    return (double)(end - first);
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
            worker->done[round] += worker->bytes == 0   ? run_peak_loop(TURNS_A_CALL)
                                   : worker->only_reads ? fetch(worker)
                                                        : stream(worker);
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
static double rate_of_all(struct roofs *roofs, const cpu_set_t *cpus, size_t bytes_each,
                          bool only_reads)
{
    const size_t count = (size_t)CPU_COUNT(cpus);
    struct worker *workers = allocated(calloc(count, sizeof *workers));
    pthread_barrier_t barrier;
    double best = 0, best_share = 0;

    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (size_t cpu = 0, i = 0; i < count; cpu++)
        if (CPU_ISSET(cpu, cpus)) {
            workers[i] =
                (struct worker){.barrier = &barrier, .bytes = bytes_each, .only_reads = only_reads};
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

/* Together, the threads that share an L2 go through twice its size. */
static size_t bytes_beyond_l2(const cpu_set_t *cpus)
{
    const char *sharing = host_cache_cpus(PMUD_SIM_L2);
    size_t sharers = 0;

    for (size_t cpu = 0; cpu < CPU_SETSIZE && sharing != NULL; cpu++)
        sharers += CPU_ISSET(cpu, cpus) && pmud_cpu_list_has(sharing, (int)cpu);
    return roundup(2 * (size_t)host_cache_bytes(PMUD_SIM_L2) / MAX(sharers, 1), SHORTEST_LINE);
}

unsigned measure_roofs(struct roofs *roofs, enum traffic traffic)
{
    cpu_set_t cpus;

    if (roofs->gflops > 0 && roofs->gbytes > 0)
        return 0;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        quit(EXIT_FAILURE,
             "cannot list the CPUs: %m" PMUD_FIX "give --peak-flops and --peak-bandwidth");
    const size_t count = (size_t)CPU_COUNT(&cpus);
    const size_t bytes = traffic == L3_READS
                             ? bytes_beyond_l2(&cpus)
                             : roundup(MAX(LEAST_BYTES / count, LEAST_BYTES_EACH), BYTES_A_CALL);

    if (roofs->gflops == 0)
        roofs->gflops = rate_of_all(roofs, &cpus, 0, false);
    if (roofs->gbytes == 0 && bytes > 0)
        roofs->gbytes = rate_of_all(roofs, &cpus, bytes, traffic != MEMORY_TRAFFIC);
    return (unsigned)count;
}
