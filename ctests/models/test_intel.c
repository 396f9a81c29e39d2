/* Intel's architectural counters, versions 1 and 4. */
#include "ctests/models/checks.h"

#define PERFEVTSEL3 0x189
#define PERF_GLOBAL_CTRL 0x38f
#define REFERENCE_CYCLES 0x0300
#define CPUID_NO_BUS_CYCLES BIT(2)
#define CPUID_NO_LLC_MISSES BIT(4)
#define CPUID_NO_BRANCH_MISSES BIT(6)

static void check_totals(const struct chip *chip, enum access access)
{
    static const struct meaning meanings[] = {
        IS("PAPI_TOT_CYC", 0x3c),
        IS("PAPI_TOT_INS", 0xc0),
        IS("PAPI_L3_TCA", 0x4f2e),
        IS("PAPI_L3_TCM", 0x412e),
        IS("PAPI_BR_INS", 0xc4),
        IS("PAPI_BR_MSP", 0xc5),
        DIFFERENCE("PAPI_BR_PRC", 0xc4, 0xc5),
        IS("LLC_MISSES", 0x412e),
        IS("perf::CYCLES", 0x3c),
        IS("r01c2", 0x01c2),
    };

    boot_and_init(chip, access);
    CHECK_EQ(PAPI_num_cmp_hwctrs(0), chip->counters + chip->fixed_counters);
    check_each(access, meanings, COUNT_OF(meanings));
    check_access_used(access);
    shut_down();
}

TEST_THROUGH_EVERY_ACCESS(version_1_totals, check_totals, &core_duo)
TEST_THROUGH_EVERY_ACCESS(version_4_totals, check_totals, &skylake)

static void check_every_counter(const struct chip *chip, enum access access)
{
    boot_and_init(chip, access);
    CHECK_SET(route_of(access), IS("PAPI_TOT_INS", 0xc0), IS("PAPI_TOT_CYC", 0x3c),
              IS("PAPI_BR_INS", 0xc4), IS("PAPI_BR_MSP", 0xc5), IS("PAPI_L3_TCA", 0x4f2e),
              IS("PAPI_L3_TCM", 0x412e), IS("PAPI_REF_CYC", REFERENCE_CYCLES));
    CHECK_CONFLICT("PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_L3_TCA", "PAPI_L3_TCM", "r01c2");
    shut_down();
}

TEST_THROUGH_EVERY_ACCESS(fixed_counters_make_room, check_every_counter, &skylake)

TEST(the_allow_list_covers_a_chip_with_more_counters)
{
    struct chip chip = skylake;

    chip.counters = 8;
    boot_and_init(&chip, MSR_BATCH);
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_BR_INS", 0xc4), IS("PAPI_BR_MSP", 0xc5), IS("r01c2", 0x01c2),
              IS("r02c2", 0x02c2), IS("r02c0", 0x02c0), IS("r08c0", 0x08c0), IS("r013c", 0x013c),
              IS("r023c", 0x023c));
}

TEST(version_1_has_two_counters)
{
    boot_and_init(&core_duo, MSR_SAFE);
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0), IS("PAPI_TOT_CYC", 0x3c));
    CHECK_CONFLICT("PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_BR_INS");
}

/* On a programmable counter their code selects nothing, and perf takes it without a word. */
TEST(reference_cycles_are_not_offered_without_their_fixed_counter)
{
    boot_and_init(&core_duo, MSR_SAFE);
    CHECK_EQ(PAPI_query_event(PAPI_REF_CYC), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_query_named_event("UNHALTED_REFERENCE_CYCLES"), PAPI_ENOEVNT);
}

TEST(reference_cycles_do_not_depend_on_bus_cycles)
{
    struct chip chip = skylake;

    chip.absent_events = CPUID_NO_BUS_CYCLES;
    boot_and_init(&chip, MSR_SAFE);
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_REF_CYC", REFERENCE_CYCLES));
}

TEST(fixed_counters_have_a_width_of_their_own)
{
    struct chip chip = skylake;

    chip.fixed_width = 40;
    boot_and_init(&chip, RDPMC);
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_REF_CYC", REFERENCE_CYCLES), IS("PAPI_BR_INS", 0xc4));
}

