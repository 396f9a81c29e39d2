// SPDX-License-Identifier: GPL-2.0-or-later
/* Which functions each thread is inside, and so which share its counts fall into.
 *
 * Calls and returns are not watched. Each block checks that the stack pointer is still within the
 * top frame, and that this is its own function's. So tail calls, longjmp and exceptions are no
 * special cases, and a function that calls itself stays in one frame. */
#ifndef PMUD_SIMULATOR_STACKS_H
#define PMUD_SIMULATOR_STACKS_H

#include "utils/simulator/calls.h"
#include "utils/simulator/shares.h"

/* What a frame is inside. A new thread starts with its creator's. */
enum inside {
    IN_MPI = 1,
    IN_OPENMP = 2, /* the runtime, and not the program's code that it calls */
    IN_ONLY = 4,
    IN_SKIPPED = 8
};

struct frame {
    struct function *function;
    Addr stack_pointer; /* at its entry */
    unsigned inside;
    bool is_repeat;   /* its function is further out too */
    bool was_toggled; /* the thread, at its entry */
    struct place place;
};

struct stack {
    struct frame *frames, *top, *end; /* the first frame is no function's */
    struct shares shares;
    struct open_calls open_calls;
    const struct line *site; /* of its last call, while another thread runs */
    bool is_toggled;         /* by CALLGRIND_TOGGLE_COLLECT */
    ThreadId creator;
    /* While a handler runs on the alternate signal stack, the index of the frame below it. */
    Word signal_frame;
    Addr signal_stack, signal_stack_size;
};

/* Without this, no block is checked. Waiting may count as the program's own work. */
void stacks_enable(bool with_waiting);

void stacks_announce_thread(ThreadId creator, ThreadId id);
void stacks_begin(struct stack *stack, ThreadId id);
void stacks_switch_to(struct stack *stack);
/* `counts` are the thread's. */
void stacks_end(struct stack *stack, const struct counts *counts);

/* These are for the running thread. */
void stacks_enter_handler(ThreadId id, bool has_own_stack);
void stacks_toggle(void);
void stacks_choose_share(void);

bool stacks_are_enabled(void);
/* Whether a block has to be checked in its middle, where it falls into another function. */
bool stacks_are_followed(void);
/* For code at `address`, which Valgrind knows as `entry`. The counters must be up to date there. */
void stacks_emit_check(IRSB *out, struct function *function, Addr address, Addr entry);
/* At a branch that may be a call. */
void stacks_emit_site(IRSB *out, const struct line *line);
/* Between blocks. */
void stacks_review(void);

#endif
