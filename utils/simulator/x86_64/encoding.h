// SPDX-License-Identifier: GPL-2.0-or-later
/* The fields of an x86-64 instruction, from its bytes and back. */
#ifndef PMUD_SIMULATOR_X86_64_ENCODING_H
#define PMUD_SIMULATOR_X86_64_ENCODING_H

#include <stdbool.h>
#include <stdint.h>

enum scheme {
    LEGACY = 1,
    VEX = 2,
    EVEX = 4
};

/* Maps and prefixes are numbered as in a VEX or EVEX prefix. */
enum map {
    MAP_ONE_BYTE,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A,
    MAP_5 = 5,
    MAP_6
};

enum prefix {
    PREFIX_NONE,
    PREFIX_66,
    PREFIX_F3,
    PREFIX_F2
};

enum general_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    NO_REGISTER = 32,
    RIP
};

enum segment {
    FLAT,
    FS,
    GS
};

struct address {
    enum segment segment;
    bool has_32_bits;
    unsigned base, index; /* the index of a gather or scatter is a vector register */
    unsigned scale_bits;
    int32_t displacement;
};

struct encoding {
    enum scheme scheme;
    enum map map;
    enum prefix prefix;
    uint8_t opcode;
    bool is_reserved; /* its prefixes are illegal, or of an extension that we do not know */
    bool is_wide;
    unsigned length; /* 0 for 128 bits, 1 for 256, 2 for 512; or the rounding mode */
    unsigned mask;   /* k0 means none */
    bool zeroes, broadcasts_or_rounds;
    const uint8_t *modrm;

    /* Until parse_operands, these hold only the bits that come from the prefixes. */
    unsigned reg, vvvv, rm;
    bool has_memory;
    struct address address;
};

/* Reads as far as the opcode. */
struct encoding parse(const uint8_t *code);
/* Gives the byte after the operands. EVEX multiplies a one-byte displacement by `unit`. */
const uint8_t *parse_operands(struct encoding *encoding, bool has_vector_index, unsigned unit);
/* Writes all but the immediate, and gives the end. An address needs a base, and has no segment. */
uint8_t *encode(uint8_t *code, const struct encoding *encoding);

static inline unsigned extension(const struct encoding *encoding)
{
    return *encoding->modrm >> 3 & 7;
}

static inline bool has_only_registers(const struct encoding *encoding)
{
    return *encoding->modrm >= 0xc0;
}

/* With embedded rounding, the length's bits are taken and the vectors are the longest. */
static inline unsigned vector_bits(const struct encoding *encoding)
{
    return encoding->broadcasts_or_rounds && has_only_registers(encoding)
               ? 512
               : 128U << encoding->length;
}

static inline int32_t get_32_bits(const uint8_t *code)
{
    return (int32_t)(code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24);
}

static inline uint8_t *put_32_bits(uint8_t *code, uint32_t value)
{
    for (unsigned shift = 0; shift < 32; shift += 8)
        *code++ = (uint8_t)(value >> shift);
    return code;
}

#endif
