/* Overflow beside other options, in either order, and handlers that do not simply return. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include "ctests/support.h"

static volatile int calls;

static void count_call(int set, void *address, long long vector, void *context)
{
    (void)set;
    (void)address;
    (void)vector;
    (void)context;
    calls++;
}

static int overflow(int set, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    return PAPI_overflow(set, code_of(FAULTS), threshold, flags, handler);
}

static void check_counts(int set, int expected_calls)
{
    long long faults;

    calls = 0;
    CHECK_OK(PAPI_start(set));
    touch_pages(1050);
    CHECK_OK(PAPI_stop(set, &faults));
    CHECK_FAULTS(faults, 1050);
    CHECK_EQ(calls, expected_calls);
}

static int inherit(int set)
{
    return PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}});
}

TEST(a_set_that_overflows_is_not_attached)
{
    capture_stderr(true);
    init_papi();
    const pid_t child = fork();
    if (child == 0)
        _exit(pause());
    for (int flags = 0; flags <= PAPI_OVERFLOW_FORCE_SW; flags += PAPI_OVERFLOW_FORCE_SW) {
        const int set = NEW_SET(FAULTS);

        CHECK_OK(overflow(set, flags == 0 ? 100 : 1000000, flags, count_call));
        CHECK_EQ(PAPI_attach(set, (unsigned long)child), PAPI_EINVAL);
        CHECK_STR_HAS(captured(), "an attached set cannot overflow");
        check_counts(set, flags == 0 ? 10 : 0);
        CHECK_OK(overflow(set, 0, flags, NULL));
        CHECK_OK(PAPI_attach(set, (unsigned long)child));
        free_set(set);
    }
    kill(child, SIGKILL);
    CHECK_EQ(waitpid(child, NULL, 0), child);
}

TEST(overflow_and_inherit_are_refused_in_either_order)
{
    capture_stderr(true);
    init_papi();
    const int first = NEW_SET(FAULTS), second = NEW_SET(FAULTS);
    CHECK_OK(overflow(first, 100, 0, count_call));
    CHECK_EQ(inherit(first), PAPI_ENOSUPP);
    CHECK_STR_HAS(captured(), "an inherited set cannot overflow");
    check_counts(first, 10);

    CHECK_OK(inherit(second));
    CHECK_EQ(overflow(second, 100, 0, count_call), PAPI_ENOSUPP);
    CHECK_STR_HAS(captured(), "an inherited set cannot overflow");
    check_counts(second, 0);
    CHECK_OK(overflow(second, 1000000, PAPI_OVERFLOW_FORCE_SW, count_call));
    check_counts(second, 0);
}

static void *count_in_thread(void *set)
{
    touch_pages(1);
    check_counts(*(int *)set, 10);
    return NULL;
}

TEST(a_set_overflows_in_whichever_thread_starts_it)
{
    init_papi_for_threads();
    int set = NEW_SET(FAULTS);
    CHECK_OK(overflow(set, 100, 0, count_call));
    run_in_new_thread(count_in_thread, &set);
    check_counts(set, 10);
    free_set(set);
}

static atomic_bool is_lingering, has_shut_down;
static atomic_int naps;

/* A shutdown waits by this call. */
__attribute__((visibility("default"))) int nanosleep(const struct timespec *requested_time,
                                                     struct timespec *remaining)
{
    naps++;
    return clock_nanosleep(CLOCK_MONOTONIC, 0, requested_time, remaining) == 0 ? 0 : -1;
}

static int naps_in_shutdown(void)
{
    naps = 0;
    PAPI_shutdown();
    return naps;
}

static void shut_down_at_once(void)
{
    CHECK_EQ(naps_in_shutdown(), 0);
}

static void linger(int set, void *address, long long vector, void *context)
{
    long long faults;

    count_call(set, address, vector, context);
    /* As the timer of another thread's set would. */
    raise(SIGPROF);
    is_lingering = true;
    while (naps == 0 && !has_shut_down)
        usleep(1000);
    CHECK_OK(PAPI_read(set, &faults));
}

