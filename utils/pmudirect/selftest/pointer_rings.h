/* Rings of pointers for chasing_kernel, in an order that no prefetcher can guess. */
#ifndef PMUD_UTILS_SELFTEST_POINTER_RINGS_H
#define PMUD_UTILS_SELFTEST_POINTER_RINGS_H

#include <stddef.h>

/* Each link is on a line of its own. */
struct chain {
    char *memory; /* the first link */
    size_t links;
};

struct chain chain_new(size_t links);
void chain_flush(const struct chain *chain);
void chain_free(const struct chain *chain);

/* The simulator's model takes no notice of a flush. */
void crowd_out_simulated_caches(void);

#endif
