/* What the lease tests share. They need a guest with perf's driver, the module, and grant.ko with
 * its access off. */
#ifndef PMUD_CTESTS_GUEST_LEASE_H
#define PMUD_CTESTS_GUEST_LEASE_H

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/guest/registers.h"

#define DEVICE "/dev/pmudirect"
#define FULL_ACCESS 1
#define PMCR_ENABLE 1UL
#define KERNEL_ONLY 0x40000000
#define INST_RETIRED 0x08

#define TURNS 100000
#define LOOP_INSTRUCTIONS (3LL * TURNS)
#define CHECK_LOOPS(count, loops)                                                                  \
    CHECK_RANGE(count, (loops)*LOOP_INSTRUCTIONS, (loops)*LOOP_INSTRUCTIONS + 30000)

/* Lets a test see the registers with no lease, which would change them. */
static inline void set_access_without_lease(bool granted)
{
    write_file("/sys/module/grant/parameters/access", granted ? "1" : "0");
}

static inline struct pmu_state state_without_lease(void)
{
    set_access_without_lease(true);
    const struct pmu_state state = pmu_state();
    set_access_without_lease(false);
    return state;
}

static inline void check_closed_and_as_before(const struct pmu_state *before)
{
    CHECK_EQ(get_user_access(), 0);
    set_access_without_lease(true);
    CHECK_EQ(get_enabled(), 0);
    check_pmu_state(before);
    set_access_without_lease(false);
}

static inline int open_perf_instructions(pid_t task, int cpu, uint64_t format)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_RAW,
                                   .size = sizeof attr,
                                   .config = INST_RETIRED,
                                   .config1 = format,
                                   .exclude_kernel = 1};
    const int event = (int)syscall(SYS_perf_event_open, &attr, task, cpu, -1, 0);

    CHECK(event >= 0);
    return event;
}

/* Gives the child once it has run `prepare`. It waits to be killed. */
static inline pid_t start_child(void (*prepare)(void))
{
    int ready[2];
    char byte = 0;

    CHECK_EQ(pipe(ready), 0);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        prepare();
        CHECK_EQ(write(ready[1], &byte, 1), 1);
        for (;;)
            pause();
    }
    close(ready[1]);
    CHECK_EQ(read(ready[0], &byte, 1), 1);
    close(ready[0]);
    return child;
}

static inline void kill_child(pid_t child)
{
    CHECK_EQ(kill(child, SIGKILL), 0);
    CHECK_EQ(waitpid(child, NULL, 0), child);
}

static inline int try_lease(void)
{
    const int file = open(DEVICE, O_RDWR | O_CLOEXEC);

    return file >= 0 ? file : -errno;
}

static inline int take_lease(void)
{
    const int lease = try_lease();

    CHECK_RANGE(lease, 0, INT32_MAX);
    CHECK_EQ(get_user_access(), FULL_ACCESS);
    return lease;
}

static inline unsigned top_counter(void)
{
    return event_counters() - 1;
}

static inline void run_top_counter(void)
{
    put_selection(top_counter());
    put_selected_type(KERNEL_ONLY | INST_RETIRED);
    put_enabled(1UL << top_counter());
    put_control(get_control() | PMCR_ENABLE);
}

static inline void init_verbosely(void)
{
    capture_stderr(true);
    init_papi_for_cpu();
}

static inline int start_on_route(const char *event, const char *route)
{
    const int set = NEW_SET(event);

    captured();
    CHECK_OK(PAPI_start(set));
    CHECK_STR_HAS(captured(), route);
    return set;
}

static inline int copies_of_the_lease(void)
{
    const int folder = open("/proc/self/fd", O_RDONLY | O_CLOEXEC);
    int copies = 0;

    for (int file = 0; file < 64; file++) {
        char name[16], target[sizeof DEVICE + 1] = "";

        snprintf(name, sizeof name, "%d", file);
        copies += readlinkat(folder, name, target, sizeof DEVICE) > 0 && !strcmp(target, DEVICE);
    }
    close(folder);
    return copies;
}

#endif
