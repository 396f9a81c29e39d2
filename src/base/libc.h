/* What we use of glibc, where its headers lack it. */
#ifndef PMUD_BASE_LIBC_H
#define PMUD_BASE_LIBC_H

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* glibc exports these but no longer declares them. Unlike pthread_cleanup_push's, their routines
 * run when a longjmp passes. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* Macros, since a distribution may have added some to an older glibc. */
#if __GLIBC_PREREQ(2, 30)
#define PMUD_SEM_CLOCK CLOCK_MONOTONIC
#define pmud_sem_wait_until(semaphore, until) sem_clockwait(semaphore, PMUD_SEM_CLOCK, until)
#else
/* Setting this clock back prolongs the wait. */
#define PMUD_SEM_CLOCK CLOCK_REALTIME
#define pmud_sem_wait_until(semaphore, until) sem_timedwait(semaphore, until)
#define gettid() ((pid_t)syscall(SYS_gettid))
#define tgkill(process, thread, signal) ((int)syscall(SYS_tgkill, process, thread, signal))
#endif

#endif
