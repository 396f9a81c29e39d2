/* Which events of a multiplexed set stay on the counters, and which take their turns together. */
#ifndef PMUD_ROUTES_TURNS_H
#define PMUD_ROUTES_TURNS_H

#include "src/routes/reader.h"
#include "src/routes/request.h"

/* An event's turn is a number below the set's count, which it shares with its group; or this. */
#define PMUD_ALWAYS_ON PMUD_MAX_EVENTS

/* The nth of a sequence of numbers below `limit` that spread evenly, and follow no program's
 * period. Its step is 2^32 over the golden ratio. */
static inline unsigned pmud_spread(uint32_t n, unsigned limit)
{
    return (unsigned)((uint64_t)(uint32_t)(n * 0x9e3779b9U) * limit >> 32);
}

/* Whether these events can be on the counters all at once. */
typedef bool pmud_fits_fn(struct pmud_member *members, unsigned count, const void *context);

/* Each event alone, as far as the kernel allows. That needs the fewest free counters. */
void pmud_separate_turns(const struct pmud_request *request, uint8_t turns[PMUD_MAX_EVENTS]);

/* The most accurate turns that fit. */
void pmud_plan_turns(const struct pmud_request *request, const struct pmud_cpu *cpu,
                     pmud_fits_fn *fits, const void *context, uint8_t turns[PMUD_MAX_EVENTS]);

#endif
