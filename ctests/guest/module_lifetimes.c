/* How a session begins and ends, and how it yields to perf. It runs as root, with one CPU online,
 * and on x86 with the msr module. */
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/guest/module_device.h"
#include "ctests/known_loop.h"

#define AFTER_EXEC "PMUDIRECT_TEST_AFTER_EXEC"
#define WORK_AFTER_EXEC "PMUDIRECT_TEST_WORK_AFTER_EXEC"
#define TURNS 1000000UL
#define ZEN_FLOPS 0x03

static uint64_t read_msr(uint32_t number)
{
    const int msrs = open("/dev/cpu/0/msr", O_RDONLY | O_CLOEXEC);
    uint64_t value = 0;

    CHECK_EQ(pread64(msrs, &value, sizeof value, number), sizeof value);
    close(msrs);
    return value;
}

static uint64_t x86_selector(int device, unsigned counter)
{
    return read_msr(is_zen(device) ? 0xc0010200 + 2 * counter : 0x186 + counter);
}

static uint64_t x86_counter(int device, unsigned counter)
{
    return read_msr(is_zen(device) ? 0xc0010201 + 2 * counter : 0xc1 + counter);
}

/* By the registers, and not by the module's own account. */
static bool is_anything_on(void)
{
    const int device = open_device();
    const bool is_on = IS_ARM ? user_access() != 0 || busy_counters(device) != 0
                              : (x86_selector(device, last_general_counter(device)) & BIT(16)) != 0;

    close(device);
    return is_on;
}

/* Not a case, because the harness would run that in another process. */
__attribute__((constructor)) static void look_around_after_exec(void)
{
    if (getenv(AFTER_EXEC) != NULL)
        _exit(is_anything_on() || map_page(open_device()) == MAP_FAILED);
    if (getenv(WORK_AFTER_EXEC) != NULL) {
        known_loop(TURNS);
        _exit(0);
    }
}

