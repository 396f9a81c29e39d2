/*
 * The truth. Tasks enter their work in a ledger before they do it and again afterwards, so two
 * snapshots bound what ran in user mode between them, wherever a task was preempted.
 */
#ifndef PMUD_CTESTS_CROWD_LEDGER_H
#define PMUD_CTESTS_CROWD_LEDGER_H

#include <stdatomic.h>

#include "ctests/crowd/events.h"
#include "ctests/known_loop.h"

/* The guests run with --shift 3, so that time slices pass in fewer instructions. */
#define NS_PER_INSTRUCTION 8
#define INSTRUCTIONS_PER_MS (1000000 / NS_PER_INSTRUCTION)
#define TURNS_PER_MS (INSTRUCTIONS_PER_MS / INSTRUCTIONS_PER_TURN)

/* The known loop of a child process. */
#define CHILD_TURNS (4UL * TURNS_PER_MS)

struct work {
    unsigned long turns;
    /* The most instructions that run outside the known loop. */
    unsigned long overhead;
};

struct ledger {
    struct {
        atomic_ulong turns, overhead;
    } begun, ended;
};

struct snapshot {
    struct work begun, ended;
};

/* Taken before and after a call, which reads the counters at some time in between. */
struct moment {
    struct snapshot before, after;
};

struct range {
    long long low, high;
};

void begin_work(struct ledger *ledger, struct work work);
void end_work(struct ledger *ledger, struct work work);
/* Runs the known loop, in pieces that it enters. Gives its own overhead. */
unsigned long run_turns(struct ledger *ledger, unsigned long turns);

struct snapshot take_snapshot(const struct ledger *ledger);
struct range range_of(struct work work, enum quantity quantity);
struct range range_between(const struct moment *from, const struct moment *to,
                           enum quantity quantity);

#endif
