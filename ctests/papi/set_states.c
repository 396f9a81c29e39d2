/* Orders of calls that leave PAPI's core with a wrong idea of a set, unless we override it. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "ctests/support.h"

#define MINOR_FAULTS "perf::MINOR-FAULTS"

static volatile int overflows;
/* A scale of 2 with no offset puts every sample in the first bucket. */
static unsigned short bucket[1];

static void count_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    overflows++;
}

static int profile(int set, const char *name, int threshold, int flags)
{
    return PAPI_profil(bucket, sizeof bucket, NULL, 2, set, code_of(name), threshold, flags);
}

static int overflow(int set, const char *name, int threshold, int flags)
{
    return PAPI_overflow(set, code_of(name), threshold, flags, count_overflow);
}

static int state_of(int set)
{
    int state;

    CHECK_OK(PAPI_state(set, &state));
    return state;
}

static void count_1000_faults(int set)
{
    long long values[2];

    touch_pages(1);
    CHECK_OK(PAPI_start(set));
    touch_pages(1000);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[0], 1000, 1099);
}

static void check_that_overflow_works(int set)
{
    overflows = 0;
    CHECK_OK(overflow(set, FAULTS, 100, 0));
    count_1000_faults(set);
    CHECK_RANGE(overflows, 10, 10);
}

static void *wait_for_ever(void *id)
{
    __atomic_store_n((long *)id, syscall(SYS_gettid), __ATOMIC_SEQ_CST);
    for (;;)
        pause();
    return NULL;
}

static unsigned long idle_task(void)
{
    static long id;
    pthread_t thread;

    CHECK_EQ(pthread_create(&thread, NULL, wait_for_ever, &id), 0);
    pthread_detach(thread);
    while (__atomic_load_n(&id, __ATOMIC_SEQ_CST) == 0)
        usleep(100);
    return (unsigned long)id;
}

static int attach_to_cpu(int set)
{
    return PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {.eventset = set}});
}

static void attach_to_cpu_or_skip(int set)
{
    const int result = attach_to_cpu(set);

    if (result == PAPI_EPERM)
        SKIP("this user may not count on a CPU");
    CHECK_OK(result);
}

TEST(cleanup_ends_a_profile)
{
    init_papi();
    for (int flags = 0; flags <= PAPI_PROFIL_FORCE_SW; flags += PAPI_PROFIL_FORCE_SW) {
        const int set = NEW_SET(FAULTS, MINOR_FAULTS);

        CHECK_OK(profile(set, FAULTS, 100, flags));
        CHECK_OK(profile(set, MINOR_FAULTS, 100, flags));
        CHECK_OK(PAPI_cleanup_eventset(set));
        CHECK_EQ(state_of(set), PAPI_STOPPED);
        CHECK_OK(PAPI_add_named_event(set, FAULTS));
        check_that_overflow_works(set);
    }
}

TEST(removing_its_event_ends_a_profile)
{
    init_papi();
    const int set = NEW_SET(FAULTS, MINOR_FAULTS);
    CHECK_OK(profile(set, MINOR_FAULTS, 100, 0));
    CHECK_OK(PAPI_remove_named_event(set, MINOR_FAULTS));
    check_that_overflow_works(set);
}

TEST(ending_its_overflow_ends_a_profile)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(profile(set, FAULTS, 100, 0));
    CHECK_OK(overflow(set, FAULTS, 0, 0));
    check_that_overflow_works(set);
}

TEST(a_refused_profile_leaves_no_trace)
{
    init_papi();
    const int set = NEW_SET(FAULTS, MINOR_FAULTS);
    CHECK_EQ(profile(set, MINOR_FAULTS, 100, PAPI_PROFIL_BUCKETS), PAPI_EINVAL);
    CHECK_OK(profile(set, FAULTS, 100, 0));
    CHECK_EQ(PAPI_profil(NULL, 2, NULL, 0, set, code_of(FAULTS), 7, 0), PAPI_EINVAL);
    count_1000_faults(set);
    CHECK_RANGE(bucket[0], 10, 10);
    CHECK_OK(profile(set, FAULTS, 0, 0));
    CHECK_EQ(state_of(set), PAPI_STOPPED);
}

