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

    .globl floating_kernel
    .type floating_kernel, %function
floating_kernel:
    movi d0, #0
    movi d1, #0
1:  fadd d0, d0, d0
    fadd d0, d0, d0
    fmul d0, d0, d0
    fadd s1, s1, s1
    subs x0, x0, #1
    b.ne 1b
    ret
