/* What whole processes cost, from their start to their exit. Times are CPU time.
 * Usage: runs threads EVENT COUNT         that many threads, and four times as many
 *        runs regions FIRST,SECOND COUNT  the same for calls inside a region that is read
 *        runs report FIRST,SECOND COUNT   the memory and the file of that many high-level calls
 *        runs empty FIRST,SECOND COUNT    the least that FIRST counts in that many empty regions
 *        runs command NAME PROGRAM [ARGUMENT]... */
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ctests/bench/measure.h"

static char *events, **command;
static long count;

/* Of the last run. */
static struct {
    bool worked;
    double time;
    long kilobytes;
    long long file_bytes, least_count;
} last;

static void find_least_count(const char *path)
{
    FILE *file = fopen(path, "r");
    const size_t length = strcspn(events, ",");
    char *text = NULL;
    size_t room;

    /* Each field is "NAME":"VALUE", so the texts between the quotes are NAME, a colon and VALUE. */
    for (int since_name = 3; file != NULL && getdelim(&text, &room, '"', file) > 0; since_name++) {
        char *end;
        const long long value = strtoll(text, &end, 10);

        if (since_name == 2 && end != text && (last.least_count < 0 || value < last.least_count))
            last.least_count = value;
        if (strncmp(text, events, length) == 0 && text[length] == '"')
            since_name = 0;
    }
    free(text);
    if (file != NULL)
        fclose(file);
}

static bool wants_counts;

static int collect(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if (kind == FTW_F)
        last.file_bytes += status->st_size;
    if (kind == FTW_F && wants_counts)
        find_least_count(path);
    return remove(path);
}

static void run(void (*work)(void))
{
    char folder[] = "/tmp/pmudirect-bench-XXXXXX";
    struct rusage usage;
    int status;

    if (mkdtemp(folder) == NULL)
        require(PAPI_ESYS, "a folder for the report");
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        const int nowhere = open("/dev/null", O_WRONLY);

        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
        /* The high-level API and some utilities write files. */
        if (chdir(folder) != 0)
            _exit(1);
        work();
        exit(0);
    }
    if (wait4(child, &status, 0, &usage) != child)
        require(PAPI_ESYS, "a child");
    last.worked = status == 0;
    last.time = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
                (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
    last.kilobytes = usage.ru_maxrss;
    last.file_bytes = 0;
    last.least_count = -1;
    nftw(folder, collect, 4, FTW_DEPTH | FTW_PHYS);
}

static void print(const char *name, double value)
{
    print_cost(name, last.worked && value >= 0, value);
}

/* The time is for each, so the two figures are equal if the whole is linear. */
static void at_two_sizes(const char *what, void (*work)(void))
{
    const long least = count;
    char name[64];

    for (; count <= 4 * least; count *= 4) {
        run(work);
        snprintf(name, sizeof name, "each of %ld %s", count, what);
        print(name, last.time / (double)count);
    }
    count = least;
}

static void *leave_a_set(void *unregisters)
{
    require(start_and_stop(fill(empty_set(), (char *[]){events, NULL})), "a thread's set");
    if (*(bool *)unregisters)
        require(PAPI_unregister_thread(), "PAPI_unregister_thread");
    return NULL;
}

/* One after another. Every `period`th thread unregisters. */
static void run_threads(long period)
{
    struct rlimit descriptors;
    pthread_t thread;

    /* Stock PAPI keeps a descriptor for each set. */
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
    init();
    require(PAPI_thread_init(pthread_self), "PAPI_thread_init");
    for (long i = 1; i <= count; i++) {
        bool unregisters = i % period == 0;

        if (pthread_create(&thread, NULL, leave_a_set, &unregisters) != 0)
            exit(1);
        pthread_join(thread, NULL);
    }
    PAPI_shutdown();
}

static void threads_that_stay_registered(void)
{
    run_threads(count + 1);
}

static void threads_that_unregister(void)
{
    run_threads(1);
}

static void empty_regions(void)
{
    for (long i = 0; i < count; i++)
        require(enter_and_leave(), "a region");
}

static void regions_in_one_that_is_read(void)
{
    require(PAPI_hl_region_begin("outer"), "the outer region");
    for (long i = 1; i <= count; i++) {
        require(enter_and_leave(), "a region");
        if (i % 10 == 0)
            require(PAPI_hl_read("outer"), "PAPI_hl_read");
    }
    require(PAPI_hl_region_end("outer"), "the outer region");
}

static void measure_report(void)
{
    const long many = count;
    char name[64];

    count = 1;
    run(empty_regions);
    const long after_one = last.kilobytes;
    count = many;
    run(empty_regions);
    snprintf(name, sizeof name, "more kB of memory, %ld calls", count);
    print(name, last.kilobytes > after_one ? (double)(last.kilobytes - after_one) : 0);
    snprintf(name, sizeof name, "kB of file, %ld calls", count);
    print(name, (double)last.file_bytes / 1024);
}

static void measure_empty_region(void)
{
    wants_counts = true;
    run(empty_regions);
    print("counted in an empty region", (double)last.least_count);
    setenv("PAPI_PMUDIRECT_SUBTRACT", "1", 1);
    run(empty_regions);
    print("the same, with subtraction", (double)last.least_count);
}

static void execute(void)
{
    execvp(command[0], command);
    _exit(127);
}

int main(int argc, char **argv)
{
    const char *what = argc >= 4 ? argv[1] : "";

    if (strcmp(what, "command") == 0) {
        command = argv + 3;
        run(execute);
        print(argv[2], last.time);
        return 0;
    }
    if (argc == 4) {
        events = argv[2];
        count = strtol(argv[3], NULL, 10);
        setenv("PAPI_EVENTS", events, 1);
    }
    if (count > 0 && strcmp(what, "threads") == 0) {
        at_two_sizes("threads", threads_that_stay_registered);
        at_two_sizes("that unregister", threads_that_unregister);
    } else if (count > 0 && strcmp(what, "regions") == 0) {
        at_two_sizes("in a read region", regions_in_one_that_is_read);
    } else if (count > 0 && strcmp(what, "report") == 0) {
        measure_report();
    } else if (count > 0 && strcmp(what, "empty") == 0) {
        measure_empty_region();
    } else {
        fprintf(stderr, "Usage: runs threads|regions|report|empty EVENTS COUNT\n"
                        "       runs command NAME PROGRAM [ARGUMENT]...\n");
        return 2;
    }
    return 0;
}
