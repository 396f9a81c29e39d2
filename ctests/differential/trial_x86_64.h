/* A trial is a few instructions, a seed for their first state, and what they do natively. */
#ifndef PMUD_CTESTS_DIFFERENTIAL_TRIAL_X86_64_H
#define PMUD_CTESTS_DIFFERENTIAL_TRIAL_X86_64_H

#include <signal.h>
#include <stddef.h>

#include "ctests/differential/registers_x86_64.h"

/* Addresses are in registers and in code, so both runs must have the same. */
#define ARENA 0x30000000L
#define ARENA_SIZE 4096L
#define GS_BASE 320
#define LINE 64

#define MOST_INSTRUCTIONS 10
#define LONGEST_INSTRUCTION 15

enum count {
    INSTRUCTIONS,
    SINGLE_OPERATIONS,
    DOUBLE_OPERATIONS,
    LOADS,
    STORES,
    BYTES_FETCHED,
    BYTES_DIRTIED,
    COUNTS
};

struct state {
    struct registers registers;
    uint8_t memory[ARENA_SIZE];
};

struct trial {
    struct state after;
    uint64_t seed;
    /* MXCSR's field. */
    unsigned rounding;
    /* They differ where the manual leaves a choice, as for a load with every lane masked. */
    long long least[COUNTS], most[COUNTS];
    size_t size;
    uint8_t code[MOST_INSTRUCTIONS * LONGEST_INSTRUCTION];
    char text[MOST_INSTRUCTIONS * 128];
};

/* Maps the code and the arena, which has a closed page on each side. */
void prepare_trials(bool has_avx512);
/* The handler has a stack of its own, since rsp is as random as the other registers. */
void catch_signal(int signal, void (*handler)(int, siginfo_t *, void *));

void make_first_state(const struct trial *trial, struct state *state);
uint8_t *address_of_code(const struct trial *trial);
void place_code(const struct trial *trial);

#endif
