/* Each function of papi.h, at each time when PAPI has no state for the caller. None may crash. */
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "ctests/support.h"

/* Real ones, once PAPI has been up. */
static int set, native = PAPI_NATIVE_MASK;
static void *device_type;

static int number = 1, numbers[4], fresh = PAPI_NULL, first = PAPI_NATIVE_MASK;
static long long values[8];
static float rate;
static char text[PAPI_HUGE_STR_LEN];
static void *pointer;
static PAPI_event_info_t info;
static PAPI_option_t option;
static PAPI_dmem_info_t memory;
static PAPI_thread_id_t ids[1];
static PAPI_sprofil_t histogram = {.pr_base = text, .pr_size = sizeof text, .pr_scale = 2};

static void handler(int handle, void *address, long long vector, void *context)
{
    (void)handle, (void)address, (void)vector, (void)context;
}

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

/* ctests/host/exports.sh checks that no function is missing. */
#define EACH_CALL(X)                                                                               \
    X(PAPI_accum(set, values))                                                                     \
    X(PAPI_add_event(set, native))                                                                 \
    X(PAPI_add_events(set, &native, 1))                                                            \
    X(PAPI_add_named_event(set, "perf::MINOR-FAULTS"))                                             \
    X(PAPI_assign_eventset_component(set, 0))                                                      \
    X(PAPI_attach(set, (unsigned long)getpid()))                                                   \
    X(PAPI_cleanup_eventset(set))                                                                  \
    X(PAPI_create_eventset(&fresh))                                                                \
    X(PAPI_destroy_eventset(&set))                                                                 \
    X(PAPI_detach(set))                                                                            \
    X(PAPI_disable_component(0))                                                                   \
    X(PAPI_disable_component_by_name("perf_event"))                                                \
    X(PAPI_enum_cmp_event(&first, PAPI_ENUM_FIRST, 0))                                             \
    X(PAPI_enum_cmp_event(&first, PAPI_ENUM_FIRST, 1))                                             \
    X(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &pointer))                                       \
    X(PAPI_enum_event(&native, PAPI_ENUM_EVENTS))                                                  \
    X(PAPI_enum_event(&(int){PAPI_TOT_INS}, PAPI_ENUM_EVENTS))                                     \
    X(PAPI_epc(native, &rate, &rate, values, values, values, &rate))                               \
    X(PAPI_event_code_to_name(native, text))                                                       \
    X(PAPI_event_code_to_name(PAPI_TOT_INS, text))                                                 \
    X(PAPI_event_name_to_code("perf::MINOR-FAULTS", &number))                                      \
    X(PAPI_event_name_to_code("NO_SUCH_EVENT", &number))                                           \
    X(PAPI_flips_rate(PAPI_FP_INS, &rate, &rate, values, &rate))                                   \
    X(PAPI_flops_rate(PAPI_FP_OPS, &rate, &rate, values, &rate))                                   \
    X(PAPI_get_cmp_opt(PAPI_COMPONENTINFO, &option, 0))                                            \
    X(PAPI_get_cmp_opt(PAPI_SHLIBINFO, &option, 0))                                                \
    X(PAPI_get_component_index("perf_event"))                                                      \
    X(PAPI_get_component_info(0))                                                                  \
    X(PAPI_get_dev_attr(device_type, 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, &pointer))                   \
    X(PAPI_get_dev_type_attr(device_type, PAPI_DEV_TYPE_ATTR__INT_COUNT, &number))                 \
    X(PAPI_get_dmem_info(&memory))                                                                 \
    X(PAPI_get_event_component(native))                                                            \
    X(PAPI_get_event_info(native, &info))                                                          \
    X(PAPI_get_event_info(PAPI_TOT_INS, &info))                                                    \
    X(PAPI_get_eventset_component(set))                                                            \
    X(PAPI_get_executable_info())                                                                  \
    X(PAPI_get_hardware_info())                                                                    \
    X(PAPI_get_multiplex(set))                                                                     \
    X(PAPI_get_opt(PAPI_CPU_ATTACH, &option))                                                      \
    X(PAPI_get_overflow_event_index(set, 1, numbers, &number))                                     \
    X(PAPI_get_real_cyc())                                                                         \
    X(PAPI_get_real_nsec())                                                                        \
    X(PAPI_get_real_usec())                                                                        \
    X(PAPI_get_shared_lib_info())                                                                  \
    X(PAPI_get_thr_specific(PAPI_USR1_TLS, &pointer))                                              \
    X(PAPI_get_virt_cyc())                                                                         \
    X(PAPI_get_virt_nsec())                                                                        \
    X(PAPI_get_virt_usec())                                                                        \
    X(PAPI_hl_read("region"))                                                                      \
    X(PAPI_hl_region_begin("region"))                                                              \
    X(PAPI_hl_region_end("region"))                                                                \
    X(PAPI_hl_stop())                                                                              \
    X(PAPI_ipc(&rate, &rate, values, &rate))                                                       \
    X(PAPI_is_initialized())                                                                       \
    X(PAPI_library_init(PAPI_VER_CURRENT))                                                         \
    X(PAPI_list_events(set, numbers, &number))                                                     \
    X(PAPI_list_threads(ids, &number))                                                             \
    X(PAPI_lock(PAPI_USR1_LOCK))                                                                   \
    X(PAPI_multiplex_init())                                                                       \
    X(PAPI_num_cmp_hwctrs(0))                                                                      \
    X(PAPI_num_components())                                                                       \
    X(PAPI_num_events(set))                                                                        \
    X(PAPI_num_hwctrs())                                                                           \
    X(PAPI_overflow(set, native, 100, 0, handler))                                                 \
    X(PAPI_perror("test"))                                                                         \
    X(PAPI_profil(text, sizeof text, NULL, 2, set, native, 100, 0))                                \
    X(PAPI_query_event(native))                                                                    \
    X(PAPI_query_event(PAPI_TOT_INS))                                                              \
    X(PAPI_query_named_event(FAULTS))                                                              \
    X(PAPI_rate_stop())                                                                            \
    X(PAPI_read(set, values))                                                                      \
    X(PAPI_read_ts(set, values, values))                                                           \
    X(PAPI_register_thread())                                                                      \
    X(PAPI_remove_event(set, native))                                                              \
    X(PAPI_remove_events(set, &native, 1))                                                         \
    X(PAPI_remove_named_event(set, FAULTS))                                                        \
    X(PAPI_reset(set))                                                                             \
    X(PAPI_set_cmp_domain(PAPI_DOM_USER, 0))                                                       \
    X(PAPI_set_cmp_granularity(PAPI_GRN_THR, 0))                                                   \
    X(PAPI_set_debug(PAPI_QUIET))                                                                  \
    X(PAPI_set_domain(PAPI_DOM_USER))                                                              \
    X(PAPI_set_granularity(PAPI_GRN_THR))                                                          \
    X(PAPI_set_multiplex(set))                                                                     \
    X(PAPI_set_opt(PAPI_DEF_MPX_NS, &option))                                                      \
    X(PAPI_set_thr_specific(PAPI_USR1_TLS, text))                                                  \
    X(PAPI_shutdown())                                                                             \
    X(PAPI_sprofil(&histogram, 1, set, native, 100, 0))                                            \
    X(PAPI_start(set))                                                                             \
    X(PAPI_state(set, &number))                                                                    \
    X(PAPI_stop(set, values))                                                                      \
    X(PAPI_strerror(PAPI_OK))                                                                      \
    X(PAPI_thread_id())                                                                            \
    X(PAPI_thread_init(thread_id))                                                                 \
    X(PAPI_unlock(PAPI_USR1_LOCK))                                                                 \
    X(PAPI_unregister_thread())                                                                    \
    X(PAPI_write(set, values))

