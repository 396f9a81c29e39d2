/* Uses the high-level API in the way that its first argument names. host/regions.sh reads the
 * files. */
#include <papi.h>
#include <pthread.h>
#include <sde_lib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long count;

static void require(int result, int wanted)
{
    if (result != wanted) {
        printf("a call gave %d for %d\n", result, wanted);
        exit(EXIT_FAILURE);
    }
}

static void begin(const char *name)
{
    require(PAPI_hl_region_begin(name), PAPI_OK);
}

static void end(const char *name)
{
    require(PAPI_hl_region_end(name), PAPI_OK);
}

static void faults_in(const char *name, size_t pages)
{
    const size_t page = (size_t)getpagesize(), size = (pages + 1) * page;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    require(memory == MAP_FAILED, 0);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    begin(name);
    for (size_t i = 0; i < pages; i++)
        memory[i * page] = 1;
    end(name);
    munmap((void *)memory, size);
}

static void *in_thread(void *unused)
{
    faults_in("inner", 100);
    return unused;
}

static void run_thread(void *(*work)(void *))
{
    pthread_t thread;

    require(pthread_create(&thread, NULL, work, NULL), 0);
    pthread_join(thread, NULL);
}

/* All that PAPI's own can do too. */
static void plain(void)
{
    static long long steps, level = 7;
    papi_handle_t library = papi_sde_init("own");

    papi_sde_register_counter(library, "steps", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &steps);
    papi_sde_register_counter(library, "level", PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                              &level);
    begin("outer");
    for (long i = 0; i < count; i++) {
        begin("step");
        steps += i + 1;
        level++;
        end("step");
        if (i < 2)
            require(PAPI_hl_read("outer"), PAPI_OK);
    }
    faults_in("inner", 100);
    run_thread(in_thread);
    end("outer");
    faults_in("after", 50);
}

static void hot_loop(void)
{
    struct rusage before, after;

    begin("outer");
    faults_in("step", 0);
    getrusage(RUSAGE_SELF, &before);
    for (long i = 1; i < count; i++) {
        begin("step");
        end("step");
        if (i % 10 == 0)
            require(PAPI_hl_read("outer"), PAPI_OK);
    }
    end("outer");
    getrusage(RUSAGE_SELF, &after);
    printf("grew by %ld MB\n", (after.ru_maxrss - before.ru_maxrss) / 1000);
}

static void odd_names(void)
{
    static const char *const names[] = {"say \"hi\"",          "C:\\temp\\new", "two\nlines",
                                        "gr\303\266\303\237e", "caf\xe9",       ""};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        faults_in(names[i], 1);
}

static void forks(void)
{
    faults_in("before", 1000);
    begin("around");
    for (int child = 0; child < 3; child++) {
        if (fork() == 0) {
            if (child < count)
                faults_in("in child", 200);
            if (child == 0)
                end("around");
            exit(EXIT_SUCCESS);
        }
        int status;
        wait(&status);
        require(status, 0);
    }
    end("around");
}

static void unmatched(void)
{
    begin("left open");
    for (int i = 0; i < 3; i++)
        faults_in("whole", 100);
    begin("first");
    begin("second");
    end("first");
    require(PAPI_hl_region_end("second"), PAPI_EINVAL);
}

