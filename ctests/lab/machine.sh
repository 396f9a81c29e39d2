# SPDX-License-Identifier: BSD-3-Clause
# The emulated machines. Part of `guest`, whose variables it shares.
# shellcheck shell=bash disable=SC2034,SC2154

emulator_pid=
uses_bochs=no

declare -rA X86_CPUS=(
    [core2]=Penryn
    [skylake]=Skylake-Server
    [icelake]="Skylake-Server,model=106"
    [sapphirerapids]="Skylake-Server,model=143"
    [emeraldrapids]="Skylake-Server,model=207"
    [graniterapids]="Skylake-Server,model=173"
    [sierraforest]="Skylake-Server,model=175"
    [clearwaterforest]="Skylake-Server,model=221"
    [zen2]=EPYC-Rome
    [zen3]="EPYC-Rome,family=25,model=1"
    [zen4]="EPYC-Milan,model=17"
    [zen5]="EPYC-Milan,family=26,model=2"
    [zen6]="EPYC-Milan,family=26,model=80"
    [c3]="pentium3,vendor=CentaurHauls,family=6,model=9"
    [winchip-c6]="pentium3,vendor=CentaurHauls,family=5,model=4"
    [winchip2]="pentium3,vendor=CentaurHauls,family=5,model=8"
)

select_arm_machine() {
    family=arm
    console_port=ttyAMA0
    output_port=ttyS0
    output_device=pci-serial
}

# The CPU is bare metal with a PMU, unless the caller's properties, which come last, say otherwise.
select_x86_machine() {
    local name=${cpu%%,*}
    family=x86
    board=pc
    cpu=${X86_CPUS[${name:-none}]:-$name},check=off,pmu=on,hypervisor=off${cpu#"$name"}
    console_port=ttyS0
    output_port=ttyS1
    output_device=isa-serial
}

# Each machine has two serial ports: the kernel's console, and one for the command alone.
select_architecture() {
    case $arch in
    arm64)
        triplet=aarch64-linux-gnu
        kernel_flavour=arm64
        emulator="qemu-system-aarch64"
        board=virt
        [[ $el2 == no ]] || board+=,virtualization=on
        cpu=${cpu:-cortex-a53}
        select_arm_machine
        # QEMU's A64FX claims a GICv3's system registers, and Linux panics if they are absent.
        [[ $cpu != a64fx* ]] || board+=,gic-version=3
        ;;
    armhf)
        triplet=arm-linux-gnueabihf
        kernel_flavour=armmp
        emulator="qemu-system-arm"
        board=virt,highmem=off # without LPAE the kernel cannot reach PCI above 4 GiB
        cpu=${cpu:-cortex-a7}
        select_arm_machine
        ;;
    amd64)
        triplet=x86_64-linux-gnu
        kernel_flavour=amd64
        cpu=${cpu:-skylake}
        select_x86_machine
        [[ $cpu != avx512,* ]] || uses_bochs=yes cpu=tigerlake
        ;;
    i386)
        triplet=i686-linux-gnu
        kernel_flavour=686
        cpu=${cpu:-pentium3}
        select_x86_machine
        ;;
    ppc64el)
        triplet=powerpc64le-linux-gnu
        kernel_flavour=powerpc64le
        emulator="qemu-system-ppc64"
        # The small firmware starts at once, and the emulator lacks the Spectre workarounds.
        board=pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off
        cpu=${cpu:-power9}
        family=power console_port=hvc0 output_port=hvc1 output_device=spapr-vty
        ;;
    riscv64)
        triplet=riscv64-linux-gnu
        kernel_flavour=riscv64
        emulator="qemu-system-riscv64"
        board=virt
        cpu=${cpu:-rv64,sscofpmf=on}
        family=riscv console_port=ttyS0 output_port=ttyS1 output_device=pci-serial
        ;;
    *) die "--arch takes arm64, armhf, amd64, i386, ppc64el or riscv64, not '$arch'" ;;
    esac
    target=$triplet
    [[ $arch,$(uname -m) != amd64,x86_64 ]] || target=native
}

