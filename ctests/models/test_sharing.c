/* Other users of the same registers: the NMI watchdog, and perf arriving in mid-run. */
#include "ctests/models/checks.h"
#include "ctests/models/cpus.h"
#include "ctests/models/descriptors.h"

#define SELECTOR(n) (0x186 + (n))
#define COUNTER(n) (0xc1 + (n))
#define FIXED_COUNTER(n) (0x309 + (n))
#define FIXED_CONTROL 0x38d
#define INTEL_GLOBAL_CONTROL 0x38f
#define ZEN_SELECTOR(n) (0xc0010200 + 2 * (n))
#define ZEN_COUNTER(n) (0xc0010201 + 2 * (n))
#define ZEN_GLOBAL_CONTROL 0xc0000301

#define ENABLE BIT(22)
/* User, kernel and interrupt. */
#define AS_PERF_DOES 0x130000
#define INSTRUCTIONS 0xc0
#define BETWEEN_CHECKS_NS 1100000000

static void take_counter(uint32_t selector, uint32_t counter, uint64_t value)
{
    chip_take(selector, UINT64_MAX, value);
    chip_take(counter, UINT64_MAX, 0x80000001);
}

static void take_fixed_counter(unsigned number)
{
    chip_take(FIXED_CONTROL, UINT64_C(0xf) << 4 * number, UINT64_C(0xb) << 4 * number);
    chip_take(FIXED_COUNTER(number), UINT64_MAX, 0xffff80000001);
    chip_take(INTEL_GLOBAL_CONTROL, BIT(32 + number), BIT(32 + number));
}

static void take_zen_counter(unsigned number)
{
    take_counter(ZEN_SELECTOR(number), ZEN_COUNTER(number), 0x76 | AS_PERF_DOES | ENABLE);
    if (booted()->chip.perfmon_version == 2)
        chip_take(ZEN_GLOBAL_CONTROL, BIT(number), BIT(number));
}

static void boot_with_watchdog(const struct chip *chip, enum access access, unsigned counter)
{
    struct machine machine = machine_with_both_routes(chip, access);

    machine.perf.watchdog = true;
    boot(&machine);
    perf_reserve(chip->linux_driver, BIT(counter));
}

static void check_intel_watchdog(const struct chip *chip, enum access access)
{
    boot_with_watchdog(chip, access, 33);
    take_fixed_counter(1);
    init_for_cpu();
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_CYC", 0x3c), IS("PAPI_TOT_INS", 0xc0),
              IS("PAPI_REF_CYC", 0x0300), IS("PAPI_BR_INS", 0xc4), IS("PAPI_BR_MSP", 0xc5),
              IS("PAPI_L3_TCM", 0x412e));
    CHECK_CONFLICT("PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_L3_TCM", "PAPI_L3_TCA", "PAPI_TOT_CYC");
    shut_down();
}

TEST_THROUGH_MSRS(intels_watchdog_keeps_its_fixed_counter, check_intel_watchdog, &skylake)

TEST(zens_watchdog_keeps_its_counter)
{
    boot_with_watchdog(&zen_4, MSR_SAFE, 0);
    take_zen_counter(0);
    init_for_cpu();
    CHECK_SET(ROUTE_DIRECT, IS("r0103", 0x0103), IS("PAPI_TOT_CYC", 0x76), IS("r0203", 0x0203));
    const int set = NEW_SET("r0103", "r0203");
    CHECK_EQ(PAPI_add_named_event(set, "r0403"), PAPI_ECNFLCT);
    CHECK_STR_HAS(captured(), "kernel.nmi_watchdog=0");
}

TEST(p6s_watchdog_owns_the_enable_bit_so_perf_counts)
{
    boot_with_watchdog(&pentium_iii, MSR_SAFE, 0);
    take_counter(SELECTOR(0), COUNTER(0), 0x79 | AS_PERF_DOES | ENABLE);
    init_for_cpu();
    CHECK_SET("counter 0 of CPU 1 is in use, and the NMI watchdog is on", IS("PAPI_TOT_INS", 0xc0));
    CHECK_CONFLICT("PAPI_TOT_INS", "PAPI_TOT_CYC");
    CHECK_EQ(chip_writes(), 0);
}

