#include "utils/pmudirect/selftest/pointer_rings.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/selftest/kernels.h"

#define LINE 64
#define SIMULATED_L3 ((size_t)8 << 20)
/* An odd number of lines spreads the links over all sets, and 17 keeps them out of the way of a
 * prefetcher that fetches neighbours. */
#define STRIDE ((size_t)17 * LINE)
/* Links are shuffled only so many at a time, or page table walks would add misses of their own. */
#define WINDOW 512

static char *map_memory(size_t size)
{
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        quit(EXIT_FAILURE, "cannot map memory: %m");
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static void **link_at(const struct chain *chain, size_t index)
{
    return (void **)(void *)(chain->memory + index % chain->links * STRIDE);
}

struct chain chain_new(size_t links)
{
    const struct chain chain = {map_memory(links * STRIDE), links};
    unsigned short seed[3] = {0};

    for (size_t first = 0; first < links; first += WINDOW) {
        const size_t count = MIN(WINDOW, links - first);

        /* Each link goes in after a random earlier one, so the last leads to the next window. */
        *link_at(&chain, first) = link_at(&chain, first + count);
        for (size_t i = 1; i < count; i++) {
            void **before = link_at(&chain, first + (size_t)nrand48(seed) % i);

            *link_at(&chain, first + i) = *before;
            *before = link_at(&chain, first + i);
        }
    }
    return chain;
}

void chain_flush(const struct chain *chain)
{
    for (size_t i = 0; i < chain->links; i++)
        flush_line(link_at(chain, i));
}

void chain_free(const struct chain *chain)
{
    munmap(chain->memory, chain->links * STRIDE);
}

void crowd_out_simulated_caches(void)
{
    /* Kept, to spare its page faults the next time. */
    static volatile char *memory;

    if (memory == NULL)
        memory = map_memory(SIMULATED_L3);
    for (size_t at = 0; at < SIMULATED_L3; at += LINE)
        memory[at] = 1;
}
