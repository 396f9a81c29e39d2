/* kernels.h says what each turn holds. */
    .text
    .arm
    .globl integer_kernel
    .type integer_kernel, %function
integer_kernel:
1:  ldr r2, [r1]
    ldr r3, [r1]
    str r2, [r1]
    b 2f
    nop
2:  cmp r2, r3
    bne 3f
    subs r0, r0, #1
    bne 1b
3:  bx lr
