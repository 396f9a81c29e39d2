/* The kernel module, without the library. */
#include "ctests/guest/lease.h"

#define PERF_READ_ACCESS 0xc
#define PMCR_DIVIDE_CYCLES 8UL
#define PERF_64_BITS 1
#define PERF_USER_READS 2

static void check_perf_counts(int event)
{
    long long before, after;

    CHECK_EQ(read(event, &before, sizeof before), sizeof before);
    known_loop(TURNS);
    CHECK_EQ(read(event, &after, sizeof after), sizeof after);
    CHECK_LOOPS(after - before, 1);
}

static void do_nothing(void)
{
}

TEST(a_lease_opens_the_pmu_and_its_close_puts_everything_back)
{
    const struct pmu_state before = state_without_lease();
    const int lease = take_lease();

    run_top_counter();
    put_selection(CYCLE_COUNTER);
    put_selected_type(KERNEL_ONLY);
    put_enabled(1UL << CYCLE_COUNTER);
    put_control(get_control() | PMCR_DIVIDE_CYCLES);
    close(lease);
    CHECK_EQ(state_without_lease().selection, before.selection);
    check_closed_and_as_before(&before);
}

TEST(a_second_lease_is_busy_and_changes_nothing)
{
    take_lease();
    run_top_counter();
    const struct pmu_state before = pmu_state();
    CHECK_EQ(try_lease(), -EBUSY);
    CHECK_EQ(get_user_access(), FULL_ACCESS);
    check_pmu_state(&before);
}

TEST(a_lease_is_busy_while_perf_counts)
{
    const int event = open_perf_instructions(-1, 0, 0);

    CHECK_EQ(try_lease(), -EBUSY);
    CHECK_EQ(get_user_access(), 0);
    check_perf_counts(event);
    close(event);
    take_lease();
}

TEST(a_lease_reclaims_counters_that_were_left_on)
{
    set_access_without_lease(true);
    run_top_counter();
    put_enabled(1UL << CYCLE_COUNTER);
    set_access_without_lease(false);
    take_lease();
    CHECK_EQ(get_enabled(), 0);
}

TEST(interrupt_bits_left_by_a_reset_are_not_taken_for_perf)
{
    set_access_without_lease(true);
    put_control(get_control() & ~PMCR_ENABLE);
    const struct pmu_state before = state_without_lease();

    write_file("/sys/module/grant/parameters/interrupts", "0x8000000f");
    const int lease = take_lease();
    run_top_counter();
    put_enabled(1UL << CYCLE_COUNTER);
    close(lease);
    check_closed_and_as_before(&before);
}

TEST(a_new_lease_restores_access_that_perf_cleared)
{
    const int lease = take_lease();

    close(open_perf_instructions(0, -1, 0));
    /* ARMv7's driver leaves PMUSERENR alone. */
    CHECK_EQ(get_user_access(), sizeof(long) == 8 ? 0 : FULL_ACCESS);
    close(lease);
    take_lease();
}

static void close_beside_perf(uint64_t format, unsigned long perf_counters, unsigned long access)
{
    const struct pmu_state before = state_without_lease();
    const int lease = take_lease();
    const unsigned top = top_counter();

    run_top_counter();
    const int event = open_perf_instructions(0, -1, format);
    close(lease);
    CHECK_EQ(get_user_access(), access);
    check_perf_counts(event);
    const struct pmu_state after = state_without_lease();
    CHECK_EQ(after.enabled, perf_counters);
    CHECK_EQ(after.types[top], before.types[top]);
}

TEST(a_close_leaves_what_perf_has_loaded_since)
{
    close_beside_perf(0, 0x1, 0);
}

TEST(a_close_restarts_a_pmu_that_was_stopped_under_perf)
{
    const int lease = take_lease(), event = open_perf_instructions(-1, 0, 0);

    set_access_without_lease(true);
    put_control(get_control() & ~PMCR_ENABLE);
    close(lease);
    CHECK_EQ(try_lease(), -EBUSY);
    check_perf_counts(event);
}

#ifdef __aarch64__
TEST(a_close_leaves_both_halves_of_a_chained_perf_event)
{
    close_beside_perf(PERF_64_BITS, 0x3, 0);
}

TEST(a_close_leaves_the_user_reads_of_perf)
{
    write_file("/proc/sys/kernel/perf_user_access", "1");
    close_beside_perf(PERF_USER_READS, 0x1, PERF_READ_ACCESS);
    write_file("/proc/sys/kernel/perf_user_access", "0");
}
#endif

TEST(a_copy_in_a_child_neither_ends_a_lease_nor_prolongs_it)
{
    const int lease = take_lease();

    kill_child(start_child(do_nothing));
    CHECK_EQ(get_user_access(), FULL_ACCESS);

    const pid_t child = start_child(do_nothing);
    close(lease);
    CHECK_EQ(get_user_access(), 0);
    take_lease();
    kill_child(child);
    CHECK_EQ(get_user_access(), FULL_ACCESS);
}