#define AS_TEXT(call) #call,
static const char *const calls[] = {EACH_CALL(AS_TEXT)};
static unsigned chosen;

static void make_call(void)
{
    unsigned n = 0;

#define IF_CHOSEN(call) n++ == chosen ? (void)(call) : (void)0;
    EACH_CALL(IF_CHOSEN)
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

/* Each call gets a child process, in which `run` makes it. */
static void try_each_call(void (*run)(void))
{
    char folder[] = "/tmp/any_time.XXXXXX";
    int crashes = 0;

    CHECK(mkdtemp(folder) != NULL);
    setenv("PAPI_OUTPUT_DIRECTORY", folder, 1);
    setenv("PAPI_EVENTS", FAULTS, 1);
    capture_stderr(false);
    for (chosen = 0; chosen < sizeof calls / sizeof *calls; chosen++) {
        const int status = status_of_child(run);

        if (status != 0)
            printf("# %s: wait status %#x\n", calls[chosen], status);
        crashes += status != 0;
    }
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    CHECK_EQ(crashes, 0);
}

static void bring_up(void)
{
    init_papi_for_threads();
    set = NEW_SET(FAULTS);
    native = code_of(FAULTS);
    CHECK_OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__FIRST, &device_type));
}

static void *run_function(void *function)
{
    (*(void (**)(void))function)();
    return NULL;
}