# QEMU leaves the /pmu node of a 32-bit machine empty, so no driver would bind.
add_pmu_to_device_tree() {
    local tree=$run_folder/machine.dtb
    local private_interrupt=1 pmu_interrupt=7 level_high=4
    local cpu_mask=$(((1 << cpu_count) - 1))
    require_programs fdtput
    quietly "$emulator" "${machine_options[@]}" -machine "dumpdtb=$tree"
    fdtput -p -t s "$tree" /pmu compatible "arm,${cpu%%,*}-pmu"
    fdtput -t u "$tree" /pmu interrupts \
        "$private_interrupt" "$pmu_interrupt" $((cpu_mask << 8 | level_high))
    machine_options+=(-dtb "$tree")
}

configure_qemu() {
    machine_options=(-machine "$board" -cpu "$cpu" -smp "$cpu_count" -m 512 -accel tcg
        -nodefaults -display none -no-reboot)
    boot_arguments=("console=$console_port" quiet panic=-1 cryptomgr.notests)

    # Under -icount the guest's clock counts instructions, and only then does Arm's PMU.
    [[ $parallel == yes ]] || machine_options+=(-icount "shift=$icount_shift,sleep=off")
    if [[ $family == x86 ]]; then
        machine_options+=(-L /usr/share/seabios -L /usr/share/qemu)
        boot_arguments+=(tsc=reliable)
    fi
    # Under -icount a second ARMv7 or x86 CPU hangs the boot, so init brings it up afterwards.
    [[ $arch == arm64 ]] || boot_arguments+=(maxcpus=1)

    case $arch,$pmu_driver in
    arm64,no) boot_arguments+=(initcall_blacklist=armv8_pmu_driver_init) ;;
    armhf,yes) add_pmu_to_device_tree ;;
    ppc64el,no) boot_arguments+=(initcall_blacklist=init_ppc64_pmu) ;;
    riscv64,no) boot_arguments+=("initcall_blacklist=pmu_sbi_devinit,riscv_pmu_legacy_devinit") ;;
    amd64,no | i386,no) boot_arguments+=(initcall_blacklist=init_hw_perf_events) ;;
    esac
    emulator_command=("$emulator" "${machine_options[@]}"
        -chardev "file,id=console,path=$run_folder/console,append=on" -serial chardev:console
        -chardev "file,id=output,path=$run_folder/output,append=on"
        -device "$output_device,chardev=output" -kernel "$kernel_image" -initrd "$1"
        -append "${boot_arguments[*]} ${kernel_arguments[*]}")
}

die_with_console() {
    tr -d '\r' <"$run_folder/console" >&2
    die "$@"
}

# Streams the command's output and sets command_status.
run_machine() {
    local initramfs=$1 console=$run_folder/console output=$run_folder/output
    local emulator_status=0 normal_status=0
    if [[ $uses_bochs == yes ]]; then
        configure_bochs "$initramfs"
    else
        configure_qemu "$initramfs"
    fi
    touch "$console" "$output"

    # The limit is on CPU time, so that a busy host fails no test.
    timeout --kill-after=5 $((10 * time_limit)) prlimit --cpu="$time_limit" \
        "${emulator_command[@]}" </dev/null >>"$console" 2>&1 &
    emulator_pid=$!
    tail --follow --bytes=+1 --sleep-interval=0.05 --pid="$emulator_pid" "$output" &
    wait "$emulator_pid" || emulator_status=$?
    emulator_pid=
    wait

    case $emulator_status in
    "$normal_status") ;;
    124 | 137) die_with_console "timed out, with --timeout $time_limit" ;;
    *) die_with_console "$emulator failed" ;;
    esac
    command_status=$(sed -n 's/.*guest: command status \([0-9]\+\).*/\1/p' "$console" | tail -n 1)
    [[ -n $command_status ]] || die_with_console "the guest stopped before the command finished"
}

stop_machine() {
    [[ -n $emulator_pid ]] || return 0
    kill "$emulator_pid" 2>/dev/null || true
    wait
}
