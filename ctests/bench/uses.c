/* What PAPI costs as real programs use it. Usage: uses ROUNDS CALLS FIRST SECOND USE...
 * FIRST and SECOND are events. Each use runs in a process of its own. */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ctests/bench/measure.h"
#include "ctests/known_loop.h"

#define SET(...) fill(empty_set(), (char *[]){__VA_ARGS__, NULL})
#define MOST_THREADS 200
#define THREAD_STACK 262144
#define FIRST_TURNS 1.5e8 /* nanoseconds */

static char *first, *second;

static inline int take_turns(int set, int other)
{
    const int result = start_and_stop(set);

    return result | start_and_stop(other);
}

/* The same event in each of several domains, which only qualifiers can put into one set. */
static char *in_domain(const char *event, const char *domain)
{
    PAPI_event_info_t info;
    char *name;
    int code;

    require(PAPI_event_name_to_code(event, &code), event);
    require(PAPI_get_event_info(code, &info), event);
    if (asprintf(&name, "%s:%s", IS_PRESET(code) ? info.name[0] : event, domain) < 0)
        exit(1);
    return name;
}

/* So that it shares no counter with the others. Not every user may, nor stock PAPI with no PMU. */
static int in_kernel_if_allowed(int set)
{
    PAPI_set_opt(PAPI_DOMAIN,
                 &(PAPI_option_t){.domain = {.eventset = set, .domain = PAPI_DOM_KERNEL}});
    return set;
}

static void sets_in_turn(void)
{
    char name[64];
    int idle = 0;

    init();
    const int set = SET(first, second), other = SET(first);
    calls = calls / 4 + 1;
    MEASURE("two sets in turn", take_turns(set, other));
    for (int wanted = 1; wanted <= 100; wanted *= 10) {
        for (; idle < wanted; idle++)
            require(start_and_stop(in_kernel_if_allowed(SET(second))), "an idle set");
        snprintf(name, sizeof name, "... with %d idle", idle);
        MEASURE(name, take_turns(set, other));
    }
}

static void measure_read(const char *name, int set)
{
    require(PAPI_start(set), name);
    MEASURE(name, PAPI_read(set, values));
    require(PAPI_stop(set, values), name);
}

static void derived_event(void)
{
    const int file = memfd_create("events", 0);
    char path[32];

    init();
    for (char *const *pmu = PAPI_get_component_info(0)->pmu_names; *pmu != NULL; pmu++)
        dprintf(file, "CPU,%s\n", *pmu);
    PAPI_shutdown();
    dprintf(file, "CPU,other\nEVENT,WEIGHTED,DERIVED_INFIX,N0+2*N1,%s,%s\n", first, second);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
    init();
    measure_read("read, N0 + 2 * N1", SET("WEIGHTED"));
}

static void multiplexed(void)
{
    init();
    require(PAPI_multiplex_init(), "PAPI_multiplex_init");
    const int set = fill(multiplexed_set(), (char *[]){first, second, NULL});
    measure_read("read, 2 multiplexed", set);
    calls = calls / 4 + 1;
    MEASURE("start + stop, the same", start_and_stop(set));
}

