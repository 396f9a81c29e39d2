#include "utils/pmudirect/measure/tasks.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/files.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/measure/restart.h"

#define ATTACH_TRIES 20

static bool is_running(pid_t task)
{
    char path[32], text[128];

    snprintf(path, sizeof path, "/proc/%d/stat", task);
    /* A lack of descriptors must not pass for its end. */
    if (!pmud_read_text(text, sizeof text, "%s", path))
        return access(path, F_OK) == 0;
    const char *name_end = strrchr(text, ')');
    return name_end != NULL && name_end[1] == ' ' && strchr("ZX", name_end[2]) == NULL;
}

static void add_id(struct ids *ids, pid_t id)
{
    for (size_t i = 0; i < ids->count; i++)
        if (ids->all[i] == id)
            return;
    *PUSH(ids->all, ids->count) = id;
}

struct ids threads_of(struct ids processes, size_t most)
{
    struct ids threads = {0};

    for (size_t i = 0; i < processes.count; i++) {
        const char *path = kept("/proc/%d/task", processes.all[i]);
        DIR *folder = opendir(path);

        if (folder == NULL && errno != ENOENT && errno != ESRCH) {
            pmud_refuse_errno(path);
            quit(EXIT_NOT_RUN, "cannot list the threads: %s", pmud_last_refusal()->text);
        }
        for (const char *entry;
             threads.count < most && (entry = pmud_next_entry(folder)) != NULL;) {
            const pid_t id = (pid_t)strtol(entry, NULL, 10);

            if (id > 0 && is_running(id))
                add_id(&threads, id);
        }
        if (folder != NULL)
            closedir(folder);
    }
    return threads;
}

bool is_any_running(struct ids processes)
{
    const struct ids threads = threads_of(processes, 1);

    free(threads.all);
    return threads.count > 0;
}

void add_process(struct ids *processes, const char *text)
{
    char *end;
    const long long id = strtoll(text, &end, 10);

    if (!isdigit((unsigned char)*text) || id < 1 || id > INT_MAX || *end != '\0')
        misuse("-p takes process ids separated by commas, not '%s'", text);
    if (!is_any_running((struct ids){&(pid_t){(pid_t)id}, 1}))
        quit(EXIT_NOT_RUN, "there is no running process %lld", id);
    add_id(processes, (pid_t)id);
}

/* A thread that starts meanwhile may or may not have inherited a meter, so then all begins anew. */
enum pmud_status attach_to(struct meters *meters, struct ids processes)
{
    for (unsigned try = 0; try < ATTACH_TRIES; try++) {
        struct ids threads = threads_of(processes, SIZE_MAX);
        enum pmud_status status = PMUD_OK;
        bool is_whole = true;

        for (size_t i = 0; i < threads.count && status == PMUD_OK; i++) {
            status = meters_add(meters, threads.all[i], PMUD_ANY_CPU, true);
            status = is_running(threads.all[i]) ? status : PMUD_OK;
        }
        free(threads.all);
        if (status != PMUD_OK)
            return status;
        threads = threads_of(processes, SIZE_MAX);
        for (size_t i = 0; i < threads.count; i++)
            is_whole &= meters_find(meters, threads.all[i]) != NULL;
        free(threads.all);
        if (is_whole)
            return PMUD_OK;
        meters_discard(meters);
    }
    return pmud_refuse(PMUD_BUSY,
                       "the process starts threads faster than we attach to them" PMUD_FIX
                       "start it under stat, or hold it with SIGSTOP for a moment");
}

enum pmud_status follow(pid_t child)
{
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD;

    if (ptrace(PTRACE_SEIZE, child, NULL, options) == 0)
        return PMUD_OK;
    return pmud_refuse(PMUD_DENIED,
                       "--per-thread learns of new threads by ptrace, which fails: %m" PMUD_FIX
                       "leave the debugger, allow ptrace in the container or in "
                       "kernel.yama.ptrace_scope, or start the program first and use -p");
}

/* Linux gives no privilege to a program that an ordinary user traces. */
static void check_privileges(struct meters *meters, pid_t task)
{
    char *program = realpath(kept("/proc/%d/exe", task), NULL);

    if (getuid() != 0 && meters->loss == NULL && program != NULL && is_privileged(program))
        meters->loss = kept("%s ran without its privileges, since --per-thread traces "
                            "it" PMUD_FIX "leave out --per-thread, or run as its owner",
                            program);
    free(program);
}

/* Whichever thread calls exec takes over the id of the first, which then has no exit to tell of. */
static void follow_exec(struct meters *meters, pid_t task)
{
    unsigned long former = (unsigned long)task;

    ptrace(PTRACE_GETEVENTMSG, task, NULL, &former);
    struct meter *first = meters_find(meters, task), *caller = meters_find(meters, (pid_t)former);
    if (first != NULL && first != caller)
        meters_close(meters, first);
    if (caller != NULL)
        meters_rename(meters, caller, task);
    check_privileges(meters, task);
}

int job_stop_signal(int status)
{
    return status >> 16 == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP ? WSTOPSIG(status) : 0;
}

void follow_on(struct meters *meters, pid_t task, int status)
{
    struct meter *meter = meters_find(meters, task);
    const int event = status >> 16, number = WSTOPSIG(status);

    if (!WIFSTOPPED(status)) {
        if (meter != NULL)
            meters_close(meters, meter);
        return;
    }
    if (event == PTRACE_EVENT_EXEC)
        follow_exec(meters, task);
    if (event == PTRACE_EVENT_EXIT && meter != NULL)
        meters_rename(meters, meter, task);
    /* A new thread stops so before its first instruction. */
    if (event == PTRACE_EVENT_STOP && meter == NULL &&
        meters_add(meters, task, PMUD_ANY_CPU, false) != PMUD_OK && is_running(task) &&
        meters->loss == NULL)
        meters->loss = kept("thread %d was not counted: %s", task, pmud_last_refusal()->text);

    /* Job control has stopped it, and SIGCONT will tell us of it again. */
    if (job_stop_signal(status) != 0)
        ptrace(PTRACE_LISTEN, task, NULL, NULL);
    else
        ptrace(event == 0 && restart_needless_failure(task, number) ? PTRACE_SYSCALL : PTRACE_CONT,
               task, NULL, (long)(event == 0 && number != SYSTEM_CALL_STOP ? number : 0));
}
