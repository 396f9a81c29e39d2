# SPDX-License-Identifier: BSD-3-Clause
# QEMU for x86, built from Debian's source with the PMU in qemu/. Part of `guest`, whose variables
# it shares.
# shellcheck shell=bash disable=SC2034,SC2154

readonly EMULATOR_PACKAGES=(dpkg-dev gcc libglib2.0-dev libpixman-1-dev meson ninja-build patch
    qemu-system-data seabios xz-utils)
readonly EMULATOR_OPTIONS=(--target-list=x86_64-softmmu --without-default-features
    --without-default-devices --with-devices-x86_64=lab --disable-fdt --disable-install-blobs
    --disable-debug-info --disable-qom-cast-debug --disable-stack-protector --disable-werror)

# Neither the project's compiler flags nor those of a `make` above us are meant for QEMU.
in_clean_environment() {
    env -i -C "$1" PATH="$PATH" "${@:2}"
}

fetch_emulator_source() {
    local folder=$1 apt_folder=$1/apt host_arch
    require_programs apt-get dpkg-source patch
    host_arch=$(dpkg --print-architecture)
    echo "guest: downloading Debian's source of QEMU" >&2
    unpack_source_package "$folder/source" qemu
    quietly patch -d "$folder/source" -p1 -i "$lab_source/qemu/hooks.patch"
}

# The tree keeps its objects, so that a change to the PMU recompiles only a few files.
compile_emulator() {
    local folder=$1 tree=$2 lock
    require_programs gcc meson ninja
    build_once "$tree" fetch_emulator_source
    exec {lock}>"$tree.lock"
    flock "$lock"
    echo "guest: building QEMU with an x86 PMU, in $tree" >&2
    cp "$lab_source"/qemu/*.[ch] "$tree/source/target/i386/tcg"
    mkdir -p "$tree/objects"
    [[ -f $tree/objects/build.ninja ]] ||
        quietly in_clean_environment "$tree/objects" ../source/configure "${EMULATOR_OPTIONS[@]}"
    quietly in_clean_environment "$tree/objects" ninja qemu-system-x86_64
    cp "$tree/objects/qemu-system-x86_64" "$folder"
    exec {lock}>&-
}

# The cache lies outside the build folder, so that every checkout shares it.
prepare_emulator() {
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}/pmudirect version tree folder
    [[ $family == x86 ]] || {
        require_programs "$emulator"
        return
    }
    version=$(dpkg-query --show --showformat='${source:Version}' qemu-system-data) ||
        die "qemu-system-data is missing; \`guest --packages\` lists what to install"
    tree=$cache/qemu-$(cat - "$lab_source/qemu/hooks.patch" <<<"$version ${EMULATOR_OPTIONS[*]}" | digest)
    folder=$tree-pmu-$(digest_of_folder "$lab_source/qemu")
    build_once "$folder" compile_emulator "$tree"
    emulator=$folder/qemu-system-x86_64
}
