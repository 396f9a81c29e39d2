/* WinChip C6, WinChip 2 and VIA C3, which Linux has no perf driver for. */
#include "ctests/models/checks.h"

static const struct meaning c6_meanings[] = {
    IS("PAPI_TOT_CYC", 0x00),
    IS("PAPI_TOT_INS", 0x02),
    SUM("PAPI_L1_DCM", 0x47, 0x4a),
    IS("PAPI_L1_LDM", 0x47),
    IS("PAPI_L1_STM", 0x4a),
    IS("PAPI_L1_ICM", 0x63),
    IS("VALID_CYCLES_REACHING_WRITEBACKS", 0x01),
    IS("WCC6_X86_INSTRUCTIONS", 0x02),
    IS("winchip_c6::internal_clocks", 0x00),
};

static const struct meaning winchip_2_meanings[] = {
    IS("PAPI_TOT_CYC", 0x3f),
    IS("PAPI_TOT_INS", 0x16),
    IS("PAPI_L1_DCA", 0x28),
    SUM("PAPI_L1_DCM", 0x03, 0x04),
    IS("PAPI_L1_LDM", 0x03),
    IS("PAPI_L1_STM", 0x04),
    IS("PAPI_L1_ICA", 0x0c),
    IS("PAPI_L1_ICM", 0x0e),
    IS("PAPI_TLB_DM", 0x02),
    IS("PAPI_TLB_IM", 0x0d),
    IS("DATA_READ", 0x00),
    IS("WC2_BHT_HITS", 0x13),
    IS("wc2_data_write", 0x01),
    IS("MMX_INSTRUCTIONS_U_PIPE", 0x2b),
    IS("MMX_INSTRUCTIONS_V_PIPE", 0x2b | ON_SECOND_COUNTER),
};

static const struct meaning c3_meanings[] = {
    IS("PAPI_TOT_CYC", 0x79),
    IS("PAPI_TOT_INS", 0xc0),
    IS("INSTRUCTIONS_EXECUTED_AND_STRING_ITERATIONS", 0x1c0),
    IS("VC3_INSTRUCTIONS_EXECUTED", 0xc0),
};

static void check_totals(const struct chip *chip, enum access access)
{
    boot_and_init(chip, access);
    CHECK_EQ(PAPI_num_cmp_hwctrs(0), chip->counters);
    if (chip == &winchip_c6)
        check_each(access, c6_meanings, COUNT_OF(c6_meanings));
    else if (chip == &winchip_2)
        check_each(access, winchip_2_meanings, COUNT_OF(winchip_2_meanings));
    else
        check_each(access, c3_meanings, COUNT_OF(c3_meanings));
    check_access_used(access);
    check_reports_both_domains();
    shut_down();
}

TEST_THROUGH_MSRS(winchip_c6_totals, check_totals, &winchip_c6)
TEST_THROUGH_MSRS(winchip_2_totals, check_totals, &winchip_2)
TEST_THROUGH_MSRS(via_c3_totals, check_totals, &via_c3)

TEST(winchip_2_events_that_share_a_code_fit_in_any_order)
{
    const struct meaning wrong = IS("RETURNS_PREDICTED_INCORRECTLY", 0x37);
    const struct meaning right = IS("RETURNS_PREDICTED_CORRECTLY", 0x37 | ON_SECOND_COUNTER);
    const struct meaning anywhere = IS("PAPI_TOT_INS", 0x16);

    boot_and_init(&winchip_2, MSR_SAFE);
    CHECK_SET(ROUTE_DIRECT, wrong, right);
    CHECK_SET(ROUTE_DIRECT, right, wrong);
    CHECK_SET(ROUTE_DIRECT, anywhere, wrong);
    CHECK_SET(ROUTE_DIRECT, anywhere, right);
    CHECK_CONFLICT("MMX_INSTRUCTIONS_U_PIPE", "RETURNS_PREDICTED_INCORRECTLY");
    CHECK_CONFLICT("MMX_INSTRUCTIONS_V_PIPE", "RETURNS_PREDICTED_CORRECTLY");
    CHECK_CONFLICT("PAPI_TOT_INS", "PAPI_L1_DCM");
}

TEST(via_c3_has_room_for_one_event)
{
    boot_and_init(&via_c3, MSR_SAFE);
    CHECK_CONFLICT("PAPI_TOT_INS", "PAPI_TOT_CYC");
}

TEST(another_chips_prefix_and_privilege_modifiers_are_refused)
{
    boot_and_init(&winchip_2, MSR_SAFE);
    CHECK_EQ(PAPI_query_named_event("VC3_INSTRUCTIONS_EXECUTED"), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_query_named_event("INSTRUCTIONS_EXECUTED:u"), PAPI_EATTR);
    CHECK_STR_HAS(captured(), "user and kernel mode together");
    CHECK_EQ(PAPI_query_named_event("INSTRUCTIONS_EXECUTED:c=1"), PAPI_EATTR);
}

TEST(software_events_count_beside_the_registers)
{
    long long totals[2];

    boot_and_init(&via_c3, PLAIN_MSR);
    const int set = NEW_SET(CLOCK, "PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    run(0xc0, USER, 10000);
    idle(500);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 10500);
    CHECK_EQ(totals[1], 10000);
}

/* The set's domain includes the kernel only because the chip has no filter. */
TEST(software_events_need_no_more_permission_than_on_other_chips)
{
    long long total;

    boot_and_init(&via_c3, MSR_SAFE);
    const int set = NEW_SET(CLOCK);
    CHECK_OK(PAPI_start(set));
    idle(500);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 500);
}