TEST(a_handler_and_a_profile_exclude_each_other)
{
    capture_stderr(true);
    init_papi();
    const int handled = NEW_SET(FAULTS, MINOR_FAULTS), profiled = NEW_SET(FAULTS, MINOR_FAULTS);
    CHECK_OK(overflow(handled, FAULTS, 100, 0));
    CHECK_EQ(profile(handled, MINOR_FAULTS, 100, 0), PAPI_ECNFLCT);
    CHECK_STR_HAS(captured(), "a handler or a profile");
    CHECK_OK(profile(profiled, FAULTS, 100, 0));
    CHECK_EQ(overflow(profiled, MINOR_FAULTS, 100, 0), PAPI_ECNFLCT);
    CHECK_STR_HAS(captured(), "a handler or a profile");
    count_1000_faults(handled);
    count_1000_faults(profiled);
    CHECK_RANGE(overflows, 10, 10);
    CHECK_RANGE(bucket[0], 10, 10);
}

TEST(ending_one_overflow_keeps_the_handler_of_another)
{
    init_papi();
    const int set = NEW_SET(FAULTS, MINOR_FAULTS);
    CHECK_OK(overflow(set, FAULTS, 100, 0));
    CHECK_OK(overflow(set, MINOR_FAULTS, 100, 0));
    CHECK_OK(PAPI_overflow(set, code_of(MINOR_FAULTS), 0, 0, NULL));
    count_1000_faults(set);
    CHECK_RANGE(overflows, 10, 10);
}

TEST(an_attached_set_says_that_it_cannot_overflow)
{
    capture_stderr(true);
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_attach(set, idle_task()));
    for (int flags = 0; flags <= PAPI_OVERFLOW_FORCE_SW; flags += PAPI_OVERFLOW_FORCE_SW) {
        CHECK_EQ(overflow(set, FAULTS, 100, flags), PAPI_EINVAL);
        CHECK_STR_HAS(captured(), "an attached set cannot overflow");
    }
    free_set(set);
}

TEST(a_set_with_overflow_is_not_attached_and_can_be_cleaned_up)
{
    init_papi();
    const unsigned long task = idle_task();
    for (int flags = 0; flags <= PAPI_OVERFLOW_FORCE_SW; flags += PAPI_OVERFLOW_FORCE_SW) {
        const int set = NEW_SET(FAULTS);

        CHECK_OK(overflow(set, FAULTS, 100, flags));
        CHECK_EQ(PAPI_attach(set, task), PAPI_EINVAL);
        CHECK_EQ(attach_to_cpu(set), PAPI_EINVAL);
        free_set(set);
    }
}

TEST(overflow_works_after_detach)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_attach(set, idle_task()));
    CHECK_OK(PAPI_detach(set));
    check_that_overflow_works(set);
}

static void check_that_cleanup_renews(int set)
{
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    check_that_overflow_works(set);
}

TEST(cleanup_ends_attachment_and_multiplexing)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_attach(set, idle_task()));
    CHECK_OK(PAPI_set_multiplex(set));
    check_that_cleanup_renews(set);
}

TEST(cleanup_ends_attachment_to_a_cpu)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    attach_to_cpu_or_skip(set);
    check_that_cleanup_renews(set);
}

