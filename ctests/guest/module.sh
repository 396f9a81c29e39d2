#!/bin/bash
# With the kernel module loaded, PAPI programs go direct under default settings, and count their own
# thread. module-interface.sh tests the module itself.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

read -rd '' functions <<'END' || true
# Listing the tracepoints would take most of each initialisation's time.
umount /sys/kernel/tracing
load_module
export EXPECTED_ROUTE="through the kernel module"

# is_exact WHEN [OPTION]: as an ordinary user who has pinned nothing.
is_exact() {
    succeeds "$1: exact, alone and beside a busy process" "$EXPECTED_ROUTE" su tester -c "exact --busy $2"
    ! grep -e "route perf" -e "through perf" /tmp/output
    verdict "$1: and never through perf" $?
}

counts_where_perf_is_forbidden() {
    sysctl -q kernel.perf_event_paranoid=3
    succeeds "perf forbidden: exact" "$EXPECTED_ROUTE" su tester -c exact
    sysctl -q kernel.perf_event_paranoid=2
}

serves_the_whole_interface() {
    tap api hardware read_reset_accum_and_stop_count_the_known_loop domains_split_user_from_kernel \
        hardware_and_software_events_share_a_set another_thread_can_read_a_running_set \
        more_events_than_counters_are_refused_and_the_set_still_counts \
        a_second_init_counts_and_nothing_is_left_behind
    tap api in_turn hardware_sets_in_turn_count_a_known_loop
    tap api multiplex sixty_four_hardware_events_are_scaled_and_never_run_backwards
}

makes_no_system_call() {
    mount -t tracefs none /sys/kernel/tracing
    tap api hardware a_warm_set_makes_no_system_call
    umount /sys/kernel/tracing
}

unloads() {
    succeeds "the module unloads" "" sh -c 'sleep 1 && rmmod pmudirect && echo'
    kernel_has_no_complaint
}
END

# in_guest_with_module LABEL ARCH [LAB OPTION]... <<SCRIPT
in_guest_with_module() {
    { echo "$functions" && cat && echo unloads; } | in_guest "$@" --module "$source_root/utils/module"
}

for arch in arm64 armhf amd64 i386; do
    link_exact_against_stock "$arch"
done

in_guest_with_module a53 arm64 <<'END'
is_exact "by default"
counts_where_perf_is_forbidden
serves_the_whole_interface
makes_no_system_call
tap api subtract an_empty_region_reads_next_to_nothing_and_a_loop_is_exact
tap api reload a_thread_that_counted_wakes_and_ends_after_dlclose
sysctl -q kernel.perf_user_access=1
tap module env COUNTERS=6 own_counters
succeeds "no rseq from glibc: exact" "$EXPECTED_ROUTE" env GLIBC_TUNABLES=glibc.pthread.rseq=0 exact
succeeds "ROUTE=direct takes the module" "$EXPECTED_ROUTE" $direct exact
succeeds "ROUTE=perf does not" "route perf" env PAPI_PMUDIRECT_ROUTE=perf exact
chmod 600 /dev/pmudirect
succeeds "a user outside the group gets perf, and the reason" "route perf.*usermod" su tester -c exact
insmod /modules/grant.ko
succeeds "ROUTE=direct takes a grant first" "route direct on CPU 0" $direct exact
END

in_guest_with_module a7 armhf <<'END'
is_exact "by default"
serves_the_whole_interface
tap module env COUNTERS=4 own_counters
END

in_guest_with_module skylake amd64 --cpu skylake --smp 2 <<'END'
is_exact "watchdog on, migrating"
echo 0 >/sys/devices/system/cpu/cpu1/online
serves_the_whole_interface
makes_no_system_call
tap module env COUNTERS=4 HAS_FIXED=1 own_counters
echo 0 >/sys/bus/event_source/devices/cpu/rdpmc
succeeds "rdpmc off: exact" "$EXPECTED_ROUTE" su tester -c "exact --busy"
tap "rdpmc off" env COUNTERS=4 own_counters sets_that_do_not_fit_together_take_turns \
    multiplexing_estimates_a_first_region_of_two_milliseconds
END

in_guest_with_module "zen4, 6.12" amd64 --cpu zen4 --smp 2 --kernel 6.12 <<'END'
is_exact "watchdog on, migrating"
echo 0 >/sys/devices/system/cpu/cpu1/online
counts_where_perf_is_forbidden
tap module env COUNTERS=5 own_counters
sysctl -q kernel.nmi_watchdog=0
echo 1 >/sys/devices/system/cpu/cpu1/online
is_exact "watchdog off, migrating"
END

in_guest_with_module P6 i386 --cpu pentium3 --smp 2 <<'END'
is_exact "watchdog on, migrating" --one-counter
fails "watchdog on: two events do not fit" "beside the NMI watchdog" exact
sysctl -q kernel.nmi_watchdog=0
is_exact "watchdog off, migrating"
tap module env COUNTERS=2 own_counters when_perf_takes_the_counters_there_is_one_loss_and_no_signal \
    whatever_perf_does_a_count_is_right_or_lost
END

in_guest_with_module "VIA C3" i386 --cpu c3 <<'END'
is_exact "with no perf driver" --one-counter
END

in_guest_with_module "WinChip C6" i386 --cpu winchip-c6 <<'END'
is_exact "with no perf driver"
END
