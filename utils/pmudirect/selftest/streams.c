#include "utils/pmudirect/selftest/streams.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"

typedef double pair __attribute__((vector_size(16)));

/* The accesses are volatile, so that no compiler joins two passes or changes their width. */
static void triad(volatile pair *a, const volatile pair *b, const volatile pair *c, size_t count)
{
    for (size_t i = 0; i < count; i++)
        a[i] += b[i] * c[i];
}

static void add_up(const volatile double *values, size_t count)
{
    static volatile double total;
    double sum = total;

    for (size_t i = 0; i < count; i++)
        sum += values[i];
    total = sum;
}

void run_streams(struct stream_work work)
{
    const size_t pairs = work.length / 2, bytes = (STREAM_ARRAYS * pairs + 1) * sizeof(pair);
    /* Pages that were never written would all be one page of zeros. */
    pair *memory = memset(allocated(aligned_alloc(sizeof(pair), bytes)), 0x3f, bytes);

    for (unsigned pass = 0; pass < work.triads; pass++)
        triad(memory, memory + pairs, memory + 2 * pairs, pairs);
    for (unsigned pass = 0; pass <= work.reads; pass++)
        add_up((const double *)memory, STREAM_ARRAYS * work.length);
    usleep(1000 * work.idle_ms);
    free(memory);
}
