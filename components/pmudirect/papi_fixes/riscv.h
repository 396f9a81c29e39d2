/* Stands in for PAPI's linux-context.h on RISC-V, which PAPI does not know before 7.2. */
#ifndef PMUD_PAPI_FIXES_RISCV_H
#define PMUD_PAPI_FIXES_RISCV_H

/* Some of its files include that header by its name too. */
#define _LINUX_CONTEXT_H

#include <signal.h>
#include <ucontext.h>

#undef hwd_siginfo_t
#undef hwd_ucontext_t
typedef siginfo_t hwd_siginfo_t;
typedef ucontext_t hwd_ucontext_t;

#define GET_OVERFLOW_ADDRESS(context) ((vptr_t)(context).ucontext->uc_mcontext.__gregs[REG_PC])

/* For PAPI_get_real_cyc. As on arm64, it is the constant-rate timer. */
static inline long long get_cycles(void)
{
    long long ticks;

    __asm__ volatile("rdtime %0" : "=r"(ticks));
    return ticks;
}

#endif
