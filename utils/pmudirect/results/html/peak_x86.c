#include "utils/pmudirect/results/html/peak.h"

/* clang-format off */
__attribute__((target("avx512f"))) static DEFINE_PEAK_LOOP(with_avx512, 64, 16)
__attribute__((target("avx,fma"))) static DEFINE_PEAK_LOOP(with_fma, 32, 12)
__attribute__((target("avx"))) static DEFINE_PEAK_LOOP(with_avx, 32, 12)
static DEFINE_PEAK_LOOP(with_any, 16, 12)

double run_peak_loop(long turns)
/* clang-format on */
{
    return __builtin_cpu_supports("avx512f") ? with_avx512(turns)
           : __builtin_cpu_supports("fma")   ? with_fma(turns)
           : __builtin_cpu_supports("avx")   ? with_avx(turns)
                                             : with_any(turns);
}
