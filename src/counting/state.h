/* The states of an event set, and every way from one to another. docs/architecture.md draws them.
 */
#ifndef PMUD_COUNTING_STATE_H
#define PMUD_COUNTING_STATE_H

#include <stdbool.h>

enum pmud_state {
    PMUD_SET_EMPTY,
    PMUD_SET_COLD, /* stopped, with its counters off */
    PMUD_SET_WARM, /* stopped, but its counters run on, so that a start is only a reading */

    /* PAPI takes all the others for running. */
    PMUD_SET_RUNNING_WARM, /* a stop leaves its counters on */
    PMUD_SET_RUNNING,      /* a stop switches them off */
    PMUD_SET_FORKED,       /* its counters stayed with the parent process */
    PMUD_SET_STRANDED,     /* it lost its counters; its next call says so, and tries again */
    PMUD_SET_FINAL,        /* its totals change no more */
    PMUD_STATES
};

enum pmud_transition {
    PMUD_ON_CONFIGURE,
    PMUD_ON_RUN,      /* a route counts its events, after a start or a loss */
    PMUD_ON_RUN_WARM, /* the same, for a set that may stay warm */
    PMUD_ON_STOP,
    PMUD_ON_COOL, /* it gives way to another set, leaves its thread, or fails to stop */
    PMUD_ON_FORK,
    PMUD_ON_NO_ROUTE,
    PMUD_ON_LAST_READING, /* its counters end with its thread, or a second stop has failed */
    PMUD_TRANSITIONS
};

/* What is not listed leaves the state as it is. Clearing a set empties it from any state. */
static inline enum pmud_state pmud_state_after(enum pmud_state state, enum pmud_transition on)
{
#define RUNS [PMUD_ON_RUN] = PMUD_SET_RUNNING, [PMUD_ON_RUN_WARM] = PMUD_SET_RUNNING_WARM
#define ENDS                                                                                       \
    [PMUD_ON_FORK] = PMUD_SET_FORKED, [PMUD_ON_NO_ROUTE] = PMUD_SET_STRANDED,                      \
    [PMUD_ON_LAST_READING] = PMUD_SET_FINAL
    // clang-format off
    static const unsigned char next[PMUD_STATES][PMUD_TRANSITIONS] = {
        [PMUD_SET_EMPTY] =        {[PMUD_ON_CONFIGURE] = PMUD_SET_COLD},
        [PMUD_SET_COLD] =         {RUNS},
        [PMUD_SET_WARM] =         {RUNS, [PMUD_ON_COOL] = PMUD_SET_COLD,
                                   [PMUD_ON_FORK] = PMUD_SET_COLD},
        [PMUD_SET_RUNNING_WARM] = {RUNS, ENDS, [PMUD_ON_STOP] = PMUD_SET_WARM,
                                   [PMUD_ON_COOL] = PMUD_SET_RUNNING},
        [PMUD_SET_RUNNING] =      {RUNS, ENDS, [PMUD_ON_STOP] = PMUD_SET_COLD},
        [PMUD_SET_FORKED] =       {RUNS, ENDS},
        [PMUD_SET_STRANDED] =     {RUNS, ENDS},
        [PMUD_SET_FINAL] =        {[PMUD_ON_STOP] = PMUD_SET_COLD,
                                   [PMUD_ON_FORK] = PMUD_SET_FORKED},
    };
    // clang-format on
#undef RUNS
#undef ENDS

    return next[state][on] != PMUD_SET_EMPTY ? (enum pmud_state)next[state][on] : state;
}

static inline bool pmud_is_running(enum pmud_state state)
{
    return state >= PMUD_SET_RUNNING_WARM;
}

/* Running, with counters that can be read. */
static inline bool pmud_is_counting(enum pmud_state state)
{
    return state == PMUD_SET_RUNNING_WARM || state == PMUD_SET_RUNNING;
}

#endif
