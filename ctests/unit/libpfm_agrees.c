/* Where libpfm4 has an event of ours, both give the same code. Each of its builds holds the tables
 * of one architecture, so the guests run the cases that the host has to skip. */
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctests/harness.h"
#include "src/catalog/tables.h"

static bool libpfm_code(const char *name, uint64_t *code)
{
    struct perf_event_attr attr = {0};
    pfm_perf_encode_arg_t argument = {.attr = &attr, .size = sizeof argument};
    char spelling[80];

    /* Our names end in the agent, which libpfm4 gives as a unit mask. */
    snprintf(spelling, sizeof spelling, "%s", name != NULL ? name : "");
    for (int attempt = 0; attempt < 2 && name != NULL; attempt++) {
        if (pfm_get_os_event_encoding(spelling, PFM_PLM3, PFM_OS_PERF_EVENT, &argument) == 0) {
            *code = attr.config & 0xffff;
            return true;
        }
        char *last_word = strrchr(spelling, '_');
        if (last_word == NULL ||
            (strcmp(last_word, "_SELF") != 0 && strcmp(last_word, "_ANY") != 0))
            break;
        *last_word = ':';
    }
    return false;
}

static void compare(const char *chip, const char *libpfm_pmu, int least_in_common)
{
    struct pmud_event event;
    struct pmud_cpu cpu;
    int in_common = 0;
    uint64_t theirs;

    pmud_cpu_of_chip(&cpu, pmud_chip_named(chip));
    setenv("LIBPFM_FORCE_PMU", libpfm_pmu, 1);
    if (pfm_initialize() != PFM_SUCCESS || pfm_find_event("INST_RETIRED") < 0)
        SKIP("this build of libpfm4 has no table for the chip");
    for (const struct pmud_event_row *row = NULL; (row = pmud_next_row(cpu.chip, row)) != NULL;) {
        if (!libpfm_code(row->name, &theirs) && !libpfm_code(row->alias, &theirs))
            continue;
        pmud_row_encode(&cpu, row, &event);
        if (theirs != 0 && theirs == cpu.chip->perf_cycle_code)
            theirs = 0x11;
        test_check_eq(TEST_SITE(row->name), (long long)event.selector, (long long)theirs);
        in_common++;
    }
    printf("# %d events in common\n", in_common);
    CHECK(in_common >= least_in_common);
}

TEST(cortex_a7)
{
    compare("cortex_a7", "arm_ac7", 25);
}

TEST(cortex_a53)
{
    compare("cortex_a53", "arm_ac53", 10);
}

TEST(p6)
{
    compare("p6", "p6", 55);
}
