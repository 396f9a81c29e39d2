// SPDX-License-Identifier: GPL-2.0-or-later
/* A profile's calls, each with all that was counted until it returned. Only the outermost call of a
 * function that recurs has counts, so the calls of a function add up to its inclusive counts. */
#ifndef PMUD_SIMULATOR_CALLS_H
#define PMUD_SIMULATOR_CALLS_H

#include "utils/simulator/profile.h"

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
    struct call *next; /* of those with its hash */
    struct context *to;
    uint64_t times;
    struct counts counts;
};

/* A frame's place among them. */
struct place {
    struct call *call; /* NULL if the frame collects no counts */
    struct context *context;
};

/* A call has the thread's counts subtracted as it begins, and added as it ends. For the counters of
 * the caches that waits until they change, which during most calls they do not. */
struct open_calls {
    Word with_caches;     /* the frames before this index have had them subtracted */
    uint64_t traffic;     /* changes whenever they do */
    struct counts caches; /* when it last changed */
};

struct stack;

void calls_enable(uint64_t events);
struct place calls_outermost_place(void);

/* For the top frame of the running thread. */
void calls_enter(struct stack *stack, const struct line *site);
void calls_leave(struct stack *stack);
/* For a thread that ends. `counts` are its own. */
void calls_close_all(struct stack *stack, const struct counts *counts);

/* As profile_hand_over. It includes the calls that have not returned. */
void calls_hand_over(void (*take)(const struct call *));

#endif