static void check_that_nothing_changes(int set)
{
    const int state = state_of(set), code = code_of(FAULTS);
    long long value;

    CHECK_EQ(PAPI_start(set), PAPI_EISRUN);
    CHECK_EQ(PAPI_remove_event(set, code), PAPI_EISRUN);
    CHECK_EQ(PAPI_add_named_event(set, MINOR_FAULTS), PAPI_EISRUN);
    CHECK_EQ(PAPI_cleanup_eventset(set), PAPI_EISRUN);
    CHECK_EQ(PAPI_destroy_eventset(&(int){set}), PAPI_EISRUN);
    CHECK_EQ(PAPI_set_multiplex(set), PAPI_EISRUN);
    CHECK_EQ(overflow(set, FAULTS, 100, 0), PAPI_EISRUN);
    CHECK_EQ(overflow(set, FAULTS, 0, 0), PAPI_EISRUN);
    CHECK_EQ(profile(set, FAULTS, 0, 0), PAPI_EISRUN);
    CHECK_EQ(PAPI_profil(NULL, 2, NULL, 2, set, code, 1, 0), PAPI_EISRUN);
    CHECK_EQ(PAPI_attach(set, (unsigned long)getpid()), PAPI_EISRUN);
    CHECK(PAPI_detach(set) < 0);
    CHECK(attach_to_cpu(set) < 0);
    CHECK_EQ(PAPI_set_opt(PAPI_DOMAIN,
                          &(PAPI_option_t){.domain = {.eventset = set, .domain = PAPI_DOM_USER}}),
             PAPI_EISRUN);
    CHECK_EQ(PAPI_set_opt(
                 PAPI_GRANUL,
                 &(PAPI_option_t){.granularity = {.eventset = set, .granularity = PAPI_GRN_THR}}),
             PAPI_EISRUN);
    CHECK_EQ(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}),
             PAPI_EISRUN);
    CHECK_EQ(state_of(set), state);
    touch_pages(1000);
    CHECK_OK(PAPI_stop(set, &value));
    free_set(set);
}

TEST(a_running_attached_set_does_not_change)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_attach(set, idle_task()));
    CHECK_OK(PAPI_start(set));
    check_that_nothing_changes(set);
}

TEST(a_set_that_runs_on_a_cpu_does_not_change)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    attach_to_cpu_or_skip(set);
    CHECK_OK(PAPI_start(set));
    check_that_nothing_changes(set);
}

TEST(a_running_set_that_papi_multiplexes_does_not_change)
{
    /* PAPI adds it to each hidden set. */
    use_event_file("PAPI_CSV_EVENT_FILE", "PRESET,PAPI_TOT_CYC,NOT_DERIVED,perf::CPU-CLOCK\n");
    init_papi();
    CHECK_OK(PAPI_multiplex_init());
    const int set = NEW_SET(CLOCK);
    CHECK_OK(PAPI_set_opt(PAPI_MULTIPLEX,
                          &(PAPI_option_t){.multiplex = {set, 0, PAPI_MULTIPLEX_FORCE_SW}}));
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(PAPI_start(set), PAPI_EISRUN);
    CHECK_EQ(PAPI_remove_named_event(set, CLOCK), PAPI_EISRUN);
    PAPI_shutdown();
}

TEST(a_running_profile_does_not_change)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(profile(set, FAULTS, 100, 0));
    CHECK_OK(PAPI_start(set));
    check_that_nothing_changes(set);
    CHECK(bucket[0] >= 10);
}

static void *try_changes(void *set)
{
    CHECK_OK(PAPI_register_thread());
    check_that_nothing_changes(*(int *)set);
    return NULL;
}

TEST(a_set_that_another_thread_started_does_not_change)
{
    init_papi_for_threads();
    int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_start(set));
    run_in_new_thread(try_changes, &set);
}

static void *leave_a_set(void *set)
{
    *(int *)set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_unregister_thread());
    return NULL;
}

/* PAPI means to free the thread's sets, but looks for them by an id that it has cut to an int. */
static unsigned long wide_id(void)
{
    return (unsigned long)syscall(SYS_gettid) | ~(unsigned long)0xffffffff << 1;
}

TEST(a_set_that_outlives_its_threads_unregistering_still_works)
{
    int set;

    if (sizeof(long) == sizeof(int))
        SKIP("every thread id fits an int");
    init_papi();
    CHECK_OK(PAPI_thread_init(wide_id));
    run_in_new_thread(leave_a_set, &set);
    count_1000_faults(set);
    free_set(set);
}

static unsigned long task_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

static void *unregister_while_watched(void *set)
{
    CHECK_OK(PAPI_register_thread());
    CHECK_OK(PAPI_attach(*(int *)set, task_id()));
    CHECK_OK(PAPI_start(*(int *)set));
    touch_pages(1000);
    CHECK_OK(PAPI_unregister_thread());
    return NULL;
}

TEST(an_attached_set_outlives_its_targets_unregistering)
{
    long long faults;

    init_papi();
    CHECK_OK(PAPI_thread_init(task_id));
    int set = NEW_SET(FAULTS);
    run_in_new_thread(unregister_while_watched, &set);
    CHECK_OK(PAPI_stop(set, &faults));
    CHECK(faults >= 1000);
}

