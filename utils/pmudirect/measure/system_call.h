/* The system call that a stopped, traced thread is in or has just left. */
#ifndef PMUD_UTILS_MEASURE_SYSTEM_CALL_H
#define PMUD_UTILS_MEASURE_SYSTEM_CALL_H

#include <stdbool.h>
#include <sys/types.h>

/* All zeros if there is none. */
struct system_call {
    long number, result;
    bool is_restarting;
    bool is_endless;  /* it is known to have no timeout */
    int milliseconds; /* the timeout of epoll_wait; negative for any other call */
};

struct system_call system_call_of(pid_t thread);
/* As Linux does for poll: it is made again, unless a signal handler runs. False if it cannot be. */
bool system_call_restart(pid_t thread);
/* Has epoll_wait give no event. */
void system_call_time_out(pid_t thread);

#endif
