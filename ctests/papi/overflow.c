/* PAPI_overflow and the profiles that are built on it. Page faults make the overflows exact. */
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "ctests/support.h"

#define MINOR_FAULTS "perf::MINOR-FAULTS"

extern char __start_sampled[], __stop_sampled[];
#define SAMPLED __attribute__((section("sampled"), noinline, no_sanitize("address")))

static SAMPLED void fault_here(int pages)
{
    const size_t page = (size_t)getpagesize(), size = page * (size_t)pages;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

static SAMPLED void spin_here(unsigned long turns)
{
    known_loop(turns);
}

static _Thread_local volatile struct {
    int calls, inside, with_context, by_position[4];
} seen;

static void note_overflow(int set, void *address, long long vector, void *context)
{
    int positions[4], count = 4;

    seen.calls++;
    seen.inside += (char *)address >= __start_sampled && (char *)address < __stop_sampled;
    seen.with_context +=
        context != NULL && !sigismember(&((ucontext_t *)context)->uc_sigmask, SIGRTMIN + 2);
    CHECK_OK(PAPI_get_overflow_event_index(set, vector, positions, &count));
    while (count-- > 0)
        seen.by_position[positions[count]]++;
}

static void overflow(int set, const char *name, int threshold, int flags)
{
    CHECK_OK(PAPI_overflow(set, code_of(name), threshold, flags, note_overflow));
}

static long long count_faults(int set, int position, int pages)
{
    long long values[4];

    CHECK_OK(PAPI_start(set));
    fault_here(pages);
    CHECK_OK(PAPI_stop(set, values));
    return values[position];
}

TEST(every_overflow_of_a_second_event_arrives_with_its_address)
{
    init_papi();
    const int set = NEW_SET(CLOCK, FAULTS);
    overflow(set, FAULTS, 100, 0);
    CHECK_FAULTS(count_faults(set, 1, 5000), 5000);
    CHECK_EQ(seen.calls, 50);
    CHECK_EQ(seen.inside, 50);
    CHECK_EQ(seen.with_context, 50);
    CHECK_EQ(seen.by_position[1], 50);
}

TEST(two_events_overflow_apart)
{
    init_papi();
    const int set = NEW_SET(FAULTS, CLOCK, MINOR_FAULTS);
    overflow(set, FAULTS, 101, 0);
    overflow(set, MINOR_FAULTS, 250, 0);
    CHECK_FAULTS(count_faults(set, 2, 5080), 5080);
    CHECK_EQ(seen.by_position[0], 50);
    CHECK_EQ(seen.by_position[1], 0);
    CHECK_EQ(seen.by_position[2], 20);
}

TEST(each_start_begins_a_whole_period_and_zero_turns_it_off)
{
    init_papi();
    const int set = NEW_SET(FAULTS), other = NEW_SET(CLOCK);
    count_faults(set, 0, 10);
    overflow(set, FAULTS, 100, 0);
    for (int run = 1; run <= 3; run++) {
        count_faults(set, 0, 270);
        count_faults(other, 0, 270);
        CHECK_EQ(seen.calls, 2 * run);
    }
    overflow(set, FAULTS, 0, 0);
    CHECK_FAULTS(count_faults(set, 0, 500), 500);
    CHECK_EQ(seen.calls, 6);
}

TEST(many_overflows_do_not_exhaust_the_allowance_of_signals)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    overflow(set, FAULTS, 2, 0);
    const long long faults = count_faults(set, 0, 4000);
    CHECK_FAULTS(faults, 4000);
    CHECK_RANGE(seen.calls, 2000, faults / 2 + 1);
}

TEST(blocked_signals_are_a_loss_and_do_not_kill)
{
    long long faults;
    sigset_t blocked;

    capture_stderr(false);
    init_papi();
    const int set = NEW_SET(FAULTS);
    overflow(set, FAULTS, 2, 0);
    sigemptyset(&blocked);
    sigaddset(&blocked, PAPI_get_component_info(0)->hardware_intr_sig);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    CHECK_OK(PAPI_start(set));
    fault_here(4000);
    pthread_sigmask(SIG_UNBLOCK, &blocked, NULL);
    CHECK_EQ(PAPI_stop(set, &faults), PAPI_ECLOST);
    CHECK_STR_HAS(captured(), "signals piled up");
    CHECK_OK(PAPI_stop(set, NULL));
}

static int fail_a_stop(void)
{
    const int set = NEW_SET(FAULTS);
    long long faults;

    CHECK_OK(PAPI_start(set));
    fault_here(100);
    close_all_files();
    CHECK_EQ(PAPI_stop(set, &faults), PAPI_ECLOST);
    fault_here(100);
    return set;
}

TEST(no_stop_after_a_failed_one_passes_a_short_count_off)
{
    long long faults = 0;

    capture_stderr(false);
    init_papi();
    int set = fail_a_stop();
    /* As after any loss, it counts on from its last good totals. */
    CHECK_OK(PAPI_read(set, &faults));
    CHECK_FAULTS(faults, 100);
    CHECK_EQ(PAPI_stop(set, &faults), PAPI_ECLOST);
    CHECK_EQ(PAPI_stop(set, &faults), PAPI_ENOTRUN);
    CHECK_FAULTS(count_faults(set, 0, 300), 300);

    set = fail_a_stop();
    CHECK_OK(PAPI_reset(set));
    fault_here(200);
    CHECK_OK(PAPI_stop(set, &faults));
    CHECK_FAULTS(faults, 200);
}

