/* Reading perf's x86 counters with rdpmc. */
#include <pthread.h>
#include <sys/prctl.h>

#include "ctests/models/checks.h"
#include "ctests/models/descriptors.h"
#include "ctests/models/perf_drivers.h"

#define INSTRUCTIONS 0xc0
#define BRANCHES 0xc4
#define MISPREDICTED 0xc5
#define SLOTS 0x0400
#define RETIRING_SLOTS 0x8000

/* Linux 5.11's, for older headers. */
#ifndef SYSCALL_DISPATCH_FILTER_ALLOW
#define PR_SET_SYSCALL_USER_DISPATCH 59
#define PR_SYS_DISPATCH_ON 1
#define SYSCALL_DISPATCH_FILTER_ALLOW 0
#define SYSCALL_DISPATCH_FILTER_BLOCK 1
#endif

static int set;
static long long totals[3];

static void start_set(const struct chip *chip)
{
    boot_and_init(chip, PERF_RDPMC);
    CHECK_OK(PAPI_thread_init(pthread_self));
    set = NEW_SET("PAPI_TOT_INS", "rc4");
    CHECK_OK(PAPI_start(set));
}

static unsigned calls_in_read;

static void *read_set(void *unused)
{
    const unsigned calls = system_calls_made();

    CHECK_OK(PAPI_read(set, totals));
    calls_in_read = system_calls_made() - calls;
    return unused;
}

/* The owner makes no system call. Another thread must, for its CPU has other counters. */
static void check_both_ways(uint64_t instructions, uint64_t branches)
{
    read_set(NULL);
    CHECK_EQ(calls_in_read, 0);
    CHECK_EQ(totals[0], instructions);
    CHECK_EQ(totals[1], branches);

    totals[0] = totals[1] = -1;
    run_in_new_thread(read_set, NULL);
    CHECK_EQ(calls_in_read, 1);
    CHECK_EQ(totals[0], instructions);
    CHECK_EQ(totals[1], branches);
}

/* The kernel reloads a counter at each half of its range. */
static void check_wraps(const struct chip *chip)
{
    const uint64_t half = BIT(chip->linux_driver->width - 1);
    uint64_t done = 0;

    start_set(chip);
    run(BRANCHES, USER, 5);
    for (uint64_t wrap = 1; wrap <= 4; wrap++)
        for (uint64_t total = wrap * half - 6; total <= wrap * half + 1; total++) {
            run(INSTRUCTIONS, USER, total - done);
            done = total;
            check_both_ways(total, 5);
        }
    shut_down();
}

TEST(rdpmc_agrees_with_read_across_wraps_of_32_bits)
{
    check_wraps(&pentium_iii);
}

TEST(rdpmc_agrees_with_read_across_wraps_of_48_bits)
{
    check_wraps(&skylake);
}

/* Others take the counters that the set had, and it comes back on different ones. */
static void change_counters(void)
{
    static unsigned changes;

    perf_reserve(&zen_pmu, ++changes % 2 != 0 ? 0x3 : 0xc);
}

TEST(a_read_that_is_descheduled_at_any_point_is_right)
{
    uint64_t done = 0;

    start_set(&zen_2);
    for (unsigned spared = 0; spared < 2; spared++)
        for (unsigned times = 1; times <= 10; times++) {
            run(INSTRUCTIONS, USER, 1000);
            run(BRANCHES, USER, 10);
            done++;
            preempt_rdpmc(spared, times, change_counters);
            read_set(NULL);
            CHECK_EQ(totals[0], 1000 * done);
            CHECK_EQ(totals[1], 10 * done);
            preempt_rdpmc(0, 0, NULL);
            check_both_ways(1000 * done, 10 * done);
        }
}

static void check_topdown(const struct meaning *meanings, unsigned count)
{
    struct machine machine = machine_with_both_routes(&skylake, MSR_SAFE);

    machine.chip.model = 0x6a;
    machine.perf.pmus[0] = &ice_lake_pmu;
    boot(&machine);
    init_papi();
    check_set(route_of(PERF_READ), meanings, count);
    shut_down();
}

TEST(topdown_events_use_read)
{
    static const struct meaning meanings[] = {IS("r0400", SLOTS), IS("r8000", RETIRING_SLOTS),
                                              IS("PAPI_TOT_INS", INSTRUCTIONS)};

    check_topdown(meanings, COUNT_OF(meanings));
}

