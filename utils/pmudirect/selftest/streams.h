/* The program that selftest runs under stat: loops over three arrays that no cache holds. */
#ifndef PMUD_UTILS_SELFTEST_STREAMS_H
#define PMUD_UTILS_SELFTEST_STREAMS_H

#include <stddef.h>

#define STREAM_ARRAYS 3

struct stream_work {
    size_t length;   /* of each array, in doubles; even */
    unsigned triads; /* passes of a += b * c, on vectors. No chip can spare the read of a. */
    unsigned reads;  /* passes that add up all three arrays, on scalars */
    unsigned idle_ms;
};

/* Whatever the work, it ends with one more read, and so leaves the caches clean. */
void run_streams(struct stream_work work);

#endif
