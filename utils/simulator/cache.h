// SPDX-License-Identifier: GPL-2.0-or-later
/* One set-associative cache with LRU replacement. A line is an address without its low bits. */
#ifndef PMUD_SIMULATOR_CACHE_H
#define PMUD_SIMULATOR_CACHE_H

#include "utils/simulator/counters.h"

#define INLINE static inline __attribute__((always_inline))
#define LANES 4
#define MOST_LATEST 1024

/* An entry is a tag above these flags, or 0. A tag is the rest of a line, plus one. Valgrind keeps
 * programs low enough for that to fit. */
#define DIRTY 1U
#define INVALIDATED 2U /* by another thread. It keeps its place, so that the miss can be told. */
#define FLAGS (DIRTY | INVALIDATED)
#define FLAG_BITS 2

typedef uint32_t lanes __attribute__((vector_size(4 * LANES)));

/* Lines known to be first in their sets, each at [line & latest_mask]. Translated code looks here
 * before it calls. No program can use line 0, so that means "none". */
struct latest {
    uint64_t held[MOST_LATEST], dirty[MOST_LATEST];
};

struct cache {
    unsigned line_bits, ways;
    uint64_t sets;
    int set_bits; /* -1 unless the sets number a power of two */
    /* The running thread's sets, `stride` apart, each with its most recently used line first. */
    uint32_t *entries;
    uint64_t stride;
    uint64_t offset; /* of the entries, in a thread's state */

    struct latest *latest; /* NULL below the first level */
    uint64_t latest_mask;
};

extern struct cache caches[PMUD_SIM_CACHES];

// NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument
#define FOR_EACH_LINE(line, cache, address, size)                                                  \
    for (uint64_t line = (address) >> (cache)->line_bits,                                          \
                  last_##line = ((address) + (size)-1) >> (cache)->line_bits;                      \
         line <= last_##line; line++)
// NOLINTEND(bugprone-macro-parentheses)

struct slot {
    uint32_t *set, tag;
};

INLINE struct slot slot_in(uint32_t *entries, const struct cache *cache, uint64_t line)
{
    const bool is_power = __builtin_expect(cache->set_bits >= 0, true);
    const uint64_t set = is_power ? line & (cache->sets - 1) : line % cache->sets;
    const uint64_t rest = is_power ? line >> cache->set_bits : line / cache->sets;

    return (struct slot){entries + set * cache->stride, (uint32_t)(rest + 1) << FLAG_BITS};
}

INLINE struct slot slot_of(const struct cache *cache, uint64_t line)
{
    return slot_in(cache->entries, cache, line);
}

/* Leaves the order as it is. NULL if the line is absent. */
INLINE uint32_t *find_entry(struct slot slot, unsigned ways)
{
    for (uint32_t *entry = slot.set; entry < slot.set + ways; entry++)
        if ((*entry & ~FLAGS) == slot.tag)
            return entry;
    return NULL;
}

/* Cleans the line or removes it. False if it is absent. */
INLINE bool flush_entry(struct slot slot, unsigned ways, bool evicts)
{
    uint32_t *entry = find_entry(slot, ways);

    if (entry == NULL)
        return false;
    for (; evicts && entry < slot.set + ways - 1; entry++)
        entry[0] = entry[1];
    *entry = evicts ? 0 : *entry & ~DIRTY;
    return true;
}

/* As use, and quick if the line was used lately. */
INLINE uint32_t use_by_search(struct slot slot, unsigned ways, bool writes)
{
    uint32_t was = slot.set[0];

#pragma GCC unroll 8
    for (unsigned way = 1; way < ways; way++) {
        if (was - slot.tag <= FLAGS)
            break;
        const uint32_t moving = was;
        was = slot.set[way];
        slot.set[way] = moving;
    }
    if (was - slot.tag > FLAGS)
        was = 0;
    slot.set[0] = slot.tag | (was & DIRTY) | writes;
    return was;
}

INLINE bool is_absent(struct slot slot, unsigned ways)
{
    typedef uint64_t halves __attribute__((vector_size(sizeof(lanes))));
    lanes found = {0};

#pragma GCC unroll 4
    for (unsigned i = 0; i < (ways + LANES - 1) / LANES; i++)
        found |= (lanes)((((lanes *)slot.set)[i] & ~FLAGS) == slot.tag);
    return (((halves)found)[0] | ((halves)found)[1]) == 0;
}

/* Moves every entry down by one, and so drops the last. There must be more than LANES. */
INLINE void push(uint32_t *set, unsigned ways, uint32_t entry)
{
    typedef uint32_t unaligned __attribute__((vector_size(sizeof(lanes)), aligned(4)));
    const unaligned first = *(unaligned *)set;

#pragma GCC unroll 4
    for (unsigned end = ways; end > LANES + 1; end -= LANES)
        *(unaligned *)(set + end - LANES) = *(unaligned *)(set + end - LANES - 1);
    *(unaligned *)(set + 1) = first;
    set[0] = entry;
}

/* The first ways are tried singly, since a vector load would wait for recent stores to them. */
INLINE uint32_t use_among(struct slot slot, unsigned ways, bool writes)
{
    if (ways <= LANES || slot.set[0] - slot.tag <= FLAGS || slot.set[1] - slot.tag <= FLAGS ||
        !is_absent(slot, ways))
        return use_by_search(slot, ways, writes);
    push(slot.set, ways, slot.tag | writes);
    return 0;
}

/* Makes the line valid, first in its set, and dirty if it is written. Gives the entry as it was, or
 * 0 if it was absent. */
INLINE uint32_t use(const struct cache *cache, struct slot slot, bool writes)
{
    /* With a constant, the loops vanish. */
    if (cache->ways == 8)
        return use_among(slot, 8, writes);
    return cache->ways == 16 ? use_among(slot, 16, writes) : use_among(slot, cache->ways, writes);
}

INLINE bool is_miss(uint32_t was)
{
    return was == 0 || (was & INVALIDATED) != 0;
}

INLINE void set_latest(struct latest *known, uint64_t place, uint64_t line, bool is_dirty)
{
    known->held[place] = line;
    known->dirty[place] = is_dirty ? line : 0;
}

/* As use, for a cache that translated code looks into. */
INLINE uint32_t use_first_level(const struct cache *cache, uint64_t line, bool writes)
{
    const struct slot slot = slot_of(cache, line);

    /* Unless each set has one place, the line that was first may be at another. */
    if (cache->latest_mask + 1 != cache->sets) {
        const uint64_t first =
            ((uint64_t)(slot.set[0] >> FLAG_BITS) - 1) * cache->sets + line % cache->sets;

        set_latest(cache->latest, first & cache->latest_mask, 0, false);
    }
    const uint32_t was = use_by_search(slot, cache->ways, writes);

    set_latest(cache->latest, line & cache->latest_mask, line, writes || (was & DIRTY) != 0);
    return was;
}

#endif
