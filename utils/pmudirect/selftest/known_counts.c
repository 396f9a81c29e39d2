#include "utils/pmudirect/selftest/known_counts.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/target.h"
#include "utils/pmudirect/selftest/pointer_rings.h"
#include "utils/pmudirect/selftest/vectors.h"

#define TURNS 1000000
#define VECTOR_TURNS 100000
#define CHASING_TURNS 16384UL
/* With lines of 64 bytes, more than an L1 data cache holds and less than an L2. */
#define LINKS_FOR_L2 2048

// NOLINTNEXTLINE(readability-non-const-parameter): the type is every kernel's
static void faulting_kernel(unsigned long pages, long *word)
{
    const size_t page = (size_t)getpagesize(), size = page * pages;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    (void)word;
    if (memory == MAP_FAILED)
        quit(EXIT_FAILURE, "cannot map memory: %m");
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

static const struct answer integer_answers[] = {
    {"PAPI_TOT_INS", 8}, {"PAPI_LD_INS", 2},
    {"PAPI_SR_INS", 1},  {"PAPI_LST_INS", 3},
    {"PAPI_BR_INS", 3},  {"PAPI_BR_CN", 2},
    {"PAPI_BR_UCN", 1},  {"PAPI_BR_TKN", 1},
    {"PAPI_BR_NTK", 1},  {0},
};

static const struct answer scalar_answers[] = {
    {"PAPI_FP_INS", 4},
    {"PAPI_FP_OPS", 4},
    {"PAPI_DP_OPS", 3},
    {"PAPI_SP_OPS", 1},
    {"PAPI_FAD_INS", 3},
    {"PAPI_FML_INS", 1},
    {0},
};

static const struct answer fused_scalar_answers[] = {
    {"PAPI_FP_OPS", 8}, {"PAPI_DP_OPS", 6}, {"PAPI_SP_OPS", 2}, {0}};

static const struct answer vector_answers[] = {
    {"PAPI_FP_OPS", 5}, {"PAPI_DP_OPS", 3}, {"PAPI_SP_OPS", 2}, {0}};

static const struct answer fused_vector_answers[] = {
    {"PAPI_FP_OPS", 10}, {"PAPI_DP_OPS", 6}, {"PAPI_SP_OPS", 4}, {0}};

/* An event that counted accesses would give 8 for L1. */
static const struct answer memory_answers[] = {
    {"PAPI_L1_DCM", 1}, {"PAPI_L1_LDM", 1}, {"PAPI_L2_DCM", 1},
    {"PAPI_L2_LDM", 1}, {"PAPI_L2_TCM", 1}, {"PAPI_L3_DCM", 1},
    {"PAPI_L3_LDM", 1}, {"PAPI_L3_TCM", 1}, {0},
};

/* These tell L2's misses from its accesses. */
static const struct answer l2_answers[] = {
    {"PAPI_L2_DCM", 0}, {"PAPI_L2_LDM", 0}, {"PAPI_L2_TCM", 0}, {0}};

static const struct answer fault_answers[] = {{"perf::PAGE-FAULTS", 1}, {0}};

#define VECTOR_LOOP(name, run, bits)                                                               \
    {                                                                                              \
        name, run, vector_answers, VECTOR_TURNS, .vector_bits = (bits)                             \
    }
#define FUSED_LOOP(name, run, bits)                                                                \
    {                                                                                              \
        name, run, fused_vector_answers, VECTOR_TURNS, .vector_bits = (bits), .is_fused = true     \
    }

const struct loop hardware_loops[] = {
    {"integer", integer_kernel, integer_answers, .turns = TURNS},
    {"scalar", floating_kernel, scalar_answers, .turns = TURNS},
    {"scalar fused", fused_kernel, fused_scalar_answers, VECTOR_TURNS, .is_fused = true},
    VECTOR_LOOP("128-bit", vector_128_kernel, 128),
    FUSED_LOOP("128-bit fused", fused_128_kernel, 128),
    VECTOR_LOOP("256-bit", vector_256_kernel, 256),
    FUSED_LOOP("256-bit fused", fused_256_kernel, 256),
    VECTOR_LOOP("512-bit", vector_512_kernel, 512),
    FUSED_LOOP("512-bit fused", fused_512_kernel, 512),
    VECTOR_LOOP("SVE", sve_kernel, SVE_BITS),
    FUSED_LOOP("SVE fused", fused_sve_kernel, SVE_BITS),
    {"from memory", chasing_kernel, memory_answers, CHASING_TURNS, .links = 2 * CHASING_TURNS,
     .is_cold = true},
    {"from L2", chasing_kernel, l2_answers, CHASING_TURNS, .links = LINKS_FOR_L2},
    {0},
};

const struct loop software_loops[] = {{"new pages", faulting_kernel, fault_answers, .turns = 1000},
                                      {0}};

/* What an answer's count for one turn is multiplied by, or 0 if the CPU cannot run the loop. */
static unsigned scale_of(const struct loop *loop)
{
    if (loop->run == NULL || (loop->vector_bits == 0 && !loop->is_fused))
        return loop->run != NULL;

    const struct vectors vectors = find_vectors();
    if (loop->is_fused && !vectors.fuses)
        return 0;
    if (loop->vector_bits == SVE_BITS)
        return vectors.sve_bits / 64;
    if (loop->vector_bits > vectors.fixed_bits)
        return 0;
    return loop->vector_bits != 0 ? loop->vector_bits / 64 : 1;
}

static long long count_turns(int set, const struct loop *loop, unsigned long turns, long *word)
{
    long long count = 0;
    int result = PAPI_start(set);

    if (result != PAPI_OK)
        return result;
    loop->run(turns, word);
    result = PAPI_stop(set, &count);
    return result == PAPI_OK ? count : result;
}

/* The difference of two runs, which leaves out the calls around them. Two more come first to warm
 * up, since a set's first start runs other code than the later ones. */
static long long count_loop(int set, const struct loop *loop, bool is_simulated)
{
    /* Both runs of a chase are long, so that both evict what PAPI_stop needs. */
    const unsigned long fewer = loop->links != 0 ? loop->turns : 1;
    const struct chain chain = loop->links != 0 ? chain_new(loop->links) : (struct chain){0};
    long long counts[4] = {0}, error = 0;
    long word = 0;

    for (unsigned run = 0; run < LENGTH(counts) && error == 0; run++) {
        if (loop->is_cold && is_simulated)
            crowd_out_simulated_caches();
        else if (loop->is_cold)
            chain_flush(&chain);
        counts[run] = count_turns(set, loop, run < 3 ? fewer : fewer + loop->turns,
                                  loop->links != 0 ? (long *)(void *)chain.memory : &word);
        error = MIN(counts[run], 0);
    }
    if (loop->links != 0)
        chain_free(&chain);
    return error != 0 ? error : MAX(counts[3] - counts[2], 0);
}

void print_counts(const struct loop *loops, bool is_simulated)
{
    start_papi();
    for (const struct loop *loop = loops; loop->name != NULL; loop++) {
        const unsigned scale = scale_of(loop);

        for (const struct answer *answer = loop->answers; scale != 0 && answer->event != NULL;
             answer++) {
            int set = PAPI_NULL;

            if (PAPI_create_eventset(&set) != PAPI_OK)
                continue;
            const int result = PAPI_add_named_event(set, answer->event);
            if (result != PAPI_ENOEVNT)
                printf("%td %td %u %lld\n", loop - loops, answer - loop->answers, scale,
                       result == PAPI_OK ? count_loop(set, loop, is_simulated) : result);
            PAPI_cleanup_eventset(set);
        }
    }
    puts("end");
}

static void allow_for_hardware(struct verdict *result)
{
    const long long quarter = (long long)result->loop->turns / 4;

    if (result->loop->links == 0) {
        result->least -= result->expected / 100;
        result->most += result->expected / 100;
    } else {
        /* Many events also count the line that a prefetcher fetches beside each miss. */
        result->least = MAX(result->expected - quarter, 0);
        result->most = 2 * result->expected + quarter;
    }
}

bool read_count(const struct loop *loops, bool is_simulated, char **text, struct verdict *result)
{
    const char *const start = *text;
    const struct loop *loop = loops + strtoul(start, text, 10);

    if (*text == start)
        return false;
    const struct answer *answer = loop->answers + strtoul(*text, text, 10);
    const long long expected = strtoll(*text, text, 10) * answer->per_turn * (long long)loop->turns;

    *result = (struct verdict){loop,     answer->event, expected, strtoll(*text, text, 10),
                               expected, expected};
    if (!is_simulated)
        allow_for_hardware(result);
    return true;
}
