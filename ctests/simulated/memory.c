/* The model of memory, on patterns whose traffic can be worked out. It expects the default caches.
 */
#include <pthread.h>
#include <stdint.h>

#include "ctests/support.h"

#define LINE 64L
#define MIB (1L << 20)
#define LARGE (16 * MIB)
#define THREADS 4
/* For the lines that PAPI's own calls touch. */
#define SLACK 500L

#define CHECK_LINES(value, lines) CHECK_RANGE(value, lines, (lines) + SLACK)
#define CHECK_BYTES(value, bytes) CHECK_RANGE(value, bytes, (bytes) + SLACK * LINE)

static _Alignas(4096) volatile int64_t area[3 * LARGE / sizeof(int64_t)];
static long long values[6];
static pthread_barrier_t barrier;

static volatile int64_t *at(long byte)
{
    return &area[byte / (long)sizeof *area];
}

static void read_lines(long size)
{
    for (long byte = 0; byte < size; byte += LINE)
        (void)*at(byte);
}

static void write_lines(long size)
{
    for (long byte = 0; byte < size; byte += LINE)
        *at(byte) = 1;
}

static int started(int set)
{
    CHECK_OK(PAPI_start(set));
    return set;
}

static int start_bytes(void)
{
    init_papi();
    return started(NEW_SET("L2_READ_BYTES", "L2_WRITE_BYTES", "L3_READ_BYTES", "L3_WRITE_BYTES",
                           "MEMORY_READ_BYTES", "MEMORY_WRITE_BYTES"));
}

TEST(a_triad_reads_24_bytes_an_element_and_writes_8)
{
    const int set = start_bytes();

    write_lines(3 * LARGE);
    CHECK_OK(PAPI_reset(set));
    for (long byte = 0; byte < LARGE; byte += 8)
        *at(byte) = *at(LARGE + byte) + 3 * *at(2 * LARGE + byte);
    CHECK_OK(PAPI_stop(set, values));
    for (int level = 0; level < 6; level += 2) {
        CHECK_BYTES(values[level], 3 * LARGE);
        CHECK_BYTES(values[level + 1], LARGE);
    }
}

TEST(updates_move_bytes_only_as_far_as_the_level_that_holds_them)
{
    const long size = MIB / 4;
    const int set = start_bytes();

    for (int pass = 0; pass < 10; pass++)
        for (long byte = 0; byte < size; byte += 8)
            __atomic_fetch_add(at(byte), 1, __ATOMIC_RELAXED);
    CHECK_OK(PAPI_stop(set, values));
    for (int i = 0; i < 6; i++)
        CHECK_BYTES(values[i], i < 2 ? 10 * size : size);
}

TEST(an_access_across_lines_moves_only_the_absent_one)
{
    typedef int64_t unaligned __attribute__((aligned(4), may_alias));
    const int set = start_bytes();

    for (long byte = LINE - 4; byte < MIB; byte += LINE)
        *(volatile unaligned *)((volatile char *)area + byte) = 1;
    CHECK_OK(PAPI_stop(set, values));
    for (int i = 0; i < 6; i++)
        CHECK_BYTES(values[i], MIB);
}

static void stream_lines(long size)
{
    for (long byte = 0; byte < size; byte += 16)
#ifdef __aarch64__
        __asm__ volatile("stnp d0, d1, [%0]" : : "r"(at(byte)) : "memory");
#else
        __asm__ volatile("movntps %%xmm0, (%0)" : : "r"(at(byte)) : "memory");
#endif
}

TEST(non_temporal_stores_read_nothing_and_leave_no_copy)
{
    const int set = start_bytes();

    read_lines(MIB);
    CHECK_OK(PAPI_reset(set));
    stream_lines(2 * MIB);
    CHECK_OK(PAPI_read(set, values));
    for (int i = 0; i < 6; i++)
        CHECK_BYTES(values[i], i == 5 ? 2 * MIB : 0);
    read_lines(MIB);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_BYTES(values[4], MIB);
}

