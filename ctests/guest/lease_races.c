/* Leases on two CPUs that run in parallel: hotplug, moves and rivals. No count is exact there. */
#include <pthread.h>
#include <sched.h>

#include "ctests/guest/lease.h"

static void set_cpu_1_online(bool online)
{
    write_file("/sys/devices/system/cpu/cpu1/online", online ? "1" : "0");
}

static void move_to_cpu_1(void)
{
    set_cpu_1_online(true);
    pin_to(1);
}

TEST(no_cpu_is_open_without_a_lease)
{
    move_to_cpu_1();
    CHECK_EQ(get_user_access(), 0);
    pin_to(0);
    CHECK_EQ(get_user_access(), 0);
}

TEST(a_lease_is_for_the_one_cpu_of_a_pinned_thread)
{
    set_cpu_1_online(true);
    unpin();
    CHECK_EQ(try_lease(), -EINVAL);
    pin_to(1);
    take_lease();
    pin_to(0);
    CHECK_EQ(get_user_access(), 0);
    take_lease();
    set_cpu_1_online(false);
    CHECK_EQ(get_user_access(), FULL_ACCESS);
}

TEST(a_close_from_another_cpu_acts_on_the_leased_one)
{
    move_to_cpu_1();
    const struct pmu_state before = state_without_lease();
    const int lease = take_lease();

    run_top_counter();
    pin_to(0);
    take_lease();
    close(lease);
    CHECK_EQ(get_user_access(), FULL_ACCESS);
    pin_to(1);
    check_closed_and_as_before(&before);
}

TEST(a_lease_on_an_offline_cpu_closes_cleanly)
{
    move_to_cpu_1();
    const int lease = take_lease();

    run_top_counter();
    set_cpu_1_online(false);
    CHECK_EQ(close(lease), 0);
    move_to_cpu_1();
    CHECK_EQ(get_user_access(), 0);
    take_lease();
}

TEST(a_lease_from_before_an_offline_does_not_disturb_a_newer_one)
{
    move_to_cpu_1();
    const int old_lease = take_lease();

    set_cpu_1_online(false);
    move_to_cpu_1();
    CHECK_EQ(get_user_access(), 0);
    take_lease();
    run_top_counter();
    const struct pmu_state before = pmu_state();
    close(old_lease);
    CHECK_EQ(get_user_access(), FULL_ACCESS);
    check_pmu_state(&before);
    CHECK_EQ(try_lease(), -EBUSY);
}

#define ROUNDS 100

static int holders, leases_granted;

static void *compete_for_cpu_0(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        pin_to(0);
        const int lease = try_lease();

        if (lease < 0) {
            CHECK_EQ(lease, -EBUSY);
            continue;
        }
        CHECK_EQ(__atomic_fetch_add(&holders, 1, __ATOMIC_SEQ_CST), 0);
        leases_granted++;
        sched_yield();
        CHECK_EQ(get_user_access(), FULL_ACCESS);
        /* So that the close runs beside the rivals' opens. */
        pin_to(1);
        __atomic_fetch_sub(&holders, 1, __ATOMIC_SEQ_CST);
        close(lease);
    }
    return unused;
}

TEST(of_rivals_for_a_cpu_one_holds_it_at_a_time)
{
    pthread_t rivals[3];

    set_cpu_1_online(true);
    for (int i = 0; i < 3; i++)
        CHECK_EQ(pthread_create(&rivals[i], NULL, compete_for_cpu_0, NULL), 0);
    for (int i = 0; i < 3; i++)
        pthread_join(rivals[i], NULL);
    CHECK_RANGE(leases_granted, 3, 3 * ROUNDS - 1);
    pin_to(0);
    CHECK_EQ(get_user_access(), 0);
}

/* Each runs once, around the library's next request for a lease. */
static void (*before_lease)(void), (*after_lease)(void);

static void run_once(void (**hook)(void))
{
    void (*const run)(void) = *hook;

    *hook = NULL;
    if (run != NULL)
        run();
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
int __wrap_open64(const char *path, int flags, ...);

int __wrap_open64(const char *path, int flags, ...)
{
    const bool is_lease = strcmp(path, DEVICE) == 0;

    if (is_lease)
        run_once(&before_lease);
    const int file = openat(AT_FDCWD, path, flags, 0600);
    if (is_lease && file >= 0)
        run_once(&after_lease);
    return file;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void init_on_cpu_0(void)
{
    set_cpu_1_online(true);
    pin_to(0);
    init_verbosely();
}

static void let_perf_pass(void)
{
    close(open_perf_instructions(0, -1, 0));
}

TEST(perf_just_after_the_lease_of_the_probe_does_not_rule_out_direct)
{
    after_lease = let_perf_pass;
    init_on_cpu_0();
    CHECK(after_lease == NULL);
    start_on_route("PAPI_TOT_CYC", "route direct");
}

TEST(a_thread_unpinned_just_before_its_lease_is_told_so)
{
    init_on_cpu_0();
    before_lease = unpin;
    start_on_route("PAPI_TOT_CYC", "no longer pinned");
    CHECK_EQ(copies_of_the_lease(), 0);
}

TEST(a_thread_moved_just_before_its_lease_keeps_no_lease_of_the_wrong_cpu)
{
    init_on_cpu_0();
    before_lease = move_to_cpu_1;
    start_on_route("PAPI_TOT_CYC", "no longer pinned");
    CHECK_EQ(copies_of_the_lease(), 0);
    CHECK_EQ(get_user_access(), 0);
}

TEST(a_set_whose_cpu_goes_offline_is_told_and_goes_on_through_perf)
{
    long long before, after;

    move_to_cpu_1();
    init_verbosely();
    const int set = start_on_route("PAPI_TOT_CYC", "route direct on CPU 1");

    set_cpu_1_online(false);
    CHECK_EQ(PAPI_read(set, &before), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "no route is left");
    move_to_cpu_1();
    CHECK_EQ(PAPI_read(set, &before), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "counting goes on");
    CHECK_OK(PAPI_read(set, &before));
    known_loop(TURNS);
    CHECK_OK(PAPI_stop(set, &after));
    CHECK(after > before);
}
