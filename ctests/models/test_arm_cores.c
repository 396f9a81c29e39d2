/* The Arm cores that have rows of their own, through perf. */
#include <stdio.h>

#include "ctests/models/checks.h"
#include "ctests/models/perf_drivers.h"

#define ARM 0x41
#define CYCLE_COUNTER BIT(31)
#define SCALABLE_FLOPS 0x80c0
#define FIXED_FLOPS 0x80c1

static int sve_bytes;
static uint64_t ever_present;

static void boot_core(unsigned implementer, unsigned part, unsigned counters)
{
    static const uint16_t listed_codes[] = {0x01, 0x02, 0x03, 0x04, 0x05, 0x08, 0x10, 0x11, 0x12,
                                            0x14, 0x16, 0x17, 0x21, 0x22, 0x2d, 0x37, 0x3c, 0};
    static struct perf_pmu pmu;
    static char cpuinfo[128];

    pmu = big_pmu;
    pmu.cpus = 0xf;
    pmu.ordinary_counters = BIT(counters) - 1;
    pmu.counters = pmu.ordinary_counters | CYCLE_COUNTER;
    pmu.listed_codes = listed_codes;
    snprintf(cpuinfo, sizeof cpuinfo,
             "processor\t: 0\nCPU implementer\t: %#x\nCPU architecture: 8\nCPU part\t: %#x\n",
             implementer, part);
    boot(&(struct machine){.cpuinfo = cpuinfo,
                           .sve_bytes = sve_bytes,
                           .perf = {.pmus = {&pmu}, .paranoid = 2, .ever_present = ever_present},
                           .route = "perf"});
    init_papi();
}

static void check_flops(long long weight_of_sve)
{
    const int set = NEW_SET("PAPI_FP_OPS");
    long long total;

    CHECK_OK(PAPI_start(set));
    run(SCALABLE_FLOPS, USER, 1000);
    run(FIXED_FLOPS, USER, 7);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 1000 * weight_of_sve + 7);
}

#define TEST_FLOPS(name, implementer, part, weight_of_sve)                                         \
    TEST(name##_weighs_sve_by_its_vector_length)                                                   \
    {                                                                                              \
        boot_core(implementer, part, 6);                                                           \
        check_flops(weight_of_sve);                                                                \
    }

TEST_FLOPS(neoverse_n2, ARM, 0xd49, 1)
TEST_FLOPS(cobalt_100, 0x6d, 0xd49, 1)
TEST_FLOPS(neoverse_n3, ARM, 0xd8e, 1)
TEST_FLOPS(neoverse_v1, ARM, 0xd40, 2)
TEST_FLOPS(neoverse_v2, ARM, 0xd4f, 1)
TEST_FLOPS(neoverse_v3, ARM, 0xd84, 1)
TEST_FLOPS(olympus, 0x4e, 0x010, 1)
TEST_FLOPS(a64fx, 0x46, 0x001, 4)

TEST(shortened_vectors_weigh_less)
{
    sve_bytes = 32;
    boot_core(0x46, 0x001, 8);
    check_flops(2);
}

TEST(neoverse_v2_totals)
{
    static const struct meaning meanings[] = {
        IS("PAPI_L1_DCM", 0x03),
        IS("PAPI_L2_LDM", 0x52),
        IS("PAPI_L3_TCM", 0x37),
        IS("PAPI_TLB_DM", 0x2d),
        IS("PAPI_TLB_IM", 0x02),
        SUM("PAPI_TLB_TL", 0x05, 0x02),
        IS("PAPI_BR_INS", 0x21),
        DIFFERENCE("PAPI_BR_PRC", 0x21, 0x22),
        SUM("PAPI_VEC_INS", 0x8006, 0x8005),
        SUM("PAPI_LST_INS", 0x70, 0x71),
        IS("pmuv3::INST_RETIRED", 0x08),
        IS("neoverse_v2::FP_DP_SPEC", 0x801c),
    };

    boot_core(ARM, 0xd4f, 6);
    check_each(PERF_READ, meanings, COUNT_OF(meanings));
    check_preset_absent(PAPI_DP_OPS, "one precision's lanes");
}

TEST(olympus_totals)
{
    static const struct meaning meanings[] = {
        SUM("PAPI_SP_OPS", 0x80c4, 0x80c5),
        SUM("PAPI_DP_OPS", 0x80c6, 0x80c7),
        IS("PAPI_L3_LDM", 0xa2),
        IS("CPU_SLOT", 0x1e1),
        IS("STALL_FRONTEND_FLUSH", 0x8162),
    };

    boot_core(0x4e, 0x010, 6);
    check_each(PERF_READ, meanings, COUNT_OF(meanings));
}

TEST(the_pmus_own_list_outranks_the_cores_manual)
{
    boot_core(ARM, 0xd0c, 6);
    CHECK_SET(ROUTE_PERF, IS("STALL", 0x3c));
    CHECK_EQ(PAPI_query_named_event("STALL_BACKEND"), PAPI_ENOEVNT);
}

TEST(a_guest_with_two_counters_is_offered_what_fits_them)
{
    boot_core(ARM, 0xd4f, 2);
    check_flops(1);
    check_preset_absent(PAPI_L1_TCH, "do not fit");
    check_preset_absent(PAPI_SYC_INS, "do not fit");
}

TEST(a_core_with_more_counters_than_its_row_can_use_them)
{
    boot_core(0xc0, 0xac3, 10);
    CHECK_SET(ROUTE_PERF, IS("PAPI_L1_DCM", 0x03), IS("PAPI_L1_DCA", 0x04), IS("PAPI_L1_ICM", 0x01),
              IS("PAPI_L1_DCR", 0x40), IS("PAPI_L1_DCW", 0x41), IS("PAPI_BR_INS", 0x21),
              IS("PAPI_TOT_INS", 0x08));
}

TEST(stall_slots_that_kvm_hides_are_offered_if_they_count)
{
    ever_present = 0x3f;
    boot_core(ARM, 0xd4f, 6);
    const int set = NEW_SET("STALL_SLOT");
    long long total;

    CHECK_OK(PAPI_start(set));
    run(0x3f, USER, 500);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 500);
    CHECK_EQ(PAPI_query_named_event("STALL_SLOT_BACKEND"), PAPI_ENOEVNT);
}

static void check_cycle_code(const char *driver, uint64_t code)
{
    static struct perf_pmu pmu;

    pmu = big_pmu;
    pmu.name = driver;
    pmu.cpus = 0xf;
    boot(&(struct machine){.cpuinfo = "processor\t: 0\nCPU implementer\t: 0x41\n"
                                      "CPU architecture: 7\nCPU part\t: 0xd08\n",
                           .perf = {.pmus = {&pmu}, .paranoid = 2},
                           .route = "perf"});
    init_papi();
    CHECK_OK(PAPI_start(NEW_SET("PAPI_TOT_CYC")));
    CHECK_EQ(perf_last_hardware_event()->config, code);
}

TEST(a_32_bit_kernels_pmuv3_driver_gets_the_architectures_cycle_code)
{
    check_cycle_code("armv8_cortex_a72", 0x11);
}

TEST(its_armv7_driver_gets_its_own)
{
    check_cycle_code("armv7_cortex_a15", 0xff);
}
