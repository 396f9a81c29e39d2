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
#define LOOKAHEAD 6
#define NOINLINE __attribute__((noinline))

/* What an access did at one level, and so what it asks of the next. */
enum outcome {
    MISSED = 1,
    DIRTIED = 2,
    WAS_INVALIDATED = 4, /* at this level or above */
    WAS_FORESEEN = 8
};

/* Usual lines wait here after the L2. The program's own cache misses can then overlap, and so can
 * the model's. */
static struct waiting {
    uint64_t line;
    struct counts *payer;
    enum access_kind kind;
    unsigned outcome;
} backlog[LONGEST_BACKLOG];
static struct waiting *backlog_end = backlog, *backlog_limit = backlog + LONGEST_BACKLOG;
static bool is_prefetching;

/* The lines of `cache` that hold a line of the level above. */
#define FOR_EACH_PART(line, cache, whole, above)                                                   \
    FOR_EACH_LINE(line, cache, (whole) << (above)->line_bits, BIT((above)->line_bits))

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

INLINE unsigned outcome_of(uint32_t was, bool writes)
{
    return (is_miss(was) ? MISSED : 0) | (was & INVALIDATED ? WAS_INVALIDATED : 0) |
           (writes && (was & DIRTY) == 0 ? DIRTIED : 0);
}

/* Takes a line through the L2 or the L3. A write-back leaves the order as it is, and passes through
 * a level that lacks the line. */
INLINE unsigned pass(const struct cache *cache, struct slot slot, unsigned above)
{
    const bool writes = (above & DIRTIED) != 0;

    if (above & MISSED)
        return outcome_of(use(cache, slot, writes), writes);
    uint32_t *entry = find_entry(slot, cache->ways);

    if (entry != NULL && (*entry & DIRTY) != 0)
        return 0;
    if (entry != NULL)
        *entry |= DIRTY;
    return DIRTIED;
}

/* For one line. Levels count from 1. */
INLINE void count_bytes(struct counts *payer, unsigned level, unsigned outcome, unsigned line_bits)
{
    if (outcome & MISSED)
        charge(payer, FILLED_BYTES + level - 1, BIT(line_bits));
    if (outcome & DIRTIED)
        charge(payer, DIRTIED_BYTES + level - 1, BIT(line_bits));
}

/* For one access, with the outcomes of all its lines. */
INLINE void count_miss(struct counts *payer, unsigned level, unsigned outcome,
                       enum access_kind kind)
{
    if ((outcome & MISSED) == 0)
        return;
    charge(payer, MISSES_IN(level, kind), 1);
    if (level == 2 && (outcome & WAS_INVALIDATED) != 0 && kind != FETCH)
        charge(payer, COHERENCE_MISSES, 1);
    if (level > 1 && (outcome & WAS_FORESEEN) != 0)
        charge(payer, L2_PREFETCHED + level - 2, 1);
}

INLINE void count_usual_line(struct counts *payer, unsigned level, unsigned outcome,
                             enum access_kind kind)
{
    count_bytes(payer, level, outcome, USUAL_LINE_BITS);
    count_miss(payer, level, outcome, kind);
}

INLINE void tell_other_threads(uint64_t address, unsigned outcome, enum access_kind kind)
{
    if (!sharing_has_begun)
        return;
    if ((outcome & MISSED) != 0 && kind != WRITE)
        sharing_read(address);
    if (outcome & DIRTIED)
        sharing_write(address);
}

INLINE unsigned foresight(uint64_t line, unsigned outcome, enum access_kind kind)
{
    return is_prefetching && (outcome & MISSED) != 0 && kind != FETCH &&
                   continues_stream((uint32_t)line)
               ? WAS_FORESEEN
               : 0;
}

INLINE void finish(const struct cache *l3, const struct waiting *access, struct counts *payer)
{
    const uint64_t line = access->line;
    const enum access_kind kind = access->kind;
    const unsigned in_l2 = access->outcome, foreseen = foresight(line, in_l2, kind);

    count_usual_line(payer, 2, in_l2 | foreseen, kind);
    count_usual_line(payer, 3, pass(l3, slot_of(l3, line), in_l2) | foreseen, kind);
    tell_other_threads(line << USUAL_LINE_BITS, in_l2, kind);
}

void models_catch_up(void)
{
    const struct waiting *const end = backlog_end;

    if (end == backlog)
        return;
    const struct cache l3 = *L3;

    for (const struct waiting *next = backlog; next < end; next++) {
        if (next + LOOKAHEAD < end)
            __builtin_prefetch(slot_of(&l3, next[LOOKAHEAD].line).set);
        if (next->payer == NULL) /* so that the tests for it vanish */
            finish(&l3, next, NULL);
        else
            finish(&l3, next, next->payer);
    }
    backlog_end = backlog;
}

void models_run_prefetcher(bool runs)
{
    is_prefetching = runs;
}

void models_allow_lag(bool allowed)
{
    models_catch_up();
    backlog_limit = backlog + (allowed ? LONGEST_BACKLOG : 1);
}

/* The rest of an access of one usual line, which the L1 could not serve. */
INLINE void leave_l1(uint64_t line, enum access_kind kind, unsigned in_l1)
{
    struct counts *const payer = models_payer;

    count_usual_line(payer, 1, in_l1, kind);
    const unsigned in_l2 = pass(L2, slot_of(L2, line), in_l1);

    if (in_l2 == 0)
        return;
    *backlog_end = (struct waiting){line, payer, kind, in_l2 | (in_l1 & WAS_INVALIDATED)};
    if (++backlog_end == backlog_limit)
        models_catch_up();
}