static void run_in_thread(void *(*run)(void *), const void *argument)
{
    pthread_t thread;

    CHECK_EQ(pthread_create(&thread, NULL, run, (void *)argument), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
}

TEST(a_program_counts_exactly_until_it_is_stopped)
{
    const struct session session = running_session();

    check_exact(&session);
    CHECK(is_anything_on());
    CHECK_EQ(request(session.device, PMUDIRECT_STOP, NULL), 0);
    CHECK(!is_anything_on());
    CHECK_EQ(session.page->ticket, 0);
    CHECK_EQ(count_of_loop(&session, TURNS), 0);
}

static void *be_a_bystander(void *argument)
{
    const struct session *other = argument;

    CHECK_EQ(user_access(), 0);
    CHECK(!is_anything_on());
    CHECK_EQ(request(other->device, PMUDIRECT_STOP, NULL), ENXIO);
    CHECK_EQ(request(other->device, PMUDIRECT_SUM, other->page), 0);
    known_loop(TURNS);
    return NULL;
}

TEST(another_thread_has_no_register_access_and_is_not_counted)
{
    const struct session session = running_session();

    run_in_thread(be_a_bystander, &session);
    CHECK_EQ(user_access() != 0, IS_ARM);
    CHECK_RANGE(session.page->counts[session.slot.position], 1, TURNS / 10);
    check_exact(&session);
}

static void *start_a_session(void *session)
{
    *(struct session *)session = running_session();
    return NULL;
}

TEST(a_thread_that_ends_leaves_nothing_on)
{
    struct session session = {0};

    run_in_thread(start_a_session, &session);
    while (session.page->ticket != 0)
        usleep(100);
    CHECK(!is_anything_on());
    CHECK_EQ(request(session.device, PMUDIRECT_SUM, session.page), 0);
}

static void check_child_left_nothing(pid_t child, int status)
{
    CHECK_EQ(status_of(child), status);
    CHECK(!is_anything_on());
    wait_until_unused();
}

TEST(exit_leaves_a_later_task_nothing)
{
    const pid_t child = checked_fork();

    if (child == 0) {
        running_session();
        _exit(0);
    }
    check_child_left_nothing(child, 0);
}

TEST(exec_leaves_the_new_program_nothing)
{
    const pid_t child = checked_fork();

    if (child == 0) {
        setenv(AFTER_EXEC, "1", true);
        running_session();
        execl("/proc/self/exe", "module_lifetimes", NULL);
        _exit(EXIT_FAILURE);
    }
    check_child_left_nothing(child, 0);
}

static int start_and_exec(void *argument)
{
    struct session *session = argument;
    const struct pmudirect_program program = {.slots = (uintptr_t)&session->slot,
                                              .slot_count = 1,
                                              .period_ns = PMUDIRECT_MAX_PERIOD_NS,
                                              .ticket = TICKET};

    *session = open_session();
    CHECK_EQ(request(session->device, PMUDIRECT_START, &program), 0);
    return execl("/proc/self/exe", "module_lifetimes", NULL);
}

/* The new program may be a setuid one. */
TEST(a_page_that_outlives_exec_shows_nothing_of_the_new_program)
{
    static _Alignas(16) char stack[65536];
    struct session session = {0};

    setenv(WORK_AFTER_EXEC, "1", true);
    CHECK_EQ(status_of(clone(start_and_exec, stack + sizeof stack, CLONE_VM | SIGCHLD, &session)),
             0);
    CHECK_RANGE(session.page->counts[session.slot.position], 0, TURNS / 100);
    CHECK(!is_anything_on());
    if (!IS_ARM) {
        const int device = open_device();

        CHECK_EQ(x86_counter(device, session.slot.counter), info_of(device).mark);
    }
}

TEST(sigkill_leaves_a_later_task_nothing)
{
    int ready[2];
    char byte = 0;

    CHECK_EQ(pipe(ready), 0);
    const pid_t child = checked_fork();
    if (child == 0) {
        running_session();
        CHECK_EQ(write(ready[1], &byte, 1), 1);
        for (;;)
            known_loop(TURNS);
    }
    close(ready[1]);
    CHECK_EQ(read(ready[0], &byte, 1), 1);
    CHECK_EQ(kill(child, SIGKILL), 0);
    check_child_left_nothing(child, SIGKILL);
}

static void *unmap(void *page)
{
    CHECK_EQ(munmap(page, sizeof(struct pmudirect_page)), 0);
    return NULL;
}

TEST(unmapping_from_any_thread_ends_the_session)
{
    struct session session = running_session();

    unmap((void *)session.page);
    CHECK(!is_anything_on());
    session = running_session();
    run_in_thread(unmap, (void *)session.page);
    CHECK(!is_anything_on());
    CHECK_EQ(start_slots(session.device, &session.slot, 1), ENXIO);
    session = running_session();
    check_exact(&session);
}

TEST(moving_the_page_ends_the_session)
{
    const size_t size = sizeof(struct pmudirect_page);
    void *place = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const struct session session = running_session();
    const volatile struct pmudirect_page *moved =
        mremap((void *)session.page, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, place);

    CHECK(moved == place);
    CHECK_EQ(moved->ticket, 0);
    CHECK(!is_anything_on());
}

TEST(an_idle_program_is_given_up)
{
    const struct session session = running_session();

    /* The grace is used up by ticks, and then by context switches. */
    session.page->keep = PMUDIRECT_GRACE;
    known_loop((PMUDIRECT_GRACE + 2UL) * PERIOD_NS / INSTRUCTIONS_PER_TURN);
    CHECK_EQ(session.page->ticket, 0);
    usleep(1000);
    CHECK(!is_anything_on());

    session.page->keep = TICKET;
    start(&session);
    session.page->keep = PMUDIRECT_GRACE;
    for (int i = 0; i <= PMUDIRECT_GRACE; i++)
        usleep(1000);
    CHECK_EQ(session.page->ticket, 0);
    CHECK(!is_anything_on());
}

TEST(a_session_outlives_its_descriptor_and_holds_the_module)
{
    struct session session = running_session();

    close(session.device);
    CHECK_EQ(syscall(SYS_delete_module, "pmudirect", O_NONBLOCK), -1);
    CHECK_EQ(errno, EWOULDBLOCK);
    session.device = open_device();
    check_exact(&session);
}

TEST(a_forked_child_gets_nothing_from_the_page_or_the_descriptor)
{
    const struct session session = running_session();
    const pid_t child = checked_fork();

    if (child == 0) {
        struct session own = session;

        CHECK(!is_anything_on());
        CHECK_EQ(request(session.device, PMUDIRECT_STOP, NULL), ENXIO);
        CHECK_EQ(request(session.device, PMUDIRECT_SUM, session.page), ENXIO);
        /* The descriptor that was passed on gives a session that has no tie to the parent's. */
        own.page = map_page(session.device);
        CHECK(own.page != MAP_FAILED);
        own.page->keep = TICKET;
        start(&own);
        unmap((void *)session.page);
        check_exact(&own);
        _exit(0);
    }
    CHECK_EQ(status_of(child), 0);
    CHECK_RANGE(session.page->counts[session.slot.position], 1, TURNS / 10);
    check_exact(&session);
}

static void start_on_all_free_counters(const struct session *session)
{
    const uint64_t free = info_of(session->device).counters & ~busy_counters(session->device);
    struct pmudirect_slot slots[64];
    unsigned count = 0;

    CHECK(free != 0);
    for (uint64_t rest = free; rest != 0; rest &= rest - 1) {
        slots[count] = slot_on((unsigned)__builtin_ctzll(rest));
        slots[count++].ends_turn = (rest & (rest - 1)) == 0;
    }
    CHECK_EQ(start_slots(session->device, slots, count), 0);
}

/* The module's timer finds the loss in the middle of the loop. */
__attribute__((noinline)) static uint64_t
count_by_intruder(const struct session *session, uint64_t config, int cpu, unsigned long turns)
{
    uint64_t count = 0;

    start_on_all_free_counters(session);
    const int intruder = open_perf_event(PERF_TYPE_HARDWARE, config, cpu);
    CHECK_EQ(ioctl(intruder, PERF_EVENT_IOC_ENABLE, 0), 0);
    known_loop(turns);
    CHECK_EQ(read(intruder, &count, sizeof count), sizeof count);
    CHECK_EQ(session->page->ticket, 0);
    close(intruder);
    return count;
}

static void check_perf_stays_exact(uint64_t config, int cpu, unsigned per_turn)
{
    const struct session session = open_session();

    count_by_intruder(&session, config, cpu, TURNS);
    const uint64_t shorter = count_by_intruder(&session, config, cpu, TURNS);
    CHECK_EQ(count_by_intruder(&session, config, cpu, 2 * TURNS) - shorter, TURNS * per_turn);
    start(&session);
    check_exact(&session);
}

TEST(perf_stays_exact_when_it_takes_our_counter_for_the_thread)
{
    check_perf_stays_exact(PERF_COUNT_HW_INSTRUCTIONS, -1, INSTRUCTIONS_PER_TURN);
}

/* Intel has no fixed counter for branches, and QEMU's Arm does not count them. */
TEST(perf_stays_exact_when_it_takes_our_counter_for_the_cpu)
{
    if (IS_ARM)
        check_perf_stays_exact(PERF_COUNT_HW_INSTRUCTIONS, 0, INSTRUCTIONS_PER_TURN);
    else
        check_perf_stays_exact(PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0, 1);
}

TEST(what_perf_has_is_refused)
{
    const struct session session = open_session();
    int event = open_perf_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, -1);

    CHECK_EQ(start_slots(session.device, &session.slot, 1), EBUSY);
    close(event);
    event = open_perf_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0);
    CHECK_EQ(ioctl(event, PERF_EVENT_IOC_ENABLE, 0), 0);
    const uint64_t busy = busy_counters(session.device);
    CHECK(busy != 0);
    for (uint64_t rest = busy; rest != 0; rest &= rest - 1) {
        const struct pmudirect_slot slot = slot_on((unsigned)__builtin_ctzll(rest));

        CHECK_EQ(start_slots(session.device, &slot, 1), EBUSY);
    }
}