TEST(unregistering_stops_the_sets_that_it_frees)
{
    struct itimerval timer;

    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(overflow(set, FAULTS, 100, PAPI_OVERFLOW_FORCE_SW));
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_unregister_thread());
    CHECK_EQ(PAPI_num_events(set), PAPI_ENOEVST);
    CHECK_EQ(getitimer(ITIMER_PROF, &timer), 0);
    CHECK(!timerisset(&timer.it_interval));
}

TEST(options_that_name_no_set_or_no_cpu_are_answered)
{
    PAPI_option_t option = {.multiplex = {.ns = 20000000}};

    init_papi();
    CHECK_OK(PAPI_set_opt(PAPI_DEF_MPX_NS, &option));
    option.multiplex.ns = 0;
    CHECK_OK(PAPI_get_opt(PAPI_DEF_MPX_NS, &option));
    CHECK_EQ(option.multiplex.ns, 20000000);
    option.cpu.eventset = NEW_SET(FAULTS);
    CHECK_EQ(PAPI_get_opt(PAPI_CPU_ATTACH, &option), false);
}

TEST(a_refused_cpu_leaves_the_set_on_its_old_one)
{
    init_papi();
    PAPI_option_t option = {.cpu = {.eventset = NEW_SET(FAULTS), .cpu_num = 1 << 20}};
    attach_to_cpu_or_skip(option.cpu.eventset);
    CHECK(PAPI_set_opt(PAPI_CPU_ATTACH, &option) < 0);
    CHECK_EQ(PAPI_get_opt(PAPI_CPU_ATTACH, &option), true);
    CHECK_EQ(option.cpu.cpu_num, 0);
}

TEST(a_write_reads_no_more_values_than_the_set_has_events)
{
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK_EQ(mprotect(pages + page, page, PROT_NONE), 0);
    init_papi();
    CHECK_OK(PAPI_write(NEW_SET(FAULTS), (long long *)(void *)(pages + page) - 1));
}

TEST(an_empty_set_has_no_event_to_remove)
{
    int set = PAPI_NULL;

    init_papi();
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_EQ(PAPI_remove_named_event(set, CLOCK), PAPI_EINVAL);
}

TEST(a_stopped_set_keeps_each_count_with_its_event)
{
    long long before[2], after[2];

    init_papi();
    const int set = NEW_SET(FAULTS, CLOCK);
    count_1000_faults(set);
    CHECK_OK(PAPI_read(set, before));
    CHECK_OK(PAPI_remove_named_event(set, FAULTS));
    CHECK_OK(PAPI_add_named_event(set, MINOR_FAULTS));
    CHECK_OK(PAPI_read(set, after));
    CHECK_EQ(after[0], before[1]);
    CHECK_EQ(after[1], 0);
}

TEST(a_users_event_conflicts_with_a_term_that_overflows)
{
    use_event_file("PAPI_USER_EVENTS_FILE", "EVENT,SUM,DERIVED_ADD," FAULTS "," MINOR_FAULTS "\n");
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(overflow(set, FAULTS, 100, 0));
    CHECK_EQ(PAPI_add_named_event(set, "SUM"), PAPI_ECNFLCT);
}

static void check_faults_at(int set, int count, int position)
{
    long long values[4];

    CHECK_EQ(PAPI_num_events(set), count);
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[position], 100);
}

TEST(events_are_added_and_removed_together_up_to_the_first_that_fails)
{
    int set = PAPI_NULL;

    init_papi();
    const int major = code_of("perf::MAJOR-FAULTS"), clock = code_of(CLOCK);
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_EQ(PAPI_add_events(set, (int[]){major, clock, code_of(FAULTS), 0}, 4), 3);
    check_faults_at(set, 3, 2);
    CHECK_EQ(PAPI_remove_events(set, (int[]){major, major, clock}, 3), 1);
    check_faults_at(set, 2, 1);
    CHECK_OK(PAPI_add_events(set, (int[]){major, code_of("perf::CPU-CLOCK")}, 2));
    CHECK_OK(PAPI_remove_events(set, (int[]){clock, major}, 2));
    check_faults_at(set, 2, 0);
}
