/* Fitting events to counters, against trying every assignment. */
#include <stdlib.h>

#include "ctests/harness.h"
#include "src/catalog/fit.h"
#include "src/catalog/tables.h"

#define TRIALS 20000

static uint64_t footprint(const struct pmud_need *need, unsigned counter)
{
    return (need->paired ? UINT64_C(3) : 1) << counter;
}

static bool may_take(const struct pmud_need *need, unsigned counter, uint64_t available)
{
    return (need->allowed >> counter & 1) && !(need->paired && counter % 2) &&
           (footprint(need, counter) & ~available) == 0;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool brute_force(const struct pmud_need *needs, unsigned count, uint64_t available)
{
    for (unsigned counter = 0; count > 0 && counter < 8; counter++)
        if (may_take(needs, counter, available) &&
            brute_force(needs + 1, count - 1, available & ~footprint(needs, counter)))
            return true;
    return count == 0;
}

TEST(fitting_agrees_with_brute_force)
{
    unsigned seed = 20240601, fitted = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        const unsigned count = 1 + rand_r(&seed) % 7, some = rand_r(&seed);
        uint64_t available = (some | rand_r(&seed)) & 0xff;
        struct pmud_need needs[8];
        uint8_t counters[8];

        for (unsigned i = 0; i < count; i++) {
            needs[i].allowed = rand_r(&seed) % 3 == 0 ? 0xff : rand_r(&seed) & 0xff;
            needs[i].paired = rand_r(&seed) % 5 == 0;
        }
        const bool fits = pmud_fit(needs, count, available, counters);
        CHECK_EQ(fits, brute_force(needs, count, available));
        for (unsigned i = 0; i < count && fits; i++) {
            CHECK(may_take(&needs[i], counters[i], available));
            available &= ~footprint(&needs[i], counters[i]);
        }
        fitted += fits;
    }
    CHECK_RANGE(fitted, TRIALS / 5, TRIALS * 4 / 5);
}

TEST(chaining_pairs_every_event_but_the_one_on_the_cycle_counter)
{
    static const char *const names[] = {"CPU_CYCLES", "INST_RETIRED", "CPU_CYCLES", "BR_PRED",
                                        "MEM_ACCESS"};
    struct pmud_event events[5];
    struct pmud_plan plan = {0};
    struct pmud_cpu cpu;

    pmud_cpu_of_chip(&cpu, pmud_chip_named("cortex_a53"));
    for (unsigned i = 0; i < 5; i++) {
        pmud_row_encode(&cpu, pmud_find_row(cpu.chip, names[i]), &events[i]);
        CHECK_EQ(pmud_plan_add(&plan, &events[i], PMUD_USER), PMUD_OK);
        CHECK_EQ(pmud_plan_place(&plan, &cpu, cpu.counters, true),
                 i < 4 ? PMUD_OK : PMUD_NO_COUNTER);
        if (i == 3)
            CHECK_EQ(pmud_plan_counters(&plan), 0x8000003f);
    }
    CHECK_EQ(pmud_plan_place(&plan, &cpu, cpu.counters, false), PMUD_OK);
}
