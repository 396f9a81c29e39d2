#include "src/arch/arch.h"

bool pmud_cpuid(uint32_t leaf, struct pmud_cpuid *result)
{
    (void)leaf;
    *result = (struct pmud_cpuid){0};
    return false;
}

void pmud_fence_rdpmc(void)
{
}

uint64_t pmud_rdpmc(uint32_t index)
{
    (void)index;
    /* Only a chip that CPUID named is read this way. */
    __builtin_trap();
}

uint64_t pmud_rdtsc(void)
{
    __builtin_trap();
}

uint64_t pmud_stamp(void)
{
    return pmud_ticks();
}

uint64_t pmud_stamps_per_ms(void)
{
    return pmud_ticks_per_second() / 1000;
}
