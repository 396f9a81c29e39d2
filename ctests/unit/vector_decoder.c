// SPDX-License-Identifier: GPL-2.0-or-later
/* The simulator's decoder of x86 vector instructions, against Zydis over the whole opcode space. */
#include "ctests/harness.h"
#include "utils/simulator/x86_64/features.h"

static unsigned features;

/* The decoder is linked with or without Zydis, and asks this. */
bool host_has(enum feature feature)
{
    return (features >> feature & 1) != 0;
}

#ifndef HAS_ZYDIS
TEST(the_decoder_agrees_with_zydis)
{
    SKIP("it needs x86-64 and libzydis-dev");
}
#else
#include <Zydis/Zydis.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "utils/simulator/decode.h"
#include "utils/simulator/x86_64/vector.h"

#define AGREE(ours, theirs) agree(sample, #ours, (long long)(ours), (long long)(theirs))

struct sample {
    uint8_t code[32];
    ZydisDecodedInstruction facts;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *name, *set;
};

static unsigned compared, disagreements;

static bool matches(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

/* Each mnemonic is reported once. */
static void agree(const struct sample *sample, const char *what, long long ours, long long theirs)
{
    static bool is_reported[ZYDIS_MNEMONIC_MAX_VALUE + 1];

    if (ours == theirs || is_reported[sample->facts.mnemonic])
        return;
    is_reported[sample->facts.mnemonic] = true;
    disagreements++;
    printf("# %s, ", sample->name);
    for (unsigned i = 0; i < sample->facts.length; i++)
        printf("%02x", sample->code[i]);
    printf(": %s is %#llx, not %#llx\n", what, ours, theirs);
}

static bool ask_zydis(struct sample *sample)
{
    ZydisDecoder decoder;

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, sample->code, sizeof sample->code,
                                           &sample->facts, sample->operands)))
        return false;
    sample->name = ZydisMnemonicGetString(sample->facts.mnemonic);
    sample->set = ZydisISASetGetString(sample->facts.meta.isa_set);
    return true;
}

static unsigned number_of(ZydisRegister name)
{
    if (name == ZYDIS_REGISTER_RIP || name == ZYDIS_REGISTER_EIP)
        return RIP;
    return name == ZYDIS_REGISTER_NONE ? NO_REGISTER : (unsigned)ZydisRegisterGetId(name);
}

static const ZydisDecodedOperand *memory_of(const struct sample *sample)
{
    for (unsigned i = 0; i < sample->facts.operand_count; i++)
        if (sample->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return &sample->operands[i];
    return NULL;
}

static void add_operand(struct vector_instruction *theirs, ZydisRegister name, unsigned actions)
{
    const bool reads =
        (actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE));
    const bool writes = (actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    const ZydisRegisterClass class = ZydisRegisterGetClass(name);
    const unsigned number = (unsigned)ZydisRegisterGetId(name) % 32;

    if (class >= ZYDIS_REGCLASS_XMM && class <= ZYDIS_REGCLASS_ZMM) {
        theirs->read.vectors |= (uint32_t)reads << number;
        theirs->written.vectors |= (uint32_t)writes << number;
        if (theirs->width < 16U << (class - ZYDIS_REGCLASS_XMM))
            theirs->width = 16U << (class - ZYDIS_REGCLASS_XMM);
    } else if (class == ZYDIS_REGCLASS_MASK) {
        theirs->read.masks |= (uint8_t)(reads << number);
        theirs->written.masks |= (uint8_t)(writes << number);
    } else if (class >= ZYDIS_REGCLASS_GPR8 && class <= ZYDIS_REGCLASS_GPR64) {
        *(writes ? &theirs->general_target : &theirs->general_source) = number;
    }
}

static struct vector_instruction registers_of(const struct sample *sample)
{
    struct vector_instruction theirs = {.general_source = NO_REGISTER,
                                        .general_target = NO_REGISTER};

    for (unsigned i = 0; i < sample->facts.operand_count; i++) {
        const ZydisDecodedOperand *operand = &sample->operands[i];
        const bool is_no_mask = operand->encoding == ZYDIS_OPERAND_ENCODING_MASK &&
                                operand->reg.value == ZYDIS_REGISTER_K0;

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !is_no_mask)
            add_operand(&theirs, operand->reg.value, operand->actions);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
            add_operand(&theirs, operand->mem.index, ZYDIS_OPERAND_ACTION_READ);
    }
    return theirs;
}

