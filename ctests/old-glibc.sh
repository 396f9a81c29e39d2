#!/bin/bash
# The host tests, built by GCC 8 and run on glibc 2.28 and its loader, as RHEL 8 has them.
# shellcheck source=host/tap.bash
source "$(dirname "$0")/host/tap.bash"

readonly title='glibc 2.28'
readonly packages=(gcc_impl_linux-64=8 sysroot_linux-64=2.28 json-c=0.13)
# These mix our library with the system's programs and compilers, and so with its glibc.
readonly unfit='/host/(bindings|callers|conformance|debian-tools|languages|profile|simulator)\.sh$'

source_root=$(realpath "$(dirname "$0")/..")
tools=${PMUDIRECT_BUILD:?}/lab/gcc-8
folder=$PMUDIRECT_BUILD/old-glibc
libraries=$tools/x86_64-conda-linux-gnu/sysroot/lib64
unset MAKEFLAGS LD_LIBRARY_PATH

get_tools() {
    [[ ! -e $tools/whole ]] || return 0
    rm -rf "$tools"
    micromamba create --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
        "${packages[@]}" && touch "$tools/whole"
}

# Named gcc, so that the scripts' own programs get it too. libgcc_s is linked, since glibc would
# otherwise load the system's when a thread exits.
write_compiler() {
    mkdir -p "$folder/bin"
    cat >"$folder/bin/gcc" <<END
#!/bin/sh
case " \$* " in *" -v "* | *" --version "*) exec $tools/bin/x86_64-conda-linux-gnu-gcc "\$@" ;; esac
exec $tools/bin/x86_64-conda-linux-gnu-gcc -Wl,--push-state,--no-as-needed,-lgcc_s,--pop-state "\$@" \\
    -Wl,--dynamic-linker=$libraries/ld-linux-x86-64.so.2,-rpath,$libraries:$tools/lib
END
    chmod +x "$folder/bin/gcc"
}

variable() {
    make -s -C "$BUILDDIR" "print-$1"
}

# -Og is the quickest to build and run. The system's libpfm4 and Valgrind are for its own glibc.
build() {
    local arguments=(--with-papi-src="$(variable PAPI_SRCDIR)" --disable-lto
        --with-libpfm=bundled --disable-simulator CC=gcc CFLAGS=-Og CPPFLAGS= LDFLAGS=
        "JSON_CFLAGS=-idirafter $tools/include" "JSON_LIBS=-L$tools/lib -ljson-c")

    cd "$folder" || return
    if [[ ! -f Makefile || $(<arguments) != "${arguments[*]}" ]]; then
        "$source_root/configure" "${arguments[@]}" && echo "${arguments[*]}" >arguments || return
    fi
    make -s -j"$(nproc)" check-programs
}

[[ $(uname -m) == x86_64 ]] || skip "$title" "its compiler is for x86-64"
[[ -e $tools/whole ]] || command -v micromamba >/dev/null ||
    skip "$title" "micromamba, which gets that glibc and GCC 8, is not installed"

step "$title: micromamba gets it" get_tools
write_compiler
PATH=$folder/bin:$PATH
step "$title: GCC 8 builds everything" build
export PMUDIRECT_BUILD=$folder BUILDDIR=$folder STAGE=$folder/papi/prefix OTHER_GLIBC=1
LD_TRACE_LOADED_OBJECTS=1 expect "$title: programs run on it" "libc\.so\.6 => $libraries/" \
    "$STAGE/bin/papi_avail"

for program in $(variable HOST_TESTS | grep -vE "$unfit"); do
    run_suite "$title: $(basename "$(dirname "$program")")/$(basename "$program" .sh)" "$program"
done
