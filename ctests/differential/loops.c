/* Loops that compilers vectorise, with masks, gathers, scatters and remainders. It has no C
 * library. */
#include <stdint.h>
#include <unistd.h>

#include "ctests/differential/random.h"

#define SIZE 203
#define KERNEL static __attribute__((noinline))

_Noreturn void start(void);

static double x[SIZE], y[SIZE];
static float narrow[SIZE];
static int order[SIZE];
static uint8_t bytes[SIZE];
static volatile double result;

KERNEL void update_some(int size)
{
    for (int i = 0; i < size; i++)
        if (x[i] > 50)
            y[i] = y[i] * x[i] + __builtin_sqrt(x[i]);
}

KERNEL void gather_and_scatter(int size)
{
    for (int i = 0; i < size; i++)
        narrow[i] = (float)y[order[i]] / 3;
#pragma GCC ivdep
    for (int i = 0; i < size; i++)
        x[order[i]] = bytes[i];
}

KERNEL void saturate(int size)
{
    for (int i = 0; i < size; i++)
        bytes[i] = bytes[i] + order[i] > UINT8_MAX ? UINT8_MAX : bytes[i] + order[i];
}

/* Its branches depend on what the others computed. */
KERNEL double search(int size)
{
    double sum = 0;

    for (int i = 0; i < size && sum < 1e4; i++)
        sum += narrow[i] * y[i];
    return sum;
}

#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void start(void)
{
    uint64_t seed = 1;

    for (int i = 0; i < SIZE; i++) {
        x[i] = random_below(&seed, 100);
        order[i] = i * 5 % SIZE;
    }
    for (int size = SIZE; size > 0; size -= 37) {
        update_some(size);
        gather_and_scatter(size);
        saturate(size);
        result = search(size);
    }
    _exit(0);
}
