#include "ctests/differential/expected_x86_64.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

struct step {
    const ZydisDecodedInstruction *facts;
    const ZydisDecodedOperand *operands;
    const struct registers *registers;
    const char *name;
    uintptr_t end;
};

static bool is_called(const struct step *step, const char *pattern)
{
    return fnmatch(pattern, step->name + (*step->name == 'v'), FNM_EXTMATCH) == 0;
}

static uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static int64_t signed_lane(const struct step *step, ZydisRegister vector, size_t lane, size_t size)
{
    const unsigned spare = 64 - 8 * size;
    uint64_t value = 0;

    memcpy(&value, step->registers->vectors[ZydisRegisterGetId(vector)] + lane * size, size);
    return (int64_t)(value << spare) >> spare;
}

static uint64_t opmask(const struct step *step)
{
    const ZydisRegister mask = step->facts->avx.mask.reg;

    return mask > ZYDIS_REGISTER_K0 ? step->registers->masks[mask - ZYDIS_REGISTER_K0] : UINT64_MAX;
}

/* AVX2 takes a mask from the signs of a vector's lanes. */
static uint64_t enabled_lanes(const struct step *step, unsigned lanes, unsigned size)
{
    const int mask_operand = is_called(step, "*gather*") ? 2 : 1;
    uint64_t mask = 0;

    if (step->facts->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
        !is_called(step, "*@(gather|maskmov)*"))
        return opmask(step) & low_bits(lanes);
    for (unsigned lane = 0; lane < lanes; lane++)
        if (signed_lane(step, step->operands[mask_operand].reg.value, lane, size) < 0)
            mask |= UINT64_C(1) << lane;
    return mask;
}

static long long operations(const struct step *step, unsigned size)
{
    const unsigned lanes = is_called(step, "*s[sd]") ? 1 : step->operands[0].size / 8 / size;
    const long long enabled = __builtin_popcountll(opmask(step) & low_bits(lanes));

    if (is_called(step, "@(?(h)add|?(h)sub|addsub|mul|div|sqrt|@(rcp|rsqrt)?(14|28))[ps][sd]"))
        return enabled;
    if (is_called(step, "f?(n)m@(add|sub)*[ps][sd]"))
        return 2 * enabled;
    if (is_called(step, "dpbf16ps"))
        return 4 * enabled;
    /* Each 128 bits take a multiply a lane, and one add fewer. */
    return is_called(step, "dpp[sd]") ? 2 * enabled - lanes * size / 16 : 0;
}

static uint64_t general(const struct step *step, ZydisRegister name)
{
    if (name == ZYDIS_REGISTER_NONE)
        return 0;
    if (name == ZYDIS_REGISTER_RIP || name == ZYDIS_REGISTER_EIP)
        return step->end;
    return step->registers->general[ZydisRegisterGetId(name)];
}

static uint64_t address_with(const struct step *step, const ZydisDecodedOperandMem *memory,
                             uint64_t index)
{
    const uint64_t sum = general(step, memory->base) + index * memory->scale + memory->disp.value;

    return (sum & low_bits(step->facts->address_width)) +
           (memory->segment == ZYDIS_REGISTER_GS ? GS_BASE : 0);
}

static bool add_lines(uint64_t *lines, uint64_t address, unsigned size)
{
    const uint64_t offset = address - ARENA;

    if (offset > (uint64_t)ARENA_SIZE - size)
        return false;
    *lines |= UINT64_C(1) << offset / LINE | UINT64_C(1) << (offset + size - 1) / LINE;
    return true;
}

static bool add_scattered_lines(uint64_t *lines, const struct step *step,
                                const ZydisDecodedOperand *operand)
{
    const unsigned index_size = is_called(step, "*@(gather|scatter)q*") ? 8 : 4;
    const unsigned size = operand->size / 8;
    const unsigned lanes =
        step->facts->avx.vector_length / 8 / (size > index_size ? size : index_size);
    const uint64_t enabled = enabled_lanes(step, lanes, size);

    for (unsigned lane = 0; lane < lanes; lane++) {
        const int64_t index = signed_lane(step, operand->mem.index, lane, index_size);

        if (enabled >> lane & 1 &&
            !add_lines(lines, address_with(step, &operand->mem, index), size))
            return false;
    }
    return true;
}

/* Where lanes change places, as in a permutation, a mask saves no part of a load. */
static bool ignores_mask(const struct step *step, const ZydisDecodedOperand *operand)
{
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        return false;
    switch (step->facts->meta.exception_class) {
    case ZYDIS_EXCEPTION_CLASS_E1NF:
    case ZYDIS_EXCEPTION_CLASS_E2NF:
    case ZYDIS_EXCEPTION_CLASS_E3NF:
    case ZYDIS_EXCEPTION_CLASS_E4NF:
    case ZYDIS_EXCEPTION_CLASS_E5NF:
    case ZYDIS_EXCEPTION_CLASS_E6NF:
    case ZYDIS_EXCEPTION_CLASS_E9NF:
    case ZYDIS_EXCEPTION_CLASS_E10NF:
    case ZYDIS_EXCEPTION_CLASS_E11NF:
        return true;
    default:
        /* Zydis 4.0 has the wrong class for these. */
        return is_called(step, "@(gf2p8affine*|dbpsadbw|cvtne2ps2bf16)");
    }
}

