#include "src/arch/timer.h"

uint64_t pmud_timer_frequency(void)
{
    return 0;
}

uint64_t pmud_timer_count(void)
{
    return 0;
}