static void *overflow_past_the_shutdown(void *handler)
{
    const int set = NEW_SET(FAULTS);

    CHECK_OK(overflow(set, 100, 0, *(PAPI_overflow_handler_t *)handler));
    CHECK_OK(PAPI_start(set));
    while (!has_shut_down)
        touch_pages(100);
    return NULL;
}

TEST(a_shutdown_waits_for_another_threads_handler)
{
    pthread_t thread;

    init_papi_for_threads();
    const int timed = NEW_SET(FAULTS);
    CHECK_OK(overflow(timed, 1000000, PAPI_OVERFLOW_FORCE_SW, count_call));
    CHECK_OK(PAPI_start(timed));
    CHECK_EQ(pthread_create(&thread, NULL, overflow_past_the_shutdown,
                            &(PAPI_overflow_handler_t){linger}),
             0);
    while (!is_lingering)
        usleep(100);
    CHECK(naps_in_shutdown() > 0);
    has_shut_down = true;
    CHECK_EQ(pthread_join(thread, NULL), 0);

    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(overflow(set, 100, 0, count_call));
    check_counts(set, 10);
}

static void stay(int set, void *address, long long vector, void *context)
{
    count_call(set, address, vector, context);
    is_lingering = true;
    while (!has_shut_down)
        usleep(1000);
}

TEST(a_childs_shutdown_does_not_wait_for_its_parents_handlers)
{
    pthread_t thread;

    init_papi_for_threads();
    CHECK_EQ(
        pthread_create(&thread, NULL, overflow_past_the_shutdown, &(PAPI_overflow_handler_t){stay}),
        0);
    while (!is_lingering)
        usleep(100);
    const int status = status_of_child(shut_down_at_once);
    has_shut_down = true;
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_EQ(status, 0);
}

static sigjmp_buf way_out;
static ucontext_t way_round;
static volatile enum {
    RETURN,
    JUMP,
    SET_CONTEXT,
    FREE_SET
} leave_by;

static void leave(int set, void *address, long long vector, void *context)
{
    const int how = leave_by;

    count_call(set, address, vector, context);
    leave_by = RETURN;
    if (how == JUMP)
        siglongjmp(way_out, 1);
    if (how == SET_CONTEXT) {
#ifdef __SANITIZE_ADDRESS__
        /* It does not see setcontext, and would keep the abandoned frames poisoned. */
        __asan_handle_no_return();
#endif
        setcontext(&way_round);
    }
    if (how == FREE_SET) {
        CHECK_OK(PAPI_stop(set, NULL));
        free_set(set);
    }
}

static int start_overflowing(int threshold)
{
    capture_stderr(false);
    init_papi();
    const int set = NEW_SET(CLOCK, FAULTS);
    touch_pages(1);
    CHECK_OK(overflow(set, threshold, 0, leave));
    CHECK_OK(PAPI_start(set));
    return set;
}

static void jump_out(bool restores_mask)
{
    if (sigsetjmp(way_out, restores_mask) == 0) {
        leave_by = JUMP;
        touch_pages(1000);
    }
    CHECK_EQ(leave_by, RETURN);
}

TEST(a_set_counts_on_after_a_siglongjmp_from_its_handler)
{
    const int set = start_overflowing(100);
    long long values[2];

    for (int round = 0; round < 3; round++)
        jump_out(true);
    CHECK_EQ(calls, 3);
    touch_pages(1050);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[1], 1350);
    CHECK_EQ(calls, 13);
}

static void *jump_and_stop(void *unused)
{
    const int set = start_overflowing(100);

    jump_out(true);
    CHECK_OK(PAPI_stop(set, NULL));
    free_set(set);
    return unused;
}

