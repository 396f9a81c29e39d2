// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/encoding.h"

#define MOST_PREFIXES 14
#define LOCK 0xf0
#define SHORT_VEX 0xc5
#define LONG_VEX 0xc4
#define EVEX_ESCAPE 0x62

static unsigned bit(unsigned value, unsigned number)
{
    return value >> number & 1;
}

static bool take_legacy_prefix(struct encoding *encoding, uint8_t byte)
{
    if (byte == 0xf2 || byte == 0xf3)
        encoding->prefix = byte == 0xf2 ? PREFIX_F2 : PREFIX_F3;
    else if (byte == 0x66)
        encoding->prefix = encoding->prefix == PREFIX_NONE ? PREFIX_66 : encoding->prefix;
    else if (byte == 0x64 || byte == 0x65)
        encoding->address.segment = byte == 0x64 ? FS : GS;
    else if (byte == 0x67)
        encoding->address.has_32_bits = true;
    else if (byte == LOCK)
        encoding->is_reserved = true;
    else
        return (byte & 0xe7) == 0x26; /* the other segments have no effect */
    return true;
}

/* The bits are R, X and B, from the highest down. */
static void extend_registers(struct encoding *encoding, unsigned bits)
{
    encoding->reg = bit(bits, 2) << 3;
    encoding->address.index = bit(bits, 1) << 3;
    encoding->rm = bit(bits, 0) << 3;
}

static const uint8_t *parse_vex(struct encoding *encoding, const uint8_t *code)
{
    const bool is_short = *code++ == SHORT_VEX;

    encoding->scheme = VEX;
    extend_registers(encoding, ~(unsigned)*code >> 5 & (is_short ? 4 : 7));
    encoding->map = is_short ? MAP_0F : *code++ & 0x1f;
    encoding->is_wide = !is_short && bit(*code, 7);
    encoding->vvvv = ~(unsigned)*code >> 3 & 15;
    encoding->length = bit(*code, 2);
    encoding->prefix = *code & 3;
    return code + 1;
}

static const uint8_t *parse_evex(struct encoding *encoding, const uint8_t *code)
{
    const unsigned first = code[1], second = code[2], third = code[3];

    encoding->scheme = EVEX;
    encoding->is_reserved |= bit(first, 3) || !bit(second, 2);
    extend_registers(encoding, ~first >> 5);
    encoding->reg |= bit(~first, 4) << 4;
    encoding->map = first & 7;
    encoding->is_wide = bit(second, 7);
    encoding->vvvv = (~second >> 3 & 15) | bit(~third, 3) << 4;
    encoding->prefix = second & 3;
    encoding->zeroes = bit(third, 7);
    encoding->length = third >> 5 & 3;
    encoding->broadcasts_or_rounds = bit(third, 4);
    encoding->mask = third & 7;
    return code + 4;
}

struct encoding parse(const uint8_t *code)
{
    struct encoding encoding = {.scheme = LEGACY};
    unsigned rex = 0;

    for (unsigned count = 0; count < MOST_PREFIXES; count++, code++)
        if ((*code & 0xf0) == 0x40)
            rex = *code;
        else if (take_legacy_prefix(&encoding, *code))
            rex = 0;
        else
            break;

    if (*code == SHORT_VEX || *code == LONG_VEX || *code == EVEX_ESCAPE) {
        encoding.is_reserved |= rex != 0 || encoding.prefix != PREFIX_NONE;
        code = *code == EVEX_ESCAPE ? parse_evex(&encoding, code) : parse_vex(&encoding, code);
    } else {
        encoding.is_wide = bit(rex, 3);
        extend_registers(&encoding, rex);
        if (*code == 0x0f) {
            encoding.map = code[1] == 0x38 ? MAP_0F38 : code[1] == 0x3a ? MAP_0F3A : MAP_0F;
            code += encoding.map == MAP_0F ? 1 : 2;
        }
    }
    encoding.opcode = code[0];
    encoding.modrm = code + 1;
    return encoding;
}

