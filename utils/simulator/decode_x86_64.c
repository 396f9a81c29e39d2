// SPDX-License-Identifier: GPL-2.0-or-later
#include <stddef.h>

#include "utils/simulator/decode.h"

#define EVEX 0x62

enum map {
    MAP_ONE_BYTE,
    MAP_0F,
    MAP_0F38,
    MAP_0F3A
};

/* Numbered as in a VEX prefix. */
enum prefix {
    PREFIX_NONE,
    PREFIX_66,
    PREFIX_F3,
    PREFIX_F2
};

struct encoding {
    enum map map;
    enum prefix prefix;
    bool has_vex, is_wide;
    unsigned vector_bits;
    uint8_t opcode;
    const uint8_t *modrm;
};

static const struct instruction plain;

static bool is_prefix(uint8_t byte)
{
    const bool is_rex = (byte & 0xf0) == 0x40, is_old_segment = (byte & 0xe7) == 0x26;

    return is_rex || is_old_segment || (byte >= 0x64 && byte <= 0x67) || byte == 0xf0 ||
           byte == 0xf2 || byte == 0xf3;
}

static struct encoding parse(const uint8_t *code)
{
    struct encoding encoding = {.vector_bits = 128};

    for (; is_prefix(*code); code++)
        if (*code == 0xf2 || *code == 0xf3)
            encoding.prefix = *code == 0xf2 ? PREFIX_F2 : PREFIX_F3;
        else if (*code == 0x66 && encoding.prefix == PREFIX_NONE)
            encoding.prefix = PREFIX_66;

    if (*code == 0xc4 || *code == 0xc5) {
        const bool is_long = *code++ == 0xc4;

        encoding.has_vex = true;
        encoding.map = is_long ? *code++ & 0x1f : MAP_0F;
        encoding.is_wide = is_long && (*code & 0x80) != 0;
        encoding.vector_bits = *code & 4 ? 256 : 128;
        encoding.prefix = *code++ & 3;
    } else if (*code == 0x0f) {
        encoding.map = code[1] == 0x38 ? MAP_0F38 : code[1] == 0x3a ? MAP_0F3A : MAP_0F;
        code += encoding.map == MAP_0F ? 1 : 2;
    }
    encoding.opcode = code[0];
    encoding.modrm = code + 1;
    return encoding;
}

static unsigned extension(const struct encoding *encoding)
{
    return *encoding->modrm >> 3 & 7;
}

static bool has_only_registers(const struct encoding *encoding)
{
    return *encoding->modrm >= 0xc0;
}

static struct instruction jcc(uint8_t opcode)
{
    return (struct instruction){.branch = CONDITIONAL_BRANCH, .is_inverted = opcode & 1};
}

/* Valgrind computes these in double precision. */
static struct instruction x87(const struct encoding *encoding)
{
    static const enum arithmetic by_extension[] = {ADD, MULTIPLY, NO_ARITHMETIC, NO_ARITHMETIC,
                                                   ADD, ADD,      DIVIDE,        DIVIDE};
    const enum arithmetic arithmetic = by_extension[extension(encoding)];
    const bool is_fcmov = encoding->opcode == 0xda && has_only_registers(encoding);

    if (encoding->opcode == 0xd9 && *encoding->modrm == 0xfa)
        return floating(SQUARE_ROOT, DOUBLE, 0);
    if (encoding->opcode % 2 != 0 || is_fcmov || arithmetic == NO_ARITHMETIC)
        return plain;
    return floating(arithmetic, DOUBLE, 0);
}

static struct instruction in_one_byte_map(const struct encoding *encoding)
{
    const struct instruction jump = {.branch = UNCONDITIONAL_BRANCH};

    switch (encoding->opcode) {
    case 0x70 ... 0x7f:
        return jcc(encoding->opcode);
    case 0xe0 ... 0xe3: /* loop, jrcxz */
        return (struct instruction){.branch = CONDITIONAL_BRANCH};
    case 0xc2 ... 0xc3: /* ret */
    case 0xe8 ... 0xeb: /* call, jmp */
        return jump;
    case 0xff:
        return extension(encoding) >= 2 && extension(encoding) <= 5 ? jump : plain;
    case 0xd8 ... 0xdf:
        return x87(encoding);
    default:
        return plain;
    }
}

