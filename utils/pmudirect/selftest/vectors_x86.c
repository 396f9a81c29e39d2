#include "utils/pmudirect/selftest/vectors.h"

struct vectors find_vectors(void)
{
    return (struct vectors){
        .fuses = __builtin_cpu_supports("fma"),
        .fixed_bits = __builtin_cpu_supports("avx512f") ? 512
                      : __builtin_cpu_supports("avx")   ? 256
                                                        : 128,
    };
}
