// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/accesses.h"

#include "utils/simulator/emit.h"
#include "utils/simulator/models.h"

#define READ_AND_WRITE (1U << READ | 1U << WRITE)

struct effect {
    unsigned kinds;
    IRExpr *address, *guard;
    Int size;
};

static Int size_of(const IRSB *block, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(block->tyenv, value));
}

static struct effect effect_of_call(const IRDirty *call)
{
    const unsigned kinds = call->mFx == Ifx_Modify  ? READ_AND_WRITE
                           : call->mFx == Ifx_Read  ? 1U << READ
                           : call->mFx == Ifx_Write ? 1U << WRITE
                                                    : 0;

    return (struct effect){kinds, call->mAddr, call->guard, call->mSize};
}

/* There is no Ist_LLSC, because the tool has Valgrind emulate exclusive accesses. */
static struct effect effect_of(const IRSB *block, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;

        if (value->tag != Iex_Load)
            break;
        return (struct effect){1U << READ, value->Iex.Load.addr, NULL, size_of(block, value)};
    }
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened, loaded;

        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        return (struct effect){1U << READ, load->addr, load->guard, sizeofIRType(loaded)};
    }
    case Ist_Store:
        return (struct effect){1U << WRITE, statement->Ist.Store.addr, NULL,
                               size_of(block, statement->Ist.Store.data)};
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;

        return (struct effect){1U << WRITE, store->addr, store->guard, size_of(block, store->data)};
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;

        return (struct effect){READ_AND_WRITE, swap->addr, NULL,
                               size_of(block, swap->dataLo) * (swap->dataHi != NULL ? 2 : 1)};
    }
    case Ist_Dirty:
        return effect_of_call(statement->Ist.Dirty.details);
    default:
        break;
    }
    return (struct effect){0};
}

unsigned kinds_of_access(const IRSB *block, const IRStmt *statement)
{
    return effect_of(block, statement).kinds;
}

void accesses_begin(struct access_queue *queue, const IRSB *in, IRSB *out, uint64_t counters)
{
    const SizeT size = (SizeT)in->tyenv->types_used * sizeof(IRExpr *);

    queue->out = out;
    queue->counters = counters;
    queue->count = queue->first_of_instruction = 0;
    queue->fetched_to = 0;
    queue->definitions = VG_(memset)(LibVEX_Alloc(size), 0, size);
    for (Int i = 0; i < in->stmts_used; i++)
        if (in->stmts[i]->tag == Ist_WrTmp)
            queue->definitions[in->stmts[i]->Ist.WrTmp.tmp] = in->stmts[i]->Ist.WrTmp.data;
}

static void enqueue(struct access_queue *queue, struct access access)
{
    if (queue->count == sizeof queue->waiting / sizeof *queue->waiting)
        accesses_flush(queue);
    queue->waiting[queue->count++] = access;
}

/* Only an instruction that reaches a new line or page can miss. */
void accesses_add_fetch(struct access_queue *queue, Addr address, unsigned size)
{
    const unsigned line_bits = caches[PMUD_SIM_L1I].line_bits;
    const unsigned page_bits = caches[PMUD_SIM_ITLB].line_bits;
    const Addr last = address + size - 1;

    /* Half is left for this instruction, whose pieces can be joined only while they wait. */
    if (queue->count > sizeof queue->waiting / sizeof *queue->waiting / 2)
        accesses_flush(queue);
    if ((last ^ queue->fetched_to) >> (line_bits < page_bits ? line_bits : page_bits) != 0)
        enqueue(queue, (struct access){.kind = FETCH, .offset = address, .size = size});
    queue->fetched_to = last;
    queue->first_of_instruction = queue->count;
}

static void split_address(const struct access_queue *queue, IRExpr *address, struct access *access)
{
    while (address->tag == Iex_RdTmp) {
        const IRExpr *sum = queue->definitions[address->Iex.RdTmp.tmp];

        if (sum == NULL || sum->tag != Iex_Binop || sum->Iex.Binop.op != Iop_Add64 ||
            sum->Iex.Binop.arg2->tag != Iex_Const) {
            access->base = address;
            return;
        }
        access->offset += sum->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
        address = sum->Iex.Binop.arg1;
    }
    access->offset += address->Iex.Const.con->Ico.U64;
}

static bool same_atom(const IRExpr *one, const IRExpr *other)
{
    return one == NULL || other == NULL ? one == other : eqIRAtom(one, other);
}

/* Valgrind splits vectors and pairs into pieces, and loads twice for an atomic. */
static bool join(struct access *earlier, const struct access *piece)
{
    const int64_t start = (int64_t)(piece->offset - earlier->offset);
    const int64_t end = start + (int64_t)piece->size, size = (int64_t)earlier->size;

    if (earlier->kind != piece->kind || !same_atom(earlier->base, piece->base) ||
        !same_atom(earlier->guard, piece->guard) || start > size || end < 0)
        return false;
    earlier->size = (uint64_t)((end > size ? end : size) - (start < 0 ? start : 0));
    if (start < 0)
        earlier->offset = piece->offset;
    return true;
}