static void compare_registers(const struct sample *sample, const struct vector_instruction *ours)
{
    const struct vector_instruction theirs = registers_of(sample);
    const ZydisAccessedFlags *flags = sample->facts.cpu_flags;
    const bool is_half = strstr(sample->set, "FP16") != NULL;
    /* A target may be loaded for nothing. Zydis has FP16 read the masks that it only writes. */
    const uint32_t spare =
        matches(sample->name, "@(*blendm*|extrq|insertq)") ? ours->written.vectors : 0;

    AGREE(ours->read.vectors | spare, theirs.read.vectors | spare);
    AGREE(ours->written.vectors, theirs.written.vectors);
    AGREE(ours->read.masks | (is_half ? ours->written.masks : 0),
          theirs.read.masks | (is_half ? ours->written.masks : 0));
    AGREE(ours->written.masks, theirs.written.masks);
    AGREE(ours->width >= theirs.width, true);
    AGREE(has_trait(ours, FLAGS), flags != NULL && (flags->modified | flags->set_0) != 0);
    if (has_trait(ours, STRINGS))
        return;
    AGREE(ours->general_source, theirs.general_source);
    AGREE(ours->general_target, theirs.general_target);
}

/* The manuals mark with NF the classes of instructions that read even what is masked out. Zydis
 * lacks the mark for a few. */
static void compare_masking(const struct sample *sample, const struct vector_instruction *ours)
{
    const ZydisExceptionClass class = sample->facts.meta.exception_class;
    const bool reads_all = class == ZYDIS_EXCEPTION_CLASS_E4NF ||
                           class == ZYDIS_EXCEPTION_CLASS_E5NF ||
                           class == ZYDIS_EXCEPTION_CLASS_E6NF ||
                           matches(sample->name, "v@(cvtne2ps2bf16|dbpsadbw|gf2p8affine*)");

    AGREE(has_trait(ours, WHOLE), reads_all && !ours->stores);
    AGREE(has_trait(ours, SPREAD), sample->facts.avx.broadcast.is_static);
    if (!has_trait(ours, WHOLE))
        AGREE(ours->element * 8, memory_of(sample)->element_size);
}

