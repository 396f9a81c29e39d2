/* Formulas over names, and the groups' rows on chips that we do not have. */
#include "events/metrics.h"

#include <math.h>
#include <perfmon/pfmlib.h>
#include <stdlib.h>
#include <string.h>

#include "ctests/harness.h"
#include "src/catalog/encode.h"
#include "src/catalog/tables.h"
#include "utils/pmudirect/common/named_formula.h"

/* An invented pipeline, over 1000 cycles. */
static const char pipeline[] =
    " PAPI_TOT_CYC=1000 CPU_CYCLES=1000 TOPDOWN.SLOTS_P=6000 IDQ_UOPS_NOT_DELIVERED.CORE=1260"
    " IDQ_BUBBLES.CORE=1260 INT_MISC.UOP_DROPPING=60 TOPDOWN.BACKEND_BOUND_SLOTS=2400"
    " UOPS_RETIRED.SLOTS=1800 INT_MISC.CLEARS_COUNT=12 IDQ_UOPS_NOT_DELIVERED:CORE=800"
    " UOPS_ISSUED:ANY=2000 UOPS_RETIRED:RETIRE_SLOTS=1600 INT_MISC:RECOVERY_CYCLES=50"
    " DE_NO_DISPATCH_PER_SLOT.NO_OPS_FROM_FRONTEND=1200 DE_NO_DISPATCH_PER_SLOT.BACKEND_STALLS=2400"
    " DE_SRC_OP_DISP.ALL=1800 RETIRED_OPS=1200 STALL_SLOT_FRONTEND=2000 STALL_SLOT_BACKEND=2000"
    " STALL_SLOT=4000 OP_RETIRED=750 OP_SPEC=1000 BR_MIS_PRED=10 r8162=30"
    " page-faults=7 perf::TASK-CLOCK=5 cpu/event=1,umask=2/=3 N0=11";

static double in_pipeline(const char *name)
{
    const char *at = strstr(pipeline, kept(" %s=", name));

    if (at == NULL)
        test_fail(TEST_SITE(name), "is not in the pipeline");
    return strtod(at + 2 + strlen(name), NULL);
}

static double evaluated(const char *text)
{
    const struct named_formula *formula = compile_formula(text);
    double terms[MOST_NAMES];

    CHECK(formula != NULL);
    for (unsigned i = 0; i < formula->name_count; i++)
        terms[i] = in_pipeline(formula->names[i]);
    return pmud_formula_of_reals(&formula->steps, terms);
}

static long tenths(const char *formula)
{
    const double value = evaluated(formula);

    return (long)(10 * value + (value < 0 ? -0.5 : 0.5));
}

TEST(names_end_where_a_user_would_think)
{
    CHECK_EQ(tenths("OP_SPEC-OP_RETIRED"), 2500);
    CHECK_EQ(tenths("page-faults/perf::TASK-CLOCK"), 14);
    CHECK_EQ(tenths("page-faults-1 - {cpu/event=1,umask=2/}"), 30);
    CHECK_EQ(tenths("-N0 * 1e-1 + .5"), -6);
}

TEST(what_is_no_formula_is_refused)
{
    static const char *const texts[] = {"", "1 +", "N0 N0", "2N0", "#", "{}", "{N0", "(1", "1,5"};
    static char longest[5000];

    FOR_EACH(text, texts, LENGTH(texts))
        CHECK(compile_formula(*text) == NULL);
    for (size_t i = 0; i < sizeof longest - 1; i++)
        longest[i] = i % 2 == 0 ? 'a' : '+';
    CHECK(compile_formula(longest) == NULL);
    CHECK(isnan(evaluated("1 / (1 / 0)")));
}

TEST(a_formula_is_written_with_the_brackets_that_it_needs)
{
    static const char *const texts[] = {"a - (b - c) / 2", "(a + b) * c - d", "a / (b * c)"};

    FOR_EACH(text, texts, LENGTH(texts)) {
        const struct named_formula *formula = compile_formula(*text);

        CHECK(strcmp(formula_as_text(&formula->steps, formula->names, false), *text) == 0);
    }
}

