/* Sets with PAPI_INHERIT_ALL. Nothing but `work` divides, so the counts are exact. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support.h"

#define WORKER "INHERIT_WORKER"
#define NOBODY 65534

static pthread_barrier_t barrier;

static void *work(void *divisions)
{
    for (uintptr_t left = (uintptr_t)divisions; left > 0; left--) {
        volatile double number = 1;

        number /= number;
    }
    return NULL;
}

static __attribute__((constructor)) void work_if_told(void)
{
    if (getenv(WORKER) == NULL)
        return;
    work((void *)1000);
    _exit(0);
}

static int inheriting_set(void)
{
    const int set = NEW_SET("PAPI_FDV_INS");

    CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    return set;
}

static int begin(void)
{
    init_papi_for_threads();
    const int set = inheriting_set();

    CHECK_OK(PAPI_start(set));
    return set;
}

static long long count_of(int set)
{
    long long value;

    CHECK_OK(PAPI_read(set, &value));
    return value;
}

static pthread_t spawn(void *(*run)(void *), uintptr_t argument)
{
    pthread_t thread;

    CHECK_EQ(pthread_create(&thread, NULL, run, (void *)argument), 0);
    return thread;
}

static void *work_twice(void *divisions)
{
    for (int round = 0; round < 2; round++) {
        pthread_barrier_wait(&barrier);
        work(divisions);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

TEST(a_pool_counts_in_each_run_but_an_older_thread_does_not)
{
    init_papi_for_threads();
    pthread_barrier_init(&barrier, NULL, 3);
    const pthread_t older = spawn(work_twice, 1000);
    const int set = inheriting_set();
    const pthread_t younger = spawn(work_twice, 100);

    for (int round = 0; round < 2; round++) {
        CHECK_OK(PAPI_start(set));
        pthread_barrier_wait(&barrier);
        work((void *)10);
        pthread_barrier_wait(&barrier);
        CHECK_EQ(count_of(set), 110);
        CHECK_OK(PAPI_stop(set, NULL));
    }
    pthread_join(older, NULL);
    pthread_join(younger, NULL);
}

static void *count_a_thread(void *unused)
{
    const int set = inheriting_set();

    CHECK_OK(PAPI_start(set));
    pthread_join(spawn(work, 100), NULL);
    CHECK_EQ(count_of(set), 100);
    CHECK_OK(PAPI_stop(set, NULL));
    free_set(set);
    pthread_join(spawn(work, 20), NULL);
    return unused;
}

TEST(ended_threads_count_in_every_set_above_them)
{
    const int set = begin();

    work((void *)3);
    pthread_join(spawn(count_a_thread, 0), NULL);
    CHECK_EQ(count_of(set), 123);
}

/* Its own set must not stop the counting of its parent's event. */
static void count_something_else(void)
{
    PAPI_shutdown();
    init_papi();
    CHECK_OK(PAPI_start(NEW_SET("PAPI_TOT_INS")));
    pthread_join(spawn(work, 100000), NULL);
}

static void become_worker(void)
{
    char self[4096] = "";

    work((void *)10);
    CHECK(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    setenv(WORKER, "", 1);
    execl("/bin/sh", "sh", "-c", "\"$0\"; exec \"$0\"", self, NULL);
    abort();
}

TEST(children_count_through_fork_and_exec)
{
    const int set = begin();

    CHECK_EQ(status_of_child(become_worker), 0);
    CHECK_EQ(count_of(set), 2010);
    CHECK_EQ(status_of_child(count_something_else), 0);
    /* PAPI divides a few times as it starts. */
    CHECK_RANGE(count_of(set), 102010, 102100);
}

/* Gives the result of the next read. A child that spins is nearly always caught in mid-run. */
static int kill_a_child(int set, int signal)
{
    const long long before = count_of(set);
    const pid_t child = fork();
    long long value;

    if (child == 0)
        work((void *)UINTPTR_MAX);
    while (count_of(set) < before + 1000000)
        usleep(1000);
    kill(child, signal);
    CHECK_EQ(waitpid(child, NULL, 0), child);
    return PAPI_read(set, &value);
}

TEST(a_child_that_dies_with_its_counts_is_a_loss)
{
    capture_stderr(false);
    const int set = begin();
    int result = kill_a_child(set, SIGTERM);

    CHECK_OK(result);
    for (int tries = 0; tries < 20 && result == PAPI_OK; tries++)
        result = kill_a_child(set, SIGKILL);
    CHECK_EQ(result, PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "a child was killed");

    const long long after = count_of(set);
    pthread_join(spawn(work, 100), NULL);
    CHECK_EQ(count_of(set), after + 100);
}

static void exec_as_another_user(void)
{
    CHECK_EQ(setuid(NOBODY), 0);
    execl("/bin/true", "true", NULL);
}

TEST(so_is_one_that_cannot_be_followed)
{
    long long value;

    if (geteuid() != 0)
        SKIP("only root can change its user");
    capture_stderr(false);
    const int set = begin();

    status_of_child(exec_as_another_user);
    CHECK_EQ(PAPI_read(set, &value), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "changed its user");
    CHECK(PAPI_read(set, &value) != PAPI_OK);
}
