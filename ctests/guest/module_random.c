/*
 * Racing threads make random requests of the module, many of them bad. The suite then reads the
 * kernel's log. SEED and ROUNDS choose the run, and HOTPLUG lets it take the second CPU offline.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/guest/module_device.h"
#include "ctests/known_loop.h"

#define THREADS 3
#define STEPS 300 /* of a process */
#define PLACES 8
#define DEVICES 2
#define MOST_SLOTS 12
#define STACK_SIZE ((size_t)256 * 1024)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

struct tally {
    atomic_uint started, refused, busy;
};

static struct tally *tally;
static uint64_t counters;
static size_t page_size;
/* Pages are mapped only here, so a stale address can hit nothing else. */
static char *arena;
/* A file of the values that threads write into pages. read() fails where a store would fault. */
static int values;
static const uint32_t page_values[] = {TICKET, 0, 1, PMUDIRECT_GRACE, TICKET + 1, UINT32_MAX};
static atomic_int devices[DEVICES], perf_event = -1;
static atomic_uint steps;
static _Thread_local unsigned short state[3];

static unsigned below(size_t limit)
{
    return (unsigned)((uint64_t)nrand48(state) * limit >> 31);
}

static void seed(unsigned number)
{
    state[0] = 0x330e;
    state[1] = (unsigned short)number;
    state[2] = (unsigned short)(number >> 16);
}

static int any_device(void)
{
    return devices[below(DEVICES)];
}

static char *any_place(void)
{
    return arena + below(PLACES) * page_size;
}

static void write_value(char *address, off_t index)
{
    const ssize_t size = pread(values, address, sizeof(uint32_t), index * (off_t)sizeof(uint32_t));

    CHECK(size > 0 || errno == EFAULT);
}

static void map(void)
{
    char *place = any_place();

    if (mmap(place, page_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, any_device(), 0) !=
        MAP_FAILED)
        write_value(place + offsetof(struct pmudirect_page, keep), 0);
}

static void unmap(void)
{
    CHECK_EQ(munmap(any_place(), page_size), 0);
}