static long long read_in_handler;

static void read_own_set(int set, void *address, long long vector, void *context)
{
    (void)address;
    (void)vector;
    (void)context;
    CHECK_OK(PAPI_read(set, &read_in_handler));
}

TEST(a_handler_can_read_its_set)
{
    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 1000, 0, read_own_set));
    count_faults(set, 0, 2500);
    CHECK_RANGE(read_in_handler, 2000 - STRAY, 2000);
}

static void *overflow_in_thread(void *hundreds)
{
    const int expected = (int)(intptr_t)hundreds;

    CHECK_OK(PAPI_register_thread());
    const int set = NEW_SET(FAULTS);
    overflow(set, FAULTS, 100, 0);
    count_faults(set, 0, 100 * expected);
    CHECK_EQ(seen.calls, expected);
    CHECK_EQ(seen.inside, expected);
    return NULL;
}

TEST(each_thread_gets_its_own_overflows)
{
    pthread_t threads[4];

    init_papi_for_threads();
    for (intptr_t i = 0; i < 4; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, overflow_in_thread, (void *)(10 + 5 * i)), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    CHECK_EQ(seen.calls, 0);
}

/* PAPI's timer finds the threshold passed, however long that takes to come round. */
TEST(overflow_can_be_forced_into_software)
{
    long long values[2];

    init_papi();
    const int set = NEW_SET(FAULTS, CLOCK);
    count_faults(set, 0, 10);
    overflow(set, CLOCK, 1000, PAPI_OVERFLOW_FORCE_SW);
    CHECK_OK(PAPI_start(set));
    fault_here(300);
    for (int round = 0; round < 2000 && seen.inside < 3; round++)
        spin_here(2000000);
    CHECK_OK(PAPI_stop(set, values));
    CHECK(seen.inside >= 3);
    CHECK_EQ(seen.by_position[1], seen.calls);
    CHECK_FAULTS(values[0], 300);
}

enum {
    ONE_BUCKET_IN_TWO_BYTES = 65536,
    BUCKETS = 2048
};

static int samples_in(const unsigned short *buckets)
{
    int sum = 0;

    for (int i = 0; i < BUCKETS; i++)
        sum += buckets[i];
    return sum;
}

TEST(profil_puts_every_sample_on_the_faulting_store)
{
    static unsigned short buckets[BUCKETS];
    int used = 0;

    init_papi();
    const int set = NEW_SET(FAULTS);
    memset(buckets, 0, sizeof buckets);
    CHECK_OK(PAPI_profil(buckets, sizeof buckets, __start_sampled, ONE_BUCKET_IN_TWO_BYTES, set,
                         code_of(FAULTS), 100, PAPI_PROFIL_POSIX));
    count_faults(set, 0, 3000);
    CHECK_EQ(samples_in(buckets), 30);
    for (int i = 0; i < BUCKETS; i++)
        used += buckets[i] != 0;
    CHECK_EQ(used, 1);
}

TEST(sprofil_keeps_regions_apart)
{
    static unsigned short here[BUCKETS], elsewhere[BUCKETS];
    PAPI_sprofil_t regions[] = {
        {here, sizeof here, __start_sampled, ONE_BUCKET_IN_TWO_BYTES},
        {elsewhere, sizeof elsewhere, (char *)((uintptr_t)touch_pages & ~1UL),
         ONE_BUCKET_IN_TWO_BYTES},
    };

    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_sprofil(regions, 2, set, code_of(FAULTS), 100, PAPI_PROFIL_POSIX));
    CHECK_OK(PAPI_start(set));
    fault_here(2050);
    touch_pages(1000);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_EQ(samples_in(here), 20);
    CHECK_EQ(samples_in(elsewhere), 10);
}

/* A guest's script has the kernel throttle an event at its second overflow in a tick. */
TEST(throttling_costs_no_counts)
{
    long long instructions;

    if (getenv("THROTTLED") == NULL)
        SKIP("only a guest may lower kernel.perf_event_max_sample_rate");
    init_papi_with_hardware();
    const int set = NEW_SET("PAPI_TOT_INS");
    overflow(set, "PAPI_TOT_INS", 100000, 0);
    CHECK_OK(PAPI_start(set));
    spin_here(5000000);
    CHECK_OK(PAPI_stop(set, &instructions));
    CHECK_RANGE(instructions, 15000000, 15200000);
    CHECK_RANGE(seen.by_position[0], 150, 152);
}

TEST(hardware_events_overflow_through_perf)
{
    const int period = 10000000;
    long long values[2];

    capture_stderr(true);
    init_papi_with_hardware();
    const int set = NEW_SET("PAPI_TOT_CYC", "PAPI_TOT_INS");
    overflow(set, "PAPI_TOT_INS", period, 0);
    CHECK_OK(PAPI_start(set));
    spin_here(35000000);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_STR_HAS(captured(), "route perf");
    CHECK_RANGE(values[1], 105000000, 106000000);
    CHECK_EQ(seen.by_position[1], 10);
    CHECK_EQ(seen.inside, 10);
}
