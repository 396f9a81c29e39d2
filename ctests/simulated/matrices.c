/* An N by N matrix multiply is 2N³ operations, in whichever instructions it is written. */
#include "ctests/support.h"

#define N 32

static _Alignas(32) double left[N][N], right[N][N], product[N][N];

/* The empty asm keeps the compiler from fusing or widening what the test means to be apart. */
#ifdef __aarch64__
#define KEEP(value) __asm__("" : "+w"(value))
#define FUSE(sum, a, b) __asm__("fmla %0.2d, %1.2d, %2.2d" : "+w"(sum) : "w"(a), "w"(b))
#define WIDEST 2
#define WIDE
#define HAS_WIDE true
#else
#define KEEP(value) __asm__("" : "+x"(value))
#define FUSE(sum, a, b) __asm__("vfmadd231pd %2, %1, %0" : "+x"(sum) : "x"(a), "xm"(b))
#define WIDEST 4
#define WIDE __attribute__((target("avx2,fma")))
#define HAS_WIDE (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
#endif

typedef double pair __attribute__((vector_size(16), may_alias));
typedef double wide __attribute__((vector_size(8 * WIDEST), may_alias));

#define APART(sum, a, b)                                                                           \
    (a) *= (b);                                                                                    \
    KEEP(a);                                                                                       \
    (sum) += (a)

#define MULTIPLY(type, lanes, step)                                                                \
    for (int row = 0; row < N; row++)                                                              \
        for (size_t column = 0; column < N; column += (lanes)) {                                   \
            type sum = {0};                                                                        \
            KEEP(sum);                                                                             \
            for (int k = 0; k < N; k++) {                                                          \
                type a = *(type *)&right[k][column], b = left[row][k] - (type){0};                 \
                step(sum, a, b);                                                                   \
            }                                                                                      \
            *(type *)&product[row][column] = sum;                                                  \
        }

static void scalar(void)
{
    MULTIPLY(double, 1, APART)
}

static void two_lanes(void)
{
    MULTIPLY(pair, 2, APART)
}

static WIDE void widest(void)
{
    MULTIPLY(wide, WIDEST, APART)
}

static WIDE void fused(void)
{
    MULTIPLY(wide, WIDEST, FUSE)
}

static void check(void (*multiply)(void), int operations_each)
{
    long long values[2];

    for (int i = 0; i < N * N; i++)
        left[i / N][i % N] = right[i / N][i % N] = 2;
    init_papi();
    const int set = NEW_SET("PAPI_DP_OPS", "PAPI_FP_INS");
    CHECK_OK(PAPI_start(set));
    multiply();
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(product[N - 1][N - 1], 4 * N);
    CHECK_EQ(values[0], 2 * N * N * N);
    CHECK_EQ(values[1], 2 * N * N * N / operations_each);
}

TEST(as_scalar_code)
{
    check(scalar, 1);
}

TEST(on_two_lanes)
{
    check(two_lanes, 2);
}

TEST(on_the_widest_vectors)
{
    if (!HAS_WIDE)
        SKIP("this CPU lacks AVX2 or FMA");
    check(widest, WIDEST);
}

TEST(with_fused_multiply_adds)
{
    if (!HAS_WIDE)
        SKIP("this CPU lacks AVX2 or FMA");
    check(fused, 2 * WIDEST);
}
