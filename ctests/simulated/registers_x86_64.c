/* Vector registers and memory are as on a real CPU, wherever the simulator has to keep them so.
 * These cases pass natively too. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/simulated/host_cpu.h"

#define AVX512 __attribute__((target("avx512f,avx512bw")))
#define FILL "vpbroadcastq %[in], %%zmm1; vpbroadcastq %[in], %%zmm31; kmovq %[in], %%k7;"
#define SHOW "vmovdqu64 %%zmm1, (%[out]); vmovdqu64 %%zmm31, 64(%[out]); kmovq %%k7, 128(%[out])"
#define SPOIL                                                                                      \
    "vpxor %%xmm1, %%xmm1, %%xmm1; vpxord %%zmm31, %%zmm31, %%zmm31; kxorq %%k7, %%k7, %%k7;"
#define CLOBBERS "xmm1", "xmm31", "k7", "memory"
#define WORDS 17
#define PATTERN UINT64_C(0x0123456789abcdef)

static void check_words(const uint64_t *words, int first, int end, uint64_t value)
{
    for (int i = first; i < end; i++)
        CHECK_EQ(words[i], value);
}

/* The mask is the dynamic linker's. */
static AVX512 void save_and_restore(uint64_t *words)
{
    static _Alignas(64) char area[4096];

    __asm__ volatile(FILL "xsave %[area];" SPOIL "xrstor %[area];" SHOW
                     : [area] "+m"(area)
                     : [in] "r"(PATTERN), [out] "r"(words), "a"(0xee), "d"(0)
                     : CLOBBERS);
}

TEST(xsave_keeps_avx512_registers)
{
    uint64_t words[WORDS] = {0};

    REQUIRE_HOST("avx512bw");
    save_and_restore(words);
    check_words(words, 0, WORDS, PATTERN);
}

static AVX512 void clear_upper_bits(uint64_t *words)
{
    __asm__ volatile(FILL "vzeroupper; paddq %%xmm1, %%xmm1;" SHOW
                     :
                     : [in] "r"(PATTERN), [out] "r"(words)
                     : CLOBBERS);
}

TEST(vzeroupper_clears_only_the_first_sixteen)
{
    uint64_t words[WORDS] = {0};

    REQUIRE_HOST("avx512bw");
    clear_upper_bits(words);
    check_words(words, 0, 2, 2 * PATTERN);
    check_words(words, 2, 8, 0);
    check_words(words, 8, WORDS, PATTERN);
}

static AVX512 void check_across_system_call(uint64_t value, long number, long first, long second)
{
    uint64_t words[WORDS] = {0};

    __asm__ volatile(FILL "syscall;" SHOW
                     : "+a"(number)
                     : [in] "d"(value), [out] "b"(words), "D"(first), "S"(second)
                     : "rcx", "r11", CLOBBERS);
    check_words(words, 0, WORDS, value);
}

static void *take_turns(void *value)
{
    for (int turn = 0; turn < 100; turn++)
        check_across_system_call((uintptr_t)value, SYS_sched_yield, 0, 0);
    return NULL;
}

TEST(each_thread_has_its_avx512_registers)
{
    pthread_t other;

    REQUIRE_HOST("avx512bw");
    CHECK_EQ(pthread_create(&other, NULL, take_turns, (void *)PATTERN), 0);
    take_turns(NULL);
    CHECK_EQ(pthread_join(other, NULL), 0);
}

static volatile sig_atomic_t was_handled;

static AVX512 void spoil(int signal)
{
    __asm__ volatile(SPOIL ::: CLOBBERS);
    was_handled = signal;
}

TEST(a_signal_keeps_avx512_registers)
{
    REQUIRE_HOST("avx512bw");
    signal(SIGUSR1, spoil);
    check_across_system_call(PATTERN, SYS_kill, getpid(), SIGUSR1);
    CHECK_EQ(was_handled, SIGUSR1);
}

static sigjmp_buf way_out;

static void leave(int signal)
{
    siglongjmp(way_out, signal);
}

TEST(a_store_comes_before_a_division_that_traps)
{
    static uint64_t word;

    REQUIRE_HOST("avx2");
    signal(SIGFPE, leave);
    if (sigsetjmp(way_out, true) == 0)
        __asm__ volatile("vmovq %1, %%xmm0; vmovq %%xmm0, %0; xor %%ecx, %%ecx; div %%ecx"
                         : "=m"(word)
                         : "r"(PATTERN)
                         : "rax", "rcx", "rdx", "xmm0");
    CHECK_EQ(word, PATTERN);
}

