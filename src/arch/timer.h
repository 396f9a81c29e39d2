/* Arm's generic timer. */
#ifndef PMUD_ARCH_TIMER_H
#define PMUD_ARCH_TIMER_H

#include <stdint.h>

/* Zero where user mode has no such timer. */
uint64_t pmud_timer_frequency(void);
uint64_t pmud_timer_count(void);

#endif
