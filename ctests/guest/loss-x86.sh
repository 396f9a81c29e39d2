#!/bin/bash
# x86 counters wrap, and threads leave their CPUs.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

in_guest "VIA C3 at 64 cycles an instruction" i386 --cpu c3 --shift 6 \
    --module "$source_root/utils/module" <<'END'
load_module
tap module env WIDTH=32 SHIFT=6 EXPECTED_ROUTE="kernel module" wraps three_wraps_with_no_read
rm /dev/pmudirect
insmod /modules/msr.ko
tap direct env WIDTH=32 SHIFT=6 EXPECTED_ROUTE="route direct" wraps
END

# Later chips have 48 bits, which would take hours to fill. Linux reloads this one's at 31.
# Page-table isolation would make each of the many ticks slow to emulate.
in_guest "core2 at 256 cycles an instruction" amd64 --cpu core2 --shift 8 \
    --append "mitigations=off nowatchdog" <<'END'
export SHIFT=8
tap perf env WIDTH=32 EXPECTED_ROUTE="route perf" wraps three_wraps_with_no_read \
    reads_across_a_wrap_never_jump
grant_msrs
tap direct env WIDTH=40 EXPECTED_ROUTE="route direct" wraps reads_across_a_wrap_never_jump
END

in_guest "zen4 with two CPUs" amd64 --cpu zen4 --smp 2 <<'END'
grant_msrs
tap moves moves a_moved_thread_restores_its_old_cpu a_moved_thread_fails_over
END
