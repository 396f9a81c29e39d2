/* Sessions while the machine changes under them. The suite names the cases that a guest can run. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/guest/module_device.h"
#include "ctests/guest/registers.h"
#include "ctests/known_loop.h"

#define TURNS 100000UL

struct spinner {
    unsigned long loops;
    bool is_to_end;
    pid_t child;
};

static volatile void *shared_page(void)
{
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    CHECK(page != MAP_FAILED);
    return page;
}

/* A child that must keep its program. Two emulated Arm CPUs count each other's instructions. */
static volatile struct spinner *spin_on(int cpu)
{
    volatile struct spinner *spinner = shared_page();
    const pid_t child = checked_fork();

    if (child != 0) {
        spinner->child = child;
        return spinner;
    }
    move_to(cpu);
    const struct session session = running_session();
    for (; !spinner->is_to_end; spinner->loops++) {
        CHECK_RANGE(count_of_loop(&session, TURNS), TURNS * INSTRUCTIONS_PER_TURN,
                    IS_ARM ? INT64_MAX : TURNS * INSTRUCTIONS_PER_TURN + 1000);
        CHECK_EQ(session.page->ticket, TICKET);
    }
    _exit(0);
}

static void await_loops(const volatile struct spinner *spinner)
{
    for (const unsigned long before = spinner->loops; spinner->loops < before + 2; usleep(100))
        CHECK_EQ(waitpid(spinner->child, NULL, WNOHANG), 0);
}

static void end_spinner(volatile struct spinner *spinner)
{
    await_loops(spinner);
    spinner->is_to_end = true;
    CHECK_EQ(status_of(spinner->child), 0);
}

TEST(a_session_goes_on_when_its_cpu_goes_offline)
{
    move_to(0);
    volatile struct spinner *spinner = spin_on(1);
    await_loops(spinner);
    CHECK(write_text(SECOND_CPU_ONLINE, "0"));
    end_spinner(spinner);

    const struct session session = running_session();
    CHECK(write_text(SECOND_CPU_ONLINE, "1"));
    move_to(1);
    /* Only the timer of that CPU adds up now. */
    for (const uint64_t before = session.page->counts[session.slot.position];
         session.page->counts[session.slot.position] < before + PERIOD_NS;)
        CHECK_EQ(session.page->ticket, TICKET);
}

/* The script sets pm_test, so the machine wakes by itself. */
TEST(sessions_survive_suspend)
{
    volatile struct spinner *spinner = spin_on(0);
    const struct session session = running_session();

    await_loops(spinner);
    CHECK(write_text("/sys/power/state", "mem"));
    end_spinner(spinner);
    /* This thread was not frozen, so it may have lost its counters, and is then told. */
    CHECK_EQ(request(session.device, PMUDIRECT_SUM, NULL), 0);
    if (session.page->ticket == 0)
        start(&session);
    check_exact(&session);
}

TEST(interrupt_bits_that_a_reset_left_are_cleared)
{
    const struct session session = open_session();

    CHECK(write_text("/sys/module/grant/parameters/interrupts", "0xffffffff"));
    CHECK_EQ(busy_counters(session.device), 0);
    start(&session);
    check_exact(&session);
}

/* The script has loaded grant.ko. */
TEST(loading_the_module_leaves_a_granted_pmu_running)
{
    const int file = open("/modules/pmudirect.ko", O_RDONLY | O_CLOEXEC);
    const unsigned long stopped = get_control();

    wait_until_unused();
    CHECK_EQ(syscall(SYS_delete_module, "pmudirect", 0), 0);
    put_control(stopped | 1);
    CHECK_EQ(syscall(SYS_finit_module, file, "", 0), 0);
    const unsigned long control = get_control();
    put_control(stopped);
    CHECK_EQ(control, stopped | 1);
}

#ifdef __aarch64__
#include <linux/kvm.h>
#include <pthread.h>

#define FLAG_WORD 16