const uint8_t *parse_operands(struct encoding *encoding, bool has_vector_index, unsigned unit)
{
    struct address *address = &encoding->address;
    const uint8_t *code = encoding->modrm + 1;
    const unsigned mode = *encoding->modrm >> 6, high_index = address->index;
    const bool has_index_byte = (*encoding->modrm & 7) == RSP;

    encoding->reg |= extension(encoding);
    encoding->has_memory = !has_only_registers(encoding);
    if (!encoding->has_memory) {
        encoding->rm |= (*encoding->modrm & 7U) | (encoding->scheme == EVEX ? high_index << 1 : 0);
        return code;
    }
    address->base = encoding->rm | (*(has_index_byte ? code : encoding->modrm) & 7U);
    address->index = NO_REGISTER;
    if (has_index_byte) {
        const unsigned index = high_index | (*code >> 3 & 7U);

        address->scale_bits = *code++ >> 6;
        if (has_vector_index) {
            address->index = index | (encoding->vvvv & 16);
            encoding->vvvv &= 15;
        } else if (index != RSP) {
            address->index = index;
        }
    }
    if (mode == 1) {
        address->displacement = (int8_t)*code * (encoding->scheme == EVEX ? (int)unit : 1);
        return code + 1;
    }
    if (mode == 0 && address->base % 8 != RBP)
        return code;
    if (mode == 0)
        address->base = has_index_byte ? NO_REGISTER : RIP;
    address->displacement = get_32_bits(code);
    return code + 4;
}

static uint8_t *encode_legacy_prefixes(uint8_t *code, const struct encoding *encoding, unsigned rxb)
{
    static const uint8_t prefixes[] = {[PREFIX_66] = 0x66, [PREFIX_F3] = 0xf3, [PREFIX_F2] = 0xf2};

    if (encoding->prefix != PREFIX_NONE)
        *code++ = prefixes[encoding->prefix];
    *code++ = (uint8_t)(0x40 | (unsigned)encoding->is_wide << 3 | rxb);
    if (encoding->map != MAP_ONE_BYTE)
        *code++ = 0x0f;
    if (encoding->map > MAP_0F)
        *code++ = encoding->map == MAP_0F38 ? 0x38 : 0x3a;
    return code;
}

static uint8_t *encode_prefixes(uint8_t *code, const struct encoding *encoding, unsigned rxb,
                                unsigned vvvv)
{
    const unsigned first = ~rxb << 5 | encoding->map;
    const unsigned second = (unsigned)encoding->is_wide << 7 | (~vvvv & 15) << 3 | encoding->prefix;

    if (encoding->scheme == LEGACY)
        return encode_legacy_prefixes(code, encoding, rxb);
    if (encoding->scheme == VEX) {
        *code++ = LONG_VEX;
        *code++ = (uint8_t)first;
        *code++ = (uint8_t)(second | encoding->length << 2);
        return code;
    }
    *code++ = EVEX_ESCAPE;
    *code++ = (uint8_t)(first | bit(~encoding->reg, 4) << 4);
    *code++ = (uint8_t)(second | 4);
    *code++ = (uint8_t)((unsigned)encoding->zeroes << 7 | encoding->length << 5 |
                        (unsigned)encoding->broadcasts_or_rounds << 4 | bit(~vvvv, 4) << 3 |
                        encoding->mask);
    return code;
}

/* A displacement always gets four bytes, which EVEX does not scale. */
uint8_t *encode(uint8_t *code, const struct encoding *encoding)
{
    const struct address *address = &encoding->address;
    const bool has_index = encoding->has_memory && address->index != NO_REGISTER;
    const bool has_index_byte = has_index || (encoding->has_memory && address->base % 8 == RSP);
    const unsigned index = has_index ? address->index : RSP;
    const unsigned rm = encoding->has_memory ? address->base : encoding->rm;
    const unsigned rxb =
        bit(encoding->reg, 3) << 2 | (bit(index, 3) | bit(rm, 4)) << 1 | bit(rm, 3);

    code = encode_prefixes(code, encoding, rxb, encoding->vvvv | (index & 16));
    *code++ = encoding->opcode;
    *code++ = (uint8_t)((encoding->has_memory ? 0x80 : 0xc0) | encoding->reg % 8 << 3 |
                        (has_index_byte ? RSP : rm % 8));
    if (has_index_byte)
        *code++ = (uint8_t)(address->scale_bits << 6 | index % 8 << 3 | rm % 8);
    return encoding->has_memory ? put_32_bits(code, (uint32_t)address->displacement) : code;
}
