#!/bin/bash
# Old x86 chips are recognised. Centaur's count directly, and without a PMU each chip is refused for
# the true reason.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

link_exact_against_stock i386

in_guest "Pentium III without a PMU" i386 --cpu pentium3,pmu=off,+hypervisor <<'END'
succeeds "is recognised" "Pentium Pro, II and III (family 0x6, model 0x7)" pmudirect encode FLOPS
fails "perf has no PMU" "no hardware events: .*no working PMU in this virtual machine" exact
insmod /modules/msr.ko
fails "MSRs that do not count are refused" "no hardware events: the counters do not count" exact
succeeds "libpfm4 agrees" "^ok - p6$" libpfm_agrees p6
tap software software
END

in_guest "WinChip 2" i386 --cpu winchip2 <<'END'
succeeds "is recognised" "WinChip 2 and 3" pmudirect encode DATA_READ
insmod /modules/msr.ko
fails "is refused while the TSC is in use" "no hardware events: the TSC is in use" exact
fails "has no perf driver" "no perf_event driver" env PAPI_PMUDIRECT_ROUTE=perf exact
END

in_guest "WinChip C6 without a PMU" i386 --cpu winchip-c6,pmu=off <<'END'
succeeds "is recognised" "WinChip C6" pmudirect encode X86_INSTRUCTIONS
insmod /modules/msr.ko
fails "counters that count nothing are refused" "no hardware events: .*count nothing" exact
END

in_guest "VIA C3 without a PMU" i386 --cpu c3,pmu=off <<'END'
succeeds "is recognised" "VIA C3" pmudirect encode INTERNAL_CLOCKS
fails "needs the msr module" "no hardware events: .*modprobe msr" exact
insmod /modules/msr.ko
fails "needs the right to open the device" "no hardware events: this user may not open" su tester -c exact
chmod 666 /dev/cpu/0/msr
fails "needs the capability" "no hardware events: .*CAP_SYS_RAWIO" su tester -c exact
fails "MSRs that do not count are refused" "no hardware events: the counters do not count" exact
echo off >/sys/module/msr/parameters/allow_writes
fails "needs MSR writes to be allowed" "no hardware events: msr.allow_writes is off" exact
END

in_guest "VIA C3" i386 --cpu c3 <<'END'
insmod /modules/msr.ko
succeeds "exact, directly" "route direct" exact --one-counter
succeeds "stat's default events fit its one counter" "^PAPI_TOT_INS" env PAPI_PMUDIRECT_ROUTE=direct pmudirect stat true
chmod 666 /dev/cpu/0/msr
succeeds "exact, as an ordinary user" "route direct" rawio exact --one-counter
tap rewritten rewritten zeroed_counters_are_a_loss counters_loaded_with_a_small_value_are_a_loss \
    counters_loaded_for_sampling_are_a_loss counters_zeroed_while_the_set_is_stopped_do_no_harm
kernel_has_no_complaint
END

# Linux gives up a C6's TSC unasked.
for chip in winchip-c6 "winchip2 --append clearcpuid=tsc"; do
    # shellcheck disable=SC2086 # The chip comes with its options.
    in_guest "${chip%% *} without a TSC" i386 --cpu $chip <<'END'
insmod /modules/msr.ko
succeeds "exact, directly" "route direct" exact
tap rewritten rewritten zeroed_counters_are_a_loss counters_loaded_for_sampling_are_a_loss
END
done
