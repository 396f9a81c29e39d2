#include "ctests/differential/encodings_x86_64.h"

#include <fnmatch.h>
#include <string.h>

#include "ctests/differential/random.h"
#include "ctests/differential/trial_x86_64.h"

#define MOST_FORMS 8192
#define HAS_SIB 4
#define HAS_NO_BASE 5

struct fields {
    unsigned reg, second, base, index, scale, mod, rm;
    unsigned length, mask, zeroes, broadcasts, immediate;
    int32_t displacement;
    bool has_short_address, uses_gs, prefers_short_vex;
};

/* Those with which compilers make vector code. */
static bool is_tested(ZydisISAExt extension)
{
    static const ZydisISAExt tested[] = {
        ZYDIS_ISA_EXT_SSE,       ZYDIS_ISA_EXT_SSE2,       ZYDIS_ISA_EXT_SSE3,
        ZYDIS_ISA_EXT_SSSE3,     ZYDIS_ISA_EXT_SSE4,       ZYDIS_ISA_EXT_AES,
        ZYDIS_ISA_EXT_AVX,       ZYDIS_ISA_EXT_AVX2,       ZYDIS_ISA_EXT_AVX2GATHER,
        ZYDIS_ISA_EXT_AVXAES,    ZYDIS_ISA_EXT_F16C,       ZYDIS_ISA_EXT_FMA,
        ZYDIS_ISA_EXT_AVX_VNNI,  ZYDIS_ISA_EXT_AVX512EVEX, ZYDIS_ISA_EXT_AVX512VEX,
        ZYDIS_ISA_EXT_GFNI,      ZYDIS_ISA_EXT_VAES,       ZYDIS_ISA_EXT_VPCLMULQDQ,
        ZYDIS_ISA_EXT_PCLMULQDQ, ZYDIS_ISA_EXT_SHA,        ZYDIS_ISA_EXT_SSE4A};

    /* The mask instructions. A trial for AVX2 does not set their registers. */
    if (extension == ZYDIS_ISA_EXT_AVX512VEX && !uses_avx512)
        return false;
    for (size_t i = 0; i < sizeof tested / sizeof *tested; i++)
        if (tested[i] == extension)
            return true;
    return false;
}

static bool is_vector_instruction(const struct instruction *instruction)
{
    const ZydisMnemonic mnemonic = instruction->facts.mnemonic;
    bool has_vector = mnemonic == ZYDIS_MNEMONIC_VZEROUPPER || mnemonic == ZYDIS_MNEMONIC_VZEROALL;

    for (int i = 0; i < instruction->facts.operand_count_visible; i++) {
        if (instruction->operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        const ZydisRegisterClass class = ZydisRegisterGetClass(instruction->operands[i].reg.value);

        if (class == ZYDIS_REGCLASS_MMX)
            return false;
        has_vector |= class == ZYDIS_REGCLASS_XMM || class == ZYDIS_REGCLASS_YMM ||
                      class == ZYDIS_REGCLASS_ZMM || class == ZYDIS_REGCLASS_MASK;
    }
    return has_vector;
}

static uint8_t *put_prefixes(uint8_t *next, const struct form *form, const struct fields *fields)
{
    const unsigned r = fields->reg >> 3 & 1, b = fields->base >> 3 & 1;
    const bool is_high_register = form->scheme == EVEX && !form->has_memory;
    const unsigned x = (is_high_register ? fields->base >> 4 : fields->index >> 3) & 1;
    const unsigned inverted = (~(r << 2 | x << 1 | b) & 7) << 5;
    const unsigned tail = (~fields->second & 15) << 3 | form->prefix;

    if (fields->uses_gs)
        *next++ = 0x65;
    if (fields->has_short_address)
        *next++ = 0x67;
    if (form->scheme == EVEX) {
        *next++ = 0x62;
        *next++ = inverted | (~fields->reg & 16) | form->map;
        *next++ = form->is_wide << 7 | tail | 4;
        *next++ = fields->zeroes << 7 | fields->length << 5 | fields->broadcasts << 4 |
                  (~fields->second & 16) >> 1 | fields->mask;
    } else if (form->scheme == LEGACY) {
        if (form->prefix != 0)
            *next++ = (const uint8_t[]){0, 0x66, 0xf3, 0xf2}[form->prefix];
        if (form->is_wide || r || x || b)
            *next++ = 0x40 | form->is_wide << 3 | r << 2 | x << 1 | b;
        *next++ = 0x0f;
        if (form->map > 1)
            *next++ = form->map == 2 ? 0x38 : 0x3a;
    } else if (fields->prefers_short_vex && form->map == 1 && !form->is_wide) {
        *next++ = 0xc5;
        *next++ = !r << 7 | (fields->length & 1) << 2 | tail;
    } else {
        *next++ = 0xc4;
        *next++ = inverted | form->map;
        *next++ = form->is_wide << 7 | (fields->length & 1) << 2 | tail;
    }
    return next;
}

static bool encode(const struct form *form, const struct fields *fields,
                   struct instruction *instruction)
{
    const unsigned mod = form->has_memory ? fields->mod : 3;
    const bool has_sib = form->has_memory && fields->rm == HAS_SIB;
    const unsigned base = has_sib ? fields->base & 7 : fields->rm;
    uint8_t *next = put_prefixes(instruction->bytes, form, fields);
    ZydisDecoderContext context;
    ZydisDecoder decoder;

    *next++ = form->opcode;
    *next++ = mod << 6 | (fields->reg & 7) << 3 | fields->rm;
    if (has_sib)
        *next++ = fields->scale << 6 | (fields->index & 7) << 3 | base;
    if (mod == 1)
        *next++ = fields->displacement / 16;
    else if (mod == 2 || (mod == 0 && base == HAS_NO_BASE))
        next = mempcpy(next, &fields->displacement, sizeof fields->displacement);
    *next++ = fields->immediate;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &context, instruction->bytes,
                                                      next - instruction->bytes,
                                                      &instruction->facts)) &&
           is_tested(instruction->facts.meta.isa_ext) &&
           ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, &instruction->facts,
                                                   instruction->operands,
                                                   ZYDIS_MAX_OPERAND_COUNT)) &&
           is_vector_instruction(instruction);
}