TEST(the_list_keeps_groups_and_names_together_with_estimates_last)
{
    const struct pmud_metric *const list = pmud_metrics(), *row = list;

    for (; row->group != NULL; row++)
        for (const struct pmud_metric *earlier = list; earlier < row; earlier++) {
            if (strcmp(earlier->group, row->group) == 0)
                CHECK(strcmp(row[-1].group, row->group) == 0);
            if (strcmp(earlier->name, row->name) == 0) {
                CHECK(strcmp(row[-1].name, row->name) == 0);
                CHECK(row->is_estimate || !earlier->is_estimate);
            }
        }
    CHECK(row - list < PMUD_MAX_METRIC_ROWS);
}

static long topdown(const char *chip, const char *name, unsigned revision)
{
    const struct pmud_metric *row = pmud_metrics();

    for (; row->group != NULL; row++)
        if (strcmp(row->name, name) == 0 && strstr(row->chips, chip) != NULL &&
            (row->below_revision == 0 || revision < row->below_revision))
            break;
    CHECK(row->group != NULL);
    return tenths(row->formula);
}

/* The shares follow from the vendors' own formulas. */
TEST(topdown_divides_the_slots_as_each_vendor_does)
{
    static const struct {
        const char *chip;
        unsigned revision;
        long front, speculation, back, retiring;
    } cases[] = {
        {"sapphire_rapids", 0, 200, 100, 400, 300},
        {"icelake_server", 0, 200, 90, 410, 300},
        {"meteor_lake", 0, 200, 100, 400, 300},
        {"lunar_lake", 0, 210, 90, 400, 300},
        {"intel_arch", 0, 200, 150, 250, 400},
        {"zen4", 0, 200, 100, 400, 200},
        {"zen5", 0, 150, 75, 300, 150},
        {"neoverse_n2", 2, 190, 140, 370, 300},
        {"neoverse_n2", 3, 390, 90, 370, 150},
        {"neoverse_v1", 0, 210, 165, 250, 375},
        {"neoverse_v2", 0, 240, 165, 220, 375},
        {"neoverse_v3", 0, 170, 180, 200, 450},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CHECK_EQ(topdown(cases[i].chip, "frontend_bound", cases[i].revision), cases[i].front);
        CHECK_EQ(topdown(cases[i].chip, "bad_speculation", cases[i].revision),
                 cases[i].speculation);
        CHECK_EQ(topdown(cases[i].chip, "backend_bound", cases[i].revision), cases[i].back);
        CHECK_EQ(topdown(cases[i].chip, "retiring", cases[i].revision), cases[i].retiring);
    }
}

/* Presets, sysfs's events and libpfm4's are not in the chip's tables. */
static void check_on_chip(const char *name, const struct pmud_cpu *cpu)
{
    struct pmud_event event;

    if (strncmp(name, "PAPI_", 5) != 0 && strpbrk(name, "/:") == NULL &&
        strcmp(name, DURATION_NAME) != 0 &&
        (pmud_encode(cpu, name, &event) != PMUD_OK || pmud_cpu_has_event(cpu, &event) != PMUD_OK))
        test_fail(TEST_SITE(name), "is not on %s", cpu->chip->name);
}

TEST(each_row_names_chips_that_have_its_events)
{
    pfm_initialize();
    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++) {
        char *chips = row->chips != NULL ? strdup(row->chips) : NULL;
        const struct named_formula *formula =
            compile_with_lines(row->formula, (unsigned[]){64, 64, 64});

        for (char *rest = chips, *name; (name = strsep(&rest, " ")) != NULL;) {
            struct pmud_cpu cpu;

            if (strcmp(name, PMUD_INTEL_VENDOR) == 0)
                continue;
            CHECK(pmud_chip_named(name) != NULL);
            pmud_cpu_of_chip(&cpu, pmud_chip_named(name));
            FOR_EACH(event, formula->names, formula->name_count)
                check_on_chip(*event, &cpu);
        }
        free(chips);
    }
}
