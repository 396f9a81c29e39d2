/* The simulator's CPUID hides much of the real CPU, and /proc/cpuinfo does not. */
#ifndef PMUD_CTESTS_SIMULATED_HOST_CPU_H
#define PMUD_CTESTS_SIMULATED_HOST_CPU_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "ctests/harness.h"

#define REQUIRE_HOST(flag)                                                                         \
    if (!host_has_flag(flag))                                                                      \
    SKIP("this CPU lacks " flag)

static inline bool host_has_flag(const char *flag)
{
    FILE *facts = fopen("/proc/cpuinfo", "r");
    char word[64] = "";

    CHECK(facts != NULL);
    while (strcmp(word, flag) != 0 && fscanf(facts, "%63s", word) == 1)
        continue;
    fclose(facts);
    return strcmp(word, flag) == 0;
}

#endif
