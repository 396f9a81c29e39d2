#!/bin/bash
# Both routes under Linux's own Intel, AMD and P6 drivers, with the NMI watchdog on and off.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

read -rd '' functions <<'END' || true
grant_msrs

set_watchdog() {
    sysctl -q kernel.nmi_watchdog="$1"
    state="watchdog $(sysctl -n kernel.nmi_watchdog)"
    [ "$state" = "watchdog $1" ] || echo "not ok - the watchdog stays at $state"
}

counts_by_both_routes() {
    for route in perf direct; do
        export PAPI_PMUDIRECT_ROUTE=$route EXPECTED_ROUTE="route $route"
        succeeds "$state, $route: exact" "route $route" exact
        succeeds "$state, $route: exact, as an ordinary user" "route $route" rawio exact
        tap "$state, $route" hardware
    done
    unset PAPI_PMUDIRECT_ROUTE
}

shares_the_counters() {
    tap "$state" direct cleanup_restores_the_registers_and_ends_the_poller \
        a_stop_outside_a_hot_loop_restores_the_registers exit_restores_the_registers \
        the_end_of_a_thread_restores_the_registers_and_keeps_its_count
    tap "$state" departures
    tap "$state" descriptors exit_closes_none_of_the_programs_files
    tap "$state" loss a_loss_keeps_the_last_good_totals one_line_is_said_even_when_not_verbose \
        a_second_stop_ends_the_set_and_a_failed_reset_still_resets a_loss_while_stopped_is_no_error \
        a_forked_child_leaves_the_registers_alone \
        a_stopped_set_leaves_the_counters_to_a_child "$@"
    tap "$state" overflow hardware_events_overflow_through_perf
}
END

link_exact_against_stock amd64
for cpu in core2 skylake zen2 zen4; do
    in_guest "$cpu" amd64 --cpu "$cpu" <<END
$functions
set_watchdog 1
counts_by_both_routes
shares_the_counters
tap "\$state" multiplex sixty_four_hardware_events_are_scaled_and_never_run_backwards
for name in cpu/event=0xc0,umask=0x00/u cpu/instructions/ instructions:uk cycles branch-instructions; do
    succeeds "stat takes \$name" '^event,.*,[1-9][0-9]\\{3,\\},' pmudirect stat --csv -e \$name true
done
set_watchdog 0
counts_by_both_routes
shares_the_counters survives_reprogramming_at_any_moment
kernel_has_no_complaint
END
done

link_exact_against_stock i386
in_guest P6 i386 --cpu pentium3 <<END
$functions
set_watchdog 1
succeeds "\$state: exact, on the counter that is left" "route perf" exact --one-counter
fails "\$state: two events do not fit" "beside the NMI watchdog" exact
fails "\$state: direct is refused" "NMI watchdog" env PAPI_PMUDIRECT_ROUTE=direct exact --one-counter
set_watchdog 0
counts_by_both_routes
shares_the_counters
tap "\$state" multiplex sixty_four_hardware_events_are_scaled_and_never_run_backwards
kernel_has_no_complaint
END
