#!/bin/bash
# Direct access is lost in every way that it can be, and counters wrap.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

for arch in arm64 armhf; do
    in_guest "$arch" "$arch" <<'END'
insmod /modules/grant.ko
tap loss loss
END
    in_guest "$arch at 64 cycles an instruction" "$arch" --shift 6 \
        --module "$source_root/utils/module" <<'END'
export WIDTH=32 SHIFT=6
load_module
tap module env EXPECTED_ROUTE="kernel module" wraps three_wraps_with_no_read reads_across_a_wrap_never_jump
rm /dev/pmudirect
insmod /modules/grant.ko
tap direct env EXPECTED_ROUTE="route direct" wraps
rmmod grant
sysctl -qe kernel.perf_user_access=1
tap perf env EXPECTED_ROUTE="route perf" wraps reads_across_a_wrap_never_jump
END
done

# On ARMv7, QEMU starves the second CPU while it counts instructions.
in_guest "arm64 with two CPUs" arm64 --smp 2 <<'END'
insmod /modules/grant.ko
tap moves moves
END
