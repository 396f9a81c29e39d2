// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/notes.h"

#include "utils/simulator/models.h"
#include "utils/simulator/stubs.h"
#include "utils/simulator/x86_64/addresses.h"

static uint64_t lowest_bits(uint64_t count)
{
    return count < 64 ? BIT(count) - 1 : UINT64_MAX;
}

/* The IR's own operations for these three differ between Valgrind's releases. */
static __attribute__((target("popcnt"))) uint64_t count_lanes(uint64_t active)
{
    return (uint64_t)__builtin_popcountll(active);
}

static uint64_t first_lane(uint64_t active)
{
    return active == 0 ? 0 : (uint64_t)__builtin_ctzll(active);
}

static uint64_t lane_after_last(uint64_t active)
{
    return active == 0 ? 0 : 64 - (uint64_t)__builtin_clzll(active);
}

static IRExpr *emit_applied(IRSB *out, uint64_t (*function)(uint64_t), IRExpr *active)
{
    return emit_value(out, mkIRExprCCall(Ity_I64, 0, "lanes", function, mkIRExprVec_1(active)));
}

static IRExpr *emit_and(IRSB *out, IRExpr *value, uint64_t bits)
{
    return emit_binary(out, Iop_And64, value, constant(bits));
}

static IRExpr *emit_times(IRSB *out, IRExpr *value, unsigned factor)
{
    return emit_binary(out, Iop_Mul64, value, constant(factor));
}

/* With its sign extended, from 4 or 8 bytes. */
static IRExpr *emit_lane(IRSB *out, unsigned number, unsigned lane, unsigned size)
{
    const Int offset = offset_in_vector(number, lane * size);

    if (size == 8)
        return emit_get(out, offset);
    return emit_value(out, IRExpr_Unop(Iop_32Sto64, emit_value(out, IRExpr_Get(offset, Ity_I32))));
}

/* A bit for each lane that the mask lets through. */
static IRExpr *emit_active_lanes(IRSB *out, const struct vector_instruction *vector)
{
    IRExpr *active = constant(0);

    if (!has_trait(vector, SIGNS))
        return emit_and(out, emit_get(out, offset_of_mask(vector->encoding.mask)),
                        lowest_bits(vector->lanes));
    for (unsigned lane = 0; lane < vector->lanes; lane++) {
        IRExpr *value = emit_lane(out, vector->encoding.vvvv, lane, vector->element);
        IRExpr *sign = emit_shift(out, Iop_Shr64, value, 63);

        active = emit_binary(out, Iop_Or64, active, emit_shift(out, Iop_Shl64, sign, lane));
    }
    return active;
}

void note_amount(IRSB *out, const char *role, IRExpr *amount)
{
    addStmtToIRSB(out,
                  IRStmt_Dirty(unsafeIRDirty_0_N(0, role, (void *)role, mkIRExprVec_1(amount))));
}

void note_access(IRSB *out, bool stores, IRExpr *guard, IRExpr *address, uint64_t size)
{
    IRDirty *note = unsafeIRDirty_0_N(0, access_note, (void *)access_note, mkIRExprVec_0());

    note->mFx = stores ? Ifx_Write : Ifx_Read;
    note->mAddr = address;
    note->mSize = (Int)size;
    if (guard != NULL)
        note->guard = guard;
    addStmtToIRSB(out, IRStmt_Dirty(note));
}

static IRExpr *emit_has_any(IRSB *out, IRExpr *active)
{
    return emit_binary(out, Iop_CmpNE64, active, constant(0));
}

static void note_each_lane(IRSB *out, const struct vector_instruction *vector, IRExpr *base)
{
    const struct address *address = &vector->encoding.address;
    IRExpr *active = emit_active_lanes(out, vector);

    for (unsigned lane = 0; lane < vector->lanes; lane++) {
        IRExpr *index = emit_lane(out, address->index, lane, index_size(vector));

        note_access(out, vector->stores, emit_has_any(out, emit_and(out, active, BIT(lane))),
                    emit_sum(out, base, emit_shift(out, Iop_Shl64, index, address->scale_bits)),
                    vector->size);
    }
}

