// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/forms.h"

// clang-format off
#define PS_PD(opcode, operands, traits, name) \
    {opcode, NP, BOTH, operands, FULL, D, traits, name "ps"}, \
    {opcode, P66, BOTH, operands, FULL, Q, traits, name "pd"}
#define SS_SD(opcode, operands, traits, name) \
    {opcode, PF3, BOTH, operands, ONE, D, traits, name "ss"}, \
    {opcode, PF2, BOTH, operands, ONE, Q, traits, name "sd"}
#define ALL_FOUR(opcode, name) PS_PD(opcode, "Vvv", 0, name), SS_SD(opcode, "Vvv", 0, name)
#define HALF_MOVES(opcode, name) \
    {opcode, NP, BOTH, "Vvv", 8, D, MEM, name "ps"}, \
    {opcode, P66, BOTH, "Vvv", 8, Q, MEM, name "pd"}, \
    {(opcode) + 1, NP, BOTH, "v-V", 8, D, MEM, name "ps"}, \
    {(opcode) + 1, P66, BOTH, "v-V", 8, Q, MEM, name "pd"}
#define INTEGER_MOVES(opcode, operands) \
    {opcode, P66, VEX, operands, FULL, B, 0, "vmovdqa"}, \
    {opcode, PF3, VEX, operands, FULL, B, 0, "vmovdqu"}, \
    {opcode, P66, EVEX, operands, FULL, DQ, 0, "vmovdqa32|vmovdqa64"}, \
    {opcode, PF3, EVEX, operands, FULL, DQ, 0, "vmovdqu32|vmovdqu64"}, \
    {opcode, PF2, EVEX, operands, FULL, BH, 0, "vmovdqu8|vmovdqu16"}
#define INTEGER(opcode, element, traits, name) {opcode, P66, BOTH, "Vvv", FULL, element, traits, name}
#define LOGIC(opcode, name) \
    {opcode, P66, VEX, "Vvv", FULL, B, 0, name}, \
    {opcode, P66, EVEX, "Vvv", FULL, DQ, 0, name "[dq]"}
#define COMPARE(opcode, element, name) \
    {opcode, P66, VEX, "Vvv", FULL, element, 0, name}, \
    {opcode, P66, EVEX, "Kvv", FULL, element, 0, name}
#define SHIFT(opcode, element, name) {opcode, P66, BOTH, "Vvv", 16, element, WHOLE, name}
#define SHIFT_BY_IMM(opcode, number, schemes, element, name) \
    {opcode, P66, schemes, "-Vv", FULL, element, IMM | EXT(number), name}
#define MASKS(opcode, operands, traits, name) \
    {opcode, NP, VEX, operands, ONE, B, REG | (traits), name "[wq]"}, \
    {opcode, P66, VEX, operands, ONE, B, REG | (traits), name "[bd]"}
#define MASK_MOVES(opcode, operands, traits) \
    {opcode, P66, VEX, operands, ONE, B, W0 | (traits), "kmovb"}, \
    {opcode, NP, VEX, operands, ONE, H, W0 | (traits), "kmovw"}, \
    {opcode, P66, VEX, operands, ONE, D, W1 | (traits), "kmovd"}, \
    {opcode, NP, VEX, operands, ONE, Q, W1 | (traits), "kmovq"}
#define GENERAL_MASK_MOVES(opcode, operands) \
    {opcode, P66, VEX, operands, ONE, B, REG | W0, "kmovb"}, \
    {opcode, NP, VEX, operands, ONE, H, REG | W0, "kmovw"}, \
    {opcode, PF2, VEX, operands, ONE, DQ, REG, "kmov[dq]"}

