/* The contract of a route's fastest read. */
#ifndef PMUD_ROUTES_READER_H
#define PMUD_ROUTES_READER_H

#define PMUD_DONE 0
#define PMUD_INTERRUPTED 1 /* preempted or signalled part-way: try again */
#define PMUD_MOVED 2       /* the thread is on another CPU */
#define PMUD_NO_ACCESS 3   /* user mode may not touch the registers now */
#define PMUD_CHANGED 4     /* someone else programmed them */
#define PMUD_LATE 5        /* so long unread that a wrap could hide */

#ifndef __ASSEMBLER__

#include <stdint.h>

/* More than any set holds. */
#define PMUD_MAX_EVENTS 128

extern const uint64_t pmud_zeros[PMUD_MAX_EVENTS];

/* Stores each count less its baseline, and returns one of the above. A reading that is to become a
 * baseline passes pmud_zeros.
 * Unless that is PMUD_DONE, `out` holds nothing of use. */
typedef int pmud_read_fn(const void *source, const uint64_t *baseline, uint64_t *out,
                         void *thread_pointer);

struct pmud_reader {
    pmud_read_fn *read;  /* NULL if the route has none for this set */
    pmud_read_fn *start; /* the same for a warm start, which can afford to check more */
    const void *source;
};

#endif
#endif
