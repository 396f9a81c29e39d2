// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/loops.h"

#include "utils/simulator/profile.h"
#include "utils/simulator/stubs.h"
#include "utils/simulator/x86_64/addresses.h"
#include "utils/simulator/x86_64/front_end.h"
#include "utils/simulator/x86_64/notes.h"
#include "utils/simulator/x86_64/stub.h"
#include "utils/simulator/x86_64/turn.h"

/* In one call. A fault that ends the program loses the counts of that call's turns. */
#define MOST_TURNS 128
#define HOST_REGISTERS 13
#define FREE_REGISTERS 8 /* the others are the caller's */
#define PUSH 0x50
#define POP 0x58

/* rax counts the turns, and the rest are the stack's and the state's. */
static const uint8_t hosts[HOST_REGISTERS] = {RCX, RDX, RSI, RDI, R8, R9, R10,
                                              11,  RBX, 12,  13,  14, 15};

/* Which of the program's registers is in each of those. RIP stands for the loop's address. */
struct allocation {
    unsigned guests[HOST_REGISTERS];
    unsigned count;
};

static bool move_register(struct allocation *allocation, unsigned *number)
{
    unsigned i = 0;

    while (i < allocation->count && allocation->guests[i] != *number)
        i++;
    if (i == HOST_REGISTERS)
        return false;
    allocation->guests[i] = *number;
    allocation->count += i == allocation->count;
    *number = hosts[i];
    return true;
}

static bool move_operands(struct allocation *allocation, struct step *step, const uint8_t *start)
{
    struct vector_instruction *instruction = &step->instruction;
    struct encoding *encoding = &instruction->encoding;
    struct address *address = &encoding->address;
    const bool has_general_index = address->index != NO_REGISTER &&
                                   (instruction->form == NULL || !has_trait(instruction, INDEXED));

    if (step->reg_is_general && !move_register(allocation, &encoding->reg))
        return false;
    if (step->rm_is_general) {
        encoding->rm %= 16;
        return move_register(allocation, &encoding->rm);
    }
    if (!encoding->has_memory)
        return true;
    if (address->base == RIP &&
        __builtin_add_overflow(address->displacement, instruction->end - start,
                               &address->displacement))
        return false;
    return move_register(allocation, &address->base) &&
           (!has_general_index || move_register(allocation, &address->index));
}

static void put_stack_operation(struct stub *stub, unsigned opcode, unsigned number)
{
    PUT(stub, (uint8_t)(0x40 | number / 8), (uint8_t)(opcode | number % 8));
}

static void load_generals(struct stub *stub, const struct allocation *allocation, Addr start)
{
    for (unsigned i = 0; i < allocation->count; i++) {
        if (i >= FREE_REGISTERS)
            put_stack_operation(stub, PUSH, hosts[i]);
        if (allocation->guests[i] != RIP) {
            stub_move_word(stub, LOAD, hosts[i], offset_of_general(allocation->guests[i]));
            continue;
        }
        PUT(stub, (uint8_t)(0x48 | hosts[i] / 8), (uint8_t)(0xb8 | hosts[i] % 8)); /* movabs */
        stub->end = put_32_bits(put_32_bits(stub->end, (uint32_t)start), (uint32_t)(start >> 32));
    }
}

static void store_generals(struct stub *stub, const struct allocation *allocation)
{
    for (unsigned i = allocation->count; i-- > 0;) {
        if (allocation->guests[i] != RIP)
            stub_move_word(stub, STORE, hosts[i], offset_of_general(allocation->guests[i]));
        if (i >= FREE_REGISTERS)
            put_stack_operation(stub, POP, hosts[i]);
    }
}

/* The stub's result is the flags above the turns that it had left, which are 0 if it must go on. */
static void *make_stub(const struct turn *turn, const struct allocation *allocation)
{
    static struct stub stub;
    const struct step *const end = turn->steps + turn->length;

    stub_begin(&stub);
    load_generals(&stub, allocation, (Addr)turn->steps->code);
    for (const struct step *step = turn->steps; step < end; step++)
        stub_load_sources(&stub, &step->instruction);
    PUT(&stub, 0xb8, MOST_TURNS, 0, 0, 0); /* mov $MOST_TURNS, %eax */

    const uint8_t *const top = stub.end;
    for (const struct step *step = turn->steps; step < end; step++)
        stub_add_as_it_is(&stub, &step->instruction);
    /* Leave unless the condition holds; dec %eax; jnz top */
    PUT(&stub, (uint8_t)(0x70 | (turn->condition ^ 1)), 8, 0xff, 0xc8, 0x0f, 0x85);
    stub.end = put_32_bits(stub.end, (uint32_t)(top - stub.end - 4));
    store_generals(&stub, allocation);
    /* pushfq; pop %rcx; shl $32, %rcx; or %rcx, %rax */
    PUT(&stub, 0x9c, 0x59, 0x48, 0xc1, 0xe1, 32, 0x48, 0x09, 0xc8);
    return stub_finish(&stub);
}