void accesses_add_data(struct access_queue *queue, const IRStmt *statement, unsigned kinds)
{
    const struct effect effect = effect_of(queue->out, statement);
    const bool is_certain = effect.guard == NULL ||
                            (effect.guard->tag == Iex_Const && effect.guard->Iex.Const.con->Ico.U1);

    for (enum access_kind kind = READ; kind <= WRITE; kind++) {
        struct access access = {
            .kind = kind, .size = (uint64_t)effect.size, .guard = is_certain ? NULL : effect.guard};
        unsigned earlier = queue->first_of_instruction;

        if ((effect.kinds & kinds & 1U << kind) == 0)
            continue;
        split_address(queue, effect.address, &access);
        while (earlier < queue->count && !join(&queue->waiting[earlier], &access))
            earlier++;
        if (earlier == queue->count)
            enqueue(queue, access);
    }
}

static IRExpr *emit_address(IRSB *out, const struct access *access, uint64_t byte)
{
    IRExpr *offset = constant(access->offset + byte);

    return access->base == NULL ? offset : emit_binary(out, Iop_Add64, access->base, offset);
}

/* Zero if the line of the byte at `sought` is in the place for the line of `placed`. */
static IRExpr *emit_mismatch(IRSB *out, const struct cache *cache, IRExpr *placed, IRExpr *sought)
{
    IRExpr *scaled = emit_shift(out, Iop_Shr64, placed, cache->line_bits - 3);
    IRExpr *index = emit_binary(out, Iop_And64, scaled, constant(cache->latest_mask << 3));
    IRExpr *place = emit_binary(out, Iop_Add64, index, constant((Addr)cache->latest));

    return emit_binary(out, Iop_Xor64, emit_load(out, place),
                       emit_shift(out, Iop_Shr64, sought, cache->line_bits));
}

/* Data is looked for once, in such a way that an access which spans two lines is never found. An
 * instruction may span them at every turn of a loop, and so has each looked for. */
static IRExpr *emit_may_miss(IRSB *out, const struct cache *cache, const struct access *access,
                             IRExpr *first)
{
    IRExpr *last = emit_address(out, access, access->size - 1);
    const bool is_known_to_span =
        access->base == NULL &&
        (access->offset ^ (access->offset + access->size - 1)) >> cache->line_bits != 0;
    IRExpr *mismatch = emit_mismatch(out, cache, first, is_known_to_span ? first : last);

    if (is_known_to_span)
        mismatch = emit_binary(out, Iop_Or64, mismatch, emit_mismatch(out, cache, last, last));
    return emit_binary(out, Iop_CmpNE64, mismatch, constant(0));
}

static void emit_lookup(IRSB *out, enum pmud_sim_cache which, model_access *model,
                        const struct access *access)
{
    const struct cache *cache = &caches[which];
    IRExpr *address = emit_address(out, access, 0), *guard = access->guard;

    if (guard == NULL && access->size <= BIT(cache->line_bits))
        guard = emit_may_miss(out, cache, access, address);
    emit_call(out, guard, model, mkIRExprVec_2(address, constant(access->size)));
}

static bool repeats(const struct access *access, const struct access *before)
{
    return before->kind != FETCH && before->guard == NULL &&
           same_atom(access->base, before->base) && access->offset == before->offset &&
           access->size == before->size && access->size <= PMUD_SIM_SMALLEST_LINE &&
           caches[PMUD_SIM_L1D].set_mask != 0 && caches[PMUD_SIM_DTLB].set_mask != 0;
}

void accesses_flush(struct access_queue *queue)
{
    static model_access *const cache_models[] = {model_fetch, model_read, model_write};
    IRSB *out = queue->out;
    uint64_t certain[ACCESS_KINDS] = {0};

    for (unsigned i = 0; i < queue->count; i++) {
        const struct access *access = &queue->waiting[i];
        const bool is_fetch = access->kind == FETCH;

        if (access->guard == NULL)
            certain[access->kind]++;
        else if (queue->counters & BIT(READS))
            emit_increase(out, &live.of[access->kind == READ ? READS : WRITES],
                          emit_word_of_truth(out, access->guard));
        /* The write of a read-modify-write is sure to hit. */
        if (i > 0 && !is_fetch && repeats(access, access - 1))
            continue;
        if (queue->counters & BIT(MISSES))
            emit_lookup(out, is_fetch ? PMUD_SIM_L1I : PMUD_SIM_L1D, cache_models[access->kind],
                        access);
        if (queue->counters & BIT(ITLB_MISSES))
            emit_lookup(out, is_fetch ? PMUD_SIM_ITLB : PMUD_SIM_DTLB,
                        is_fetch ? model_fetch_page : model_data_page, access);
    }
    for (enum access_kind kind = READ; kind <= WRITE; kind++)
        if (certain[kind] != 0 && (queue->counters & BIT(READS)) != 0)
            emit_increase(out, &live.of[kind == READ ? READS : WRITES], constant(certain[kind]));
    queue->count = queue->first_of_instruction = 0;
}
