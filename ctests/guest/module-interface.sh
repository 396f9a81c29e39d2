#!/bin/bash
# The kernel module by itself: what it refuses, how sessions end, races, hotplug, suspend and KVM.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

module=$source_root/utils/module

read -rd '' steps <<'END' || true
load_module
[ ! -e /modules/msr.ko ] || insmod /modules/msr.ko

# Emulated Arm CPUs count exactly only while one is online.
with_two_cpus() {
    tap random env HOTPLUG=1 module_random
    tap hotplug module_machine a_session_goes_on_when_its_cpu_goes_offline "$@"
    echo 0 >/sys/devices/system/cpu/cpu1/online
}

with_one_cpu() {
    tap values module_values
    tap lifetimes module_lifetimes
    echo 1 >/proc/sys/kernel/perf_event_max_sample_rate
    tap throttled module_throttled
}

# suspend_as_far_as LEVEL: the kernel goes that far, and then resumes.
suspend_as_far_as() {
    echo 0 >/sys/module/suspend/parameters/pm_test_delay
    echo "$1" >/sys/power/pm_test
    tap suspend module_machine sessions_survive_suspend
}

after_a_reset() {
    insmod /modules/grant.ko
    tap grant module_machine loading_the_module_leaves_a_granted_pmu_running
    echo 0 >/sys/module/grant/parameters/access
    tap reset module_machine interrupt_bits_that_a_reset_left_are_cleared
}

unload() {
    until [ "$(cat /sys/module/pmudirect/refcnt)" = 0 ]; do usleep 10000; done
    succeeds "rmmod after use" "^gone$" sh -c 'rmmod pmudirect && [ ! -e /dev/pmudirect ] && echo gone'
    usleep 20000
    kernel_has_no_complaint
}
END

# with_module LABEL ARCH [LAB OPTION]... <<SCRIPT
with_module() {
    { echo "$steps" && cat && echo unload; } | in_guest "$@" --module "$module"
}

for machine in 6.1:skylake 6.12:zen4; do
    with_module "${machine#*:}, ${machine%:*}" amd64 --kernel "${machine%:*}" --cpu "${machine#*:}" \
        --smp 2 <<END
export SEED=${machine//[^0-9]/}
with_two_cpus
with_one_cpu
suspend_as_far_as core
END
done

# The second has VHE, under which KVM holds the guest's registers for all of KVM_RUN.
for machine in 6.1:cortex-a53 6.12:max,pauth-impdef=on; do
    with_module "arm64, ${machine%:*}" arm64 --kernel "${machine%:*}" --cpu "${machine#*:}" \
        --smp 2 --el2 <<END
export SEED=${machine//[^0-9]/}
with_two_cpus a_thread_that_runs_a_vcpu_loses_its_program
with_one_cpu
tap KVM module_machine a_session_shares_its_cpu_with_a_vcpu
suspend_as_far_as platform
after_a_reset
END
done

with_module "armhf, 6.1" armhf <<'END'
tap random module_random
with_one_cpu
suspend_as_far_as platform
after_a_reset
END

# Only here do two CPUs truly run at once. Nothing is counted, so the host's speed does not matter.
with_module "armhf, 6.12, in parallel" armhf --kernel 6.12 --smp 2 --parallel <<'END'
tap random env SEED=2 HOTPLUG=1 module_random
END

with_module "pentium3, 6.1" i386 <<'END'
tap random env SEED=3 module_random
with_one_cpu
END

# It prints nothing but complaints.
run_sparse() {
    local triplet=${triplet_of[$1]} sysroot

    sysroot=$("$source_root/ctests/lab/guest" --arch "$1" --sysroot)
    cp -RL "$module" "$scratch/sparse-$1"
    env -i PATH="$PATH" DEBIAN_KERNEL_NO_CC_VERSION_CHECK=1 make -s -C "$sysroot/../kbuild" \
        M="$scratch/sparse-$1" C=2 CROSS_COMPILE="$triplet-" CC="$triplet-gcc" pmudirect.o 2>&1 ||
        echo "make failed"
}

# Between them, these compile every file.
for arch in amd64 arm64 armhf; do
    complaints=$(run_sparse "$arch")
    [[ -z $complaints ]] || printf '# %s\nnot ' "${complaints//$'\n'/$'\n'# }"
    echo "ok - $arch: sparse and the compiler have no complaint"
done
