#include "src/arch/arch.h"

#include <cpuid.h>

bool pmud_cpuid(uint32_t leaf, struct pmud_cpuid *result)
{
    *result = (struct pmud_cpuid){0};
    return __get_cpuid_count(leaf, 0, &result->eax, &result->ebx, &result->ecx, &result->edx) != 0;
}

void pmud_fence_rdpmc(void)
{
#ifndef __SSE2__
    unsigned registers[4];

    /* A Pentium III has no lfence. */
    if (!__builtin_cpu_supports("sse2")) {
        __cpuid(0, registers[0], registers[1], registers[2], registers[3]);
        return;
    }
#endif
    __asm__ volatile("lfence" : : : "memory");
}

uint64_t pmud_rdpmc(uint32_t index)
{
    /* Whole words, since the instruction clears their upper halves. */
    unsigned long low, high;

    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
    return (uint64_t)high << 32 | low;
}

uint64_t pmud_rdtsc(void)
{
    return __builtin_ia32_rdtsc();
}

uint64_t pmud_stamp(void)
{
    return pmud_rdtsc();
}

/* Nothing cheap tells the TSC's rate. Today's are within a factor of two of this. */
uint64_t pmud_stamps_per_ms(void)
{
    return 2000000;
}