/* The sets of the program take the handles that the regions had. */
static void interrupted(void)
{
    int set = PAPI_NULL;

    begin("stopped");
    require(PAPI_hl_stop(), PAPI_OK);
    require(PAPI_hl_region_end("stopped"), PAPI_ECLOST);
    faults_in("whole", 100);
    require(PAPI_unregister_thread(), PAPI_OK);
    faults_in("whole", 100);
    begin("shut down");
    PAPI_shutdown();
    require(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    require(PAPI_create_eventset(&set), PAPI_OK);
    require(PAPI_add_named_event(set, "perf::TASK-CLOCK"), PAPI_OK);
    require(PAPI_start(set), PAPI_OK);
    require(PAPI_hl_region_end("shut down"), PAPI_ECLOST);
    require(PAPI_hl_region_begin("beside a set"), PAPI_EISRUN);
    require(PAPI_hl_region_end("beside a set"), PAPI_ECLOST);
    require(PAPI_stop(set, NULL), PAPI_OK);
    faults_in("whole", 100);
    PAPI_shutdown();
}

static void many_threads(void)
{
    for (long i = 0; i < count; i++)
        run_thread(in_thread);
}

static void *for_ever(void *unused)
{
    for (;;) {
        begin("busy");
        end("busy");
    }
    return unused;
}

static void exits_beside_threads(void)
{
    pthread_t thread;

    for (int i = 0; i < 3; i++)
        require(pthread_create(&thread, NULL, for_ever, NULL), 0);
    faults_in("whole", 2000);
}

static void end_late(void)
{
    faults_in("at exit", 100);
    end("main");
}

static pthread_key_t late_key;

static void in_destructor(void *unused)
{
    (void)unused;
    faults_in("in destructor", 100);
}

static void *with_destructor(void *unused)
{
    pthread_setspecific(late_key, &late_key);
    return in_thread(unused);
}

/* This exit handler is older than the library's work, and this key is younger. */
static void late(void)
{
    require(atexit(end_late), 0);
    begin("main");
    require(pthread_key_create(&late_key, in_destructor), 0);
    for (long i = 0; i < count; i++)
        run_thread(with_destructor);
}

static pthread_barrier_t all_done;

static void *end_together(void *unused)
{
    in_thread(unused);
    pthread_barrier_wait(&all_done);
    return unused;
}

static void shuts_down_beside_threads(void)
{
    pthread_t threads[8];
    const unsigned each = sizeof threads / sizeof *threads;

    require(pthread_barrier_init(&all_done, NULL, each + 1), 0);
    for (long round = 0; round < count; round++) {
        for (unsigned i = 0; i < each; i++)
            require(pthread_create(&threads[i], NULL, end_together, NULL), 0);
        pthread_barrier_wait(&all_done);
        PAPI_shutdown();
        for (unsigned i = 0; i < each; i++)
            pthread_join(threads[i], NULL);
    }
}

static void (*_Atomic at_close)(void);

__attribute__((visibility("default"))) int close(int fd)
{
    void (*const action)(void) = atomic_exchange(&at_close, NULL);

    if (action != NULL)
        action();
    return (int)syscall(SYS_close, fd);
}

/* PAPI_shutdown closes the caller's events half-way. */
static void shut_down_with(void (*half_way)(void))
{
    at_close = half_way;
    PAPI_shutdown();
    require(at_close == NULL, true);
}

static void let_other_go_on(void)
{
    pthread_barrier_wait(&all_done);
    usleep(50000);
}

static void *go_on_in_shutdown(void *unused)
{
    in_thread(unused);
    pthread_barrier_wait(&all_done);
    pthread_barrier_wait(&all_done);
    in_thread(unused);
    return in_thread(unused);
}

static void begins_in_shutdown(void)
{
    pthread_t thread;

    require(pthread_barrier_init(&all_done, NULL, 2), 0);
    in_thread(NULL);
    require(pthread_create(&thread, NULL, go_on_in_shutdown, NULL), 0);
    pthread_barrier_wait(&all_done);
    shut_down_with(let_other_go_on);
    require(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    pthread_join(thread, NULL);
    in_thread(NULL);
}

static void begin_as_handler(void)
{
    require(PAPI_hl_region_begin("handler"), PAPI_EMISC);
    require(PAPI_hl_region_end("handler") != PAPI_OK, true);
}

static void interrupts_shutdown(void)
{
    in_thread(NULL);
    shut_down_with(begin_as_handler);
    in_thread(NULL);
}

static void *fork_with_region(void *unused)
{
    int status;

    pthread_barrier_wait(&all_done);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        /* A late fork finds the shutdown over. */
        const int result = PAPI_hl_region_begin("child");
        _exit(result != PAPI_EMISC && result != PAPI_OK);
    }
    require(waitpid(child, &status, 0), child);
    require(status, 0);
    return unused;
}

/* Before the process's first region. */
static void forks_in_shutdown(void)
{
    int set = PAPI_NULL;
    pthread_t thread;

    require(pthread_barrier_init(&all_done, NULL, 2), 0);
    require(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    require(PAPI_create_eventset(&set), PAPI_OK);
    require(PAPI_add_named_event(set, "perf::PAGE-FAULTS"), PAPI_OK);
    require(pthread_create(&thread, NULL, fork_with_region, NULL), 0);
    shut_down_with(let_other_go_on);
    pthread_join(thread, NULL);
    in_thread(NULL);
}

static void *begin_when_cancelled(void *unused)
{
    pthread_cancel(pthread_self());
    return in_thread(unused);
}

static void cancels(void)
{
    alarm(60);
    run_thread(begin_when_cancelled);
    in_thread(NULL);
}

/* As a program does that checks the result. */
static void gives_up(void)
{
    int set = PAPI_NULL;

    require(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    require(PAPI_create_eventset(&set), PAPI_OK);
    require(PAPI_add_named_event(set, "perf::TASK-CLOCK"), PAPI_OK);
    require(PAPI_start(set), PAPI_OK);
    require(PAPI_hl_region_begin("refused"), PAPI_EISRUN);
}

static void *fork_worker(void *unused)
{
    int status;

    if (fork() == 0) {
        faults_in("in child", 200);
        exit(EXIT_SUCCESS);
    }
    wait(&status);
    require(status, 0);
    return unused;
}

static void forks_in_thread(void)
{
    begin("around");
    run_thread(fork_worker);
    end("around");
}

/* Its call comes in the middle of another, as a signal handler's may. With a count, it exits there.
 */
static long long call_from_within(void *is_armed)
{
    if (*(int *)is_armed) {
        *(int *)is_armed = 0;
        require(PAPI_hl_region_begin("within"), PAPI_EMISC);
        require(PAPI_hl_region_end("within"), PAPI_EMISC);
        if (count > 0)
            exit(EXIT_SUCCESS);
    }
    return 0;
}

static void reentered(void)
{
    static int is_armed;

    papi_sde_register_counter_cb(papi_sde_init("own"), "calling", PAPI_SDE_RO | PAPI_SDE_DELTA,
                                 PAPI_SDE_long_long, call_from_within, &is_armed);
    faults_in("earlier", 0);
    begin("interrupted");
    is_armed = 1;
    end("interrupted");
}

static void deep(void)
{
    int refused = 0;

    for (long i = 0; i < count; i++)
        refused += PAPI_hl_region_begin("deeper") != PAPI_OK;
    for (long i = 0; i < count; i++)
        refused -= PAPI_hl_region_end("deeper") != PAPI_OK;
    require(refused, 0);
}

static void empty(void)
{
    for (long i = 0; i < count; i++) {
        PAPI_hl_region_begin("outer");
        PAPI_hl_region_begin("empty");
        PAPI_hl_region_end("empty");
        PAPI_hl_region_end("outer");
    }
}

/* In a guest, where an instruction takes a nanosecond: calls that get a record, then summed ones.
 */
static void print_costs(void)
{
    for (int round = 0; round < 2; round++) {
        struct timespec before, after;

        faults_in("computation", 0);
        clock_gettime(CLOCK_MONOTONIC, &before);
        for (long i = 1; i < count; i++) {
            PAPI_hl_region_begin("computation");
            PAPI_hl_region_end("computation");
        }
        clock_gettime(CLOCK_MONOTONIC, &after);
        printf("%lld\n",
               ((after.tv_sec - before.tv_sec) * 1000000000LL + after.tv_nsec - before.tv_nsec) /
                   (count - 1));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } uses[] = {{"plain", plain},
                {"hot", hot_loop},
                {"names", odd_names},
                {"forks", forks},
                {"unmatched", unmatched},
                {"interrupted", interrupted},
                {"threads", many_threads},
                {"exits", exits_beside_threads},
                {"late", late},
                {"shutdowns", shuts_down_beside_threads},
                {"mid-shutdown", begins_in_shutdown},
                {"shutdown-interrupted", interrupts_shutdown},
                {"shutdown-forks", forks_in_shutdown},
                {"cancels", cancels},
                {"gives-up", gives_up},
                {"thread-forks", forks_in_thread},
                {"reentered", reentered},
                {"deep", deep},
                {"costs", print_costs},
                {"empty", empty}};

    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; i < sizeof uses / sizeof *uses && argc > 1; i++)
        if (strcmp(argv[1], uses[i].name) == 0) {
            uses[i].run();
            return EXIT_SUCCESS;
        }
    return EXIT_FAILURE;
}
