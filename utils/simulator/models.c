// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/models.h"

#define HISTORY_BITS 14
#define INLINE static inline __attribute__((always_inline))
#define LANES 4
#define LONGEST_BACKLOG 128

typedef int32_t lanes __attribute__((vector_size(4 * LANES)));
typedef uint64_t two_words __attribute__((vector_size(16)));

/* gshare: the address and the latest outcomes choose a two-bit saturating counter. */
struct predictor {
    _Alignas(64) uint64_t history;
    uint8_t confidence[1 << HISTORY_BITS];
};

struct cache caches[PMUD_SIM_CACHES];

/* Misses of the first level wait here, while the host's own caches fetch the last level's sets. */
static struct miss {
    uint64_t address;
    uint32_t size;
    enum access_kind kind;
} backlog[LONGEST_BACKLOG];
static unsigned backlog_length, backlog_limit = LONGEST_BACKLOG;

/* 0 unless the data cache has its default geometry. */
static uint64_t usual_line_size;
static struct predictor *predictor;
/* A thread's state is its predictor, and then each cache's tags. */
static SizeT state_size = sizeof *predictor;
static SizeT tags_offset[PMUD_SIM_CACHES];

static SizeT tags_size(const struct cache *cache)
{
    return (cache->set_mask + 1) * cache->stride * sizeof *cache->tags;
}