/* CPUs ignore EVEX's fifth bit of a general register's number. Bochs 2.7 does not. */
static bool names_absent_register(const struct form *form, const struct instruction *instruction)
{
    for (int i = 0; i < instruction->facts.operand_count_visible && form->scheme == EVEX; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM &&
            operand->reg.value <= ZYDIS_REGISTER_R15)
            return !(instruction->bytes[instruction->facts.raw.evex.offset + 1] & 0x40);
    }
    return false;
}

bool is_named(const struct instruction *instruction, const char *pattern)
{
    return fnmatch(pattern, ZydisMnemonicGetString(instruction->facts.mnemonic), FNM_EXTMATCH) == 0;
}

/* Valgrind refuses spellings of SSE that assemblers do not write: a needless REX.W, reserved bits
 * of an immediate, a move between registers by the opcode of a store. */
static bool is_usual(const struct form *form, const struct instruction *instruction)
{
    const uint64_t immediate = instruction->facts.raw.imm[0].value.u;
    const bool stores = form->opcode == 0x11 || form->opcode == 0x7f || form->opcode == 0xd6;

    /* The simulator refuses these, which only x32 programs have. */
    if (instruction->facts.address_width == 32 && is_named(instruction, "*@(gather|scatter)*"))
        return false;
    if (form->scheme != LEGACY)
        return !names_absent_register(form, instruction);
    if (form->is_wide && !is_named(instruction, "@(cvt*si*|movq|pextrq|pinsrq)"))
        return false;
    if (immediate >= 8 && is_named(instruction, immediate >= 16 ? "@(cmp|round)*" : "cmp*"))
        return false;
    return form->has_memory || !stores;
}

/* These operands suit every form, gathers and the groups of shifts included. */
static bool exists(const struct form *form)
{
    struct instruction instruction;

    for (unsigned variant = 0; variant < (form->scheme == EVEX ? 4 : form->scheme + 1); variant++) {
        const struct fields fields = {.reg = 2,
                                      .rm = HAS_SIB,
                                      .index = 1,
                                      .length = (variant & 1) * form->scheme,
                                      .mask = variant >> 1};

        if (encode(form, &fields, &instruction))
            return is_usual(form, &instruction);
    }
    return false;
}

unsigned list_forms(enum scheme last, const struct form **forms)
{
    static struct form found[MOST_FORMS];
    unsigned count = 0;

    for (enum scheme scheme = LEGACY; scheme <= last; scheme++)
        for (unsigned map = 1; map <= (scheme == EVEX ? 6 : 3); map++)
            for (unsigned bits = 0; bits < 1 << 12 && count < MOST_FORMS; bits++) {
                found[count] = (struct form){.scheme = scheme,
                                             .map = map,
                                             .opcode = bits >> 4,
                                             .prefix = bits >> 2 & 3,
                                             .is_wide = bits >> 1 & 1,
                                             .has_memory = bits & 1};
                count += exists(&found[count]);
            }
    *forms = found;
    return count;
}

static bool one_in(uint64_t *seed, unsigned odds)
{
    return random_below(seed, odds) == 0;
}

/* Half are from a few, so that an instruction often uses the result of the one before. */
static unsigned random_register(uint64_t *seed)
{
    return random_below(seed, one_in(seed, 2) ? 4 : 32);
}

bool random_instruction(uint64_t *seed, const struct form *form, uintptr_t address,
                        struct instruction *instruction)
{
    struct fields fields = {0};

    fields.reg = random_register(seed);
    fields.second = one_in(seed, 4) ? 0 : random_register(seed);
    fields.base = random_register(seed);
    fields.index = random_register(seed);
    fields.scale = random_below(seed, 4);
    fields.mod = random_below(seed, 3);
    fields.rm = form->has_memory && one_in(seed, 2) ? HAS_SIB : fields.base & 7;
    fields.length = random_below(seed, 4);
    fields.mask = one_in(seed, 3) ? 0 : random_below(seed, one_in(seed, 2) ? 3 : 8);
    fields.zeroes = one_in(seed, 3);
    fields.broadcasts = one_in(seed, 3);
    fields.immediate = random_below(seed, one_in(seed, 2) ? 32 : 256);
    fields.displacement = ((int)random_below(seed, 32) - 16) * 16;
    fields.has_short_address = form->has_memory && one_in(seed, 32);
    fields.uses_gs = form->has_memory && one_in(seed, 32);
    fields.prefers_short_vex = one_in(seed, 2);

    if (fields.mod == 0 && (fields.base & 7) == HAS_NO_BASE) {
        fields.displacement += ARENA + ARENA_SIZE / 2;
        if (fields.rm != HAS_SIB)
            fields.displacement -= (int32_t)address + 8 + (int)random_below(seed, 3);
        /* Zydis 4.0 would take r13d for the base. */
        fields.has_short_address &= fields.rm != HAS_SIB;
    }
    return encode(form, &fields, instruction) && is_usual(form, instruction);
}
