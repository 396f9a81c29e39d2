/* Counters that wrap while the application reads nothing. */
#include "ctests/models/checks.h"
#include "ctests/models/clock.h"

static uint64_t instruction_code(const struct chip *chip)
{
    return chip == &winchip_2 ? 0x16 : 0xc0;
}

static void check_three_wraps(const struct chip *chip, enum access access)
{
    const unsigned per_cycle = chip->width == 48 ? 8 : 1;
    const uint64_t instructions = 3 * BIT(chip->width) + 12344;
    long long total;

    boot_and_init(chip, access);
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    run_cycles(instruction_code(chip), USER, instructions / per_cycle, per_cycle);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, instructions);
    CHECK_STR_HAS(captured(), ROUTE_DIRECT);
    CHECK(chip_wraps() >= 3);
    shut_down();
}

TEST_THROUGH_MSRS(three_wraps_of_32_bits, check_three_wraps, &via_c3)
TEST_THROUGH_MSRS(three_wraps_of_40_bits, check_three_wraps, &pentium_iii)
TEST_THROUGH(three_wraps_of_40_bits, rdpmc, check_three_wraps, &pentium_iii, RDPMC)
TEST_THROUGH(three_wraps_on_a_winchip, msr_safe, check_three_wraps, &winchip_2, MSR_SAFE)
TEST_THROUGH(three_wraps_of_48_bits, rdpmc, check_three_wraps, &zen_4, RDPMC)

TEST(wraps_between_a_stop_and_a_start_do_no_harm)
{
    long long total;

    boot_and_init(&via_c3, MSR_SAFE);
    const int set = NEW_SET("PAPI_TOT_INS");
    for (int round = 0; round < 4; round++) {
        CHECK_OK(PAPI_start(set));
        run(0xc0, USER, BIT(33));
        CHECK_OK(PAPI_stop(set, &total));
        CHECK_EQ(total, BIT(33));
        clock_freeze_sleepers(round % 2 != 0);
        run(0xc0, USER, 3 * BIT(32) + 5);
        clock_freeze_sleepers(false);
    }
}

static void run_unwatched(uint64_t instructions)
{
    clock_freeze_sleepers(true);
    run(0xc0, USER, instructions);
}

TEST(a_gap_too_short_for_a_wrap_is_no_loss)
{
    long long total;

    boot_and_init(&via_c3, MSR_SAFE);
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    run_unwatched(BIT(30));
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, BIT(30));
}

static void check_long_gap(enum access access, bool poller_notices_first)
{
    long long total;

    boot_and_init_for_cpu(&pentium_iii, access);
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    idle(20000000);
    run(0xc0, USER, 1000);
    CHECK_OK(PAPI_read(set, &total));
    run_unwatched(BIT(40) + 7);
    clock_freeze_sleepers(!poller_notices_first);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "long enough to wrap; counting goes on through perf");
    clock_freeze_sleepers(false);
    chip_check_restored();
    run(0xc0, USER, 500);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 1500);
    shut_down();
}

TEST(a_gap_that_hides_a_wrap_is_a_loss_when_the_reader_wakes_first)
{
    check_long_gap(MSR_SAFE, false);
}

TEST(a_gap_that_hides_a_wrap_is_a_loss_when_the_poller_wakes_first)
{
    check_long_gap(RDPMC, true);
}

TEST(with_no_route_left_the_set_still_stops_and_can_start_afresh)
{
    long long total;

    boot_and_init(&via_c3, MSR_SAFE);
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    run_unwatched(BIT(32) + 7);
    clock_freeze_sleepers(false);
    CHECK_EQ(PAPI_stop(set, &total), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "long enough to wrap; no route is left");
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_OK(PAPI_start(set));
    run(0xc0, USER, BIT(33));
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, BIT(33));
    free_set(set);
    shut_down();
}
