/* A sampling event that the kernel has throttled keeps its counter, though that looks idle. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/guest/module_device.h"
#include "ctests/known_loop.h"

/* The script allows one sample in each of the kernel's ticks, which is far longer than this. */
#define SAMPLE_PERIOD 100000
#define TURNS 1000UL
#define MOST_LOOKS 100000

/* QEMU's Arm interrupts on time only for cycles. Intel has a fixed counter for instructions. */
#define FIXED_EVENT (IS_ARM ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS)
#define GENERAL_EVENT (IS_ARM ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_BRANCH_INSTRUCTIONS)

static int open_sampler(uint64_t config, int cpu, int leader)
{
    const struct perf_event_attr attributes = {.type = PERF_TYPE_HARDWARE,
                                               .size = sizeof attributes,
                                               .config = config,
                                               .sample_period = SAMPLE_PERIOD,
                                               .exclude_kernel = true,
                                               .exclude_hv = true};
    const int event = (int)syscall(SYS_perf_event_open, &attributes, cpu < 0 ? 0 : -1, cpu, leader,
                                   PERF_FLAG_FD_CLOEXEC);

    CHECK(event >= 0);
    return event;
}

static uint64_t count_of(int event)
{
    uint64_t count = 0;

    CHECK_EQ(read(event, &count, sizeof count), sizeof count);
    return count;
}

static void run_until(int event, bool counts)
{
    for (int looks = 0;; looks++) {
        const uint64_t before = count_of(event);

        known_loop(TURNS);
        if ((count_of(event) != before) == counts)
            return;
        CHECK(looks < MOST_LOOKS);
    }
}

/* Most of the tick is then left. */
static void run_until_newly_throttled(int event)
{
    run_until(event, false);
    run_until(event, true);
    run_until(event, false);
}

/* Asks for each counter in turn. The last that it gets stays loaded. */
static void check_count_survives_starts(const struct session *session, int event)
{
    const uint64_t throttled_at = count_of(event);

    for (uint64_t rest = info_of(session->device).counters; rest != 0; rest &= rest - 1) {
        const struct pmudirect_slot slot = slot_on((unsigned)__builtin_ctzll(rest));
        const int error = start_slots(session->device, &slot, 1);

        CHECK(error == 0 || error == EBUSY);
        CHECK_EQ(count_of(event), throttled_at);
    }
}

static void check_count_survives_restart(int event)
{
    const uint64_t throttled_at = count_of(event);

    run_until(event, true);
    run_until(event, false);
    CHECK_RANGE(count_of(event) - throttled_at, SAMPLE_PERIOD / 2, 3 * SAMPLE_PERIOD);
}

static void check_event_of_the_cpu(uint64_t config)
{
    const struct session session = open_session();
    const int event = open_sampler(config, 0, -1);

    run_until_newly_throttled(event);
    check_count_survives_starts(&session, event);
    check_count_survives_restart(event);
    close(event);
    start(&session);
    check_exact(&session);
}

TEST(an_event_on_a_general_counter_keeps_its_count)
{
    check_event_of_the_cpu(GENERAL_EVENT);
}

TEST(an_event_on_a_fixed_counter_keeps_its_count)
{
    check_event_of_the_cpu(FIXED_EVENT);
}

/* Linux 6.12's tick restarts only leaders, so another event shows when a tick begins. */
TEST(a_member_of_a_group_keeps_its_count)
{
    const struct session session = open_session();
    const int leader = open_perf_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, 0);
    const int member = open_sampler(GENERAL_EVENT, 0, leader);
    const int other = open_sampler(GENERAL_EVENT, 0, -1);

    run_until_newly_throttled(other);
    close(other);
    CHECK_EQ(ioctl(leader, PERF_EVENT_IOC_ENABLE, 0), 0);
    run_until(member, true);
    run_until(member, false);
    check_count_survives_starts(&session, member);
}

/* So the module does not look at the registers before the kernel has throttled the event. */
static void start_with_a_slow_timer(const struct session *session)
{
    const struct pmudirect_program program = {.slots = (uintptr_t)&session->slot,
                                              .slot_count = 1,
                                              .period_ns = PMUDIRECT_MAX_PERIOD_NS,
                                              .ticket = TICKET};

    CHECK_EQ(request(session->device, PMUDIRECT_START, &program), 0);
}

TEST(an_event_that_comes_in_mid_run_keeps_its_count)
{
    const struct session session = open_session();
    const int event = open_sampler(GENERAL_EVENT, 0, -1);

    run_until_newly_throttled(event);
    CHECK_EQ(ioctl(event, PERF_EVENT_IOC_DISABLE, 0), 0);
    start_with_a_slow_timer(&session);
    CHECK_EQ(ioctl(event, PERF_EVENT_IOC_ENABLE, 0), 0);
    run_until(event, false);
    check_count_survives_starts(&session, event);
    check_count_survives_restart(event);
}

/* No start is allowed beside it, but a running program could come to its counter in a turn. */
TEST(the_counter_of_an_event_of_the_thread_stays_busy)
{
    const int device = open_device();
    const int event = open_sampler(GENERAL_EVENT, -1, -1);

    run_until(event, false);
    run_until(event, true);
    const uint64_t busy = busy_counters(device);
    run_until(event, false);
    CHECK(busy != 0);
    CHECK_EQ(busy_counters(device), busy);
}