static IRExpr *emit_stub_call(IRSB *out, void *stub)
{
    IRDirty *call =
        unsafeIRDirty_1_N(newIRTemp(out->tyenv, Ity_I64), 0, stub_call, stub, mkIRExprVec_0());

    declare_vectors_modified(call);
    declare_modified(call, OFFSET_OF(RAX), OFFSET_OF(CC_OP));
    declare_memory_modified(call);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    return IRExpr_RdTmp(call->tmp);
}

/* Valgrind counts blocks down to the next change of thread and look for signals. */
static void emit_use_of_time(IRSB *out, IRExpr *blocks)
{
    const Int offset = offsetof(GUEST_STATE, host_EvC_COUNTER);
    IRExpr *had =
        emit_value(out, IRExpr_Unop(Iop_32Uto64, emit_value(out, IRExpr_Get(offset, Ity_I32))));
    IRExpr *left =
        emit_value(out, IRExpr_ITE(emit_binary(out, Iop_CmpLT64U, had, blocks), constant(0),
                                   emit_binary(out, Iop_Sub64, had, blocks)));

    addStmtToIRSB(out, IRStmt_Put(offset, emit_value(out, IRExpr_Unop(Iop_64to32, left))));
}

static void emit_mark(IRSB *out, const uint8_t *code, const uint8_t *end)
{
    addStmtToIRSB(out, IRStmt_IMark((Addr)code, (UInt)(end - code), 0));
}

/* The block is counted as the last turn, and a note adds the earlier ones. */
static void emit_turns(IRSB *out, const struct turn *turn, void *stub)
{
    for (const struct step *step = turn->steps; step < turn->steps + turn->length; step++) {
        emit_mark(out, step->code, step->instruction.end);
        if (step->accesses_memory)
            note_access(out, step->instruction.stores, NULL, constant(0), 1);
    }
    emit_mark(out, turn->branch, turn->end);
    addStmtToIRSB(out, IRStmt_Put(OFFSET_OF(RIP), constant((Addr)turn->steps->code)));

    IRExpr *result = emit_stub_call(out, stub);
    IRExpr *left = emit_binary(out, Iop_And64, result, constant(UINT32_MAX));
    IRExpr *goes_on = emit_binary(out, Iop_CmpEQ64, left, constant(0));
    IRExpr *earlier = emit_binary(out, Iop_Sub64, constant(MOST_TURNS),
                                  emit_sum(out, left, emit_word_of_truth(out, goes_on)));

    emit_flags(out, emit_shift(out, Iop_Shr64, result, 32));
    emit_use_of_time(out, earlier);
    note_amount(out, turns_note, earlier);
    addStmtToIRSB(
        out, IRStmt_Exit(goes_on, Ijk_Boring, IRConst_U64((Addr)turn->steps->code), out->offsIP));
    out->next = constant((Addr)turn->end);
}

static const uint8_t *marked_code(IRStmt *const *statement, int direction)
{
    while ((*statement)->tag != Ist_IMark)
        statement += direction;
    return (const uint8_t *)(*statement)->Ist.IMark.addr;
}

bool emit_whole_loop(IRSB *out, const IRSB *in, struct work work)
{
    static struct turn turn;
    const uint8_t *start = marked_code(in->stmts, 1);
    struct allocation allocation = {0};

    if ((work.counters & (ACCESS_COUNTERS | BIT(MISPREDICTED))) != 0 || work.alarms != 0 ||
        work.handles_faults || profile_is_enabled() || in->jumpkind != Ijk_Boring ||
        !decode_turn(start, marked_code(in->stmts + in->stmts_used - 1, -1), &turn))
        return false;
    for (struct step *step = turn.steps; step < turn.steps + turn.length; step++)
        if (registers_for_notes(&step->instruction, step->code, work.counters).masks != 0 ||
            !move_operands(&allocation, step, start))
            return false;
    emit_turns(out, &turn, make_stub(&turn, &allocation));
    return true;
}
