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
    queue->flush = NO_FLUSH;
    queue->definitions = VG_(memset)(LibVEX_Alloc(size), 0, size);
    for (Int i = 0; i < in->stmts_used; i++)
        if (in->stmts[i]->tag == Ist_WrTmp)
            queue->definitions[in->stmts[i]->Ist.WrTmp.tmp] = in->stmts[i]->Ist.WrTmp.data;
}

static void enqueue(struct access_queue *queue, struct access access)
{
    if (queue->count == sizeof queue->waiting / sizeof *queue->waiting)
        accesses_flush(queue);
    access.line = queue->line;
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
    queue->flush = flush_of((const uint8_t *)address);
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

/* Valgrind rounds a flush's address down, to a size of its own, and puts it in the guest's state.
 */
static void add_flush(struct access_queue *queue, const IRStmt *statement)
{
    if (statement->tag != Ist_Put ||
        statement->Ist.Put.offset != offsetof(GUEST_STATE, guest_CMSTART))
        return;
    const IRExpr *rounded = statement->Ist.Put.data;
    struct access access = {.kind = READ, .flush = queue->flush, .size = 1};

    while (rounded->tag == Iex_RdTmp)
        rounded = queue->definitions[rounded->Iex.RdTmp.tmp];
    tl_assert(rounded->tag == Iex_Binop && rounded->Iex.Binop.op == Iop_And64);
    split_address(queue, rounded->Iex.Binop.arg1, &access);
    enqueue(queue, access);
}

void accesses_add_data(struct access_queue *queue, const IRStmt *statement, unsigned kinds)
{
    const struct effect effect = effect_of(queue->out, statement);
    const bool is_certain = effect.guard == NULL ||
                            (effect.guard->tag == Iex_Const && effect.guard->Iex.Const.con->Ico.U1);

    if (queue->flush != NO_FLUSH)
        add_flush(queue, statement);
    for (enum access_kind kind = READ; kind <= WRITE; kind++) {
        struct access access = {.kind = kind,
                                .is_non_temporal = (kinds & NON_TEMPORAL) != 0,
                                .size = (uint64_t)effect.size,
                                .guard = is_certain ? NULL : effect.guard};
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

/* What is known at the place for this byte's line. */
static IRExpr *emit_latest(IRSB *out, const struct cache *cache, const uint64_t *latest,
                           IRExpr *byte)
{
    IRExpr *scaled = emit_shift(out, Iop_Shr64, byte, cache->line_bits - 3);
    IRExpr *index = emit_binary(out, Iop_And64, scaled, constant(cache->latest_mask << 3));

    return emit_load(out, emit_binary(out, Iop_Add64, index, constant((Addr)latest)));
}

/* Data is looked for once, in such a way that an access which spans two lines is never found. An
 * instruction may span them at every turn of a loop, and so has each looked for. */
static IRExpr *emit_may_miss(IRSB *out, const struct cache *cache, const uint64_t *latest,
                             const struct access *access, IRExpr *first)
{
    IRExpr *last = emit_address(out, access, access->size - 1);
    IRExpr *found = emit_latest(out, cache, latest, first);
    IRExpr *sought = emit_shift(out, Iop_Shr64, last, cache->line_bits);

    if (access->base != NULL ||
        (access->offset ^ (access->offset + access->size - 1)) >> cache->line_bits == 0)
        return emit_binary(out, Iop_CmpNE64, found, sought);

    IRExpr *lacks_first =
        emit_binary(out, Iop_Xor64, found, constant(access->offset >> cache->line_bits));
    IRExpr *lacks_last = emit_binary(out, Iop_Xor64, emit_latest(out, cache, latest, last), sought);
    return emit_binary(out, Iop_CmpNE64, emit_binary(out, Iop_Or64, lacks_first, lacks_last),
                       constant(0));
}

/* The call is skipped for a line among `latest`, if there are any. */
static void emit_lookup(IRSB *out, const struct cache *cache, const uint64_t *latest,
                        model_access *model, const struct access *access)
{
    IRExpr *address = emit_address(out, access, 0), *guard = access->guard;

    if (guard == NULL && latest != NULL && access->size <= BIT(cache->line_bits))
        guard = emit_may_miss(out, cache, latest, access, address);
    profile_emit_access(out, access->line, guard, model, address, access->size);
}

static void emit_cache_lookup(IRSB *out, const struct access *access, bool is_then_written)
{
    const struct cache *code = &caches[PMUD_SIM_L1I], *data = &caches[PMUD_SIM_L1D];

    if (access->kind == FETCH)
        emit_lookup(out, code, code->latest->held, model_fetch, access);
    else if (access->flush != NO_FLUSH)
        emit_lookup(out, data, NULL, access->flush == EVICTS ? model_evict : model_clean, access);
    else if (access->is_non_temporal)
        emit_lookup(out, data, NULL, model_non_temporal_write, access);
    else if (access->kind == WRITE)
        emit_lookup(out, data, data->latest->dirty, model_write, access);
    else if (is_then_written)
        emit_lookup(out, data, data->latest->dirty, model_read_and_write, access);
    else
        emit_lookup(out, data, data->latest->held, model_read, access);
}

static void emit_tlb_lookup(IRSB *out, const struct access *access)
{
    const bool is_fetch = access->kind == FETCH;
    const struct cache *tlb = &caches[is_fetch ? PMUD_SIM_ITLB : PMUD_SIM_DTLB];

    emit_lookup(out, tlb, tlb->latest->held, is_fetch ? model_fetch_page : model_data_page, access);
}

static bool is_plain_data(const struct access *access)
{
    return access->kind != FETCH && access->guard == NULL && !access->is_non_temporal &&
           access->flush == NO_FLUSH;
}

/* Such as the write of a read-modify-write, which is sure to hit. */
static bool repeats(const struct access *access, const struct access *before)
{
    return is_plain_data(access) && is_plain_data(before) && access->line == before->line &&
           same_atom(access->base, before->base) && access->offset == before->offset &&
           access->size == before->size && access->size <= PMUD_SIM_SMALLEST_LINE &&
           caches[PMUD_SIM_L1D].sets > 1 && caches[PMUD_SIM_DTLB].sets > 1;
}

static bool is_repeated_by_write(const struct access *access, const struct access *end)
{
    for (const struct access *next = access + 1; next < end && repeats(next, access); next++)
        if (next->kind == WRITE)
            return true;
    return false;
}

void accesses_flush(struct access_queue *queue)
{
    IRSB *out = queue->out;
    uint64_t certain[ACCESS_KINDS] = {0};

    for (unsigned i = 0; i < queue->count; i++) {
        const struct access *access = &queue->waiting[i];

        if (access->kind != FETCH && access->flush == NO_FLUSH &&
            (queue->counters & BIT(READS)) != 0) {
            const enum counter counter = access->kind == READ ? READS : WRITES;

            certain[access->kind] += access->guard == NULL;
            profile_owe(access->line, counter, access->guard == NULL);
            if (access->guard != NULL)
                profile_emit_increase(out, access->line, counter,
                                      emit_word_of_truth(out, access->guard));
        }
        if (i > 0 && repeats(access, access - 1))
            continue;
        if (queue->counters & BIT(MISSES))
            emit_cache_lookup(out, access,
                              is_repeated_by_write(access, queue->waiting + queue->count));
        if (queue->counters & BIT(ITLB_MISSES))
            emit_tlb_lookup(out, access);
    }
    for (enum access_kind kind = READ; kind <= WRITE; kind++)
        if (certain[kind] != 0)
            emit_increase(out, &live.of[kind == READ ? READS : WRITES], constant(certain[kind]));
    queue->count = queue->first_of_instruction = 0;
}
