/* Loops in assembly, whose turns hold the same on every architecture. One that an architecture
 * lacks is NULL. */
#ifndef PMUD_UTILS_KERNELS_H
#define PMUD_UTILS_KERNELS_H

typedef void kernel(unsigned long turns, long *word);

/* 8 instructions: 2 loads, 1 store, a jump, a branch that falls through and one that is taken. */
__attribute__((weak)) kernel integer_kernel;
/* Scalar: 2 adds and a multiply in double precision, and an add in single. */
__attribute__((weak)) kernel floating_kernel;

#endif