TEST(fixed_counters_filter_by_privilege)
{
    long long totals[2];

    boot_and_init(&skylake, MSR_SAFE);
    const int set = NEW_SET("UNHALTED_REFERENCE_CYCLES:k", "INSTRUCTION_RETIRED:u:k");
    CHECK_OK(PAPI_start(set));
    run(REFERENCE_CYCLES, USER, 1000);
    run(REFERENCE_CYCLES, KERNEL, 200);
    run(0xc0, USER, 30);
    run(0xc0, KERNEL, 4);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 200);
    CHECK_EQ(totals[1], 34);
}

TEST(events_that_cpuid_denies_are_not_offered)
{
    struct chip chip = core_duo;

    chip.absent_events = CPUID_NO_LLC_MISSES | CPUID_NO_BRANCH_MISSES;
    boot_and_init(&chip, MSR_SAFE);
    CHECK_EQ(PAPI_query_event(PAPI_L3_TCM), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_query_event(PAPI_BR_MSP), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_query_event(PAPI_BR_PRC), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_query_named_event("LLC_MISSES"), PAPI_ENOEVNT);
    CHECK_STR_HAS(captured(), "does not implement");
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_L3_TCA", 0x4f2e), IS("PAPI_BR_INS", 0xc4));
}

TEST(what_linux_leaves_in_idle_registers_is_put_back)
{
    const struct machine machine = machine_with(&skylake, MSR_SAFE);

    boot(&machine);
    chip_leave_behind(PERF_GLOBAL_CTRL, UINT64_MAX, 0x70000000f);
    chip_leave_behind(PERFEVTSEL3, UINT64_MAX, 0x1300c4);
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_BR_INS", 0xc4), IS("PAPI_BR_MSP", 0xc5),
              IS("PAPI_L3_TCA", 0x4f2e), IS("PAPI_L3_TCM", 0x412e));
}

static void boot_with_libpfm(void)
{
    struct machine machine = machine_with_both_routes(&skylake, MSR_BATCH);

    machine.libpfm_pmu = "skl";
    boot(&machine);
    init_for_cpu();
}

TEST(libpfm_events_and_papis_presets_go_direct)
{
    boot_with_libpfm();
    CHECK_SET(ROUTE_DIRECT, IS("MEM_INST_RETIRED:ALL_LOADS", 0x81d0),
              IS("skl::BR_INST_RETIRED.NEAR_CALL", 0x02c4), IS("PAPI_L1_DCM", 0x0151),
              IS("PAPI_TOT_INS", 0xc0));
    CHECK_SET(ROUTE_DIRECT, SUM("PAPI_LST_INS", 0x81d0, 0x82d0));
}

TEST(an_offcore_event_takes_its_set_through_perf)
{
    boot_with_libpfm();
    const unsigned writes = chip_writes();
    CHECK_SET(ROUTE_PERF, IS("PAPI_TOT_INS", 0xc0),
              IS("OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE", 0x01b7));
    CHECK_EQ(perf_last_hardware_event()->config1, 0x10001);
    CHECK_EQ(chip_writes(), writes);
}

TEST(an_event_that_is_tied_to_a_counter_is_left_to_perf)
{
    boot_and_init_for_cpu(&skylake, MSR_SAFE);
    CHECK_SET(ROUTE_PERF, IS("r01c0", 0x01c0));
    CHECK_SET(ROUTE_PERF, IS("rc1", 0xc1));
}

TEST(a_raw_code_that_needs_a_further_msr_is_left_to_perf)
{
    boot_and_init_for_cpu(&skylake, MSR_SAFE);
    CHECK_SET(ROUTE_PERF, IS("r100b", 0x100b));
    CHECK_SET(ROUTE_PERF, IS("r40ad", 0x40ad));
    CHECK_SET(ROUTE_PERF, IS("r04c2", 0x04c2));
    CHECK_SET(ROUTE_DIRECT, IS("r02c2", 0x02c2));
}

TEST(haswells_events_that_leak_into_the_sibling_thread_are_left_to_perf)
{
    struct chip haswell = skylake;

    haswell.model = 0x3f;
    boot_and_init_for_cpu(&haswell, MSR_SAFE);
    CHECK_SET(ROUTE_PERF, IS("r81d0", 0x81d0));
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_BR_INS", 0xc4));
}
