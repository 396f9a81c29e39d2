/* The rseq areas that we register where glibc has none: GLIBC_TUNABLES=glibc.pthread.rseq=0. */
#include <errno.h>
#include <linux/rseq.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "ctests/heap.h"
#include "ctests/support.h"
#include "src/routes/guard_area.h"
#include "src/routes/layout.h"

#define TURNS 10000
#define THREADS 20

static _Thread_local struct rseq theirs;
static pthread_key_t key;
static int set;

/* As another library would. Gives 0 or an errno. */
static int register_theirs(long flags)
{
    return syscall(__NR_rseq, &theirs, 32L, flags, (unsigned long)RSEQ_SIGNATURE) == 0 ? 0 : errno;
}

static bool is_registered(void)
{
    return register_theirs(0) != 0 || register_theirs(RSEQ_FLAG_UNREGISTER) != 0;
}

static void begin(void)
{
    CHECK(!is_registered());
    capture_stderr(true);
    init_papi_for_threads();
}

static void check_that_it_counts(void)
{
    long long count;

    CHECK_OK(PAPI_reset(set));
    known_loop(TURNS);
    CHECK_OK(PAPI_read(set, &count));
    CHECK_RANGE(count, TURNS * INSTRUCTIONS_PER_TURN, TURNS * INSTRUCTIONS_PER_TURN + 9000);
}

static void count_by(const char *route)
{
    set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), route);
    check_that_it_counts();
}

static void count_quickly(void)
{
    count_by(getenv("EXPECTED_ROUTE"));
    CHECK(is_registered());
}

static void end_set(void)
{
    CHECK_OK(PAPI_stop(set, NULL));
    free_set(set);
}

TEST(an_area_is_held_from_the_first_start_to_the_shutdown)
{
    for (int round = 0; round < 2; round++) {
        begin();
        CHECK(!is_registered());
        count_quickly();
        end_set();
        PAPI_shutdown();
    }
    CHECK(!is_registered());
}

static void *count_and_end(void *unused)
{
    count_quickly();
    end_set();
    CHECK_OK(PAPI_unregister_thread());
    return unused;
}

TEST(a_threads_end_frees_its_area)
{
    CHECK_EQ(mallopt(M_ARENA_MAX, 1), 1);
    begin();
    for (int i = 0; i < THREADS; i++)
        run_in_new_thread(count_and_end, NULL);
    const long long before = heap_in_use();
    for (int i = 0; i < THREADS; i++)
        run_in_new_thread(count_and_end, NULL);
    CHECK(heap_in_use() < before + THREADS * 32LL);
}

static void read_late(void *unused)
{
    (void)unused;
    CHECK(is_registered());
    CHECK_OK(PAPI_stop(set, NULL));
}

static void *count_until_the_end(void *unused)
{
    count_quickly();
    CHECK_EQ(pthread_key_create(&key, read_late), 0);
    CHECK_EQ(pthread_setspecific(key, &key), 0);
    return unused;
}

TEST(the_area_outlasts_the_programs_destructors)
{
    begin();
    run_in_new_thread(count_until_the_end, NULL);
}

static void count_in_child(void)
{
    long long count;

    CHECK_EQ(PAPI_read(set, &count), PAPI_ECLOST);
    check_that_it_counts();
    end_set();
    PAPI_shutdown();
    CHECK(!is_registered());
}

/* This and the next count through perf, which ends a grant. */
TEST(a_forked_child_inherits_the_area)
{
    if (getenv("PAPI_PMUDIRECT_ROUTE") != NULL)
        SKIP("the child cannot count directly beside its parent");
    begin();
    count_quickly();
    CHECK_EQ(status_of_child(count_in_child), 0);
    check_that_it_counts();
}

TEST(another_librarys_area_is_left_alone)
{
    capture_stderr(true);
    CHECK_EQ(register_theirs(0), 0);
    unsetenv("PAPI_PMUDIRECT_ROUTE");
    init_papi();
    count_by("route perf with system calls");
    end_set();
    PAPI_shutdown();
    CHECK_EQ(register_theirs(0), EBUSY);
}