/* The common cases get code of their own, in which most tests vanish. */
static NOINLINE void read_misses_l1(uint64_t line)
{
    leave_l1(line, READ, MISSED);
}

static NOINLINE void write_misses_l1(uint64_t line)
{
    leave_l1(line, WRITE, MISSED | DIRTIED);
}

static NOINLINE void write_dirties_l1(uint64_t line)
{
    leave_l1(line, WRITE, DIRTIED);
}

static NOINLINE void other_leaves_l1(uint64_t line, enum access_kind kind, unsigned outcome)
{
    leave_l1(line, kind, outcome);
}

/* For a line of any size, which is either filled or written back. Adds what it did in the L2 and
 * the L3 to `outcomes`, and gives the first. */
static unsigned pass_parts(uint64_t first, enum access_kind kind, unsigned in_l1,
                           unsigned *outcomes)
{
    unsigned in_any_part = 0;

    FOR_EACH_PART(second, L2, first, first_level(kind)) {
        const unsigned in_l2 = pass(L2, slot_of(L2, second), in_l1);

        if (in_l2 == 0)
            continue;
        in_any_part |= in_l2;
        count_bytes(models_payer, 2, in_l2, L2->line_bits);
        models_catch_up();
        tell_other_threads(second << L2->line_bits, in_l2, kind);
        FOR_EACH_PART(third, L3, second, L2) {
            const unsigned in_l3 = pass(L3, slot_of(L3, third), in_l2);

            count_bytes(models_payer, 3, in_l3, L3->line_bits);
            outcomes[2] |= in_l3;
        }
    }
    outcomes[1] |= in_any_part;
    return in_any_part;
}

static void go_below(uint64_t first, enum access_kind kind, unsigned in_l1, unsigned *outcomes)
{
    const unsigned in_l2 = in_l1 & MISSED ? pass_parts(first, kind, MISSED, outcomes) : 0;
    const unsigned foreseen =
        foresight(first << L1D->line_bits >> sharing_line_bits(), in_l2, kind);

    if (in_l1 & DIRTIED)
        pass_parts(first, kind, DIRTIED, outcomes);
    count_bytes(models_payer, 1, in_l1, first_level(kind)->line_bits);
    outcomes[0] |= in_l1;
    outcomes[1] |= foreseen | (in_l1 & WAS_INVALIDATED);
    outcomes[2] |= foreseen;
}

static NOINLINE void access_lines(uint64_t address, uint64_t size, enum access_kind kind)
{
    const struct cache *cache = first_level(kind);
    unsigned outcomes[LEVELS] = {0};

    FOR_EACH_LINE(line, cache, address, size) {
        const bool writes = kind == WRITE;
        const unsigned outcome = outcome_of(use_first_level(cache, line, writes), writes);

        if (outcome != 0)
            go_below(line, kind, outcome, outcomes);
    }
    for (unsigned level = 1; level <= LEVELS && outcomes[0] != 0; level++)
        count_miss(models_payer, level, outcomes[level - 1], kind);
}

/* Most calls are for one line of a usual L1, and find it early. */
INLINE void access_usual_line(uint64_t line, enum access_kind kind, unsigned set_bits,
                              unsigned ways)
{
    const bool writes = kind == WRITE;
    const uint64_t place = line & (BIT(set_bits) - 1);
    const uint32_t tag = (uint32_t)((line >> set_bits) + 1) << FLAG_BITS;
    const struct slot slot = {L1D->entries + place * VG_ROUNDUP(ways, LANES), tag};
    const uint32_t was = use_by_search(slot, ways, writes);
    const bool is_dirty = writes || (was & DIRTY) != 0;

    set_latest(&latest_lines[PMUD_SIM_L1D], place, line, is_dirty);
    if (was == 0)
        (writes ? write_misses_l1 : read_misses_l1)(line);
    else if (writes && was == tag)
        write_dirties_l1(line);
    else if (was != (tag | is_dirty))
        other_leaves_l1(line, kind, outcome_of(was, writes));
}

static NOINLINE void access_line_of_any_l1(uint64_t line, enum access_kind kind)
{
    access_usual_line(line, kind, (unsigned)L1D->set_bits, L1D->ways);
}

INLINE bool is_latest(uint64_t line, enum access_kind kind)
{
    const struct latest *known = &latest_lines[PMUD_SIM_L1D];

    return (kind == WRITE ? known->dirty : known->held)[line & L1D->latest_mask] == line;
}

INLINE void access_data(uint64_t address, uint64_t size, enum access_kind kind)
{
    uint64_t line = address >> USUAL_LINE_BITS;
    const uint64_t end = address % BIT(USUAL_LINE_BITS) + size;

    /* A stream of unaligned vectors spans two lines again and again, and has just used one. */
    if (end > usual_line_size) {
        const bool spans_two = end <= 2 * usual_line_size;

        if (spans_two && is_latest(line, kind)) {
            line++;
        } else if (!spans_two || !is_latest(line + 1, kind)) {
            access_lines(address, size, kind);
            return;
        }
    }
    if (__builtin_expect(L1D->ways == 8 && L1D->set_bits == 6, true)) /* the default */
        access_usual_line(line, kind, 6, 8);
    else if (L1D->ways == 12 && L1D->set_bits == 6) /* that of recent x86 servers */
        access_usual_line(line, kind, 6, 12);
    else
        access_line_of_any_l1(line, kind);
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
    model_read(address, size);
    model_write(address, size);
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