/* An old size of 0 makes a second mapping of the page. */
static void remap(void)
{
    char *from = any_place(), *to = any_place();
    const size_t old_size = below(2) * page_size, new_size = (1 + below(2)) * page_size;

    if (mremap(from, old_size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == MAP_FAILED)
        madvise(from, page_size, below(2) ? MADV_DONTNEED : MADV_DONTFORK);
}

static void scribble(void)
{
    char *address = any_place() + below(6) * sizeof(uint32_t);

    write_value(address, (off_t)below(COUNT_OF(page_values)));
}

static unsigned make_slots(struct pmudirect_slot *slots)
{
    const unsigned count = 1 + below(below(2) ? 2 : MOST_SLOTS);
    uint64_t taken = 0;

    for (unsigned i = 0; i < count; i++) {
        unsigned counter = below(64);

        while ((counters & ~taken & BIT(counter)) == 0)
            counter = below(64);
        taken |= BIT(counter);
        slots[i] = slot_on(counter);
        slots[i].position = (uint8_t)below(PMUDIRECT_POSITIONS);
        slots[i].ends_turn = i == count - 1 || taken == counters || below(2);
        taken = slots[i].ends_turn ? 0 : taken;
    }
    return count;
}

static void flip_a_bit(void *object, size_t size)
{
    const unsigned bit = below(8 * size);

    ((unsigned char *)object)[bit / 8] ^= 1U << bit % 8;
}

static void start_any(void)
{
    struct pmudirect_slot slots[MOST_SLOTS] = {0};
    struct pmudirect_program program = {.slots = (uintptr_t)slots,
                                        .slot_count = make_slots(slots),
                                        .period_ns = PMUDIRECT_MIN_PERIOD_NS,
                                        .ticket = TICKET};
    const unsigned damage = below(4);

    if (below(4) == 0)
        ioctl(any_device(), PMUDIRECT_RESTART, TICKET);
    if (damage == 0)
        flip_a_bit(slots, program.slot_count * sizeof *slots);
    if (damage == 1)
        flip_a_bit(&program, sizeof program);
    const int error = request(any_device(), PMUDIRECT_START, &program);
    tally->started += error == 0;
    tally->busy += error == EBUSY;
    if (error == EINVAL || error == EFAULT) {
        CHECK(damage <= 1);
        tally->refused++;
    }
}

static void ask(void)
{
    static const unsigned long codes[] = {PMUDIRECT_INFO,       PMUDIRECT_SURVEY, PMUDIRECT_START,
                                          PMUDIRECT_STOP,       PMUDIRECT_SUM,    PMUDIRECT_RESTART,
                                          PMUDIRECT_RESTART + 1};
    struct pmudirect_info buffer = {.version = PMUDIRECT_VERSION};
    const void *const arguments[] = {NULL, &buffer, any_place(), MAP_FAILED};
    const unsigned long code = codes[below(COUNT_OF(codes))];
    const void *argument = arguments[below(COUNT_OF(arguments))];

    request(any_device(), code, argument);
}

static void sum(void)
{
    const char *page = below(2) ? any_place() : NULL;

    request(any_device(), PMUDIRECT_SUM, page);
}

static void reopen(void)
{
    close(atomic_exchange(&devices[below(DEVICES)], open_device()));
}

static void use_perf(void)
{
    const int cpu = (int)below(3) - 1;
    const uint64_t config = below(2) ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
    const int event = below(3) ? -1 : open_perf_event(PERF_TYPE_HARDWARE, config, cpu);

    ioctl(event, PERF_EVENT_IOC_ENABLE, 0);
    close(atomic_exchange(&perf_event, event));
}

/* It fails for a CPU that is offline. */
static void migrate(void)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(below(2), &cpus);
    CPU_SET(below(2), &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static void work(void)
{
    known_loop(1 + below(50000));
}

static void rest(void)
{
    usleep(below(100));
}

static void fork_briefly(void)
{
    if (below(4) != 0)
        return;
    const pid_t child = checked_fork();
    if (child == 0) {
        sum();
        map();
        start_any();
        unmap();
        _exit(0);
    }
    CHECK_EQ(status_of(child), 0);
}

static _Noreturn void end_process(void)
{
    const unsigned way = below(3);

    if (way == 0)
        execlp("true", "true", NULL);
    if (way == 1)
        kill(getpid(), SIGKILL);
    _exit(0);
}

static void add_thread(void);

/* A thread that ends leaves another in its place, until one of them ends the process. */
static void *act(void *number)
{
    static void (*const actions[])(void) = {
        map, map, start_any, start_any, start_any, start_any, unmap, remap, scribble, ask,
        sum, sum, reopen,    use_perf,  migrate,   work,      work,  rest,  rest,     fork_briefly};

    seed((unsigned)(uintptr_t)number);
    map();
    while (below(50) != 0) {
        if (++steps == STEPS)
            end_process();
        actions[below(COUNT_OF(actions))]();
    }
    add_thread();
    return NULL;
}

static void add_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    const int error =
        pthread_create(&thread, &attributes, act, (void *)(uintptr_t)below(INT32_MAX));
    /* The kernel gives EAGAIN while another thread is in exec. */
    CHECK(error == 0 || error == EAGAIN);
    pthread_attr_destroy(&attributes);
}

static pid_t add_process(void)
{
    const unsigned number = below(INT32_MAX);
    const pid_t child = checked_fork();

    if (child != 0)
        return child;
    seed(number);
    for (int i = 0; i < DEVICES; i++)
        devices[i] = open_device();
    for (int i = 0; i < THREADS; i++)
        add_thread();
    for (;;)
        pause();
}

static unsigned number_in(const char *variable, unsigned otherwise)
{
    const char *text = getenv(variable);

    return text != NULL ? (unsigned)strtoul(text, NULL, 0) : otherwise;
}

static void run_round(bool unplugs)
{
    const pid_t children[] = {add_process(), add_process()};

    usleep(below(5000));
    if (unplugs)
        CHECK(write_text(SECOND_CPU_ONLINE, "0") && write_text(SECOND_CPU_ONLINE, "1"));
    if (below(2))
        kill(children[0], SIGKILL);
    for (unsigned i = 0; i < COUNT_OF(children); i++) {
        const int status = status_of(children[i]);

        CHECK(status == 0 || status == SIGKILL);
    }
}

TEST(random_requests_from_racing_threads_leave_nothing_behind)
{
    const unsigned rounds = number_in("ROUNDS", 12);
    int device = open_device();
    const int busy_before = __builtin_popcountll(busy_counters(device));

    counters = info_of(device).counters;
    close(device);
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    arena = mmap(NULL, (PLACES + 2) * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(tally != MAP_FAILED && arena != MAP_FAILED);
    values = open("/tmp", O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
    CHECK_EQ(write(values, page_values, sizeof page_values), sizeof page_values);

    seed(number_in("SEED", 1));
    for (unsigned round = 0; round < rounds; round++)
        run_round(round % 6 == 5 && getenv("HOTPLUG") != NULL);
    printf("# %u programs started, %u were refused, and %u met perf\n", tally->started,
           tally->refused, tally->busy);
    CHECK(tally->started > 0 && tally->refused > 0);

    wait_until_unused();
    device = open_device();
    /* The watchdog may have moved to another counter. */
    struct pmudirect_survey survey = {0};
    CHECK_EQ(request(device, PMUDIRECT_SURVEY, &survey), 0);
    CHECK_RANGE(survey.most_on_one_cpu, 0, busy_before);
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_ONLN); cpu++) {
        move_to(cpu);
        CHECK_EQ(user_access(), 0);
    }
}
