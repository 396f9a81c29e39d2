/* What each function of papi.h costs. Usage: functions ROUNDS CALLS FIRST SECOND SCALE
 * At a SCALE of 1 the set has the two events, and the process 10 other sets and 2 other threads.
 * At 10 there are ten times as many of each; the further events are the kernel's software events.
 * ctests/host/exports.sh checks that no function is missing. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "ctests/bench/measure.h"

#define MOST_SCALE 10
#define BUCKETS 1000
#define HISTOGRAM_SCALE 65536
#define SELDOM 1000000000 /* a threshold */

/* For a call that has to be prepared or undone: the least of a few, each timed alone. With no PMU,
 * stock PAPI refuses some of these. */
#define MEASURE_EACH(name, before, expression, after)                                              \
    do {                                                                                           \
        double best = 1e18;                                                                        \
        int failed = 0;                                                                            \
        for (long round = 0; round < rounds; round++) {                                            \
            failed |= (before);                                                                    \
            const double began = meter();                                                          \
            failed |= (expression);                                                                \
            const double took = meter() - began - metering;                                        \
            failed |= (after);                                                                     \
            best = took < best ? took : best;                                                      \
        }                                                                                          \
        print_cost(name, !failed, best);                                                           \
    } while (0)

#define CALL(function, ...) MEASURE(#function, function(__VA_ARGS__))
/* For a function that returns a number or a pointer. */
#define ASK(function, ...) MEASURE(#function, -(function(__VA_ARGS__) < 0))
#define GET(function, ...) MEASURE(#function, -(function(__VA_ARGS__) == NULL))

static double metering = 1e18;
static int scale, count, codes[2 * MOST_SCALE];
static char *names[2 * MOST_SCALE + 1];
static pthread_barrier_t registered;

static void name_events(char *first, char *second)
{
    static const char *const events[] = {"PAGE-FAULTS",      "MINOR-FAULTS",   "MAJOR-FAULTS",
                                         "CONTEXT-SWITCHES", "CPU-MIGRATIONS", "CPU-CLOCK"};
    static const char *const modifiers[] = {":u=1", ":u=1:k=0", ":k=0:u=1"};

    names[0] = first;
    names[1] = second;
    for (count = 2; count < 2 * scale; count++)
        if (asprintf(&names[count], "perf::%s%s", events[(count - 2) % 6],
                     modifiers[(count - 2) / 6]) < 0)
            exit(1);
    for (int i = 0; i < count; i++)
        require(PAPI_event_name_to_code(names[i], &codes[i]), names[i]);
}

static void *stay_registered(void *unused)
{
    require(PAPI_register_thread(), "another thread");
    pthread_barrier_wait(&registered);
    pause();
    return unused;
}

static void populate(void)
{
    pthread_t thread;

    pthread_barrier_init(&registered, NULL, 2 * scale + 1);
    for (int i = 0; i < 2 * scale; i++)
        if (pthread_create(&thread, NULL, stay_registered, NULL) != 0)
            require(PAPI_ESYS, "creating a thread");
    pthread_barrier_wait(&registered);
    for (int i = 0; i < 10 * scale; i++)
        require(PAPI_assign_eventset_component(empty_set(), 0), "another set");
}

static void clocks(void)
{
    ASK(PAPI_get_real_cyc);
    ASK(PAPI_get_real_nsec);
    ASK(PAPI_get_real_usec);
    ASK(PAPI_get_virt_cyc);
    ASK(PAPI_get_virt_nsec);
    ASK(PAPI_get_virt_usec);
}

static int print_error(void)
{
    PAPI_perror("benchmark");
    return PAPI_OK;
}

static void settings(void)
{
    PAPI_option_t option;
    const int error = dup(STDERR_FILENO);

    ASK(PAPI_is_initialized);
    ASK(PAPI_num_components);
    ASK(PAPI_num_hwctrs);
    ASK(PAPI_num_cmp_hwctrs, 0);
    ASK(PAPI_get_component_index, "sysdetect");
    GET(PAPI_get_component_info, 0);
    GET(PAPI_get_hardware_info);
    GET(PAPI_get_executable_info);
    ASK(PAPI_get_opt, PAPI_DEBUG, &option);
    ASK(PAPI_get_cmp_opt, PAPI_DEFDOM, &option, 0);
    CALL(PAPI_set_debug, PAPI_QUIET);
    CALL(PAPI_set_domain, PAPI_DOM_USER);
    CALL(PAPI_set_cmp_domain, PAPI_DOM_USER, 0);
    CALL(PAPI_set_granularity, PAPI_GRN_THR);
    CALL(PAPI_set_cmp_granularity, PAPI_GRN_THR, 0);
    GET(PAPI_strerror, PAPI_ENOEVNT);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    MEASURE("PAPI_perror", print_error());
    dup2(error, STDERR_FILENO);
    MEASURE_EACH("PAPI_multiplex_init", 0, PAPI_multiplex_init(), 0);
}