const struct form forms_0f[] = {
    PS_PD(0x10, "V-v", 0, "vmovu"),
    SS_SD(0x10, "V-v", MEM, "vmov"),
    SS_SD(0x10, "Vvv", REG, "vmov"),
    PS_PD(0x11, "v-V", 0, "vmovu"),
    SS_SD(0x11, "v-V", MEM, "vmov"),
    SS_SD(0x11, "vvV", REG, "vmov"),
    HALF_MOVES(0x12, "vmovl"),
    {0x12, NP, BOTH, "Vvv", FULL, D, REG, "vmovhlps"},
    {0x12, PF3, BOTH, "V-v", FULL, D, WHOLE, "vmovsldup"},
    {0x12, PF2, BOTH, "V-v", DUPLICATED, Q, WHOLE, "vmovddup"},
    PS_PD(0x14, "Vvv", WHOLE, "vunpckl"),
    PS_PD(0x15, "Vvv", WHOLE, "vunpckh"),
    HALF_MOVES(0x16, "vmovh"),
    {0x16, NP, BOTH, "Vvv", FULL, D, REG, "vmovlhps"},
    {0x16, PF3, BOTH, "V-v", FULL, D, WHOLE, "vmovshdup"},
    PS_PD(0x28, "V-v", 0, "vmova"),
    PS_PD(0x29, "v-V", 0, "vmova"),
    {0x2a, PF3, BOTH, "Vvg", ONE, DQ, 0, "vcvtsi2ss"},
    {0x2a, PF2, BOTH, "Vvg", ONE, DQ, 0, "vcvtsi2sd"},
    PS_PD(0x2b, "v-V", MEM, "vmovnt"),
    {0x2b, PF3, LEGACY, "v-V", ONE, D, MEM | NEEDS(SSE4A), "movntss"},
    {0x2b, PF2, LEGACY, "v-V", ONE, Q, MEM | NEEDS(SSE4A), "movntsd"},
    {0x2c, PF3, BOTH, "G-v", ONE, D, ANY_W, "vcvttss2si"},
    {0x2c, PF2, BOTH, "G-v", ONE, Q, ANY_W, "vcvttsd2si"},
    {0x2d, PF3, BOTH, "G-v", ONE, D, ANY_W, "vcvtss2si"},
    {0x2d, PF2, BOTH, "G-v", ONE, Q, ANY_W, "vcvtsd2si"},
    {0x2e, NP, BOTH, "v-v", ONE, D, FLAGS, "vucomiss"},
    {0x2e, P66, BOTH, "v-v", ONE, Q, FLAGS, "vucomisd"},
    {0x2f, NP, BOTH, "v-v", ONE, D, FLAGS, "vcomiss"},
    {0x2f, P66, BOTH, "v-v", ONE, Q, FLAGS, "vcomisd"},
    MASKS(0x41, "Kkk", 0, "kand"),
    MASKS(0x42, "Kkk", 0, "kandn"),
    MASKS(0x44, "K-k", 0, "knot"),
    MASKS(0x45, "Kkk", 0, "kor"),
    MASKS(0x46, "Kkk", 0, "kxnor"),
    MASKS(0x47, "Kkk", 0, "kxor"),
    MASKS(0x4a, "Kkk", 0, "kadd"),
    {0x4b, NP, VEX, "Kkk", ONE, B, REG, "kunpckwd|kunpckdq"},
    {0x4b, P66, VEX, "Kkk", ONE, B, REG | W0, "kunpckbw"},
    {0x50, NP, VEX, "G-v", FULL, D, REG, "vmovmskps"},
    {0x50, P66, VEX, "G-v", FULL, Q, REG, "vmovmskpd"},
    PS_PD(0x51, "V-v", 0, "vsqrt"),
    SS_SD(0x51, "Vvv", 0, "vsqrt"),
    {0x52, NP, VEX, "V-v", FULL, D, 0, "vrsqrtps"},
    {0x52, PF3, VEX, "Vvv", ONE, D, 0, "vrsqrtss"},
    {0x53, NP, VEX, "V-v", FULL, D, 0, "vrcpps"},
    {0x53, PF3, VEX, "Vvv", ONE, D, 0, "vrcpss"},
    PS_PD(0x54, "Vvv", 0, "vand"),
    PS_PD(0x55, "Vvv", 0, "vandn"),
    PS_PD(0x56, "Vvv", 0, "vor"),
    PS_PD(0x57, "Vvv", 0, "vxor"),
    ALL_FOUR(0x58, "vadd"),
    ALL_FOUR(0x59, "vmul"),
    {0x5a, NP, BOTH, "V-v", HALF_SIZE, D, 0, "vcvtps2pd"},
    {0x5a, P66, BOTH, "V-v", FULL, Q, 0, "vcvtpd2ps"},
    {0x5a, PF3, BOTH, "Vvv", ONE, D, 0, "vcvtss2sd"},
    {0x5a, PF2, BOTH, "Vvv", ONE, Q, 0, "vcvtsd2ss"},
    {0x5b, NP, BOTH, "V-v", FULL, D, 0, "vcvtdq2ps"},
    {0x5b, NP, EVEX, "V-v", FULL, Q, 0, "vcvtqq2ps"},
    {0x5b, P66, BOTH, "V-v", FULL, D, 0, "vcvtps2dq"},
    {0x5b, PF3, BOTH, "V-v", FULL, D, 0, "vcvttps2dq"},
    ALL_FOUR(0x5c, "vsub"),
    ALL_FOUR(0x5d, "vmin"),
    ALL_FOUR(0x5e, "vdiv"),
    ALL_FOUR(0x5f, "vmax"),
    INTEGER(0x60, B, WHOLE, "vpunpcklbw"),
    INTEGER(0x61, H, WHOLE, "vpunpcklwd"),
    INTEGER(0x62, D, WHOLE, "vpunpckldq"),
    INTEGER(0x63, H, WHOLE, "vpacksswb"),
    COMPARE(0x64, B, "vpcmpgtb"),
    COMPARE(0x65, H, "vpcmpgtw"),
    COMPARE(0x66, D, "vpcmpgtd"),
    INTEGER(0x67, H, WHOLE, "vpackuswb"),
    INTEGER(0x68, B, WHOLE, "vpunpckhbw"),
    INTEGER(0x69, H, WHOLE, "vpunpckhwd"),
    INTEGER(0x6a, D, WHOLE, "vpunpckhdq"),
    INTEGER(0x6b, D, WHOLE, "vpackssdw"),
    INTEGER(0x6c, Q, WHOLE, "vpunpcklqdq"),
    INTEGER(0x6d, Q, WHOLE, "vpunpckhqdq"),
    {0x6e, P66, BOTH, "V-g", ONE, DQ, 0, "vmov[dq]"},
    INTEGER_MOVES(0x6f, "V-v"),
    {0x70, P66, BOTH, "V-v", FULL, D, IMM | WHOLE, "vpshufd"},
    {0x70, PF3, BOTH, "V-v", FULL, H, IMM | WHOLE, "vpshufhw"},
    {0x70, PF2, BOTH, "V-v", FULL, H, IMM | WHOLE, "vpshuflw"},
    SHIFT_BY_IMM(0x71, 2, BOTH, H, "vpsrlw"),
    SHIFT_BY_IMM(0x71, 4, BOTH, H, "vpsraw"),
    SHIFT_BY_IMM(0x71, 6, BOTH, H, "vpsllw"),
    SHIFT_BY_IMM(0x72, 0, EVEX, DQ, "vpror[dq]"),
    SHIFT_BY_IMM(0x72, 1, EVEX, DQ, "vprol[dq]"),
    SHIFT_BY_IMM(0x72, 2, BOTH, D, "vpsrld"),
    SHIFT_BY_IMM(0x72, 4, BOTH, D, "vpsrad"),
    SHIFT_BY_IMM(0x72, 4, EVEX, Q, "vpsraq"),
    SHIFT_BY_IMM(0x72, 6, BOTH, D, "vpslld"),
    SHIFT_BY_IMM(0x73, 2, BOTH, Q, "vpsrlq"),
    SHIFT_BY_IMM(0x73, 3, BOTH, B, "vpsrldq"),
    SHIFT_BY_IMM(0x73, 6, BOTH, Q, "vpsllq"),
    SHIFT_BY_IMM(0x73, 7, BOTH, B, "vpslldq"),
    COMPARE(0x74, B, "vpcmpeqb"),
    COMPARE(0x75, H, "vpcmpeqw"),
    COMPARE(0x76, D, "vpcmpeqd"),
    {0x78, NP, EVEX, "V-v", FULL, DQ, 0, "vcvttps2udq|vcvttpd2udq"},
    {0x78, P66, EVEX, "V-v", HALF_SIZE, D, 0, "vcvttps2uqq"},
    {0x78, P66, EVEX, "V-v", FULL, Q, 0, "vcvttpd2uqq"},
    {0x78, PF3, EVEX, "G-v", ONE, D, ANY_W, "vcvttss2usi"},
    {0x78, PF2, EVEX, "G-v", ONE, Q, ANY_W, "vcvttsd2usi"},
    {0x78, P66, LEGACY, "--X", FULL, Q, REG | IMM2 | EXT(0) | NEEDS(SSE4A), "extrq"},
    {0x78, PF2, LEGACY, "X-v", FULL, Q, REG | IMM2 | NEEDS(SSE4A), "insertq"},
    {0x79, NP, EVEX, "V-v", FULL, DQ, 0, "vcvtps2udq|vcvtpd2udq"},
    {0x79, P66, EVEX, "V-v", HALF_SIZE, D, 0, "vcvtps2uqq"},
    {0x79, P66, EVEX, "V-v", FULL, Q, 0, "vcvtpd2uqq"},
    {0x79, PF3, EVEX, "G-v", ONE, D, ANY_W, "vcvtss2usi"},
    {0x79, PF2, EVEX, "G-v", ONE, Q, ANY_W, "vcvtsd2usi"},
    {0x79, P66, LEGACY, "X-v", FULL, Q, REG | NEEDS(SSE4A), "extrq"},
    {0x79, PF2, LEGACY, "X-v", FULL, Q, REG | NEEDS(SSE4A), "insertq"},
    {0x7a, P66, EVEX, "V-v", HALF_SIZE, D, 0, "vcvttps2qq"},
    {0x7a, P66, EVEX, "V-v", FULL, Q, 0, "vcvttpd2qq"},
    {0x7a, PF3, EVEX, "V-v", HALF_SIZE, D, 0, "vcvtudq2pd"},
    {0x7a, PF3, EVEX, "V-v", FULL, Q, 0, "vcvtuqq2pd"},
    {0x7a, PF2, EVEX, "V-v", FULL, DQ, 0, "vcvtudq2ps|vcvtuqq2ps"},
    {0x7b, P66, EVEX, "V-v", HALF_SIZE, D, 0, "vcvtps2qq"},
    {0x7b, P66, EVEX, "V-v", FULL, Q, 0, "vcvtpd2qq"},
    {0x7b, PF3, EVEX, "Vvg", ONE, DQ, 0, "vcvtusi2ss"},
    {0x7b, PF2, EVEX, "Vvg", ONE, DQ, 0, "vcvtusi2sd"},
    {0x7c, P66, VEX, "Vvv", FULL, Q, 0, "vhaddpd"},
    {0x7c, PF2, VEX, "Vvv", FULL, D, 0, "vhaddps"},
    {0x7d, P66, VEX, "Vvv", FULL, Q, 0, "vhsubpd"},
    {0x7d, PF2, VEX, "Vvv", FULL, D, 0, "vhsubps"},
    {0x7e, P66, BOTH, "v-G", ONE, DQ, 0, "vmov[dq]"},
    {0x7e, PF3, BOTH, "V-v", ONE, Q, 0, "vmovq"},
    INTEGER_MOVES(0x7f, "v-V"),
    MASK_MOVES(0x90, "K-k", 0),
    MASK_MOVES(0x91, "k-K", MEM),
    GENERAL_MASK_MOVES(0x92, "K-g"),
    GENERAL_MASK_MOVES(0x93, "G-k"),
    MASKS(0x98, "k-k", FLAGS, "kortest"),
    MASKS(0x99, "k-k", FLAGS, "ktest"),
    {0xc2, NP, VEX, "Vvv", FULL, D, IMM, "vcmpps"},
    {0xc2, P66, VEX, "Vvv", FULL, Q, IMM, "vcmppd"},
    {0xc2, PF3, VEX, "Vvv", ONE, D, IMM, "vcmpss"},
    {0xc2, PF2, VEX, "Vvv", ONE, Q, IMM, "vcmpsd"},
    PS_PD(0xc2, "Kvv", IMM, "vcmp"), /* the first row that fits is taken, so these are EVEX */
    SS_SD(0xc2, "Kvv", IMM, "vcmp"),
    {0xc4, P66, BOTH, "Vvg", ONE, H, IMM, "vpinsrw"},
    {0xc5, P66, BOTH, "G-v", ONE, H, REG | IMM, "vpextrw"},
    PS_PD(0xc6, "Vvv", IMM | WHOLE, "vshuf"),
    {0xc7, PF3, LEGACY, "--G", ONE, Q, REG | EXT(7) | NEEDS(RDPID), "rdpid"},
    {0xd0, P66, VEX, "Vvv", FULL, Q, 0, "vaddsubpd"},
    {0xd0, PF2, VEX, "Vvv", FULL, D, 0, "vaddsubps"},
    SHIFT(0xd1, H, "vpsrlw"),
    SHIFT(0xd2, D, "vpsrld"),
    SHIFT(0xd3, Q, "vpsrlq"),
    INTEGER(0xd4, Q, 0, "vpaddq"),
    INTEGER(0xd5, H, 0, "vpmullw"),
    {0xd6, P66, BOTH, "v-V", ONE, Q, 0, "vmovq"},
    {0xd7, P66, VEX, "G-v", FULL, B, REG, "vpmovmskb"},
    INTEGER(0xd8, B, 0, "vpsubusb"),
    INTEGER(0xd9, H, 0, "vpsubusw"),
    INTEGER(0xda, B, 0, "vpminub"),
    LOGIC(0xdb, "vpand"),
    INTEGER(0xdc, B, 0, "vpaddusb"),
    INTEGER(0xdd, H, 0, "vpaddusw"),
    INTEGER(0xde, B, 0, "vpmaxub"),
    LOGIC(0xdf, "vpandn"),
    INTEGER(0xe0, B, 0, "vpavgb"),
    SHIFT(0xe1, H, "vpsraw"),
    SHIFT(0xe2, D, "vpsrad"),
    {0xe2, P66, EVEX, "Vvv", 16, Q, WHOLE, "vpsraq"},
    INTEGER(0xe3, H, 0, "vpavgw"),
    INTEGER(0xe4, H, 0, "vpmulhuw"),
    INTEGER(0xe5, H, 0, "vpmulhw"),
    {0xe6, P66, BOTH, "V-v", FULL, Q, 0, "vcvttpd2dq"},
    {0xe6, PF3, BOTH, "V-v", HALF_SIZE, D, 0, "vcvtdq2pd"},
    {0xe6, PF3, EVEX, "V-v", FULL, Q, 0, "vcvtqq2pd"},
    {0xe6, PF2, BOTH, "V-v", FULL, Q, 0, "vcvtpd2dq"},
    {0xe7, P66, BOTH, "v-V", FULL, D, MEM, "vmovntdq"},
    INTEGER(0xe8, B, 0, "vpsubsb"),
    INTEGER(0xe9, H, 0, "vpsubsw"),
    INTEGER(0xea, H, 0, "vpminsw"),
    LOGIC(0xeb, "vpor"),
    INTEGER(0xec, B, 0, "vpaddsb"),
    INTEGER(0xed, H, 0, "vpaddsw"),
    INTEGER(0xee, H, 0, "vpmaxsw"),
    LOGIC(0xef, "vpxor"),
    {0xf0, PF2, VEX, "V-v", FULL, B, MEM, "vlddqu"},
    SHIFT(0xf1, H, "vpsllw"),
    SHIFT(0xf2, D, "vpslld"),
    SHIFT(0xf3, Q, "vpsllq"),
    INTEGER(0xf4, Q, 0, "vpmuludq"),
    INTEGER(0xf5, H, WHOLE, "vpmaddwd"),
    INTEGER(0xf6, B, WHOLE, "vpsadbw"),
    INTEGER(0xf8, B, 0, "vpsubb"),
    INTEGER(0xf9, H, 0, "vpsubw"),
    INTEGER(0xfa, D, 0, "vpsubd"),
    INTEGER(0xfb, Q, 0, "vpsubq"),
    INTEGER(0xfc, B, 0, "vpaddb"),
    INTEGER(0xfd, H, 0, "vpaddw"),
    INTEGER(0xfe, D, 0, "vpaddd"),
    {0},
};
// clang-format on
