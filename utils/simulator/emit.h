// SPDX-License-Identifier: GPL-2.0-or-later
/* Appends flat IR to a block. Every value is a 64-bit word, or a truth value. */
#ifndef PMUD_SIMULATOR_EMIT_H
#define PMUD_SIMULATOR_EMIT_H

#include "utils/simulator/valgrind.h"

static inline IRExpr *constant(uint64_t value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *emit_value(IRSB *block, IRExpr *value)
{
    const IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, value));

    addStmtToIRSB(block, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static inline IRExpr *emit_binary(IRSB *block, IROp operation, IRExpr *left, IRExpr *right)
{
    return emit_value(block, IRExpr_Binop(operation, left, right));
}

static inline IRExpr *emit_shift(IRSB *block, IROp operation, IRExpr *value, unsigned bits)
{
    return emit_binary(block, operation, value, IRExpr_Const(IRConst_U8((UChar)bits)));
}

static inline IRExpr *emit_word_of_truth(IRSB *block, IRExpr *truth)
{
    return emit_value(block, IRExpr_Unop(Iop_1Uto64, truth));
}

static inline IRExpr *emit_load(IRSB *block, IRExpr *address)
{
    return emit_value(block, IRExpr_Load(Iend_LE, Ity_I64, address));
}

static inline void emit_increase(IRSB *block, uint64_t *word, IRExpr *amount)
{
    IRExpr *sum = emit_binary(block, Iop_Add64, emit_load(block, constant((Addr)word)), amount);

    addStmtToIRSB(block, IRStmt_Store(Iend_LE, constant((Addr)word), sum));
}

/* With no guard, the call is always made. */
static inline void emit_call(IRSB *block, IRExpr *guard, void *function, IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, "pmudirect", function, arguments);

    if (guard != NULL)
        call->guard = guard;
    addStmtToIRSB(block, IRStmt_Dirty(call));
}

/* If the guard holds, goes back to Valgrind's scheduler, and from there to `address`. */
static inline void emit_yield(IRSB *block, IRExpr *guard, Addr address)
{
    addStmtToIRSB(block, IRStmt_Exit(guard, Ijk_Yield, IRConst_U64(address), block->offsIP));
}

#endif
