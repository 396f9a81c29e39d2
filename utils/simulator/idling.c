// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/idling.h"

#include "utils/simulator/emit.h"
#include "utils/simulator/requests.h"
#include "utils/simulator/shares.h"

/* Each change translates the code anew, which takes about as long as modelling so many blocks. */
#define BLOCKS_BEFORE_IDLING 2000000

static uint64_t spared_events;
static bool is_idle;

void idling_allow(uint64_t events, bool starts_idle)
{
    spared_events = events;
    is_idle = starts_idle;
    requests_hold_throughout(starts_idle ? 0 : events);
}

void idling_review(uint64_t blocks)
{
    static uint64_t counted_at;

    if (spared_events == 0)
        return;
    if (shares_were_counted)
        counted_at = blocks;
    if (is_idle ? shares_were_counted != 0 : blocks - counted_at > BLOCKS_BEFORE_IDLING) {
        is_idle = !is_idle;
        requests_change_hold(spared_events, is_idle ? -1 : 1);
    }
    shares_were_counted = false;
}

void idling_emit_check(IRSB *out, Addr address)
{
    if (!is_idle)
        return;
    IRExpr *were_counted = emit_load(out, constant((Addr)&shares_were_counted));

    emit_yield(out, emit_binary(out, Iop_CmpNE64, were_counted, constant(0)), address);
}
