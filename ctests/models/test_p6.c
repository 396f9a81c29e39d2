/* Pentium Pro, III and M, directly and through perf. */
#include "ctests/models/checks.h"

#define EVNTSEL0 0x186
#define EVNTSEL1 0x187
#define INSTRUCTIONS 0xc0
#define MICRO_OPS 0xc2

static void check_totals(const struct chip *chip, enum access access)
{
    const uint64_t lines_in = chip == &pentium_m ? 0x0f24 : 0x24;
    const struct meaning meanings[] = {
        IS("PAPI_TOT_CYC", 0x79),
        IS("PAPI_TOT_INS", 0xc0),
        IS("PAPI_L1_DCA", 0x43),
        IS("PAPI_L1_DCM", 0x45),
        DIFFERENCE("PAPI_L1_DCH", 0x43, 0x45),
        IS("PAPI_L1_LDM", 0x0f29),
        IS("PAPI_L1_STM", 0x0f2a),
        IS("PAPI_L1_ICA", 0x80),
        IS("PAPI_L1_ICM", 0x0f28),
        IS("PAPI_L1_TCM", 0x0f2e),
        SUM("PAPI_L2_DCA", 0x0f29, 0x0f2a),
        DIFFERENCE("PAPI_L2_DCM", lines_in, 0x68),
        IS("PAPI_L2_TCM", lines_in),
        IS("PAPI_TLB_IM", 0x85),
        IS("PAPI_BR_INS", 0xc4),
        IS("PAPI_BR_MSP", 0xc5),
        DIFFERENCE("PAPI_BR_PRC", 0xc4, 0xc5),
        IS("PAPI_BR_TKN", 0xc9),
        DIFFERENCE("PAPI_BR_NTK", 0xc4, 0xc9),
        IS("PAPI_HW_INT", 0xc8),
        IS("PAPI_RES_STL", 0xa2),
        IS("PAPI_FP_OPS", 0xc1),
        IS("L2_LINES_IN", lines_in),
        IS("BUS_DRDY_CLOCKS_ANY", 0x2062),
        IS("p6::uops_retired", 0xc2),
        IS("INST_DECODER", 0xd0),
        IS("INST_DECODED", 0xd0),
        IS("r0f2e", 0x0f2e),
        IS("perf::INSTRUCTIONS", 0xc0),
    };

    boot_and_init(chip, access);
    CHECK_EQ(PAPI_num_cmp_hwctrs(0), 2);
    check_each(access, meanings, COUNT_OF(meanings));
    CHECK_SET(route_of(access), IS("PAPI_TOT_INS", 0xc0), IS("PAPI_TOT_CYC", 0x79));
    check_access_used(access);
    shut_down();
}

TEST_THROUGH_EVERY_ACCESS(pentium_iii_totals, check_totals, &pentium_iii)
TEST_THROUGH_EVERY_ACCESS(pentium_m_totals, check_totals, &pentium_m)
TEST_THROUGH_MSRS(old_pentium_pro_totals, check_totals, &old_pentium_pro)
TEST_THROUGH(old_pentium_pro_totals, msrs_though_rdpmc_is_on, check_totals, &old_pentium_pro, RDPMC)

static void check_bound_events(const struct chip *chip, enum access access)
{
    static const struct meaning on_first[] = {IS("FLOPS", 0xc1), IS("FP_COMP_OPS_EXE", 0x10),
                                              IS("CYCLES_DIV_BUSY", 0x14), IS("rc1", 0xc1)};
    static const struct meaning on_second[] = {IS("FP_ASSIST", 0x11), IS("MUL", 0x12),
                                               IS("DIV", 0x13), IS("r12", 0x12)};
    const struct meaning anywhere = IS("INST_RETIRED", 0xc0);
    const char *route = route_of(access);

    boot_and_init(chip, access);
    for (size_t i = 0; i < COUNT_OF(on_first); i++) {
        CHECK_SET(route, on_first[i], on_second[i]);
        CHECK_SET(route, on_second[i], on_first[i]);
        CHECK_SET(route, anywhere, on_first[i]);
        CHECK_SET(route, anywhere, on_second[i]);
        CHECK_SET(route, on_first[i], anywhere);
        CHECK_SET(route, on_second[i], anywhere);
    }
    CHECK_CONFLICT("FLOPS", "CYCLES_DIV_BUSY");
    CHECK_CONFLICT("MUL", "DIV");
    CHECK_CONFLICT("PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_BR_INS");
    CHECK_CONFLICT("PAPI_TOT_INS", "PAPI_L1_DCH");
    shut_down();
}

