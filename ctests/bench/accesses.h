/* The tally of register accesses that the lab's x86 PMU keeps; see ctests/lab/qemu/pmu_chips.c. */
#ifndef PMUD_CTESTS_BENCH_ACCESSES_H
#define PMUD_CTESTS_BENCH_ACCESSES_H

#include <stdbool.h>
#include <stdint.h>

#define ACCESS_KINDS 3

static const char *const access_names[ACCESS_KINDS] = {"rdmsr", "wrmsr", "rdpmc"};

#if defined(__x86_64__) || defined(__i386__)

#include <cpuid.h>

#define ACCESSES_LEAF 0x4fffff00
#define ACCESSES_SIGNATURE 0x21554d50

/* False on any other machine. */
static inline bool read_accesses(uint32_t *tallies)
{
    uint32_t signature;

    __cpuid_count(ACCESSES_LEAF, 0, tallies[0], tallies[1], tallies[2], signature);
    return signature == ACCESSES_SIGNATURE;
}

#else

static inline bool read_accesses(uint32_t *tallies)
{
    tallies[0] = 0;
    return false;
}

#endif

#endif