static void compare_memory(const struct sample *sample, const struct vector_instruction *ours)
{
    const ZydisDecodedOperand *theirs = memory_of(sample);
    const struct address *address = &ours->encoding.address;

    AGREE(ours->encoding.has_memory, theirs != NULL);
    if (theirs == NULL)
        return;
    AGREE(ours->size * 8, theirs->size);
    AGREE(ours->stores, (theirs->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0);
    /* Zydis 4.0 takes a 32-bit address with no base to have r13d, and loses its displacement. */
    if (address->base == NO_REGISTER && theirs->mem.base == ZYDIS_REGISTER_R13D)
        return;
    AGREE(address->base, number_of(theirs->mem.base));
    AGREE(address->index, number_of(theirs->mem.index));
    AGREE(address->index == NO_REGISTER ? 0 : 1 << address->scale_bits, theirs->mem.scale);
    AGREE(address->displacement, theirs->mem.disp.value);
    AGREE(address->has_32_bits, sample->facts.address_width == 32);
    AGREE(address->segment == FS, theirs->mem.segment == ZYDIS_REGISTER_FS);
    AGREE(decode(sample->code).is_non_temporal, ours->stores && strstr(sample->name, "movnt"));
    if (ours->encoding.mask != 0)
        compare_masking(sample, ours);
}

/* The mnemonic gives the kind of arithmetic, and the target the number of lanes. */
static void compare_operations(const struct sample *sample, const struct vector_instruction *ours)
{
    static const struct {
        const char *names;
        enum arithmetic arithmetic;
        unsigned for_128_bits_of_singles;
    } kinds[] = {
        {"v?(h)@(add|sub|addsub)[ps][hsd]", ADD, 4},
        {"vmul[ps][hsd]", MULTIPLY, 4},
        {"vdiv[ps][hsd]", DIVIDE, 4},
        {"vsqrt[ps][hsd]", SQUARE_ROOT, 4},
        {"v@(rcp|rsqrt)?(14)[ps][hsd]", RECIPROCAL, 4},
        {"vf?(n)m+(add|sub)[123][123][123][ps][hsd]", FMA, 8},
        {"vf?(c)mulc[ps]h", MULTIPLY, 12},
        {"vf?(c)maddc[ps]h", FMA, 16},
        {"vdpbf16ps", DOT_PRODUCT, 16},
        {"?(v)dpps", DOT_PRODUCT, 7},
        {"?(v)dppd", DOT_PRODUCT, 6},
        {"*", NO_ARITHMETIC, 0},
    };
    static unsigned known[ZYDIS_MNEMONIC_MAX_VALUE + 1];
    const struct instruction counted = decode(sample->code);
    const char *ending = sample->name + strlen(sample->name) - 2;
    const enum precision precision = ending[1] == 'h' ? HALF : ending[1] == 's' ? SINGLE : DOUBLE;
    unsigned *kind = &known[sample->facts.mnemonic];

    while (!matches(sample->name, kinds[*kind].names))
        ++*kind;
    AGREE(counted.arithmetic, kinds[*kind].arithmetic);
    AGREE(counted.branch, NO_BRANCH);
    if (counted.arithmetic == NO_ARITHMETIC)
        return;
    const unsigned lane_bits = ending[-1] == 'c' ? 32 : 16U << precision;
    const unsigned bits = ending[0] == 'p' ? sample->operands[0].size : lane_bits;

    AGREE(counted.precision, precision);
    AGREE(counted.is_vector, ending[0] == 'p');
    AGREE(counted.operations, kinds[*kind].for_128_bits_of_singles * bits / (64U << precision));
    AGREE(ours->lanes, bits / lane_bits);
}

static void compare_features(const struct sample *sample, const struct vector_instruction *ours)
{
    static const char *const sets[FEATURES] = {
        [FMA3] = "FMA",       [F16C] = "F16C",       [AES] = "AVXAES",
        [VAES] = "*VAES*",    [GFNI] = "*GFNI*",     [VPCLMUL] = "*VPCLMULQDQ*",
        [SHA] = "SHA",        [SSE4A] = "SSE4A",     [RDPID] = "RDPID",
        [IFMA] = "*_IFMA_*",  [VBMI] = "*_VBMI_*",   [AVX_VNNI] = "AVX_VNNI",
        [VNNI] = "*2_VNNI_*", [VBMI2] = "*_VBMI2_*", [BITALG] = "*_BITALG_*",
        [BF16] = "*_BF16_*",  [FP16] = "*_FP16_*",   [VPOPCNT] = "*_VPOPCNTDQ_*"};
    const bool is_avx512 = strncmp(sample->set, "AVX512", 6) == 0;
    enum feature needed = is_avx512 ? AVX512 : AVX2;

    features = 1U << AVX2 | 1U << PCLMUL | (is_avx512 ? 1U << AVX512 | 1U << FMA3 | 1U << F16C : 0);
    for (enum feature feature = 0; feature < FEATURES; feature++)
        if (sets[feature] != NULL && fnmatch(sets[feature], sample->set, 0) == 0)
            needed = feature;
    features |= 1U << needed;
    AGREE(missing_feature(ours), FEATURES);
    features &= ~(1U << needed);
    AGREE(missing_feature(ours), needed);
}

/* A stub's copy is the same instruction, with other general registers. */
static void compare_copy(const struct sample *sample, const struct vector_instruction *ours)
{
    const unsigned source = random() % 2 != 0 ? RSI : R10;
    struct sample copy = {0};
    const uint8_t *end = encode_vector(copy.code, ours, source);

    AGREE(ask_zydis(&copy), true);
    AGREE(end - copy.code, copy.facts.length);
    AGREE(copy.facts.mnemonic, sample->facts.mnemonic);
    AGREE(copy.facts.avx.mask.mode, sample->facts.avx.mask.mode);
    AGREE(copy.facts.avx.broadcast.mode, sample->facts.avx.broadcast.mode);
    AGREE(copy.facts.avx.rounding.mode, sample->facts.avx.rounding.mode);
    AGREE(copy.facts.avx.has_sae, sample->facts.avx.has_sae);
    for (unsigned i = 0; i < copy.facts.operand_count_visible; i++) {
        const ZydisDecodedOperand *moved = &copy.operands[i], *original = &sample->operands[i];

        AGREE(moved->type, original->type);
        AGREE(moved->size, original->size);
        if (moved->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            AGREE(moved->imm.value.u, original->imm.value.u);
        } else if (moved->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            AGREE(moved->mem.base, ZYDIS_REGISTER_RAX + source);
            AGREE(moved->mem.index, has_trait(ours, INDEXED) ? original->mem.index : 0);
            AGREE(moved->mem.scale, has_trait(ours, INDEXED) ? original->mem.scale : 0);
            AGREE(moved->mem.disp.value, displaces_in_stub(ours) ? original->mem.disp.value : 0);
        } else if (ZydisRegisterGetClass(moved->reg.value) <= ZYDIS_REGCLASS_GPR64) {
            AGREE(number_of(moved->reg.value),
                  moved->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? RAX : source);
        } else {
            AGREE(moved->reg.value, original->reg.value);
        }
    }
}

static bool belongs_in_a_stub(const struct sample *sample)
{
    if (sample->facts.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        return matches(sample->set, "@(SHA|GFNI|SSE4A|RDPID)") ||
               matches(sample->name, "@(pcmp?str?|dpp?)");
    return !matches(sample->set, "@(BMI?|FMA4|XOP|AMD3DNOW|AMX*|AVX512@(ER|PF|_4|_VP2)*)") &&
           !matches(sample->name, "v@(zero*|??mxcsr|maskmovdqu)");
}

static void compare(struct sample *sample)
{
    struct vector_instruction ours;
    char name[LONGEST_NAME];

    /* Knights Corner's opcodes are illegal on any host, which raises SIGILL in the stub. */
    if (!ask_zydis(sample) || strncmp(sample->set, "KNC", 3) == 0)
        return;
    const bool is_known = decode_vector(sample->code, &ours);

    AGREE(is_known, belongs_in_a_stub(sample));
    if (!is_known)
        return;
    compared++;
    name_vector(&ours, name);
    AGREE(strcmp(name, sample->name), 0);
    AGREE(ours.end - sample->code, sample->facts.length);
    compare_registers(sample, &ours);
    compare_memory(sample, &ours);
    compare_operations(sample, &ours);
    compare_features(sample, &ours);
    compare_copy(sample, &ours);
}

static unsigned random_bits(unsigned bits)
{
    return (unsigned)random() & bits;
}

/* `shape` has the bits W, L'L and b, a bit for memory, and two for the other registers: an unused
 * vvvv must be 0, and a mask register is below 8. The rest is random. */
static uint8_t *put_prefixes(uint8_t *code, enum scheme scheme, unsigned map, unsigned prefix,
                             unsigned shape)
{
    static const uint8_t legacy[] = {0x3e, 0x66, 0xf3, 0xf2};
    const unsigned w = shape & 1, length = shape >> 1 & 3, b = shape >> 3 & 1;
    const unsigned high = shape & 32 ? random_bits(0xf0) : 0xd0 | random_bits(0x20);
    const unsigned vvvv = shape & 64 ? random_bits(shape & 32 ? 31 : 7) : 0;
    const unsigned last = w << 7 | (~vvvv & 15) << 3 | prefix;

    if (random_bits(7) == 0)
        *code++ = random_bits(1) ? 0x64 : 0x67;
    if (scheme == LEGACY) {
        *code++ = legacy[prefix];
        *code++ = (uint8_t)(0x40 | w << 3 | random_bits(7));
        *code++ = 0x0f;
        if (map != MAP_0F)
            *code++ = map == MAP_0F38 ? 0x38 : 0x3a;
    } else if (scheme == VEX && map == MAP_0F && w == 0 && b != 0) {
        *code++ = 0xc5;
        *code++ = (uint8_t)((high & 0x80) | last | length % 2 << 2);
    } else if (scheme == VEX) {
        *code++ = 0xc4;
        *code++ = (uint8_t)((high & 0xe0) | map);
        *code++ = (uint8_t)(last | length % 2 << 2);
    } else {
        *code++ = 0x62;
        *code++ = (uint8_t)(high | map);
        *code++ = (uint8_t)(last | 4);
        *code++ = (uint8_t)((random_bits(1) ? random_bits(0x87) : 0) | length << 5 | b << 4 |
                            (vvvv < 16 ? 8 : 0));
    }
    return code;
}

static void compare_opcode(enum scheme scheme, unsigned map, unsigned prefix, uint8_t opcode)
{
    /* These have several instructions, and the gathers and scatters few legal encodings. */
    const bool needs_more = map == MAP_0F ? opcode / 4 == 0x70 / 4 : (opcode & 0xcc) == 0x80;

    for (unsigned shape = 0; shape < (needs_more ? 2048U : 512U); shape++) {
        struct sample sample;
        uint8_t *code = put_prefixes(sample.code, scheme, map, prefix, shape);

        *code++ = opcode;
        *code++ = (uint8_t)((shape & 16 ? random() % 3 : 3) << 6 | random_bits(0x3f));
        if (random_bits(3) == 0)
            code[-1] = (uint8_t)((code[-1] & ~7) | RSP);
        for (unsigned i = 0; i < 7; i++)
            *code++ = (uint8_t)random();
        compare(&sample);
    }
}

static void compare_scheme(enum scheme scheme, unsigned last_map, unsigned fewest)
{
    for (unsigned map = MAP_0F; map <= last_map; map++)
        for (unsigned prefix = PREFIX_NONE; prefix <= PREFIX_F2; prefix++)
            for (unsigned opcode = 0; opcode < 256; opcode++)
                compare_opcode(scheme, map, prefix, (uint8_t)opcode);
    printf("# %u encodings were compared\n", compared);
    CHECK_EQ(disagreements, 0);
    CHECK(compared >= fewest);
}

TEST(legacy_encodings_agree_with_zydis)
{
    compare_scheme(LEGACY, MAP_0F3A, 1000);
}

TEST(vex_encodings_agree_with_zydis)
{
    compare_scheme(VEX, MAP_0F3A, 50000);
}

TEST(evex_encodings_agree_with_zydis)
{
    compare_scheme(EVEX, MAP_6, 50000);
}
#endif
