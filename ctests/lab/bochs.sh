# SPDX-License-Identifier: BSD-3-Clause
# A machine with AVX-512, which QEMU cannot emulate. Part of `guest`, whose variables it shares.
# shellcheck shell=bash disable=SC2034,SC2154

# Debian's binary has a debugger compiled in, which makes it slower, and it needs a display.
readonly BOCHS_OPTIONS=(--with-nogui --enable-x86-64 --enable-cpu-level=6 --enable-avx --enable-evex
    --enable-all-optimizations --enable-pci --disable-plugins --disable-docbook --disable-readline
    --disable-cdrom --disable-large-ramfile CXXFLAGS=-O2)
readonly BOCHS_MEGABYTES=1024 IMAGE_ADDRESS=0x1000000 RAMDISK_ADDRESS=0x6000000
# Bochs misreports the size of a compacted XSAVE area, for which Linux would turn AVX off, and
# claims FSRM without ERMS, which hangs Linux. The other arguments leave out devices that only a
# BIOS would set up, and slow steps of the boot.
readonly BOCHS_ARGUMENTS=("console=ttyS0,115200" quiet panic=-1 cryptomgr.notests reboot=triple
    "clearcpuid=xsaves,xsavec,fsrm" acpi=off pci=off nolapic mitigations=off tsc=reliable rodata=off
    tsc_early_khz=200000 init_on_alloc=0 i8042.nokbd i8042.noaux random.trust_cpu=on
    "initcall_blacklist=tracer_init_tracefs,ftrace_check_for_weak_functions,trace_eval_init,init_hw_perf_events")

compile_bochs() {
    local folder=$1 apt_folder=$1/apt host_arch
    require_programs apt-get dpkg-source g++ make
    host_arch=$(dpkg --print-architecture)
    echo "guest: building Debian's source of Bochs, in $folder" >&2
    unpack_source_package "$folder/source" bochs
    quietly in_clean_environment "$folder/source" ./configure "${BOCHS_OPTIONS[@]}"
    quietly in_clean_environment "$folder/source" make -j"$(nproc)" bochs
    mv "$folder/source/bochs" "$folder"
    rm -rf "$folder/source"
}

flatten_kernel() {
    "$triplet-objcopy" --output-target=binary "$kernel_image" "$1/flat"
    # Xen's note of type 18 holds the 32-bit entry point, little-endian.
    "$triplet-readelf" --notes "$kernel_image" |
        awk '/0x00000012\)/ { getline; print "0x" $6 $5 $4 $3 }' >"$1/entry"
}

prepare_bochs() {
    local folder
    folder=${XDG_CACHE_HOME:-$HOME/.cache}/pmudirect/bochs-$(digest <<<"${BOCHS_OPTIONS[*]}")
    build_once "$folder" compile_bochs
    emulator=$folder/bochs
    flat_kernel=$(dirname "$kernel_image")-flat
    build_once "$flat_kernel" flatten_kernel
}

# There is no BIOS and no disk: the kernel and the initramfs are in memory from the start.
write_bochs_images() {
    local initramfs=$1
    cp "$flat_kernel/flat" "$run_folder/memory"
    truncate --size=$((RAMDISK_ADDRESS - IMAGE_ADDRESS)) "$run_folder/memory"
    cat "$initramfs" >>"$run_folder/memory"
    quietly "$triplet-gcc" -c "$lab_source/reset.S" -o "$run_folder/reset.o" \
        -DENTRY="$(<"$flat_kernel/entry")" -DIMAGE="$IMAGE_ADDRESS" -DRAMDISK="$RAMDISK_ADDRESS" \
        -DRAMDISK_SIZE="$(stat --format=%s "$initramfs")" -DMEMORY=$((BOCHS_MEGABYTES << 20)) \
        -DARGUMENTS="\"${BOCHS_ARGUMENTS[*]} ${kernel_arguments[*]}\""
    "$triplet-objcopy" --output-target=binary --only-section=.text "$run_folder/reset."{o,rom}
}

configure_bochs() {
    write_bochs_images "$1"
    cat >"$run_folder/bochsrc" <<END
cpu: model=$cpu, ips=200000000, reset_on_triple_fault=0, ignore_bad_msrs=1
memory: guest=$BOCHS_MEGABYTES, host=$BOCHS_MEGABYTES
romimage: file=$run_folder/reset.rom
vgaromimage: file=/usr/share/seabios/vgabios-isavga.bin
optramimage1: file=$run_folder/memory, address=$IMAGE_ADDRESS
com1: enabled=1, mode=file, dev=$run_folder/console
com2: enabled=1, mode=file, dev=$run_folder/output
clock: sync=none, time0=utc
display_library: nogui
speaker: enabled=0
log: $run_folder/log
info: action=ignore
error: action=ignore
panic: action=fatal
END
    emulator_command=("$emulator" -q -f "$run_folder/bochsrc")
    # The guest ends by a triple fault, which is a panic to Bochs.
    normal_status=1
}
