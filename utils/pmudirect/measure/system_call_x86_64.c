#include "utils/pmudirect/measure/system_call.h"

#ifdef __x86_64__

#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>

/* The kernel's own ERESTARTNOHAND, which only a tracer sees. */
#define RESTART_UNLESS_HANDLED (-514L)
#define CODE_SEGMENT_64 0x33

struct system_call system_call_of(pid_t thread)
{
    struct user_regs_struct registers;

    /* A close that fails has still closed the descriptor. */
    if (ptrace(PTRACE_GETREGS, thread, NULL, &registers) != 0 || registers.cs != CODE_SEGMENT_64 ||
        (long)registers.orig_rax < 0 || registers.orig_rax == SYS_close)
        return (struct system_call){0};
    const long number = (long)registers.orig_rax;
    const bool is_epoll = number == SYS_epoll_wait || number == SYS_epoll_pwait;

    return (struct system_call){.number = number,
                                .result = (long)registers.rax,
                                .is_restarting = (long)registers.rax == RESTART_UNLESS_HANDLED,
                                .is_endless =
                                    (is_epoll && (int)registers.r10 < 0) || number == SYS_semop ||
                                    (number == SYS_rt_sigtimedwait && registers.rdx == 0) ||
                                    (number == SYS_semtimedop && registers.r10 == 0) ||
                                    (number == SYS_io_getevents && registers.r8 == 0),
                                .milliseconds = is_epoll ? (int)registers.r10 : -1};
}

static bool set_result(pid_t thread, long result)
{
    return ptrace(PTRACE_POKEUSER, thread, offsetof(struct user_regs_struct, rax), result) == 0;
}

bool system_call_restart(pid_t thread)
{
    return set_result(thread, RESTART_UNLESS_HANDLED);
}

void system_call_time_out(pid_t thread)
{
    set_result(thread, 0);
}

#endif
