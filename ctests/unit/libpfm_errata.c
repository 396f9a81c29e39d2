/* Names that libpfm4 encodes wrongly get Intel's codes. A PMU that it lacks is skipped. */
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>

#include "ctests/harness.h"
#include "src/catalog/errata.h"
#include "src/catalog/selector.h"
#include "src/catalog/tables.h"

static struct pmud_cpu cpu;
static struct pmud_event event;

static void use_pmu(const char *pmu)
{
    pmud_cpu_of_chip(&cpu, pmud_chip_named("intel_arch"));
    setenv("LIBPFM_FORCE_PMU", pmu, 1);
    if (pfm_initialize() != PFM_SUCCESS || pfm_find_event("INST_RETIRED:ANY_P") < 0)
        SKIP("this build of libpfm4 has no table for the chip");
}

static enum pmud_status encode(const char *text)
{
    struct pmud_name name;

    CHECK_EQ(pmud_name_parse(text, &name), PMUD_OK);
    return pmud_libpfm_encode(&cpu, &name, &event);
}

static void check_code(const char *text, long long config, long long config1)
{
    test_check_eq(TEST_SITE(text), encode(text), PMUD_OK);
    test_check_eq(TEST_SITE(text), (long long)event.perf.config, config);
    test_check_eq(TEST_SITE(text), (long long)event.perf.config1, config1);
}

/* No name of the PMU is left with a code that has to be refused. */
static void check_none_is_refused(void)
{
    struct pmud_libpfm_text base, mask;
    char text[256];
    int encoded = 0;

    for (int index = PMUD_NOT_IN_LIBPFM; (index = pmud_libpfm_next_event(index)) >= 0;) {
        CHECK(pmud_libpfm_describe_event(index, &base));
        test_check(TEST_SITE(base.name), encode(base.name) != PMUD_ABSENT_EVENT);
        for (unsigned i = 0; pmud_libpfm_describe_attribute(index, i, &mask) && !mask.is_modifier;
             i++, encoded++) {
            snprintf(text, sizeof text, "%s:%s", base.name, mask.name);
            test_check(TEST_SITE(text), encode(text) != PMUD_ABSENT_EVENT);
        }
    }
    CHECK(encoded > 50);
}

/* Once corrected, libpfm4 is a witness for our own table. */
static void check_agrees_with(const char *chip)
{
    const struct pmud_chip *ours = pmud_chip_named(chip);
    int in_common = 0;

    for (const struct pmud_event_row *row = NULL; (row = pmud_next_row(ours, row)) != NULL;) {
        /* libpfm4 may ask for the fixed counter by its number. */
        if (encode(row->name) != PMUD_OK || event.perf.config == 0x100)
            continue;
        test_check_eq(TEST_SITE(row->name), (long long)pmud_selector_of_row(&cpu, row),
                      (long long)event.perf.config);
        in_common++;
    }
    CHECK(in_common >= 40);
}

static void check_golden_cove(const char *pmu)
{
    use_pmu(pmu);
    check_code("TOPDOWN:BAD_SPEC_SLOTS", 0x4a4, 0);
    CHECK(!event.perf.must_lead && !event.perf.no_user_read);
    check_code("TOPDOWN:BACKEND_BOUND_SLOTS", 0x2a4, 0);
    check_code("topdown.br_mispredict_slots", 0x8a4, 0);
    check_code("TOPDOWN:MEMORY_BOUND_SLOTS", 0x10a4, 0);
    check_code("TOPDOWN:SLOTS", 0x400, 0);
    check_code("CPU_CLK_UNHALTED:THREAD", 0x3c, 0);
    check_code("CPU_CLK_UNHALTED:REF_TSC", 0x300, 0);
    check_code("CPU_CLK_UNHALTED:DISTRIBUTED", 0x2ec, 0);
    check_code("INST_RETIRED:PREC_DIST", 0x100, 0);
    check_code("UOPS_RETIRED:MS", 0x4c2, 0x8);
    check_code("INT_MISC:UNKNOWN_BRANCH_CYCLES", 0x40ad, 0x7);
    check_code("MEM_TRANS_RETIRED:STORE_SAMPLE", 0x2cd, 0);
    check_code("ARITH:IDIV_ACTIVE", 0x10008b0, 0);
    check_none_is_refused();
}

TEST(sapphire_rapids)
{
    check_golden_cove("spr");
    check_agrees_with("sapphire_rapids");
    check_code("spr::INST_RETIRED", 0xc0, 0);
    check_code("ARITH:IDIV_ACTIVE:c=2", 0x20008b0, 0);
    check_code("EXE:AMX_BUSY", 0x2b7, 0);
}

TEST(granite_rapids)
{
    check_golden_cove("gnr");
    check_agrees_with("granite_rapids");
    check_code("EXE:AMX_BUSY", 0x2b7, 0);
    check_code("FRONTEND_RETIRED:MISP_ANT", 0x2c6, 0x9);
}

TEST(alder_lake)
{
    check_golden_cove("adl_glc");
    check_agrees_with("alder_lake_p_cores");
    check_code("CPU_CLK_UNHALTED:PAUSE_INST", 0x10440ec, 0);
    check_code("MEM_TRANS_RETIRED:LOAD_LATENCY_GT_512", 0x1cd, 0x200);
}

TEST(ice_lake)
{
    use_pmu("icx");
    check_agrees_with("icelake_server");
    check_code("TOPDOWN:BACKEND_BOUND_SLOTS", 0x2a4, 0);
    check_code("MEM_LOAD_MISC_RETIRED:UC", 0x4d4, 0);
    check_none_is_refused();
}

TEST(goldmont)
{
    use_pmu("glm");
    check_code("CPU_CLK_UNHALTED:CORE_P", 0x3c, 0);
    check_code("CPU_CLK_UNHALTED:REF", 0x13c, 0);
    check_none_is_refused();
}

TEST(a_code_that_is_right_on_an_older_core_stays)
{
    use_pmu("skx");
    check_code("INST_RETIRED:PREC_DIST", 0x1c0, 0);
    check_none_is_refused();
}

TEST(an_unknown_pseudo_event_is_refused)
{
    static const struct pmud_name name;
    uint64_t config = 0x2000, config1 = 0;

    CHECK_EQ(pmud_correct_libpfm(PMUD_NOT_IN_LIBPFM, &name, &config, &config1), PMUD_ABSENT_EVENT);
    CHECK_STR_HAS(pmud_last_refusal()->text, "0x2000");
}
