// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/cpuid.h"

#include "utils/simulator/cache.h"

#define HELPER "amd64g_dirtyhelper_CPUID"
#define DESCRIPTORS_LEAF 2
#define CACHES_LEAF 4
#define L2_LEAF 0x80000006
#define ONLY_SEE_CACHES_LEAF 0xff01
#define LONGEST_LINE_BITS 12

/* The arguments after the state are features of the host. Their number depends on the release. */
typedef void helper(GUEST_STATE *state, ULong, ULong, ULong, ULong, ULong);

static helper *valgrinds;

/* Valgrind's answer has the cache's level and type, in the order of this table. */
static void describe_cache(GUEST_STATE *state, uint32_t index)
{
    static const enum pmud_sim_cache order[] = {PMUD_SIM_L1D, PMUD_SIM_L1I, PMUD_SIM_L2,
                                                PMUD_SIM_L3};

    if (index >= sizeof order / sizeof *order || state->guest_RAX == 0)
        return;
    const struct cache *cache = &caches[order[index]];
    const unsigned line_bits = VG_MIN(cache->line_bits, LONGEST_LINE_BITS);

    state->guest_RBX = (uint64_t)(cache->ways - 1) << 22 | (BIT(line_bits) - 1);
    state->guest_RCX = (uint32_t)((cache->sets << (cache->line_bits - line_bits)) - 1);
    state->guest_RDX = 0; /* not inclusive, and not hashed */
}

/* Each field has the nearest value that fits. */
static void describe_l2(GUEST_STATE *state)
{
    static const unsigned ways_of_code[] = {
        [1] = 1, [2] = 2, [4] = 4, [6] = 8, [8] = 16, [10] = 32, 48, 64, 96, 128};
    const struct cache *cache = &caches[PMUD_SIM_L2];
    const uint64_t kibibytes = cache->sets * cache->ways << cache->line_bits >> 10;
    unsigned code = sizeof ways_of_code / sizeof *ways_of_code - 1;

    while (ways_of_code[code] == 0 || ways_of_code[code] > cache->ways)
        code--;
    state->guest_RCX =
        VG_MIN(kibibytes, UINT16_MAX) << 16 | code << 12 | VG_MIN(BIT(cache->line_bits), 128);
}

static void answer(GUEST_STATE *state, ULong a, ULong b, ULong c, ULong d, ULong e)
{
    const uint32_t leaf = (uint32_t)state->guest_RAX, index = (uint32_t)state->guest_RCX;

    valgrinds(state, a, b, c, d, e);
    if (leaf == DESCRIPTORS_LEAF) {
        state->guest_RAX = ONLY_SEE_CACHES_LEAF;
        state->guest_RBX = state->guest_RCX = state->guest_RDX = 0;
    } else if (leaf == CACHES_LEAF) {
        describe_cache(state, index);
    } else if (leaf == L2_LEAF) {
        describe_l2(state);
    }
}

void cpuid_intercept(IRSB *block)
{
    for (Int i = 0; i < block->stmts_used; i++) {
        if (block->stmts[i]->tag != Ist_Dirty)
            continue;
        IRCallee *callee = block->stmts[i]->Ist.Dirty.details->cee;

        if (VG_STREQN(sizeof HELPER - 1, callee->name, HELPER)) {
            valgrinds = callee->addr;
            callee->addr = answer;
        }
    }
}
