// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/forms.h"

// clang-format off
#define BINARY(opcode, schemes, element, traits, name) \
    {opcode, P66, schemes, "Vvv", FULL, element, traits, name}
#define UNARY(opcode, schemes, element, traits, name) \
    {opcode, P66, schemes, "V-v", FULL, element, traits, name}
#define ACCUMULATING(opcode, element, traits, name) \
    {opcode, P66, EVEX, "Xvv", FULL, element, traits, name}
#define D_OR_Q(opcode, name) BINARY(opcode, BOTH, D, 0, name "d"), BINARY(opcode, EVEX, Q, 0, name "q")
#define PACKED_AND_SCALAR(opcode, operands, name) \
    {opcode, P66, EVEX, operands, FULL, DQ, 0, name "p[sd]"}, \
    {(opcode) + 1, P66, EVEX, "Vvv", ONE, DQ, 0, name "s[sd]"}
#define WIDENING(first, name) \
    {(first) + 0, P66, BOTH, "V-v", HALF_SIZE, B, 0, name "bw"}, \
    {(first) + 1, P66, BOTH, "V-v", QUARTER, B, 0, name "bd"}, \
    {(first) + 2, P66, BOTH, "V-v", EIGHTH, B, 0, name "bq"}, \
    {(first) + 3, P66, BOTH, "V-v", HALF_SIZE, H, 0, name "wd"}, \
    {(first) + 4, P66, BOTH, "V-v", QUARTER, H, 0, name "wq"}, \
    {(first) + 5, P66, BOTH, "V-v", HALF_SIZE, D, 0, name "dq"}
#define NARROWING(first, name) \
    {(first) + 0, PF3, EVEX, "v-V", HALF_SIZE, B, W0, name "wb"}, \
    {(first) + 1, PF3, EVEX, "v-V", QUARTER, B, W0, name "db"}, \
    {(first) + 2, PF3, EVEX, "v-V", EIGHTH, B, W0, name "qb"}, \
    {(first) + 3, PF3, EVEX, "v-V", HALF_SIZE, H, W0, name "dw"}, \
    {(first) + 4, PF3, EVEX, "v-V", QUARTER, H, W0, name "qw"}, \
    {(first) + 5, PF3, EVEX, "v-V", HALF_SIZE, D, W0, name "qd"}
#define TUPLES(opcode, type) \
    {opcode, P66, VEX, "V-v", 16, D, MEM | SPREAD, "vbroadcast" type "128"}, \
    {opcode, P66, EVEX, "V-v", 16, DQ, MEM | SPREAD, "vbroadcast" type "32x4|vbroadcast" type "64x2"}, \
    {(opcode) + 1, P66, EVEX, "V-v", 32, DQ, MEM | SPREAD, "vbroadcast" type "32x8|vbroadcast" type "64x4"}
#define DOT(opcode, name) \
    {opcode, P66, VEX, "Xvv", FULL, D, W0 | NEEDS(AVX_VNNI), name}, \
    ACCUMULATING(opcode, D, NEEDS(VNNI), name)
#define GATHER(opcode, name) \
    {opcode, P66, VEX, "XXv", ONE, DQ, MEM | INDEXED | SIGNS, name}, \
    {opcode, P66, EVEX, "X-v", ONE, DQ, MEM | INDEXED, name}
#define SCATTER(opcode, name) {opcode, P66, EVEX, "v-V", ONE, DQ, MEM | INDEXED, name}
#define AES_ROUND(opcode, name) \
    BINARY(opcode, VEX, B, NARROW | NEEDS(AES), name), BINARY(opcode, BOTH, B, NEEDS(VAES), name)
#define HASH(opcode, traits, name) {opcode, NP, LEGACY, "X-v", FULL, D, (traits) | NEEDS(SHA), name}

