#!/bin/bash
# POWER and RISC-V, where we count through perf alone.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

for arch in ppc64el riscv64; do
    # The host's tests of PAPI's interface. These PMUs are too crude for them.
    in_guest "$arch" "$arch" --no-driver <<'END'
for program in any_time causes descriptors event_files executable inherit interposed locks \
    multiplex names neighbours overflow processes reload set_states software subtract tau_calls timer; do
    tap "no PMU" $program
done
END
    # They count instructions and cycles, and some of the kernel's too, so the tests allow 1%.
    in_guest "$arch" "$arch" <<'END'
tap perf names
tap perf hardware two_sets_take_turns a_second_init_counts_and_nothing_is_left_behind
succeeds "stat counts" '^event,instructions,[1-9]' pmudirect stat --csv -e instructions known_work 100
kernel_has_no_complaint
END
done

in_guest "riscv64 with no privilege filter" riscv64 --cpu rv64 <<'END'
succeeds "user mode alone is refused" "counts user and kernel mode together" \
    sh -c '! pmudirect stat -e instructions:u true'
tap perf hardware two_sets_take_turns
END
