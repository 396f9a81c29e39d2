#include "src/arch/arch.h"

#include <time.h>

#include "src/arch/timer.h"

#define NS_PER_SECOND UINT64_C(1000000000)

bool pmud_ticks_are_a_register(void)
{
    return pmud_timer_frequency() != 0;
}

__attribute__((noinline)) uint64_t pmud_clock_ns(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t pmud_ticks(void)
{
    return pmud_ticks_are_a_register() ? pmud_timer_count() : pmud_clock_ns(CLOCK_MONOTONIC);
}

uint64_t pmud_ticks_per_second(void)
{
    return pmud_ticks_are_a_register() ? pmud_timer_frequency() : NS_PER_SECOND;
}
