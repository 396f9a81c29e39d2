/* Losing direct access in mid-run. For the guests that failover.h describes. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/guest/failover.h"

#define TRIALS 1000
#define TURNS 200
#define WORK ((long long)TURNS * INSTRUCTIONS_PER_TURN)
/* A read on the slowest route, and one wake of the poller. */
#define SLACK 1500

/* Reads until well after the loss. Every interval between two good readings must be right. */
static void measure_through_loss(int set)
{
    long long values[2], last = -1;
    int losses = 0;

    for (int since_loss = 0, reads = 0; since_loss < 3; reads++) {
        CHECK(reads < 100000);
        known_loop(TURNS);
        const int result = PAPI_read(set, values);
        if (result == PAPI_ECLOST) {
            losses++;
            last = -1;
            continue;
        }
        CHECK_OK(result);
        if (last >= 0)
            CHECK_RANGE(values[0] - last, WORK, WORK + SLACK);
        last = values[0];
        since_loss += losses > 0;
    }
    CHECK_EQ(losses, 1);
    CHECK_OK(PAPI_stop(set, values));
}

static void withdraw_after(unsigned ns)
{
    char text[16];

    snprintf(text, sizeof text, "%u", ns);
    write_file(GRANT "withdraw_after_ns", text);
}

static void warm_up_failover(void)
{
    const int set = start_direct();

    take_away();
    PAPI_stop(set, NULL);
    check_counts_on(set);
    CHECK_OK(PAPI_stop(set, NULL));
    free_set(set);
}

/* The withdrawal comes from an interrupt, so it lands between any two instructions. */
TEST(survives_a_thousand_withdrawals)
{
    unsigned seed = 4;

    begin();
    warm_up_failover();
    for (int trial = 0; trial < TRIALS; trial++) {
        grant();
        const int set = start_direct();
        withdraw_after(20000 + rand_r(&seed) % 20000);
        measure_through_loss(set);
        CHECK_STR_HAS(captured(), "withdrawn");
        free_set(set);
    }
}

static int intruders[INTRUDERS];
static volatile unsigned intruder_kind;

static void intrude(int signal)
{
    const int saved_errno = errno;

    (void)signal;
    open_intruders(intruders, intruder_kind & 1 ? 0 : -1, intruder_kind & 1 ? -1 : 0);
    if (intruder_kind & 2)
        close_intruders(intruders);
    errno = saved_errno;
}

static long long counted_by_intruders(void)
{
    long long sum = 0, count;

    for (int i = 0; i < INTRUDERS; i++) {
        CHECK_EQ(read(intruders[i], &count, sizeof count), sizeof count);
        sum += count;
    }
    return sum;
}

/* Perf counts this thread or the whole CPU, and stays or leaves at once. */
TEST(survives_reprogramming_at_any_moment)
{
    unsigned seed = 7;

    begin();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = intrude, .sa_flags = SA_RESTART}, NULL);
    intruder_kind = 2;
    intrude(0);
    grant();
    warm_up_failover();
    for (int trial = 0; trial < TRIALS / INTRUDERS; trial++) {
        grant();
        const int set = start_direct();
        intruder_kind = rand_r(&seed);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20 + rand_r(&seed) % 40},
                  NULL);
        measure_through_loss(set);
        free_set(set);
        if (!(intruder_kind & 2)) {
            /* Giving back our registers must not stop theirs. */
            const long long before = counted_by_intruders();
            known_loop(TURNS);
            CHECK(counted_by_intruders() - before >= WORK);
            close_intruders(intruders);
        }
    }
}

TEST(a_loss_keeps_the_last_good_totals)
{
    begin();
    const int set = start_direct();
    const long long last_good = count_a_while(set);
    take_away();
    check_fails_over(set, last_good, TAKEN_AWAY);
}

TEST(one_line_is_said_even_when_not_verbose)
{
    move_to_free_cpu(0);
    capture_stderr(false);
    init_papi_for_cpu();
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");
    CHECK_OK(PAPI_start(set));
    take_away();
    check_fails_over(set, 0, "counting goes on through perf");
}

TEST(a_second_stop_ends_the_set_and_a_failed_reset_still_resets)
{
    long long values[2];

    begin();
    int set = start_direct();
    take_away();
    CHECK_EQ(PAPI_stop(set, values), PAPI_ECLOST);
    CHECK_EQ(PAPI_stop(set, values), PAPI_ECLOST);
    free_set(set);

    grant();
    set = start_direct();
    count_a_while(set);
    take_away();
    CHECK_EQ(PAPI_reset(set), PAPI_ECLOST);
    CHECK_OK(PAPI_read(set, values));
    CHECK_RANGE(values[0], 0, 100000);
}

TEST(a_loss_while_stopped_is_no_error)
{
    keep_sets_warm();
    begin();
    const int set = start_direct();
    CHECK_OK(PAPI_stop(set, NULL));
    take_away();
    CHECK_OK(PAPI_start(set));
    /* On x86 the counters are free again, and are taken again. */
    if (!IS_X86)
        CHECK_STR_HAS(captured(), "route perf");
    check_counts_on(set);
}

