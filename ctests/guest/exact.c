/* A plain PAPI program, linked against the distribution's own libpapi. It succeeds if a million
 * more turns of a loop give exactly 2,000,000 more instructions, and some more cycles.
 * Usage: exact [--one-counter], which leaves the cycles out. */
#include <limits.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FEW 1000L
#define MILLION 1000000L
#define ROUNDS 5
#define PAUSE_US 10000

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
static __attribute__((noinline)) int count(int set, unsigned long turns, long long least[2])
{
    /* Without a pause these rounds could make a hot loop, whose calls count fewer instructions. */
    usleep(PAUSE_US);
    least[0] = least[1] = LLONG_MAX;
    for (int round = 0; round < ROUNDS; round++) {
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

int main(int argc, char **argv)
{
    const int with_cycles = argc < 2 || strcmp(argv[1], "--one-counter") != 0;
    int set = PAPI_NULL, result;
    long long fewer[2], more[2];

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    if ((result = PAPI_create_eventset(&set)) != PAPI_OK ||
        (result = PAPI_add_event(set, PAPI_TOT_INS)) != PAPI_OK ||
        (with_cycles && (result = PAPI_add_event(set, PAPI_TOT_CYC)) != PAPI_OK) ||
        (result = count(set, FEW, fewer)) != PAPI_OK ||
        (result = count(set, FEW + MILLION, more)) != PAPI_OK) {
        printf("refused: %s\n", PAPI_strerror(result));
        return 1;
    }
    printf("a million more turns: %lld more instructions, %lld more cycles\n", more[0] - fewer[0],
           more[1] - fewer[1]);
    return more[0] - fewer[0] != 2 * MILLION || (with_cycles && more[1] <= fewer[1]);
}
