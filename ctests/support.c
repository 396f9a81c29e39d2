#include "ctests/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* CAP_PERFMON, which headers before Linux 5.8 lack. */
#define PERFMON_CAPABILITY 38

/* glibc has them, but only libcap's header declares them. */
int capget(cap_user_header_t header, cap_user_data_t sets);
int capset(cap_user_header_t header, cap_user_data_t sets);

void init_papi(void)
{
    CHECK_EQ(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
}

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

void init_papi_for_threads(void)
{
    init_papi();
    CHECK_OK(PAPI_thread_init(thread_id));
}

void init_papi_for_cpu(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct before[_LINUX_CAPABILITY_U32S_3], fewer[_LINUX_CAPABILITY_U32S_3];

    CHECK_EQ(capget(&header, before), 0);
    memcpy(fewer, before, sizeof fewer);
    fewer[0].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
    fewer[1].effective &= ~CAP_TO_MASK(PERFMON_CAPABILITY);
    CHECK_EQ(capset(&header, fewer), 0);
    init_papi_for_threads();
    CHECK_EQ(capset(&header, before), 0);
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_SYS));
}

void init_papi_for_route(const char *words)
{
    if (words != NULL && strstr(words, "direct") != NULL)
        init_papi_for_cpu();
    else
        init_papi();
}

void keep_sets_warm(void)
{
    CHECK_EQ(setenv("PAPI_PMUDIRECT_WARM", "1", 1), 0);
}

bool is_emulated(void)
{
    return getenv("EXPECTED_ROUTE") != NULL;
}

void init_papi_with_hardware(void)
{
    static PAPI_event_info_t info;

    init_papi_for_threads();
    CHECK_OK(PAPI_get_event_info(PAPI_TOT_INS, &info));
    /* A guest is set up to have a PMU, so there its absence is a failure. */
    if (info.count == 0 && !is_emulated())
        SKIP(info.note);
    CHECK(info.count > 0);
}

int code_of(const char *name)
{
    int code = PAPI_NULL;

    test_check_eq(TEST_SITE(name), PAPI_event_name_to_code(name, &code), PAPI_OK);
    return code;
}

int new_set(const char *const *names)
{
    int set = PAPI_NULL;

    CHECK_OK(PAPI_create_eventset(&set));
    for (; *names != NULL; names++)
        test_check_eq(TEST_SITE(*names), PAPI_add_named_event(set, *names), PAPI_OK);
    return set;
}

void free_set(int set)
{
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_destroy_eventset(&set));
}

void set_domain(int set, int domain)
{
    CHECK_OK(
        PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {.eventset = set, .domain = domain}}));
}

/* AddressSanitizer's shadow of the pages would fault too. */
__attribute__((no_sanitize("address"))) void touch_pages(int count)
{
    const size_t page = (size_t)getpagesize(), size = page * (size_t)count;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

void pin_to(int cpu)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    CHECK_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

void unpin(void)
{
    cpu_set_t cpus;

    memset(&cpus, 0xff, sizeof cpus);
    CHECK_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

void write_file(const char *path, const char *text)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);

    test_check(TEST_SITE(path), file >= 0);
    test_check_eq(TEST_SITE(path), write(file, text, strlen(text)), (long long)strlen(text));
    close(file);
}

void use_event_file(const char *variable, const char *definitions)
{
    const int file = memfd_create("events", 0);
    char path[32];

    init_papi();
    for (char *const *pmu = PAPI_get_component_info(0)->pmu_names; *pmu != NULL; pmu++)
        dprintf(file, "CPU,%s\n", *pmu);
    PAPI_shutdown();
    dprintf(file, "CPU,other\n%s", definitions);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    setenv(variable, path, 1);
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = 0;

    CHECK(folder != NULL);
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

int count_descriptors(void)
{
    return count_entries("/proc/self/fd");
}

int count_threads(void)
{
    return count_entries("/proc/self/task");
}

/* One by one, so that the models' kernel sees it. */
void close_all_files(void)
{
    for (int descriptor = STDERR_FILENO + 1; descriptor < 4096; descriptor++)
        close(descriptor);
}

void open_files(int *files, int count)
{
    for (int i = 0; i < count; i++) {
        files[i] = memfd_create("the program's", MFD_CLOEXEC);
        CHECK(files[i] >= 0);
    }
}

void check_files_untouched(const int *files, int count)
{
    for (int i = 0; i < count; i++) {
        CHECK_EQ(lseek(files[i], 0, SEEK_CUR), 0);
        CHECK_EQ(lseek(files[i], 0, SEEK_END), 0);
    }
}

void capture_stderr(bool verbose)
{
    const int file = memfd_create("stderr", MFD_CLOEXEC);

    CHECK_EQ(dup2(file, STDERR_FILENO), STDERR_FILENO);
    close(file);
    setenv("PAPI_PMUDIRECT_VERBOSE", verbose ? "1" : "0", 1);
}

const char *captured(void)
{
    static char text[1 << 16];
    const ssize_t length = pread(STDERR_FILENO, text, sizeof text - 1, 0);

    CHECK(length >= 0);
    text[length] = '\0';
    CHECK_EQ(ftruncate(STDERR_FILENO, 0), 0);
    lseek(STDERR_FILENO, 0, SEEK_SET);
    return text;
}

int count_lines(const char *text)
{
    int lines = 0;

    for (; *text != '\0'; text++)
        lines += *text == '\n';
    return lines;
}

void run_in_new_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;

    CHECK_EQ(pthread_create(&thread, NULL, run, argument), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

int status_of_child(void (*run)(void))
{
    int status;

    fflush(NULL);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        run();
        _exit(0);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    return status;
}

static int system_call_counter;

void begin_watching_system_calls(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_TRACEPOINT, .size = sizeof attr};
    FILE *id = fopen("/sys/kernel/tracing/events/raw_syscalls/sys_enter/id", "re");
    char text[16];

    if (id == NULL && !is_emulated())
        SKIP("this user cannot count system calls through tracefs");
    CHECK(id != NULL && fgets(text, sizeof text, id) != NULL);
    fclose(id);
    attr.config = strtoul(text, NULL, 10);
    system_call_counter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    CHECK(system_call_counter >= 0);
}

long end_watching_system_calls(void)
{
    long long calls;

    CHECK_EQ(read(system_call_counter, &calls, sizeof calls), sizeof calls);
    close(system_call_counter);
    /* That read is one, which also proves that the counter works. */
    return (long)calls - 1;
}
