#include "src/arch/arch.h"

#include <cpuid.h>

bool pmud_cpuid(uint32_t leaf, struct pmud_cpuid *result)
{
    *result = (struct pmud_cpuid){0};
    return __get_cpuid_count(leaf, 0, &result->eax, &result->ebx, &result->ecx, &result->edx) != 0;
}

uint64_t pmud_rdpmc(uint32_t index)
{
    uint32_t low, high;

    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "memory");
    return (uint64_t)high << 32 | low;
}
