/* A plain PAPI program, linked against the distribution's own libpapi. It succeeds if a million
 * more turns of a loop give exactly 2,000,000 more instructions, and some more cycles.
 * Usage: exact [--one-counter] [--busy]. The first leaves the cycles out. The second then counts a
 * long region beside a busy process, which also keeps moving this one if there are two CPUs. */
#define _GNU_SOURCE
#include <limits.h>
#include <papi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define FEW 1000L
#define MILLION 1000000L
#define ROUNDS 5
#define PAUSE_US 10000
#define LONG_REGION (20 * MILLION)

static inline __attribute__((always_inline)) void two_instructions_a_turn(unsigned long turns)
{
#if defined(__aarch64__) || defined(__arm__)
    __asm__ volatile("1: subs %0, %0, #1\n bne 1b" : "+r"(turns) : : "cc", "memory");
#else
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(turns) : : "cc", "memory");
#endif
}

/* The least of a few rounds, since direct counts take in any other task that runs meanwhile, and on
 * a chip with no privilege filter the kernel's tick too. */
static __attribute__((noinline)) int count(int set, unsigned long turns, int rounds,
                                           long long least[2])
{
    /* Without a pause these rounds could make a hot loop, whose calls count fewer instructions. */
    usleep(PAUSE_US);
    least[0] = least[1] = LLONG_MAX;
    for (int round = 0; round < rounds; round++) {
        long long values[2] = {0, 0};
        int result = PAPI_start(set);

        two_instructions_a_turn(turns);
        if (result != PAPI_OK || (result = PAPI_stop(set, values)) != PAPI_OK)
            return result;
        for (int i = 0; i < 2; i++)
            least[i] = values[i] < least[i] ? values[i] : least[i];
    }
    return PAPI_OK;
}

static _Noreturn void be_busy(void)
{
    const long cpus = sysconf(_SC_NPROCESSORS_ONLN);

    for (long cpu = 0;; cpu = (cpu + 1) % cpus) {
        cpu_set_t only;

        CPU_ZERO(&only);
        CPU_SET(cpu, &only);
        sched_setaffinity(getppid(), sizeof only, &only);
        two_instructions_a_turn(MILLION / 2);
    }
}

/* With no privilege filter, the thread's own time in the kernel counts too. */
static int is_exact_beside_busy_process(int set, long long few)
{
    const int counts_kernel = PAPI_get_component_info(0)->default_domain & PAPI_DOM_KERNEL;
    const pid_t neighbour = fork();
    struct rusage before, after;
    long long counts[2];

    if (neighbour == 0)
        be_busy();
    getrusage(RUSAGE_SELF, &before);
    const int result = count(set, FEW + LONG_REGION, 1, counts);
    getrusage(RUSAGE_SELF, &after);
    kill(neighbour, SIGKILL);
    waitpid(neighbour, NULL, 0);

    const long long extra = counts[0] - few - 2 * LONG_REGION;
    const long switches = after.ru_nivcsw - before.ru_nivcsw;
    printf("beside a busy process: %s, %lld instructions too many, preempted %ld times\n",
           PAPI_strerror(result), extra, switches);
    return result == PAPI_OK && switches > 2 && extra >= 0 &&
           extra <= (counts_kernel ? LONG_REGION / 50 : 0);
}

static int has_option(char **words, const char *option)
{
    while (*words != NULL && strcmp(*words, option) != 0)
        words++;
    return *words != NULL;
}

int main(int argc, char **argv)
{
    const int with_cycles = argc < 2 || !has_option(argv, "--one-counter");
    int set = PAPI_NULL, result;
    long long fewer[2], more[2];

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    if ((result = PAPI_create_eventset(&set)) != PAPI_OK ||
        (result = PAPI_add_event(set, PAPI_TOT_INS)) != PAPI_OK ||
        (with_cycles && (result = PAPI_add_event(set, PAPI_TOT_CYC)) != PAPI_OK) ||
        (result = count(set, FEW, ROUNDS, fewer)) != PAPI_OK ||
        (result = count(set, FEW + MILLION, ROUNDS, more)) != PAPI_OK) {
        printf("refused: %s\n", PAPI_strerror(result));
        return 1;
    }
    printf("a million more turns: %lld more instructions, %lld more cycles\n", more[0] - fewer[0],
           more[1] - fewer[1]);
    return more[0] - fewer[0] != 2 * MILLION || (with_cycles && more[1] <= fewer[1]) ||
           (has_option(argv, "--busy") && !is_exact_beside_busy_process(set, fewer[0]));
}
