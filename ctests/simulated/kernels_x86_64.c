#include "ctests/simulated/host_cpu.h"
#include "ctests/simulated/kernels.h"

#define LOOP(code)                                                                                 \
    "mov %rdi, %r8\n mov %rsi, %r9\n fld1\n 9: " code "\n dec %r8\n jnz 9b\n fninit\n ret\n"
#define REQUIRE (void)0

DEFINE_KERNEL(empty, "");

KERNEL(plain, "nop; add $1, %eax; lea 8(%r9), %rax; cmovz %ecx, %eax", 4)
KERNEL(dead_loads, "mov (%r9), %eax; mov (%r9), %eax; xor %eax, %eax", 3, .loads = 2)
KERNEL(dead_stores, "movl $1, (%r9); movl $2, (%r9)", 2, .stores = 2)
KERNEL(read_modify_write, "incl (%r9)", 1, .loads = 1, .stores = 1)
KERNEL(lock_inc, "lock incl (%r9)", 1, .loads = 1, .stores = 1)
KERNEL(exchange, "xchg %eax, (%r9); lock cmpxchg %ecx, (%r9)", 2, .loads = 2, .stores = 2)
KERNEL(push_and_pop, "push %rax; pop %rax", 2, .loads = 1, .stores = 1)
KERNEL(bit_test_of_a_register, "bt %ecx, %eax; bts %ecx, %eax", 2)
KERNEL(bit_test_of_memory, "xor %ecx, %ecx; bt %ecx, (%r9)", 2, .loads = 1)
KERNEL(rep_is_one_instruction, "mov $20, %ecx; mov %r9, %rdi; lea 64(%r9), %rsi; rep movsb", 4,
       .loads = 1, .stores = 1)
KERNEL(system_call, "mov $39, %eax; syscall", 2)

KERNEL(taken, "xor %eax, %eax; jz 1f; ud2; 1: jns 2f; ud2; 2:", 3, .taken = 2)
KERNEL(not_taken, "xor %eax, %eax; jnz 1f; js 1f; nop; 1:", 4, .not_taken = 2)
KERNEL(branch_to_the_next, "xor %eax, %eax; jz 1f; 1: jnz 2f; 2: jns 3f; 3:", 4, .taken = 2,
       .not_taken = 1)
KERNEL(loop_instruction, "mov $3, %ecx; 1: loop 1b", 4, .taken = 2, .not_taken = 1)
KERNEL(call_and_return, "call 1f; jmp 2f; 1: ret; 2:", 3, .loads = 1, .stores = 1,
       .unconditional = 3)
KERNEL(indirect_jump, "lea 1f(%rip), %rax; jmp *%rax; 1:", 2, .unconditional = 1)

KERNEL(addsd, "addsd %xmm1, %xmm0", 1, .arithmetic = ADD, .doubles = 1)
KERNEL(subss, "subss (%r9), %xmm0", 1, .loads = 1, .arithmetic = ADD, .singles = 1)
KERNEL(mulpd, "mulpd (%r9), %xmm0", 1, .loads = 1, .arithmetic = MULTIPLY, .doubles = 2,
       .vectors = 1)
KERNEL(divps, "divps %xmm1, %xmm0", 1, .arithmetic = DIVIDE, .singles = 4, .vectors = 1)
KERNEL(sqrtsd, "sqrtsd %xmm1, %xmm0", 1, .arithmetic = SQUARE_ROOT, .doubles = 1)
KERNEL(rcpps, "rcpps %xmm1, %xmm0", 1, .arithmetic = RECIPROCAL, .singles = 4, .vectors = 1)
KERNEL(haddpd, "haddpd %xmm1, %xmm0", 1, .arithmetic = ADD, .doubles = 2, .vectors = 1)
KERNEL(dpps, "dpps $0xff, %xmm1, %xmm0", 1, .arithmetic = DOT_PRODUCT, .singles = 7, .vectors = 1)
KERNEL(x87, "fmul %st, %st", 1, .arithmetic = MULTIPLY, .doubles = 1)
KERNEL(no_arithmetic,
       "xorps %xmm0, %xmm0; maxpd %xmm1, %xmm0; paddd %xmm1, %xmm0; cvtsi2sd %eax, %xmm0", 4)

