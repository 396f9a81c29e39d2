// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/front_end.h"

#include "utils/simulator/flushes.h"
#include "utils/simulator/x86_64/addresses.h"
#include "utils/simulator/x86_64/vector.h"
#include "utils/simulator/x86_64/xsave.h"

/* Each gets code for the models, and Valgrind has limited room for a block's. */
#define MOST_LANES_IN_BLOCK 32
#define ARITHMETIC_FLAGS 0x8d5

/* Valgrind installs no header for these. They are the same from 3.19 to 3.27. */
#define FLAGS_ARE_COPIED 0

struct decoded {
    UInt length;
    enum {
        STOP_HERE = 0x10,
        CONTINUE
    } sequel;
    enum {
        NO_HINT = 0x20
    } hint;
    IRJumpKind jump;
};

typedef struct decoded decoder(IRSB *block, const UChar *code, Long delta, Addr address,
                               VexArch architecture, const VexArchInfo *facts,
                               const VexAbiInfo *abi, VexEndness endness, Bool tells);
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
decoder __real_disInstr_AMD64, __wrap_disInstr_AMD64;

const char placeholder[] = "placeholder";

static void emit_put(IRSB *block, Int offset, IRExpr *value)
{
    addStmtToIRSB(block, IRStmt_Put(offset, value));
}

void emit_flags(IRSB *block, IRExpr *flags)
{
    emit_put(block, OFFSET_OF(CC_OP), constant(FLAGS_ARE_COPIED));
    emit_put(block, OFFSET_OF(CC_DEP1),
             emit_binary(block, Iop_And64, flags, constant(ARITHMETIC_FLAGS)));
    emit_put(block, OFFSET_OF(CC_DEP2), constant(0));
    emit_put(block, OFFSET_OF(CC_NDEP), constant(0));
}

/* Before the tool sees a block, Valgrind replaces reads of registers by values that it knows. The
 * placeholder's effects make it forget them. */
static void emit_placeholder(IRSB *block, const struct vector_instruction *vector)
{
    IRDirty *call = unsafeIRDirty_0_N(0, placeholder, (void *)placeholder, mkIRExprVec_0());

    declare_vectors_modified(call);
    if (has_result(vector))
        call->tmp = newIRTemp(block->tyenv, Ity_I64);
    addStmtToIRSB(block, IRStmt_Dirty(call));
    if (vector->general_target != NO_REGISTER)
        emit_put(block, offset_of_general(vector->general_target), IRExpr_RdTmp(call->tmp));
    if (has_trait(vector, STRINGS) && vector->encoding.opcode % 2 != 0)
        emit_put(block, OFFSET_OF(RCX), emit_shift(block, Iop_Shr64, IRExpr_RdTmp(call->tmp), 32));
    if (has_trait(vector, FLAGS))
        emit_flags(block, IRExpr_RdTmp(call->tmp));
}

static unsigned lanes_to_model(const struct vector_instruction *vector)
{
    if (has_trait(vector, INDEXED))
        return vector->lanes;
    return vector->encoding.has_memory && (vector->encoding.mask || has_trait(vector, SIGNS)) ? 2
                                                                                              : 0;
}

/* For vzeroupper and vzeroall, which Valgrind runs. It knows only 256 bits. */
static void clear_upper_halves(IRSB *block, Int first)
{
    IRStmt *step_to_next = block->stmts[--block->stmts_used];
    uint32_t written = 0;

    for (Int i = first; i < block->stmts_used; i++)
        if (block->stmts[i]->tag == Ist_Put && is_in_vectors(block->stmts[i]->Ist.Put.offset))
            written |= 1U << (block->stmts[i]->Ist.Put.offset - OFFSET_OF(YMM0)) / 32;
    for (unsigned number = 0; number < OLD_VECTORS; number++)
        for (unsigned byte = 32; byte < 64 && (written & BIT(number)) != 0; byte += 16)
            emit_put(block, offset_in_vector(number, byte), IRExpr_Const(IRConst_V128(0)));
    addStmtToIRSB(block, step_to_next);
}

struct decoded __wrap_disInstr_AMD64(IRSB *block, const UChar *code, Long delta, Addr address,
                                     VexArch architecture, const VexArchInfo *facts,
                                     const VexAbiInfo *abi, VexEndness endness, Bool tells)
{
    static unsigned lanes;
    const Int first = block->stmts_used;
    struct vector_instruction vector;
    const bool is_known = decode_vector(code + delta, &vector);

    if (delta == 0)
        lanes = 0;
    if (is_known && is_refused(&vector)) {
        emit_put(block, OFFSET_OF(RIP), constant(address));
        return (struct decoded){0, STOP_HERE, NO_HINT, Ijk_NoDecode};
    }
    if (is_known && missing_feature(&vector) == FEATURES) {
        const UInt length = (UInt)(vector.end - (code + delta));

        emit_placeholder(block, &vector);
        emit_put(block, OFFSET_OF(RIP), constant(address + length));
        lanes += lanes_to_model(&vector);
        if (lanes >= MOST_LANES_IN_BLOCK)
            return (struct decoded){length, STOP_HERE, NO_HINT, Ijk_Boring};
        return (struct decoded){length, CONTINUE, NO_HINT, Ijk_INVALID};
    }
    xsave_emit_added_state(block, code + delta, address);
    const struct decoded decoded =
        __real_disInstr_AMD64(block, flush_for_valgrind(code + delta) - delta, delta, address,
                              architecture, facts, abi, endness, tells);
    if (vector.encoding.scheme == VEX && host_has(AVX512))
        clear_upper_halves(block, first);
    return decoded;
}
