/* A loop whose instruction count is known. */
#ifndef PMUD_CTESTS_KNOWN_LOOP_H
#define PMUD_CTESTS_KNOWN_LOOP_H

#define INSTRUCTIONS_PER_TURN 3

static inline __attribute__((always_inline)) void known_loop(unsigned long turns)
{
#if defined(__aarch64__) || defined(__arm__)
    __asm__ volatile("1: nop\n subs %0, %0, #1\n bne 1b" : "+r"(turns) : : "cc", "memory");
#elif defined(__powerpc64__)
    __asm__ volatile("1: nop\n addic. %0, %0, -1\n bne 1b" : "+r"(turns) : : "cc", "xer", "memory");
#elif defined(__riscv)
    __asm__ volatile("1: nop\n addi %0, %0, -1\n bnez %0, 1b" : "+r"(turns) : : "memory");
#else
    __asm__ volatile("1: nop\n dec %0\n jnz 1b" : "+r"(turns) : : "cc", "memory");
#endif
}

#endif
