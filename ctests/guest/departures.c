/* Programs that exec, enter a namespace or close all files after counting directly. For a guest
 * with access granted to everybody. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "ctests/guest/registers.h"

#define TURNS 100000LL

static int start_directly(void)
{
    pin_to(0);
    capture_stderr(true);
    keep_sets_warm();
    init_papi_for_cpu();
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), "route direct");
    return set;
}

/* The poller's own instructions are counted too, and so are a child's. */
static void check_stops_at_known_count(int set, long long most_extra)
{
    long long instructions;

    known_loop(TURNS);
    CHECK_OK(PAPI_stop(set, &instructions));
    CHECK_RANGE(instructions - TURNS * INSTRUCTIONS_PER_TURN, 0, most_extra);
}

static int count_and_stop(void)
{
    const int set = start_directly();

    check_stops_at_known_count(set, 20000);
    return set;
}

static void check_restored_after(void (*child)(void))
{
    pin_to(0);
    const struct pmu_state before = pmu_state();

    CHECK_EQ(status_of_child(child), 0);
    check_pmu_state(&before);
}

static void *exec_true(void *unused)
{
    CHECK_EQ(execlp("true", "true", NULL), 0);
    return unused;
}

static void stop_and_exec(void)
{
    count_and_stop();
    exec_true(NULL);
}

TEST(an_exec_after_a_stop_restores_the_registers)
{
    check_restored_after(stop_and_exec);
}

static void exec_from_another_thread(void)
{
    start_directly();
    run_in_new_thread(exec_true, NULL);
}

TEST(so_does_another_threads_while_the_set_runs)
{
    check_restored_after(exec_from_another_thread);
}

TEST(after_an_exec_that_fails_a_stopped_set_counts_again)
{
    const int set = count_and_stop();

    CHECK_EQ(execl("/absent", "absent", NULL), -1);
    CHECK_EQ(errno, ENOENT);
    CHECK_OK(PAPI_start(set));
    check_stops_at_known_count(set, 20000);
}

TEST(a_child_of_vfork_leaves_the_registers_alone)
{
    const int set = start_directly();
    const pid_t child = vfork(); // NOLINT(*.vfork,bugprone-unsafe-functions): the subject

    if (child == 0) {
        execlp("true", "true", NULL);
        _exit(EXIT_FAILURE);
    }
    CHECK_EQ(waitpid(child, NULL, 0), child);
    check_stops_at_known_count(set, 5000000);
}

static void close_all_and_exit(void)
{
    int files[8];

    count_and_stop();
    close_all_files();
    open_files(files, 8);
    exit(EXIT_SUCCESS);
}

TEST(exit_restores_the_registers_after_all_files_were_closed)
{
    check_restored_after(close_all_and_exit);
}

TEST(a_user_namespace_can_follow_a_cleanup)
{
    free_set(count_and_stop());
    CHECK_EQ(count_threads(), 1);
    CHECK_EQ(unshare(CLONE_NEWUSER), 0);
}
