#include "utils/pmudirect/launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"

/* Those whose action we change. */
static const int signals[] = {SIGCHLD, SIGPIPE, SIGXFSZ};
/* They outlast an exec, but a fork clears them. */
static const int timers[] = {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF};
/* A set for each thread or CPU takes many descriptors, and the command's CPU time is not ours. */
static const int limits[] = {RLIMIT_NOFILE, RLIMIT_CPU};

/* As we were started, which is how each child starts. */
static struct {
    sigset_t blocked;
    struct sigaction actions[LENGTH(signals)];
    struct rlimit limits[LENGTH(limits)];
    struct itimerval timers[LENGTH(timers)];
} original;

static int fatal_signal;

static bool is_program(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

const char *find_program(const char *name)
{
    const char *folders = getenv("PATH");

    if (strchr(name, '/') != NULL) {
        if (is_program(name))
            return name;
        if (access(name, F_OK) != 0)
            quit(EXIT_NOT_FOUND, "cannot run %s: %m", name);
        quit(EXIT_CANNOT_EXECUTE, "cannot run %s: it is not an executable file", name);
    }
    for (const char *at = folders != NULL ? folders : "/bin:/usr/bin";; at++) {
        const int length = (int)strcspn(at, ":");
        const char *path = kept("%.*s%s/%s", length, at, length == 0 ? "." : "", name);

        if (is_program(path))
            return path;
        at += length;
        if (*at == '\0')
            quit(EXIT_NOT_FOUND, "cannot run %s: there is no such command in PATH", name);
    }
}

bool is_privileged(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 &&
           (access(path, R_OK) != 0 || ((file.st_mode & S_ISUID) != 0 && file.st_uid != getuid()) ||
            ((file.st_mode & S_ISGID) != 0 && file.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

void become(char *const *words)
{
    execvp(words[0], words);
    const int status = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
    complain("cannot run %s: %m", words[0]);
    _exit(status);
}

struct child fork_with_channel(void)
{
    int ends[2];

    fflush(NULL);
    const pid_t id = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (id < 0)
        quit(EXIT_NOT_RUN, "cannot start a process: %m");
    close(ends[id != 0]);
    return (struct child){id, ends[id == 0]};
}

void remember_start(void)
{
    pthread_sigmask(SIG_BLOCK, NULL, &original.blocked);
    for (size_t i = 0; i < LENGTH(signals); i++)
        sigaction(signals[i], NULL, &original.actions[i]);
    for (size_t i = 0; i < LENGTH(limits); i++) {
        getrlimit(limits[i], &original.limits[i]);
        const rlim_t most = original.limits[i].rlim_max;
        setrlimit(limits[i], &(struct rlimit){most, most});
    }
}

void take_timers_for_child(void)
{
    for (size_t i = 0; i < LENGTH(timers); i++)
        setitimer(timers[i], &(struct itimerval){0}, &original.timers[i]);
}

static void restore_start(void)
{
    for (size_t i = 0; i < LENGTH(signals); i++)
        sigaction(signals[i], &original.actions[i], NULL);
    for (size_t i = 0; i < LENGTH(limits); i++)
        setrlimit(limits[i], &original.limits[i]);
    for (size_t i = 0; i < LENGTH(timers); i++)
        setitimer(timers[i], &original.timers[i], NULL);
    pthread_sigmask(SIG_SETMASK, &original.blocked, NULL);
}

struct child child_prepare(char *const *words)
{
    char go;

    /* If we were started with it ignored, the child's status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    const struct child child = fork_with_channel();

    if (child.id != 0)
        return child;
    restore_start();
    if (read(child.gate, &go, 1) != 1)
        _exit(EXIT_NOT_RUN);
    become(words);
}

void child_start(struct child child)
{
    send(child.gate, "", 1, MSG_NOSIGNAL);
    close(child.gate);
}

int child_has_ended(int status)
{
    fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int childs_fatal_signal(void)
{
    return fatal_signal;
}

void share_childs_interrupt(void)
{
    sigset_t only;

    if (fatal_signal != SIGINT)
        return;
    signal(SIGINT, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(SIGINT);
}

static char *capture(char *const *words, bool with_stderr, bool *has_succeeded)
{
    const sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    const struct child child = fork_with_channel();
    char *text = NULL;
    size_t size = 0;
    int status;

    if (child.id == 0) {
        dup2(child.gate, STDOUT_FILENO);
        if (with_stderr)
            dup2(child.gate, STDERR_FILENO);
        become(words);
    }
    FILE *stream = allocated(fdopen(child.gate, "r"));
    const bool has_text = getdelim(&text, &size, '\0', stream) >= 0;
    fclose(stream);
    const bool has_ended = TEMP_FAILURE_RETRY(waitpid(child.id, &status, 0)) == child.id;
    signal(SIGCHLD, inherited);
    *has_succeeded = has_ended && status == 0;
    if (has_text && (*has_succeeded || with_stderr))
        return text;
    free(text);
    return NULL;
}

char *output_of(char *const *words)
{
    return capture(words, false, &(bool){false});
}

char *all_output_of(char *const *words, bool *has_succeeded)
{
    return capture(words, true, has_succeeded);
}
