#include "utils/pmudirect/launch/group_signals.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/files.h"

/* Slurm and systemd signal a job's processes one by one, so ours may come first. */
#define PATIENCE_MS 100

struct question {
    int number; /* 0 asks the witness to stand in */
    pid_t sender;
    int milliseconds;
};

/* A signal that pkill or pidof aim at pmudirect must miss the witness, as it misses the command. */
static void drop_our_name(char *const *words)
{
    prctl(PR_SET_NAME, "stat-witness");
    prctl(PR_SET_DUMPABLE, 0);
    memset(program_invocation_name, 0, (size_t)(words[0] - program_invocation_name));
}

/* A traced process shows as stopped until its tracer has seen the signal that wakes it. */
static bool is_stopped(pid_t process)
{
    const unsigned long long waking = 1ULL << (SIGCONT - 1) | 1ULL << (SIGKILL - 1);
    static char text[1 << 16];

    if (!pmud_read_text(text, sizeof text, "/proc/%d/status", process))
        return false;
    const char *state = pmud_find_field(text, "State"), *pending = pmud_find_field(text, "ShdPnd");
    return state != NULL && pending != NULL && (*state == 'T' || *state == 't') &&
           (strtoull(pending, NULL, 16) & waking) == 0;
}

static bool take_signal(struct question question)
{
    const struct timespec patience = {.tv_nsec = question.milliseconds * 1000000L};
    siginfo_t signal;
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, question.number);
    while (TEMP_FAILURE_RETRY(sigtimedwait(&only, &signal, &patience)) > 0)
        if (signal.si_pid == question.sender)
            return true;
    return false;
}

static _Noreturn void serve(int channel, pid_t command)
{
    const pid_t parent = getppid();
    struct pollfd asked = {.fd = channel, .events = POLLIN};
    struct question question;

    while (TEMP_FAILURE_RETRY(read(channel, &question, sizeof question)) == sizeof question) {
        if (question.number != 0)
            send(channel, &(bool){take_signal(question)}, sizeof(bool), MSG_NOSIGNAL);
        while (question.number == 0 && poll(&asked, 1, PATIENCE_MS) <= 0)
            if (!is_stopped(command))
                kill(parent, SIGCONT);
    }
    _exit(0);
}

struct child witness_start(pid_t command, char *const *words)
{
    const struct child witness = fork_with_channel();

    if (witness.id != 0)
        return witness;
    drop_our_name(words);
    serve(witness.gate, command);
}

void witness_end(struct child witness)
{
    kill(witness.id, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(witness.id, NULL, 0));
}

bool witness_got(struct child witness, const siginfo_t *signal, bool may_wait)
{
    const struct question question = {signal->si_signo, signal->si_pid, may_wait ? PATIENCE_MS : 0};
    bool answer = false;

    /* A SIGSTOP to the group may still hold it. */
    if (signal->si_signo == SIGCONT && is_stopped(witness.id))
        kill(witness.id, SIGCONT);
    if (send(witness.gate, &question, sizeof question, MSG_NOSIGNAL) > 0)
        TEMP_FAILURE_RETRY(read(witness.gate, &answer, sizeof answer));
    return answer;
}

void witness_stand_in(struct child witness)
{
    send(witness.gate, &(struct question){0}, sizeof(struct question), MSG_NOSIGNAL);
}
