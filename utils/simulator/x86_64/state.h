// SPDX-License-Identifier: GPL-2.0-or-later
/* Where a thread's registers are, as offsets in Valgrind's record of them. What AVX-512 adds is in
 * the two shadows that follow that record, which Valgrind copies for threads and signals. */
#ifndef PMUD_SIMULATOR_X86_64_STATE_H
#define PMUD_SIMULATOR_X86_64_STATE_H

#include <stddef.h>

#include "utils/simulator/valgrind.h"

#define VECTOR_REGISTERS 32
#define OLD_VECTORS 16
#define MASK_REGISTERS 8
#define REGISTER_ARGUMENTS 6
#define SPARE_ARGUMENTS 24

struct added_state {
    U256 upper_halves[OLD_VECTORS];
    U256 new_vectors[VECTOR_REGISTERS - OLD_VECTORS][2];
    uint64_t masks[MASK_REGISTERS];
    uint64_t arguments[SPARE_ARGUMENTS]; /* a stub's, beyond those in registers */
};

_Static_assert(sizeof(struct added_state) <= 2 * sizeof(GUEST_STATE), "the shadows are too small");

#define OFFSET_OF(name) ((Int)offsetof(GUEST_STATE, guest_##name))
#define OFFSET_OF_ADDED(member) ((Int)(sizeof(GUEST_STATE) + offsetof(struct added_state, member)))

static inline Int offset_of_general(unsigned number)
{
    return OFFSET_OF(RAX) + (Int)number * 8;
}

static inline Int offset_of_mask(unsigned number)
{
    return OFFSET_OF_ADDED(masks) + (Int)number * 8;
}

static inline Int offset_of_argument(unsigned number)
{
    return OFFSET_OF_ADDED(arguments) + (Int)(number - REGISTER_ARGUMENTS) * 8;
}

static inline Int offset_in_vector(unsigned number, unsigned byte)
{
    if (number >= OLD_VECTORS)
        return OFFSET_OF_ADDED(new_vectors) + (Int)((number - OLD_VECTORS) * 64 + byte);
    return (byte < 32 ? OFFSET_OF(YMM0) : OFFSET_OF_ADDED(upper_halves)) +
           (Int)(number * 32 + byte % 32);
}

static inline bool is_in_vectors(Int offset)
{
    return (offset >= OFFSET_OF(YMM0) && offset < OFFSET_OF(YMM16)) ||
           offset >= OFFSET_OF_ADDED(upper_halves);
}

/* These tell the optimiser what a call reads and writes. */
static inline void declare_modified(IRDirty *call, Int start, Int end)
{
    call->fxState[call->nFxState++] = (__typeof__(*call->fxState)){
        .fx = Ifx_Modify, .offset = (UShort)start, .size = (UShort)(end - start)};
}

static inline void declare_vectors_modified(IRDirty *call)
{
    declare_modified(call, OFFSET_OF(SSEROUND), OFFSET_OF(YMM16));
    declare_modified(call, OFFSET_OF_ADDED(upper_halves),
                     OFFSET_OF_ADDED(arguments[SPARE_ARGUMENTS]));
}

/* It then moves no load past the call, whatever address is named here. */
static inline void declare_memory_modified(IRDirty *call)
{
    call->mFx = Ifx_Modify;
    call->mAddr = IRExpr_Const(IRConst_U64(0));
    call->mSize = 1;
}

#endif
