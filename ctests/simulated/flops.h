/* Functions whose floating-point operations are known, whatever the compiler makes of the rest. */
#ifndef PMUD_CTESTS_SIMULATED_FLOPS_H
#define PMUD_CTESTS_SIMULATED_FLOPS_H

#define FUNCTION static __attribute__((noipa))

static inline __attribute__((always_inline)) void flops(long count)
{
    volatile double sum = 0;

    for (long i = 0; i < count; i++)
        sum = sum + 1;
}

FUNCTION void leaf(long count)
{
    flops(count);
}

#endif
