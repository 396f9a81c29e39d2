/* The few instructions that differ by architecture. The build picks one file for each group. */
#ifndef PMUD_ARCH_ARCH_H
#define PMUD_ARCH_ARCH_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct pmud_cpuid {
    uint32_t eax, ebx, ecx, edx;
};

/* False, with zeros, where the CPU is no x86 or lacks the leaf. */
bool pmud_cpuid(uint32_t leaf, struct pmud_cpuid *result);
/* rdpmc may run ahead of the instructions that it is to count. This waits for them to finish. */
void pmud_fence_rdpmc(void);
uint64_t pmud_rdpmc(uint32_t index);
uint64_t pmud_rdtsc(void);

/* 0 for a clock that is gone. */
uint64_t pmud_clock_ns(clockid_t clock);

/* A steady clock that needs no system call. */
uint64_t pmud_ticks(void);
uint64_t pmud_ticks_per_second(void);
/* Whether the ticks are those of Arm's generic timer, which assembly can read by itself. */
bool pmud_ticks_are_a_register(void);

/* The cheapest clock, for telling a short time from a long one. Its rate is only roughly known. */
uint64_t pmud_stamp(void);
uint64_t pmud_stamps_per_ms(void);

/* Tells living threads apart in one instruction. */
static inline void *pmud_thread_pointer(void)
{
#if (defined __x86_64__ || defined __i386__) && __GNUC__ < 11
    /* These lack the builtin. The ABI keeps the pointer in the first word that it points to. */
    void *pointer;

#ifdef __x86_64__
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
#else
    __asm__("mov %%gs:0, %0" : "=r"(pointer));
#endif
    return pointer;
#elif defined __powerpc64__
    /* GCC lacks the builtin here too. The ABI keeps the pointer in r13. */
    void *pointer;

    __asm__("mr %0, 13" : "=r"(pointer));
    return pointer;
#else
    return __builtin_thread_pointer();
#endif
}

#endif
