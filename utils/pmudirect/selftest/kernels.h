/* Loops in assembly, whose turns hold the same on every architecture. One that an architecture
 * lacks is NULL. */
#ifndef PMUD_UTILS_SELFTEST_KERNELS_H
#define PMUD_UTILS_SELFTEST_KERNELS_H

typedef void kernel(unsigned long turns, long *word);

/* 8 instructions: 2 loads, 1 store, a jump, a branch that falls through and one that is taken. */
__attribute__((weak)) kernel integer_kernel;
/* Scalar: 2 adds and a multiply in double precision, and an add in single. */
__attribute__((weak)) kernel floating_kernel;
/* The same on vectors of so many bits, or on SVE's. */
__attribute__((weak)) kernel vector_128_kernel, vector_256_kernel, vector_512_kernel, sve_kernel;
/* 3 fused multiply-adds in double precision, and one in single. */
__attribute__((weak)) kernel fused_kernel, fused_128_kernel, fused_256_kernel, fused_512_kernel,
    fused_sve_kernel;
/* 8 loads: one follows the chain of pointers that starts at `word`, and 7 read the stack. */
__attribute__((weak)) kernel chasing_kernel;

/* Takes the line out of every cache. It is there if chasing_kernel is. */
__attribute__((weak)) void flush_line(const void *address);

#endif
