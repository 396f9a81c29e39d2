/* Prints the number of instructions that a program runs, by single-stepping it. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    /* The system call that ends the program brings no trap. */
    long long instructions = 1;
    const void *last = NULL;
    int status = 0;

    if (argc < 2)
        errx(2, "usage: step PROGRAM [ARGUMENT]...");
    const pid_t child = fork();

    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execvp(argv[1], argv + 1);
        err(2, "cannot trace %s", argv[1]);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
        errx(2, "%s did not start", argv[1]);
    while (ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0 && waitpid(child, &status, 0) > 0 &&
           WIFSTOPPED(status)) {
        siginfo_t trap;

        if (ptrace(PTRACE_GETSIGINFO, child, NULL, &trap) != 0 || trap.si_signo != SIGTRAP)
            errx(1, "%s got signal %d", argv[1], WSTOPSIG(status));
        /* A `rep` instruction traps at each turn, and counts once. */
        instructions += trap.si_addr != last;
        last = trap.si_addr;
    }
    printf("%lld\n", instructions);
    return status != 0;
}
