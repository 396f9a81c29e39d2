/* Loops around a few instructions whose counts are known. */
#ifndef PMUD_CTESTS_SIMULATED_KERNELS_H
#define PMUD_CTESTS_SIMULATED_KERNELS_H

#include "ctests/harness.h"

enum arithmetic {
    NONE,
    ADD,
    MULTIPLY,
    FMA,
    DIVIDE,
    SQUARE_ROOT,
    RECIPROCAL,
    DOT_PRODUCT
};

/* For one turn, without the loop's own. */
struct known {
    int instructions, loads, stores;
    int taken, not_taken, unconditional;
    enum arithmetic arithmetic;
    int singles, doubles; /* operations */
    int vectors;
};

/* `memory` is 256 zeroed bytes, aligned for any vector. */
typedef void kernel(unsigned long turns, void *memory);
kernel kernel_empty;

void check_kernel(kernel *run, struct known known);

/* The architecture's file defines LOOP(code), and REQUIRE to skip what the CPU lacks. */
#define DEFINE_KERNEL(name, code)                                                                  \
    __asm__(".pushsection .text\n.globl kernel_" #name "\nkernel_" #name                           \
            ":\n" LOOP(code) ".popsection")
#define KERNEL(name, code, ...)                                                                    \
    DEFINE_KERNEL(name, code);                                                                     \
    kernel kernel_##name;                                                                          \
    TEST(name)                                                                                     \
    {                                                                                              \
        REQUIRE;                                                                                   \
        check_kernel(kernel_##name, (struct known){.instructions = __VA_ARGS__});                  \
    }

#endif
