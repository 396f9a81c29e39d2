#include "ctests/differential/trial_x86_64.h"

#include <asm/prctl.h>
#include <err.h>
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ctests/differential/random.h"

#define PAGE 4096L
#define CODE (ARENA + 16 * PAGE)
/* Few, so that new code often replaces code that has been translated. */
#define SLOTS 64
#define SLOT_SIZE 256L

enum content {
    BITS,
    DOUBLES,
    FLOATS,
    SMALL_LONGS,
    SMALL_INTS,
    ODD_DOUBLES,
    ODD_FLOATS,
    CONTENTS
};

static void map_at(long address, size_t size, int protection)
{
    if (mmap((void *)address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
        MAP_FAILED)
        err(2, "mmap");
}

void prepare_trials(bool has_avx512)
{
    static char stack[1 << 16];

    uses_avx512 = has_avx512;
    map_at(ARENA - PAGE, ARENA_SIZE + 2 * PAGE, PROT_NONE);
    map_at(ARENA, ARENA_SIZE, PROT_READ | PROT_WRITE);
    map_at(CODE, SLOTS * SLOT_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
    if (sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) != 0)
        err(2, "sigaltstack");
    if (syscall(SYS_arch_prctl, ARCH_SET_GS, GS_BASE) != 0)
        err(2, "arch_prctl");
}

void catch_signal(int signal, void (*handler)(int, siginfo_t *, void *))
{
    const struct sigaction action = {.sa_sigaction = handler,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};

    sigaction(signal, &action, NULL);
}

static uint64_t random_word(uint64_t *seed, enum content content)
{
    static const double odd[] = {0,   -0.0, 1,      -1,     0.5,  2.5,   INFINITY, -INFINITY,
                                 NAN, -NAN, 1e-310, 1e-40F, 3e38, 1e308, 0x1p31,   0x1p63};
    const uint64_t bits = random_bits(seed);
    const int32_t low = (int32_t)bits, high = (int32_t)(bits >> 32);
    union {
        uint64_t bits;
        double wide;
        float narrow[2];
        int32_t ints[2];
    } word = {bits};

    if (content == DOUBLES)
        word.wide = low / 1e6;
    if (content == FLOATS)
        word.narrow[0] = (float)low / 1e6F, word.narrow[1] = (float)high / 1e6F;
    if (content == SMALL_LONGS)
        word.bits = low % 100;
    if (content == SMALL_INTS)
        word.ints[0] = low % 100, word.ints[1] = high % 100;
    if (content == ODD_DOUBLES)
        word.wide = odd[low & 15];
    if (content == ODD_FLOATS)
        word.narrow[0] = (float)odd[low & 15], word.narrow[1] = (float)odd[high & 15];
    return word.bits;
}

static void fill_line(uint64_t *seed, uint8_t *line, unsigned size)
{
    const enum content content = random_below(seed, CONTENTS);

    for (unsigned byte = 0; byte < size; byte += 8)
        memcpy(line + byte, &(uint64_t){random_word(seed, content)}, 8);
}

/* Some lie so near the arena's end that only a mask keeps a vector inside. */
static uint64_t random_general(uint64_t *seed)
{
    switch (random_below(seed, 8)) {
    case 0:
        return random_bits(seed);
    case 1 ... 2:
        return 16L * random_below(seed, 8);
    case 3:
        return ARENA + ARENA_SIZE - 4L * random_below(seed, 16);
    case 4:
        return ARENA + random_below(seed, ARENA_SIZE);
    default:
        return ARENA + 1024 + (long)LINE * random_below(seed, 32);
    }
}

static uint64_t random_mask(uint64_t *seed)
{
    const uint64_t bits = random_bits(seed), few = (UINT64_C(1) << random_below(seed, 9)) - 1;
    const uint64_t masks[] = {bits, bits, bits, bits & random_bits(seed), few, few, ~few, ~0UL};

    return masks[random_below(seed, sizeof masks / sizeof *masks)];
}

void make_first_state(const struct trial *trial, struct state *state)
{
    struct registers *registers = &state->registers;
    uint64_t seed = trial->seed;

    *registers = (struct registers){.flags = random_bits(&seed) & STATUS_FLAGS,
                                    .mxcsr = DEFAULT_MXCSR | trial->rounding << 13};
    for (int i = 0; i < (uses_avx512 ? 32 : 16); i++)
        fill_line(&seed, registers->vectors[i], uses_avx512 ? 64 : 32);
    for (int i = 0; i < 8 && uses_avx512; i++)
        registers->masks[i] = random_mask(&seed);
    for (int i = 0; i < 16; i++)
        registers->general[i] = random_general(&seed);
    for (int byte = 0; byte < ARENA_SIZE; byte += LINE)
        fill_line(&seed, state->memory + byte, LINE);
}

uint8_t *address_of_code(const struct trial *trial)
{
    return (uint8_t *)(CODE + trial->seed % SLOTS * SLOT_SIZE);
}

void place_code(const struct trial *trial)
{
    static const uint8_t jump_to_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    void (*const end)(void) = code_ended;
    uint8_t *next = mempcpy(address_of_code(trial), trial->code, trial->size);

    next = mempcpy(next, jump_to_next_word, sizeof jump_to_next_word);
    memcpy(next, &end, sizeof end);
}
