/* A traced thread is woken even by the signals that it ignores. Linux then restarts most system
 * calls, but fails epoll_wait, sigtimedwait, semop and the like with EINTR. */
#ifndef PMUD_UTILS_MEASURE_RESTART_H
#define PMUD_UTILS_MEASURE_RESTART_H

#include <stdbool.h>
#include <sys/types.h>

/* The stop signal of a system call's entry and exit, with PTRACE_O_TRACESYSGOOD. */
#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

/* For a thread that has stopped with that signal: has it make such a call again. True if it must
 * go on by PTRACE_SYSCALL, so that we see the call end. */
bool restart_needless_failure(pid_t thread, int number);
/* Whether every such call that we saw was made again. */
bool restarted_all(void);

#endif
