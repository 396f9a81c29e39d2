/*
 * Runs the trials that `record` wrote, and prints each that ends otherwise than it did there.
 * Usage: replay avx2|avx512 plain|faults|counts|bytes <TRIALS
 *   faults   the first access faults, and a handler spoils the registers and resumes it
 *   counts   the simulator's exact counts are checked too
 *   bytes    and those of its model, with which it translates differently
 * In case of a crash, the file last-trial has the instructions that were running.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <papi.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ctests/differential/trial_x86_64.h"

#define L1_SIZE (32 << 10)

static const char *const events[COUNTS] = {[INSTRUCTIONS] = "PAPI_TOT_INS",
                                           [SINGLE_OPERATIONS] = "PAPI_SP_OPS",
                                           [DOUBLE_OPERATIONS] = "PAPI_DP_OPS",
                                           [LOADS] = "PAPI_LD_INS",
                                           [STORES] = "PAPI_SR_INS",
                                           [BYTES_FETCHED] = "L2_READ_BYTES",
                                           [BYTES_DIRTIED] = "L2_WRITE_BYTES"};

static sigjmp_buf on_signal;
static bool is_arena_closed;
static int set = PAPI_NULL;
static enum count counted;
static struct trial trial;
static struct state first;
static struct registers after;

static void give_up(int signal, siginfo_t *facts, void *context)
{
    (void)signal, (void)facts, (void)context;
    siglongjmp(on_signal, 1);
}

static void open_arena(int signal, siginfo_t *facts, void *context)
{
    if (!is_arena_closed || (uintptr_t)facts->si_addr - ARENA >= ARENA_SIZE)
        give_up(signal, facts, context);
    is_arena_closed = false;
    mprotect((void *)ARENA, ARENA_SIZE, PROT_READ | PROT_WRITE);
    spoil_vectors();
}

/* Prints the first word that differs. */
static bool differs(const char *name, const void *ours, const void *native, size_t size,
                    size_t stride)
{
    for (size_t byte = 0; byte < size; byte += 8) {
        uint64_t words[2];

        memcpy(&words[0], (const char *)ours + byte, 8);
        memcpy(&words[1], (const char *)native + byte, 8);
        if (words[0] != words[1]) {
            printf("%s%s %zu, byte %zu, is %016" PRIx64 ", not %016" PRIx64, trial.text, name,
                   byte / stride, byte % stride, words[0], words[1]);
            return true;
        }
    }
    return false;
}

#define DIFFERS(name, field, stride)                                                               \
    differs(name, &after.field, &trial.after.registers.field, sizeof after.field, stride)

static bool ends_otherwise(bool with_fault)
{
    make_first_state(&trial, &first);
    memcpy((void *)ARENA, first.memory, ARENA_SIZE);
    place_code(&trial);
    is_arena_closed = with_fault && mprotect((void *)ARENA, ARENA_SIZE, PROT_NONE) == 0;
    const bool was_refused = sigsetjmp(on_signal, false) != 0;

    if (!was_refused)
        run_code(address_of_code(&trial), &first.registers, &after);
    if (with_fault)
        mprotect((void *)ARENA, ARENA_SIZE, PROT_READ | PROT_WRITE);
    if (was_refused) {
        /* Valgrind would refuse whatever came to that address next, until it is mapped anew. */
        prepare_trials(uses_avx512);
        __builtin_ia32_ldmxcsr(DEFAULT_MXCSR);
        return printf("%sraises a signal", trial.text);
    }

    after.flags &= STATUS_FLAGS;
    trial.after.registers.flags &= STATUS_FLAGS;
    return DIFFERS("vector", vectors, 64) || DIFFERS("mask", masks, 8) ||
           DIFFERS("register", general, 8) || DIFFERS("flags", flags, 8) ||
           differs("line", (void *)ARENA, trial.after.memory, ARENA_SIZE, LINE);
}

static __attribute__((noinline)) void count_code(const void *code, long long *counts)
{
    PAPI_reset(set);
    run_code(code, &first.registers, &after);
    PAPI_read(set, counts);
}

/* The baseline is the trial's last jump alone. All but the arena is in the L1 for both. */
static bool counts_otherwise(void)
{
    static _Alignas(LINE) volatile char other_lines[L1_SIZE];
    static long long runs[3][COUNTS];
    const uint8_t *code = address_of_code(&trial);

    memcpy((void *)ARENA, first.memory, ARENA_SIZE);
    for (size_t byte = 0; byte < sizeof other_lines; byte += LINE)
        (void)other_lines[byte];
    for (int run = 0; run < 4; run++)
        count_code(run < 3 ? code + trial.size : code, runs[run == 3]);
    for (enum count i = 0; i < counted; i++) {
        const long long count = runs[1][i] - runs[0][i];

        if (count < trial.least[i] || count > trial.most[i])
            return printf("%s%s is %lld, not %lld", trial.text, events[i], count, trial.most[i]);
    }
    return false;
}

static void start_counting(enum count count)
{
    counted = count;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK)
        errx(2, "PAPI cannot start");
    for (enum count i = 0; i < counted; i++)
        if (PAPI_add_named_event(set, events[i]) != PAPI_OK)
            errx(2, "PAPI cannot add %s", events[i]);
    if (PAPI_start(set) != PAPI_OK)
        errx(2, "PAPI cannot count");
}

int main(int argc, char **argv)
{
    long long instructions = 0, trials = 0, failures = 0;

    if (argc != 3)
        errx(2, "usage: replay avx2|avx512 plain|faults|counts|bytes <TRIALS");
    const bool with_faults = strcmp(argv[2], "faults") == 0;
    const int note = creat("last-trial", 0666);

    setlinebuf(stdout);
    prepare_trials(strcmp(argv[1], "avx512") == 0);
    catch_signal(SIGILL, give_up);
    /* Only then, since such a handler changes how the simulator translates. */
    if (with_faults)
        catch_signal(SIGSEGV, open_arena);
    if (strcmp(argv[2], "counts") == 0)
        start_counting(BYTES_FETCHED);
    if (strcmp(argv[2], "bytes") == 0)
        start_counting(COUNTS);

    while (fread(&trial, sizeof trial, 1, stdin) == 1) {
        if (with_faults && trial.most[LOADS] + trial.most[STORES] == 0)
            continue;
        if (pwrite(note, trial.text, sizeof trial.text, 0) < 0)
            err(2, "last-trial");
        trials++;
        instructions += trial.most[INSTRUCTIONS];
        if (ends_otherwise(with_faults) || (set != PAPI_NULL && counts_otherwise())) {
            printf(" [seed %" PRIu64 ", rounding %u]\n", trial.seed, trial.rounding);
            failures++;
        }
    }
    printf("%lld of %lld trials differ, with %lld instructions\n", failures, trials, instructions);
    return failures > 0 || trials == 0;
}
