// SPDX-License-Identifier: GPL-2.0-or-later
/* Appends the IR that works out an operand's address from the program's registers. */
#ifndef PMUD_SIMULATOR_X86_64_ADDRESSES_H
#define PMUD_SIMULATOR_X86_64_ADDRESSES_H

#include "utils/simulator/emit.h"
#include "utils/simulator/x86_64/encoding.h"
#include "utils/simulator/x86_64/state.h"

static inline IRExpr *emit_get(IRSB *out, Int offset)
{
    return emit_value(out, IRExpr_Get(offset, Ity_I64));
}

static inline IRExpr *emit_sum(IRSB *out, IRExpr *left, IRExpr *right)
{
    return emit_binary(out, Iop_Add64, left, right);
}

/* `next` is the address of the next instruction. */
static inline IRExpr *emit_address_of(IRSB *out, const struct address *address, Addr next)
{
    IRExpr *sum = constant((uint64_t)address->displacement + (address->base == RIP ? next : 0));

    if (address->base < NO_REGISTER)
        sum = emit_sum(out, emit_get(out, offset_of_general(address->base)), sum);
    if (address->index != NO_REGISTER)
        sum = emit_sum(out, sum,
                       emit_shift(out, Iop_Shl64, emit_get(out, offset_of_general(address->index)),
                                  address->scale_bits));
    if (address->has_32_bits)
        sum = emit_binary(out, Iop_And64, sum, constant(UINT32_MAX));
    if (address->segment != FLAT)
        sum = emit_sum(
            out, sum,
            emit_get(out, address->segment == FS ? OFFSET_OF(FS_CONST) : OFFSET_OF(GS_CONST)));
    return sum;
}

#endif