/* More events than any chip here has counters. */
static void rotating(void)
{
    static const char *const domains[] = {"u=1", "k=1", "u=1:k=1", "u=1:k=0", "u=0:k=1", "k=1:u=1"};

    init();
    require(PAPI_multiplex_init(), "PAPI_multiplex_init");
    const int set = multiplexed_set();
    for (size_t i = 0; i < sizeof domains / sizeof *domains; i++)
        fill(set, (char *[]){in_domain(first, domains[i]), in_domain(second, domains[i]), NULL});
    /* Until every event has had a turn, there is no estimate to read. */
    require(PAPI_start(set), "a first run");
    for (const double end = time_on(CLOCK_THREAD_CPUTIME_ID) + FIRST_TURNS;
         time_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        known_loop(100000);
    require(PAPI_stop(set, values), "a first run");
    measure_read("read, 12 multiplexed", set);
}

static void with_software(void)
{
    init();
    measure_read("read, 2 + 1 software", SET(first, second, "perf::PAGE-FAULTS"));
}

static void high_level(void)
{
    char events[256];

    snprintf(events, sizeof events, "%s,%s", first, second);
    setenv("PAPI_EVENTS", events, 1);
    require(enter_and_leave(), "the first region");
    /* All the other calls that get a record. A short round would gain or lose a page fault. */
    rounds = 1;
    calls = 9999;
    MEASURE("high-level region", enter_and_leave());
}

static pthread_barrier_t all_ready;

struct thread_costs {
    double beginning, each;
};

static void *count_in_thread(void *argument)
{
    struct thread_costs *costs = argument;
    long long counts[2];
    double began = time_on(CLOCK_THREAD_CPUTIME_ID);
    const int set = SET(first, second);

    require(PAPI_start(set), "a thread's first start");
    costs->beginning = time_on(CLOCK_THREAD_CPUTIME_ID) - began;
    require(PAPI_stop(set, counts), "a thread's first stop");
    pthread_barrier_wait(&all_ready);
    began = time_on(CLOCK_THREAD_CPUTIME_ID);
    for (long call = calls; call > 0; call--) {
        require(PAPI_start(set), "a thread's start");
        require(PAPI_stop(set, counts), "a thread's stop");
    }
    costs->each = (time_on(CLOCK_THREAD_CPUTIME_ID) - began) / (double)calls;
    pthread_barrier_wait(&all_ready);
    require(PAPI_cleanup_eventset(set), "a thread's cleanup");
    require(PAPI_destroy_eventset(&(int){set}), "a thread's cleanup");
    PAPI_unregister_thread();
    return NULL;
}

/* The mean of the threads' own CPU time. */
static void threads(void)
{
    static struct thread_costs costs[MOST_THREADS];
    pthread_t ids[MOST_THREADS];
    pthread_attr_t attributes;

    init();
    require(PAPI_thread_init(pthread_self), "PAPI_thread_init");
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    calls = calls / 4 + 1;
    for (unsigned count = 2; count <= MOST_THREADS; count *= 10) {
        struct thread_costs mean = {0};

        pthread_barrier_init(&all_ready, NULL, count);
        for (unsigned i = 0; i < count; i++)
            if (pthread_create(&ids[i], &attributes, count_in_thread, &costs[i]) != 0)
                require(PAPI_ESYS, "creating a thread");
        for (unsigned i = 0; i < count; i++) {
            pthread_join(ids[i], NULL);
            mean.beginning += costs[i].beginning / count;
            mean.each += costs[i].each / count;
        }
        pthread_barrier_destroy(&all_ready);
        printf("start + stop, %u threads\t%.0f\n", count, mean.each);
        printf("once: first set, %u threads\t%.0f\n", count, mean.beginning);
    }
}

static void *leave_a_set(void *unregisters)
{
    require(start_and_stop(SET(first)), "a thread's set");
    if (unregisters != NULL)
        require(PAPI_unregister_thread(), "PAPI_unregister_thread");
    return NULL;
}

/* The least time from a thread's start to its end. */
static double least_life(int count, bool unregisters)
{
    double least = 1e18;
    pthread_t id;

    for (int i = 0; i < count; i++) {
        const double began = meter();

        if (pthread_create(&id, NULL, leave_a_set, unregisters ? &id : NULL) != 0)
            require(PAPI_ESYS, "creating a thread");
        pthread_join(id, NULL);
        const double took = meter() - began;
        least = took < least ? took : least;
    }
    return least;
}

static void after_ended_threads(void)
{
    init();
    require(PAPI_thread_init(pthread_self), "PAPI_thread_init");
    /* The first few find room in the heap, and so have no page faults. */
    least_life(40, false);
    const double early = least_life(20, true);
    least_life(300, false);
    printf("a thread after 300 others, in %%\t%.0f\n", 100 * least_life(20, true) / early);
}

static const struct use {
    const char *name;
    void (*measure)(void);
} uses[] = {{"turns", sets_in_turn}, {"derived", derived_event},    {"multiplexed", multiplexed},
            {"rotating", rotating},  {"software", with_software},   {"high-level", high_level},
            {"threads", threads},    {"ended", after_ended_threads}};

static int run(const char *name)
{
    for (const struct use *use = uses; use < uses + sizeof uses / sizeof *uses; use++)
        if (strcmp(use->name, name) == 0 && in_child(use->measure))
            return 0;
    fprintf(stderr, "uses: %s failed, or is no use\n", name);
    return 1;
}

int main(int argc, char **argv)
{
    int failed = 0;

    if (argc < 6) {
        fprintf(stderr, "Usage: uses ROUNDS CALLS FIRST SECOND USE...\n");
        return 2;
    }
    rounds = strtol(argv[1], NULL, 10);
    calls = strtol(argv[2], NULL, 10);
    first = argv[3];
    second = argv[4];
    for (int i = 5; i < argc; i++)
        failed |= run(argv[i]);
    return failed;
}
