/* AMD Zen, with and without PerfMonV2. */
#include "ctests/models/checks.h"

#define PERF_CTL5 0xc001020a
#define HOST_ONLY BIT(41)

static void check_totals(const struct chip *chip, enum access access)
{
    static const struct meaning meanings[] = {
        IS("PAPI_TOT_CYC", 0x76),
        IS("PAPI_TOT_INS", 0xc0),
        IS("PAPI_BR_INS", 0xc2),
        IS("PAPI_BR_MSP", 0xc3),
        DIFFERENCE("PAPI_BR_PRC", 0xc2, 0xc3),
        DIFFERENCE("PAPI_BR_NTK", 0xc2, 0xc4),
        IS("RETIRED_TAKEN_BRANCH_INSTRUCTIONS", 0xc4),
        IS("r20000078f", 0x20000078f),
    };

    boot_and_init(chip, access);
    CHECK_EQ(PAPI_num_cmp_hwctrs(0), 6);
    check_each(access, meanings, COUNT_OF(meanings));
    CHECK_SET(route_of(access), IS("PAPI_TOT_CYC", 0x76), IS("PAPI_TOT_INS", 0xc0),
              IS("PAPI_BR_INS", 0xc2), IS("PAPI_BR_MSP", 0xc3), IS("PAPI_BR_TKN", 0xc4),
              IS("rc1", 0xc1));
    CHECK_CONFLICT("PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_BR_TKN",
                   "rc1", "rc8");
    check_access_used(access);
    shut_down();
}

TEST_THROUGH_EVERY_ACCESS(zen_2_totals, check_totals, &zen_2)
TEST_THROUGH_EVERY_ACCESS(perfmon_v2_totals, check_totals, &zen_4)

static void check_merge(const struct chip *chip, enum access access)
{
    const struct meaning flops = IS("r1f03", 0x1f03);

    boot_and_init(chip, access);
    CHECK_SET(ROUTE_DIRECT, flops);
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0), IS("PAPI_BR_INS", 0xc2),
              IS("PAPI_BR_MSP", 0xc3), flops, IS("PAPI_TOT_CYC", 0x76));
    CHECK_SET(ROUTE_DIRECT, IS("r0103", 0x0103), IS("r0203", 0x0203), flops);
    CHECK_CONFLICT("r0103", "r0203", "r0403", "PAPI_TOT_INS");
    CHECK_CONFLICT("PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_BR_TKN",
                   "r1f03");
    shut_down();
}

TEST_THROUGH(zen_2_flops_take_a_merged_pair, msr_safe, check_merge, &zen_2, MSR_SAFE)
TEST_THROUGH(perfmon_v2_flops_take_a_merged_pair, rdpmc, check_merge, &zen_4, RDPMC)

TEST(papis_flops_preset_goes_direct)
{
    struct machine machine = machine_with(&zen_2, MSR_BATCH);
    long long total;

    machine.libpfm_pmu = "amd64_fam17h_zen2";
    boot(&machine);
    init_papi();
    const int set = NEW_SET("PAPI_FP_OPS");
    CHECK_OK(PAPI_start(set));
    run_cycles(0x0f03, USER, 1000, 32);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_STR_HAS(captured(), ROUTE_DIRECT);
    CHECK_EQ(total, 32000);
}

TEST(perfmon_v2_says_how_many_counters_there_are)
{
    struct chip chip = zen_4;

    chip.counters = 4;
    boot_and_init(&chip, MSR_SAFE);
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0), IS("PAPI_BR_INS", 0xc2));
    CHECK_CONFLICT("PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_BR_TKN");
}

TEST(what_linux_leaves_in_an_idle_selector_is_put_back)
{
    const struct machine machine = machine_with(&zen_2, MSR_SAFE);

    boot(&machine);
    chip_leave_behind(PERF_CTL5, UINT64_MAX, HOST_ONLY | 0x130076);
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("r0103", 0x0103), IS("r0203", 0x0203), IS("r0403", 0x0403));
}