TEST_THROUGH(bound_events_fit_in_any_order, msr_safe, check_bound_events, &pentium_iii, MSR_SAFE)
TEST_THROUGH(bound_events_fit_in_any_order, perf, check_bound_events, &pentium_iii, PERF_READ)

static long long count_bursts(const char *name)
{
    const int set = NEW_SET(name);
    long long total;

    CHECK_OK(PAPI_start(set));
    for (int burst = 0; burst < 5; burst++) {
        run_cycles(MICRO_OPS, USER, 1000, 3);
        run_cycles(MICRO_OPS, USER, 200, 1);
        run_cycles(MICRO_OPS, USER, 30, 0);
    }
    run(MICRO_OPS, KERNEL, 77);
    CHECK_OK(PAPI_stop(set, &total));
    free_set(set);
    return total;
}

static void check_modifiers(const struct chip *chip, enum access access)
{
    struct machine machine = machine_with(chip, access);

    machine.perf.paranoid = 1;
    boot(&machine);
    init_papi();
    CHECK_EQ(count_bursts("UOPS_RETIRED"), 5 * 3200);
    CHECK_EQ(count_bursts("UOPS_RETIRED:u"), 5 * 3200);
    CHECK_EQ(count_bursts("UOPS_RETIRED:k"), 77);
    CHECK_EQ(count_bursts("UOPS_RETIRED:u:k"), 5 * 3200 + 77);
    CHECK_EQ(count_bursts("UOPS_RETIRED:c=1"), 5 * 1200);
    CHECK_EQ(count_bursts("UOPS_RETIRED:c=2"), 5 * 1000);
    CHECK_EQ(count_bursts("UOPS_RETIRED:c=255"), 0);
    CHECK_EQ(count_bursts("UOPS_RETIRED:c=1:i"), 5 * 30);
    CHECK_EQ(count_bursts("UOPS_RETIRED:i:c=3"), 5 * 230);
    CHECK_EQ(count_bursts("UOPS_RETIRED:e"), 5);
    CHECK_EQ(count_bursts("UOPS_RETIRED:c=2:e"), 5);
    CHECK_STR_HAS(captured(), route_of(access));
    CHECK_EQ(PAPI_query_named_event("UOPS_RETIRED:c=256"), PAPI_EATTR);
    shut_down();
}

TEST_THROUGH(modifiers_filter, msr_safe, check_modifiers, &pentium_iii, MSR_SAFE)
TEST_THROUGH(modifiers_filter, perf, check_modifiers, &pentium_iii, PERF_READ)

static long long count_in_domain(int set, int domain)
{
    long long total;

    set_domain(set, domain);
    CHECK_OK(PAPI_start(set));
    run(INSTRUCTIONS, USER, 1000);
    run(INSTRUCTIONS, KERNEL, 20);
    CHECK_OK(PAPI_stop(set, &total));
    return total;
}

TEST(the_domain_sets_the_privilege_filter)
{
    boot_and_init(&pentium_iii, MSR_SAFE);
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_EQ(count_in_domain(set, PAPI_DOM_KERNEL), 20);
    CHECK_EQ(count_in_domain(set, PAPI_DOM_USER), 1000);
    CHECK_EQ(count_in_domain(set, PAPI_DOM_ALL), 1020);
}

TEST(perf_gets_raw_codes)
{
    boot_and_init(&pentium_iii, PERF_READ);
    NEW_SET("L2_LD:e:i:c=3");
    CHECK_EQ(perf_last_hardware_event()->type, PERF_TYPE_RAW);
    CHECK_EQ(perf_last_hardware_event()->config, 0x03840f29);
    CHECK(perf_last_hardware_event()->exclude_kernel);
}

TEST(a_raw_code_cannot_set_the_interrupt_or_pin_bit)
{
    boot_and_init_for_cpu(&pentium_iii, MSR_SAFE);
    CHECK_SET(ROUTE_PERF, IS("r1000c0", 0xc0));
    CHECK_SET(ROUTE_PERF, IS("r0800c0", 0xc0));
}

TEST(the_shared_enable_bit_wakes_no_stale_selector)
{
    const struct machine machine = machine_with(&pentium_iii, MSR_SAFE);

    boot(&machine);
    chip_leave_behind(EVNTSEL1, UINT64_MAX, 0x130079);
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("FLOPS", 0xc1));
}

TEST(selectors_that_linux_idled_are_free)
{
    const struct machine machine = machine_with(&pentium_iii, MSR_SAFE);

    boot(&machine);
    chip_leave_behind(EVNTSEL0, UINT64_MAX, 0x40002e);
    chip_leave_behind(EVNTSEL1, UINT64_MAX, 0x2e);
    init_papi();
    CHECK_SET(ROUTE_DIRECT, IS("MUL", 0x12), IS("FLOPS", 0xc1));
}