#define FLUSHES 2000L
// NOLINTBEGIN(bugprone-macro-parentheses): asm takes a bare string
#define FLUSH(name, code)                                                                          \
    static void name(volatile int64_t *word)                                                       \
    {                                                                                              \
        __asm__ volatile(code : : "r"(word) : "memory");                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __aarch64__
FLUSH(evict, "dc civac, %0")
FLUSH(evict_unordered, "dc civac, %0")
FLUSH(clean, "dc cvac, %0")
#else
FLUSH(evict, "clflush (%0)")
FLUSH(evict_unordered, "clflushopt (%0)")
FLUSH(clean, "clwb (%0)")
#endif

/* The lines on either side stay, though Valgrind rounds the address down to 256 bytes. */
static void check_flush(void (*flush)(volatile int64_t *), long misses)
{
    init_papi();
    const int set = started(NEW_SET("PAPI_L1_DCM", "PAPI_L3_DCM", "MEMORY_WRITE_BYTES"));

    for (long turn = 0; turn < FLUSHES; turn++) {
        *at(LINE) = *at(0) + *at(2 * LINE);
        flush(at(LINE + 8));
    }
    CHECK_OK(PAPI_stop(set, values));
    CHECK_LINES(values[0], misses);
    CHECK_LINES(values[1], misses);
    CHECK_BYTES(values[2], FLUSHES * LINE);
}

TEST(a_flushed_line_misses_every_level)
{
    check_flush(evict, FLUSHES);
}

TEST(so_it_does_after_the_unordered_flush)
{
    check_flush(evict_unordered, FLUSHES);
}

TEST(a_cleaned_line_stays_and_is_written_back_each_time)
{
    check_flush(clean, 0);
}

/* Gives the cycles. An odd step reaches every line once. */
static long long walk(int set, long step, long prefetched)
{
    const long lines = LARGE / LINE;

    CHECK_OK(PAPI_reset(set));
    for (long i = 0; i < lines; i++)
        (void)*at((i * step & (lines - 1)) * LINE);
    CHECK_OK(PAPI_read(set, values));
    CHECK_LINES(values[1], lines);
    CHECK_RANGE(values[2], prefetched - SLACK, prefetched + SLACK);

    const long long cycles = values[0];
    for (long byte = LARGE; byte < 2 * LARGE; byte += LINE)
        (void)*at(byte);
    return cycles;
}

TEST(streams_miss_as_often_as_leaps_but_cost_less)
{
    init_papi();
    const int set = started(NEW_SET("PAPI_TOT_CYC", "PAPI_L3_DCM", "L3_PREFETCHED_MISSES"));
    const long long up = walk(set, 1, LARGE / LINE), down = walk(set, -1, LARGE / LINE);
    const long long leaps = walk(set, 100003, 0);

    CHECK_RANGE(leaps, 4 * up, 7 * up);
    CHECK_RANGE(leaps, 4 * down, 7 * down);
}

struct player {
    pthread_t thread;
    int number;
    void (*play)(int number);
    long long misses[2];
};

static void *count_player(void *argument)
{
    struct player *player = argument;
    const int set = started(NEW_SET("PAPI_L3_DCM", "COHERENCE_MISSES"));

    pthread_barrier_wait(&barrier);
    player->play(player->number);
    pthread_barrier_wait(&barrier);
    CHECK_OK(PAPI_stop(set, player->misses));
    return NULL;
}

/* Leaves all threads' L3 misses and coherence misses in `values`. */
static void run_threads(void (*play)(int))
{
    struct player players[THREADS];

    init_papi();
    CHECK_OK(PAPI_thread_init(pthread_self));
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        players[i] = (struct player){.number = i, .play = play};
        if (i > 0)
            CHECK_EQ(pthread_create(&players[i].thread, NULL, count_player, &players[i]), 0);
    }
    count_player(&players[0]);
    for (int i = 0; i < THREADS; i++) {
        if (i > 0)
            pthread_join(players[i].thread, NULL);
        values[0] += players[i].misses[0];
        values[1] += players[i].misses[1];
    }
}

static void read_table(int number)
{
    (void)number;
    read_lines(4 * MIB);
}

TEST(four_readers_of_a_table_miss_the_l3_once_a_line)
{
    run_threads(read_table);
    CHECK_RANGE(values[0], 4 * MIB / LINE, 4 * MIB / LINE + THREADS * SLACK);
    CHECK_LINES(values[1], 0);
}

#define ROUNDS 5
#define SHARED_SIZE (MIB / 8)

static void read_what_another_flushes(int number)
{
    for (int round = 0; round < ROUNDS; round++) {
        if (number == 1)
            read_lines(SHARED_SIZE);
        pthread_barrier_wait(&barrier);
        for (long byte = 0; number == 0 && byte < SHARED_SIZE; byte += LINE)
            evict(at(byte));
        pthread_barrier_wait(&barrier);
    }
}

TEST(a_flush_reaches_the_caches_of_other_threads)
{
    run_threads(read_what_another_flushes);
    CHECK_RANGE(values[0] - ROUNDS * SHARED_SIZE / LINE, 0, THREADS * SLACK);
    CHECK_LINES(values[1], 0);
}

static void write_in_turn(int number, long offset)
{
    for (int turn = 0; turn < ROUNDS * THREADS; turn++) {
        for (long byte = 0; turn % THREADS == number && byte < SHARED_SIZE; byte += LINE)
            *at(byte + offset) += 1;
        pthread_barrier_wait(&barrier);
    }
}

static void write_own_words(int number)
{
    write_in_turn(number, 8L * number);
}

static void write_own_lines(int number)
{
    write_in_turn(number, SHARED_SIZE * number);
}

TEST(false_sharing_misses_at_every_turn)
{
    run_threads(write_own_words);
    CHECK_LINES(values[1], (ROUNDS - 1L) * THREADS * SHARED_SIZE / LINE);
}

TEST(lines_of_their_own_do_not)
{
    run_threads(write_own_lines);
    CHECK_LINES(values[1], 0);
}

/* Few enough to stay dirty in the writer's L1, unless a reader cleans them. */
#define BROADCAST_SIZE (MIB / 64)

static void broadcast(int number)
{
    for (int round = 0; round < ROUNDS; round++) {
        if (number == 0)
            write_lines(BROADCAST_SIZE);
        pthread_barrier_wait(&barrier);
        read_lines(BROADCAST_SIZE);
        pthread_barrier_wait(&barrier);
    }
}

TEST(a_write_invalidates_every_reader)
{
    run_threads(broadcast);
    CHECK_LINES(values[1], (ROUNDS - 1L) * (THREADS - 1) * BROADCAST_SIZE / LINE);
}
