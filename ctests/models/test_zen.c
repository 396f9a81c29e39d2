/* AMD Zen, with and without PerfMonV2. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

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
        DIFFERENCE("PAPI_BR_PRC", 0xd1, 0xc3),
        DIFFERENCE("PAPI_BR_NTK", 0xc2, 0xc4),
        IS("RETIRED_TAKEN_BRANCH_INSTRUCTIONS", 0xc4),
        IS("PAPI_L1_DCM", 0xe860),
        IS("PAPI_L2_TCM", 0x0964),
        IS("PAPI_TLB_DM", 0xff45),
        IS("amd_zen::RETIRED_INSTRUCTIONS", 0xc0),
        IS("ex_ret_cond", 0xd1),
        IS("r20000078f", 0x20000078f),
    };

    boot_and_init(chip, access);
    CHECK_EQ(PAPI_num_cmp_hwctrs(0), 6);
    check_each(access, meanings, COUNT_OF(meanings));
    CHECK_SET(route_of(access), IS("PAPI_TOT_CYC", 0x76), IS("PAPI_TOT_INS", 0xc0),
              IS("PAPI_BR_INS", 0xc2), IS("PAPI_BR_MSP", 0xc3), IS("PAPI_BR_CN", 0xd1),
              IS("rc1", 0xc1));
    CHECK_CONFLICT("PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_BR_CN",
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
    CHECK_CONFLICT("PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_BR_CN",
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

static void boot_model(unsigned family, unsigned model)
{
    struct chip chip = zen_4;

    chip.family = family;
    chip.model = model;
    boot_and_init(&chip, MSR_SAFE);
}

/* Generations share a family, and each has a unit mask of its own for all FLOPs. */
#define TEST_MODEL(name, family, model, ...)                                                       \
    TEST(name##_has_its_generations_codes)                                                         \
    {                                                                                              \
        boot_model(family, model);                                                                 \
        CHECK_SET(ROUTE_DIRECT, __VA_ARGS__);                                                      \
    }

TEST_MODEL(renoir, 0x17, 0x60, IS("PAPI_FP_OPS", 0x0f03), SUM("PAPI_TLB_IM", 0x84, 0x0785))
TEST_MODEL(milan, 0x19, 0x01, IS("PAPI_FP_OPS", 0x0f03), IS("PAPI_FP_INS", 0x07cb))
TEST_MODEL(cezanne, 0x19, 0x50, IS("PAPI_FP_OPS", 0x0f03), SUM("PAPI_TLB_IM", 0x84, 0x0f85))
TEST_MODEL(genoa, 0x19, 0x11, IS("PAPI_FP_OPS", 0x1f03),
           DIFFERENCE("PAPI_BR_TKN", 0xc4, 0x1000000c9))
TEST_MODEL(bergamo, 0x19, 0xa0, IS("PAPI_FP_OPS", 0x1f03), IS("PAPI_REF_CYC", 0x100000120))
TEST_MODEL(turin, 0x1a, 0x02, IS("PAPI_FP_OPS", 0x0f03), SUM("PAPI_DP_OPS", 0x8f03, 0xaf03))
TEST_MODEL(strix, 0x1a, 0x24, IS("PAPI_L1_DCM", 0xe060), SUM("PAPI_SP_OPS", 0x4f03, 0x6f03))
TEST_MODEL(venice, 0x1a, 0x50, IS("PAPI_L1_DCM", 0xe060), SUM("PAPI_DP_OPS", 0x8f03, 0xaf03))
TEST_MODEL(turin_dense, 0x1a, 0x11, IS("PAPI_L1_ICA", 0x100001f8e))

TEST(zen_6_says_that_it_cannot_count_instruction_cache_accesses)
{
    boot_model(0x1a, 0x50);
    check_preset_absent(PAPI_L1_ICA, "no event for accesses to its instruction cache");
}

TEST(a_later_zen_keeps_only_what_never_changed)
{
    boot_model(0x1b, 0x00);
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_BR_TKN", 0xc4));
    CHECK_EQ(PAPI_query_event(PAPI_FP_OPS), PAPI_ENOEVNT);
}

TEST(a_users_section_for_the_architecture_holds_on_a_chip_with_its_own_row)
{
    const struct machine machine = machine_with(&zen_4, MSR_SAFE);
    const int file = memfd_create("events", 0);
    char path[32];

    snprintf(path, sizeof path, "/dev/fd/%d", file);
    dprintf(file, "CPU,amd_zen\nPRESET,PAPI_TOT_IIS,NOT_DERIVED,rc1\n");
    boot(&machine);
    setenv("PAPI_CSV_EVENT_FILE", path, 1);
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_IIS", 0xc1));
}

TEST(taken_branches_are_conditional_ones_on_zen_2)
{
    long long total;

    boot_and_init(&zen_2, MSR_SAFE);
    const int set = NEW_SET("PAPI_BR_TKN");
    CHECK_OK(PAPI_start(set));
    /* 30 jumps, and 70 conditional branches of which 50 are taken. */
    run(0xc2, USER, 100);
    run(0xd1, USER, 70);
    run(0xc4, USER, 80);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 50);
}

TEST(perfmon_v2_says_how_many_counters_there_are)
{
    struct chip chip = zen_4;

    chip.counters = 4;
    boot_and_init(&chip, MSR_SAFE);
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0), IS("PAPI_BR_INS", 0xc2));
    CHECK_CONFLICT("PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_BR_CN");
}

TEST(what_linux_leaves_in_an_idle_selector_is_put_back)
{
    const struct machine machine = machine_with(&zen_2, MSR_SAFE);

    boot(&machine);
    chip_leave_behind(PERF_CTL5, UINT64_MAX, HOST_ONLY | 0x130076);
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("r0103", 0x0103), IS("r0203", 0x0203), IS("r0403", 0x0403));
}
