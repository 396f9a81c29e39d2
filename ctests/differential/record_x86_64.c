/*
 * Makes random trials, runs them on this CPU, and writes them to stdout for `replay`.
 * Usage: record avx2|avx512 SEED SEQUENCES LEFT-OUT
 * Each form of instruction has a trial to itself, and the sequences and loops follow. LEFT-OUT is a
 * pattern of mnemonics, such as '@(vpand*|vpor*)'.
 */
#include <err.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctests/differential/expected_x86_64.h"
#include "ctests/differential/random.h"

#define MOST_ATTEMPTS 2000
/* A short jump must reach its start. */
#define LONGEST_LOOP 7

static sigjmp_buf on_refusal;
static bool is_absent[ZYDIS_ISA_SET_MAX_VALUE + 1], is_present[ZYDIS_ISA_SET_MAX_VALUE + 1];
static const char *left_out;
static struct state first;
static struct trial trial;
static struct expectation expectation;

static void refuse(int signal, siginfo_t *facts, void *context)
{
    (void)facts, (void)context;
    siglongjmp(on_refusal, signal);
}

/* Returns the signal that it raised, as for a misaligned operand, or 0. */
static int run_trial(void)
{
    place_code(&trial);
    memcpy((void *)ARENA, first.memory, ARENA_SIZE);
    switch (sigsetjmp(on_refusal, false)) {
    case 0:
        break;
    case SIGILL:
        return SIGILL;
    default:
        return SIGSEGV;
    }
    run_code(address_of_code(&trial), &first.registers, &trial.after.registers);
    memcpy(trial.after.memory, (void *)ARENA, ARENA_SIZE);
    return 0;
}

static void describe(const struct instruction *instruction, uintptr_t address)
{
    char *next = strchr(trial.text, '\0');
    ZydisFormatter formatter;

    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterFormatInstruction(&formatter, &instruction->facts, instruction->operands,
                                    instruction->facts.operand_count_visible, next, 90, address,
                                    NULL);
    next = stpcpy(strchr(next, '\0'), " (");
    for (int i = 0; i < instruction->facts.length; i++)
        next += sprintf(next, "%02x", instruction->bytes[i]);
    stpcpy(next, "); ");
}

/* Only then does each turn of a loop count the same. */
static bool keeps_addresses_and_masks(const struct instruction *instruction)
{
    for (int i = 0; i < instruction->facts.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
            (operand->reg.value < ZYDIS_REGISTER_XMM0 || operand->reg.value > ZYDIS_REGISTER_ZMM31))
            return false;
    }
    return !is_named(instruction, "*@(gather|maskmov)*");
}

/* Repeats the trial while a register advances. The trial is dropped if that faults. */
static void close_loop(uint64_t *seed)
{
    const unsigned counter = random_below(seed, 4), step = random_below(seed, 2) ? 1 : 64;
    const unsigned turns = 1 + random_below(seed, step == 1 ? 300 : 8);
    const uint32_t limit = first.registers.general[counter] + (uint64_t)turns * step;
    const uint8_t add[] = {0x48, 0x83, 0xc0 | counter, step}, compare[] = {0x81, 0xf8 | counter};
    const size_t length = strlen(trial.text);
    uint8_t *next = mempcpy(trial.code + trial.size, add, sizeof add);

    next = mempcpy(mempcpy(next, compare, sizeof compare), &limit, sizeof limit);
    trial.size = next + 2 - trial.code;
    next[0] = 0x75; /* jne */
    next[1] = -trial.size;
    if (run_trial() != 0)
        trial.size = 0;
    expect_turns(&expectation, turns, 3);
    snprintf(trial.text + length, sizeof trial.text - length,
             "%u turns, adding %u to register %u; ", turns, step, counter);
}

static void append_instruction(uint64_t *seed, const struct form *form, bool is_in_loop)
{
    const uintptr_t address = (uintptr_t)address_of_code(&trial) + trial.size;
    struct instruction instruction;

    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        struct expectation longer = expectation;

        if (!random_instruction(seed, form, address, &instruction))
            continue;
        const ZydisISASet set = instruction.facts.meta.isa_set;

        if (is_named(&instruction, left_out) || (is_absent[set] && attempt > MOST_ATTEMPTS / 50))
            return;
        if (is_in_loop && !keeps_addresses_and_masks(&instruction))
            return;
        if (is_absent[set] ||
            !expect_instruction(&longer, &instruction, address, &trial.after.registers))
            continue;
        memcpy(trial.code + trial.size, instruction.bytes, instruction.facts.length);
        trial.size += instruction.facts.length;

        const int signal = run_trial();

        if (signal == 0) {
            is_present[set] = true;
            expectation = longer;
            describe(&instruction, address);
            return;
        }
        is_absent[set] = signal == SIGILL && !is_present[set];
        trial.size -= instruction.facts.length;
    }
}

static void record(uint64_t seed, const struct form *forms, unsigned form_count, unsigned length)
{
    const bool is_loop = length > 1 && length <= LONGEST_LOOP && seed % 8 < 4;

    trial = (struct trial){.seed = seed};
    expectation = (struct expectation){0};
    seed = ~seed;
    /* Valgrind's own arithmetic, which runs SSE, always rounds to nearest. */
    if (forms->scheme != LEGACY)
        trial.rounding = random_below(&seed, 4);
    make_first_state(&trial, &first);
    trial.after = first;
    while (length-- > 0)
        append_instruction(&seed, &forms[random_below(&seed, form_count)], is_loop);
    if (is_loop && trial.size > 0)
        close_loop(&seed);
    write_expectation(&expectation, &trial);
    if (trial.size > 0 && fwrite(&trial, sizeof trial, 1, stdout) != 1)
        err(2, "stdout");
}

int main(int argc, char **argv)
{
    const struct form *forms;

    if (argc != 5)
        errx(2, "usage: record avx2|avx512 SEED SEQUENCES LEFT-OUT");
    left_out = argv[4];
    prepare_trials(strcmp(argv[1], "avx512") == 0);
    catch_signal(SIGILL, refuse);
    catch_signal(SIGSEGV, refuse);
    catch_signal(SIGBUS, refuse);

    const unsigned form_count = list_forms(uses_avx512 ? EVEX : VEX, &forms);
    uint64_t seed = strtoull(argv[2], NULL, 10) * 1000000;
    unsigned legacy_count = 0;

    for (unsigned i = 0; i < form_count; i++) {
        record(seed++, &forms[i], 1, 1);
        legacy_count += forms[i].scheme == LEGACY;
    }
    for (unsigned long left = strtoul(argv[3], NULL, 10); left > 0; left--) {
        const unsigned skipped = left % 4 == 0 ? legacy_count : 0;

        record(seed++, forms + skipped, form_count - skipped, 2 + left % (MOST_INSTRUCTIONS - 1));
    }
    return fflush(stdout) != 0;
}