/* One access, from `start` to just before `end`, or none if they are equal. A note's size is fixed,
 * so there is a note for each number of lines that the access may span. */
static void note_span(IRSB *out, const struct vector_instruction *vector, IRExpr *start,
                      IRExpr *end)
{
    const unsigned bits = VG_MIN(caches[PMUD_SIM_L1D].line_bits, USUAL_LINE_BITS);
    IRExpr *first = emit_and(out, start, ~lowest_bits(bits));
    IRExpr *reach = emit_binary(out, Iop_Sub64, end, first);
    IRExpr *lines =
        emit_shift(out, Iop_Shr64, emit_sum(out, reach, constant(lowest_bits(bits))), bits);

    lines =
        emit_value(out, IRExpr_ITE(emit_binary(out, Iop_CmpNE64, start, end), lines, constant(0)));
    for (uint64_t count = 1; count <= 2 + ((vector->size - 1) >> bits); count++)
        note_access(out, vector->stores, emit_binary(out, Iop_CmpEQ64, lines, constant(count)),
                    first, count << bits);
}

static void note_masked_access(IRSB *out, const struct vector_instruction *vector, IRExpr *address)
{
    const unsigned elements = vector->size / vector->element;
    IRExpr *active = emit_active_lanes(out, vector);

    if (elements == 1) {
        note_access(out, vector->stores, emit_has_any(out, active), address, vector->size);
        return;
    }
    /* An element that is repeated is read if any of its copies is wanted. */
    for (unsigned half = vector->lanes / 2; half >= elements; half /= 2) {
        IRExpr *upper = emit_shift(out, Iop_Shr64, active, half);

        active = emit_and(out, emit_binary(out, Iop_Or64, active, upper), lowest_bits(half));
    }
    const bool is_packed = has_trait(vector, PACKED);
    IRExpr *first = is_packed ? constant(0) : emit_applied(out, first_lane, active);
    IRExpr *end = emit_applied(out, is_packed ? count_lanes : lane_after_last, active);

    note_span(out, vector, emit_sum(out, address, emit_times(out, first, vector->element)),
              emit_sum(out, address, emit_times(out, end, vector->element)));
}

static bool models_masked_access(const struct vector_instruction *vector, uint64_t counters)
{
    return (counters & ACCESS_COUNTERS) != 0 && vector->encoding.has_memory &&
           (vector->encoding.mask != 0 || has_trait(vector, SIGNS)) && !has_trait(vector, WHOLE);
}

/* For each lane, or 0 if they need no note. */
static unsigned masked_operations(const struct vector_instruction *vector, const uint8_t *code,
                                  uint64_t counters)
{
    if (vector->encoding.mask == 0)
        return 0;
    const struct instruction instruction = decode(code);
    return counters & BIT(OPERATIONS + instruction.precision)
               ? instruction.operations / vector->lanes
               : 0;
}

struct registers registers_for_notes(const struct vector_instruction *vector, const uint8_t *code,
                                     uint64_t counters)
{
    struct registers needed = {0};

    if (!models_masked_access(vector, counters) && masked_operations(vector, code, counters) == 0)
        return needed;
    if (has_trait(vector, SIGNS))
        needed.vectors = 1U << vector->encoding.vvvv;
    else
        needed.masks = (uint8_t)BIT(vector->encoding.mask);
    if (has_trait(vector, INDEXED))
        needed.vectors |= 1U << vector->encoding.address.index;
    return needed;
}

void emit_notes(IRSB *out, const struct vector_instruction *vector, const uint8_t *code,
                uint64_t counters, IRExpr *address)
{
    const unsigned operations = masked_operations(vector, code, counters);

    if (operations != 0) {
        IRExpr *active = emit_applied(out, count_lanes, emit_active_lanes(out, vector));

        note_amount(out, operations_note, emit_times(out, active, operations));
    }
    if (!vector->encoding.has_memory)
        return;
    if (!models_masked_access(vector, counters))
        note_access(out, vector->stores, NULL, address, vector->size);
    else if (has_trait(vector, INDEXED))
        note_each_lane(out, vector, address);
    else
        note_masked_access(out, vector, address);
}
