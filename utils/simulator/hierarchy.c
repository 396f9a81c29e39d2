// SPDX-License-Identifier: GPL-2.0-or-later
/* The way of an access through the three levels.
 *
 * A line that becomes dirty is written back once, sooner or later. That is counted at once and at
 * every level, so that it falls to the store and not to whatever evicts the line. */
#include "utils/simulator/models.h"
#include "utils/simulator/sharing.h"

#define L1D (&caches[PMUD_SIM_L1D])
#define L2 (&caches[PMUD_SIM_L2])
#define L3 (&caches[PMUD_SIM_L3])
#define LONGEST_BACKLOG 128

enum outcome {
    MISSED_L1 = 1,
    MISSED_L2 = 2,
    MISSED_L3 = 4,
    WAS_INVALIDATED = 8,
    WAS_FORESEEN = 16,
    DIRTIED_L1 = 32
};

/* Lines wait here after the first level, while the host's own caches fetch the last level's sets.
 */
static struct waiting {
    struct counts *payer;
    uint64_t line;
    enum access_kind kind;
    unsigned outcome;
} backlog[LONGEST_BACKLOG];
static unsigned backlog_length, backlog_limit = LONGEST_BACKLOG;
static bool is_prefetching;

/* Wherever `is_usual` is an argument it is a constant, and if true makes the loops over lines
 * vanish. */
INLINE unsigned line_bits(const struct cache *cache, bool is_usual)
{
    return is_usual ? USUAL_LINE_BITS : cache->line_bits;
}

