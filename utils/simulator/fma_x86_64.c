// SPDX-License-Identifier: GPL-2.0-or-later
/* Each FMA becomes one call, which runs that same opcode on the program's registers in Valgrind's
 * record of them. So zeros, NaNs and the lanes that it leaves alone are as in a native run. */
#include "utils/simulator/fma.h"

#include <cpuid.h>
#include <stddef.h>

#include "utils/simulator/emit.h"
#include "utils/simulator/encoding_x86_64.h"

#define HALF_SIZE 16
#define SCRATCH 16 /* Valgrind's own register, after the program's */

/* The numbers are offsets in the state. */
typedef void runner(char *state, long target, long second, long third);

/* No 256-bit register is used, since that would slow the SSE code that Valgrind generates. */
#define RUN(name, move, at)                                                                        \
    move " " at "(%0,%1), %%xmm0\n" move " " at "(%0,%2), %%xmm1\n" #name " " at                   \
         "(%0,%3), %%xmm1, %%xmm0\n" move " %%xmm0, " at "(%0,%1)\n"
// NOLINTBEGIN(bugprone-macro-parentheses): asm takes only a literal
#define RUNNER(function, code)                                                                     \
    static void function(char *state, long target, long second, long third)                        \
    {                                                                                              \
        __asm__ volatile(code::"r"(state), "r"(target), "r"(second), "r"(third)                    \
                         : "xmm0", "xmm1", "memory");                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define VECTOR_RUNNERS(name)                                                                       \
    RUNNER(name, RUN(name, "vmovups", ""))                                                         \
    RUNNER(name##_256, RUN(name, "vmovups", "") RUN(name, "vmovups", "16"))
#define PACKED_RUNNERS(opcode, name) VECTOR_RUNNERS(name##ps) VECTOR_RUNNERS(name##pd)
#define SCALAR_RUNNERS(opcode, name)                                                               \
    RUNNER(name##ss, RUN(name##ss, "vmovss", "")) RUNNER(name##sd, RUN(name##sd, "vmovsd", ""))
#define PACKED_ROW(opcode, name) [opcode] = {{name##ps, name##ps_256}, {name##pd, name##pd_256}},
#define SCALAR_ROW(opcode, name) [opcode] = {{name##ss}, {name##sd}},

// clang-format off
#define IN_ORDER(first, order, packed, scalar) \
    packed((first) + 0x6, vfmaddsub##order) packed((first) + 0x7, vfmsubadd##order) \
    packed((first) + 0x8, vfmadd##order)    scalar((first) + 0x9, vfmadd##order)    \
    packed((first) + 0xa, vfmsub##order)    scalar((first) + 0xb, vfmsub##order)    \
    packed((first) + 0xc, vfnmadd##order)   scalar((first) + 0xd, vfnmadd##order)   \
    packed((first) + 0xe, vfnmsub##order)   scalar((first) + 0xf, vfnmsub##order)
#define EVERY_FMA(...) \
    IN_ORDER(0x90, 132, __VA_ARGS__) IN_ORDER(0xa0, 213, __VA_ARGS__) IN_ORDER(0xb0, 231, __VA_ARGS__)
// clang-format on

// NOLINTNEXTLINE(readability-non-const-parameter): the asm writes there
EVERY_FMA(PACKED_RUNNERS, SCALAR_RUNNERS)

/* By opcode, double precision and 256 bits. */
static runner *const runners[0xc0][2][2] = {EVERY_FMA(PACKED_ROW, SCALAR_ROW)};

/* CPUID is slow in a virtual machine, so it is asked once. */
static bool host_has_fma(void)
{
    static int answer = -1;

    if (answer < 0) {
        unsigned eax, ebx, ecx, edx;
        VexArchInfo host;

        VG_(machine_get_VexArchInfo)(NULL, &host);
        __cpuid(1, eax, ebx, ecx, edx);
        answer = (host.hwcaps & VEX_HWCAPS_AMD64_AVX) != 0 && (ecx & bit_FMA) != 0;
    }
    return answer;
}

static bool is_fma(const IRStmt *statement)
{
    if (statement->tag != Ist_IMark || statement->Ist.IMark.len == 0)
        return false;
    const struct encoding encoding = parse((const uint8_t *)statement->Ist.IMark.addr);
    return is_fma3(&encoding) && host_has_fma();
}

static Int offset_of(unsigned vector)
{
    return (Int)(offsetof(VexGuestAMD64State, guest_YMM0) + vector * sizeof(U256));
}

static void emit_run(IRSB *out, const struct encoding *encoding, unsigned third)
{
    const bool is_256 = !is_scalar_fma3(encoding) && encoding->vector_bits == 256;
    const Int offsets[] = {offset_of(encoding->high_reg | extension(encoding)),
                           offset_of(encoding->second_source), offset_of(third)};
    IRDirty *call = unsafeIRDirty_0_N(
        0, "fma", runners[encoding->opcode][encoding->is_wide][is_256],
        mkIRExprVec_4(IRExpr_GSPTR(), constant((uint64_t)offsets[0]),
                      constant((uint64_t)offsets[1]), constant((uint64_t)offsets[2])));

    for (call->nFxState = 0; call->nFxState < 3; call->nFxState++)
        call->fxState[call->nFxState] =
            (__typeof__(*call->fxState)){.fx = call->nFxState == 0 ? Ifx_Modify : Ifx_Read,
                                         .offset = (UShort)offsets[call->nFxState],
                                         .size = sizeof(U256)};
    addStmtToIRSB(out, IRStmt_Dirty(call));
    if (!is_256)
        addStmtToIRSB(out, IRStmt_Put(offsets[0] + HALF_SIZE, IRExpr_Const(IRConst_V128(0))));
}

static bool is_load(const IRStmt *statement)
{
    return statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load;
}

/* Valgrind's first load is of the lowest lane. What comes before it works out the address. */
static void emit_memory_operand(IRSB *out, const struct encoding *encoding, IRStmt *const *own)
{
    const IRType type = is_scalar_fma3(encoding)       ? (encoding->is_wide ? Ity_I64 : Ity_I32)
                        : encoding->vector_bits == 256 ? Ity_V256
                                                       : Ity_V128;

    for (; !is_load(*own); own++)
        if ((*own)->tag == Ist_WrTmp)
            addStmtToIRSB(out, *own);
    IRExpr *load = IRExpr_Load(Iend_LE, type, (*own)->Ist.WrTmp.data->Iex.Load.addr);
    addStmtToIRSB(out, IRStmt_Put(offset_of(SCRATCH), emit_value(out, load)));
}

/* Gives the last of the instruction's statements. */
static Int replace(IRSB *out, const IRSB *in, Int mark)
{
    const struct encoding encoding = parse((const uint8_t *)in->stmts[mark]->Ist.IMark.addr);
    Int i = mark + 1;

    if (has_only_registers(&encoding)) {
        emit_run(out, &encoding, encoding.high_rm | (*encoding.modrm & 7U));
    } else {
        emit_memory_operand(out, &encoding, in->stmts + i);
        emit_run(out, &encoding, SCRATCH);
    }
    /* The step to the next instruction stays, with the end of the block, which may read it. */
    while (i < in->stmts_used && in->stmts[i]->tag != Ist_IMark &&
           !(in->stmts[i]->tag == Ist_Put && in->stmts[i]->Ist.Put.offset == in->offsIP))
        i++;
    return i - 1;
}

IRSB *with_host_fma(IRSB *in)
{
    Int first = 0;

    while (first < in->stmts_used && !is_fma(in->stmts[first]))
        first++;
    if (first == in->stmts_used)
        return in;

    IRSB *out = deepCopyIRSBExceptStmts(in);
    for (Int i = 0; i < in->stmts_used; i++) {
        addStmtToIRSB(out, in->stmts[i]);
        if (is_fma(in->stmts[i]))
            i = replace(out, in, i);
    }
    return out;
}
