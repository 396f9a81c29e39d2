// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/xsave.h"

#include "utils/simulator/x86_64/addresses.h"
#include "utils/simulator/x86_64/features.h"

#define XSAVE 4
#define XRSTOR 5

struct saved {
    Addr area;
    struct added_state state;
};

static OSet *areas;

/* The bits are those of xsave's components. */
static void copy(struct added_state *to, const struct added_state *from, uint64_t components)
{
    if (components & BIT(5))
        VG_(memcpy)(to->masks, from->masks, sizeof to->masks);
    if (components & BIT(6))
        VG_(memcpy)(to->upper_halves, from->upper_halves, sizeof to->upper_halves);
    if (components & BIT(7))
        VG_(memcpy)(to->new_vectors, from->new_vectors, sizeof to->new_vectors);
}

static void save(GUEST_STATE *state, Addr area)
{
    struct saved *saved = VG_(OSetGen_Lookup)(areas, &area);

    if (saved == NULL) {
        saved = VG_(OSetGen_AllocNode)(areas, sizeof *saved);
        *saved = (struct saved){.area = area};
        VG_(OSetGen_Insert)(areas, saved);
    }
    copy(&saved->state, (const struct added_state *)(state + 1), state->guest_RAX);
}

static void restore(GUEST_STATE *state, Addr area)
{
    static const struct added_state initial;
    const struct saved *saved = VG_(OSetGen_Lookup)(areas, &area);

    copy((struct added_state *)(state + 1), saved != NULL ? &saved->state : &initial,
         state->guest_RAX);
}

void xsave_emit_added_state(IRSB *block, const uint8_t *code, Addr address)
{
    struct encoding encoding = parse(code);

    if (encoding.scheme != LEGACY || encoding.map != MAP_0F || encoding.opcode != 0xae ||
        encoding.prefix != PREFIX_NONE || has_only_registers(&encoding) ||
        (extension(&encoding) != XSAVE && extension(&encoding) != XRSTOR) || !host_has(AVX512))
        return;
    if (areas == NULL)
        areas = VG_(OSetGen_Create)(0, NULL, VG_(malloc), "save areas", VG_(free));

    const Addr next = address + (Addr)(parse_operands(&encoding, false, 1) - code);
    IRDirty *call = unsafeIRDirty_0_N(
        0, "xsave", extension(&encoding) == XSAVE ? save : restore,
        mkIRExprVec_2(IRExpr_GSPTR(), emit_address_of(block, &encoding.address, next)));

    declare_vectors_modified(call);
    addStmtToIRSB(block, IRStmt_Dirty(call));
}
