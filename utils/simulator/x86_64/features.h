// SPDX-License-Identifier: GPL-2.0-or-later
/* The extensions of the host's real CPU. The program sees those of Valgrind's CPUID. */
#ifndef PMUD_SIMULATOR_X86_64_FEATURES_H
#define PMUD_SIMULATOR_X86_64_FEATURES_H

#include <stdbool.h>

enum feature {
    AVX2,
    AVX512, /* F, CD, BW, DQ and VL, which every such CPU but the Xeon Phi has */
    FMA3,
    F16C,
    AES,
    PCLMUL,
    VAES,
    VPCLMUL,
    GFNI,
    SHA,
    SSE4A,
    RDPID,
    AVX_VNNI,
    IFMA,
    VBMI,
    VBMI2,
    VNNI,
    BITALG,
    VPOPCNT,
    BF16,
    FP16,
    FEATURES
};

bool host_has(enum feature feature);
/* Its name and the compiler's option, as "AVX-512" and "avx512f". */
const char *name_of_feature(enum feature feature);
const char *option_of_feature(enum feature feature);

#endif
