#include "utils/pmudirect/launch/relay.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/launch/group_signals.h"

/* For the other traced processes, which cannot take their own stop signal while we are stopped. */
#define TRACEES_MS 100

static struct {
    pthread_t thread;
    struct child witness;
    bool is_traced;
    int news; /* an eventfd that counts SIGCHLD, or -1 */
    _Atomic pid_t command;
    atomic_int traced_stop;
    atomic_bool is_ending, is_asked_to_stop;
} relay = {.news = -1};

static bool is_stop_signal(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static bool is_continue_signal(int number)
{
    return number == SIGCONT;
}

static bool is_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static bool asks_to_stop(int number)
{
    switch (number) {
    case SIGCHLD:
    case SIGCONT:
    case SIGURG:
    case SIGWINCH:
    /* Programs take these two as requests for a status line or a checkpoint. */
    case SIGUSR1:
    case SIGUSR2:
    /* Our own failed writes raise these. */
    case SIGPIPE:
    case SIGXFSZ:
        return false;
    /* Under nohup, a hang-up asks for nothing. */
    case SIGHUP:
        return !is_ignored(SIGHUP);
    default:
        return !is_stop_signal(number);
    }
}

static bool is_any_pending(bool (*is_of_kind)(int number))
{
    sigset_t pending;

    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&pending, number) == 1 && is_of_kind(number))
            return true;
    return false;
}

void hold_signals(void)
{
    sigset_t all;

    remember_start();
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

void allow_stops(void)
{
    sigset_t stops;

    sigemptyset(&stops);
    for (int number = 1; number < NSIG; number++)
        if (is_stop_signal(number))
            sigaddset(&stops, number);
    pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
}

bool was_asked_to_stop(void)
{
    return relay.is_asked_to_stop || is_any_pending(asks_to_stop);
}

/* Copies of a standard signal merge while they wait, in the witness perhaps more than in us. */
static bool went_to_group(const siginfo_t *signal)
{
    siginfo_t copy;
    sigset_t only;

    if (!witness_got(relay.witness, signal, true))
        return false;
    sigemptyset(&only);
    sigaddset(&only, signal->si_signo);
    while (signal->si_signo < SIGRTMIN && sigtimedwait(&only, &copy, &(struct timespec){0}) > 0)
        witness_got(relay.witness, &copy, false);
    return true;
}

/* SIGCONT and the stop signals wipe each other out, also in the witness. */
static bool is_overtaken(int number)
{
    return number == SIGCONT ? is_any_pending(is_stop_signal)
                             : is_stop_signal(number) && is_any_pending(is_continue_signal);
}

static void pass_on(const siginfo_t *signal)
{
    const int number = signal->si_signo;

    if (asks_to_stop(number))
        relay.is_asked_to_stop = true;
    /* The second is for our own CPU time. The command has its own limit. */
    if ((number == SIGCONT && signal->si_pid == relay.witness.id) ||
        (number == SIGXCPU && signal->si_code == SI_KERNEL))
        return;
    const bool is_for_group = went_to_group(signal);
    const pid_t command = relay.command;

    if (command == 0 || is_overtaken(number))
        return;
    const pid_t group = getpgid(command);
    if (is_for_group && group == getpgrp())
        return;
    if (signal->si_code == SI_QUEUE)
        sigqueue(command, number, signal->si_value);
    else /* Alone, a command that makes itself a group's leader would have stayed in the job. */
        kill(is_for_group && group == command ? -group : command, number);
}

/* The signal that has stopped the command since the last call, or 0. */
static int take_stop(void)
{
    const pid_t command = relay.command;
    siginfo_t change = {0};

    if (relay.is_traced) {
        if (relay.traced_stop != 0)
            poll(NULL, 0, TRACEES_MS);
        const int number = atomic_exchange(&relay.traced_stop, 0);
        return is_any_pending(is_continue_signal) ? 0 : number;
    }
    return command != 0 && waitid(P_PID, (id_t)command, &change, WSTOPPED | WNOHANG) == 0
               ? change.si_status
               : 0;
}

/* A shell sees only us. It must get the terminal back when the command has stopped, not before. */
static void stop_with_command(void)
{
    const int number = is_any_pending(is_continue_signal) ? 0 : take_stop();
    sigset_t only;

    if (number == 0)
        return;
    witness_stand_in(relay.witness);
    raise(is_stop_signal(number) && !is_ignored(number) ? number : SIGSTOP);
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    /* Any question ends its standing in. */
    witness_got(relay.witness, &(siginfo_t){.si_signo = SIGCHLD}, false);
}

/* A thread, since the main one may be held up by whoever reads the intervals. */
static void *run_relay(void *unused)
{
    siginfo_t signal;
    sigset_t all;

    sigfillset(&all);
    while (!relay.is_ending && TEMP_FAILURE_RETRY(sigwaitinfo(&all, &signal)) > 0) {
        if (signal.si_signo == SIGCHLD)
            eventfd_write(relay.news, 1);
        /* A SIGCHLD about a child of ours is for us. */
        if (signal.si_signo != SIGCHLD || (signal.si_code <= 0 && signal.si_pid != getpid()))
            pass_on(&signal);
        stop_with_command();
    }
    return unused;
}

void relay_prepare(pid_t command, char *const *words)
{
    relay.command = command;
    relay.witness = witness_start(command, words);
    relay.news = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (relay.news < 0)
        quit(EXIT_NOT_RUN, "cannot wait for the command: %m");
}

void relay_start(bool is_traced)
{
    relay.is_traced = is_traced;
    relay.is_ending = false;
    errno = pthread_create(&relay.thread, NULL, run_relay, NULL);
    if (errno != 0)
        quit(EXIT_NOT_RUN, "cannot start a thread: %m");
}

void relay_take_stop(int number)
{
    relay.traced_stop = number;
    pthread_kill(relay.thread, SIGCHLD);
}

void relay_forget_command(void)
{
    relay.command = 0;
}

void relay_end(void)
{
    relay.is_ending = true;
    witness_end(relay.witness);
    relay_take_stop(0);
    pthread_join(relay.thread, NULL);
    close(relay.witness.gate);
    close(relay.news);
    relay.news = -1;
}

void nap(double seconds)
{
    struct pollfd news = {.fd = relay.news, .events = POLLIN};

    if (ppoll(&news, 1, &(struct timespec){.tv_nsec = (long)(1e9 * seconds)}, NULL) > 0)
        eventfd_read(relay.news, &(eventfd_t){0});
}
