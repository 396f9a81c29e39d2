# shellcheck shell=bash
# Shared by setup and lint. A target is "native" or a cross triplet, and has a build folder.

build_root=$(realpath -m "${PMUDIRECT_BUILD:-${source_root:?}/build}")

say() {
    echo "setup: $*" >&2
}

die() {
    say "$@"
    exit 1
}

refuse_spaces() {
    local path

    for path; do
        [[ $path != *[[:space:]]* ]] || die "make cannot handle the space in '$path': use another path"
    done
}

# logged LOG COMMAND...: shows the command's output only if it fails.
logged() {
    local log=$1

    "${@:2}" >"$log" 2>&1 && return
    tail -n 30 "$log" >&2
    die "$2 failed; the whole log is $log"
}

make_in() {
    make -s --no-print-directory -j"$(nproc)" -C "$build_root/$1" "${@:2}"
}

# make_variable TARGET NAME: prints the variable's words, one a line.
make_variable() {
    make_in "$1" "print-$2" | sed '/^$/d'
}
