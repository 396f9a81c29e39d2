/* Prints a digest of each x86 FMA's results on awkward values, for a native run and a simulated one
 * to agree on. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef uint64_t vector __attribute__((vector_size(32)));

/* Zeros, subnormals, infinities, NaNs, and products that round. The halves serve as floats. */
static const uint64_t awkward[] = {0,
                                   0x8000000000000000,
                                   0x0000000100000001,
                                   0x7ff000007f800000,
                                   0xfff00000ff800000,
                                   0x7ff800017fc00001,
                                   0xfff400027fa00002,
                                   0x3ff000003f800000,
                                   0xbff00000bf800000,
                                   0x3ff000013f800001,
                                   0x7fefffff7f7fffff,
                                   0x400921fb40490fdb};
#define AWKWARD (sizeof awkward / sizeof *awkward)

typedef void step(vector operands[3]);

#define STEP(function, code)                                                                       \
    static __attribute__((target("avx2,fma"))) void function(vector operands[3])                   \
    {                                                                                              \
        __asm__ volatile(                                                                          \
            "vmovdqu (%0), %%ymm1; vmovdqu (%0), %%ymm9; vmovdqu 32(%0), %%ymm2;"                  \
            "vmovdqu 32(%0), %%ymm10; vmovdqu 64(%0), %%ymm3; vmovdqu 64(%0), %%ymm12;" code       \
            "; vmovdqu %%ymm1, (%0); vmovdqu %%ymm9, 32(%0)"                                       \
            :                                                                                      \
            : "r"(operands)                                                                        \
            : "xmm1", "xmm2", "xmm3", "xmm9", "xmm10", "xmm12", "memory");                         \
    }
#define STEPS(name, r)                                                                             \
    STEP(name##_##r, #name " %%" #r "mm12, %%" #r "mm2, %%" #r "mm1;" #name " 64(%0), %%" #r       \
                           "mm10, %%" #r "mm9")                                                    \
    STEP(name##_##r##_again, #name " %%" #r "mm3, %%" #r "mm1, %%" #r "mm1;" #name " %%" #r        \
                                   "mm9, %%" #r "mm10, %%" #r "mm9")
#define ROWS(name, r)                                                                              \
    {#name " " #r "mm", name##_##r}, {#name " " #r "mm, repeated", name##_##r##_again},

// clang-format off
#define PACKED(f, name) f(name##ps, x) f(name##ps, y) f(name##pd, x) f(name##pd, y)
#define ANY(f, name) PACKED(f, name) f(name##ss, x) f(name##sd, x)
#define IN_ORDER(f, order) \
    ANY(f, vfmadd##order) ANY(f, vfmsub##order) ANY(f, vfnmadd##order) ANY(f, vfnmsub##order) \
    PACKED(f, vfmaddsub##order) PACKED(f, vfmsubadd##order)
#define EVERY_FMA(f) IN_ORDER(f, 132) IN_ORDER(f, 213) IN_ORDER(f, 231)
// clang-format on

EVERY_FMA(STEPS)

static uint64_t digest(step *run)
{
    uint64_t sum = 0;

    for (size_t choice = 0; choice < AWKWARD * AWKWARD * AWKWARD; choice++) {
        vector operands[3];

        for (size_t i = 0, rest = choice; i < 3; i++, rest /= AWKWARD)
            for (size_t lane = 0; lane < 4; lane++)
                operands[i][lane] = awkward[(rest + lane) % AWKWARD];
        run(operands);
        for (size_t lane = 0; lane < 8; lane++)
            sum = (sum ^ sum >> 29 ^ operands[lane / 4][lane % 4]) * 6364136223846793005U;
    }
    return sum;
}

/* Here other instructions use an FMA's operands and its result. */
static __attribute__((target("avx2,fma"), noinline)) int truncated(double x, double a, double b)
{
    return (int)__builtin_fma(x, a, b);
}

static void print_compiled_code(void)
{
    static volatile float angle = 1.25F;

    printf("%a %a %a %a %d\n", sinf(angle), cosf(angle), logf(angle), tan((double)angle),
           truncated(angle, 1000, 7));
}

int main(void)
{
    static const struct {
        const char *name;
        step *run;
    } steps[] = {EVERY_FMA(ROWS)};

    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        printf("%s: %016" PRIx64 "\n", steps[i].name, digest(steps[i].run));
    print_compiled_code();
    return 0;
}
