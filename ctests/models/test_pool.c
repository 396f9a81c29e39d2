/* Sets in turn, on the counters that they share. */
#include <pthread.h>

#include "ctests/models/checks.h"
#include "ctests/models/descriptors.h"
#include "ctests/models/perf_drivers.h"

#define BRANCHES 0xc4
#define MISPREDICTED 0xc5

static long long values[8];
static int both, one;

static void check_turn(int set, int position, uint64_t code, enum level level, uint64_t count)
{
    CHECK_OK(PAPI_start(set));
    run(code, level, count);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[position], count);
}

static void take_turns(void)
{
    for (uint64_t round = 1; round <= 3; round++) {
        check_turn(both, 1, BRANCHES, USER, 1000 * round);
        run(BRANCHES, USER, 77);
        check_turn(one, 0, BRANCHES, USER, 30 * round);
    }
}

static void boot_warm(const struct chip *chip, enum access access)
{
    struct machine machine = machine_with(chip, access);

    if (access == PERF_RDPMC && !BUILT_FOR_X86)
        SKIP("only an x86 build reads perf events with rdpmc");
    machine.perf.paranoid = 1;
    machine.keeps_sets_warm = true;
    boot(&machine);
    init_papi();
}

static void begin(const struct chip *chip, enum access access)
{
    boot_warm(chip, access);
    both = NEW_SET("PAPI_TOT_CYC", "rc4");
    one = NEW_SET("rc4");
    take_turns();
    const char *log = captured();
    CHECK_STR_HAS(log, route_of(access));
    CHECK_STR_HAS(log, "shares 2 counters");
}

static void check_sharing(const struct chip *chip, enum access access)
{
    begin(chip, access);
    const unsigned calls = system_calls_made();
    take_turns();
    if (access == RDPMC || access == PERF_RDPMC)
        CHECK_EQ(system_calls_made(), calls);
    shut_down();
}

TEST_THROUGH_EVERY_ACCESS(three_events_share_two_counters, check_sharing, &pentium_iii)
TEST_THROUGH_EVERY_ACCESS(fixed_counters_are_shared, check_sharing, &skylake)

static void check_giving_way(const struct chip *chip, enum access access)
{
    begin(chip, access);
    const int full = NEW_SET("rc5", "rc9");
    for (int round = 0; round < 20; round++) {
        check_turn(full, 0, MISPREDICTED, USER, 500);
        take_turns();
    }
    shut_down();
}

TEST_THROUGH_EVERY_ACCESS(idle_sets_give_way, check_giving_way, &pentium_iii)

static void check_domains(const struct chip *chip, enum access access)
{
    boot_warm(chip, access);
    const int user = NEW_SET("rc4"), kernel = NEW_SET("rc4");
    set_domain(kernel, PAPI_DOM_KERNEL);
    for (int round = 0; round < 4; round++)
        for (int set = 0; set < 2; set++) {
            CHECK_OK(PAPI_start(set == 0 ? user : kernel));
            run(BRANCHES, USER, 10);
            run(BRANCHES, KERNEL, 2000);
            CHECK_OK(PAPI_stop(set == 0 ? user : kernel, values));
            CHECK_EQ(values[0], set == 0 ? 10 : 2000);
        }
    CHECK_STR_HAS(captured(), "shares 2 counters");
    shut_down();
}

TEST_THROUGH_EVERY_ACCESS(each_domain_has_its_own_counter, check_domains, &skylake)

static void check_wraps(const struct chip *chip, enum access access)
{
    const uint64_t wraps = 3 * BIT(chip->width) + 99;

    begin(chip, access);
    check_turn(one, 0, BRANCHES, USER, wraps);
    check_turn(both, 1, BRANCHES, USER, 5);
    run(BRANCHES, USER, wraps);
    take_turns();
    shut_down();
}

TEST_THROUGH(shared_counters_wrap, rdpmc, check_wraps, &pentium_iii, RDPMC)
TEST_THROUGH(shared_counters_wrap, msr_safe, check_wraps, &pentium_iii, MSR_SAFE)

