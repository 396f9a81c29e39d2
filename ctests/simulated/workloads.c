/* Plain programs for the simulator and Cachegrind to measure. Usage: workloads NAME [TIMES] */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ORDER 300
#define KEYS 400000
#define LINKS (1 << 21)
#define BLOCKED_ORDER 384
#define GRID 1024
#define THREADS 4
#define SWEEPS 8
#define STREAM (1 << 20)

#ifdef __aarch64__
#define LANES 2
#define FUSING
#define FUSE(sum, a, b) __asm__("fmla %0.2d, %1.2d, %2.2d" : "+w"(sum) : "w"(a), "w"(b))
#elif defined __AVX512F__
#define LANES 8
#define FUSING
#define FUSE(sum, a, b) __asm__("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b))
#else
#define LANES 4
#define FUSING __attribute__((target("avx2,fma")))
#define FUSE(sum, a, b) __asm__("vfmadd231pd %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b))
#endif

typedef double vector __attribute__((vector_size(8 * LANES)));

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

#define TILE_ROWS 4
#define TILE_VECTORS 3
#define PANELS (BLOCKED_ORDER / LANES / TILE_VECTORS)

/* As a BLAS does it: the operands are packed, and a tile of the product stays in registers. */
static FUSING void multiply_tile(double (*left)[TILE_ROWS], vector (*right)[TILE_VECTORS],
                                 vector (*product)[TILE_VECTORS])
{
    vector sums[TILE_ROWS][TILE_VECTORS] = {0};

    for (int k = 0; k < BLOCKED_ORDER; k++)
#pragma GCC unroll 4
        for (int row = 0; row < TILE_ROWS; row++) {
            const vector factor = left[k][row] - (vector){0};

#pragma GCC unroll 3
            for (int i = 0; i < TILE_VECTORS; i++)
                FUSE(sums[row][i], factor, right[k][i]);
        }
#pragma GCC unroll 12
    for (int i = 0; i < TILE_ROWS * TILE_VECTORS; i++)
        product[i / TILE_VECTORS][i % TILE_VECTORS] = sums[i / TILE_VECTORS][i % TILE_VECTORS];
}

static double dgemm(void)
{
    static double left[BLOCKED_ORDER / TILE_ROWS][BLOCKED_ORDER][TILE_ROWS];
    static vector right[PANELS][BLOCKED_ORDER][TILE_VECTORS],
        product[PANELS][BLOCKED_ORDER][TILE_VECTORS];

    for (int i = 0; i < BLOCKED_ORDER; i++)
        for (int k = 0; k < BLOCKED_ORDER; k++)
            left[i / TILE_ROWS][k][i % TILE_ROWS] =
                right[i / LANES / TILE_VECTORS][k][i / LANES % TILE_VECTORS][i % LANES] =
                    1.0 / (1 + i + k);
    for (int panel = 0; panel < PANELS; panel++)
        for (int row = 0; row < BLOCKED_ORDER; row += TILE_ROWS)
            multiply_tile(left[row / TILE_ROWS], right[panel], &product[panel][row]);
    return 1e6 * product[next_random() % PANELS][1][0][0];
}

/* STREAM's, on three arrays of the last level's size. */
static double triad(void)
{
    static _Alignas(64) double a[STREAM], b[STREAM], c[STREAM];

    for (int i = 0; i < STREAM; i++)
        b[i] = c[i] = i;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (int i = 0; i < STREAM; i++)
            a[i] = b[i] + sweep * c[i];
        /* Or the compiler would keep only the last sweep. */
        __asm__ volatile("" : : "r"(a) : "memory");
    }
    return a[next_random() % STREAM];
}

static double grids[2][GRID + 2][GRID + 2];
static pthread_barrier_t swept;

static void *sweep_band(void *first_row)
{
    const int first = *(const int *)first_row;

    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        double(*from)[GRID + 2] = grids[sweep % 2], (*to)[GRID + 2] = grids[1 - sweep % 2];

        for (int row = first; row < first + GRID / THREADS; row++)
            for (int i = 1; i <= GRID; i++)
                to[row][i] =
                    1 +
                    (from[row - 1][i] + from[row + 1][i] + from[row][i - 1] + from[row][i + 1]) / 4;
        pthread_barrier_wait(&swept);
    }
    return NULL;
}

/* Jacobi's method, on grids of twice the last level's size. */
static double stencil(void)
{
    pthread_t threads[THREADS];
    int first_rows[THREADS];

    pthread_barrier_init(&swept, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        first_rows[i] = 1 + i * GRID / THREADS;
        if (pthread_create(&threads[i], NULL, sweep_band, &first_rows[i]) != 0)
            abort();
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&swept);
    return grids[0][GRID / 2][GRID / 2];
}

/* A hundred passes over 1.5 MiB, which is no power of two. */
static double cycle(void)
{
    static _Alignas(64) volatile char lines[3 << 13][64];

    for (int pass = 0; pass < 100; pass++)
        for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
            (void)lines[i][0];
    return 0;
}

static double use_newer_vectors(void)
{
#ifdef __aarch64__
    __asm__ volatile(".inst 0x04a00000"); /* SVE: add z0.s, z0.s, z0.s */
#else
    __asm__ volatile(".byte 0xc4, 0xe2, 0x78, 0x49, 0xc0"); /* AMX: tilerelease */
#endif
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        double (*run)(void);
    } workloads[] = {{"multiply", multiply}, {"sort", sort},
                     {"chase", chase},       {"dgemm", dgemm},
                     {"triad", triad},       {"stencil", stencil},
                     {"cycle", cycle},       {"newer", use_newer_vectors}};

    for (size_t i = 0; i < sizeof workloads / sizeof *workloads && argc > 1; i++) {
        if (strcmp(argv[1], workloads[i].name) != 0)
            continue;
        for (long times = argc > 2 ? strtol(argv[2], NULL, 10) : 1; times > 0; times--)
            printf("%.0f\n", workloads[i].run());
        return 0;
    }
    fputs("Usage: workloads multiply|sort|chase|dgemm|triad|stencil|cycle|newer [TIMES]\n", stderr);
    return 2;
}
