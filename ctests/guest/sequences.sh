#!/bin/bash
# Random sequences of PAPI calls on each route. docs/robustness.md has the variables.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

count=${SEQUENCES_COUNT:-6}

read -rd '' functions <<END || true
export SEQUENCES_SEED=${SEQUENCES_SEED:-1} SEQUENCES_COUNT=$count
export SEQUENCES_SHRINK=${SEQUENCES_SHRINK:-1}
# Listing the tracepoints would take most of each initialisation's time.
umount /sys/kernel/tracing

# on_route NAME [WORDS OF THE LOG]
on_route() {
    for subtract in 0 1; do
        # A sequence is too short to make a hot loop.
        [ \$subtract = 0 ] && warm=1 || warm=auto
        # Counting through perf ends the grant.
        [ ! -d /sys/module/grant ] || echo 1 >/sys/module/grant/parameters/access
        tap "\$1, SUBTRACT=\$subtract" env EXPECTED_ROUTE="\${2:-route \$1}" \\
            PAPI_PMUDIRECT_SUBTRACT=\$subtract PAPI_PMUDIRECT_WARM=\$warm \\
            sequences random_sequences_agree_with_the_model
        SEQUENCES_SEED=\$((SEQUENCES_SEED + SEQUENCES_COUNT))
    done
}
END

# in_guest_with_sequences LABEL ARCH [LAB OPTION]... <<SCRIPT
in_guest_with_sequences() {
    in_guest "$@" --timeout $((300 + 20 * count)) --add "$(build_for "$2")/ctests/sequences/sequences" \
        --module "$source_root/utils/module"
}

in_guest_with_sequences a53 arm64 <<END
$functions
# QEMU's Arm PMU can interrupt several periods late, under stock PAPI too.
export LATE_INTERRUPTS=1
on_route "perf with system calls"
sysctl -q kernel.perf_user_access=1
on_route "perf with user-space reads"
load_module
on_route module "kernel module"
rmmod pmudirect
sysctl -q kernel.perf_user_access=0
insmod /modules/grant.ko
on_route direct
kernel_has_no_complaint
END

in_guest_with_sequences skylake amd64 --cpu skylake <<END
$functions
on_route "perf with user-space reads"
echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
on_route "perf with system calls"
echo 1 >/sys/bus/event_source/devices/cpu/rdpmc
load_module
on_route module "kernel module"
rmmod pmudirect
grant_msrs
on_route direct
kernel_has_no_complaint
END
