// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of the instructions that run in stubs. A row says where the operands are, and the host
 * does the rest: it computes the result, and refuses an encoding that is illegal. */
#ifndef PMUD_SIMULATOR_X86_64_FORMS_H
#define PMUD_SIMULATOR_X86_64_FORMS_H

#include "utils/simulator/x86_64/encoding.h"
#include "utils/simulator/x86_64/features.h"

/* The size of an operand in memory is one of these, or 8, 16 or 32 bytes. */
enum size {
    FULL, /* the vector's */
    HALF_SIZE,
    QUARTER,
    EIGHTH,
    ONE,       /* an element */
    DUPLICATED /* an element at 128 bits, and otherwise the vector's */
};

/* What one bit of a mask selects in memory, and what is broadcast. With EVEX, D needs W to be 0
 * and Q needs it to be 1, unless the row says otherwise. */
enum element {
    B = 1,
    H = 2,
    D = 4,
    Q = 8,
    BH = 16 | B, /* W chooses */
    DQ = 16 | D
};

enum trait {
    REG = 1 << 0, /* only with a register for r/m */
    MEM = 1 << 1, /* only with memory */
    W0 = 1 << 2,
    W1 = 1 << 3,
    ANY_W = 1 << 4,
    NARROW = 1 << 5,    /* only with 128 bits */
    IMM = 1 << 6,       /* a byte follows, as it does throughout the map 0F3A */
    IMM2 = 1 << 7,      /* two do */
    IS4 = 1 << 8,       /* that byte names one more source */
    XMM0 = 1 << 9,      /* is one more source */
    FLAGS = 1 << 10,    /* it sets them, and clears OF */
    WHOLE = 1 << 11,    /* it reads all of its memory, whatever the mask */
    SPREAD = 1 << 12,   /* it repeats its memory across the vector */
    PACKED = 1 << 13,   /* it moves as many elements as the mask has bits */
    INDEXED = 1 << 14,  /* a gather or scatter; odd opcodes have 64-bit indices */
    SIGNS = 1 << 15,    /* its mask is the signs of vvvv */
    EXTENDED = 1 << 16, /* the reg field is part of the opcode */
    /* Compares strings: reads rax and rdx, and sets OF too. Odd opcodes set rcx, even ones xmm0. */
    STRINGS = 1 << 17
};

#define EXTENSION_SHIFT 18
#define FEATURE_SHIFT 21
#define EXT(number) (EXTENDED | (number) << EXTENSION_SHIFT)
/* Beside AVX2, and beside AVX-512 if it has EVEX or a mask register. */
#define NEEDS(feature) ((feature) << FEATURE_SHIFT)

struct form {
    uint8_t opcode, prefix, schemes;
    /* For reg, vvvv and r/m: v is a vector register, k a mask register, g a general one, and -
     * none. A capital is written; X is a vector that is read and written. Memory may stand for r/m.
     */
    char operands[4];
    uint8_t size, element;
    uint32_t traits;
    const char *name; /* W chooses from "vpand[dq]" and from "vmovd|vmovq" */
};

/* Each ends with a row that has no name. */
extern const struct form forms_0f[], forms_0f38[], forms_0f3a[], forms_5[], forms_6[];

/* For the tables. */
#define NP PREFIX_NONE
#define P66 PREFIX_66
#define PF3 PREFIX_F3
#define PF2 PREFIX_F2
#define BOTH (VEX | EVEX)

// clang-format off
/* The fused multiply-adds. `p` and `s` end the names of the packed ones and the scalar ones. */
#define FUSED_PAIR(opcode, schemes, element, traits, name, p, s) \
    {opcode, P66, schemes, "Xvv", FULL, element, traits, name p}, \
    {(opcode) + 1, P66, schemes, "Xvv", ONE, element, traits, name s}
#define FUSED_IN_ORDER(row, order, schemes, element, traits, p, s) \
    {(row) + 0x6, P66, schemes, "Xvv", FULL, element, traits, "vfmaddsub" order p}, \
    {(row) + 0x7, P66, schemes, "Xvv", FULL, element, traits, "vfmsubadd" order p}, \
    FUSED_PAIR((row) + 0x8, schemes, element, traits, "vfmadd" order, p, s), \
    FUSED_PAIR((row) + 0xa, schemes, element, traits, "vfmsub" order, p, s), \
    FUSED_PAIR((row) + 0xc, schemes, element, traits, "vfnmadd" order, p, s), \
    FUSED_PAIR((row) + 0xe, schemes, element, traits, "vfnmsub" order, p, s)
#define FUSED(...) \
    FUSED_IN_ORDER(0x90, "132", __VA_ARGS__), \
    FUSED_IN_ORDER(0xa0, "213", __VA_ARGS__), \
    FUSED_IN_ORDER(0xb0, "231", __VA_ARGS__)
// clang-format on

#endif