/* It starts at address 0, and spins once it has set a flag. */
static const uint32_t guest_code[] = {
    0xd2800801, /* mov x1, #64 */
    0xb9000021, /* str w1, [x1] */
    0x14000000, /* b . */
};

struct host {
    volatile uint32_t *memory;
    struct session session;
};

static int create_vcpu(volatile uint32_t *memory)
{
    const struct kvm_userspace_memory_region region = {.memory_size = 4096,
                                                       .userspace_addr = (uintptr_t)memory};
    const int machine = ioctl(open("/dev/kvm", O_RDWR | O_CLOEXEC), KVM_CREATE_VM, 0);
    struct kvm_vcpu_init kind;

    memcpy((void *)memory, guest_code, sizeof guest_code);
    CHECK_EQ(ioctl(machine, KVM_SET_USER_MEMORY_REGION, &region), 0);
    const int vcpu = ioctl(machine, KVM_CREATE_VCPU, 0);
    CHECK_EQ(ioctl(machine, KVM_ARM_PREFERRED_TARGET, &kind), 0);
    CHECK_EQ(ioctl(vcpu, KVM_ARM_VCPU_INIT, &kind), 0);
    return vcpu;
}

static void ignore(int number)
{
    (void)number;
}

static void *run_vcpu_with_a_session(void *argument)
{
    struct host *host = argument;

    move_to(1);
    const int vcpu = create_vcpu(host->memory);
    /* The first run sleeps, which would end the program before the guest has begun. */
    CHECK_EQ(request(vcpu, KVM_RUN, NULL), EINTR);
    host->session = running_session();
    host->memory[FLAG_WORD + 1] = 1;
    CHECK_EQ(request(vcpu, KVM_RUN, NULL), EINTR);
    CHECK_EQ(request(host->session.device, PMUDIRECT_STOP, NULL), 0);
    CHECK_EQ(user_access(), 0);
    start(&host->session);
    CHECK(count_of_loop(&host->session, TURNS) >= TURNS * INSTRUCTIONS_PER_TURN);
    return NULL;
}

/* Its counters would count the guest, and nothing would see them wrap. */
TEST(a_thread_that_runs_a_vcpu_loses_its_program)
{
    const struct sigaction action = {.sa_handler = ignore};
    struct host host = {.memory = shared_page()};
    pthread_t thread;

    move_to(0);
    CHECK_EQ(sigaction(SIGUSR1, &action, NULL), 0);
    CHECK_EQ(pthread_create(&thread, NULL, run_vcpu_with_a_session, &host), 0);
    while (host.memory[FLAG_WORD] == 0)
        usleep(1000);
    CHECK_EQ(pthread_kill(thread, SIGUSR1), 0);
    while (host.memory[FLAG_WORD + 1] == 0)
        usleep(1000);
    usleep(5 * PERIOD_NS / 1000);
    CHECK_EQ(host.session.page->ticket, 0);
    CHECK_EQ(pthread_kill(thread, SIGUSR1), 0);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    move_to(1);
    CHECK_EQ(user_access(), 0);
    CHECK_EQ(busy_counters(host.session.device), 0);
}

TEST(a_session_shares_its_cpu_with_a_vcpu)
{
    volatile uint32_t *memory = shared_page();
    const struct session session = running_session();
    const pid_t child = checked_fork();

    if (child == 0)
        _exit(request(create_vcpu(memory), KVM_RUN, NULL));
    while (memory[FLAG_WORD] == 0) {
        CHECK_EQ(waitpid(child, NULL, WNOHANG), 0);
        usleep(1000);
    }
    for (int i = 0; i < 3; i++) {
        usleep(1000);
        check_exact(&session);
    }
    CHECK_EQ(kill(child, SIGKILL), 0);
    CHECK_EQ(status_of(child), SIGKILL);
    CHECK_EQ(request(session.device, PMUDIRECT_STOP, NULL), 0);
    CHECK_EQ(user_access(), 0);
}

#endif
