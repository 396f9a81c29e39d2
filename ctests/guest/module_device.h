/* Speaks to /dev/pmudirect with no library between. Each function fails the test if it must. */
#ifndef PMUD_CTESTS_GUEST_MODULE_DEVICE_H
#define PMUD_CTESTS_GUEST_MODULE_DEVICE_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "ctests/harness.h"
#include "src/routes/module/interface.h"

#define DEVICE "/dev/pmudirect"
#define SECOND_CPU_ONLINE "/sys/devices/system/cpu/cpu1/online"
#define BIT(number) (UINT64_C(1) << (number))
#define TICKET 7
#define PERIOD_NS 1000000
#define ZEN_MERGE (UINT64_C(0xf000000ff) | BIT(22))

#if defined(__aarch64__) || defined(__arm__)
#define IS_ARM true
#define USER_INSTRUCTIONS (0x08 | BIT(31))
#define GENERAL_COUNTERS (BIT(PMUDIRECT_ARM_CYCLE_COUNTER) - 1)
#else
#define IS_ARM false
#define USER_INSTRUCTIONS (0xc0 | BIT(16) | BIT(22))
#define GENERAL_COUNTERS (BIT(PMUDIRECT_FIRST_FIXED_COUNTER) - 1)
#endif

struct session {
    int device;
    volatile struct pmudirect_page *page;
    struct pmudirect_slot slot; /* user-mode instructions, on the last general counter */
};

int open_device(void);
/* These two give 0 or errno. */
int request(int device, unsigned long code, const volatile void *argument);
int start_slots(int device, const struct pmudirect_slot *slots, unsigned count);
struct pmudirect_info info_of(int device);
bool is_zen(int device);
unsigned last_general_counter(int device);
uint64_t busy_counters(int device);
/* MAP_FAILED if it is refused. */
void *map_page(int device);
/* User-mode instructions, or whatever the counter is fixed to. Its number is its position. */
struct pmudirect_slot slot_on(unsigned counter);

struct session open_session(void);
void start(const struct session *session);
struct session running_session(void);
uint64_t count_of_loop(const struct session *session, unsigned long turns);
void check_exact(const struct session *session);

/* Arm's PMUSERENR, and 0 on x86. */
unsigned long user_access(void);
/* A disabled event that counts user mode, or -1. With a CPU of -1 it counts this thread. */
int open_perf_event(uint32_t type, uint64_t config, int cpu);
/* Returns once no session and no descriptor holds the module. */
void wait_until_unused(void);

void move_to(int cpu);
bool write_text(const char *path, const char *text);
pid_t checked_fork(void);
int status_of(pid_t child);

#endif
