// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/turn.h"

#define WITH_IMMEDIATE 0x81
#define WITH_SHORT_IMMEDIATE 0x83
#define TEST 0x85
#define LEA 0x8d
#define INC_OR_DEC 0xff
#define PREFETCH 0x18

/* Of add, or, adc, sbb, and, sub, xor and cmp, in the order of their opcodes. */
static bool needs_no_carry(unsigned operation)
{
    return operation != 2 && operation != 3;
}

static bool is_arithmetic(const struct encoding *encoding)
{
    const unsigned opcode = encoding->opcode;

    if (opcode == WITH_IMMEDIATE || opcode == WITH_SHORT_IMMEDIATE)
        return needs_no_carry(extension(encoding));
    return opcode == TEST ||
           (opcode < 0x40 && opcode % 2 != 0 && opcode % 8 != 7 && needs_no_carry(opcode / 8));
}

static bool is_simple(const struct encoding *encoding)
{
    if (encoding->scheme != LEGACY || encoding->prefix != PREFIX_NONE || encoding->is_reserved)
        return false;
    if (encoding->map != MAP_ONE_BYTE)
        return encoding->map == MAP_0F && encoding->opcode == PREFETCH && extension(encoding) < 4;
    if (encoding->opcode == INC_OR_DEC)
        return extension(encoding) < 2;
    /* The numbers are of movslq, and of mov in each direction. */
    return is_arithmetic(encoding) || encoding->opcode == LEA || encoding->opcode == 0x63 ||
           encoding->opcode == 0x89 || encoding->opcode == 0x8b;
}

static bool only_reads_memory(const struct encoding *encoding)
{
    if (encoding->opcode == WITH_IMMEDIATE || encoding->opcode == WITH_SHORT_IMMEDIATE)
        return extension(encoding) == 7;
    return encoding->opcode % 8 == 3 || encoding->opcode == 0x39 || encoding->opcode == TEST;
}

static bool decode_scalar(struct step *step)
{
    struct vector_instruction *scalar = &step->instruction;
    struct encoding *encoding = &scalar->encoding;

    *scalar = (struct vector_instruction){.encoding = parse(step->code)};
    if (!is_simple(encoding))
        return false;
    step->sets_all_flags = is_arithmetic(encoding);
    if (encoding->opcode < 0x40 && encoding->opcode % 8 == 5) { /* the short form for rax */
        scalar->immediate = encoding->modrm;
        encoding->reg = encoding->opcode / 8;
        encoding->rm = RAX;
        encoding->opcode = WITH_IMMEDIATE;
    } else {
        scalar->immediate = parse_operands(encoding, false, 1);
    }

    const unsigned opcode = encoding->opcode;
    const unsigned immediates = opcode == WITH_IMMEDIATE ? 4 : opcode == WITH_SHORT_IMMEDIATE;

    scalar->end = scalar->immediate + immediates;
    step->reg_is_general = immediates == 0 && opcode != INC_OR_DEC && opcode != PREFETCH;
    step->rm_is_general = !encoding->has_memory;
    step->accesses_memory = encoding->has_memory && opcode != LEA && opcode != PREFETCH;
    return !step->accesses_memory || only_reads_memory(encoding);
}

static bool decode_step(const uint8_t *code, struct step *step)
{
    const struct vector_instruction *vector = &step->instruction;

    *step = (struct step){.code = code};
    if (!decode_vector(code, &step->instruction))
        return decode_scalar(step);
    step->rm_is_general = vector->general_source != NO_REGISTER;
    step->accesses_memory = vector->encoding.has_memory;
    return vector->encoding.scheme != LEGACY && !has_result(vector) &&
           missing_feature(vector) == FEATURES;
}

/* The stub has a stack pointer of its own, so the program's may only be a base. */
static bool has_plain_operands(const struct step *step)
{
    const struct encoding *encoding = &step->instruction.encoding;
    const struct address *address = &encoding->address;

    if (encoding->has_memory &&
        (address->segment != FLAT || address->has_32_bits || address->base == NO_REGISTER))
        return false;
    return !(step->reg_is_general && encoding->reg == RSP) &&
           !(step->rm_is_general && encoding->rm % 16 == RSP);
}

static bool goes_back_to(const uint8_t *start, struct turn *turn)
{
    const uint8_t *code = turn->branch;

    if (code[0] >> 4 == 0x7) {
        turn->condition = code[0] % 16;
        turn->end = code + 2;
        return start - turn->end == (int8_t)code[1];
    }
    if (code[0] != 0x0f || code[1] >> 4 != 0x8)
        return false;
    turn->condition = code[1] % 16;
    turn->end = code + 6;
    return start - turn->end == get_32_bits(code + 2);
}

bool decode_turn(const uint8_t *start, const uint8_t *branch, struct turn *turn)
{
    const uint8_t *code = start;
    bool sets_all_flags = false;

    turn->branch = branch;
    if (!goes_back_to(start, turn))
        return false;
    for (turn->length = 0; code < branch && turn->length < LONGEST_TURN; turn->length++) {
        struct step *step = &turn->steps[turn->length];

        if (!decode_step(code, step) || !has_plain_operands(step))
            return false;
        sets_all_flags |= step->sets_all_flags;
        code = step->instruction.end;
    }
    return code == branch && sets_all_flags;
}
