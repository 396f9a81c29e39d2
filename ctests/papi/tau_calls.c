/* The calls that TAU makes, in its order. It never stops a set, and never unregisters a thread. */
#include <pthread.h>
#include <stdint.h>

#include "ctests/support.h"

#define SETS_PER_THREAD 16
#define POINTS 50

static bool has_hardware;
static _Thread_local volatile int samples;

static void take_sample(int set, void *address, long long vector, void *context)
{
    (void)set;
    (void)vector;
    samples += address != NULL && context != NULL;
}

static int start_like_tau(int sampling_period)
{
    int sets[SETS_PER_THREAD];

    for (int i = 0; i < SETS_PER_THREAD; i++) {
        sets[i] = PAPI_NULL;
        CHECK_OK(PAPI_create_eventset(&sets[i]));
    }
    CHECK_OK(PAPI_add_event(sets[0], code_of(FAULTS)));
    if (has_hardware)
        CHECK_OK(PAPI_add_event(sets[0], PAPI_TOT_INS));
    if (sampling_period > 0)
        CHECK_OK(PAPI_overflow(sets[0], code_of(FAULTS), sampling_period, 0, take_sample));
    CHECK_OK(PAPI_start(sets[0]));
    return sets[0];
}

static void measure_like_tau(int set, int pages)
{
    const long long turns = 1000000, instructions = turns * INSTRUCTIONS_PER_TURN;
    long long values[2];

    touch_pages(1);
    for (int point = 0; point <= POINTS; point++) {
        CHECK_OK(PAPI_read(set, values));
        CHECK_OK(PAPI_reset(set));
        if (point > 0)
            CHECK_FAULTS(values[0], pages);
        if (point > 0 && has_hardware)
            CHECK_RANGE(values[1], instructions, instructions + instructions / 50);
        touch_pages(pages);
        known_loop(has_hardware ? turns : 1);
    }
}

static void begin(void)
{
    init_papi_for_threads();
    CHECK_OK(PAPI_set_domain(PAPI_DOM_USER));
    has_hardware = PAPI_query_event(PAPI_TOT_INS) == PAPI_OK;
}

static void *run_thread(void *pages)
{
    measure_like_tau(start_like_tau(0), (int)(intptr_t)pages);
    return NULL;
}

TEST(threads_read_then_reset_at_every_point)
{
    pthread_t threads[3];

    unpin();
    begin();
    const int set = start_like_tau(0);
    for (intptr_t i = 0; i < 3; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, run_thread, (void *)(20 + 20 * i)), 0);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    measure_like_tau(set, 15);
}

static void measure_in_child(void)
{
    begin();
    measure_like_tau(start_like_tau(0), 30);
}

TEST(a_forked_child_initialises_again_without_a_shutdown)
{
    begin();
    const int set = start_like_tau(0);
    CHECK_EQ(status_of_child(measure_in_child), 0);
    measure_like_tau(set, 15);
}

TEST(sampling_goes_on_across_resets)
{
    begin();
    measure_like_tau(start_like_tau(100), 20);
    CHECK_EQ(samples, (POINTS + 1) * 20 / 100);
}
