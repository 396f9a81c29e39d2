#include "src/arch/timer.h"

#include <sys/auxv.h>

static uint32_t frequency;

__attribute__((constructor(101))) static void find_frequency(void)
{
    /* The driver that announces the event stream also opens the timer to user mode. */
    if (getauxval(AT_HWCAP) & HWCAP_ARM_EVTSTRM)
        __asm__ volatile("mrc p15, 0, %0, c14, c0, 0" : "=r"(frequency));
}

uint64_t pmud_timer_frequency(void)
{
    return frequency;
}

uint64_t pmud_timer_count(void)
{
    uint64_t count;

    __asm__ volatile("mrrc p15, 1, %Q0, %R0, c14" : "=r"(count) : : "memory");
    return count;
}
