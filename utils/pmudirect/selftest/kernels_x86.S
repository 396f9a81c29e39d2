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
.macro function name
    .globl \name
    .type \name, @function
\name:
.endm

/* `form` is s for scalar or p for packed. */
.macro sse_kernel name, form
function \name
    xorps %xmm0, %xmm0
    xorps %xmm1, %xmm1
1:  add\form\()d %xmm0, %xmm0
    add\form\()d %xmm0, %xmm0
    mul\form\()d %xmm0, %xmm0
    add\form\()s %xmm1, %xmm1
    dec TURNS
    jnz 1b
    ret
.endm

.macro avx_kernel name, add, multiply, form, doubles, singles
function \name
    vzeroall
1:  \add\form\()d \doubles, \doubles, \doubles
    \add\form\()d \doubles, \doubles, \doubles
    \multiply\form\()d \doubles, \doubles, \doubles
    \add\form\()s \singles, \singles, \singles
    dec TURNS
    jnz 1b
    vzeroupper
    ret
.endm

sse_kernel floating_kernel, s
sse_kernel vector_128_kernel, p
avx_kernel vector_256_kernel, vadd, vmul, p, %ymm0, %ymm1
avx_kernel vector_512_kernel, vadd, vmul, p, %zmm0, %zmm1
avx_kernel fused_kernel, vfmadd231, vfmadd231, s, %xmm0, %xmm1
avx_kernel fused_128_kernel, vfmadd231, vfmadd231, p, %xmm0, %xmm1
avx_kernel fused_256_kernel, vfmadd231, vfmadd231, p, %ymm0, %ymm1
avx_kernel fused_512_kernel, vfmadd231, vfmadd231, p, %zmm0, %zmm1

function chasing_kernel
1:  mov (%rsi), %rsi
    .rept 7
    mov (%rsp), %rax
    .endr
    dec TURNS
    jnz 1b
    ret

function flush_line
    clflush (%rdi)
    mfence
    ret
#endif
