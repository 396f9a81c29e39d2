/* Many threads, many sets, many cycles, and too few descriptors. */
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/heap.h"
#include "ctests/support.h"

#define SETS_PER_THREAD 16
#define MAX_THREADS 256

static void limit_descriptors(rlim_t most)
{
    struct rlimit limit;

    CHECK_EQ(getrlimit(RLIMIT_NOFILE, &limit), 0);
    limit.rlim_cur = most < limit.rlim_max ? most : limit.rlim_max;
    CHECK_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
}

static void check_counts(int set, int pages)
{
    long long values[2];

    CHECK_OK(PAPI_start(set));
    touch_pages(pages);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[0], pages);
}

static pthread_barrier_t all_counted, may_end;

static void *use_sets(void *unused)
{
    int sets[SETS_PER_THREAD];

    CHECK_OK(PAPI_register_thread());
    for (int i = 0; i < SETS_PER_THREAD; i++)
        sets[i] = NEW_SET(FAULTS);
    for (int i = 0; i < SETS_PER_THREAD; i++)
        check_counts(sets[i], 15 + i);
    pthread_barrier_wait(&all_counted);
    pthread_barrier_wait(&may_end);
    for (int i = 0; i < SETS_PER_THREAD; i++)
        free_set(sets[i]);
    CHECK_OK(PAPI_unregister_thread());
    return unused;
}

static long long heap_for_each_of(int count)
{
    pthread_t threads[MAX_THREADS];
    const long long before = heap_in_use();

    pthread_barrier_init(&all_counted, NULL, count + 1);
    pthread_barrier_init(&may_end, NULL, count + 1);
    for (int i = 0; i < count; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, use_sets, NULL), 0);
    pthread_barrier_wait(&all_counted);
    const long long used = heap_in_use() - before;
    pthread_barrier_wait(&may_end);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return used / count;
}

TEST(memory_grows_in_proportion_from_25_threads_to_256)
{
    const int descriptors = count_descriptors();

    limit_descriptors(2UL * MAX_THREADS * SETS_PER_THREAD);
    init_papi_for_threads();
    const long long few = heap_for_each_of(25);
    CHECK_RANGE(heap_for_each_of(MAX_THREADS), few * 9 / 10, few * 11 / 10);
    CHECK_EQ(count_descriptors(), descriptors);
}

TEST(the_usual_limit_on_descriptors_serves_256_threads)
{
    limit_descriptors(1024);
    init_papi_for_threads();
    heap_for_each_of(MAX_THREADS);
}

TEST(with_no_descriptor_left_the_error_is_clear_and_the_set_lives)
{
    capture_stderr(true);
    init_papi();
    const int set = NEW_SET(FAULTS), clock = code_of(CLOCK);
    limit_descriptors(0);
    CHECK_EQ(PAPI_add_event(set, clock), PAPI_ECOUNT);
    limit_descriptors(1024);
    CHECK_STR_HAS(captured(), "ulimit -n");
    check_counts(set, 100);
}

static void cycle(int event)
{
    int set = PAPI_NULL;
    long long value;

    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_add_event(set, event));
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_stop(set, &value));
    free_set(set);
}

TEST(a_hundred_thousand_cycles_leak_nothing)
{
    init_papi();
    const int event = PAPI_query_event(PAPI_TOT_INS) == PAPI_OK ? PAPI_TOT_INS : code_of(CLOCK);
    for (int i = 0; i < 100; i++)
        cycle(event);
    const int descriptors = count_descriptors(), threads = count_threads();
    const long long heap = heap_in_use();
    for (int i = 0; i < 100000; i++)
        cycle(event);
    CHECK_EQ(heap_in_use(), heap);
    CHECK_EQ(count_descriptors(), descriptors);
    CHECK_EQ(count_threads(), threads);
}

static int empty_set(void)
{
    int set = PAPI_NULL;

    CHECK_OK(PAPI_create_eventset(&set));
    return set;
}

TEST(a_new_set_gets_the_lowest_free_handle)
{
    enum {
        SETS = 500,
        STRIDE = 77
    };

    init_papi();
    for (int i = 0; i < SETS; i++)
        CHECK_EQ(empty_set(), i);
    /* Every third, in a scattered order. */
    for (int i = 0; i < SETS; i++)
        if (i * STRIDE % SETS % 3 == 0)
            free_set(i * STRIDE % SETS);
    for (int i = 0; i < SETS; i += 3)
        CHECK_EQ(empty_set(), i);
    CHECK_EQ(empty_set(), SETS);
}

static void *create_many_sets(void *done)
{
    for (int i = 0; i < 50000; i++)
        empty_set();
    atomic_store((atomic_bool *)done, true);
    return NULL;
}

TEST(a_set_is_found_while_another_thread_grows_the_table)
{
    atomic_bool done = false;
    pthread_t creator;

    init_papi_for_threads();
    const int set = NEW_SET(FAULTS);
    CHECK_EQ(pthread_create(&creator, NULL, create_many_sets, &done), 0);
    while (!atomic_load(&done))
        CHECK_EQ(PAPI_num_events(set), 1);
    pthread_join(creator, NULL);
}

struct visitor {
    pthread_t thread;
    sem_t may_end;
    bool unregisters;
    int set;
};

static sem_t has_arrived;

static unsigned long small_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

static void *visit(void *argument)
{
    struct visitor *visitor = argument;

    visitor->set = NEW_SET(FAULTS);
    sem_post(&has_arrived);
    sem_wait(&visitor->may_end);
    if (visitor->unregisters)
        CHECK_OK(PAPI_unregister_thread());
    return NULL;
}