TEST(a_shutdown_does_not_wait_for_a_handler_that_has_jumped_out)
{
    init_papi_for_threads();
    run_in_new_thread(jump_and_stop, NULL);
    shut_down_at_once();
}

TEST(a_jump_that_leaves_the_signal_blocked_counts_right_or_fails)
{
    const int set = start_overflowing(20);
    long long before[2], after[2];

    jump_out(false);
    CHECK_OK(PAPI_read(set, before));
    touch_pages(1000);
    CHECK_OK(PAPI_read(set, after));
    CHECK_FAULTS(after[1] - before[1], 1000);
    touch_pages(12000);
    CHECK_EQ(PAPI_read(set, after), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "signals piled up");
}

TEST(an_event_that_stops_because_its_signal_is_ignored_is_a_loss)
{
    const int set = start_overflowing(2);
    long long values[2];

    signal(PAPI_get_component_info(0)->hardware_intr_sig, SIG_IGN);
    for (int run = 0; run < 2; run++) {
        touch_pages(2000);
        CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
    }
    CHECK_STR_HAS(captured(), "leave its handler in place");
}

TEST(a_handler_that_leaves_by_setcontext_is_a_loss)
{
    const int set = start_overflowing(100);
    long long values[2];

    leave_by = SET_CONTEXT;
    CHECK_EQ(getcontext(&way_round), 0);
    touch_pages(150);
    CHECK_EQ(calls, 1);
    CHECK_EQ(PAPI_read(set, values), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "not restarted after its overflow");
}

static void *set_context_and_exit(void *unused)
{
    const int set = NEW_SET(FAULTS);

    CHECK_OK(overflow(set, 1, PAPI_OVERFLOW_FORCE_SW, leave));
    CHECK_OK(PAPI_start(set));
    leave_by = SET_CONTEXT;
    CHECK_EQ(getcontext(&way_round), 0);
    while (calls < 2)
        touch_pages(100);
    CHECK_OK(PAPI_stop(set, NULL));
    free_set(set);
    pthread_exit(unused);
}

TEST(a_timers_handler_that_leaves_by_setcontext_leaves_nothing_behind)
{
    init_papi_for_threads();
    run_in_new_thread(set_context_and_exit, NULL);
    shut_down_at_once();
}

TEST(a_handler_may_destroy_its_set)
{
    start_overflowing(100);
    leave_by = FREE_SET;
    touch_pages(1000);
    CHECK_EQ(calls, 1);
}

static volatile int sampled_set, samples;
static volatile long long most_sampled;

static void sample(int signal)
{
    long long faults;
    int state;

    (void)signal;
    if (PAPI_state(sampled_set, &state) != PAPI_OK || (state & PAPI_RUNNING) == 0 ||
        PAPI_read(sampled_set, &faults) != PAPI_OK)
        return;
    samples++;
    if (faults > most_sampled)
        most_sampled = faults;
}

/* The regions themselves make no faults, so any that a sample shows are from before a start. */
static void check_samples_during_starts(void)
{
    init_papi();
    sampled_set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_start(sampled_set));
    touch_pages(1000);
    CHECK_OK(PAPI_stop(sampled_set, NULL));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = sample, .sa_flags = SA_RESTART}, NULL);
    for (int lap = 0; lap < 100000 && (lap < 1000 || samples < 50); lap++) {
        touch_pages(50);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1 + lap % 30}, NULL);
        CHECK_OK(PAPI_start(sampled_set));
        CHECK_OK(PAPI_stop(sampled_set, NULL));
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    }
    CHECK(samples > 0);
    CHECK_RANGE(most_sampled, 0, 40);
}

TEST(a_handler_that_reads_during_a_cold_start_gets_no_earlier_counts)
{
    setenv("PAPI_PMUDIRECT_WARM", "0", 1);
    check_samples_during_starts();
}

TEST(nor_does_one_that_reads_during_a_warm_start)
{
    keep_sets_warm();
    check_samples_during_starts();
}
