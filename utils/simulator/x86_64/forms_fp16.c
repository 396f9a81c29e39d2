// SPDX-License-Identifier: GPL-2.0-or-later
/* The maps 5 and 6, which hold most of AVX-512 FP16. */
#include "utils/simulator/x86_64/forms.h"

// clang-format off
#define ROW(opcode, prefix, operands, size, element, traits, name) \
    {opcode, prefix, EVEX, operands, size, element, (traits) | NEEDS(FP16), name}
#define PH_SH(opcode, packed, name) \
    ROW(opcode, NP, packed, FULL, H, W0, name "ph"), ROW(opcode, PF3, "Vvv", ONE, H, W0, name "sh")
#define PH_THEN_SH(opcode, packed, name) \
    ROW(opcode, P66, packed, FULL, H, W0, name "ph"), \
    ROW((opcode) + 1, P66, "Vvv", ONE, H, W0, name "sh")
#define COMPLEX(opcode, prefix, operands, name) \
    ROW(opcode, prefix, operands, FULL, D, 0, name "ph"), \
    ROW((opcode) + 1, prefix, operands, ONE, D, 0, name "sh")

const struct form forms_5[] = {
    ROW(0x10, PF3, "V-v", ONE, H, W0 | MEM, "vmovsh"),
    ROW(0x10, PF3, "Vvv", ONE, H, W0 | REG, "vmovsh"),
    ROW(0x11, PF3, "v-V", ONE, H, W0 | MEM, "vmovsh"),
    ROW(0x11, PF3, "vvV", ONE, H, W0 | REG, "vmovsh"),
    ROW(0x1d, NP, "Vvv", ONE, D, 0, "vcvtss2sh"),
    ROW(0x1d, P66, "V-v", FULL, D, 0, "vcvtps2phx"),
    ROW(0x2a, PF3, "Vvg", ONE, DQ, 0, "vcvtsi2sh"),
    ROW(0x2c, PF3, "G-v", ONE, H, 0, "vcvttsh2si"),
    ROW(0x2d, PF3, "G-v", ONE, H, 0, "vcvtsh2si"),
    ROW(0x2e, NP, "v-v", ONE, H, W0 | FLAGS, "vucomish"),
    ROW(0x2f, NP, "v-v", ONE, H, W0 | FLAGS, "vcomish"),
    PH_SH(0x51, "V-v", "vsqrt"),
    PH_SH(0x58, "Vvv", "vadd"),
    PH_SH(0x59, "Vvv", "vmul"),
    ROW(0x5a, NP, "V-v", QUARTER, H, W0, "vcvtph2pd"),
    ROW(0x5a, P66, "V-v", FULL, Q, 0, "vcvtpd2ph"),
    ROW(0x5a, PF3, "Vvv", ONE, H, W0, "vcvtsh2sd"),
    ROW(0x5a, PF2, "Vvv", ONE, Q, 0, "vcvtsd2sh"),
    ROW(0x5b, NP, "V-v", FULL, DQ, 0, "vcvt[dq]q2ph"),
    ROW(0x5b, P66, "V-v", HALF_SIZE, H, W0, "vcvtph2dq"),
    ROW(0x5b, PF3, "V-v", HALF_SIZE, H, W0, "vcvttph2dq"),
    PH_SH(0x5c, "Vvv", "vsub"),
    PH_SH(0x5d, "Vvv", "vmin"),
    PH_SH(0x5e, "Vvv", "vdiv"),
    PH_SH(0x5f, "Vvv", "vmax"),
    ROW(0x6e, P66, "V-g", ONE, H, 0, "vmovw"),
    ROW(0x78, NP, "V-v", HALF_SIZE, H, W0, "vcvttph2udq"),
    ROW(0x78, P66, "V-v", QUARTER, H, W0, "vcvttph2uqq"),
    ROW(0x78, PF3, "G-v", ONE, H, 0, "vcvttsh2usi"),
    ROW(0x79, NP, "V-v", HALF_SIZE, H, W0, "vcvtph2udq"),
    ROW(0x79, P66, "V-v", QUARTER, H, W0, "vcvtph2uqq"),
    ROW(0x79, PF3, "G-v", ONE, H, 0, "vcvtsh2usi"),
    ROW(0x7a, P66, "V-v", QUARTER, H, W0, "vcvttph2qq"),
    ROW(0x7a, PF2, "V-v", FULL, DQ, 0, "vcvtu[dq]q2ph"),
    ROW(0x7b, P66, "V-v", QUARTER, H, W0, "vcvtph2qq"),
    ROW(0x7b, PF3, "Vvg", ONE, DQ, 0, "vcvtusi2sh"),
    ROW(0x7c, NP, "V-v", FULL, H, W0, "vcvttph2uw"),
    ROW(0x7c, P66, "V-v", FULL, H, W0, "vcvttph2w"),
    ROW(0x7d, NP, "V-v", FULL, H, W0, "vcvtph2uw"),
    ROW(0x7d, P66, "V-v", FULL, H, W0, "vcvtph2w"),
    ROW(0x7d, PF3, "V-v", FULL, H, W0, "vcvtw2ph"),
    ROW(0x7d, PF2, "V-v", FULL, H, W0, "vcvtuw2ph"),
    ROW(0x7e, P66, "v-G", ONE, H, 0, "vmovw"),
    {0},
};

const struct form forms_6[] = {
    ROW(0x13, NP, "Vvv", ONE, H, W0, "vcvtsh2ss"),
    ROW(0x13, P66, "V-v", HALF_SIZE, H, W0, "vcvtph2psx"),
    PH_THEN_SH(0x2c, "Vvv", "vscalef"),
    PH_THEN_SH(0x42, "V-v", "vgetexp"),
    PH_THEN_SH(0x4c, "V-v", "vrcp"),
    PH_THEN_SH(0x4e, "V-v", "vrsqrt"),
    COMPLEX(0x56, PF3, "Xvv", "vfmaddc"),
    COMPLEX(0x56, PF2, "Xvv", "vfcmaddc"),
    FUSED(EVEX, H, W0 | NEEDS(FP16), "ph", "sh"),
    COMPLEX(0xd6, PF3, "Vvv", "vfmulc"),
    COMPLEX(0xd6, PF2, "Vvv", "vfcmulc"),
    {0},
};
// clang-format on