/* The size of the part of the operand that one bit of the mask governs. */
static unsigned size_of_lane(const struct step *step, const ZydisDecodedOperand *operand)
{
    if (is_called(step, "?(p)maskmov@(d|ps)"))
        return 4;
    if (is_called(step, "?(p)maskmov@(q|pd)"))
        return 8;
    if (is_called(step, "maskmovdqu"))
        return 1;
    if (opmask(step) == UINT64_MAX || ignores_mask(step, operand))
        return operand->size / 8;
    return operand->element_size / 8;
}

static bool add_adjacent_lines(uint64_t *lines, const struct step *step,
                               const ZydisDecodedOperand *operand)
{
    const uint64_t start = address_with(step, &operand->mem, general(step, operand->mem.index));
    const unsigned size = size_of_lane(step, operand), lanes = operand->size / 8 / size;
    uint64_t enabled = ignores_mask(step, operand) ? 1 : enabled_lanes(step, lanes, size);

    if (is_called(step, "*@(compress|expand)*") && opmask(step) != UINT64_MAX)
        enabled = low_bits(__builtin_popcountll(enabled));
    if (step->facts->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID) {
        static const unsigned uses[] = {0, 2, 4, 8, 16, 32, 64, 4, 8, 16, 8, 16, 16};

        for (unsigned lane = 0; lane < uses[step->facts->avx.broadcast.mode]; lane++)
            enabled |= (opmask(step) >> lane & 1) << lane % lanes;
    }
    for (unsigned lane = 0; lane < lanes; lane++)
        if (enabled >> lane & 1 && !add_lines(lines, start + (uint64_t)lane * size, size))
            return false;
    return true;
}

static void add_access(struct bound *bound, const ZydisDecodedOperand *operand, uint64_t lines)
{
    const bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;

    bound->counts[writes ? STORES : LOADS]++;
    bound->touched |= lines;
    bound->written |= writes ? lines : 0;
}

static bool expect_access(struct expectation *expectation, const struct step *step,
                          const ZydisDecodedOperand *operand)
{
    uint64_t lines = 0;

    if (!(operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB ? add_scattered_lines
                                                     : add_adjacent_lines)(&lines, step, operand))
        return false;
    add_access(&expectation->most, operand, lines);
    if (lines != 0)
        add_access(&expectation->least, operand, lines);
    expectation->has_unknown_lines |= is_called(step, "@(movnt@([ps]?|dq)|maskmovdqu)");
    return true;
}

bool expect_instruction(struct expectation *expectation, const struct instruction *instruction,
                        uintptr_t address, const struct registers *registers)
{
    const struct step step = {.facts = &instruction->facts,
                              .operands = instruction->operands,
                              .registers = registers,
                              .name = ZydisMnemonicGetString(instruction->facts.mnemonic),
                              .end = address + instruction->facts.length};

    for (int i = 0; i < step.facts->operand_count; i++)
        if (step.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            !expect_access(expectation, &step, &step.operands[i]))
            return false;

    const bool is_double = is_called(&step, "*d");
    const enum count precision = is_double ? DOUBLE_OPERATIONS : SINGLE_OPERATIONS;
    const long long count = operations(&step, is_double ? 8 : 4);

    expectation->least.counts[INSTRUCTIONS]++;
    expectation->most.counts[INSTRUCTIONS]++;
    expectation->least.counts[precision] += count;
    expectation->most.counts[precision] += count;
    return true;
}

void expect_turns(struct expectation *expectation, unsigned turns, unsigned more_instructions)
{
    expectation->least.counts[INSTRUCTIONS] += more_instructions;
    expectation->most.counts[INSTRUCTIONS] += more_instructions;
    for (enum count count = 0; count < COUNTS; count++) {
        expectation->least.counts[count] *= turns;
        expectation->most.counts[count] *= turns;
    }
    expectation->has_unknown_lines = true;
}

static void write_bound(const struct bound *bound, long long *counts)
{
    memcpy(counts, bound->counts, sizeof bound->counts);
    counts[BYTES_FETCHED] = (long long)LINE * __builtin_popcountll(bound->touched);
    counts[BYTES_DIRTIED] = (long long)LINE * __builtin_popcountll(bound->written);
}

void write_expectation(const struct expectation *expectation, struct trial *trial)
{
    write_bound(&expectation->least, trial->least);
    write_bound(&expectation->most, trial->most);
    for (enum count count = BYTES_FETCHED; count < COUNTS && expectation->has_unknown_lines;
         count++)
        trial->least[count] = 0, trial->most[count] = LLONG_MAX;
}
