// SPDX-License-Identifier: GPL-2.0-or-later
/* What an instruction of the tables reads and writes. */
#ifndef PMUD_SIMULATOR_X86_64_VECTOR_H
#define PMUD_SIMULATOR_X86_64_VECTOR_H

#include "utils/simulator/x86_64/forms.h"

#define LONGEST_NAME 24

/* A bit for each. */
struct registers {
    uint32_t vectors;
    uint8_t masks;
};

struct vector_instruction {
    const struct form *form;
    struct encoding encoding;
    const uint8_t *immediate, *end;

    unsigned width; /* in bytes, of its widest register */
    struct registers read, written;
    unsigned general_source, general_target; /* or NO_REGISTER */

    /* Of its memory; for a gather or scatter, of one lane's. */
    bool stores;
    unsigned size, element;
    unsigned lanes; /* how many bits of a mask bear on it */
};

/* False if the tables lack it. */
bool decode_vector(const uint8_t *code, struct vector_instruction *vector);

/* FEATURES if the host can run it. */
enum feature missing_feature(const struct vector_instruction *vector);
void name_vector(const struct vector_instruction *vector, char name[LONGEST_NAME]);

/* For a stub. `source` holds its general source or its address, and its general target is rax. */
uint8_t *encode_vector(uint8_t *code, const struct vector_instruction *vector, unsigned source);

static inline bool has_trait(const struct vector_instruction *vector, unsigned traits)
{
    return (vector->form->traits & traits) != 0;
}

/* In bytes, for a gather or scatter. */
static inline unsigned index_size(const struct vector_instruction *vector)
{
    return vector->encoding.opcode % 2 != 0 ? 8 : 4;
}

/* If so, `source` lacks the displacement, and can serve other instructions too. */
static inline bool displaces_in_stub(const struct vector_instruction *vector)
{
    return vector->encoding.address.base != RIP && !vector->encoding.address.has_32_bits;
}

/* Each lane's address would have to wrap at 32 bits, which neither a stub nor Valgrind does. */
static inline bool is_refused(const struct vector_instruction *vector)
{
    return has_trait(vector, INDEXED) && vector->encoding.address.has_32_bits;
}

static inline bool has_result(const struct vector_instruction *vector)
{
    return vector->general_target != NO_REGISTER || has_trait(vector, FLAGS);
}

#endif
