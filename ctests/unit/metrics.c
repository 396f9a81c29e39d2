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
#include "utils/pmudirect/measure/chip_rows.h"

/* An invented pipeline, over 1000 cycles. */
static const char pipeline[] =
    " PAPI_TOT_CYC=1000 CPU_CYCLES=1000 TOPDOWN.SLOTS_P=6000 IDQ_UOPS_NOT_DELIVERED.CORE=1260"
    " IDQ_BUBBLES.CORE=1260 INT_MISC.UOP_DROPPING=60 TOPDOWN.BACKEND_BOUND_SLOTS=2400"
    " UOPS_RETIRED.SLOTS=1800 INT_MISC.CLEARS_COUNT=12 IDQ_UOPS_NOT_DELIVERED:CORE=800"
    " UOPS_ISSUED:ANY=2000 UOPS_RETIRED:RETIRE_SLOTS=1600 INT_MISC:RECOVERY_CYCLES=50"
    " DE_NO_DISPATCH_PER_SLOT.NO_OPS_FROM_FRONTEND=1200 DE_NO_DISPATCH_PER_SLOT.BACKEND_STALLS=2400"
    " DE_SRC_OP_DISP.ALL=1800 RETIRED_OPS=1200 STALL_SLOT_FRONTEND=2000 STALL_SLOT_BACKEND=2000"
    " STALL_SLOT=4000 OP_RETIRED=750 OP_SPEC=1000 BR_MIS_PRED=10 r8162=30 CPU_SLOT=10000 "
    "STALL_SLOT_FRONTEND_WITHOUT_MISPRED=1900"
    " TOPDOWN_FE_BOUND.ALL_P=1200 TOPDOWN_BE_BOUND.ALL_P=2400 TOPDOWN_RETIRING.ALL_P=1800"
    " TOPDOWN_BAD_SPECULATION.ALL_P=600 duration_time=2 PAPI_FP_OPS=6400 PAPI_L2_DCM=10 "
    "L2D_CACHE_WB=5"
    " uncore_imc/event=5,umask=0xcf/=1 uncore_imc/event=6,umask=0xcf/=2"
    " uncore_imc/event=5,umask=0xf0/=4 uncore_imc/event=6,umask=0xf0/=8"
    " uncore_hbm/event=5,umask=0xcf/=100 uncore_hbm/event=5,umask=0xf0/=200"
    " FP_ARITH_INST_RETIRED.SCALAR=1600 FP_FIXED_OPS_SPEC=640"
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

TEST(the_list_keeps_groups_and_names_together)
{
    const struct pmud_metric *const list = pmud_metrics(), *row = list;

    for (; row->group != NULL; row++)
        for (const struct pmud_metric *earlier = list; earlier < row; earlier++) {
            if (strcmp(earlier->group, row->group) == 0)
                CHECK(strcmp(row[-1].group, row->group) == 0);
            if (strcmp(earlier->name, row->name) == 0)
                CHECK(strcmp(row[-1].name, row->name) == 0);
        }
    CHECK(row - list < PMUD_MAX_METRIC_ROWS);
}

/* The first that stat would try, or NULL. */
static const struct pmud_metric *row_on(const char *chip, unsigned model, const char *name,
                                        unsigned revision)
{
    struct pmud_cpu cpu;

    pmud_cpu_of_chip(&cpu, pmud_chip_named(chip));
    cpu.signature.model = model;
    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++)
        if (strcmp(row->name, name) == 0 && is_row_for(row, &cpu, revision))
            return row;
    return NULL;
}

static long tenths_of(const struct pmud_metric *row)
{
    CHECK(row != NULL);
    return tenths(compile_with_line(row->formula, 256)->text);
}

static long topdown(const char *chip, const char *name, unsigned revision)
{
    return tenths_of(row_on(chip, 0, name, revision));
}

