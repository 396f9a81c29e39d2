/* PAPI's calls on the sim route, and what it refuses. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include "ctests/support.h"

#define TURNS 100000
#define LOOP ((long long)INSTRUCTIONS_PER_TURN * TURNS)
/* The calls around a loop, with the binding of their symbols. */
#define AROUND 5000LL
#define CHECK_LOOPS(value, loops) CHECK_RANGE(value, (loops)*LOOP, (loops)*LOOP + AROUND)

extern char __start_sampled[], __stop_sampled[];

static __attribute__((section("sampled"), noinline)) void spin(unsigned long loops)
{
    known_loop(loops * TURNS);
}

static void measure(int set, unsigned long loops, long long *values)
{
    CHECK_OK(PAPI_start(set));
    spin(loops);
    CHECK_OK(PAPI_stop(set, values));
}

static void check_label(const char *text)
{
    CHECK(strcasestr(text, "simulated") != NULL);
}

TEST(all_that_is_listed_counts_and_says_that_it_is_simulated)
{
    PAPI_event_info_t info;
    long long value;
    int presets = 0, code = PAPI_PRESET_MASK;

    init_papi();
    for (PAPI_enum_event(&code, PAPI_ENUM_FIRST);; presets++) {
        CHECK_OK(PAPI_get_event_info(code, &info));
        check_label(info.note);
        const bool is_modelled = strstr(info.symbol, "_L1_") || strstr(info.symbol, "_TLB_") ||
                                 strstr(info.symbol, "_CYC") || strstr(info.symbol, "_MSP");
        CHECK(!is_modelled || strstr(info.note, "modelled") != NULL);
        const int set = NEW_SET(info.symbol);
        measure(set, 1, &value);
        CHECK(value >= 0);
        free_set(set);
        if (PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL) != PAPI_OK)
            break;
    }
    CHECK(presets > 70);
    for (int step = PAPI_ENUM_FIRST, native = PAPI_NATIVE_MASK;
         PAPI_enum_cmp_event(&native, step, 0) == PAPI_OK; step = PAPI_ENUM_EVENTS) {
        CHECK_OK(PAPI_get_event_info(native, &info));
        if (strncmp(info.symbol, "perf::", strlen("perf::")) != 0)
            check_label(info.long_descr);
    }
}

TEST(software_events_share_a_set)
{
    long long values[2];

    init_papi();
    const int set = NEW_SET(CLOCK, "PAPI_TOT_INS");
    measure(set, 1, values);
    CHECK(values[0] > 0);
    CHECK_LOOPS(values[1], 1);
}

static void *count_in_thread(void *loops)
{
    long long value;

    measure(NEW_SET("PAPI_TOT_INS"), (uintptr_t)loops, &value);
    CHECK_LOOPS(value, (long long)(uintptr_t)loops);
    return NULL;
}

TEST(each_thread_counts_its_own)
{
    pthread_t threads[4];

    init_papi_for_threads();
    for (uintptr_t i = 0; i < 4; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, count_in_thread, (void *)(10 + i)), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void count_anew(void)
{
    long long value;

    init_papi();
    measure(NEW_SET("PAPI_TOT_INS"), 3, &value);
    CHECK_LOOPS(value, 3);
}

static int parents_set;

static void use_the_parents_set(void)
{
    long long value;

    CHECK_EQ(PAPI_read(parents_set, &value), PAPI_ECLOST);
    CHECK_OK(PAPI_reset(parents_set));
    spin(2);
    CHECK_OK(PAPI_read(parents_set, &value));
    CHECK_LOOPS(value, 2);
}

TEST(a_forked_child_counts_apart)
{
    long long value;

    init_papi();
    parents_set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_start(parents_set));
    CHECK_EQ(status_of_child(count_anew), 0);
    CHECK_EQ(status_of_child(use_the_parents_set), 0);
    spin(1);
    CHECK_OK(PAPI_stop(parents_set, &value));
    CHECK_RANGE(value, LOOP, LOOP + 4 * AROUND);
}

