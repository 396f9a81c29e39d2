// SPDX-License-Identifier: GPL-2.0-or-later
/* Replaces placeholders by calls of stubs. A call costs several instructions' time, so it is put
 * off for as long as nothing needs its results, and the instructions meanwhile join its batch. */
#include "utils/simulator/accesses.h"
#include "utils/simulator/stubs.h"
#include "utils/simulator/x86_64/addresses.h"
#include "utils/simulator/x86_64/front_end.h"
#include "utils/simulator/x86_64/loops.h"
#include "utils/simulator/x86_64/notes.h"
#include "utils/simulator/x86_64/stub.h"

struct argument {
    struct address origin; /* a general source is a base alone */
    bool is_current;       /* its registers have not changed since */
    IRExpr *value;
};

struct batch {
    IRSB *out;
    struct work work;
    bool is_open;
    unsigned access_kinds;
    Addr first_access; /* the instruction that a fault is laid to */
    struct argument arguments[MOST_ARGUMENTS];
    unsigned argument_count;
    struct stub stub;
};

static void emit_position(IRSB *out, Addr address)
{
    addStmtToIRSB(out, IRStmt_Put(OFFSET_OF(RIP), constant(address)));
}

/* The block goes on at the instruction at `position`. */
static void run(struct batch *batch, Addr position, IRTemp result)
{
    IRSB *out = batch->out;

    if (!batch->is_open)
        return;
    IRExpr **values = LibVEX_Alloc((REGISTER_ARGUMENTS + 1) * sizeof(IRExpr *));
    for (unsigned i = 0; i < batch->argument_count; i++)
        if (i < REGISTER_ARGUMENTS)
            values[i] = batch->arguments[i].value;
        else
            addStmtToIRSB(out, IRStmt_Put(offset_of_argument(i), batch->arguments[i].value));
    values[VG_MIN(batch->argument_count, REGISTER_ARGUMENTS)] = NULL;

    IRDirty *call = unsafeIRDirty_0_N(0, stub_call, stub_finish(&batch->stub), values);
    call->tmp = result;
    declare_vectors_modified(call);
    if (batch->access_kinds != 0) {
        declare_memory_modified(call);
        emit_position(out, batch->first_access);
    }
    addStmtToIRSB(out, IRStmt_Dirty(call));
    if (batch->access_kinds != 0)
        emit_position(out, position);
    batch->is_open = false;
    batch->access_kinds = batch->argument_count = 0;
}

static bool is_same_origin(const struct address *one, const struct address *other)
{
    return one->base == other->base && one->index == other->index &&
           one->scale_bits == other->scale_bits && one->segment == other->segment;
}

/* Gives the number of the argument that is its general source or its address. */
static unsigned pass_argument(struct batch *batch, const struct vector_instruction *vector)
{
    struct address origin = {.base = vector->general_source, .index = NO_REGISTER};
    const bool is_shared = !vector->encoding.has_memory || displaces_in_stub(vector);

    if (vector->encoding.has_memory)
        origin = vector->encoding.address;
    if (has_trait(vector, INDEXED))
        origin.index = NO_REGISTER;
    if (is_shared)
        origin.displacement = 0;
    for (unsigned i = 0; i < batch->argument_count && is_shared; i++)
        if (batch->arguments[i].is_current && is_same_origin(&batch->arguments[i].origin, &origin))
            return i;
    batch->arguments[batch->argument_count] = (struct argument){
        origin, is_shared, emit_address_of(batch->out, &origin, (Addr)vector->end)};
    return batch->argument_count++;
}

static void forget_arguments_from(struct batch *batch, Int offset)
{
    if (offset < OFFSET_OF(RAX) || offset > OFFSET_OF(R15))
        return;
    const unsigned changed = (unsigned)(offset - OFFSET_OF(RAX)) / 8;

    for (unsigned i = 0; i < batch->argument_count; i++)
        if (batch->arguments[i].origin.base == changed ||
            batch->arguments[i].origin.index == changed)
            batch->arguments[i].is_current = false;
}

static bool can_join(const struct batch *batch, const struct vector_instruction *vector,
                     const uint8_t *code)
{
    const struct registers needed = registers_for_notes(vector, code, batch->work.counters);

    return stub_can_take(&batch->stub, vector) && batch->argument_count < MOST_ARGUMENTS &&
           (needed.vectors & batch->stub.written.vectors) == 0 &&
           (needed.masks & batch->stub.written.masks) == 0 &&
           !(batch->work.handles_faults && vector->encoding.has_memory);
}

