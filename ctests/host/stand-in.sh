#!/bin/bash
# A program meets signals and job control under stat as it does alone, and stat lives to report.
# shellcheck source=tap.bash disable=SC2016
source "$(dirname "$0")/tap.bash"

cases=$(realpath "$(dirname "$0")/stand_in.py") command=$BUILDDIR/utils/pmudirect/pmudirect
python=$(python3 -c 'import sys; print(sys.executable)')
export LD_LIBRARY_PATH=$STAGE/lib
cd "$scratch" || exit

# as_alone OPTION...: each case runs beside the others, since most of their time is sleep.
as_alone() {
    local name title

    while read -r name title; do
        if [[ $name == ignored* && $* == *--per-thread && $(uname -m) != x86_64 ]]; then
            echo "ok - stat $*: $title # SKIP only on x86-64 can a tracer restart a call" >"$name.tap"
            continue
        fi
        (
            scratch=$(mktemp -d -p "$scratch")
            expect "stat $*${LD_PRELOAD:+, traced}: $title" '^as alone$' \
                "$python" -S "$cases" "$name" "$command" stat -o /dev/null "$@"
        ) >"$name.tap" &
    done <<'END'
once each signal arrives once
ignored ignored signals wake no system call
ignored_often nor keep it from timing out
stopped_from_outside it stops and goes on with the program
ctrl_z Ctrl-Z and fg work
ctrl_z_handled also if the program handles SIGTSTP
END
    wait
    cat {once,ignored,ignored_often,stopped_from_outside,ctrl_z,ctrl_z_handled}.tap
}

if pmudirect stat --sim true &>/dev/null; then
    as_alone --sim -e PAPI_TOT_INS
else
    echo "ok - signals on the simulator # SKIP it is not built"
fi
if ! pmudirect stat -e page-faults true 2>/dev/null; then
    echo "ok - signals on software events # SKIP this user may count none here"
    exit
fi
as_alone -e page-faults
as_alone -e page-faults --per-thread
# Without perf's buffers stat has to trace, as it does on most kernels.
gcc -shared -fPIC -x c -o unmappable.so - <<'END'
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
void *mmap(void *at, size_t size, int access, int flags, int file, off_t offset)
{
    errno = EPERM;
    return flags == MAP_SHARED ? MAP_FAILED
                               : (void *)syscall(SYS_mmap, at, size, access, flags, file, offset);
}
void *mmap64() __attribute__((alias("mmap")));
END
LD_PRELOAD=$PWD/unmappable.so expect "without buffers, --per-thread traces" '^TracerPid:.[1-9]' \
    pmudirect stat --per-thread -e page-faults cat /proc/self/status
LD_PRELOAD=$PWD/unmappable.so as_alone -e page-faults --per-thread

for name in ALRM XCPU VTALRM PWR ABRT RTMIN; do
    number=$(kill -l $name)
    expect_status $((128 + number)) "SIG$name ends the command, and leaves a report" \
        "Incomplete: the command was ended by signal $number " \
        pmudirect stat -e page-faults bash -c "ulimit -c 0; kill -$name \$PPID; exec sleep 600"
done
expect "an inherited alarm is the command's" '^True$' perl -e 'alarm 1000; exec @ARGV' \
    "$command" stat -e page-faults "$python" -S -c 'import signal; print(signal.alarm(0) > 0)'
expect "and so is the limit on CPU time" '^1000 same$' bash -c 'ulimit -St 1000
    "$0" stat -e page-faults bash -c "$1"' "$command" \
    'echo $(ulimit -St) $(awk "/^Max cpu/ && \$4 == \$5 { print \"same\" }" /proc/$PPID/limits)'
expect "a signal that ends no run ends the repeats" "a signal ended the repeats after 1 of 9" \
    sh -c '! "$0" stat -r 9 -e page-faults "$1" -S -c "$2"' "$command" "$python" 'import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
os.kill(os.getppid(), signal.SIGALRM)
signal.sigwait([signal.SIGALRM])'