const struct form forms_0f38[] = {
    BINARY(0x00, BOTH, B, WHOLE, "vpshufb"),
    BINARY(0x01, VEX, H, 0, "vphaddw"),
    BINARY(0x02, VEX, D, 0, "vphaddd"),
    BINARY(0x03, VEX, H, 0, "vphaddsw"),
    BINARY(0x04, BOTH, H, WHOLE, "vpmaddubsw"),
    BINARY(0x05, VEX, H, 0, "vphsubw"),
    BINARY(0x06, VEX, D, 0, "vphsubd"),
    BINARY(0x07, VEX, H, 0, "vphsubsw"),
    BINARY(0x08, VEX, B, 0, "vpsignb"),
    BINARY(0x09, VEX, H, 0, "vpsignw"),
    BINARY(0x0a, VEX, D, 0, "vpsignd"),
    BINARY(0x0b, BOTH, H, 0, "vpmulhrsw"),
    BINARY(0x0c, BOTH, D, WHOLE, "vpermilps"),
    BINARY(0x0d, BOTH, Q, WHOLE, "vpermilpd"),
    {0x0e, P66, VEX, "v-v", FULL, D, FLAGS, "vtestps"},
    {0x0f, P66, VEX, "v-v", FULL, Q, FLAGS, "vtestpd"},
    BINARY(0x10, EVEX, H, W1, "vpsrlvw"),
    BINARY(0x11, EVEX, H, W1, "vpsravw"),
    BINARY(0x12, EVEX, H, W1, "vpsllvw"),
    NARROWING(0x10, "vpmovus"),
    {0x13, P66, BOTH, "V-v", HALF_SIZE, H, W0 | NEEDS(F16C), "vcvtph2ps"},
    BINARY(0x14, EVEX, DQ, 0, "vprorv[dq]"),
    BINARY(0x15, EVEX, DQ, 0, "vprolv[dq]"),
    BINARY(0x16, BOTH, DQ, WHOLE, "vpermp[sd]"),
    {0x17, P66, VEX, "v-v", FULL, B, FLAGS, "vptest"},
    {0x18, P66, BOTH, "V-v", ONE, D, SPREAD, "vbroadcastss"},
    {0x19, P66, BOTH, "V-v", ONE, Q, SPREAD, "vbroadcastsd"},
    {0x19, P66, EVEX, "V-v", 8, D, SPREAD, "vbroadcastf32x2"},
    TUPLES(0x1a, "f"),
    UNARY(0x1c, BOTH, B, 0, "vpabsb"),
    UNARY(0x1d, BOTH, H, 0, "vpabsw"),
    UNARY(0x1e, BOTH, D, 0, "vpabsd"),
    UNARY(0x1f, EVEX, Q, 0, "vpabsq"),
    WIDENING(0x20, "vpmovsx"),
    NARROWING(0x20, "vpmovs"),
    {0x26, P66, EVEX, "Kvv", FULL, BH, 0, "vptestm[bw]"},
    {0x26, PF3, EVEX, "Kvv", FULL, BH, 0, "vptestnm[bw]"},
    {0x27, P66, EVEX, "Kvv", FULL, DQ, 0, "vptestm[dq]"},
    {0x27, PF3, EVEX, "Kvv", FULL, DQ, 0, "vptestnm[dq]"},
    BINARY(0x28, BOTH, Q, 0, "vpmuldq"),
    {0x28, PF3, EVEX, "V-k", FULL, BH, REG, "vpmovm2[bw]"},
    BINARY(0x29, VEX, Q, 0, "vpcmpeqq"),
    {0x29, P66, EVEX, "Kvv", FULL, Q, 0, "vpcmpeqq"},
    {0x29, PF3, EVEX, "K-v", FULL, BH, REG, "vpmov[bw]2m"},
    UNARY(0x2a, BOTH, D, MEM, "vmovntdqa"),
    {0x2a, PF3, EVEX, "V-k", FULL, Q, REG, "vpbroadcastmb2q"},
    BINARY(0x2b, BOTH, D, WHOLE, "vpackusdw"),
    BINARY(0x2c, VEX, D, MEM | SIGNS, "vmaskmovps"),
    BINARY(0x2d, VEX, Q, MEM | SIGNS, "vmaskmovpd"),
    PACKED_AND_SCALAR(0x2c, "Vvv", "vscalef"),
    {0x2e, P66, VEX, "vvV", FULL, D, MEM | SIGNS, "vmaskmovps"},
    {0x2f, P66, VEX, "vvV", FULL, Q, MEM | SIGNS, "vmaskmovpd"},
    WIDENING(0x30, "vpmovzx"),
    NARROWING(0x30, "vpmov"),
    BINARY(0x36, BOTH, DQ, WHOLE, "vperm[dq]"),
    BINARY(0x37, VEX, Q, 0, "vpcmpgtq"),
    {0x37, P66, EVEX, "Kvv", FULL, Q, 0, "vpcmpgtq"},
    BINARY(0x38, BOTH, B, 0, "vpminsb"),
    {0x38, PF3, EVEX, "V-k", FULL, DQ, REG, "vpmovm2[dq]"},
    D_OR_Q(0x39, "vpmins"),
    {0x39, PF3, EVEX, "K-v", FULL, DQ, REG, "vpmov[dq]2m"},
    BINARY(0x3a, BOTH, H, 0, "vpminuw"),
    {0x3a, PF3, EVEX, "V-k", FULL, D, REG, "vpbroadcastmw2d"},
    D_OR_Q(0x3b, "vpminu"),
    BINARY(0x3c, BOTH, B, 0, "vpmaxsb"),
    D_OR_Q(0x3d, "vpmaxs"),
    BINARY(0x3e, BOTH, H, 0, "vpmaxuw"),
    D_OR_Q(0x3f, "vpmaxu"),
    D_OR_Q(0x40, "vpmull"),
    UNARY(0x41, VEX, H, 0, "vphminposuw"),
    PACKED_AND_SCALAR(0x42, "V-v", "vgetexp"),
    UNARY(0x44, EVEX, DQ, 0, "vplzcnt[dq]"),
    BINARY(0x45, BOTH, DQ, 0, "vpsrlv[dq]"),
    BINARY(0x46, BOTH, DQ, 0, "vpsrav[dq]"),
    BINARY(0x47, BOTH, DQ, 0, "vpsllv[dq]"),
    PACKED_AND_SCALAR(0x4c, "V-v", "vrcp14"),
    PACKED_AND_SCALAR(0x4e, "V-v", "vrsqrt14"),
    DOT(0x50, "vpdpbusd"),
    DOT(0x51, "vpdpbusds"),
    DOT(0x52, "vpdpwssd"),
    {0x52, PF3, EVEX, "Xvv", FULL, D, NEEDS(BF16), "vdpbf16ps"},
    DOT(0x53, "vpdpwssds"),
    UNARY(0x54, EVEX, BH, NEEDS(BITALG), "vpopcnt[bw]"),
    UNARY(0x55, EVEX, DQ, NEEDS(VPOPCNT), "vpopcnt[dq]"),
    {0x58, P66, BOTH, "V-v", ONE, D, SPREAD, "vpbroadcastd"},
    {0x59, P66, BOTH, "V-v", ONE, Q, SPREAD, "vpbroadcastq"},
    {0x59, P66, EVEX, "V-v", 8, D, SPREAD, "vbroadcasti32x2"},
    TUPLES(0x5a, "i"),
    UNARY(0x62, EVEX, BH, PACKED | NEEDS(VBMI2), "vpexpand[bw]"),
    {0x63, P66, EVEX, "v-V", FULL, BH, PACKED | NEEDS(VBMI2), "vpcompress[bw]"},
    BINARY(0x64, EVEX, DQ, 0, "vpblendm[dq]"),
    BINARY(0x65, EVEX, DQ, 0, "vblendmp[sd]"),
    BINARY(0x66, EVEX, BH, 0, "vpblendm[bw]"),
    ACCUMULATING(0x70, H, W1 | NEEDS(VBMI2), "vpshldvw"),
    ACCUMULATING(0x71, DQ, NEEDS(VBMI2), "vpshldv[dq]"),
    ACCUMULATING(0x72, H, W1 | NEEDS(VBMI2), "vpshrdvw"),
    {0x72, PF3, EVEX, "V-v", FULL, D, NEEDS(BF16), "vcvtneps2bf16"},
    {0x72, PF2, EVEX, "Vvv", FULL, D, WHOLE | NEEDS(BF16), "vcvtne2ps2bf16"},
    ACCUMULATING(0x73, DQ, NEEDS(VBMI2), "vpshrdv[dq]"),
    ACCUMULATING(0x75, B, W0 | WHOLE | NEEDS(VBMI), "vpermi2b"),
    ACCUMULATING(0x75, H, W1 | WHOLE, "vpermi2w"),
    ACCUMULATING(0x76, DQ, WHOLE, "vpermi2[dq]"),
    ACCUMULATING(0x77, DQ, WHOLE, "vpermi2p[sd]"),
    {0x78, P66, BOTH, "V-v", ONE, B, W0 | SPREAD, "vpbroadcastb"},
    {0x79, P66, BOTH, "V-v", ONE, H, W0 | SPREAD, "vpbroadcastw"},
    {0x7a, P66, EVEX, "V-g", FULL, B, REG | W0, "vpbroadcastb"},
    {0x7b, P66, EVEX, "V-g", FULL, H, REG | W0, "vpbroadcastw"},
    {0x7c, P66, EVEX, "V-g", FULL, DQ, REG, "vpbroadcast[dq]"},
    ACCUMULATING(0x7d, B, W0 | WHOLE | NEEDS(VBMI), "vpermt2b"),
    ACCUMULATING(0x7d, H, W1 | WHOLE, "vpermt2w"),
    ACCUMULATING(0x7e, DQ, WHOLE, "vpermt2[dq]"),
    ACCUMULATING(0x7f, DQ, WHOLE, "vpermt2p[sd]"),
    BINARY(0x83, EVEX, Q, WHOLE | NEEDS(VBMI), "vpmultishiftqb"),
    UNARY(0x88, EVEX, DQ, PACKED, "vexpandp[sd]"),
    UNARY(0x89, EVEX, DQ, PACKED, "vpexpand[dq]"),
    {0x8a, P66, EVEX, "v-V", FULL, DQ, PACKED, "vcompressp[sd]"},
    {0x8b, P66, EVEX, "v-V", FULL, DQ, PACKED, "vpcompress[dq]"},
    BINARY(0x8c, VEX, DQ, MEM | SIGNS, "vpmaskmov[dq]"),
    BINARY(0x8d, EVEX, B, W0 | WHOLE | NEEDS(VBMI), "vpermb"),
    BINARY(0x8d, EVEX, H, W1 | WHOLE, "vpermw"),
    {0x8e, P66, VEX, "vvV", FULL, DQ, MEM | SIGNS, "vpmaskmov[dq]"},
    {0x8f, P66, EVEX, "Kvv", FULL, B, W0 | NEEDS(BITALG), "vpshufbitqmb"},
    GATHER(0x90, "vpgatherd[dq]"),
    GATHER(0x91, "vpgatherq[dq]"),
    GATHER(0x92, "vgatherdp[sd]"),
    GATHER(0x93, "vgatherqp[sd]"),
    FUSED(BOTH, DQ, NEEDS(FMA3), "p[sd]", "s[sd]"),
    SCATTER(0xa0, "vpscatterd[dq]"),
    SCATTER(0xa1, "vpscatterq[dq]"),
    SCATTER(0xa2, "vscatterdp[sd]"),
    SCATTER(0xa3, "vscatterqp[sd]"),
    ACCUMULATING(0xb4, Q, NEEDS(IFMA), "vpmadd52luq"),
    ACCUMULATING(0xb5, Q, NEEDS(IFMA), "vpmadd52huq"),
    UNARY(0xc4, EVEX, DQ, WHOLE, "vpconflict[dq]"),
    HASH(0xc8, 0, "sha1nexte"),
    HASH(0xc9, 0, "sha1msg1"),
    HASH(0xca, 0, "sha1msg2"),
    HASH(0xcb, XMM0, "sha256rnds2"),
    HASH(0xcc, 0, "sha256msg1"),
    HASH(0xcd, 0, "sha256msg2"),
    BINARY(0xcf, BOTH, B, W0 | NEEDS(GFNI), "vgf2p8mulb"),
    {0xcf, P66, LEGACY, "X-v", FULL, B, NEEDS(GFNI), "gf2p8mulb"},
    UNARY(0xdb, VEX, B, NEEDS(AES), "vaesimc"),
    AES_ROUND(0xdc, "vaesenc"),
    AES_ROUND(0xdd, "vaesenclast"),
    AES_ROUND(0xde, "vaesdec"),
    AES_ROUND(0xdf, "vaesdeclast"),
    {0},
};
// clang-format on