#undef REQUIRE
#define REQUIRE                                                                                    \
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))                         \
    SKIP("this CPU lacks AVX2 or FMA")

KERNEL(wide_moves, "vmovupd (%r9), %ymm0; vmovupd %ymm0, 32(%r9)", 2, .loads = 1, .stores = 1)
KERNEL(vaddsubpd, "vaddsubpd %ymm2, %ymm1, %ymm0", 1, .arithmetic = ADD, .doubles = 4, .vectors = 1)
KERNEL(vmulps, "vmulps %ymm2, %ymm1, %ymm0", 1, .arithmetic = MULTIPLY, .singles = 8, .vectors = 1)
KERNEL(scalar_fma, "vfnmsub132sd %xmm2, %xmm1, %xmm0", 1, .arithmetic = FMA, .doubles = 2)
KERNEL(fma_from_memory, "vfmadd231pd (%r9), %ymm1, %ymm0", 1, .loads = 1, .arithmetic = FMA,
       .doubles = 8, .vectors = 1)
KERNEL(fmaddsub, "vfmaddsub213ps %xmm2, %xmm1, %xmm0", 1, .arithmetic = FMA, .singles = 8,
       .vectors = 1)
KERNEL(gather,
       "vpcmpeqd %ymm2, %ymm2, %ymm2; vpxor %xmm1, %xmm1, %xmm1; vgatherdpd %ymm2, (%r9,%xmm1,8), "
       "%ymm0",
       3, .loads = 1)
KERNEL(masked_moves,
       "vpcmpeqd %ymm1, %ymm1, %ymm1; vmaskmovpd (%r9), %ymm1, %ymm0; vmaskmovpd %ymm0, %ymm1, "
       "32(%r9)",
       3, .loads = 1, .stores = 1)
KERNEL(vectors_among_scalars,
       "mov %r9, %rax; vmovupd (%rax), %ymm0; add $32, %rax; vaddpd (%rax), %ymm0, %ymm0; mov "
       "(%rax), %ecx; vmovupd %ymm0, (%rax)",
       6, .loads = 3, .stores = 1, .arithmetic = ADD, .doubles = 4, .vectors = 1)
KERNEL(branch_on_vectors, "vpxor %xmm0, %xmm0, %xmm0; vptest %ymm0, %ymm0; jz 1f; ud2; 1:", 3,
       .taken = 1)

#undef REQUIRE
#define REQUIRE REQUIRE_HOST("sha_ni")

KERNEL(sha, "sha256rnds2 (%r9), %xmm1", 1, .loads = 1)

#undef REQUIRE
#define REQUIRE REQUIRE_HOST("avx512vl")
#define MASK(bits) "mov $" #bits ", %eax; kmovw %eax, %k1;"

KERNEL(zmm_fma, "vfmadd231pd 64(%r9), %zmm17, %zmm0", 1, .loads = 1, .arithmetic = FMA,
       .doubles = 16, .vectors = 1)
KERNEL(broadcast, "vmulps (%r9){1to8}, %ymm1, %ymm20", 1, .loads = 1, .arithmetic = MULTIPLY,
       .singles = 8, .vectors = 1)
KERNEL(embedded_rounding, "vaddpd {rn-sae}, %zmm2, %zmm1, %zmm0", 1, .arithmetic = ADD,
       .doubles = 8, .vectors = 1)
KERNEL(masked_lanes, MASK(0xff13) "vfmadd231pd %zmm2, %zmm1, %zmm0{%k1}", 3, .arithmetic = FMA,
       .doubles = 6, .vectors = 1)
KERNEL(masked_scalar, MASK(2) "vdivsd %xmm2, %xmm1, %xmm0{%k1}{z}", 3, .arithmetic = DIVIDE)
KERNEL(vrcp14, "vrcp14ps %zmm1, %zmm0", 1, .arithmetic = RECIPROCAL, .singles = 16, .vectors = 1)
KERNEL(scatter, MASK(7) "vpxor %xmm1, %xmm1, %xmm1; vscatterdpd %zmm0, (%r9,%ymm1,8){%k1}", 4,
       .stores = 1)
KERNEL(compress, MASK(6) "vcompresspd %zmm0, (%r9){%k1}; vexpandpd (%r9), %zmm0{%k1}", 4,
       .loads = 1, .stores = 1)
