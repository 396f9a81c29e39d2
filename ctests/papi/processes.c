/* Counting other tasks and whole CPUs, and what fork does to a set. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support.h"

/* A new process or thread also faults on its stack, and on the pages that it shares. */
#define BIRTH 300

static int new_empty_set(void)
{
    int set = PAPI_NULL;

    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    return set;
}

static long long faults_during(int set, void (*work)(void))
{
    long long faults;

    CHECK_OK(PAPI_start(set));
    work();
    CHECK_OK(PAPI_stop(set, &faults));
    return faults;
}

static int orders[2], answers[2];

static pid_t start_worker(void)
{
    CHECK_EQ(pipe(orders) | pipe(answers), 0);
    const pid_t child = fork();
    if (child == 0) {
        close(orders[1]);
        for (int pages; read(orders[0], &pages, sizeof pages) == sizeof pages;) {
            touch_pages(pages);
            CHECK_EQ(write(answers[1], "", 1), 1);
        }
        _exit(0);
    }
    return child;
}

static void have_worker_fault(int pages)
{
    char answer;

    CHECK_EQ(write(orders[1], &pages, sizeof pages), sizeof pages);
    CHECK_EQ(read(answers[0], &answer, 1), 1);
}

static void fault_in_both(void)
{
    have_worker_fault(2000);
    touch_pages(500);
}

TEST(attach_counts_the_other_process_and_detach_this_one)
{
    const pid_t worker = start_worker();

    init_papi();
    fault_in_both();
    const int before_events = new_empty_set(), after_events = NEW_SET(FAULTS);
    CHECK_OK(PAPI_attach(before_events, worker));
    CHECK_OK(PAPI_add_named_event(before_events, FAULTS));
    CHECK_FAULTS(faults_during(before_events, fault_in_both), 2000);

    CHECK_FAULTS(faults_during(after_events, fault_in_both), 500);
    CHECK_OK(PAPI_attach(after_events, worker));
    CHECK_FAULTS(faults_during(after_events, fault_in_both), 2000);
    CHECK_OK(PAPI_detach(after_events));
    CHECK_FAULTS(faults_during(after_events, fault_in_both), 500);
}

TEST(an_attached_set_outlives_its_process)
{
    const pid_t worker = start_worker();
    long long faults;

    init_papi();
    have_worker_fault(1);
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_attach(set, worker));
    CHECK_OK(PAPI_start(set));
    have_worker_fault(700);
    close(orders[1]);
    waitpid(worker, NULL, 0);
    CHECK_OK(PAPI_stop(set, &faults));
    CHECK_FAULTS(faults, 700);
}

static void fault_here(void)
{
    touch_pages(500);
}

TEST(attaching_to_nobody_is_refused_and_changes_nothing)
{
    capture_stderr(true);
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_EQ(PAPI_attach(set, 0x7ffffff0), PAPI_ESYS);
    CHECK_STR_HAS(captured(), "there is no task 2147483632");
    CHECK_FAULTS(faults_during(set, fault_here), 500);
}

static void check_counts_whole_cpu(int set)
{
    PAPI_option_t option = {.granularity = {.eventset = set, .granularity = PAPI_GRN_SYS}};

    if (PAPI_set_opt(PAPI_GRANUL, &option) != PAPI_OK) {
        CHECK_STR_HAS(captured(), "forbids counting a whole CPU");
        SKIP("this user may not count a whole CPU");
    }
    CHECK(faults_during(set, fault_in_both) >= 2500);
}

static int share_a_cpu_with_worker(void)
{
    pin_to(sched_getcpu());
    start_worker();
    capture_stderr(true);
    init_papi();
    return NEW_SET(FAULTS);
}

/* As with stock, it takes the granularity to make that every task. */
TEST(a_set_attached_to_a_cpu_counts_there)
{
    const int set = share_a_cpu_with_worker();

    CHECK_OK(PAPI_set_opt(PAPI_CPU_ATTACH,
                          &(PAPI_option_t){.cpu = {.eventset = set, .cpu_num = sched_getcpu()}}));
    CHECK_FAULTS(faults_during(set, fault_in_both), 500);
    check_counts_whole_cpu(set);
}

TEST(system_granularity_counts_every_task_on_this_cpu)
{
    check_counts_whole_cpu(share_a_cpu_with_worker());
}

static void *fault_in_thread(void *unused)
{
    touch_pages(3000);
    return unused;
}

static void fault_in_child(void)
{
    touch_pages(5000);
}

static void fault_in_family(void)
{
    run_in_new_thread(fault_in_thread, NULL);
    CHECK_EQ(status_of_child(fault_in_child), 0);
    touch_pages(1000);
}

TEST(inherit_adds_threads_and_children)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_RANGE(faults_during(set, fault_in_family), 1000, 1000 + BIRTH);
    CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    for (int run = 0; run < 2; run++)
        CHECK_RANGE(faults_during(set, fault_in_family), 9000, 9000 + BIRTH);
}

static int parents_set;

static void stop_parents_set(void)
{
    long long faults = -1;

    CHECK_EQ(PAPI_read(parents_set, &faults), PAPI_ECLOST);
    CHECK_EQ(faults, -1);
    touch_pages(50);
    CHECK_OK(PAPI_stop(parents_set, &faults));
    CHECK_RANGE(faults, 50, 50 + BIRTH);
}

static void initialise_again_and_count(void)
{
    init_papi();
    CHECK_FAULTS(faults_during(NEW_SET(FAULTS), fault_here), 500);
    PAPI_shutdown();
}

static void fork_and_go_on(void)
{
    touch_pages(1000);
    CHECK_EQ(status_of_child(stop_parents_set), 0);
    CHECK_EQ(status_of_child(initialise_again_and_count), 0);
    CHECK_EQ(status_of_child(PAPI_shutdown), 0);
    touch_pages(1000);
}

TEST(a_child_neither_reads_nor_stops_its_parents_counters)
{
    init_papi();
    parents_set = NEW_SET(FAULTS);
    CHECK_RANGE(faults_during(parents_set, fork_and_go_on), 2000, 2000 + BIRTH);
}
