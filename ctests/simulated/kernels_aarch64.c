#include "ctests/simulated/kernels.h"

#define LOOP(code)                                                                                 \
    "mov x9, x30\n mov x10, x0\n 9: " code "\n subs x10, x10, #1\n b.ne 9b\n ret x9\n"
#define REQUIRE (void)0

DEFINE_KERNEL(empty, "");

KERNEL(plain, "nop; add x2, x2, #1; csel x2, x3, x4, eq; madd x2, x3, x4, x5", 4)
KERNEL(dead_loads, "ldr x2, [x1]; ldr x2, [x1]; mov x2, #0", 3, .loads = 2)
KERNEL(dead_stores, "str x2, [x1]; str x3, [x1]", 2, .stores = 2)
KERNEL(pairs, "ldp x2, x3, [x1]; stp q0, q1, [x1]", 2, .loads = 1, .stores = 1)
KERNEL(structures, "ld4 {v0.4s-v3.4s}, [x1]; st2 {v0.2d, v1.2d}, [x1]", 2, .loads = 1, .stores = 1)
KERNEL(exclusives, "ldxr x2, [x1]; stxr w3, x2, [x1]", 2, .loads = 1, .stores = 1)
KERNEL(system_call, "mov x8, #172; svc #0", 2)

KERNEL(taken,
       "cmp x2, x2; b.eq 1f; brk #0; 1: cbnz x1, 2f; brk #0; 2: tbz x1, #0, 3f; brk #0; 3:", 4,
       .taken = 3)
KERNEL(not_taken, "cmp x2, x2; b.ne 1f; cbz x1, 1f; tbnz x1, #0, 1f; nop; 1:", 5, .not_taken = 3)
KERNEL(branch_to_the_next, "cmp x2, x2; b.eq 1f; 1: b.ne 2f; 2: cbnz x1, 3f; 3:", 4, .taken = 2,
       .not_taken = 1)
KERNEL(call_and_return, "bl 1f; b 2f; 1: ret; 2:", 3, .unconditional = 3)
KERNEL(indirect_jump, "adr x2, 1f; br x2; 1:", 2, .unconditional = 1)

KERNEL(fadd, "fadd d0, d1, d2", 1, .arithmetic = ADD, .doubles = 1)
KERNEL(fnmul, "fnmul s0, s1, s2", 1, .arithmetic = MULTIPLY, .singles = 1)
KERNEL(fmadd, "fmadd d0, d1, d2, d3", 1, .arithmetic = FMA, .doubles = 2)
KERNEL(fdiv, "fdiv d0, d1, d2", 1, .arithmetic = DIVIDE, .doubles = 1)
KERNEL(fsqrt, "fsqrt s0, s1", 1, .arithmetic = SQUARE_ROOT, .singles = 1)
KERNEL(half_a_vector, "fsub v0.2s, v1.2s, v2.2s", 1, .arithmetic = ADD, .singles = 2, .vectors = 1)
KERNEL(fmla, "fmla v0.2d, v1.2d, v2.2d", 1, .arithmetic = FMA, .doubles = 4, .vectors = 1)
KERNEL(fmls_by_element, "fmls v0.4s, v1.4s, v2.s[1]", 1, .arithmetic = FMA, .singles = 8,
       .vectors = 1)
KERNEL(fmul_by_element, "fmul v0.2d, v1.2d, v2.d[1]", 1, .arithmetic = MULTIPLY, .doubles = 2,
       .vectors = 1)
KERNEL(vector_fdiv, "fdiv v0.4s, v1.4s, v2.4s", 1, .arithmetic = DIVIDE, .singles = 4, .vectors = 1)
KERNEL(vector_fsqrt, "fsqrt v0.2d, v1.2d", 1, .arithmetic = SQUARE_ROOT, .doubles = 2, .vectors = 1)
KERNEL(frecpe, "frecpe v0.4s, v1.4s", 1, .arithmetic = RECIPROCAL, .singles = 4, .vectors = 1)
KERNEL(scalar_faddp, "faddp d0, v1.2d", 1, .arithmetic = ADD, .doubles = 1)
KERNEL(no_arithmetic,
       "fmov d0, d1; fmax v0.2d, v1.2d, v2.2d; mla v0.4s, v1.4s, v2.4s; scvtf d0, x2", 4)