static int lock_and_unlock(void)
{
    const int result = PAPI_lock(PAPI_USR1_LOCK);

    return result | PAPI_unlock(PAPI_USR1_LOCK);
}

static void *come_and_go(void *unused)
{
    MEASURE_EACH("PAPI_register_thread", 0, PAPI_register_thread(), PAPI_unregister_thread());
    MEASURE_EACH("PAPI_unregister_thread", PAPI_register_thread(), PAPI_unregister_thread(), 0);
    return unused;
}

static void process_and_threads(void)
{
    PAPI_thread_id_t ids[2 * MOST_SCALE + 1];
    PAPI_dmem_info_t memory;
    pthread_t thread;
    void *pointer;

    MEASURE_EACH("PAPI_get_dmem_info", 0, PAPI_get_dmem_info(&memory), 0);
    MEASURE_EACH("PAPI_get_shared_lib_info", 0, -(PAPI_get_shared_lib_info() == NULL), 0);
    MEASURE("PAPI_thread_id", -(PAPI_thread_id() == 0));
    CALL(PAPI_set_thr_specific, PAPI_USR1_TLS, ids);
    CALL(PAPI_get_thr_specific, PAPI_USR1_TLS, &pointer);
    CALL(PAPI_list_threads, ids, &(int){2 * scale + 1});
    MEASURE("PAPI_lock + PAPI_unlock", lock_and_unlock());
    pthread_create(&thread, NULL, come_and_go, NULL);
    pthread_join(thread, NULL);
}

static int list_device_types(void **cpu)
{
    void *type;

    *cpu = NULL;
    while (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &type) == PAPI_OK)
        *cpu = *cpu != NULL ? *cpu : type;
    return *cpu != NULL ? PAPI_OK : PAPI_ENOCMP;
}

static void devices(void)
{
    void *cpu = NULL;
    int number;

    MEASURE_EACH("PAPI_enum_dev_type, all", 0, list_device_types(&cpu), 0);
    CALL(PAPI_get_dev_type_attr, cpu, PAPI_DEV_TYPE_ATTR__INT_COUNT, &number);
    CALL(PAPI_get_dev_attr, cpu, 0, PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT, &number);
}

static int list_presets(void)
{
    int code = PAPI_PRESET_MASK;
    const int result = PAPI_enum_event(&code, PAPI_ENUM_FIRST);

    while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK)
        continue;
    return result;
}

static int list_natives(int most)
{
    int code = PAPI_NATIVE_MASK;
    const int result = PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0);

    while (--most > 0 && PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, 0) == PAPI_OK)
        continue;
    return result;
}

/* Of the set's last event. */
static void events(void)
{
    const char *name = names[count - 1];
    int code = codes[count - 1];
    PAPI_event_info_t info;

    MEASURE_EACH("PAPI_event_name_to_code", 0, PAPI_event_name_to_code(name, &code), 0);
    MEASURE_EACH("PAPI_event_code_to_name", 0, PAPI_event_code_to_name(code, info.symbol), 0);
    MEASURE_EACH("PAPI_get_event_info", 0, PAPI_get_event_info(code, &info), 0);
    MEASURE_EACH("PAPI_query_event", 0, PAPI_query_event(code), 0);
    MEASURE_EACH("PAPI_query_named_event", 0, PAPI_query_named_event(name), 0);
    ASK(PAPI_get_event_component, code);
    MEASURE_EACH("PAPI_enum_event, the presets", 0, list_presets(), 0);
    MEASURE_EACH("PAPI_enum_cmp_event, 5 or 50", 0, list_natives(5 * scale), 0);
}

