// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/x86_64/forms.h"

// clang-format off
#define LANE_MOVES(opcode, type) \
    {opcode, P66, VEX, "Vvv", 16, D, 0, "vinsert" type "128"}, \
    {opcode, P66, EVEX, "Vvv", 16, DQ, WHOLE, "vinsert" type "32x4|vinsert" type "64x2"}, \
    {(opcode) + 1, P66, VEX, "v-V", 16, D, 0, "vextract" type "128"}, \
    {(opcode) + 1, P66, EVEX, "v-V", 16, DQ, 0, "vextract" type "32x4|vextract" type "64x2"}, \
    {(opcode) + 2, P66, EVEX, "Vvv", 32, DQ, WHOLE, "vinsert" type "32x8|vinsert" type "64x4"}, \
    {(opcode) + 3, P66, EVEX, "v-V", 32, DQ, 0, "vextract" type "32x8|vextract" type "64x4"}
#define IN_ANY_PRECISION(opcode, packed, scalar, name) \
    {opcode, P66, EVEX, packed, FULL, DQ, 0, name "p[sd]"}, \
    {(opcode) + 1, P66, EVEX, scalar, ONE, DQ, 0, name "s[sd]"}, \
    {opcode, NP, EVEX, packed, FULL, H, W0 | NEEDS(FP16), name "ph"}, \
    {(opcode) + 1, NP, EVEX, scalar, ONE, H, W0 | NEEDS(FP16), name "sh"}
#define ROUNDING(opcode, operands, size, element, ending) \
    {opcode, P66, VEX, operands, size, element, 0, "vround" ending}, \
    {opcode, P66, EVEX, operands, size, element, 0, "vrndscale" ending}
#define STRING_COMPARISON(opcode, name) \
    {opcode, P66, VEX, "v-v", FULL, B, FLAGS | STRINGS, "v" name}, \
    {opcode, P66, LEGACY, "v-v", FULL, B, FLAGS | STRINGS, name}

