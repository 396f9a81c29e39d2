/* Plain programs for the simulator and Cachegrind to measure. Usage: workloads NAME [TIMES] */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ORDER 300
#define KEYS 400000
#define LINKS (1 << 21)

static uint32_t next_random(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

static double multiply(void)
{
    static double left[ORDER][ORDER], right[ORDER][ORDER], product[ORDER][ORDER];

    for (int i = 0; i < ORDER * ORDER; i++)
        left[i / ORDER][i % ORDER] = right[i / ORDER][i % ORDER] = i % 7;
    for (int row = 0; row < ORDER; row++)
        for (int column = 0; column < ORDER; column++)
            for (int k = 0; k < ORDER; k++)
                product[row][column] += left[row][k] * right[k][column];
    return product[next_random() % ORDER][1];
}

static int compare(const void *one, const void *other)
{
    const uint32_t a = *(const uint32_t *)one, b = *(const uint32_t *)other;

    return (a > b) - (a < b);
}

static double sort(void)
{
    static uint32_t keys[KEYS];

    for (int i = 0; i < KEYS; i++)
        keys[i] = next_random();
    qsort(keys, KEYS, sizeof *keys, compare);
    const uint32_t median = keys[KEYS / 2];
    return median;
}

/* One random cycle through twice the last level's size. */
static double chase(void)
{
    static uint64_t links[LINKS];
    uint64_t at = 0;

    for (uint32_t i = 1; i < LINKS; i++) {
        const uint32_t other = next_random() % i;

        links[i] = links[other];
        links[other] = i;
    }
    for (int step = 0; step < LINKS / 2; step++)
        at = links[at];
    return (double)at;
}

static double use_newer_vectors(void)
{
#ifdef __aarch64__
    __asm__ volatile(".inst 0x04a00000"); /* SVE: add z0.s, z0.s, z0.s */
#else
    __asm__ volatile(".byte 0x62, 0xf1, 0xfd, 0x48, 0x58, 0xc0"); /* vaddpd %zmm0, %zmm0, %zmm0 */
#endif
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*run)(void);
    } workloads[] = {
        {"multiply", multiply}, {"sort", sort}, {"chase", chase}, {"newer", use_newer_vectors}};

    for (size_t i = 0; i < sizeof workloads / sizeof *workloads && argc > 1; i++) {
        if (strcmp(argv[1], workloads[i].name) != 0)
            continue;
        for (long times = argc > 2 ? strtol(argv[2], NULL, 10) : 1; times > 0; times--)
            printf("%.0f\n", workloads[i].run());
        return 0;
    }
    fputs("Usage: workloads multiply|sort|chase|newer [TIMES]\n", stderr);
    return 2;
}
