# shellcheck shell=bash
# What the differential suites share. A level is a kind of CPU to build for and to run on.
# shellcheck source=../host/tap.bash
source "$(dirname "$0")/../host/tap.bash"

here=$(realpath "$(dirname "$0")")
lab=$here/../lab

if [[ ! -d $STAGE/lib/pmudirect ]]; then
    echo "ok - the simulator # SKIP this build has none"
    exit
fi
cd "$scratch" || exit
cp "$here/check" .
export PATH=$scratch:$STAGE/bin:$PATH LD_LIBRARY_PATH=$STAGE/lib

levels=(plain)
[[ $(uname -m) != x86_64 ]] || levels+=(avx2 avx512)

# Prints host, guest, or the reason for a skip.
place_of() {
    if [[ $1 == plain ]]; then
        echo host
    elif [[ $(uname -m) != x86_64 ]]; then
        echo "this is no x86-64"
    elif grep -qw "${1/512/512vl}" /proc/cpuinfo; then
        echo host
    elif [[ $1 == avx2 ]]; then
        echo "this CPU lacks AVX2"
    elif [[ -n ${EMULATE_AVX512:-} ]]; then
        echo guest
    else
        echo "this CPU lacks AVX-512; EMULATE_AVX512=1 runs it on Bochs"
    fi
}

# build LEVEL PROGRAM COMPILER ARGUMENT...: does nothing if the level cannot run.
build() {
    local options=(-O2)

    case $1,$(place_of "$1") in
    plain,host) ;;
    avx2,host) options=(-O3 -march=x86-64-v3) ;;
    avx512,host) options=(-O3 -march=native -mprefer-vector-width=512) ;;
    avx512,guest) options=(-O3 -march=icelake-server -mprefer-vector-width=512) ;;
    *) return ;;
    esac
    "$3" "${options[@]}" -o "$2" "${@:4}" 2>&1 | sed 's/^/# /'
}

# build_ours LEVEL PROGRAM ARGUMENT...
build_ours() {
    build "$1" "$2" gcc -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -I"$here/../.." "${@:3}"
}

# at LEVEL NAME ARGUMENT...: runs `check` here, or keeps it for the guest.
at() {
    local place name="$1: $2"

    place=$(place_of "$1")
    case $place in
    host) check "$name" "${@:3}" ;;
    guest) set -- "$name, on Bochs" "${@:3}" && echo "check ${*@Q}" >>for-guest ;;
    *) echo "ok - $name # SKIP $place" ;;
    esac
}

# run_guest [OPTION]...
# shellcheck disable=SC2120
run_guest() {
    [[ -s for-guest ]] || return 0
    "$lab/guest" --arch amd64 --cpu avx512 --timeout 1800 --add . "$@" \
        -- sh for-guest || echo "not ok - the guest ends"
}