static void building(void)
{
    const char *name = names[count - 1];
    const int last = codes[count - 1];
    int set = PAPI_NULL;

    MEASURE_EACH("PAPI_create_eventset", 0, PAPI_create_eventset(&set),
                 PAPI_destroy_eventset(&set));
    MEASURE_EACH("PAPI_destroy_eventset", PAPI_create_eventset(&set), PAPI_destroy_eventset(&set),
                 0);
    set = empty_set();
    MEASURE_EACH("PAPI_assign_eventset_component", 0, PAPI_assign_eventset_component(set, 0),
                 PAPI_cleanup_eventset(set));
    MEASURE_EACH("PAPI_add_events", 0, PAPI_add_events(set, codes, count),
                 PAPI_cleanup_eventset(set));
    MEASURE_EACH("PAPI_cleanup_eventset", PAPI_add_events(set, codes, count),
                 PAPI_cleanup_eventset(set), 0);
    MEASURE_EACH("PAPI_remove_events", PAPI_add_events(set, codes, count),
                 PAPI_remove_events(set, codes, count), PAPI_cleanup_eventset(set));
    require(PAPI_add_events(set, codes, count - 1), "all but one event");
    MEASURE_EACH("PAPI_add_event", 0, PAPI_add_event(set, last), PAPI_remove_event(set, last));
    MEASURE_EACH("PAPI_remove_event", PAPI_add_event(set, last), PAPI_remove_event(set, last), 0);
    MEASURE_EACH("PAPI_add_named_event", 0, PAPI_add_named_event(set, name),
                 PAPI_remove_event(set, last));
    MEASURE_EACH("PAPI_remove_named_event", PAPI_add_event(set, last),
                 PAPI_remove_named_event(set, name), 0);
    require(PAPI_cleanup_eventset(set), "a cleanup");
}

static void ignore_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
}

static int set_domain(int set, int domain)
{
    return PAPI_set_opt(PAPI_DOMAIN,
                        &(PAPI_option_t){.domain = {.eventset = set, .domain = domain}});
}

static int profile(int set, int threshold)
{
    static unsigned short buckets[BUCKETS * MOST_SCALE];

    return PAPI_profil(buckets, sizeof *buckets * BUCKETS * scale, (void *)profile, HISTOGRAM_SCALE,
                       set, codes[0], threshold, PAPI_PROFIL_POSIX);
}

static int profile_ranges(int set, int threshold)
{
    static unsigned short buckets[MOST_SCALE][BUCKETS];
    static PAPI_sprofil_t ranges[MOST_SCALE];

    for (int i = 0; i < scale; i++)
        ranges[i] = (PAPI_sprofil_t){buckets[i], sizeof buckets[i],
                                     (char *)profile + i * sizeof buckets[i], HISTOGRAM_SCALE};
    return PAPI_sprofil(ranges, scale, set, codes[0], threshold, PAPI_PROFIL_POSIX);
}

static void options(int set)
{
    const unsigned long self = (unsigned long)getpid();
    int listed[2 * MOST_SCALE], state;

    ASK(PAPI_num_events, set);
    ASK(PAPI_get_multiplex, set);
    ASK(PAPI_get_eventset_component, set);
    CALL(PAPI_state, set, &state);
    CALL(PAPI_list_events, set, listed, &(int){count});
    MEASURE_EACH("PAPI_set_opt, a set's domain", 0, set_domain(set, PAPI_DOM_USER), 0);
    MEASURE_EACH("PAPI_overflow", 0, PAPI_overflow(set, codes[0], SELDOM, 0, ignore_overflow),
                 PAPI_overflow(set, codes[0], 0, 0, ignore_overflow));
    CALL(PAPI_get_overflow_event_index, set, 1, listed, &(int){count});
    MEASURE_EACH("PAPI_profil", 0, profile(set, SELDOM), profile(set, 0));
    MEASURE_EACH("PAPI_sprofil", 0, profile_ranges(set, SELDOM), profile_ranges(set, 0));
    MEASURE_EACH("PAPI_attach", 0, PAPI_attach(set, self), PAPI_detach(set));
    MEASURE_EACH("PAPI_detach", PAPI_attach(set, self), PAPI_detach(set), 0);
    MEASURE_EACH("PAPI_set_multiplex", PAPI_assign_eventset_component(set = empty_set(), 0),
                 PAPI_set_multiplex(set), PAPI_cleanup_eventset(set));
}

