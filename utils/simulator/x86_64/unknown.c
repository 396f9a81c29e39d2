// SPDX-License-Identifier: GPL-2.0-or-later
/* Names an instruction that neither Valgrind nor a stub can run. */
#include "utils/simulator/decode.h"
#include "utils/simulator/valgrind.h"
#include "utils/simulator/x86_64/vector.h"

#define ANY_BYTE (-1)

static const struct refusal {
    enum scheme scheme;
    enum map map;
    uint8_t first_opcode, last_opcode;
    int modrm;
    const char *name, *option;
} refusals[] = {
    {LEGACY, MAP_0F, 0x01, 0x01, 0xe8, "serialize", "serialize"},
    {LEGACY, MAP_0F38, 0xf8, 0xf8, ANY_BYTE, "movdir64b or enqcmd", "movdir64b -mno-enqcmd"},
    {LEGACY, MAP_0F38, 0xf9, 0xf9, ANY_BYTE, "movdiri", "movdiri"},
    {VEX, MAP_0F38, 0x49, 0x4b, ANY_BYTE, "one of AMX's tile instructions", "amx-tile"},
    {VEX, MAP_0F38, 0x5c, 0x5f, ANY_BYTE, "one of AMX's tile products", "amx-tile"},
    {EVEX, MAP_0F38, 0x68, 0x68, ANY_BYTE, "vp2intersect", "avx512vp2intersect"},
};

static bool is_refused_by(const struct refusal *refusal, const struct encoding *encoding)
{
    return refusal->scheme == encoding->scheme && refusal->map == encoding->map &&
           encoding->opcode >= refusal->first_opcode && encoding->opcode <= refusal->last_opcode &&
           (refusal->modrm == ANY_BYTE || refusal->modrm == *encoding->modrm);
}

static char text[256];

static const char *explain_vector(const struct vector_instruction *vector)
{
    static const char lacking[] =
        "it is %s, and this CPU lacks %s; fix: build with -mno-%s, or use a CPU that has it";
    const enum feature feature = missing_feature(vector);
    char name[LONGEST_NAME];

    name_vector(vector, name);
    if (feature != FEATURES)
        VG_(sprintf)(text, lacking, name, name_of_feature(feature), option_of_feature(feature));
    else
        VG_(sprintf)(text, "it is %s with 32-bit addresses; fix: give it a 64-bit base", name);
    return text;
}

const char *explain_unknown(const uint8_t *code)
{
    struct vector_instruction vector;
    const struct encoding *encoding = &vector.encoding;

    if (decode_vector(code, &vector))
        return explain_vector(&vector);
    if (encoding->scheme == LEGACY && encoding->map == MAP_0F && encoding->opcode == 0x33)
        return "it is rdpmc, which reads the real PMU; fix: count through pmudirect's libpapi";
    for (unsigned i = 0; i < sizeof refusals / sizeof *refusals; i++)
        if (is_refused_by(&refusals[i], encoding)) {
            VG_(sprintf)
            (text, "it is %s; fix: build with -mno-%s, and without code that asks for it",
             refusals[i].name, refusals[i].option);
            return text;
        }

    char *end = text + VG_(sprintf)(text, "it begins with the bytes");
    for (; code < encoding->modrm; code++)
        end += VG_(sprintf)(end, " %02x", *code);
    VG_(strcpy)
    (end, ", which the simulator does not know; fix: build for an older CPU, as with "
          "-march=x86-64-v3");
    return text;
}
