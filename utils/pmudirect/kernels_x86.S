/* kernels.h says what each turn holds. */
    .text
    .globl integer_kernel
    .type integer_kernel, @function
integer_kernel:
#ifdef __x86_64__
#define TURNS %rdi
#define WORD (%rsi)
#else
#define TURNS %ecx
#define WORD (%edx)
    mov 4(%esp), %ecx
    mov 8(%esp), %edx
#endif
1:  mov WORD, %eax
    mov WORD, %eax
    mov %eax, WORD
    jmp 2f
    ud2
2:  cmp %eax, %eax
    jne 3f
    dec TURNS
    jnz 1b
3:  ret

#ifdef __x86_64__
    .globl floating_kernel
    .type floating_kernel, @function
floating_kernel:
    xorps %xmm0, %xmm0
    xorps %xmm1, %xmm1
1:  addsd %xmm0, %xmm0
    addsd %xmm0, %xmm0
    mulsd %xmm0, %xmm0
    addss %xmm1, %xmm1
    dec TURNS
    jnz 1b
    ret
#endif
