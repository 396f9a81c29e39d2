// SPDX-License-Identifier: GPL-2.0-or-later
/* A profile's calls, each with all that was counted until it returned. Only the outermost call of a
 * function that recurs has counts, so the calls of a function add up to its inclusive counts. */
#ifndef PMUD_SIMULATOR_CALLS_H
#define PMUD_SIMULATOR_CALLS_H

#include "utils/simulator/cache.h"
#include "utils/simulator/frames.h"

#define CALL_HASH_BITS 18

/* A path of functions from a thread's start, in which none comes twice. */
struct context {
    struct context *parent;    /* NULL for the empty path */
    struct function *function; /* the last */
    unsigned depth;
    unsigned sent_in; /* the last hand-over that named it */
};

/* All calls of one function, from one line, in one context. */
struct call {
    struct context *from;             /* NULL, like `to`, if there was no room for more contexts */
    const struct line *site;          /* NULL if unknown */
    struct function *caller, *callee; /* a thread's first function has no caller */
    bool is_repeat;
    bool is_plain; /* these two are as its frame last was */
    unsigned inside;
    struct call *next; /* of those with its hash */
    struct context *to;
    struct call *older;
    uint64_t times;
    uint64_t counts[]; /* as calls_counters lists them */
};

/* Those that the run's events need, with the caches' last. */
extern struct counter_list {
    Word first_of_caches, count;
    uint8_t each[COUNTERS];
} calls_counters;
extern struct context calls_empty_path;
extern struct call **calls_by_hash; /* NULL without a profile */

void calls_enable(uint64_t events);

/* The call that made the running thread's top frame. A frame that is inside `hidden` is no caller.
 */
struct call *calls_find(const struct stack *stack, const struct line *site, unsigned hidden);
/* The caches' counters have changed, while the frames up to `last` were open. */
void calls_note_traffic(struct stack *stack, const struct frame *last, const struct counts *counts);

/* For a thread that ends. `counts` are its own. */
void calls_close_all(struct stack *stack, const struct counts *counts);

/* As profile_hand_over. It includes the calls that have not returned. */
void calls_hand_over(void (*take)(const struct call *, const struct counts *));

/* The link to that call, or the empty one at which it belongs. */
INLINE struct call **calls_link_to(const struct context *from, const struct line *site,
                                   const struct function *caller, const struct function *callee,
                                   bool is_repeat)
{
    const uint64_t mixed = (Addr)from + 3 * (Addr)site + 5 * (Addr)callee;
    struct call **link =
        &calls_by_hash[mixed * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CALL_HASH_BITS)];

    while (*link != NULL &&
           ((*link)->from != from || (*link)->site != site || (*link)->callee != callee ||
            (*link)->caller != caller || (*link)->is_repeat != is_repeat))
        link = &(*link)->next;
    return link;
}

/* Of the thread's own work so far. `counts` are all of the thread's. */
INLINE uint64_t own_count(const struct stack *stack, const struct counts *counts, Word position)
{
    const unsigned counter = calls_counters.each[position];

    return stack->shares.of[OWN].of[counter] +
           (stack->shares.present == OWN ? counts : &no_counts)->of[counter];
}

/* The sign is 1 or -1. */
INLINE void add_others(struct call *call, int sign, const struct stack *stack,
                       const struct counts *counts)
{
    for (Word i = 0, end = calls_counters.first_of_caches; i < end; i++)
        call->counts[i] += (uint64_t)sign * own_count(stack, counts, i);
}

INLINE void add_caches(struct call *call, int sign, const struct stack *stack)
{
    for (Word i = calls_counters.first_of_caches, end = calls_counters.count; i < end; i++)
        call->counts[i] += (uint64_t)sign * stack->open_calls.caches[i];
}

/* Whatever the lower levels count began with one of these. */
INLINE uint64_t traffic_in(const struct counts *counts)
{
    return counts->of[FILLED_BYTES] + counts->of[DIRTIED_BYTES] + counts->of[DIRTIED_BYTES + 2];
}

/* These two are for the running thread's top frame. */
INLINE void calls_enter(struct stack *stack, struct frame *frame, struct call *call)
{
    const Word index = frame - stack->frames;

    if (stack->open_calls.with_caches > index)
        stack->open_calls.with_caches = index;
    if (traffic_in(&live) != stack->open_calls.traffic)
        calls_note_traffic(stack, frame - 1, &live);
    frame->call = call;
    frame->context = call->to;
    call->times++;
    add_others(call, -1, stack, &live);
}

INLINE void calls_leave(struct stack *stack, const struct frame *frame)
{
    struct open_calls *open = &stack->open_calls;

    if (traffic_in(&live) != open->traffic)
        calls_note_traffic(stack, frame, &live);
    if (stack->frames + open->with_caches > frame)
        add_caches(frame->call, 1, stack);
    add_others(frame->call, 1, stack, &live);
}

#endif