TEST(a_multiplexed_set_is_exact)
{
    long long values[3];

    init_papi();
    CHECK_OK(PAPI_multiplex_init());
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_BR_TKN", CLOCK);
    CHECK_OK(PAPI_set_multiplex(set));
    measure(set, 1, values);
    CHECK_LOOPS(values[0], 1);
    CHECK_RANGE(values[1], TURNS, TURNS + AROUND);
    CHECK(values[2] > 0);
}

static int overflows[2], overflows_inside;

static void note_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)context;
    overflows[vector >> 1]++;
    overflows_inside += (char *)address >= __start_sampled && (char *)address < __stop_sampled;
}

TEST(overflows_come_at_each_threshold_with_their_address)
{
    long long values[2];

    init_papi();
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_BR_TKN");
    CHECK_OK(PAPI_overflow(set, PAPI_TOT_INS, LOOP - 1000, 0, note_overflow));
    CHECK_OK(PAPI_overflow(set, PAPI_BR_TKN, 4 * TURNS - 1000, 0, note_overflow));
    measure(set, 20, values);
    spin(2);
    CHECK_EQ(overflows[0], 20);
    CHECK_EQ(overflows[1], 5);
    CHECK_EQ(overflows_inside, 25);
}

TEST(misses_and_the_next_levels_accesses_overflow_each_at_its_own_threshold)
{
    enum {
        LINES = 20500,
        LINE = 64
    };
    static volatile char untouched[LINES][LINE];
    long long values[2];

    init_papi();
    const int set = NEW_SET("PAPI_L1_DCM", "PAPI_L2_DCA");
    CHECK_OK(PAPI_overflow(set, PAPI_L1_DCM, 4000, 0, note_overflow));
    CHECK_OK(PAPI_overflow(set, PAPI_L2_DCA, 7500, 0, note_overflow));
    CHECK_OK(PAPI_start(set));
    for (unsigned line = 0; line < LINES; line++)
        untouched[line][0]++;
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[0], values[1]);
    CHECK_EQ(overflows[0], 5);
    CHECK_EQ(overflows[1], 2);
}

TEST(profil_puts_its_samples_in_the_loop)
{
    unsigned short buckets[64] = {0};
    long long value;
    int samples = 0;

    init_papi();
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK_OK(PAPI_profil(buckets, sizeof buckets, __start_sampled, 65536, set, PAPI_TOT_INS,
                         LOOP - 1000, PAPI_PROFIL_POSIX));
    measure(set, 10, &value);
    for (int i = 0; i < 64; i++)
        samples += buckets[i];
    CHECK_EQ(samples, 10);
}

#define LINE 64

static void sweep(const volatile char *memory, size_t size)
{
    for (size_t at = 0; at < size; at += LINE)
        (void)memory[at];
}

/* A second sweep misses each line in the levels that it does not fit, and none in the others. */
TEST(the_default_machine_has_its_documented_sizes)
{
    static const size_t sizes[] = {16 << 10, 64 << 10, 1 << 20, 16 << 20};
    const char *memory = mmap(NULL, sizes[3], PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long long values[4];

    init_papi();
    const int set = NEW_SET("PAPI_L1_LDM", "PAPI_L2_LDM", "PAPI_L3_LDM", "PAPI_TLB_DM");
    measure(set, 1, values);
    for (int beyond = 0; beyond < 4; beyond++) {
        const long long lines = (long long)sizes[beyond] / LINE;

        sweep(memory, sizes[beyond]);
        CHECK_OK(PAPI_start(set));
        sweep(memory, sizes[beyond]);
        CHECK_OK(PAPI_stop(set, values));
        for (int level = 0; level < 3; level++)
            CHECK_RANGE(values[level] - (level < beyond ? lines : 0), 0, 100);
        CHECK_RANGE(values[3] - (beyond >= 2 ? lines * LINE / 4096 : 0), 0, 30);
    }
}

TEST(cycles_follow_their_formula)
{
    long long v[8];

    init_papi();
    const int set =
        NEW_SET("PAPI_TOT_CYC", "PAPI_TOT_INS", "PAPI_BR_MSP", "PAPI_L1_TCM", "PAPI_L2_TCM",
                "PAPI_L3_TCM", "L2_PREFETCHED_MISSES", "L3_PREFETCHED_MISSES");
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_stop(set, v));
    CHECK(v[5] >= 100);
    CHECK_EQ(v[0], v[1] + 15 * v[2] + 10 * v[3] + 30 * (v[4] - v[6]) + 150 * (v[5] - v[7]) +
                       3 * v[6] + 15 * v[7]);
}

