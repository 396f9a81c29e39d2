// SPDX-License-Identifier: GPL-2.0-or-later
/* Callgrind must be told whether a program starts switched off. Here the first mark shows it: if
 * that switches on, what came before is dropped. */
#include "utils/simulator/marks.h"

#include "utils/simulator/stacks.h"
#include "utils/simulator/totals.h"

/* Valgrind 3.19 has no cachegrind.h. */
enum {
    DUMP_STATS = 'C' << 24 | 'T' << 16,
    ZERO_STATS,
    TOGGLE_COLLECT,
    DUMP_STATS_AT,
    START_INSTRUMENTATION,
    STOP_INSTRUMENTATION,
    CACHEGRIND_START = 'C' << 24 | 'G' << 16,
    CACHEGRIND_STOP
};

static bool were_met, is_awaiting, has_toggled, has_started_or_stopped, is_stopped;

void marks_await(void)
{
    is_awaiting = true;
}

bool marks_obey(UWord request)
{
    switch (request) {
    case DUMP_STATS:
    case DUMP_STATS_AT:
        totals_send(0, false); /* out of the reach of a later ZERO_STATS */
        return true;
    case ZERO_STATS:
        totals_drop();
        break;
    case TOGGLE_COLLECT:
        if (!has_toggled)
            totals_drop();
        has_toggled = true;
        stacks_toggle();
        break;
    case START_INSTRUMENTATION:
    case CACHEGRIND_START:
        if (!has_started_or_stopped)
            totals_drop();
        has_started_or_stopped = true;
        is_stopped = false;
        break;
    case STOP_INSTRUMENTATION:
    case CACHEGRIND_STOP:
        has_started_or_stopped = is_stopped = true;
        break;
    default:
        return false;
    }
    were_met = true;
    is_awaiting = false;
    stacks_choose_share();
    return true;
}

bool marks_were_met(void)
{
    return were_met;
}

bool marks_let_count(bool is_toggled)
{
    return !is_awaiting && !is_stopped && is_toggled == has_toggled;
}
