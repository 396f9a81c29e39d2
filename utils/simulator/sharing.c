// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/sharing.h"

#include "utils/simulator/cache.h"

#define CHUNK_BITS 20
#define CHUNKS (1 << 14)

/* Who may have a line: a thread's id less one, or SEVERAL. A fresh 0 is thereby the first thread,
 * which ran unrecorded. Evictions go unrecorded too, and cost only a look in vain. */
typedef uint16_t holder;
#define SEVERAL UINT16_MAX

bool sharing_has_begun;

static holder *directory[CHUNKS];
static char *states[SEVERAL];
static holder running, holders;

void sharing_set_thread(ThreadId id, void *state)
{
    tl_assert(id <= SEVERAL);
    states[id - 1] = state;
    if (id > holders)
        holders = (holder)id;
    sharing_has_begun = holders > 1;
}

void sharing_switch_to(ThreadId id)
{
    running = (holder)(id - 1);
}

unsigned sharing_line_bits(void)
{
    return VG_MAX(caches[PMUD_SIM_L1D].line_bits, caches[PMUD_SIM_L2].line_bits);
}

static holder *holder_of(uint64_t address)
{
    const uint64_t line = address >> sharing_line_bits();
    holder **chunk = &directory[(line >> CHUNK_BITS) % CHUNKS];

    if (*chunk == NULL)
        *chunk = fresh_pages("the holders of lines", sizeof(holder) << CHUNK_BITS);
    return *chunk + line % BIT(CHUNK_BITS);
}

static struct slot slot_of_thread(holder thread, const struct cache *cache, uint64_t line)
{
    return slot_in((uint32_t *)(states[thread] + cache->offset), cache, line);
}

/* Cleans the thread's copies and adds the flag to them. False if it has no valid one. */
static bool demote(holder thread, uint64_t address, uint32_t flag)
{
    const uint64_t size = BIT(sharing_line_bits());
    bool has_copy = false;

    if (states[thread] == NULL)
        return false;
    for (const struct cache *cache = &caches[PMUD_SIM_L1D]; cache <= &caches[PMUD_SIM_L2]; cache++)
        FOR_EACH_LINE(line, cache, address & -size, size) {
            uint32_t *entry = find_entry(slot_of_thread(thread, cache, line), cache->ways);

            if (entry == NULL)
                continue;
            has_copy |= (*entry & INVALIDATED) == 0;
            *entry = (*entry & ~DIRTY) | flag;
        }
    return has_copy;
}

void sharing_read(uint64_t address)
{
    holder *known = holder_of(address);

    if (*known != running && *known != SEVERAL)
        *known = demote(*known, address, 0) ? SEVERAL : running;
}

void sharing_write(uint64_t address)
{
    holder *known = holder_of(address);

    if (*known == SEVERAL) {
        for (holder other = 0; other < holders; other++)
            if (other != running)
                demote(other, address, INVALIDATED);
    } else if (*known != running) {
        demote(*known, address, INVALIDATED);
    }
    *known = running;
}

void sharing_flush(uint64_t address, bool evicts)
{
    for (holder other = 0; other < holders; other++) {
        if (other == running || states[other] == NULL)
            continue;
        for (const struct cache *cache = caches; cache <= &caches[PMUD_SIM_L2]; cache++)
            flush_entry(slot_of_thread(other, cache, address >> cache->line_bits), cache->ways,
                        evicts);
    }
}
