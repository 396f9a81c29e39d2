#include "ctests/differential/registers_x86_64.h"

#define LOW 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define ALL LOW, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define MASKS 0, 1, 2, 3, 4, 5, 6, 7
#define GENERAL rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15

    .globl uses_avx512, load_vectors, store_vectors, spoil_vectors, run_code, code_ended

    .data
    .balign 64
ones:
    .fill GENERAL_OFFSET, 1, 0xff
general:
    .fill 16, 8, 0
saved_rsp:
    .quad 0
target:
    .quad 0
default_mxcsr:
    .long DEFAULT_MXCSR
uses_avx512:
    .byte 0

    .text
spoil_vectors:
    lea ones(%rip), %rdi
load_vectors:
    cmpb $0, uses_avx512(%rip)
    jne 1f
    .irp n, LOW
    vmovdqu 64 * \n(%rdi), %ymm\n
    .endr
    ret
1:  .irp n, ALL
    vmovdqu64 64 * \n(%rdi), %zmm\n
    .endr
    .irp n, MASKS
    kmovq MASKS_OFFSET + 8 * \n(%rdi), %k\n
    .endr
    ret

store_vectors:
    cmpb $0, uses_avx512(%rip)
    jne 1f
    .irp n, LOW
    vmovdqu %ymm\n, 64 * \n(%rdi)
    .endr
    ret
1:  .irp n, ALL
    vmovdqu64 %zmm\n, 64 * \n(%rdi)
    .endr
    .irp n, MASKS
    kmovq %k\n, MASKS_OFFSET + 8 * \n(%rdi)
    .endr
    ret

run_code:
    .irp r, rbx, rbp, r12, r13, r14, r15, rdx
    push %\r
    .endr
    mov %rsp, saved_rsp(%rip)
    mov %rdi, target(%rip)
    mov %rsi, %rdi
    call load_vectors
    ldmxcsr MXCSR_OFFSET(%rdi)
    push FLAGS_OFFSET(%rdi)
    popf
    lea GENERAL_OFFSET(%rdi), %r15
    .set slot, 0
    .irp r, GENERAL
    mov slot(%r15), %\r
    .set slot, slot + 8
    .endr
    jmp *target(%rip)

code_ended:
    .set slot, 0
    .irp r, GENERAL
    mov %\r, general + slot(%rip)
    .set slot, slot + 8
    .endr
    mov saved_rsp(%rip), %rsp
    pop %rdi
    pushf
    pop FLAGS_OFFSET(%rdi)
    ldmxcsr default_mxcsr(%rip)
    .irp n, LOW
    mov general + 8 * \n(%rip), %rax
    mov %rax, GENERAL_OFFSET + 8 * \n(%rdi)
    .endr
    call store_vectors
    vzeroupper
    .irp r, r15, r14, r13, r12, rbp, rbx
    pop %\r
    .endr
    ret

    .section .note.GNU-stack, "", @progbits
