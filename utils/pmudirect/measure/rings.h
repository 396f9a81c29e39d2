/* perf's ring buffers, and a thread that empties them while the command runs. */
#ifndef PMUD_UTILS_MEASURE_RINGS_H
#define PMUD_UTILS_MEASURE_RINGS_H

#include <linux/perf_event.h>
#include <pthread.h>

#include "src/base/status.h"

struct ring {
    int event;
    struct perf_event_mmap_page *page;
};

/* The caller fills the first three, and zeroes the rest. The thread makes both calls. */
struct rings {
    void (*take)(void *context, size_t ring, const struct perf_event_header *record);
    void (*end_pass)(void *context); /* after each pass over all the rings; may be NULL */
    void *context;

    struct ring *all;
    size_t count, bytes; /* of each one's data */
    bool has_overflowed;
    bool is_reading;
    int stop;
    pthread_t reader;
};

/* Takes the descriptor. */
void rings_add(struct rings *rings, int event);
/* Maps them, as large as the limit on locked memory allows, and starts the thread. */
enum pmud_status rings_start(struct rings *rings);
/* Takes in what has been written, and ends the thread. */
void rings_stop(struct rings *rings);
/* Does that, and closes them. */
void rings_end(struct rings *rings);

#endif