const struct form forms_0f3a[] = {
    {0x00, P66, BOTH, "V-v", FULL, Q, WHOLE, "vpermq"},
    {0x01, P66, BOTH, "V-v", FULL, Q, WHOLE, "vpermpd"},
    {0x02, P66, VEX, "Vvv", FULL, D, 0, "vpblendd"},
    {0x03, P66, EVEX, "Vvv", FULL, DQ, WHOLE, "valign[dq]"},
    {0x04, P66, BOTH, "V-v", FULL, D, WHOLE, "vpermilps"},
    {0x05, P66, BOTH, "V-v", FULL, Q, WHOLE, "vpermilpd"},
    {0x06, P66, VEX, "Vvv", FULL, Q, 0, "vperm2f128"},
    ROUNDING(0x08, "V-v", FULL, D, "ps"),
    ROUNDING(0x09, "V-v", FULL, Q, "pd"),
    ROUNDING(0x0a, "Vvv", ONE, D, "ss"),
    ROUNDING(0x0b, "Vvv", ONE, Q, "sd"),
    {0x08, NP, EVEX, "V-v", FULL, H, W0 | NEEDS(FP16), "vrndscaleph"},
    {0x0a, NP, EVEX, "Vvv", ONE, H, W0 | NEEDS(FP16), "vrndscalesh"},
    {0x0c, P66, VEX, "Vvv", FULL, D, 0, "vblendps"},
    {0x0d, P66, VEX, "Vvv", FULL, Q, 0, "vblendpd"},
    {0x0e, P66, VEX, "Vvv", FULL, H, 0, "vpblendw"},
    {0x0f, P66, BOTH, "Vvv", FULL, B, WHOLE, "vpalignr"},
    {0x14, P66, BOTH, "v-G", ONE, B, 0, "vpextrb"},
    {0x15, P66, BOTH, "v-G", ONE, H, 0, "vpextrw"},
    {0x16, P66, BOTH, "v-G", ONE, DQ, 0, "vpextr[dq]"},
    {0x17, P66, BOTH, "v-G", ONE, D, ANY_W, "vextractps"},
    LANE_MOVES(0x18, "f"),
    {0x1d, P66, BOTH, "v-V", HALF_SIZE, H, W0 | NEEDS(F16C), "vcvtps2ph"},
    {0x1e, P66, EVEX, "Kvv", FULL, DQ, 0, "vpcmpu[dq]"},
    {0x1f, P66, EVEX, "Kvv", FULL, DQ, 0, "vpcmp[dq]"},
    {0x20, P66, BOTH, "Vvg", ONE, B, 0, "vpinsrb"},
    {0x21, P66, BOTH, "Vvv", ONE, D, 0, "vinsertps"},
    {0x22, P66, BOTH, "Vvg", ONE, DQ, 0, "vpinsr[dq]"},
    {0x23, P66, EVEX, "Vvv", FULL, DQ, WHOLE, "vshuff32x4|vshuff64x2"},
    {0x25, P66, EVEX, "Xvv", FULL, DQ, 0, "vpternlog[dq]"},
    IN_ANY_PRECISION(0x26, "V-v", "Vvv", "vgetmant"),
    {0x30, P66, VEX, "K-k", ONE, B, REG, "kshiftr[bw]"},
    {0x31, P66, VEX, "K-k", ONE, B, REG, "kshiftr[dq]"},
    {0x32, P66, VEX, "K-k", ONE, B, REG, "kshiftl[bw]"},
    {0x33, P66, VEX, "K-k", ONE, B, REG, "kshiftl[dq]"},
    LANE_MOVES(0x38, "i"),
    {0x3e, P66, EVEX, "Kvv", FULL, BH, 0, "vpcmpu[bw]"},
    {0x3f, P66, EVEX, "Kvv", FULL, BH, 0, "vpcmp[bw]"},
    {0x40, P66, VEX, "Vvv", FULL, D, 0, "vdpps"},
    {0x40, P66, LEGACY, "X-v", FULL, D, 0, "dpps"}, /* Valgrind's gives other NaNs */
    {0x41, P66, LEGACY, "X-v", FULL, Q, 0, "dppd"},
    {0x41, P66, VEX, "Vvv", FULL, Q, 0, "vdppd"},
    {0x42, P66, VEX, "Vvv", FULL, B, 0, "vmpsadbw"},
    {0x42, P66, EVEX, "Vvv", FULL, B, W0 | WHOLE, "vdbpsadbw"},
    {0x43, P66, EVEX, "Vvv", FULL, DQ, WHOLE, "vshufi32x4|vshufi64x2"},
    {0x44, P66, VEX, "Vvv", FULL, Q, NARROW | NEEDS(PCLMUL), "vpclmulqdq"},
    {0x44, P66, BOTH, "Vvv", FULL, Q, ANY_W | NEEDS(VPCLMUL), "vpclmulqdq"},
    {0x46, P66, VEX, "Vvv", FULL, Q, 0, "vperm2i128"},
    {0x4a, P66, VEX, "Vvv", FULL, D, IS4, "vblendvps"},
    {0x4b, P66, VEX, "Vvv", FULL, Q, IS4, "vblendvpd"},
    {0x4c, P66, VEX, "Vvv", FULL, B, IS4, "vpblendvb"},
    {0x50, P66, EVEX, "Vvv", FULL, DQ, 0, "vrangep[sd]"},
    {0x51, P66, EVEX, "Vvv", ONE, DQ, 0, "vranges[sd]"},
    {0x54, P66, EVEX, "Xvv", FULL, DQ, 0, "vfixupimmp[sd]"},
    {0x55, P66, EVEX, "Xvv", ONE, DQ, 0, "vfixupimms[sd]"},
    IN_ANY_PRECISION(0x56, "V-v", "Vvv", "vreduce"),
    STRING_COMPARISON(0x60, "pcmpestrm"),
    STRING_COMPARISON(0x61, "pcmpestri"),
    STRING_COMPARISON(0x62, "pcmpistrm"),
    STRING_COMPARISON(0x63, "pcmpistri"),
    IN_ANY_PRECISION(0x66, "K-v", "K-v", "vfpclass"),
    {0x70, P66, EVEX, "Vvv", FULL, H, W1 | NEEDS(VBMI2), "vpshldw"},
    {0x71, P66, EVEX, "Vvv", FULL, DQ, NEEDS(VBMI2), "vpshld[dq]"},
    {0x72, P66, EVEX, "Vvv", FULL, H, W1 | NEEDS(VBMI2), "vpshrdw"},
    {0x73, P66, EVEX, "Vvv", FULL, DQ, NEEDS(VBMI2), "vpshrd[dq]"},
    {0xc2, NP, EVEX, "Kvv", FULL, H, W0 | NEEDS(FP16), "vcmpph"},
    {0xc2, PF3, EVEX, "Kvv", ONE, H, W0 | NEEDS(FP16), "vcmpsh"},
    {0xcc, NP, LEGACY, "X-v", FULL, D, NEEDS(SHA), "sha1rnds4"},
    {0xce, P66, BOTH, "Vvv", FULL, Q, WHOLE | NEEDS(GFNI), "vgf2p8affineqb"},
    {0xce, P66, LEGACY, "X-v", FULL, Q, NEEDS(GFNI), "gf2p8affineqb"},
    {0xcf, P66, BOTH, "Vvv", FULL, Q, WHOLE | NEEDS(GFNI), "vgf2p8affineinvqb"},
    {0xcf, P66, LEGACY, "X-v", FULL, Q, NEEDS(GFNI), "gf2p8affineinvqb"},
    {0xdf, P66, VEX, "V-v", FULL, B, NEEDS(AES), "vaeskeygenassist"},
    {0},
};
// clang-format on