void models_configure(const struct pmud_sim_geometry *geometries)
{
    const struct pmud_sim_geometry usual = pmud_sim_default_geometry(PMUD_SIM_L1D);
    const struct pmud_sim_geometry *data = &geometries[PMUD_SIM_L1D];

    if (data->lines == usual.lines && data->ways == usual.ways &&
        data->line_size == usual.line_size)
        usual_line_size = usual.line_size;
    for (unsigned i = 0; i < PMUD_SIM_CACHES; i++) {
        struct cache *cache = &caches[i];

        cache->line_bits = (unsigned)__builtin_ctzl(geometries[i].line_size);
        cache->ways = (unsigned)geometries[i].ways;
        cache->set_mask = geometries[i].lines / geometries[i].ways - 1;
        cache->set_bits = (unsigned)__builtin_ctzl(cache->set_mask + 1);
        cache->stride = VG_ROUNDUP(cache->ways, LANES);
        tags_offset[i] = state_size;
        state_size += tags_size(cache);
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

void models_empty(void *state, uint64_t counters)
{
    if (counters & BIT(MISPREDICTED))
        VG_(memset)(state, 0, sizeof *predictor);
    for (unsigned i = 0; i < PMUD_SIM_CACHES; i++)
        if (counters & BIT(i == PMUD_SIM_ITLB || i == PMUD_SIM_DTLB ? ITLB_MISSES : MISSES))
            VG_(memset)((char *)state + tags_offset[i], 0, tags_size(&caches[i]));
}

void models_switch_to(void *state)
{
    predictor = state;
    for (unsigned i = 0; i < PMUD_SIM_CACHES; i++) {
        struct cache *cache = &caches[i];

        cache->tags = (void *)((char *)state + tags_offset[i]);
        if (cache->latest != NULL)
            VG_(memset)(cache->latest, 0, (cache->latest_mask + 1) * sizeof *cache->latest);
    }
}

INLINE lanes *set_of(const struct cache *cache, uint64_t line)
{
    return (lanes *)(cache->tags + (line & cache->set_mask) * cache->stride);
}

/* Puts the tag first in its set, and moves the others down as far as its old place. Where that is
 * cannot be predicted, so no branch depends on it. */
INLINE bool misses_in_set(lanes *set, unsigned ways, int32_t tag)
{
    const unsigned count = (ways + LANES - 1) / LANES;
    const lanes first_places = {1, 2, 3, 4};
    lanes found = {0}, before = {tag, tag, tag, tag};

#pragma GCC unroll 4
    for (unsigned i = 0; i < count; i++)
        found |= (set[i] == tag) & (first_places + (int32_t)(i * LANES));

    const uint64_t halves = ((two_words)found)[0] | ((two_words)found)[1];
    const int32_t place = (int32_t)(halves | halves >> 32);
    const int32_t last_moved = place != 0 ? place : (int32_t)ways;
#pragma GCC unroll 4
    for (unsigned i = 0; i < count; i++) {
        const lanes old = set[i], stays = first_places + (int32_t)(i * LANES) > last_moved;

        set[i] = (old & stays) | ((lanes){before[3], old[0], old[1], old[2]} & ~stays);
        before = old;
    }
    return place == 0;
}

INLINE bool misses_line(enum pmud_sim_cache which, uint64_t line)
{
    const struct cache *cache = &caches[which];
    const unsigned usual_ways = (unsigned)pmud_sim_default_geometry(which).ways;
    const int32_t tag = (int32_t)((line >> cache->set_bits) + 1);

    if (which != PMUD_SIM_L2 && which != PMUD_SIM_L3) {
        if (__builtin_expect(cache->set_mask == 0, false))
            cache->latest[~line & 1] = 0;
        cache->latest[line & cache->latest_mask] = line;
    }
    /* With a constant, the loops vanish. */
    if (__builtin_expect(cache->ways == usual_ways, true))
        return misses_in_set(set_of(cache, line), usual_ways, tag);
    return misses_in_set(set_of(cache, line), cache->ways, tag);
}

INLINE bool misses(enum pmud_sim_cache which, uint64_t address, uint64_t size)
{
    const uint64_t last = (address + size - 1) >> caches[which].line_bits;
    uint64_t line = address >> caches[which].line_bits;
    bool missed = misses_line(which, line);

    while (__builtin_expect(line < last, false))
        missed |= misses_line(which, ++line);
    return missed;
}

void models_catch_up(void)
{
    for (const struct miss *miss = backlog; miss < backlog + backlog_length; miss++) {
        if (!misses(PMUD_SIM_L2, miss->address, miss->size))
            continue;
        live.of[MISSES_IN(2, miss->kind)]++;
        live.of[MISSES_IN(3, miss->kind)] += misses(PMUD_SIM_L3, miss->address, miss->size);
    }
    backlog_length = 0;
}

void models_allow_lag(bool allowed)
{
    models_catch_up();
    backlog_limit = allowed ? LONGEST_BACKLOG : 1;
}

static __attribute__((noinline)) void miss_first_level(uint64_t address, uint64_t size,
                                                       enum access_kind kind)
{
    const struct cache *last_level = &caches[PMUD_SIM_L3];

    live.of[MISSES_IN(1, kind)]++;
    __builtin_prefetch(set_of(last_level, address >> last_level->line_bits));
    backlog[backlog_length++] = (struct miss){address, (uint32_t)size, kind};
    if (backlog_length == backlog_limit)
        models_catch_up();
}

static __attribute__((noinline)) void go_through_caches(uint64_t address, uint64_t size,
                                                        enum access_kind kind)
{
    if (kind == FETCH ? misses(PMUD_SIM_L1I, address, size) : misses(PMUD_SIM_L1D, address, size))
        miss_first_level(address, size, kind);
}

/* Most calls are for one line of the default L1, and find it early. This does that with constants.
 */
INLINE void access_data(uint64_t address, uint64_t size, enum access_kind kind)
{
    const struct cache *cache = &caches[PMUD_SIM_L1D];
    const struct pmud_sim_geometry usual = pmud_sim_default_geometry(PMUD_SIM_L1D);
    const uint64_t line = address / usual.line_size, sets = usual.lines / usual.ways;

    if (address % usual.line_size + size > usual_line_size) {
        go_through_caches(address, size, kind);
        return;
    }
    int32_t *const set = cache->tags + line % sets * usual.ways;
    const int32_t tag = (int32_t)(line / sets + 1);
    int32_t moving = tag;

    cache->latest[line % sets] = line;
#pragma GCC unroll 8
    for (unsigned way = 0; way < usual.ways; way++) {
        const int32_t found = set[way];

        set[way] = moving;
        if (found == tag)
            return;
        moving = found;
    }
    miss_first_level(address, size, kind);
}

void model_fetch(uint64_t address, uint64_t size)
{
    go_through_caches(address, size, FETCH);
}

void model_read(uint64_t address, uint64_t size)
{
    access_data(address, size, READ);
}

void model_write(uint64_t address, uint64_t size)
{
    access_data(address, size, WRITE);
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