TEST(with_no_route_left_calls_fail_and_the_set_can_be_destroyed)
{
    long long values[2];

    setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    begin();
    const int set = start_direct();
    write_file(GRANT "access", "0");
    for (int round = 0; round < 3; round++) {
        CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
        CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
        CHECK_EQ(PAPI_reset(set), PAPI_ECLOST);
    }
    CHECK_STR_HAS(captured(), "no route is left");
    CHECK_EQ(PAPI_stop(set, values), PAPI_ECLOST);
    CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_EQ(PAPI_start(set), PAPI_EPERM);
    CHECK_STR_HAS(captured(), "PMUSERENR is clear");
    grant();
    CHECK_OK(PAPI_start(set));
    check_counts_on(set);
    CHECK_OK(PAPI_stop(set, values));
    free_set(set);
}

TEST(a_busy_counter_is_named_and_left_alone)
{
    begin();
    put_enabled(1 << 2);
    const int set = NEW_SET("PAPI_TOT_CYC", "PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    const char *said = captured();
    CHECK_STR_HAS(said, "route perf");
    CHECK_STR_HAS(said, "counter 2 of CPU 0 is in use");
}

static void use_inherited_set(void)
{
    PAPI_shutdown();
    exit(0);
}

TEST(a_forked_child_leaves_the_registers_alone)
{
    setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    begin();
    const int set = start_direct();
    const struct pmu_state before = pmu_state();
    CHECK_EQ(status_of_child(use_inherited_set), 0);
    check_pmu_state(&before);
    check_counts_on(set);
}

static void count_directly(void)
{
    check_counts_on(start_direct());
    PAPI_shutdown();
}

TEST(a_stopped_set_leaves_the_counters_to_a_child)
{
    setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    keep_sets_warm();
    begin();
    const int set = start_direct();
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_EQ(status_of_child(count_directly), 0);
    CHECK_OK(PAPI_start(set));
    check_counts_on(set);
}

static void *count_as_the_second(void *unused)
{
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");

    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), "another thread counts directly on CPU 0");
    check_counts_on(set);
    CHECK_OK(PAPI_stop(set, NULL));
    free_set(set);
    return unused;
}

TEST(of_two_threads_on_a_cpu_only_the_first_goes_direct)
{
    begin();
    const int set = start_direct();
    const long long last_good = count_a_while(set);
    run_in_new_thread(count_as_the_second, NULL);
    check_fails_over(set, last_good, "counting goes on through perf");
}

TEST(of_two_processes_on_a_cpu_only_the_first_goes_direct)
{
    int go[2], status;

    begin();
    CHECK_EQ(pipe(go), 0);
    const pid_t second = fork();
    CHECK(second >= 0);
    if (second == 0) {
        close(go[1]);
        CHECK_EQ(read(go[0], &status, 1), 1);
        count_as_the_second(NULL);
        _exit(0);
    }
    const int set = start_direct();
    const long long last_good = count_a_while(set);
    CHECK_EQ(write(go[1], "", 1), 1);
    CHECK_EQ(waitpid(second, &status, 0), second);
    CHECK_EQ(status, 0);
    check_fails_over(set, last_good, "counting goes on through perf");
}

static sigjmp_buf after_fault;

static void on_own_fault(int signal)
{
    siglongjmp(after_fault, signal);
}

static void fault(void)
{
#if defined(__aarch64__) || defined(__arm__)
    __asm__ volatile("udf #0");
#endif
}

TEST(the_applications_handler_gets_its_own_faults)
{
    begin();
    signal(SIGILL, on_own_fault);
    const int set = start_direct();
    if (sigsetjmp(after_fault, 1) == 0) {
        fault();
        CHECK(false);
    }
    check_counts_on(set);
    PAPI_shutdown();
    CHECK(signal(SIGILL, SIG_DFL) == on_own_fault);
}

static void fault_while_counting(void)
{
    begin();
    start_direct();
    fault();
}

TEST(without_a_handler_a_fault_still_kills)
{
    CHECK_EQ(status_of_child(fault_while_counting) & 0x7f, SIGILL);
}

/* The kernel leaves the mapped page as it was, and user-space reads then fault. */
TEST(user_space_reads_survive_withdrawals_with_no_loss)
{
    unsigned seed = 11;
    long long before[2], after[2];

    if (access("/proc/sys/kernel/perf_user_access", F_OK) != 0)
        SKIP("perf has no user-space reads here");
    write_file("/proc/sys/kernel/perf_user_access", "1");
    setenv("PAPI_PMUDIRECT_ROUTE", "perf", 1);
    begin();
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_THR));
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), "user-space reads");
    for (int trial = 0; trial < TRIALS; trial++) {
        grant();
        withdraw_after(10000 + rand_r(&seed) % 5000);
        CHECK_OK(PAPI_read(set, before));
        /* perf itself may turn the read bits on again, but never this one. */
        while (get_user_access() & 1) {
            CHECK_OK(PAPI_read(set, after));
            CHECK_RANGE(after[0] - before[0], 1, 4000);
            before[0] = after[0];
        }
    }
    write_file("/proc/sys/kernel/perf_user_access", "0");
    check_counts_on(set);
}