TEST(only_a_random_branch_is_often_mispredicted)
{
    uint64_t state = 1;
    long long value;

    init_papi();
    const int set = NEW_SET("PAPI_BR_MSP");
    measure(set, 1, &value);
    CHECK_RANGE(value, 1, 500);
    CHECK_OK(PAPI_start(set));
    for (int turn = 0; turn < TURNS; turn++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        if (state >> 63)
            __asm__ volatile("nop");
    }
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_RANGE(value, TURNS * 45 / 100, TURNS * 55 / 100);
}

static long long count_sweep(const char *event, char *memory, size_t size)
{
    const int set = NEW_SET(event);
    long long value;

    CHECK_OK(PAPI_start(set));
    sweep(memory, size);
    CHECK_OK(PAPI_stop(set, &value));
    free_set(set);
    return value;
}

/* Had the model kept running, or kept its lines, the last sweep would find them cached. */
TEST(a_set_without_cache_events_stops_the_cache_model_and_empties_it)
{
    static char memory[100 * LINE];

    init_papi();
    CHECK_RANGE(count_sweep("PAPI_L3_LDM", memory, sizeof memory), 98, 200);
    count_sweep("PAPI_TOT_INS", memory, sizeof memory);
    CHECK_RANGE(count_sweep("PAPI_L3_LDM", memory, sizeof memory), 98, 200);
}

static volatile char *guarded;

static void allow_writes(int number)
{
    (void)number;
    mprotect((void *)guarded, 1, PROT_READ | PROT_WRITE);
}

/* As a garbage collector does. The empty asm keeps each addition, on its side of the store. */
TEST(a_fault_that_the_program_handles_spoils_neither_counts_nor_registers)
{
    double sum = 0;
    long steps = 0;
    long long value;

    init_papi();
    guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = allow_writes}, NULL);
    const int set = NEW_SET("PAPI_DP_OPS");
    CHECK_OK(PAPI_start(set));
    for (int turn = 0; turn < 100; turn++) {
        mprotect((void *)guarded, 1, PROT_NONE);
        sum += 1, steps++;
        __asm__ volatile("" : "+m"(sum), "+r"(steps) : : "memory");
        *guarded = 1;
        __asm__ volatile("" : "+r"(steps) : : "memory");
        steps++;
        __asm__ volatile("" : "+r"(steps));
    }
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_EQ(value, 100);
    CHECK_EQ(steps, 200);
}

static void *meet(void *barrier)
{
    pthread_barrier_wait(barrier);
    return NULL;
}

TEST(more_threads_run_than_valgrind_allows_by_default)
{
    static pthread_t threads[600];
    pthread_barrier_t barrier;
    pthread_attr_t small;

    pthread_barrier_init(&barrier, NULL, 600);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    for (int i = 0; i < 600; i++)
        CHECK_EQ(pthread_create(&threads[i], &small, meet, &barrier), 0);
    for (int i = 0; i < 600; i++)
        CHECK_EQ(pthread_join(threads[i], NULL), 0);
}

TEST(what_cannot_work_is_refused_with_its_reason)
{
    long long value;

    capture_stderr(true);
    init_papi();
    CHECK_STR_HAS(captured(), "no kernel domain: the simulator sees user mode only");
    const int set = NEW_SET("PAPI_TOT_INS");
    CHECK(PAPI_set_domain(PAPI_DOM_KERNEL) != PAPI_OK);
    CHECK(PAPI_add_named_event(set, "LOADS:k") != PAPI_OK);
    CHECK_STR_HAS(captured(), "user mode only");
    CHECK_EQ(PAPI_add_named_event(set, "r11"), PAPI_ENOEVNT);
    CHECK_STR_HAS(captured(), "the simulator has no such event");
    CHECK_EQ(PAPI_attach(set, (unsigned long)getppid()), PAPI_ENOSUPP);
    CHECK_STR_HAS(captured(), "cannot attach");
    measure(set, 1, &value);
    CHECK_LOOPS(value, 1);
}
