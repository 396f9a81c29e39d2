#!/bin/bash
# Arm keeps both fast routes where glibc registers no rseq area, as before 2.35.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

for arch in arm64 armhf; do
    link_exact_against_stock "$arch"
    in_guest "$arch without rseq" "$arch" <<'END'
export GLIBC_TUNABLES=glibc.pthread.rseq=0
# Listing the tracepoints would take most of each initialisation's time.
umount /sys/kernel/tracing

counts_by() {
    export EXPECTED_ROUTE="$2"
    succeeds "$1: exact" "$2" exact
    tap "$1" hardware read_reset_accum_and_stop_count_the_known_loop two_sets_take_turns \
        another_thread_can_read_a_running_set a_second_init_counts_and_nothing_is_left_behind
    tap "$1" reload a_second_load_counts_however_the_first_ended \
        a_thread_that_counted_wakes_and_ends_after_dlclose dlclose_takes_back_the_rseq_area
    tap "$1" own_rseq
}

insmod /modules/grant.ko
PAPI_PMUDIRECT_ROUTE=direct counts_by direct "route direct"
echo 1 >/sys/module/grant/parameters/access
tap registers direct
tap direct departures
tap loss loss survives_a_thousand_withdrawals
rmmod grant
if sysctl -q kernel.perf_user_access=1 2>/dev/null; then
    counts_by "user-space reads" "route perf with user-space reads"
fi
END
done