/* Threads arrive and end in a scattered order, and two in three unregister. */
TEST(unregistering_takes_only_the_threads_own_record_and_sets)
{
    enum {
        PLACES = 16,
        VISITS = 400
    };
    struct visitor visitors[PLACES];
    bool is_taken[PLACES] = {false};
    int registered = 1, listed;
    unsigned random = 1;

    init_papi();
    CHECK_OK(PAPI_thread_init(small_id));
    sem_init(&has_arrived, 0, 0);
    for (int i = 0; i < VISITS + PLACES; i++) {
        const int place = i < VISITS ? rand_r(&random) % PLACES : i - VISITS;
        struct visitor *visitor = &visitors[place];

        if (is_taken[place]) {
            CHECK_EQ(PAPI_num_events(visitor->set), 1);
            sem_post(&visitor->may_end);
            pthread_join(visitor->thread, NULL);
            CHECK_EQ(PAPI_num_events(visitor->set), visitor->unregisters ? PAPI_ENOEVST : 1);
            registered -= visitor->unregisters;
        } else if (i < VISITS) {
            visitor->unregisters = i % 3 != 0;
            sem_init(&visitor->may_end, 0, 0);
            CHECK_EQ(pthread_create(&visitor->thread, NULL, visit, visitor), 0);
            sem_wait(&has_arrived);
            registered++;
        }
        is_taken[place] = !is_taken[place];
        CHECK_OK(PAPI_list_threads(NULL, &listed));
        CHECK_EQ(listed, registered);
    }
}

static atomic_ulong target_id;

static void *unregister_once_attached_to(void *spins)
{
    CHECK_OK(PAPI_register_thread());
    target_id = small_id();
    while (target_id != 0)
        sched_yield();
    for (volatile int i = *(int *)spins; i > 0; i--)
        continue;
    CHECK_OK(PAPI_unregister_thread());
    sem_wait(&has_arrived);
    return NULL;
}

TEST(a_thread_may_unregister_while_sets_that_are_attached_to_it_are_freed)
{
    enum {
        SETS = 8
    };
    int sets[SETS], listed;
    pthread_t target;

    init_papi();
    CHECK_OK(PAPI_thread_init(small_id));
    sem_init(&has_arrived, 0, 0);
    /* So that a use of freed memory crashes. */
    mallopt(M_PERTURB, 0xa5);
    for (int round = 0; round < 1000; round++) {
        int spins = round * 97 % 30000;

        CHECK_EQ(pthread_create(&target, NULL, unregister_once_attached_to, &spins), 0);
        for (int i = 0; i < SETS; i++)
            sets[i] = NEW_SET(FAULTS);
        while (target_id == 0)
            sched_yield();
        for (int i = 0; i < SETS; i++)
            CHECK_OK(PAPI_attach(sets[i], target_id));
        target_id = 0;
        for (int i = 0; i < SETS; i++) {
            if (round % 2)
                CHECK_OK(PAPI_detach(sets[i]));
            free_set(sets[i]);
        }
        sem_post(&has_arrived);
        pthread_join(target, NULL);
    }
    CHECK_OK(PAPI_list_threads(NULL, &listed));
    CHECK_EQ(listed, 1);
    PAPI_shutdown();
}

static void *leave_sets(void *unregisters)
{
    const int attached = NEW_SET(FAULTS);

    CHECK_OK(PAPI_attach(attached, (unsigned long)getpid()));
    empty_set();
    check_counts(NEW_SET(FAULTS), 20);
    CHECK_OK(PAPI_start(NEW_SET(FAULTS)));
    if (*(bool *)unregisters)
        CHECK_OK(PAPI_unregister_thread());
    return NULL;
}

static long long heap_after_leaving_sets(int threads)
{
    init_papi_for_threads();
    for (int i = 0; i < threads; i++) {
        bool unregisters = i % 2;

        run_in_new_thread(leave_sets, &unregisters);
    }
    PAPI_shutdown();
    init_papi();
    PAPI_shutdown();
    return heap_in_use();
}

TEST(the_sets_that_other_threads_left_go_by_the_next_shutdown)
{
    const int descriptors = count_descriptors();
    const long long before = heap_after_leaving_sets(10);

    /* The C library's caches count as in use. One thread's sets are larger than this. */
    CHECK(heap_after_leaving_sets(100) < before + 20000);
    CHECK_EQ(count_descriptors(), descriptors);
}

TEST(of_events_added_together_those_with_a_descriptor_stay)
{
    int set = PAPI_NULL;

    init_papi();
    int events[] = {code_of(FAULTS), code_of(CLOCK), code_of("perf::MAJOR-FAULTS"),
                    code_of("perf::CPU-CLOCK")};
    int lowest_free = dup(STDIN_FILENO);
    close(lowest_free);
    CHECK_OK(PAPI_create_eventset(&set));
    limit_descriptors((rlim_t)lowest_free + 2);
    CHECK_EQ(PAPI_add_events(set, events, 4), 2);
    limit_descriptors(1024);
    CHECK_EQ(PAPI_num_events(set), 2);
    check_counts(set, 100);
}

static void *init_together(void *barrier)
{
    pthread_barrier_wait(barrier);
    init_papi();
    return NULL;
}

/* With PAPI's own guard, two that wait for a third go on to wait for each other. */
TEST(threads_may_initialise_at_once)
{
    pthread_barrier_t barrier;
    pthread_t threads[8];
    const unsigned count = sizeof threads / sizeof *threads;

    CHECK_EQ(pthread_barrier_init(&barrier, NULL, count), 0);
    for (size_t i = 0; i < count; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, init_together, &barrier), 0);
    for (size_t i = 0; i < count; i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
    free_set(NEW_SET(FAULTS));
}
