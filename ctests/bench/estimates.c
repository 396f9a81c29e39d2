/* The error of multiplexing, in a guest. Usage: estimates [--phased] MILLISECONDS EVENT...
 * The busy regions of each use take that long in all. The events must all count branches.
 * Each line gives a use, and the events' mean error in thousandths of the busy regions' count.
 *
 * With --phased first, the one use is regions of 10 ms whose rate changes inside them, and the
 * error is each region's own. The events must count the same thing, in user mode. */
#include <fcntl.h>
#include <stdbool.h>
#include <sys/param.h>
#include <unistd.h>

#include "ctests/bench/measure.h"
#include "ctests/known_loop.h"

/* In instructions, which are nanoseconds here. */
#define MS 1000000L
#define WARM_UP (40 * MS)
#define PHASED_REGION (10 * MS)
#define SHORTEST_PHASE (MS / 2)
#define LONGEST_PHASE (3 * MS)

enum calls {
    START_STOP,
    READ_RESET,
    READS,
};

static const struct use {
    const char *name;
    enum calls calls;
    long length;
    bool has_calm; /* a calm region of the same length follows each */
} uses[] = {
    {"0.1 ms, start + stop", START_STOP, MS / 10, false},
    {"3 ms, start + stop", START_STOP, 3 * MS, true},
    {"10 ms, read + reset", READ_RESET, 10 * MS, true},
    {"1 ms, reads", READS, MS, true},
};

static int set, event_count;

/* It has a fiftieth of the busy loop's branches. */
static long run_calm(long length)
{
    const long turns = length / INSTRUCTIONS_PER_TURN / 50;

    for (long turn = 0; turn < turns; turn++)
        __asm__ volatile(".rept 148\n nop\n .endr");
    return turns;
}

static long run_busy(long length)
{
    known_loop((unsigned long)length / INSTRUCTIONS_PER_TURN);
    return length / INSTRUCTIONS_PER_TURN;
}

/* Adds the region's counts less the truth to `errors`, and gives the truth. */
static long measure(enum calls kind, long (*run)(long), long length, long long *errors)
{
    long long before[MAX_EVENTS] = {0};

    require(kind == START_STOP   ? PAPI_start(set)
            : kind == READ_RESET ? PAPI_reset(set)
                                 : PAPI_read(set, before),
            "beginning a region");
    const long truth = run(length);
    require(kind == START_STOP ? PAPI_stop(set, values) : PAPI_read(set, values),
            "ending a region");
    for (int i = 0; i < event_count; i++)
        errors[i] += values[i] - before[i] - truth;
    return truth;
}

static void print_error(const char *name, const char *kind, const long long *errors, long truth)
{
    long long sum = 0;

    for (int i = 0; i < event_count; i++)
        sum += llabs(errors[i]);
    printf("%s%s\t%.0f\n", name, kind, 1000.0 * (double)sum / event_count / (double)truth);
}

static void try_use(const struct use *use, long total, char *const *events)
{
    long long busy[MAX_EVENTS] = {0}, calm[MAX_EVENTS] = {0};
    long truth = 0;

    set = fill(multiplexed_set(), events);
    /* Until every event has had a turn, a long region has no estimate. */
    require(PAPI_start(set), "starting");
    run_busy(WARM_UP);
    require(use->calls == START_STOP ? PAPI_stop(set, values) : PAPI_read(set, values), "reading");
    for (long done = 0; done < total; done += use->length) {
        truth += measure(use->calls, run_busy, use->length, busy);
        if (use->has_calm)
            measure(use->calls, run_calm, use->length, calm);
    }
    if (use->calls != START_STOP)
        require(PAPI_stop(set, values), "stopping");
    require(PAPI_cleanup_eventset(set), "cleaning up");
    print_error(use->name, use->has_calm ? ": busy" : "", busy, truth);
    if (use->has_calm)
        print_error(use->name, ": calm", calm, truth);
}

static int zeros;
static long visit_length;

/* User mode all but stands still meanwhile, which lowers the rate of instructions too. */
static void visit_kernel(long visits)
{
    static char buffer[16384];

    for (; visits > 0; visits--)
        if (read(zeros, buffer, sizeof buffer) < 0)
            require(PAPI_ESYS, "reading /dev/zero");
}

static void time_a_visit(void)
{
    const long visits = 100;

    zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    visit_kernel(1);
    const double began = time_on(CLOCK_MONOTONIC);
    visit_kernel(visits);
    visit_length = (long)(time_on(CLOCK_MONOTONIC) - began) / visits;
}

/* Busy and calm phases in turn. The region's number decides their lengths, and which is first. */
static void count_phased(int counting_set, long region)
{
    unsigned short seed[3] = {0, (unsigned short)region, (unsigned short)(region * 40503)};
    bool is_busy = region % 2 == 0;

    require(PAPI_start(counting_set), "beginning a region");
    for (long left = PHASED_REGION; left > 0; is_busy = !is_busy) {
        const long wanted = SHORTEST_PHASE + nrand48(seed) % (LONGEST_PHASE - SHORTEST_PHASE);
        const long length = MIN(wanted, left);

        if (is_busy)
            run_busy(MAX(length, INSTRUCTIONS_PER_TURN));
        else
            visit_kernel(length / visit_length);
        left -= length;
    }
    require(PAPI_stop(counting_set, values), "ending a region");
}

/* A plain set of the first event counts the same regions beforehand, which gives the truth. */
static void try_phased(long total, char *const *events)
{
    const long regions = MAX(total / PHASED_REGION, 1);
    double *truths = calloc((size_t)regions, sizeof *truths), error = 0;

    if (truths == NULL)
        exit(1);
    time_a_visit();
    set = fill(empty_set(), (char *[]){events[0], NULL});
    for (long region = 0; region < regions; region++) {
        count_phased(set, region);
        truths[region] = (double)values[0];
    }
    require(PAPI_cleanup_eventset(set), "cleaning up");

    set = fill(multiplexed_set(), events);
    require(PAPI_start(set), "starting");
    run_busy(WARM_UP);
    require(PAPI_stop(set, values), "stopping");
    for (long region = 0; region < regions; region++) {
        count_phased(set, region);
        for (int i = 0; i < event_count; i++)
            error += __builtin_fabs((double)values[i] / truths[region] - 1);
    }
    printf("10 ms, phased, %d events\t%.0f\n", event_count,
           1000 * error / (double)regions / event_count);
    free(truths);
}

int main(int argc, char **argv)
{
    const bool is_phased = argc > 1 && strcmp(argv[1], "--phased") == 0;

    argv += is_phased;
    event_count = argc - is_phased - 2;
    if (event_count < 1 || event_count > MAX_EVENTS) {
        fprintf(stderr, "Usage: estimates [--phased] MILLISECONDS EVENT...\n");
        return 2;
    }
    init();
    require(PAPI_multiplex_init(), "PAPI_multiplex_init");
    const long total = strtol(argv[1], NULL, 10) * MS;

    if (is_phased) {
        try_phased(total, argv + 2);
        return 0;
    }
    for (const struct use *use = uses; use < uses + sizeof uses / sizeof *uses; use++)
        try_use(use, total, argv + 2);
    return 0;
}
