#!/bin/bash
# Our prefix, built from Debian 13's PAPI 7.1, and the host tests that depend on PAPI's release.
# shellcheck source=host/tap.bash
source "$(dirname "$0")/host/tap.bash"

readonly title='PAPI 7.1'
readonly wanted='/papi/|/faults/test_software$|/host/(bindings|exports|papi-presets|regions|stat)\.sh$'

source_root=$(realpath "$(dirname "$0")/..")
folder=${PMUDIRECT_BUILD:?}/newer-papi
unset MAKEFLAGS LD_LIBRARY_PATH

wanted_tests() {
    make -s -C "$folder" print-HOST_TESTS | grep -E "$wanted"
}

# -Og is the quickest to build and run.
build() {
    local papi

    papi=$("$source_root/ctests/lab/download" source papi trixie)/source &&
        mkdir -p "$folder" && cd "$folder" || return
    [[ -f Makefile ]] || "$source_root/configure" --with-papi-src="$papi" --prefix="$folder/stage" \
        --enable-werror --disable-lto CFLAGS=-Og || return
    make -s -j"$(nproc)" install && make -s -j"$(nproc)" check-programs
}

command -v apt-get >/dev/null || skip "$title" "without apt, its source is not at hand"
step "$title: the prefix builds" build
export BUILDDIR=$folder STAGE=$folder/stage
expect "$title: it is that release" "7\.1\." "$STAGE/bin/papi_version"
for program in $(wanted_tests); do
    run_suite "$title: $(basename "$(dirname "$program")")/$(basename "$program" .sh)" "$program"
done
