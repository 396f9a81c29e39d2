/* On Arm the result has replaced the first argument, so no tracer can make the call again. */
#include "utils/pmudirect/measure/system_call.h"

#ifndef __x86_64__

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

struct system_call system_call_of(pid_t thread)
{
    long first = 0;

    ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &(struct iovec){&first, sizeof first});
    return (struct system_call){.result = first, .milliseconds = -1};
}

bool system_call_restart(pid_t thread)
{
    (void)thread;
    return false;
}

void system_call_time_out(pid_t thread)
{
    (void)thread;
}

#endif