/* The lines of `cache` that hold a line of the level above. */
// NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument
#define FOR_EACH_PART(line, cache, whole, above, is_usual)                                         \
    for (uint64_t                                                                                  \
             line = (is_usual) ? (whole) : (whole) << (above)->line_bits >> (cache)->line_bits,    \
             left_##line = (is_usual) ? 1                                                          \
                                      : ((BIT((above)->line_bits) - 1) >> (cache)->line_bits) + 1; \
         left_##line > 0; left_##line--, line++)
// NOLINTEND(bugprone-macro-parentheses)

INLINE const struct cache *first_level(enum access_kind kind)
{
    return kind == FETCH ? &caches[PMUD_SIM_L1I] : L1D;
}

/* A miss next to where a stream last missed continues it. Any other starts one, for the oldest. */
INLINE bool continues_stream(uint32_t line)
{
    uint32_t *const streams = own_models->streams, moving = line;

#pragma GCC unroll 16
    for (unsigned i = 0; i < STREAMS; i++) {
        const uint32_t found = streams[i];

        streams[i] = moving;
        if (((found - line + 1) & ~2U) == 0)
            return true;
        moving = found;
    }
    return false;
}

INLINE unsigned fill(struct counts *payer, uint64_t first, enum access_kind kind, bool is_usual)
{
    unsigned outcome = 0;

    charge(payer, FILLED_BYTES, BIT(line_bits(first_level(kind), is_usual)));
    FOR_EACH_PART(second, L2, first, first_level(kind), is_usual) {
        const uint32_t was = use(L2, slot_of(L2, second));

        if (!is_miss(was))
            continue;
        outcome |= was == 0 ? MISSED_L2 : MISSED_L2 | WAS_INVALIDATED;
        charge(payer, FILLED_BYTES + 1, BIT(line_bits(L2, is_usual)));
        if (sharing_has_begun && kind != WRITE)
            sharing_read(second << L2->line_bits);
        FOR_EACH_PART(third, L3, second, L2, is_usual)
            if (use(L3, slot_of(L3, third)) == 0) {
                outcome |= MISSED_L3;
                charge(payer, FILLED_BYTES + 2, BIT(line_bits(L3, is_usual)));
            }
    }
    if (outcome != 0 && is_prefetching && kind != FETCH &&
        continues_stream(
            (uint32_t)(is_usual ? first : first << L1D->line_bits >> sharing_line_bits())))
        outcome |= WAS_FORESEEN;
    return outcome;
}

/* False if the line is dirty already. One that is absent will pass through on its way down. */
INLINE bool dirties(const struct cache *cache, uint64_t line)
{
    uint32_t *entry = find_entry(slot_of(cache, line), cache->ways);

    if (entry == NULL)
        return true;
    const bool was_clean = (*entry & DIRTY) == 0;
    *entry |= DIRTY;
    return was_clean;
}

INLINE void write_back(struct counts *payer, uint64_t first, bool is_usual)
{
    charge(payer, DIRTIED_BYTES, BIT(line_bits(L1D, is_usual)));
    FOR_EACH_PART(second, L2, first, L1D, is_usual) {
        if (!dirties(L2, second))
            continue;
        charge(payer, DIRTIED_BYTES + 1, BIT(line_bits(L2, is_usual)));
        if (sharing_has_begun)
            sharing_write(second << L2->line_bits);
        FOR_EACH_PART(third, L3, second, L2, is_usual)
            charge(payer, DIRTIED_BYTES + 2,
                   (uint64_t)dirties(L3, third) << line_bits(L3, is_usual));
    }
}

INLINE unsigned go_below(struct counts *payer, uint64_t line, enum access_kind kind,
                         unsigned outcome, bool is_usual)
{
    if (outcome & MISSED_L1)
        outcome |= fill(payer, line, kind, is_usual);
    if (outcome & DIRTIED_L1)
        write_back(payer, line, is_usual);
    return outcome;
}

static unsigned go_below_any(struct counts *payer, uint64_t line, enum access_kind kind,
                             unsigned outcome)
{
    return go_below(payer, line, kind, outcome, false);
}

INLINE void count_below(struct counts *payer, unsigned outcome, enum access_kind kind)
{
    const bool missed_l3 = (outcome & MISSED_L3) != 0;

    if ((outcome & MISSED_L2) == 0)
        return;
    charge(payer, MISSES_IN(2, kind), 1);
    charge(payer, MISSES_IN(3, kind), missed_l3);
    if ((outcome & WAS_INVALIDATED) != 0 && kind != FETCH)
        charge(payer, COHERENCE_MISSES, 1);
    if (outcome & WAS_FORESEEN) {
        charge(payer, L2_PREFETCHED, 1);
        charge(payer, L3_PREFETCHED, missed_l3);
    }
}

INLINE void finish(struct counts *payer, const struct waiting *next, bool is_usual)
{
    count_below(payer,
                is_usual ? go_below(payer, next->line, next->kind, next->outcome, true)
                         : go_below_any(payer, next->line, next->kind, next->outcome),
                next->kind);
}

void models_catch_up(void)
{
    for (const struct waiting *next = backlog; next < backlog + backlog_length; next++)
        if (next->payer == NULL) /* so that the tests for it vanish */
            finish(NULL, next, usual_line_size != 0);
        else
            finish(next->payer, next, usual_line_size != 0);
    backlog_length = 0;
}

void models_run_prefetcher(bool runs)
{
    is_prefetching = runs;
}

void models_allow_lag(bool allowed)
{
    models_catch_up();
    backlog_limit = allowed ? LONGEST_BACKLOG : 1;
}

INLINE unsigned outcome_of(uint32_t was, enum access_kind kind)
{
    return (is_miss(was) ? MISSED_L1 : 0) | (was & INVALIDATED ? WAS_INVALIDATED : 0) |
           (kind == WRITE && (was & DIRTY) == 0 ? DIRTIED_L1 : 0);
}

static __attribute__((noinline)) void defer(uint64_t line, enum access_kind kind, unsigned outcome)
{
    charge(models_payer, MISSES_IN(1, kind), outcome & MISSED_L1);
    /* That is the right set if the levels have one size of line. */
    __builtin_prefetch(slot_of(L3, line).set);
    backlog[backlog_length++] = (struct waiting){models_payer, line, kind, outcome};
    if (backlog_length == backlog_limit)
        models_catch_up();
}

static __attribute__((noinline)) void access_lines(uint64_t address, uint64_t size,
                                                   enum access_kind kind)
{
    const struct cache *cache = first_level(kind);
    unsigned whole = 0;

    FOR_EACH_LINE(line, cache, address, size) {
        const unsigned outcome = outcome_of(use_first_level(cache, line, kind == WRITE), kind);

        if (outcome == 0)
            continue;
        if (whole == 0 && line == last_line) {
            defer(line, kind, outcome);
            return;
        }
        /* The lines of one access must be counted together. */
        models_catch_up();
        whole |= go_below_any(models_payer, line, kind, outcome);
    }
    charge(models_payer, MISSES_IN(1, kind), whole & MISSED_L1);
    count_below(models_payer, whole, kind);
}

/* Most calls are for one line of a usual L1, and find it early. */
INLINE void access_usual_line(uint64_t line, enum access_kind kind, unsigned set_bits,
                              unsigned ways)
{
    const uint64_t place = line & (BIT(set_bits) - 1);
    const uint32_t tag = (uint32_t)((line >> set_bits) + 1) << FLAG_BITS;
    const struct slot slot = {L1D->entries + place * VG_ROUNDUP(ways, LANES), tag};
    const uint32_t was = use_by_search(slot, ways);
    const bool is_dirty = kind == WRITE || (was & DIRTY) != 0;

    if (kind == WRITE)
        slot.set[0] = tag | DIRTY;
    set_latest(&latest_lines[PMUD_SIM_L1D], place, line, is_dirty);
    if (was != (tag | is_dirty))
        defer(line, kind, outcome_of(was, kind));
}

INLINE void access_data(uint64_t address, uint64_t size, enum access_kind kind)
{
    const uint64_t line = address >> USUAL_LINE_BITS;

    if (address % BIT(USUAL_LINE_BITS) + size > usual_line_size)
        access_lines(address, size, kind);
    else if (__builtin_expect(L1D->ways == 8 && L1D->set_bits == 6, true)) /* the default */
        access_usual_line(line, kind, 6, 8);
    else
        access_usual_line(line, kind, (unsigned)L1D->set_bits, L1D->ways);
}

void model_fetch(uint64_t address, uint64_t size)
{
    access_lines(address, size, FETCH);
}

void model_read(uint64_t address, uint64_t size)
{
    access_data(address, size, READ);
}

void model_write(uint64_t address, uint64_t size)
{
    access_data(address, size, WRITE);
}

void model_read_and_write(uint64_t address, uint64_t size)
{
    access_data(address, size, READ);
    access_data(address, size, WRITE);
}

static void flush_own(const struct cache *cache, uint64_t address, uint64_t size, bool evicts)
{
    FOR_EACH_LINE(line, cache, address, size)
        if (flush_entry(slot_of(cache, line), cache->ways, evicts) && cache->latest != NULL)
            set_latest(cache->latest, line & cache->latest_mask, 0, false);
}

void model_non_temporal_write(uint64_t address, uint64_t size)
{
    models_catch_up();
    charge(models_payer, DIRTIED_BYTES + 2, size);
    for (const struct cache *cache = L1D; cache <= L3; cache++)
        flush_own(cache, address, size, true);
    if (sharing_has_begun)
        FOR_EACH_LINE(line, L2, address, size)
            sharing_write(line << L2->line_bits);
}

/* It moves no bytes, since a dirty line's were counted at the store. */
static void flush_everywhere(uint64_t address, uint64_t size, bool evicts)
{
    models_catch_up();
    for (const struct cache *cache = first_level(FETCH); cache <= L3; cache++)
        flush_own(cache, address, size, evicts);
    if (sharing_has_begun)
        sharing_flush(address, evicts);
}

void model_clean(uint64_t address, uint64_t size)
{
    flush_everywhere(address, size, false);
}

void model_evict(uint64_t address, uint64_t size)
{
    flush_everywhere(address, size, true);
}
