/* kernels.h says what each turn holds. */
    .text
    .globl integer_kernel
    .type integer_kernel, %function
integer_kernel:
1:  ldr w2, [x1]
    ldr w3, [x1]
    str w2, [x1]
    b 2f
    brk #0
2:  cmp w2, w3
    b.ne 3f
    subs x0, x0, #1
    b.ne 1b
3:  ret

.macro function name
    .globl \name
    .type \name, %function
\name:
.endm

/* Clearing a NEON register clears the rest of SVE's. */
.macro arithmetic_kernel name, add, multiply, doubles, singles
function \name
    movi v0.2d, #0
    movi v1.2d, #0
1:  \add \doubles, \doubles, \doubles
    \add \doubles, \doubles, \doubles
    \multiply \doubles, \doubles, \doubles
    \add \singles, \singles, \singles
    subs x0, x0, #1
    b.ne 1b
    ret
.endm

.macro fuse_scalars to, first, second
    fmadd \to, \first, \second, \to
.endm

arithmetic_kernel floating_kernel, fadd, fmul, d0, s1
arithmetic_kernel vector_128_kernel, fadd, fmul, v0.2d, v1.4s
arithmetic_kernel fused_kernel, fuse_scalars, fuse_scalars, d0, s1
arithmetic_kernel fused_128_kernel, fmla, fmla, v0.2d, v1.4s

function chasing_kernel
1:  ldr x1, [x1]
    .rept 7
    ldr x2, [sp]
    .endr
    subs x0, x0, #1
    b.ne 1b
    ret

function flush_line
    dc civac, x0
    dsb sy
    ret

    .arch_extension sve

.macro fuse_all_lanes to, first, second
    ptrue p0.b
    fmla \to, p0/m, \first, \second
.endm

arithmetic_kernel sve_kernel, fadd, fmul, z0.d, z1.s
arithmetic_kernel fused_sve_kernel, fuse_all_lanes, fuse_all_lanes, z0.d, z1.s