static void counting(int set)
{
    long long cycles;

    MEASURE("PAPI_start + PAPI_stop", start_and_stop(set));
    require(PAPI_start(set), "PAPI_start");
    CALL(PAPI_read, set, values);
    CALL(PAPI_read_ts, set, values, &cycles);
    CALL(PAPI_accum, set, values);
    CALL(PAPI_reset, set);
    require(PAPI_stop(set, values), "PAPI_stop");
    /* Stock PAPI's copies from a null pointer if the set has no hardware counter. */
    if (PAPI_num_hwctrs() > 0)
        CALL(PAPI_write, set, values);
}

/* Each where the machine has its events. The first call starts the counters. */
#define RATE(function, ...)                                                                        \
    do {                                                                                           \
        if (function(__VA_ARGS__) == PAPI_OK) {                                                    \
            CALL(function, __VA_ARGS__);                                                           \
            require(PAPI_rate_stop(), #function);                                                  \
        }                                                                                          \
    } while (0)

static void rates(void)
{
    float real, cpu, rate;

    RATE(PAPI_flips_rate, PAPI_FP_INS, &real, &cpu, values, &rate);
    RATE(PAPI_flops_rate, PAPI_DP_OPS, &real, &cpu, values, &rate);
    RATE(PAPI_epc, 0, &real, &cpu, values, values + 1, values + 2, &rate);
    RATE(PAPI_ipc, &real, &cpu, values, &rate);
    if (PAPI_ipc(&real, &cpu, values, &rate) == PAPI_OK)
        MEASURE_EACH("PAPI_rate_stop", PAPI_ipc(&real, &cpu, values, &rate), PAPI_rate_stop(), 0);
}

/* At a depth of the scale. */
static void regions(void)
{
    char events[256], name[32];

    snprintf(events, sizeof events, "%s,%s", names[0], names[1]);
    setenv("PAPI_EVENTS", events, 1);
    for (int i = 1; i < scale; i++) {
        snprintf(name, sizeof name, "outer %d", i);
        require(PAPI_hl_region_begin(name), name);
    }
    MEASURE_EACH("PAPI_hl_region_begin", 0, PAPI_hl_region_begin("a"), PAPI_hl_region_end("a"));
    MEASURE_EACH("PAPI_hl_region_end", PAPI_hl_region_begin("a"), PAPI_hl_region_end("a"), 0);
    MEASURE_EACH("PAPI_hl_read", PAPI_hl_region_begin("a"), PAPI_hl_read("a"),
                 PAPI_hl_region_end("a"));
    for (int i = scale - 1; i > 0; i--) {
        snprintf(name, sizeof name, "outer %d", i);
        require(PAPI_hl_region_end(name), name);
    }
    MEASURE_EACH("PAPI_hl_stop", PAPI_hl_region_begin("a") | PAPI_hl_region_end("a"),
                 PAPI_hl_stop(), 0);
}

static int begin(void)
{
    init();
    return PAPI_OK;
}

static int end(void)
{
    PAPI_shutdown();
    return PAPI_OK;
}

/* These work only before PAPI_library_init, or once after it. */
static void beginning(void)
{
    const int last = PAPI_num_components() - 1;

    rounds = 1;
    MEASURE_EACH("PAPI_library_init", 0, begin(), 0);
    MEASURE_EACH("PAPI_thread_init", 0, PAPI_thread_init(pthread_self), 0);
    MEASURE_EACH("PAPI_shutdown", 0, end(), 0);
    CALL(PAPI_disable_component, last);
    CALL(PAPI_disable_component_by_name, "sysdetect");
}

static void the_rest(void)
{
    populate();
    if (scale == 1) {
        clocks();
        settings();
        devices();
        rates();
    }
    process_and_threads();
    building();
    const int set = fill(empty_set(), names);
    counting(set);
    options(set);
    events();
    regions();
}

int main(int argc, char **argv)
{
    scale = argc == 6 ? (int)strtol(argv[5], NULL, 10) : 0;
    if (scale < 1 || scale > MOST_SCALE) {
        fprintf(stderr, "Usage: functions ROUNDS CALLS FIRST SECOND SCALE\n");
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    rounds = strtol(argv[1], NULL, 10);
    calls = strtol(argv[2], NULL, 10);
    for (int i = 0; i < 100; i++) {
        const double began = meter(), took = meter() - began;

        metering = took < metering ? took : metering;
    }
    if (scale == 1 && !in_child(beginning))
        return 1;
    init();
    require(PAPI_thread_init(pthread_self), "PAPI_thread_init");
    name_events(argv[3], argv[4]);
    the_rest();
    /* At an exit, the high-level API would write its report. */
    _exit(0);
}
