// SPDX-License-Identifier: GPL-2.0-or-later
/* Which functions each thread is inside, and so which share its counts fall into.
 *
 * Calls and returns are not watched. Each block checks that the stack pointer is still within the
 * top frame, and that this is its own function's. So tail calls, longjmp and exceptions are no
 * special cases, and a function that calls itself stays in one frame. */
#ifndef PMUD_SIMULATOR_STACKS_H
#define PMUD_SIMULATOR_STACKS_H

#include "utils/simulator/frames.h"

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