TEST(a_masked_lane_does_not_fault)
{
    static const int64_t first_lane[4] = {-1};
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int64_t *last = (int64_t *)(pages + 4096) - 1;

    REQUIRE_HOST("avx2");
    CHECK_EQ(mprotect(pages + 4096, 4096, PROT_NONE), 0);
    __asm__ volatile("vmovdqu %1, %%ymm0; vpmaskmovq %%ymm0, %%ymm0, (%0); vzeroupper"
                     :
                     : "r"(last), "m"(first_lane)
                     : "xmm0", "memory");
    CHECK_EQ(*last, -1);
}

/* A seqlock's reader depends on this. The signal tells which of two bad loads came first. */
TEST(loads_from_shared_memory_keep_their_order)
{
    int status = 0;

    REQUIRE_HOST("avx2");
    const pid_t child = fork();
    if (child == 0) {
        void *past_end = mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
        void *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        __asm__ volatile("vmovsd (%1), %%xmm0; mov (%2), %0; test %0, %0; jz 1f; nop; 1:"
                         : "=r"(status)
                         : "r"(past_end), "r"(forbidden)
                         : "xmm0", "memory");
        _exit(status);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(WTERMSIG(status), SIGBUS);
}

/* Both are mappings of one page. */
static void check_rewritten_code(uint8_t *writable, void *executable)
{
    for (uint8_t value = 0; value < 3; value++) {
        const uint8_t code[] = {0xb8, value, 0, 0, 0, 0xc3}; /* mov $value, %eax; ret */

        memcpy(writable, code, sizeof code);
        CHECK_EQ(((int (*)(void))executable)(), value);
    }
}

static void *map_code(int file, int protection, int flags)
{
    CHECK_EQ(ftruncate(file, 4096), 0);
    return mmap(NULL, 4096, PROT_READ | protection, flags, file, 0);
}

TEST(code_changes_through_a_second_mapping)
{
    const int file = memfd_create("code", 0);

    check_rewritten_code(map_code(file, PROT_WRITE, MAP_SHARED),
                         map_code(file, PROT_EXEC, MAP_SHARED));
}

TEST(code_from_a_file_is_patched_in_place)
{
    void *code = map_code(memfd_create("code", 0), PROT_EXEC, MAP_PRIVATE);

    CHECK_EQ(mprotect(code, 4096, PROT_READ | PROT_WRITE | PROT_EXEC), 0);
    check_rewritten_code(code, code);
}

/* With counts alone, a stub runs up to 128 turns of such a loop at a time. Nine registers are more
 * than it may use without saving some. */
TEST(a_loop_ends_with_its_sum_registers_and_flags)
{
    static const uint64_t step[4] = {0, 0, 0, 3};

    REQUIRE_HOST("avx2");
    for (uint64_t turns = 1; turns < 400; turns++) {
        uint64_t sum[4], count = 0, twice = 0, copy = 0;
        bool is_equal = false;

        __asm__ volatile("vpxor %%xmm0, %%xmm0, %%xmm0; xor %%r12d, %%r12d;"
                         "1: vpaddq %[step], %%ymm0, %%ymm0; vmovdqu %%ymm0, %[sum];"
                         "add $1000, %%rax; sub $999, %%rax; lea (%%rax, %%rax), %[twice];"
                         "inc %%r12; mov %%r12, %%r13; mov %%r13, %%r14; mov %%r14, %%r15;"
                         "mov %%r15, %[copy]; cmp %[turns], %%rax; jb 1b; vzeroupper"
                         : [sum] "=m"(sum), "+a"(count), [twice] "+&r"(twice), [copy] "+&r"(copy),
                           "=@ccz"(is_equal)
                         : [step] "m"(step), [turns] "r"(turns)
                         : "r12", "r13", "r14", "r15", "xmm0");
        CHECK_EQ(sum[3], 3 * turns);
        CHECK_EQ(count, turns);
        CHECK_EQ(twice, 2 * turns);
        CHECK_EQ(copy, turns);
        CHECK(is_equal);
    }
}
