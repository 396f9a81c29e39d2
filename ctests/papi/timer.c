/* The process's one interval timer, which software overflow shares between threads. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "ctests/support.h"

static _Thread_local volatile sig_atomic_t signals;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    signals++;
}

static void on_signal(int signal)
{
    (void)signal;
    signals++;
}

/* The timer counts CPU time, so a busy machine cannot make this give up early. */
static void await_signal(void)
{
    const clock_t limit = clock() + 2 * CLOCKS_PER_SEC;

    while (signals == 0 && clock() < limit)
        continue;
    CHECK(signals > 0);
}

static void check_that_it_overflows(int pages)
{
    signals = 0;
    touch_pages(pages);
    await_signal();
}

static int start_polled_set(void)
{
    const int set = NEW_SET(FAULTS);

    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 50, PAPI_OVERFLOW_FORCE_SW, on_overflow));
    CHECK_OK(PAPI_start(set));
    return set;
}

static bool timer_runs(void)
{
    struct itimerval timer;

    CHECK_EQ(getitimer(ITIMER_PROF, &timer), 0);
    return timerisset(&timer.it_interval);
}

static void *start_and_stop(void *unused)
{
    CHECK_OK(PAPI_stop(start_polled_set(), NULL));
    return unused;
}

TEST(the_timer_runs_until_the_last_threads_set_stops)
{
    init_papi_for_threads();
    const int set = start_polled_set();
    run_in_new_thread(start_and_stop, NULL);
    check_that_it_overflows(100);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK(!timer_runs());
}

TEST(multiplex_init_leaves_software_overflow_alone)
{
    init_papi();
    start_polled_set();
    for (int round = 0; round < 2; round++) {
        CHECK_OK(PAPI_multiplex_init());
        check_that_it_overflows(100);
    }
}

TEST(software_overflow_works_after_a_shutdown_that_ended_it)
{
    for (int round = 0; round < 2; round++) {
        init_papi();
        CHECK_OK(PAPI_multiplex_init());
        start_polled_set();
        check_that_it_overflows(100);
        PAPI_shutdown();
        CHECK(!timer_runs());
    }
}

TEST(a_shorter_second_run_overflows_too)
{
    init_papi();
    const int set = start_polled_set();
    check_that_it_overflows(1000);
    check_that_it_overflows(100);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_OK(PAPI_start(set));
    check_that_it_overflows(100);
}

TEST(software_overflow_goes_on_after_a_reset)
{
    long long sum = 0;

    init_papi();
    const int set = start_polled_set();
    check_that_it_overflows(1000);
    CHECK_OK(PAPI_reset(set));
    check_that_it_overflows(300);
    CHECK_OK(PAPI_accum(set, &sum));
    check_that_it_overflows(100);
}

static volatile sig_atomic_t is_done;

static void *send_ticks(void *thread)
{
    while (!is_done) {
        pthread_kill(*(pthread_t *)thread, SIGPROF);
        usleep(20);
    }
    return NULL;
}

/* The ticks stand for those that another thread's set would bring. */
TEST(a_tick_in_a_start_does_not_see_earlier_runs)
{
    pthread_t self = pthread_self(), sender;

    if (test_counts_overhead())
        SKIP("a checker's own faults would overflow");
    init_papi();
    const int set = start_polled_set();
    check_that_it_overflows(100);
    CHECK_EQ(pthread_create(&sender, NULL, send_ticks, &self), 0);
    CHECK_OK(PAPI_stop(set, NULL));
    signals = 0;
    for (int run = 0; run < 5000; run++) {
        CHECK_OK(PAPI_start(set));
        CHECK_OK(PAPI_stop(set, NULL));
    }
    is_done = true;
    CHECK_EQ(pthread_join(sender, NULL), 0);
    CHECK_EQ(signals, 0);
}

static void exec_while_polled(void)
{
    init_papi();
    start_polled_set();
    CHECK_EQ(execl("/absent", "absent", NULL), -1);
    check_that_it_overflows(100);
    execl("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done", NULL);
    CHECK(false);
}

TEST(the_timer_outlasts_a_failed_exec_but_does_not_kill_the_next_program)
{
    CHECK_EQ(status_of_child(exec_while_polled), 0);
}

TEST(the_programs_own_timer_outlives_papi)
{
    const struct timeval period = {.tv_usec = 10000};

    CHECK_EQ(sigaction(SIGPROF,
                       &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL),
             0);
    CHECK_EQ(setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL), 0);
    init_papi();
    CHECK_OK(PAPI_multiplex_init());
    PAPI_shutdown();
    signals = 0;
    await_signal();
}
