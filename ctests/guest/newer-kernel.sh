#!/bin/bash
# The core suites on Linux 6.12; and what Arm servers have: BTI, KVM, ACPI and SMT.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

read -rd '' common <<'END' || true
succeeds "the kernel is 6.12" "^6\.12\." uname -r

counts_by() {
    succeeds "$1: exact" "$2" exact
    tap "$1" env EXPECTED_ROUTE="$2" hardware
}

uses_perfs_features() {
    tap perf env EXPECTED_ROUTE=route overflow hardware_events_overflow_through_perf
    tap perf env EXPECTED_ROUTE=route multiplex \
        sixty_four_hardware_events_are_scaled_and_never_run_backwards
    tap perf env EXPECTED_ROUTE=route processes
}
END

for arch in arm64 armhf; do
    link_exact_against_stock "$arch"
    { echo "$common" && cat; } <<'END' | in_guest "$arch, 6.12" "$arch" --kernel 6.12
counts_by "system calls" "route perf with system calls"
uses_perfs_features
if sysctl -q kernel.perf_user_access=1 2>/dev/null; then
    counts_by "user-space reads" "route perf with user-space reads"
    sysctl -q kernel.perf_user_access=0
fi

counters() {
    sysctl -q kernel.nmi_watchdog="$1" && papi_component_avail | grep -m 1 -o 'Counters: [0-9]*'
}
succeeds "the buddy watchdog takes no counter" "^$(counters 0)$" counters 1

insmod /modules/grant.ko
PAPI_PMUDIRECT_ROUTE=direct counts_by direct "route direct"
tap registers direct
tap direct departures
tap loss loss a_loss_keeps_the_last_good_totals survives_reprogramming_at_any_moment
kernel_has_no_complaint
END
done

link_exact_against_stock amd64
{ echo "$common" && cat; } <<'END' | in_guest "amd64, 6.12" amd64 --kernel 6.12
counts_by "user-space reads" "route perf with user-space reads"
uses_perfs_features
tap perf turns an_inherited_set_whose_child_lost_the_counters_says_so \
    an_attached_set_whose_task_lost_the_counters_and_ended_says_so \
    an_inherited_set_counts_beside_a_profiler_that_wants_every_counter \
    context_switches_and_restarts_are_no_loss_to_an_inherited_set
grant_msrs
PAPI_PMUDIRECT_ROUTE=direct counts_by direct "route direct"
succeeds "exact, directly, as an ordinary user" "route direct" $direct rawio exact
tap direct departures
tap loss loss a_loss_keeps_the_last_good_totals
kernel_has_no_complaint
END

# To binutils 2.40, the GCS bit is "unknown: 4".
for name in arm_registers read user_read; do
    readelf -n "$(build_for arm64)"/src/routes/*/*landing_pads-"$name"_aarch64.o |
        grep -E 'BTI, PAC, (GCS|<unknown: 4>)' >/dev/null || printf 'not '
    echo "ok - ${name}_aarch64.S says that it suits BTI, PAC and GCS"
done

in_guest server arm64 --kernel 6.12 --cpu max,pauth-impdef=on --smp 2 --el2 \
    --module "$source_root/utils/module" <<'END'
load_module
tap "BTI, module" env EXPECTED_ROUTE="kernel module" landing_pads reads_survive_interruption_anywhere
succeeds "the module is exact" "kernel module" taskset -c 0 exact
rm /dev/pmudirect
insmod /modules/grant.ko
tap "BTI, direct" $direct EXPECTED_ROUTE="route direct" landing_pads
rmmod grant
sysctl -q kernel.perf_user_access=1
tap "BTI, perf" env EXPECTED_ROUTE="route perf with user-space reads" landing_pads

insmod /modules/grant.ko
succeeds "cycles take the cycle counter" "^PMCCFILTR" pmudirect encode PAPI_TOT_CYC
echo 0-1 >/tmp/siblings
mount -o bind /tmp/siblings /sys/devices/system/cpu/cpu0/topology/thread_siblings_list
succeeds "with SMT they take an event counter" "^PMEVTYPER5 *0x80000011" pmudirect encode PAPI_TOT_CYC
succeeds "and are exact" "route direct" $direct taskset -c 0 exact
tap "KVM guest" trapped

# ACPI leaves no trace of the PMU in either.
mount -t tmpfs none /sys/firmware
mount -t tmpfs none /sys/bus/platform/devices
succeeds "encode finds a PMU that has no device" "^PMEVTYPER" pmudirect encode PAPI_TOT_INS
kernel_has_no_complaint
END
