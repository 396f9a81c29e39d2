/* The short cuts of start-up and listing give what the long ways give. */
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctests/harness.h"
#include "papi/tables.h"
#include "src/catalog/tables.h"
#include "src/resolver/event_file.h"
#include "src/resolver/listing.h"

#define ROWS 600

static int compare_sections(const char *pmu)
{
    static struct pmud_entry read, skipped;
    struct pmud_event_file reading = {.rest = papi_events_table, .pmu = pmu}, skipping = reading;
    enum pmud_status status;
    int count = 0;

    skipping.is_papis = true;
    while (pmud_event_file_next(&reading, &read, &status)) {
        if (read.name == NULL)
            continue;
        do
            test_check(TEST_SITE(pmu), pmud_event_file_next(&skipping, &skipped, &status));
        while (skipped.name == NULL);
        test_check(TEST_SITE(pmu), skipping.rest == reading.rest);
        count++;
    }
    while (pmud_event_file_next(&skipping, &skipped, &status))
        test_check(TEST_SITE(pmu), skipped.name == NULL);
    return count;
}

TEST(skipping_through_papis_table_loses_no_line_of_any_pmu)
{
    char pmu[64];
    int lines = 0;

    CHECK_STR_HAS(papi_preset_names[0], "PAPI_");
    for (const char *at = papi_events_table; (at = strstr(at, "CPU,")) != NULL; at++)
        if (sscanf(at, "CPU,%63[^,\n]", pmu) == 1)
            lines += compare_sections(pmu);
    CHECK(lines > 100);
    CHECK_EQ(compare_sections("none"), 0);
}

static const struct pmud_event_row *row_for(const struct pmud_table *table, const char *text)
{
    const struct pmud_chip chip = {.name = "toy", .tables = {table}};

    return pmud_find_row(&chip, text);
}

/* Each name starts some others, and the last third repeats the first. */
TEST(an_index_finds_the_rows_that_a_search_finds)
{
    static struct pmud_event_row rows[ROWS + 1];
    static char names[ROWS][32];
    char text[64];

    for (unsigned i = 0; i < ROWS; i++) {
        const unsigned n = i % (ROWS / 3 * 2);

        snprintf(names[i], sizeof names[i], "E%u%.*s", n / 4, (int)(n % 4 * 2), ".A.B.C");
        rows[i].name = names[i];
    }
    struct pmud_row_index *index = pmud_index_rows(rows, ROWS);
    const struct pmud_table plain = {.rows = rows}, indexed = {.rows = rows, .index = index};

    CHECK(index != NULL);
    for (unsigned i = 0; i < ROWS; i++) {
        CHECK(row_for(&indexed, names[i]) == &rows[i % (ROWS / 3 * 2)]);
        snprintf(text, sizeof text, "e%u%.*s", i / 4, (int)(i % 9), ":a.b:c:d");
        test_check(TEST_SITE(text), row_for(&indexed, text) == row_for(&plain, text));
    }
    free(index);
}

/* Haswell's L2_LINES_IN has the unit mask I, and like any event the modifier i. */
TEST(a_modifier_is_not_described_as_the_unit_mask_of_its_name)
{
    static struct pmud_machine machine;
    struct pmud_cursor cursor = PMUD_BEFORE_FIRST;
    struct pmud_listed listed;
    char text[500];

    setenv("LIBPFM_FORCE_PMU", "hsw", 1);
    if (pfm_initialize() != PFM_SUCCESS ||
        (cursor.libpfm_index = pfm_find_event("L2_LINES_IN:I")) < 0)
        SKIP("this build of libpfm4 has no table for the chip");
    pmud_cpu_of_chip(&machine.cpu, pmud_chip_named("intel_arch"));
    machine.cpu.is_here = true;
    machine.cpu.counters = 0xf;
    machine.perf.cpu = &machine.cpu;
    do
        CHECK(pmud_list_next_attribute(&machine, &cursor, &listed));
    while (strstr(listed.name, ":i=0") == NULL);
    pmud_describe(&machine, &cursor, listed.name, text, sizeof text);
    CHECK_STR_HAS(text, "masks:invert");
}