static void in_thread(void (*function)(void))
{
    run_in_new_thread(run_function, &function);
}

TEST(no_call_crashes_before_init)
{
    try_each_call(make_call);
}

TEST(no_call_crashes_after_shutdown)
{
    bring_up();
    CHECK_OK(PAPI_start(set));
    PAPI_shutdown();
    try_each_call(make_call);
}

static void call_in_new_thread(void)
{
    in_thread(make_call);
}

TEST(no_call_crashes_in_a_thread_that_papi_has_not_seen)
{
    bring_up();
    try_each_call(call_in_new_thread);
}

TEST(no_call_crashes_after_the_sets_thread_has_unregistered)
{
    bring_up();
    CHECK_OK(PAPI_unregister_thread());
    try_each_call(make_call);
}

/* As a pool's threads do. The first shutdown frees PAPI's record of the calling thread. */
static void restart_papi(void)
{
    CHECK_OK(PAPI_register_thread());
    PAPI_shutdown();
    bring_up();
}

TEST(no_call_crashes_in_a_thread_that_outlived_a_shutdown)
{
    bring_up();
    in_thread(restart_papi);
    try_each_call(make_call);
}

TEST(a_thread_that_outlived_a_shutdown_is_new_to_papi)
{
    void *kept = text;

    bring_up();
    CHECK_OK(PAPI_set_thr_specific(PAPI_USR1_TLS, text));
    in_thread(restart_papi);
    CHECK_OK(PAPI_get_thr_specific(PAPI_USR1_TLS, &kept));
    CHECK(kept == NULL);
    CHECK_OK(PAPI_list_threads(NULL, &number));
    CHECK_EQ(number, 2);

    set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_FAULTS(values[0], 100);
}

static void look_up_names(void)
{
    native = code_of(FAULTS);
    CHECK_OK(PAPI_event_code_to_name(native, text));
    CHECK_STR_HAS(text, FAULTS);
    CHECK_EQ(PAPI_query_named_event("NO_SUCH_EVENT"), PAPI_ENOEVNT);
}

/* PAPI_thread_init fails once a second thread is registered. */
TEST(a_look_up_is_right_in_any_thread_and_does_not_register_it)
{
    init_papi();
    in_thread(look_up_names);
    CHECK_EQ(native, code_of(FAULTS));
    CHECK_OK(PAPI_thread_init(thread_id));
}

TEST(calls_with_papi_down_say_so)
{
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(PAPI_stop(set, values), PAPI_ENOEVST);
        CHECK_EQ(PAPI_enum_cmp_event(&first, PAPI_ENUM_FIRST, 0), PAPI_ENOINIT);
        CHECK_EQ(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &pointer), PAPI_ENOINIT);
        CHECK_EQ(PAPI_get_cmp_opt(PAPI_SHLIBINFO, &option, 0), PAPI_ENOINIT);
        CHECK(PAPI_strerror(PAPI_ENOINIT) != NULL);
        CHECK_STR_HAS(PAPI_strerror(PAPI_ENOINIT), "initialized");
        CHECK(PAPI_get_real_nsec() > 0);
        bring_up();
        PAPI_shutdown();
    }
}

TEST(no_handle_reaches_past_the_table_of_sets)
{
    init_papi();
    for (int handle = -1; handle < 1000; handle++)
        CHECK_EQ(PAPI_num_events(handle), PAPI_ENOEVST);
}

static long long realtime_nsec(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

TEST(real_time_is_that_of_clock_realtime)
{
    for (int round = 0; round < 2; round++) {
        const long long before = realtime_nsec();
        const long long nsec = PAPI_get_real_nsec(), usec = PAPI_get_real_usec();
        const long long after = realtime_nsec();

        CHECK_RANGE(nsec, before, after);
        CHECK_RANGE(usec, nsec / 1000, after / 1000);
        init_papi();
    }
}
