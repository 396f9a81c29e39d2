#!/bin/bash
# Every system call and allocation that our code makes has a seam in ctests/faults, to fail it.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

readonly cannot_fail='clock_gettime|geteuid|getpid|getrusage|gettid|getuid|nanosleep'
readonly allocators='malloc calloc realloc reallocarray aligned_alloc posix_memalign strdup strndup
    asprintf getline scandir tsearch setenv fopen fdopen opendir pthread_create sigaction'

# Prints the symbols in that state, less the marks of large files and of _FORTIFY_SOURCE.
symbols() {
    readelf -sW "${@:2}" | awk -v state="$1" '$5 == "GLOBAL" && ($7 == "UND") == (state == "used") \
        { print $8 }' | sed -E 's/^(seam_)?(__)?//; s/(_chk|_2)$//; s/64$//' | sort -u
}

fallible() {
    echo '#include <sys/syscall.h>' | gcc -dM -E - | sed -nE 's/^#define SYS_([^ ]*) .*/\1/p' |
        sed 's/64$//' | grep -vxE "$cannot_fail"
    xargs -n 1 <<<"$allocators"
}

list_calls_without_seam() {
    local objects

    cd "$BUILDDIR/papi/src" && read -ra objects <pmudirect/objects &&
        symbols used "${objects[@]}" | grep -xFf <(fallible) >"$scratch/calls" &&
        ! grep -vxFf <(symbols defined "$BUILDDIR/ctests/faults/seams.o") "$scratch/calls" &&
        echo none
}

expect "each call that can fail has a seam in ctests/faults/seams.c" '^none$' list_calls_without_seam
