/* Random vector instructions. Zydis says which bytes are one; the simulator's decoder has no part.
 */
#ifndef PMUD_CTESTS_DIFFERENTIAL_ENCODINGS_X86_64_H
#define PMUD_CTESTS_DIFFERENTIAL_ENCODINGS_X86_64_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

enum scheme {
    LEGACY,
    VEX,
    EVEX
};

/* The fields that choose an operation. The others choose its operands, and are random. */
struct form {
    enum scheme scheme;
    uint8_t map, opcode, prefix, is_wide, has_memory;
};

struct instruction {
    uint8_t bytes[24];
    ZydisDecodedInstruction facts;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Whether the mnemonic matches a shell's extended pattern. */
bool is_named(const struct instruction *instruction, const char *pattern);

/* Returns the number of forms. They are in the order of their schemes. */
unsigned list_forms(enum scheme last, const struct form **forms);

/* Fails if the random fields make no instruction. */
bool random_instruction(uint64_t *seed, const struct form *form, uintptr_t address,
                        struct instruction *instruction);

#endif
