// SPDX-License-Identifier: GPL-2.0-or-later
/* A stub is a function that loads some of the program's vector and mask registers into the host's
 * of the same numbers, runs copies of the program's instructions, and stores what they changed. */
#ifndef PMUD_SIMULATOR_X86_64_STUB_H
#define PMUD_SIMULATOR_X86_64_STUB_H

#include "utils/simulator/x86_64/state.h"
#include "utils/simulator/x86_64/vector.h"

#define MOST_ARGUMENTS (REGISTER_ARGUMENTS + SPARE_ARGUMENTS)

enum direction {
    LOAD,
    STORE
};

struct stub {
    uint8_t *body, *end;
    uint8_t loaded[VECTOR_REGISTERS]; /* how many bytes of each the host holds */
    uint8_t loaded_masks;
    struct registers written;
    uint32_t written_whole; /* by a 512-bit instruction; the others' upper halves are zero */
    bool is_legacy, uses_wide_registers;
    uint8_t code[8192];
};

void stub_begin(struct stub *stub);
bool stub_can_take(const struct stub *stub, const struct vector_instruction *vector);
/* That argument of the stub is its general source or its address, if it has either. A general
 * target or the flags are the stub's result, so such an instruction must be the last. A comparison
 * of strings has its rcx in the upper half of that. */
void stub_add(struct stub *stub, const struct vector_instruction *vector, unsigned argument);
/* Gives the function, which lasts. Only translated code may call it. */
void *stub_finish(struct stub *stub);

/* For a loop, which loads all sources before it starts, and chooses its own general registers. */
void stub_load_sources(struct stub *stub, const struct vector_instruction *vector);
void stub_add_as_it_is(struct stub *stub, const struct vector_instruction *vector);
void stub_move_word(struct stub *stub, enum direction direction, unsigned general, Int offset);
void stub_put_bytes(struct stub *stub, const uint8_t *bytes, SizeT count);
#define PUT(stub, ...)                                                                             \
    stub_put_bytes(stub, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

#endif
