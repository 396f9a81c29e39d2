/* dlclose, and a second load. This program finds libpapi by its run path, and does not link it. */
#include <dirent.h>
#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/harness.h"

#define CALL(function, ...) ((__typeof__(&(function)))dlsym(library, #function))(__VA_ARGS__)

static void *library;
static pthread_barrier_t turn;
static atomic_bool has_counted;

static void *open_library(int flags)
{
    char name[32];

    snprintf(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    return dlopen(name, RTLD_NOW | flags);
}

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

static void load(int flags)
{
    library = open_library(flags);
    CHECK(library != NULL);
    CHECK_EQ(CALL(PAPI_library_init, PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    CHECK_EQ(CALL(PAPI_thread_init, thread_id), PAPI_OK);
}

static void unload(void)
{
    CHECK_EQ(dlclose(library), 0);
    CHECK(open_library(RTLD_NOLOAD) == NULL);
}

/* A guest's script sets EXPECTED_ROUTE, and there is a PMU. */
static int event(void)
{
    const char *name = getenv("EXPECTED_ROUTE") != NULL ? "PAPI_TOT_INS" : "perf::TASK-CLOCK";
    int code;

    CHECK_EQ(CALL(PAPI_event_name_to_code, name, &code), PAPI_OK);
    return code;
}

static int new_set(void)
{
    int set = PAPI_NULL;

    CHECK_EQ(CALL(PAPI_create_eventset, &set), PAPI_OK);
    CHECK_EQ(CALL(PAPI_add_event, set, event()), PAPI_OK);
    return set;
}

static void check_that_it_counts(int set)
{
    long long value;

    CHECK_EQ(CALL(PAPI_read, set, &value), PAPI_OK);
    CHECK(value > 0);
}

static int start_new_set(void)
{
    const int set = new_set();

    CHECK_EQ(CALL(PAPI_start, set), PAPI_OK);
    check_that_it_counts(set);
    return set;
}

static int count_entries(const char *path)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, NULL, NULL);

    CHECK(count > 0);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return count;
}

TEST(a_second_load_counts_however_the_first_ended)
{
    const int descriptors = count_entries("/proc/self/fd");

    for (int round = 0; round < 6; round++) {
        load(round < 3 ? RTLD_LOCAL : RTLD_GLOBAL);
        const int set = start_new_set();
        if (round % 3 == 1)
            CHECK_EQ(CALL(PAPI_stop, set, NULL), PAPI_OK);
        if (round % 3 == 2)
            CALL(PAPI_shutdown);
        unload();
        CHECK_EQ(count_entries("/proc/self/fd"), descriptors);
    }
}

TEST(dlclose_takes_back_the_rseq_area)
{
#ifdef SYS_rseq
    static _Alignas(32) char area[32];

    if (syscall(SYS_rseq, area, sizeof area, 0, 0) != 0)
        SKIP("glibc has registered an area, or the kernel takes none");
    CHECK_EQ(syscall(SYS_rseq, area, sizeof area, 1 /* unregister */, 0), 0);
    load(RTLD_LOCAL);
    start_new_set();
    unload();
    CHECK_EQ(syscall(SYS_rseq, area, sizeof area, 0, 0), 0);
#else
    SKIP("these headers have no rseq");
#endif
}

TEST(only_the_last_dlclose_ends_a_set)
{
    load(RTLD_LOCAL);
    const int set = start_new_set();
    CHECK_EQ(dlclose(open_library(RTLD_LOCAL)), 0);
    check_that_it_counts(set);
}

static void *count_and_sleep(void *unused)
{
    start_new_set();
    has_counted = true;
    pthread_barrier_wait(&turn);
    return unused;
}

TEST(a_thread_that_counted_wakes_and_ends_after_dlclose)
{
    pthread_t thread;

    CHECK_EQ(pthread_barrier_init(&turn, NULL, 2), 0);
    load(RTLD_LOCAL);
    CHECK_EQ(pthread_create(&thread, NULL, count_and_sleep, NULL), 0);
    /* Not a barrier: on Arm, a thread that wakes meanwhile forgets its last rseq section. */
    while (!has_counted)
        usleep(1000);
    unload();
    pthread_barrier_wait(&turn);
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

static void *enter_region_and_sleep(void *unused)
{
    CHECK_EQ(CALL(PAPI_hl_region_begin, "region"), PAPI_OK);
    CHECK_EQ(CALL(PAPI_hl_region_end, "region"), PAPI_OK);
    has_counted = true;
    pthread_barrier_wait(&turn);
    return unused;
}

TEST(dlclose_writes_the_regions_of_a_thread_that_ends_later)
{
    char folder[] = "/tmp/regionsXXXXXX";
    pthread_t thread;

    CHECK(mkdtemp(folder) != NULL && chdir(folder) == 0);
    setenv("PAPI_OUTPUT_DIRECTORY", folder, 1);
    setenv("PAPI_EVENTS", "perf::TASK-CLOCK", 1);
    setenv("OMPI_COMM_WORLD_RANK", "0", 1);
    CHECK_EQ(pthread_barrier_init(&turn, NULL, 2), 0);
    load(RTLD_LOCAL);
    CHECK_EQ(pthread_create(&thread, NULL, enter_region_and_sleep, NULL), 0);
    while (!has_counted)
        usleep(1000);
    unload();
    pthread_barrier_wait(&turn);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_EQ(unlink("papi_hl_output/rank_000000.json"), 0);
    CHECK(rmdir("papi_hl_output") == 0 && rmdir(folder) == 0);
}

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
}

TEST(a_late_overflow_signal_is_harmless)
{
    for (int flags = 0; flags <= PAPI_OVERFLOW_FORCE_SW; flags += PAPI_OVERFLOW_FORCE_SW) {
        load(RTLD_LOCAL);
        const int set = new_set();
        const int signal = flags ? SIGPROF : CALL(PAPI_get_component_info, 0)->hardware_intr_sig;
        CHECK_EQ(CALL(PAPI_overflow, set, event(), 1000000, flags, on_overflow), PAPI_OK);
        CHECK_EQ(CALL(PAPI_start, set), PAPI_OK);
        unload();
        CHECK_EQ(raise(signal), 0);
    }
}

/* The streams are flushed last of all, after every destructor. */
static ssize_t exit_with_verdict(void *is_initialised, const char *text, size_t length)
{
    (void)text, (void)length;
    _exit(((__typeof__(&PAPI_is_initialized))is_initialised)() == PAPI_NOT_INITED);
}

static void exit_with_papi_loaded(void)
{
    load(RTLD_LOCAL);
    FILE *stream = fopencookie(dlsym(library, "PAPI_is_initialized"), "w",
                               (cookie_io_functions_t){.write = exit_with_verdict});
    CHECK(stream != NULL && fputc('x', stream) == 'x');
    exit(1);
}

TEST(exit_leaves_papi_up_for_other_threads)
{
    const pid_t child = fork();
    int status;

    if (child == 0)
        exit_with_papi_loaded();
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
}
