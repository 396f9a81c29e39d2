/* Virtual time. It passes only when a test says so, and the library's thread sleeps by it. */
#ifndef PMUD_CTESTS_MODELS_CLOCK_H
#define PMUD_CTESTS_MODELS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Waits until the library's threads sleep. Gives the nanoseconds until one is due, or `most`. */
uint64_t clock_quiet_time(uint64_t most);
/* Returns when the threads that fell due have run, and sleep again. */
void clock_advance(uint64_t ns);
/* While frozen, as under SIGSTOP, no sleep times out. */
void clock_freeze_sleepers(bool frozen);

#endif