static void add(struct batch *batch, const struct vector_instruction *vector, const uint8_t *code)
{
    const bool has_memory = vector->encoding.has_memory;
    const unsigned argument =
        has_memory || vector->general_source != NO_REGISTER ? pass_argument(batch, vector) : 0;
    IRExpr *address = has_memory ? batch->arguments[argument].value : NULL;

    if (has_memory && displaces_in_stub(vector))
        address = emit_sum(batch->out, address,
                           constant((uint64_t)vector->encoding.address.displacement));
    emit_notes(batch->out, vector, code, batch->work.counters, address);
    if (has_memory && batch->access_kinds == 0)
        batch->first_access = (Addr)code;
    if (has_memory)
        batch->access_kinds |= 1U << (vector->stores ? WRITE : READ);
    if (!batch->is_open)
        stub_begin(&batch->stub);
    batch->is_open = true;
    stub_add(&batch->stub, vector, argument);
}

static bool may_trap(const IRExpr *value)
{
    const IROp operation = value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID;

    return operation == Iop_DivModU64to32 || operation == Iop_DivModS64to32 ||
           operation == Iop_DivModU128to64 || operation == Iop_DivModS128to64;
}

/* Whether a statement of Valgrind's may run before the batch, which the program has before it. */
static bool may_overtake(const struct batch *batch, const IRStmt *statement)
{
    const unsigned kinds = kinds_of_access(batch->out, statement);

    if (batch->work.handles_faults && (kinds | batch->access_kinds) != 0)
        return false;
    if (kinds != 0 && batch->access_kinds != 0 &&
        (batch->work.shares_memory || ((kinds | batch->access_kinds) & BIT(WRITE)) != 0))
        return false;
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;

        return value->tag == Iex_Get ? !is_in_vectors(value->Iex.Get.offset) : !may_trap(value);
    }
    case Ist_Put: {
        const Int offset = statement->Ist.Put.offset;

        /* Valgrind grows the stack only for an access near its pointer. */
        return !is_in_vectors(offset) && offset != OFFSET_OF(SSEROUND) && offset != OFFSET_OF(RSP);
    }
    case Ist_NoOp:
    case Ist_Store:
        return true;
    default:
        return false;
    }
}

/* The instruction's statements are from its mark to just before `end`. */
static void take_instruction(struct batch *batch, IRStmt *const *mark, IRStmt *const *end)
{
    const Addr address = (*mark)->Ist.IMark.addr;
    const uint8_t *code = (const uint8_t *)address;
    struct vector_instruction vector;
    const bool is_ours =
        mark + 1 < end && has_role(mark[1], placeholder) && decode_vector(code, &vector);

    /* The block may be left where it falls into another function. */
    if (batch->is_open && is_start_of_function(address))
        run(batch, address, IRTemp_INVALID);
    if (is_ours && batch->is_open && !can_join(batch, &vector, code))
        run(batch, address, IRTemp_INVALID);
    for (IRStmt *const *own = mark + 1; own < end && !is_ours && batch->is_open; own++)
        if (!may_overtake(batch, *own))
            run(batch, address, IRTemp_INVALID);

    addStmtToIRSB(batch->out, *mark);
    if (is_ours)
        add(batch, &vector, code);
    if (is_ours && has_result(&vector))
        run(batch, address, mark[1]->Ist.Dirty.details->tmp);
    for (IRStmt *const *own = mark + 1 + is_ours; own < end; own++) {
        if ((*own)->tag == Ist_Put)
            forget_arguments_from(batch, (*own)->Ist.Put.offset);
        addStmtToIRSB(batch->out, *own);
    }
}

IRSB *with_stubs(IRSB *in, struct work work)
{
    static struct batch batch;
    IRStmt *const *statement = in->stmts, *const *end = in->stmts + in->stmts_used;
    Addr last = 0;

    while (statement < end && !has_role(*statement, placeholder))
        statement++;
    if (statement == end)
        return in;
    batch.out = deepCopyIRSBExceptStmts(in);
    batch.work = work;
    for (statement = in->stmts; (*statement)->tag != Ist_IMark; statement++)
        addStmtToIRSB(batch.out, *statement);
    if (emit_whole_loop(batch.out, in, work))
        return batch.out;
    while (statement < end) {
        IRStmt *const *mark = statement++;

        while (statement < end && (*statement)->tag != Ist_IMark)
            statement++;
        take_instruction(&batch, mark, statement);
        last = (*mark)->Ist.IMark.addr;
    }
    run(&batch, last, IRTemp_INVALID);
    return batch.out;
}