TEST(a_counter_that_somebody_left_on_is_named_and_not_reclaimed)
{
    const struct machine machine = machine_with_both_routes(&core_duo, MSR_SAFE);

    boot(&machine);
    take_counter(SELECTOR(1), COUNTER(1), 0x4100c4);
    init_for_cpu();
    CHECK_SET(ROUTE_DIRECT, IS("PAPI_TOT_INS", 0xc0));
    CHECK_SET("counter 1 of CPU 1 is in use", IS("PAPI_TOT_INS", 0xc0), IS("PAPI_BR_INS", 0xc4));
}

/* Each takes the counter that counts instructions, and leaves room for the library's perf event. */
static void perf_arrives(void)
{
    const struct chip *chip = &booted()->chip;

    if (chip->fixed_counters > 0) {
        take_fixed_counter(0);
        for (unsigned i = 0; i < chip->counters; i++)
            if (chip_peek(SELECTOR(i)) & ENABLE) {
                take_counter(SELECTOR(i), COUNTER(i), 0x3c | AS_PERF_DOES | ENABLE);
                chip_take(INTEL_GLOBAL_CONTROL, BIT(i), BIT(i));
            }
    } else if (chip->family >= 0x17) {
        for (unsigned i = 0; i < chip->counters; i++)
            if (chip_peek(ZEN_SELECTOR(i)) & ENABLE)
                take_zen_counter(i);
    } else {
        take_counter(SELECTOR(0), COUNTER(0), 0x79 | AS_PERF_DOES | ENABLE);
    }
}

static int start_and_count_1000(const struct chip *chip, enum access access)
{
    const struct machine machine = machine_with_both_routes(chip, access);
    long long total;

    boot(&machine);
    capture_stderr(false);
    init_for_cpu();
    const unsigned writes = chip_writes();
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    run(INSTRUCTIONS, USER, 1000);
    CHECK_OK(PAPI_read(set, &total));
    CHECK_EQ(total, 1000);
    CHECK(chip_writes() > writes);
    return set;
}

static void check_goes_on_through_perf(int set, const char *cause)
{
    const char *said = captured();
    long long total;

    CHECK_STR_HAS(said, cause);
    CHECK_STR_HAS(said, "counting goes on through perf");
    CHECK_EQ(count_lines(said), 1);
    chip_check_restored();

    const unsigned writes = chip_writes();
    run(INSTRUCTIONS, USER, 500);
    CHECK_OK(PAPI_read(set, &total));
    CHECK_EQ(total, 1500);
    run(INSTRUCTIONS, USER, 50);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 1550);
    CHECK_EQ(count_lines(captured()), 0);
    shut_down();
    CHECK_EQ(chip_writes(), writes);
}

static void check_loss_at_read(const struct chip *chip, enum access access)
{
    const int set = start_and_count_1000(chip, access);
    long long total;

    perf_arrives();
    run(INSTRUCTIONS, USER, 77);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
    check_goes_on_through_perf(set, "reprogrammed");
}

static void check_loss_at_stop(const struct chip *chip, enum access access)
{
    const int set = start_and_count_1000(chip, access);
    long long total;

    perf_arrives();
    run(INSTRUCTIONS, USER, 77);
    CHECK_EQ(PAPI_stop(set, &total), PAPI_ECLOST);
    CHECK_OK(PAPI_reset(set));
    run(INSTRUCTIONS, USER, 1000);
    check_goes_on_through_perf(set, "reprogrammed");
}

