/* What an instruction should count, from its name and from Zydis's account of its operands. */
#ifndef PMUD_CTESTS_DIFFERENTIAL_EXPECTED_X86_64_H
#define PMUD_CTESTS_DIFFERENTIAL_EXPECTED_X86_64_H

#include "ctests/differential/encodings_x86_64.h"
#include "ctests/differential/trial_x86_64.h"

struct bound {
    long long counts[COUNTS];
    /* A bit for each line of the arena. */
    uint64_t touched, written;
};

struct expectation {
    struct bound least, most;
    bool has_unknown_lines;
};

/* Adds an instruction, given the registers before it. Fails if it would leave the arena. */
bool expect_instruction(struct expectation *expectation, const struct instruction *instruction,
                        uintptr_t address, const struct registers *registers);
/* Makes it that of a loop, whose turns have that many more instructions. */
void expect_turns(struct expectation *expectation, unsigned turns, unsigned more_instructions);
void write_expectation(const struct expectation *expectation, struct trial *trial);

#endif
