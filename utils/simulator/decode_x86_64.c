// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/decode.h"
#include "utils/simulator/x86_64/encoding.h"

static const struct instruction plain;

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

/* The prefix chooses among ps, pd, ss and sd, or between ph and sh. */
static struct instruction sse(enum arithmetic arithmetic, const struct encoding *encoding)
{
    const enum prefix prefix = encoding->prefix;
    const enum precision precision = prefix == PREFIX_66 || prefix == PREFIX_F2 ? DOUBLE : SINGLE;

    return floating(arithmetic, encoding->map == MAP_5 ? HALF : precision,
                    prefix == PREFIX_F3 || prefix == PREFIX_F2 ? 0 : vector_bits(encoding));
}

/* Half precision has the same opcodes for these, in a map of its own. */
static struct instruction basic_arithmetic(const struct encoding *encoding)
{
    switch (encoding->opcode) {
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
    default:
        return plain;
    }
}

static struct instruction in_0f_map(const struct encoding *encoding)
{
    switch (encoding->opcode) {
    case 0x80 ... 0x8f:
        return jcc(encoding->opcode);
    case 0x7c ... 0x7d: /* hadd, hsub */
    case 0xd0:          /* addsub */
        return floating(ADD, encoding->prefix == PREFIX_66 ? DOUBLE : SINGLE,
                        vector_bits(encoding));
    case 0xa3: /* bt, bts, btr, btc: Valgrind takes a register through the stack */
    case 0xab:
    case 0xb3:
    case 0xbb:
        return (struct instruction){.never_loads = has_only_registers(encoding),
                                    .never_stores = has_only_registers(encoding)};
    case 0xf7: /* maskmov: Valgrind blends the bytes with what was there */
        return (struct instruction){.never_loads = true, .is_non_temporal = true};
    case 0x2b: /* movntps, movntpd */
    case 0xc3: /* movnti */
    case 0xe7: /* movntq, movntdq */
        return (struct instruction){.is_non_temporal = true};
    default:
        return basic_arithmetic(encoding);
    }
}

/* A product of complex numbers takes four multiplies and two adds, and adding it two more. */
static struct instruction complex_product(enum arithmetic arithmetic, unsigned bits)
{
    struct instruction product = floating(arithmetic, HALF, bits);

    product.operations = (arithmetic == FMA ? 8 : 6) * (bits == 0 ? 1 : bits / 32);
    return product;
}

/* vdpbf16ps adds two products to each lane, in single precision. */
static struct instruction bfloat_dot_product(unsigned bits)
{
    struct instruction dot = floating(DOT_PRODUCT, SINGLE, bits);

    dot.operations *= 4;
    return dot;
}

/* And in the map 6, which is its like for half precision. Odd opcodes are mostly scalar. */
static struct instruction in_0f38_map(const struct encoding *encoding)
{
    const bool is_half = encoding->map == MAP_6;
    const enum precision precision = is_half ? HALF : encoding->is_wide ? DOUBLE : SINGLE;
    const unsigned bits = encoding->opcode % 2 != 0 ? 0 : vector_bits(encoding);

    switch (encoding->opcode) {
    case 0x4c ... 0x4f:
        return floating(RECIPROCAL, precision, bits);
    case 0x52:
        return encoding->prefix == PREFIX_F3 ? bfloat_dot_product(bits) : plain;
    case 0x56 ... 0x57:
        return is_half ? complex_product(FMA, bits) : plain;
    case 0xd6 ... 0xd7:
        return is_half ? complex_product(MULTIPLY, bits) : plain;
    case 0x96 ... 0x9f:
    case 0xa6 ... 0xaf:
    case 0xb6 ... 0xbf:
        return floating(FMA, precision, encoding->opcode % 16 == 7 ? vector_bits(encoding) : bits);
    default:
        return plain;
    }
}

static struct instruction in_0f3a_map(const struct encoding *encoding)
{
    const enum precision precision = encoding->opcode & 1 ? DOUBLE : SINGLE;
    struct instruction dot = floating(DOT_PRODUCT, precision, vector_bits(encoding));

    switch (encoding->opcode) {
    case 0x40 ... 0x41: /* each 128 bits take a multiply a lane, and one add fewer */
        dot.operations = 2 * dot.operations - vector_bits(encoding) / 128;
        return dot;
    case 0x68 ... 0x6f: /* FMA4 */
    case 0x78 ... 0x7f:
        return floating(FMA, precision, encoding->opcode & 2 ? 0 : vector_bits(encoding));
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
    case MAP_5:
        return basic_arithmetic(&encoding);
    case MAP_0F38:
    case MAP_6:
        return encoding.scheme == LEGACY ? plain : in_0f38_map(&encoding);
    case MAP_0F3A:
        return encoding.scheme == EVEX ? plain : in_0f3a_map(&encoding);
    }
    return plain;
}
