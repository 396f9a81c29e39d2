"""stand_in.py CASE STAT...: a program behaves under that stat command as it does alone.

It prints "as alone" if so. Every step waits for an event, and none for a time.
"""
import contextlib
import ctypes
import os
import pty
import select
import signal
import subprocess
import sys
import termios
import time

MARKER = signal.SIGRTMAX - 4
PATIENCE = int(os.environ.get("PATIENCE", 120))


def say(*words):
    os.write(1, (" ".join(map(str, words)) + "\n").encode())


def until(condition):
    while not condition():
        time.sleep(0.005)


def state(pid):
    with open(f"/proc/{pid}/stat") as file:
        return file.read().rpartition(")")[2].split()[0]


# The programs


def echo_signals():
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    say(os.getpid())
    while True:
        number = signal.sigwait(signal.valid_signals())
        say(int(number))
        if number == MARKER + 1:
            return


def wait_in_epoll(milliseconds=-1):
    """Unlike Python's own calls, this one does not try again after EINTR."""
    libc, poller = ctypes.CDLL(None, use_errno=True), select.epoll()
    poller.register(0, select.EPOLLIN)
    signal.signal(signal.SIGUSR1, signal.SIG_IGN)
    child = os.fork()
    if child == 0:
        time.sleep(PATIENCE)
    say(os.getpid(), child)
    say(libc.epoll_wait(poller.fileno(), ctypes.create_string_buffer(16), 1, milliseconds))
    os.kill(child, signal.SIGKILL)


def time_out_in_epoll():
    wait_in_epoll(300)


def edit():
    """As top does, it puts the terminal right before it stops."""

    def suspend(*_):
        termios.tcsetattr(0, termios.TCSANOW, termios.tcgetattr(0))
        say("leaving")
        say("suspending", input())
        os.kill(os.getpid(), signal.SIGSTOP)
        say("resumed")

    signal.signal(signal.SIGTSTP, suspend)
    say("ready")
    read_terminal(announce=False)


def read_terminal(announce=True):
    if announce:
        say("ready")
    # Python runs a handler that came just before a wait only after it.
    while not select.select([0], [], [], 0.05)[0]:
        pass
    say("read", input())


# The cases


def program(function):
    return [*stat, sys.executable, "-S", __file__, function.__name__]


def start(function):
    job = subprocess.Popen(program(function), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                           preexec_fn=os.setpgrp, universal_newlines=True)
    groups.append(job.pid)
    return job, [int(word) for word in job.stdout.readline().split()]


def check(what, found, expected):
    if found != expected:
        sys.exit(f"{what}: {found}, not {expected}")


def once():
    job, _ = start(echo_signals)

    def heard(send, *numbers):
        """The marker goes the same way as any second copy, and later."""
        for number in numbers:
            send(job.pid, number)
        got = [int(job.stdout.readline() or 0) for _ in numbers]
        os.kill(job.pid, MARKER)
        return sorted(got + [int(line) for line in iter(job.stdout.readline, f"{MARKER}\n")
                             if line or sys.exit(f"stat died of one of {numbers}")])

    def one_by_one(pid, number):
        with open(f"/proc/{pid}/task/{pid}/children") as children:
            for each in [*children.read().split(), pid]:
                os.kill(int(each), number)

    few = [signal.SIGALRM, signal.SIGTERM, signal.SIGXCPU, signal.SIGRTMIN, signal.SIGRTMIN]
    check("to the group", heard(os.killpg, signal.SIGTERM), [signal.SIGTERM])
    check("to the group", heard(os.killpg, *few), few)
    if os.path.exists(f"/proc/{job.pid}/task/{job.pid}/children"):
        check("to each process", heard(one_by_one, signal.SIGTERM), [signal.SIGTERM])
    check("to stat", heard(os.kill, *few), few)
    if "--sim" not in stat:
        rest = sorted(set(range(1, 32)) - {*few, signal.SIGKILL, signal.SIGSTOP, signal.SIGCONT})
        check("to the group", heard(os.killpg, *rest), rest)
    os.kill(job.pid, MARKER + 1)
    check("status", job.wait(), 0)


def ignored():
    job, (pid, child) = start(wait_in_epoll)
    until(lambda: state(pid) == "S")
    for number in signal.SIGUSR1, signal.SIGWINCH, signal.SIGURG:
        os.kill(pid, number)
    os.kill(child, signal.SIGKILL)
    until(lambda: state(child) == "Z" and state(pid) in "SZ" or job.poll() is not None)
    check("epoll_wait", job.communicate("\n")[0], "1\n")


def ignored_often():
    job, (pid, _) = start(time_out_in_epoll)
    with contextlib.suppress(ProcessLookupError):
        until(lambda: os.kill(pid, signal.SIGWINCH) or select.select([job.stdout], [], [], 0.02)[0])
    check("epoll_wait", job.stdout.readline(), "0\n")
    job.wait()


def stopped_from_outside():
    job, (pid,) = start(echo_signals)
    for receiver in pid, job.pid:
        os.kill(pid, signal.SIGSTOP)
        check("stat is stopped", os.WIFSTOPPED(os.waitpid(job.pid, os.WUNTRACED)[1]), True)
        os.kill(receiver, signal.SIGCONT)
        check("the program got", int(job.stdout.readline()), signal.SIGCONT)
        os.waitpid(job.pid, os.WCONTINUED)
    os.kill(job.pid, MARKER + 1)
    check("status", job.wait(), 0)


def be_shell(function):
    """Runs one job in the foreground, and brings it back whenever it stops."""
    job = os.fork()
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    if job == 0:
        os.setpgrp()
        os.tcsetpgrp(0, os.getpid())
        for number in signal.SIGTTOU, signal.SIGTTIN, signal.SIGTSTP:
            signal.signal(number, signal.SIG_DFL)
        os.execvp(stat[0], program(function))
    while True:
        status = os.waitpid(job, os.WUNTRACED)[1]
        os.tcsetpgrp(0, os.getpgrp())
        if not os.WIFSTOPPED(status):
            say("status", status)
            os._exit(0)
        say("stopped")
        input()
        os.tcsetpgrp(0, job)
        os.killpg(job, signal.SIGCONT)
        say("continued")


def on_terminal(function, *dialogue):
    """Each step is the words to wait for, and what to type then."""
    shell, terminal = pty.fork()
    if shell == 0:
        be_shell(function)
    screen = ""
    for words, keys in dialogue:
        while not all(word in screen for word in words):
            screen += os.read(terminal, 4096).decode()
        if words == ["ready"]:
            groups.append(os.tcgetpgrp(terminal))
        os.write(terminal, keys.encode())
    return screen


def ctrl_z():
    on_terminal(read_terminal, (["ready"], "\x1a"), (["stopped"], "fg\n"),
                (["continued"], "text\n"), (["read text", "status 0"], ""))


def ctrl_z_handled():
    screen = on_terminal(edit, (["ready"], "\x1a"), (["leaving"], "yes\n"), (["stopped"], "fg\n"),
                         (["resumed"], "text\n"), (["read text", "status 0"], ""))
    check("it tidied up first", 0 <= screen.find("suspending yes") < screen.find("stopped"), True)


def give_up(*_):
    sys.exit("it hangs")


stat, groups = sys.argv[2:], []
if not stat:
    globals()[sys.argv[1]]()
    sys.exit()
signal.signal(signal.SIGALRM, give_up)
signal.alarm(PATIENCE)
try:
    globals()[sys.argv[1]]()
    say("as alone")
except BaseException:
    for group in groups:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
    raise
