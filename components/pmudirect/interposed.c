/* The C library's exec functions. A warm stop makes no system call, so under a grant it leaves the
 * counters on, and the kernel does not switch them off at an exec. PAPI's timer, too, must not
 * outlast one.
 *
 * Only the shared library has this file. It takes effect where libpapi comes before the C library
 * in the search for symbols. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

#include "components/pmudirect/papi_fixes/overrides.h"
#include "src/routes/grant/claims.h"

#define EXPORTED __attribute__((visibility("default")))

/* glibc has it from 2.34 on. */
int execveat(int, const char *, char *const[], char *const[], int); // NOLINT(readability-*)

#define FOR_EACH_NEXT(apply)                                                                       \
    apply(execv) apply(execve) apply(execveat) apply(execvp) apply(execvpe) apply(fexecve)

#define DECLARE(name) static __typeof__(name) *next_##name;
FOR_EACH_NEXT(DECLARE)

/* At load, since dlsym is safe neither in a signal handler nor after a fork. */
__attribute__((constructor)) static void find_next(void)
{
#define FIND(name) next_##name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);
    FOR_EACH_NEXT(FIND)
}

/* Another library's constructor may come before ours. */
#define CALL_NEXT(name, ...)                                                                       \
    (next_##name != NULL || (find_next(), next_##name != NULL) ? next_##name(__VA_ARGS__)          \
                                                               : (errno = ENOSYS, -1))

#define EXEC(name, ...)                                                                            \
    __extension__({                                                                                \
        const struct itimerval paused = pmud_pause_timer();                                        \
        pmud_grant_before_exec();                                                                  \
        const int failure = CALL_NEXT(name, __VA_ARGS__);                                          \
        pmud_resume_timer(&paused);                                                                \
        failure;                                                                                   \
    })

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved

EXPORTED int execv(const char *path, char *const words[])
{
    return EXEC(execv, path, words);
}

EXPORTED int execve(const char *path, char *const words[], char *const variables[])
{
    return EXEC(execve, path, words, variables);
}

EXPORTED int execveat(int folder, const char *path, char *const words[], char *const variables[],
                      int flags)
{
    return EXEC(execveat, folder, path, words, variables, flags);
}

EXPORTED int execvp(const char *file, char *const words[])
{
    return EXEC(execvp, file, words);
}

EXPORTED int execvpe(const char *file, char *const words[], char *const variables[])
{
    return EXEC(execvpe, file, words, variables);
}

EXPORTED int fexecve(int file, char *const words[], char *const variables[])
{
    return EXEC(fexecve, file, words, variables);
}

enum list_form {
    EXECL,
    EXECLE,
    EXECLP
};

static int exec_list(enum list_form form, const char *path, const char *first, va_list rest)
{
    size_t count = 0;
    va_list counted;

    va_copy(counted, rest);
    for (const char *word = first; word != NULL; word = va_arg(counted, char *))
        count++;
    va_end(counted);

    char **words = __builtin_alloca((count + 1) * sizeof *words);
    words[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        words[i] = va_arg(rest, char *);
    if (form == EXECLP)
        return EXEC(execvp, path, words);
    char **variables = form == EXECLE ? va_arg(rest, char **) : environ;
    return EXEC(execve, path, words, variables);
}

#define DEFINE_LIST_FORM(name, form)                                                               \
    EXPORTED int name(const char *path, const char *first, ...)                                    \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int result = exec_list(form, path, first, rest);                                     \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LIST_FORM(execl, EXECL)
DEFINE_LIST_FORM(execle, EXECLE)
DEFINE_LIST_FORM(execlp, EXECLP)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
