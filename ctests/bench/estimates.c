/* The error of multiplexing, in a guest. Usage: estimates MILLISECONDS EVENT...
 * The busy regions of each use take that long in all. The events must all count branches.
 * Each line gives a use, and the events' mean error in thousandths of the busy regions' count. */
#include <stdbool.h>

#include "ctests/bench/measure.h"
#include "ctests/known_loop.h"

/* In instructions, which are nanoseconds here. */
#define MS 1000000L
#define WARM_UP (40 * MS)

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

int main(int argc, char **argv)
{
    event_count = argc - 2;
    if (event_count < 1 || event_count > MAX_EVENTS) {
        fprintf(stderr, "Usage: estimates MILLISECONDS EVENT...\n");
        return 2;
    }
    init();
    require(PAPI_multiplex_init(), "PAPI_multiplex_init");
    for (const struct use *use = uses; use < uses + sizeof uses / sizeof *uses; use++)
        try_use(use, strtol(argv[1], NULL, 10) * MS, argv + 2);
    return 0;
}