TEST(perf_keeps_both_halves_of_a_pair_that_it_takes)
{
    const struct session session = open_session();
    const uint64_t busy = busy_counters(session.device);
    struct pmudirect_slot slots[6];
    unsigned count = 0, upper_halves = 0;

    if (!is_zen(session.device))
        SKIP("only Zen pairs counters in this way");
    for (uint8_t lower = 0; lower < 6; lower += 2) {
        if ((busy >> lower & 3) != 0)
            continue;
        slots[count++] = (struct pmudirect_slot){
            .selector = ZEN_MERGE, .counter = lower + 1, .position = PMUDIRECT_NO_POSITION};
        slots[count++] =
            (struct pmudirect_slot){.selector = ZEN_FLOPS | BIT(16) | BIT(22), .counter = lower};
    }
    CHECK(count > 0);
    slots[count - 1].ends_turn = true;
    /* Two, because the first pair may be where the watchdog was. */
    const int events[] = {open_perf_event(PERF_TYPE_RAW, ZEN_FLOPS, 0),
                          open_perf_event(PERF_TYPE_RAW, ZEN_FLOPS, 0)};
    CHECK_EQ(start_slots(session.device, slots, count), 0);
    for (int i = 0; i < 2; i++)
        CHECK_EQ(ioctl(events[i], PERF_EVENT_IOC_ENABLE, 0), 0);
    CHECK_EQ(request(session.device, PMUDIRECT_SUM, NULL), 0);
    CHECK_EQ(session.page->ticket, 0);
    for (unsigned upper = 1; upper < 6; upper += 2)
        upper_halves += x86_selector(session.device, upper) == ZEN_MERGE;
    CHECK_EQ(upper_halves, 2);
}