TEST(memory_traffic_has_every_scheduler_and_kind_of_memory)
{
    CHECK_EQ(tenths_of(row_on("granite_rapids", 0, "memory_bytes", 0)), 640 * 15);
    CHECK_EQ(tenths_of(row_on("sierra_forest", 0, "memory_bytes", 0)), 640 * 15);
    CHECK_EQ(tenths_of(row_on("clearwater_forest", 0, "memory_bytes", 0)), 640 * 15);
    CHECK_EQ(tenths_of(row_on("intel_arch", 0xb6, "memory_bytes", 0)), 640 * 15);
    CHECK_EQ(tenths_of(row_on("sapphire_rapids", 0, "memory_bytes", 0)), 640 * 5 + 320 * 300);
    CHECK_EQ(tenths_of(row_on("a64fx", 0, "memory_bytes", 0)), 2560 * 15);
    CHECK_EQ(tenths_of(row_on("a64fx", 0, "intensity", 0)), 17);
}

TEST(what_could_be_far_off_is_not_given)
{
    CHECK(row_on("intel_arch", 0xfe, "memory_bytes", 0) == NULL);
    CHECK(row_on("zen3", 0x21, "memory_bytes", 0) == NULL);
    CHECK(row_on("zen4", 0, "intensity_l3", 0) == NULL);
    CHECK(row_on("meteor_lake", 0, "intensity_l1", 0) == NULL);
    CHECK(row_on("neoverse_v1", 0, "l2_miss_bytes", 0) == NULL);
    CHECK(row_on("neoverse_v1", 0, "intensity_l2", 0) == NULL);
    CHECK(strstr(row_on("zen4", 0, "intensity_l2", 0)->formula, "L2_PF_MISS_L2_L3") != NULL);
}

/* Linux's masks are 0xde for all sources, and 0x02 for the core's own complex. */
TEST(zens_misses_of_l3_are_all_that_its_own_complex_did_not_have)
{
    const char *formula = row_on("zen5", 0, "l3_miss_bytes", 0)->formula;
    struct pmud_event event;
    struct pmud_cpu cpu;

    pmud_cpu_of_chip(&cpu, pmud_chip_named("zen5"));
    CHECK_EQ(pmud_encode(&cpu, compile_with_line(formula, 64)->names[0], &event), PMUD_OK);
    CHECK_EQ(event.perf.config, 0x100000065 | (0xde & ~0x02) << 8);
}

TEST(vectors_have_what_scalars_leave)
{
    CHECK_EQ(tenths_of(row_on("sapphire_rapids", 0, "vectorised_flops", 0)), 750);
    CHECK_EQ(tenths_of(row_on("a64fx", 0, "sve_flops", 0)), 900);
}

TEST(energy_names_the_module_that_serves_the_chip)
{
    CHECK(strstr(real_group_for("energy", pmud_chip_named("granite_rapids"))->fix,
                 " intel_rapl_tpmi ") != NULL);
    CHECK(strstr(real_group_for("energy", pmud_chip_named("zen4"))->fix, " rapl ") != NULL);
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
        {"zen6", 0, 150, 75, 300, 150},
        {"sierra_forest", 0, 200, 100, 400, 300},
        {"clearwater_forest", 0, 150, 75, 300, 225},
        {"neoverse_n3", 0, 370, 80, 400, 150},
        {"olympus", 0, 190, 160, 200, 450},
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
            compile_with_constants(row->formula, (unsigned[]){64, 64, 64, 1000});

        for (char *rest = chips, *name; (name = strsep(&rest, " ")) != NULL;) {
            struct pmud_cpu cpu;

            if (strcmp(name, PMUD_INTEL_VENDOR) == 0 || strcmp(name, PMUD_AMD_VENDOR) == 0)
                continue;
            CHECK(pmud_chip_named(name) != NULL);
            pmud_cpu_of_chip(&cpu, pmud_chip_named(name));
            FOR_EACH(event, formula->names, formula->name_count)
                check_on_chip(*event, &cpu);
        }
        free(chips);
    }
}