#define TEST_LOSS(name, chip)                                                                      \
    TEST_THROUGH(name##_loss_is_told_at_read, msr_safe, check_loss_at_read, chip, MSR_SAFE)        \
    TEST_THROUGH(name##_loss_is_told_at_read, rdpmc, check_loss_at_read, chip, RDPMC)              \
    TEST_THROUGH(name##_loss_is_told_at_stop, msr_batch, check_loss_at_stop, chip, MSR_BATCH)      \
    TEST_THROUGH(name##_loss_is_told_at_stop, rdpmc, check_loss_at_stop, chip, RDPMC)

TEST_LOSS(p6, &pentium_iii)
TEST_LOSS(intel, &skylake)
TEST_LOSS(zen_2, &zen_2)
TEST_LOSS(perfmon_v2, &zen_4)

static void check_lost_at_once(int set)
{
    long long total;

    run(INSTRUCTIONS, USER, 77);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
    check_goes_on_through_perf(set, "reprogrammed");
}

TEST(a_cleared_global_control_is_a_loss)
{
    const int set = start_and_count_1000(&zen_4, MSR_BATCH);

    chip_leave_behind(ZEN_GLOBAL_CONTROL, UINT64_MAX, 0);
    check_lost_at_once(set);
}

/* In the models, only cycles pass between two readings. */
static int start_with_cycles(const struct chip *chip)
{
    boot_and_init(chip, RDPMC);
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");
    CHECK_OK(PAPI_start(set));
    return set;
}

static void check_switched_off(const struct chip *chip, uint32_t control)
{
    const int set = start_with_cycles(chip);
    long long totals[2];

    run(chip->cycle_code, USER, 1000);
    chip_leave_behind(control, UINT64_MAX, 0);
    if (control == FIXED_CONTROL)
        chip_leave_behind(INTEL_GLOBAL_CONTROL, UINT64_MAX, chip_peek(INTEL_GLOBAL_CONTROL));
    CHECK_EQ(PAPI_read(set, totals), PAPI_ECLOST);
}

TEST(rdpmc_sees_that_zens_counters_stand_still)
{
    check_switched_off(&zen_4, ZEN_GLOBAL_CONTROL);
}

TEST(rdpmc_sees_that_intels_fixed_counters_stand_still)
{
    check_switched_off(&skylake, FIXED_CONTROL);
}

static void check_zeroed(const struct chip *chip, enum access access)
{
    const int set = start_and_count_1000(chip, access);

    chip_rewrite_counters(0);
    check_lost_at_once(set);
}

#define TEST_ZEROED(name, chip)                                                                    \
    TEST_THROUGH(name##_zeroed_counter_is_a_loss, msr_safe, check_zeroed, chip, MSR_SAFE)          \
    TEST_THROUGH(name##_zeroed_counter_is_a_loss, rdpmc, check_zeroed, chip, RDPMC)

TEST_ZEROED(p6s, &pentium_iii)
TEST_ZEROED(core_duos, &core_duo)
TEST_ZEROED(skylakes, &skylake)
TEST_ZEROED(zens, &zen_4)

static void check_centaur_zeroed(const struct chip *chip, enum access access)
{
    long long total;

    boot_and_init(chip, access);
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    chip_rewrite_counters(0);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
}

TEST_THROUGH(c3s_zeroed_counter_is_a_loss, msr_safe, check_centaur_zeroed, &via_c3, MSR_SAFE)
TEST_THROUGH(winchips_zeroed_counter_is_a_loss, msr_safe, check_centaur_zeroed, &winchip_2,
             MSR_SAFE)

TEST(a_general_counter_that_is_zeroed_does_not_count_its_way_back)
{
    long long total;

    boot_and_init(&skylake, RDPMC);
    const int set = NEW_SET("PAPI_BR_INS");
    CHECK_OK(PAPI_start(set));
    chip_rewrite_counters(0);
    run_cycles(0xc4, USER, 900000000, 8);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
}

TEST(a_selector_that_is_changed_alone_is_seen_within_a_second)
{
    long long total;

    boot_and_init(&skylake, RDPMC);
    const int set = NEW_SET("PAPI_BR_INS");
    CHECK_OK(PAPI_start(set));
    chip_take(SELECTOR(3), UINT64_MAX, 0x4100c5);
    chip_take(INTEL_GLOBAL_CONTROL, BIT(3), BIT(3));
    idle(BETWEEN_CHECKS_NS);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "reprogrammed");
}

/* As the lists of the first release have them. */
TEST(read_only_counters_count_directly)
{
    const struct machine machine = machine_with(&zen_4, RDPMC);
    long long total;

    boot(&machine);
    for (unsigned i = 0; i < zen_4.counters; i++)
        allow_list_protect_bits(ZEN_COUNTER(i), UINT64_MAX);
    init_papi();
    chip_rewrite_counters(5);
    int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), ROUTE_DIRECT);
    run(INSTRUCTIONS, USER, BIT(33));
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, BIT(33));
    CHECK_EQ(chip_rdpmc_reads(), 0);
    free_set(set);

    chip_rewrite_counters(-BIT(31));
    set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    run(INSTRUCTIONS, USER, 6000000);
    chip_rewrite_counters(0);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
}

TEST(a_thread_that_moves_loses_its_counters)
{
    const int set = start_and_count_1000(&pentium_iii, RDPMC);
    long long total;

    unpin();
    migrate_to(HOME_CPU + 1);
    run(INSTRUCTIONS, USER, 77);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
    migrate_to(HOME_CPU);
    check_goes_on_through_perf(set, "no longer pinned to CPU 1");
}

TEST(perf_on_a_spare_counter_is_no_loss_and_keeps_its_global_bit)
{
    const int set = start_and_count_1000(&skylake, MSR_SAFE);
    long long total;

    take_fixed_counter(2);
    run(INSTRUCTIONS, USER, 77);
    CHECK_OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 1077);
    shut_down();
}

TEST(p6_gives_up_its_event_but_not_the_enable_bit_that_perf_needs)
{
    long long total;

    boot_and_init(&pentium_iii, MSR_SAFE);
    const int set = NEW_SET("FLOPS");
    CHECK_OK(PAPI_start(set));
    take_counter(SELECTOR(1), COUNTER(1), 0x12 | AS_PERF_DOES);
    chip_take(SELECTOR(0), ENABLE, ENABLE);
    CHECK_EQ(PAPI_read(set, &total), PAPI_ECLOST);
    shut_down();
}

TEST(a_pinned_perf_group_that_is_evicted_is_a_loss)
{
    long long totals[2];

    boot_and_init(&pentium_iii, PERF_RDPMC);
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_BR_INS");
    CHECK_OK(PAPI_start(set));
    run(INSTRUCTIONS, USER, 1000);
    CHECK_OK(PAPI_read(set, totals));
    perf_reserve(pentium_iii.linux_driver, BIT(0));
    run(INSTRUCTIONS, USER, 77);
    perf_reserve(pentium_iii.linux_driver, 0);
    CHECK_EQ(PAPI_read(set, totals), PAPI_ECLOST);
    run(INSTRUCTIONS, USER, 500);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 1500);
}

TEST(reads_make_no_system_call)
{
    const int set = start_with_cycles(&skylake);
    long long totals[2];

    const unsigned calls = system_calls_made();
    for (int i = 1; i <= 100; i++) {
        run(INSTRUCTIONS, USER, 10);
        CHECK_OK(PAPI_read(set, totals));
        CHECK_EQ(totals[0], 10 * i);
        idle(1000000);
    }
    CHECK_OK(PAPI_reset(set));
    CHECK_EQ(system_calls_made(), calls);
}

static void shut_papi_down(void)
{
    const unsigned writes = chip_writes();

    PAPI_shutdown();
    CHECK_EQ(chip_writes(), writes);
}

TEST(a_forked_child_leaves_the_registers_alone)
{
    start_and_count_1000(&skylake, MSR_SAFE);
    CHECK_EQ(status_of_child(shut_papi_down), 0);
}

/* The machine looks at the registers after the last destructor. */
TEST(exit_restores_the_registers_of_a_running_set)
{
    start_and_count_1000(&zen_4, MSR_SAFE);
    CHECK(chip_peek(ZEN_GLOBAL_CONTROL) != 0);
}
