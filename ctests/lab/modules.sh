# SPDX-License-Identifier: BSD-3-Clause
# Kernel modules for the guests. Part of `guest`, whose variables it shares.
# shellcheck shell=bash disable=SC2154

compile_module() {
    local folder=$1 source=$2
    require_programs make "$triplet-gcc"
    cp -RL --no-preserve=mode "$source/." "$folder"
    # Under `make check`, the environment holds flags that are not meant for the kernel.
    # Type information would take pahole, and no test needs it.
    quietly env -i PATH="$PATH" make -C "$kernel_folder/kbuild" M="$folder" \
        CROSS_COMPILE="$triplet-" CC="$triplet-gcc" CONFIG_DEBUG_INFO_BTF_MODULES= modules
}

install_modules() {
    local destination=$1 source folder
    local sources=("${module_sources[@]}")
    cp -R "$kernel_folder/modules/." "$destination"
    [[ $family != arm ]] || sources+=("$lab_source/grant")
    for source in "${sources[@]}"; do
        folder=$kernel_folder/cache/module-$(digest_of_folder "$source")
        build_once "$folder" compile_module "$source"
        find "$folder" -name '*.ko' -exec cp -t "$destination" {} +
    done
}
