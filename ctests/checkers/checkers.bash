# shellcheck shell=bash
# What the runs under Valgrind and the sanitizers share.
set -u
shopt -s nullglob
: "${BUILDDIR:?}"

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Each process writes here, with its id appended, since many tests capture stderr.
report=$scratch/report

# checked LABEL COMMAND...: runs a command that prints TAP lines. Any report fails it as well.
checked() {
    local status=0

    "${@:2}" >"$scratch/output" 2>&1 || status=$?
    sed -E "s|^(not )?ok - |&$1: |" "$scratch/output"
    cat /dev/null "$report".* >"$scratch/reports"
    rm -f "$report".*
    if [[ -s $scratch/reports ]] || ((status != 0)) || ! grep -q '^ok' "$scratch/output"; then
        head -n 100 "$scratch/reports" | sed 's/^/# /'
        echo "not ok - $1: status $status, and $(wc -l <"$scratch/reports") lines of reports"
    fi
}

# programs FOLDER: the test programs in that folder of the build's ctests.
programs() {
    find "$BUILDDIR/ctests/$1" -maxdepth 1 -type f -executable | sort
}

# under_valgrind TOOL PROGRAM [CASE]...
under_valgrind() {
    checked "$1: ${2#"$BUILDDIR/ctests/"}" valgrind --tool="$1" --quiet --error-exitcode=99 \
        --log-file="$report.%p" --num-callers=30 --fair-sched=try "${@:2}"
}

# on_model TOOL PROGRAM CASE...
on_model() {
    under_valgrind "$1" "$BUILDDIR/ctests/models/$2" "${@:3}"
}

# Newer kernels may put a program where AddressSanitizer wants its heap.
with_fixed_layout() {
    if setarch -R true 2>/dev/null; then
        setarch -R "$@"
    else
        "$@"
    fi
}