/* The prefix chooses among ps, pd, ss and sd. */
static struct instruction sse(enum arithmetic arithmetic, const struct encoding *encoding)
{
    const enum prefix prefix = encoding->prefix;

    return floating(arithmetic, prefix == PREFIX_66 || prefix == PREFIX_F2 ? DOUBLE : SINGLE,
                    prefix == PREFIX_F3 || prefix == PREFIX_F2 ? 0 : encoding->vector_bits);
}

static struct instruction in_0f_map(const struct encoding *encoding)
{
    switch (encoding->opcode) {
    case 0x80 ... 0x8f:
        return jcc(encoding->opcode);
    case 0x51:
        return sse(SQUARE_ROOT, encoding);
    case 0x52 ... 0x53:
        return sse(RECIPROCAL, encoding);
    case 0x58:
    case 0x5c:
        return sse(ADD, encoding);
    case 0x59:
        return sse(MULTIPLY, encoding);
    case 0x5e:
        return sse(DIVIDE, encoding);
    case 0x7c ... 0x7d: /* hadd, hsub */
    case 0xd0:          /* addsub */
        return floating(ADD, encoding->prefix == PREFIX_66 ? DOUBLE : SINGLE,
                        encoding->vector_bits);
    case 0xa3: /* bt, bts, btr, btc: Valgrind takes a register through the stack */
    case 0xab:
    case 0xb3:
    case 0xbb:
        return (struct instruction){.never_loads = has_only_registers(encoding),
                                    .never_stores = has_only_registers(encoding)};
    case 0xf7: /* maskmov: Valgrind blends the bytes with what was there */
        return (struct instruction){.never_loads = true};
    default:
        return plain;
    }
}

static struct instruction in_0f38_map(const struct encoding *encoding)
{
    const unsigned order = encoding->opcode >> 4, form = encoding->opcode & 0xf;

    if (!encoding->has_vex || order < 0x9 || order > 0xb || form < 6)
        return plain;
    return floating(FMA, encoding->is_wide ? DOUBLE : SINGLE,
                    form >= 8 && form % 2 != 0 ? 0 : encoding->vector_bits);
}

static struct instruction in_0f3a_map(const struct encoding *encoding)
{
    const enum precision precision = encoding->opcode & 1 ? DOUBLE : SINGLE;
    struct instruction dot = floating(DOT_PRODUCT, precision, encoding->vector_bits);

    switch (encoding->opcode) {
    case 0x40 ... 0x41: /* each 128 bits take a multiply a lane, and one add fewer */
        dot.operations = 2 * dot.operations - encoding->vector_bits / 128;
        return dot;
    case 0x68 ... 0x6f: /* FMA4 */
    case 0x78 ... 0x7f:
        return floating(FMA, precision, encoding->opcode & 2 ? 0 : encoding->vector_bits);
    default:
        return plain;
    }
}

struct instruction decode(const uint8_t *code)
{
    const struct encoding encoding = parse(code);

    switch (encoding.map) {
    case MAP_ONE_BYTE:
        return in_one_byte_map(&encoding);
    case MAP_0F:
        return in_0f_map(&encoding);
    case MAP_0F38:
        return in_0f38_map(&encoding);
    case MAP_0F3A:
        return in_0f3a_map(&encoding);
    }
    return plain;
}

const char *explain_unknown(const uint8_t *code)
{
    const struct encoding encoding = parse(code);
    const unsigned row = encoding.opcode >> 4;
    const bool uses_masks = encoding.has_vex && encoding.map == MAP_0F && (row == 4 || row == 9);

    if ((encoding.map == MAP_ONE_BYTE && encoding.opcode == EVEX) || uses_masks)
        return "it is AVX-512; fix: build with -mno-avx512f, or -march=x86-64-v3 for -march=native";
    if (encoding.map == MAP_0F && encoding.opcode == 0x33)
        return "it is rdpmc, which reads the real PMU; fix: count through pmudirect's libpapi";
    return NULL;
}
