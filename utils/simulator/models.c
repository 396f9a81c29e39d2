// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/models.h"

#define HISTORY_BITS 14
#define INLINE static inline __attribute__((always_inline))

/* gshare: the address and the latest outcomes choose a two-bit saturating counter. */
struct predictor {
    uint64_t history;
    uint8_t confidence[1 << HISTORY_BITS];
};

struct cache caches[PMUD_SIM_CACHES];

static struct predictor *predictor;
static SizeT state_size = sizeof *predictor;

static uint64_t line_count(const struct cache *cache)
{
    return (cache->set_mask + 1) * cache->ways;
}

void models_configure(const struct pmud_sim_geometry *geometries)
{
    for (unsigned i = 0; i < PMUD_SIM_CACHES; i++) {
        struct cache *cache = &caches[i];

        cache->line_bits = (unsigned)__builtin_ctzl(geometries[i].line_size);
        cache->ways = (unsigned)geometries[i].ways;
        cache->set_mask = geometries[i].lines / geometries[i].ways - 1;
        state_size += line_count(cache) * sizeof *cache->lines;
        if (i == PMUD_SIM_L2 || i == PMUD_SIM_L3)
            continue;
        /* Neighbouring lines need different places, even if there is one set. */
        cache->latest_mask = cache->set_mask | 1;
        cache->latest = VG_(calloc)("latest lines", cache->latest_mask + 1, sizeof *cache->latest);
    }
    state_size = VG_PGROUNDUP(state_size);
}

/* Fresh pages, so that a model which is not used takes no memory. */
void *models_new(void)
{
    void *state = VG_(am_shadow_alloc)(state_size);

    if (state == NULL)
        VG_(out_of_memory_NORETURN)("a thread's caches", state_size);
    return state;
}

void models_free(void *state)
{
    VG_(am_munmap_valgrind)((Addr)state, state_size);
}

void models_switch_to(void *state)
{
    predictor = state;

    uint64_t *lines = (uint64_t *)(predictor + 1);
    for (struct cache *cache = caches; cache < caches + PMUD_SIM_CACHES; cache++) {
        cache->lines = lines;
        lines += line_count(cache);
        if (cache->latest != NULL)
            VG_(memset)(cache->latest, 0, (cache->latest_mask + 1) * sizeof *cache->latest);
    }
}

/* Puts the line first in its set, and moves the others down as far as its old place. */
INLINE bool misses_line(const struct cache *cache, bool is_first_level, uint64_t line)
{
    uint64_t *way = cache->lines + (line & cache->set_mask) * cache->ways;
    const uint64_t *const end = way + cache->ways;
    uint64_t moving = line;

    if (is_first_level) {
        if (cache->set_mask == 0)
            cache->latest[~line & 1] = 0;
        cache->latest[line & cache->latest_mask] = line;
    }
    do {
        const uint64_t found = *way;

        *way = moving;
        if (found == line)
            return false;
        moving = found;
    } while (++way < end);
    return true;
}

INLINE bool misses(enum pmud_sim_cache which, uint64_t address, uint64_t size)
{
    const struct cache *cache = &caches[which];
    const bool is_first_level = which != PMUD_SIM_L2 && which != PMUD_SIM_L3;
    const uint64_t last = (address + size - 1) >> cache->line_bits;
    uint64_t line = address >> cache->line_bits;
    bool missed = misses_line(cache, is_first_level, line);

    while (__builtin_expect(line < last, false))
        missed |= misses_line(cache, is_first_level, ++line);
    return missed;
}

INLINE void go_through_caches(enum access_kind kind, uint64_t address, uint64_t size)
{
    if (!misses(kind == FETCH ? PMUD_SIM_L1I : PMUD_SIM_L1D, address, size))
        return;
    live.of[MISSES_IN(1, kind)]++;
    if (!misses(PMUD_SIM_L2, address, size))
        return;
    live.of[MISSES_IN(2, kind)]++;
    live.of[MISSES_IN(3, kind)] += misses(PMUD_SIM_L3, address, size);
}

void model_fetch(uint64_t address, uint64_t size)
{
    go_through_caches(FETCH, address, size);
}

void model_read(uint64_t address, uint64_t size)
{
    go_through_caches(READ, address, size);
}

void model_write(uint64_t address, uint64_t size)
{
    go_through_caches(WRITE, address, size);
}

void model_fetch_page(uint64_t address, uint64_t size)
{
    live.of[ITLB_MISSES] += misses(PMUD_SIM_ITLB, address, size);
}

void model_data_page(uint64_t address, uint64_t size)
{
    live.of[DTLB_MISSES] += misses(PMUD_SIM_DTLB, address, size);
}

void model_branch(uint64_t address, uint64_t is_taken)
{
    static const uint8_t after[4][2] = {{0, 1}, {0, 2}, {1, 3}, {2, 3}};
    const uint64_t history = predictor->history;
    uint8_t *confidence = &predictor->confidence[(address ^ history) % BIT(HISTORY_BITS)];

    live.of[MISPREDICTED] += (*confidence >> 1) ^ is_taken;
    predictor->history = history << 1 | is_taken;
    *confidence = after[*confidence][is_taken];
}
