// SPDX-License-Identifier: GPL-2.0-or-later
/* The program's own work by source line, over all threads. What a block always adds costs one more
 * increment: its runs are counted, and multiplied out at the end. The models add to the line that
 * called them. */
#ifndef PMUD_SIMULATOR_PROFILE_H
#define PMUD_SIMULATOR_PROFILE_H

#include "utils/simulator/functions.h"

struct line {
    struct function *function;
    const char *file;
    uint64_t number;
    struct counts counts;
};

extern OSet *profile_lines;

void profile_enable(void);

static inline bool profile_is_enabled(void)
{
    return profile_lines != NULL;
}

/* NULL unless a profile is wanted. With that, the calls below do only what they must without. */
struct line *profile_line_at(struct function *function, Addr address);

/* The line gets this each time that the block passes the next profile_emit_payment. */
void profile_owe(struct line *line, enum counter counter, int64_t amount);
void profile_emit_payment(IRSB *out);

/* As emit_increase and emit_call, for the live counter and a model of memory. */
void profile_emit_increase(IRSB *out, struct line *line, enum counter counter, IRExpr *amount);
void profile_emit_access(IRSB *out, struct line *line, IRExpr *guard, void *model, IRExpr *address,
                         uint64_t size);
void profile_emit_branch(IRSB *out, struct line *line, Addr address, IRExpr *is_taken);

/* Gives each line that has counts, unless `take` is NULL, and then clears them. */
void profile_hand_over(void (*take)(const struct line *));

#endif
