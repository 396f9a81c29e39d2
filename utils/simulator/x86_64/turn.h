// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions of one turn of a loop that a stub can run whole. */
#ifndef PMUD_SIMULATOR_X86_64_TURN_H
#define PMUD_SIMULATOR_X86_64_TURN_H

#include "utils/simulator/x86_64/vector.h"

#define LONGEST_TURN 100

struct step {
    const uint8_t *code;
    struct vector_instruction instruction; /* a scalar one has no form */
    bool reg_is_general, rm_is_general;
    bool accesses_memory, sets_all_flags;
};

struct turn {
    struct step steps[LONGEST_TURN];
    unsigned length;
    const uint8_t *branch, *end;
    unsigned condition;
};

/* False unless the code is vector instructions and simple integer ones, and then a conditional
 * branch back to the start. None of them may read a flag that an earlier turn set. */
bool decode_turn(const uint8_t *start, const uint8_t *branch, struct turn *turn);

#endif
