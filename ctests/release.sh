#!/bin/bash
# The release tarball makes RPMs, installs under DESTDIR, serves users' builds, and uninstalls.
# One build does for all: rpmbuild's, which leaves its folder.
# shellcheck source=host/tap.bash
source "$(dirname "$0")/host/tap.bash"

unset MAKEFLAGS LD_LIBRARY_PATH
prefix=$scratch/prefix
cd "$scratch" || exit

version=$(make -s -C "$BUILDDIR" print-PACKAGE_VERSION)
source=$scratch/rpm/BUILD/pmudirect-$version

build_rpms() {
    local flags="--nodeps --noclean --define 'papi_prefix $prefix' --define 'optflags -O0'"

    flags+=" --define 'configure_flags --disable-lto --with-libpfm=$(make -s -C "$BUILDDIR" print-PFM_ORIGIN)'"
    flags+=" --define '_binary_payload w0.gzdio' --define '_source_payload w0.gzdio'"
    make -s -C "$BUILDDIR" rpm rpm_folder="$scratch/rpm" RPMBUILD_FLAGS="$flags" &>rpm.log ||
        tail -n 30 rpm.log
    find rpm/RPMS rpm/SRPMS -name '*.rpm' -printf '%f\n' | sort | xargs
}

# unpack NAME: into a folder of that name.
unpack() {
    mkdir "$1" && rpm2cpio rpm/RPMS/*/"$1-$version"-*.rpm | cpio --quiet -idD "$scratch/$1"
}

count_papi_dependencies() {
    rpm -qp --provides --requires rpm/RPMS/*/"pmudirect-$version"-*.rpm >dependencies &&
        grep -q '^libc\.so' dependencies && echo "$(grep -cE 'lib(papi|sde)' dependencies) found"
}

compare_module() {
    local module=pmudirect-dkms/usr/src/pmudirect-$version

    unpack pmudirect-dkms && test -f pmudirect-dkms/usr/lib/udev/rules.d/70-pmudirect.rules &&
        [[ -z $(find "$source/utils/module" "$module" -type l) ]] &&
        diff -r -x local.mk -x .clang-format "$source/utils/module" "$module" && grep VERSION "$module/dkms.conf"
}

install_staged() {
    make -s -C "$source/build" install DESTDIR="$scratch/root" && [[ ! -e $prefix ]] &&
        ln -s "$scratch/root$prefix" "$prefix" && echo installed
}

# expect_count NAME COMMAND
expect_count() {
    if "$2" doctor --json | grep -q '"route": *null'; then
        expect "$1" 'PAPI_TOT_INS,[1-9]' "$2" stat --sim --csv -e PAPI_TOT_INS true
    else
        expect "$1" 'page-faults,[1-9]' "$2" stat --csv -e page-faults true
    fi
}

# with_pkg_config COMPILER EXAMPLE
with_pkg_config() {
    local flags

    read -ra flags < <(pkg-config --cflags --libs pmudirect)
    "$1" "$source/examples/$2" "${flags[@]}" -o example && ldd example
}

# with_module FOLDER COMMAND...: in a shell that has the real `module` command.
with_module() (
    set +u
    eval "$(modulecmd bash autoinit)" && module use "$1" && module load pmudirect && "${@:2}"
)

unload() {
    module unload pmudirect && echo "left: $(env | grep -v MODULE | grep -F "$prefix")."
}

# As most projects find PAPI. The system's own is there to be found by mistake.
with_cmake() {
    mkdir -p project
    cat >project/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.11)
project(user C)
find_path(PAPI_INCLUDE papi.h)
find_library(PAPI_LIBRARY papi)
add_executable(matmul $source/examples/matmul.c)
target_include_directories(matmul PRIVATE \${PAPI_INCLUDE})
target_link_libraries(matmul \${PAPI_LIBRARY})
file(WRITE found "\${PAPI_INCLUDE} \${PAPI_LIBRARY}")
END
    # CMake also looks beside the folders of these, which would hide the lack of a prefix path.
    PATH=${PATH#"$prefix/bin:"}
    unset LIBRARY_PATH CPATH
    cmake -S project -B project/build >/dev/null && cmake --build project/build >/dev/null &&
        echo "$(<project/found): $(project/build/matmul | grep Multiplied)"
}

uninstall() {
    make -s -C "$source/build" uninstall DESTDIR="$scratch/root" &&
        echo "left: $(find "$scratch/root" ! -type d)."
}

expect "the tarball makes the three RPMs" \
    "^pmudirect-$version-[^ ]* pmudirect-$version-[^ ]* pmudirect-dkms-$version-[^ ]*noarch.rpm$" build_rpms
unpack pmudirect
expect_count "the RPM counts, unpacked elsewhere" pmudirect/usr/bin/pmudirect
expect "it neither offers nor needs the system's PAPI" '^0 found$' count_papi_dependencies
expect "its module file is where module looks" "^$prefix$" \
    with_module "$scratch/pmudirect/usr/share/modulefiles" printenv PAPI_DIR
expect "its completion is where bash looks" '^complete ' \
    cat pmudirect/usr/share/bash-completion/completions/pmudirect
expect "the DKMS package has the rule, and the module's source for this version" "\"$version\"" \
    compare_module

modules=$prefix/share/modulefiles
expect "the tarball installs under DESTDIR" '^installed$' install_staged
expect_count "and counts" "$prefix/bin/pmudirect"
PKG_CONFIG_PATH=$prefix/lib/pkgconfig expect "a program built with pkg-config gets our library" \
    "=> $prefix/lib/libpapi" with_pkg_config gcc matmul.c
expect "the command finds it too" "^$(realpath "$prefix")/lib$" \
    "$prefix/bin/pmudirect" run printenv LD_LIBRARY_PATH
expect "module load finds the command" "^$prefix/bin/pmudirect$" with_module "$modules" type -P pmudirect
expect "and serves a Fortran build" "=> $prefix/lib/libpapi" \
    with_module "$modules" with_pkg_config gfortran faults.f90
expect "and a CMake project" "^$prefix/include $prefix/lib/libpapi.so: Multiplied" \
    with_module "$modules" with_cmake
expect "the prefix has bash's completion" '^complete ' \
    cat "$prefix/share/bash-completion/completions/pmudirect"
expect "module unload leaves nothing" '^left: \.$' with_module "$modules" unload
expect "uninstalling leaves no file" '^left: \.$' uninstall
