#include "ctests/guest/module_device.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/known_loop.h"

#define TURNS 500000UL

int open_device(void)
{
    const int device = open(DEVICE, O_RDWR | O_CLOEXEC | PMUDIRECT_OPEN_FLAG);

    CHECK(device >= 0);
    return device;
}

int request(int device, unsigned long code, const volatile void *argument)
{
    return ioctl(device, code, argument) == 0 ? 0 : errno;
}

int start_slots(int device, const struct pmudirect_slot *slots, unsigned count)
{
    const struct pmudirect_program program = {
        .slots = (uintptr_t)slots, .slot_count = count, .period_ns = PERIOD_NS, .ticket = TICKET};

    return request(device, PMUDIRECT_START, &program);
}

struct pmudirect_info info_of(int device)
{
    struct pmudirect_info info = {.version = PMUDIRECT_VERSION};

    CHECK_EQ(request(device, PMUDIRECT_INFO, &info), 0);
    return info;
}

bool is_zen(int device)
{
    /* No Intel chip of the lab has just six counters. */
    return !IS_ARM && info_of(device).counters == 0x3f;
}

unsigned last_general_counter(int device)
{
    return 63 - (unsigned)__builtin_clzll(info_of(device).counters & GENERAL_COUNTERS);
}

uint64_t busy_counters(int device)
{
    struct pmudirect_survey survey = {0};

    CHECK_EQ(request(device, PMUDIRECT_SURVEY, &survey), 0);
    return survey.busy;
}

void *map_page(int device)
{
    return mmap(NULL, sizeof(struct pmudirect_page), PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
}

struct pmudirect_slot slot_on(unsigned counter)
{
    struct pmudirect_slot slot = {.selector = USER_INSTRUCTIONS,
                                  .counter = (uint8_t)counter,
                                  .position = (uint8_t)counter,
                                  .ends_turn = true};

    if (counter >= PMUDIRECT_FIRST_FIXED_COUNTER)
        slot.selector = BIT((4 * (counter - PMUDIRECT_FIRST_FIXED_COUNTER) + 1) % 64);
    else if (counter == PMUDIRECT_ARM_CYCLE_COUNTER)
        slot.selector = BIT(31);
    return slot;
}

struct session open_session(void)
{
    struct session session = {.device = open_device()};

    session.page = map_page(session.device);
    CHECK(session.page != MAP_FAILED);
    session.page->keep = TICKET;
    session.slot = slot_on(last_general_counter(session.device));
    return session;
}

void start(const struct session *session)
{
    CHECK_EQ(start_slots(session->device, &session->slot, 1), 0);
}

struct session running_session(void)
{
    const struct session session = open_session();

    start(&session);
    return session;
}

__attribute__((noinline)) uint64_t count_of_loop(const struct session *session, unsigned long turns)
{
    CHECK_EQ(request(session->device, PMUDIRECT_SUM, NULL), 0);
    const uint64_t before = session->page->counts[session->slot.position];
    known_loop(turns);
    CHECK_EQ(request(session->device, PMUDIRECT_SUM, NULL), 0);
    return session->page->counts[session->slot.position] - before;
}

void check_exact(const struct session *session)
{
    /* An instruction that faults is counted twice, so the first run only brings the code in. */
    count_of_loop(session, 1);
    const uint64_t shorter = count_of_loop(session, TURNS);

    CHECK_EQ(count_of_loop(session, 2 * TURNS) - shorter, TURNS * INSTRUCTIONS_PER_TURN);
    CHECK_EQ(session->page->ticket, TICKET);
}

unsigned long user_access(void)
{
    unsigned long value = 0;

#if defined(__aarch64__)
    __asm__ volatile("mrs %0, pmuserenr_el0" : "=r"(value));
#elif defined(__arm__)
    __asm__ volatile("mrc p15, 0, %0, c9, c14, 0" : "=r"(value));
#endif
    return value;
}

int open_perf_event(uint32_t type, uint64_t config, int cpu)
{
    const struct perf_event_attr attributes = {.type = type,
                                               .size = sizeof attributes,
                                               .config = config,
                                               .disabled = true,
                                               .exclude_kernel = true,
                                               .exclude_hv = true};

    return (int)syscall(SYS_perf_event_open, &attributes, cpu < 0 ? 0 : -1, cpu, -1,
                        PERF_FLAG_FD_CLOEXEC);
}

/* A session is freed after an RCU grace period. One that never is ends the guest by its timeout. */
void wait_until_unused(void)
{
    const int file = open("/sys/module/pmudirect/refcnt", O_RDONLY | O_CLOEXEC);
    char digit = 0;

    while (pread(file, &digit, 1, 0) == 1 && digit != '0')
        usleep(10000);
    CHECK_EQ(digit, '0');
    close(file);
}

void move_to(int cpu)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    CHECK_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

bool write_text(const char *path, const char *text)
{
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const bool is_written = file >= 0 && write(file, text, strlen(text)) > 0;

    if (file >= 0)
        close(file);
    return is_written;
}

pid_t checked_fork(void)
{
    const pid_t child = fork();

    CHECK(child >= 0);
    return child;
}

int status_of(pid_t child)
{
    int status = 0;

    CHECK_EQ(waitpid(child, &status, 0), child);
    return status;
}