/* One counter is left, which is all that the running set needs. */
static void check_eviction(const struct chip *chip, enum access access)
{
    begin(chip, access);
    CHECK_OK(PAPI_start(one));
    perf_reserve(chip->linux_driver, BIT(0));
    CHECK_EQ(PAPI_read(one, values), PAPI_ECLOST);
    run(BRANCHES, USER, 40);
    CHECK_OK(PAPI_stop(one, values));
    CHECK_EQ(values[0], 40);
    check_turn(one, 0, BRANCHES, USER, 50);
    CHECK_EQ(PAPI_start(both), PAPI_ECNFLCT);
    perf_reserve(chip->linux_driver, 0);
    take_turns();
    shut_down();
}

TEST_THROUGH(an_evicted_set_goes_on_alone, perf_read, check_eviction, &pentium_iii, PERF_READ)
TEST_THROUGH(an_evicted_set_goes_on_alone, perf_rdpmc, check_eviction, &pentium_iii, PERF_RDPMC)

static void check_eviction_while_idle(const struct chip *chip, enum access access)
{
    begin(chip, access);
    perf_reserve(chip->linux_driver, BIT(0));
    check_turn(one, 0, BRANCHES, USER, 50);
    shut_down();
}

TEST_THROUGH(an_eviction_between_turns_is_no_loss, perf_rdpmc, check_eviction_while_idle,
             &pentium_iii, PERF_RDPMC)

TEST(a_set_of_software_events_keeps_no_counter_after_the_others_cleanup)
{
    boot_warm(&skylake, RDPMC);
    const int threads = count_threads();
    for (int turns = 3; turns <= 6; turns++) {
        both = NEW_SET("rc4");
        one = NEW_SET(CLOCK);
        for (int turn = 0; turn < turns; turn++)
            check_turn(turn % 2 == 0 ? one : both, 0, BRANCHES, USER, 30);
        CHECK_STR_HAS(captured(), "shares 2 counters");
        CHECK_EQ(count_threads(), threads + 1);
        free_set(both);
        check_turn(one, 0, BRANCHES, USER, 40);
        CHECK_EQ(count_threads(), threads);
        free_set(one);
    }
}

static void *make_set(void *unused)
{
    both = NEW_SET("rc5", "rc9");
    return unused;
}

/* PAPI lets a thread run a second set if another thread made it. */
TEST(an_idle_set_gives_way_to_a_multiplexed_one_that_once_ran_beside_it)
{
    boot_warm(&pentium_iii, PERF_READ);
    CHECK_OK(PAPI_thread_init(pthread_self));
    CHECK_OK(PAPI_multiplex_init());
    run_in_new_thread(make_set, NULL);
    one = NEW_SET("rc4");
    CHECK_OK(PAPI_set_multiplex(one));
    for (int order = 0; order < 2; order++) {
        CHECK_OK(PAPI_start(order == 0 ? one : both));
        CHECK_OK(PAPI_start(order == 0 ? both : one));
        CHECK_OK(PAPI_stop(one, values));
        CHECK_OK(PAPI_stop(both, values));
        check_turn(one, 0, BRANCHES, USER, 500);
    }
    shut_down();
}

TEST(software_events_are_read_with_the_hardware_ones)
{
    struct machine machine = machine_with(&skylake, PERF_READ);

    /* Only root can see beforehand that rdpmc is off. */
    machine.perf.privileged = true;
    boot(&machine);
    init_papi();
    const int set = NEW_SET(CLOCK, "rc4", "PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    run_cycles(BRANCHES, USER, 300, 2);
    const unsigned calls = system_calls_made();
    CHECK_OK(PAPI_read(set, values));
    CHECK_EQ(system_calls_made() - calls, 1);
    CHECK_EQ(values[0], 300);
    CHECK_EQ(values[1], 600);
    shut_down();
}
