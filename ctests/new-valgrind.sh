#!/bin/bash
# The simulator on the newest Valgrind that it supports. The other suites have the system's.
# shellcheck source=host/tap.bash
source "$(dirname "$0")/host/tap.bash"

readonly version=3.27.1
readonly title="Valgrind $version"

source_root=$(realpath "$(dirname "$0")/..")
valgrind=${PMUDIRECT_BUILD:?}/lab/valgrind-$version
folder=$PMUDIRECT_BUILD/new-valgrind
unset MAKEFLAGS LD_LIBRARY_PATH

# A tool is static, so it needs none of the package's dependencies.
get_valgrind() {
    rm -rf "$valgrind"
    micromamba create --quiet --yes --no-deps --prefix "$valgrind" --override-channels \
        --channel conda-forge "valgrind=$version" && touch "$valgrind/whole"
}

# configure_with FOLDER_OF_VALGRIND_PC
configure_with() {
    "$source_root/configure" --enable-werror --enable-simulator --disable-lto PKG_CONFIG_PATH="$1" \
        --with-papi-src="$(make -s -C "$BUILDDIR" print-PAPI_SRCDIR)"
}

# Only the tool depends on the Valgrind, so the rest of the prefix is a copy.
build() (
    mkdir -p "$folder" && cd "$folder" || exit
    grep -qsF "$valgrind/" Makefile || configure_with "$valgrind/lib/pkgconfig" || exit
    make -s -j"$(nproc)" utils/simulator/tool && cp -a "$STAGE" "$scratch/stage" &&
        cp utils/simulator/tool "$scratch/stage/lib/pmudirect/pmudirect-sim" &&
        ln -sf "$(make -s print-VALGRIND_PRELOAD)" "$scratch/stage/lib/pmudirect/"
)

folders_of_headers() {
    grep -ohE '[^ ]*/(pub_tool_|libvex)[a-z0-9_]*\.h' "$folder"/utils/simulator/.deps/*.Po |
        xargs realpath | xargs dirname | sort -u | xargs
}

# Its tools link, and crash as they start.
configure_with_unfit_package() (
    mkdir "$scratch/unfit" && cd "$scratch/unfit" || exit
    sed 's/^Libs:/& -Wl,--entry=0/' "$valgrind/lib/pkgconfig/valgrind.pc" >valgrind.pc
    configure_with "$PWD" >/dev/null
)

[[ -x $STAGE/lib/pmudirect/pmudirect-sim ]] || skip "$title" "this build has no simulator"
if [[ ! -e $valgrind/whole ]]; then
    command -v micromamba >/dev/null || skip "$title" "micromamba, which gets it, is not installed"
    get_valgrind >"$scratch/log" 2>&1 ||
        skip "$title" "micromamba cannot get it: $(tail -n 1 "$scratch/log")"
fi

step "$title: the tool builds" build
expect "$title: with that release's headers alone" "^$(realpath "$valgrind")/include/valgrind$" \
    folders_of_headers
expect_status 1 "$title: configure refuses a package whose tools do not run" 'does not run here' \
    configure_with_unfit_package
export STAGE=$scratch/stage
# shellcheck disable=SC2016
expect "$title: programs run on it" "$(realpath "$valgrind")/.*vgpreload_core" \
    pmudirect run --sim -- sh -c 'realpath "$LD_PRELOAD"'
run_suite "$title" "$source_root/ctests/host/simulator.sh"
run_suite "$title" "$source_root/ctests/host/callers.sh"
