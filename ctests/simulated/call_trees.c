/* Calls of every shape. ctests/host/callers.sh knows their operations. Build it with -O2, which
 * makes a jump of each call that comes last. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "flops.h"

#define STACK_SIZE (1 << 16)

static sigjmp_buf landing;
static ucontext_t scheduler, coroutine;

FUNCTION void shared(long left, long right)
{
    leaf(left);
    flops(right);
}

FUNCTION void first_caller(void)
{
    shared(1000, 1);
    flops(10);
}

FUNCTION void second_caller(void)
{
    shared(1, 2000);
    flops(20);
}

FUNCTION void tail_caller(void)
{
    flops(100);
    leaf(3000);
}

FUNCTION void last_turn(void)
{
    flops(1);
}

FUNCTION void odd(long turns);

// NOLINTBEGIN(misc-no-recursion)
FUNCTION void even(long turns)
{
    flops(1);
    if (turns > 0)
        odd(turns - 1);
    else
        last_turn();
}

FUNCTION void odd(long turns)
{
    flops(2);
    even(turns - 1);
}

FUNCTION void recursive(int depth)
{
    if (depth > 0)
        recursive(depth - 1);
    leaf(7);
    flops(3);
}

FUNCTION void pong(int depth);

FUNCTION void ping(int depth)
{
    if (depth > 0)
        pong(depth);
    flops(5);
}

FUNCTION void pong(int depth)
{
    ping(depth - 1);
    flops(6);
}
// NOLINTEND(misc-no-recursion)

FUNCTION void jumper(void)
{
    flops(400);
    siglongjmp(landing, 1);
}

FUNCTION void jumped_over(void)
{
    flops(40);
    jumper();
    flops(99);
}

FUNCTION void jumped_to(void)
{
    if (sigsetjmp(landing, 1) == 0)
        jumped_over();
    flops(4000);
}

FUNCTION void handler(int signal)
{
    leaf(500);
    if (signal == SIGUSR2)
        siglongjmp(landing, 1);
}

FUNCTION void interrupted(int signal)
{
    flops(50);
    raise(signal);
    flops(5000);
}

/* The handler's stack lies above the frames that it interrupts. */
FUNCTION void signals(int flags)
{
    char room[STACK_SIZE];
    const struct sigaction action = {.sa_handler = handler, .sa_flags = flags};

    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    interrupted(SIGUSR1);
    if (sigsetjmp(landing, 1) == 0)
        interrupted(SIGUSR2);
    flops(5);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

FUNCTION void *in_thread(void *barrier)
{
    leaf(300000);
    pthread_barrier_wait(barrier);
    flops(60);
    pthread_exit(NULL);
}

FUNCTION void threads(void)
{
    pthread_barrier_t barrier;
    pthread_t each[2];

    pthread_barrier_init(&barrier, NULL, 3);
    for (int i = 0; i < 2; i++)
        pthread_create(&each[i], NULL, in_thread, &barrier);
    flops(600);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 2; i++)
        pthread_join(each[i], NULL);
}

FUNCTION void in_child(void)
{
    flops(7000);
    _exit(0);
}

FUNCTION void forker(void)
{
    flops(700);
    if (fork() == 0)
        in_child();
    wait(NULL);
    flops(70);
}

FUNCTION void in_coroutine(void)
{
    leaf(800);
    swapcontext(&coroutine, &scheduler);
    leaf(800);
}

FUNCTION void switcher(void)
{
    static char room[STACK_SIZE];

    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = room, .ss_size = sizeof room};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, in_coroutine, 0);
    for (int i = 0; i < 2; i++) {
        swapcontext(&scheduler, &coroutine);
        flops(80);
    }
}

int main(void)
{
    first_caller();
    second_caller();
    tail_caller();
    even(20000);
    recursive(1999);
    ping(2000);
    jumped_to();
    signals(0);
    signals(SA_ONSTACK);
    threads();
    forker();
    switcher();
    flops(9);
    return 0;
}
