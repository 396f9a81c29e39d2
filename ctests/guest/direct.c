/* What the direct route does to the registers. For a guest with access granted to everybody. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ctests/guest/registers.h"

#define USER_ONLY 0x80000000

static int start_counting(void)
{
    setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    init_papi_for_threads();
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");
    CHECK_OK(PAPI_start(set));
    return set;
}

static struct pmu_state scribbled_state(void)
{
    pin_to(0);
    /* On x86 the script has had perf leave its codes behind. */
    for (unsigned counter = 0; !IS_X86 && counter < event_counters(); counter++) {
        put_selection(counter);
        put_selected_type(0x40000001 + counter);
    }
    return pmu_state();
}

TEST(programs_the_documented_codes_and_filters)
{
    const struct pmu_state before = scribbled_state();
    const unsigned top = event_counters() - 1;
    /* ARMv7's cycle counter is no wider than the others, and is used only when they run out. */
    const unsigned cycles = sizeof(long) == 8 ? CYCLE_COUNTER : top - 1;

    start_counting();
    const struct pmu_state state = pmu_state();
    CHECK_EQ(state.enabled, 1UL << cycles | 1UL << top);
    CHECK_EQ(state.types[top], USER_ONLY | 0x08);
    CHECK_EQ(state.types[cycles], USER_ONLY | (cycles == CYCLE_COUNTER ? 0 : 0x11));
    CHECK_EQ(state.control, before.control | 1);
    PAPI_shutdown();
    check_pmu_state(&before);
}

TEST(cleanup_restores_the_registers_and_ends_the_poller)
{
    const struct pmu_state before = scribbled_state();
    keep_sets_warm();
    const int descriptors = count_descriptors(), set = start_counting();

    CHECK_OK(PAPI_stop(set, NULL));
    const struct pmu_state warm = pmu_state();
    CHECK(memcmp(&warm, &before, sizeof warm) != 0);
    free_set(set);
    check_pmu_state(&before);
    CHECK_EQ(count_descriptors(), descriptors);
}

TEST(a_stop_outside_a_hot_loop_restores_the_registers)
{
    const struct pmu_state before = scribbled_state();

    const int set = start_counting();
    CHECK_OK(PAPI_stop(set, NULL));
    check_pmu_state(&before);
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_stop(set, NULL));
    check_pmu_state(&before);
}

static void exit_while_counting(void)
{
    start_counting();
    exit(0);
}

TEST(exit_restores_the_registers)
{
    const struct pmu_state before = scribbled_state();

    CHECK_EQ(status_of_child(exit_while_counting), 0);
    check_pmu_state(&before);
}

static void *end_while_counting(void *set)
{
    *(int *)set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(*(int *)set));
    known_loop(100000);
    return NULL;
}

TEST(the_end_of_a_thread_restores_the_registers_and_keeps_its_count)
{
    const struct pmu_state before = scribbled_state();
    long long instructions;
    int set;

    setenv("PAPI_PMUDIRECT_ROUTE", "direct", 1);
    init_papi_for_threads();
    run_in_new_thread(end_while_counting, &set);
    check_pmu_state(&before);
    known_loop(1000000);
    CHECK_OK(PAPI_stop(set, &instructions));
    CHECK_RANGE(instructions, 300000, 310000);
}

TEST(a_cycle_counter_that_was_left_on_is_left_alone)
{
    long long values[2];

    pin_to(0);
    put_enabled(1UL << CYCLE_COUNTER);
    put_control(get_control() | 1);
    const struct pmu_state before = pmu_state();
    const int set = start_counting();
    CHECK_EQ(pmu_state().types[CYCLE_COUNTER], before.types[CYCLE_COUNTER]);
    known_loop(100000);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[1], 300000, 310000);
    PAPI_shutdown();
    check_pmu_state(&before);
    put_disabled(1UL << CYCLE_COUNTER);
    put_control(get_control() & ~1UL);
}

static sem_t work_to_do;

static void *work_when_told(void *unused)
{
    /* So that waking it does not take the CPU from the waker. */
    CHECK_EQ(sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}), 0);
    while (sem_wait(&work_to_do) == 0)
        known_loop(300000);
    return unused;
}

/* After a sleep, a reading naps to ask the scheduler who ran. That lets the worker in. */
TEST(what_runs_during_our_own_check_is_not_counted)
{
    long long instructions;
    pthread_t worker;

    if (getenv("ONLY_DIRECT") == NULL)
        SKIP("`auto` goes direct only where perf cannot count");
    CHECK_EQ(sem_init(&work_to_do, 0, 0), 0);
    CHECK_EQ(pthread_create(&worker, NULL, work_when_told, NULL), 0);
    init_papi();
    const int set = NEW_SET("PAPI_TOT_INS");
    for (int round = 0; round < 4; round++) {
        usleep(20000);
        CHECK_OK(PAPI_start(set));
        usleep(2000);
        sem_post(&work_to_do);
        CHECK_OK(PAPI_read(set, &instructions));
        known_loop(30000);
        CHECK_OK(PAPI_stop(set, &instructions));
        CHECK_RANGE(instructions, 90000, 96000);
    }
}