/* The kernel takes a top-down metric only in a group that the slots lead. */
TEST(topdown_slots_need_not_be_the_first_event)
{
    static const struct meaning meanings[] = {IS("PAPI_TOT_INS", INSTRUCTIONS), IS("r0400", SLOTS),
                                              IS("r8000", RETIRING_SLOTS)};

    check_topdown(meanings, COUNT_OF(meanings));
}

static void measure(void)
{
    run(INSTRUCTIONS, USER, 7);
    CHECK_OK(PAPI_start(set));
    run(INSTRUCTIONS, USER, 1000);
    CHECK_OK(PAPI_read(set, totals));
    CHECK_EQ(totals[0], 1000);
    CHECK_OK(PAPI_reset(set));
    run(INSTRUCTIONS, USER, 30);
    CHECK_OK(PAPI_accum(set, totals));
    CHECK_EQ(totals[0], 1030);
    run(INSTRUCTIONS, USER, 4);
    CHECK_OK(PAPI_stop(set, totals));
    CHECK_EQ(totals[0], 4);
}

static void check_warm_path(const struct chip *chip)
{
    start_set(chip);
    CHECK_OK(PAPI_stop(set, totals));
    for (int i = 0; i < 10; i++)
        measure();

    const unsigned calls = system_calls_made();
    for (int i = 0; i < 100; i++)
        measure();
    CHECK_EQ(system_calls_made(), calls);
}

TEST(a_warm_start_read_reset_and_stop_make_no_system_call_on_intel)
{
    check_warm_path(&skylake);
}

TEST(a_warm_start_read_reset_and_stop_make_no_system_call_on_zen)
{
    check_warm_path(&zen_4);
}

TEST(nor_do_they_make_one_that_the_fake_kernel_would_not_see)
{
    static volatile char gate = SYSCALL_DISPATCH_FILTER_ALLOW;

    check_warm_path(&skylake);
    if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0UL, 0UL, &gate) != 0)
        SKIP("this kernel cannot turn system calls into SIGSYS");
    gate = SYSCALL_DISPATCH_FILTER_BLOCK;
    measure();
    gate = SYSCALL_DISPATCH_FILTER_ALLOW;
}

TEST(a_difference_beside_its_own_term_takes_one_read)
{
    boot_and_init(&pentium_iii, PERF_READ);
    set = NEW_SET("PAPI_BR_INS", "PAPI_BR_PRC");
    CHECK_OK(PAPI_start(set));
    run(BRANCHES, USER, 100);
    run(MISPREDICTED, USER, 30);
    read_set(NULL);
    CHECK_EQ(calls_in_read, 1);
    CHECK_EQ(totals[0], 100);
    CHECK_EQ(totals[1], 70);
}

/* P6 has two counters, so with more events the kernel rotates them. */
static void check_multiplexed(int count)
{
    static const char *const names[] = {"rc4", "rc4:u", "rc4:u=1"};
    const long long tick = 1000000;

    boot_and_init(&pentium_iii, PERF_RDPMC);
    CHECK_OK(PAPI_multiplex_init());
    set = NEW_SET(names[0]);
    CHECK_OK(PAPI_set_multiplex(set));
    for (int i = 1; i < count; i++)
        CHECK_OK(PAPI_add_named_event(set, names[i]));
    CHECK_OK(PAPI_start(set));
    for (long long ticks = 1; ticks <= 20; ticks++) {
        run_cycles(BRANCHES, USER, (uint64_t)tick, 2);
        /* The third event has yet to have its turn. */
        if (ticks < count - 1) {
            CHECK_EQ(PAPI_read(set, totals), PAPI_ECNFLCT);
            continue;
        }
        read_set(NULL);
        CHECK_EQ(calls_in_read, 0);
        for (int i = 0; i < count && ticks >= count; i++)
            CHECK_EQ(totals[i], 2 * tick * ticks);
    }
    shut_down();
}

TEST(a_multiplexed_set_that_fits_is_read_from_its_pages)
{
    check_multiplexed(2);
}

TEST(so_is_one_that_rotates)
{
    check_multiplexed(3);
}
