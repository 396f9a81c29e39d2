#include "ctests/crowd/ledger.h"

/* A preempted task leaves one piece in doubt. */
#define TURNS_PER_PIECE 8000UL
/* Four atomic additions, which can be calls, and the loop around them. */
#define PIECE_OVERHEAD 70

void begin_work(struct ledger *ledger, struct work work)
{
    ledger->begun.turns += work.turns;
    ledger->begun.overhead += work.overhead;
}

void end_work(struct ledger *ledger, struct work work)
{
    ledger->ended.turns += work.turns;
    ledger->ended.overhead += work.overhead;
}

unsigned long run_turns(struct ledger *ledger, unsigned long turns)
{
    unsigned long overhead = 0;

    while (turns > 0) {
        const struct work piece = {.turns = turns < TURNS_PER_PIECE ? turns : TURNS_PER_PIECE,
                                   .overhead = PIECE_OVERHEAD};

        begin_work(ledger, piece);
        known_loop(piece.turns);
        end_work(ledger, piece);
        turns -= piece.turns;
        overhead += piece.overhead;
    }
    return overhead;
}

struct snapshot take_snapshot(const struct ledger *ledger)
{
    return (struct snapshot){.begun = {ledger->begun.turns, ledger->begun.overhead},
                             .ended = {ledger->ended.turns, ledger->ended.overhead}};
}

struct range range_of(struct work work, enum quantity quantity)
{
    const long long per_turn = quantity == BRANCHES ? 1 : INSTRUCTIONS_PER_TURN;
    const long long scale = quantity == CYCLES ? NS_PER_INSTRUCTION : 1;
    const long long known = per_turn * (long long)work.turns;

    return (struct range){.low = scale * known, .high = scale * (known + (long long)work.overhead)};
}

struct range range_between(const struct moment *from, const struct moment *to,
                           enum quantity quantity)
{
    const unsigned long ended = to->before.ended.turns, begun = from->after.begun.turns;
    const struct work surely = {.turns = ended > begun ? ended - begun : 0};
    const struct work possibly = {.turns = to->after.begun.turns - from->before.ended.turns,
                                  .overhead =
                                      to->after.begun.overhead - from->before.ended.overhead};

    return (struct range){range_of(surely, quantity).low, range_of(possibly, quantity).high};
}
