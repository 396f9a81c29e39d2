// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/features.h"

#include <cpuid.h>
#include <stdint.h>

/* The bits of XCR0 by which the kernel says that it saves those registers. */
#define YMM_STATE 0x06
#define ZMM_STATE 0xe6

enum word {
    EAX,
    EBX,
    ECX,
    EDX
};

static const struct source {
    const char *name, *option;
    unsigned leaf, subleaf;
    enum word word;
    uint32_t bits;
} sources[FEATURES] = {
    [AVX2] = {"AVX2", "avx2", 7, 0, EBX, 1U << 5},
    [AVX512] = {"AVX-512", "avx512f", 7, 0, EBX, 3U << 16 | 1U << 28 | 3U << 30},
    [FMA3] = {"FMA", "fma", 1, 0, ECX, 1U << 12},
    [F16C] = {"F16C", "f16c", 1, 0, ECX, 1U << 29},
    [AES] = {"AES", "aes", 1, 0, ECX, 1U << 25},
    [PCLMUL] = {"PCLMULQDQ", "pclmul", 1, 0, ECX, 1U << 1},
    [VAES] = {"VAES", "vaes", 7, 0, ECX, 1U << 9},
    [VPCLMUL] = {"VPCLMULQDQ", "vpclmulqdq", 7, 0, ECX, 1U << 10},
    [GFNI] = {"GFNI", "gfni", 7, 0, ECX, 1U << 8},
    [SHA] = {"SHA", "sha", 7, 0, EBX, 1U << 29},
    [SSE4A] = {"SSE4a", "sse4a", 0x80000001, 0, ECX, 1U << 6},
    [RDPID] = {"RDPID", "rdpid", 7, 0, ECX, 1U << 22},
    [AVX_VNNI] = {"AVX-VNNI", "avxvnni", 7, 1, EAX, 1U << 4},
    [IFMA] = {"AVX-512 IFMA", "avx512ifma", 7, 0, EBX, 1U << 21},
    [VBMI] = {"AVX-512 VBMI", "avx512vbmi", 7, 0, ECX, 1U << 1},
    [VBMI2] = {"AVX-512 VBMI2", "avx512vbmi2", 7, 0, ECX, 1U << 6},
    [VNNI] = {"AVX-512 VNNI", "avx512vnni", 7, 0, ECX, 1U << 11},
    [BITALG] = {"AVX-512 BITALG", "avx512bitalg", 7, 0, ECX, 1U << 12},
    [VPOPCNT] = {"AVX-512 VPOPCNTDQ", "avx512vpopcntdq", 7, 0, ECX, 1U << 14},
    [BF16] = {"AVX-512 BF16", "avx512bf16", 7, 1, EAX, 1U << 5},
    [FP16] = {"AVX-512 FP16", "avx512fp16", 7, 0, EDX, 1U << 23},
};

static bool cpu_has(const struct source *source)
{
    unsigned words[4];

    return __get_cpuid_count(source->leaf, source->subleaf, &words[EAX], &words[EBX], &words[ECX],
                             &words[EDX]) &&
           (words[source->word] & source->bits) == source->bits;
}

static bool kernel_saves(unsigned state)
{
    static const struct source xgetbv = {.leaf = 1, .word = ECX, .bits = bit_OSXSAVE};
    unsigned low = 0, high;

    if (cpu_has(&xgetbv))
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (low & state) == state;
}

/* CPUID is slow in a virtual machine, so each question is asked once. */
bool host_has(enum feature feature)
{
    static bool is_known[FEATURES], answers[FEATURES];

    if (!is_known[feature])
        answers[feature] =
            cpu_has(&sources[feature]) &&
            (feature > AVX512 || kernel_saves(feature == AVX512 ? ZMM_STATE : YMM_STATE));
    is_known[feature] = true;
    return answers[feature];
}

const char *name_of_feature(enum feature feature)
{
    return sources[feature].name;
}

const char *option_of_feature(enum feature feature)
{
    return sources[feature].option;
}
