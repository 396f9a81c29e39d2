#!/bin/bash
# Listed means countable, on every x86 chip by both routes, and on the latest Arm ones;
# and the quirks that bear on it.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

# chip LABEL ARCH CPU <<SCRIPT: for a chip that perf drives. The script runs with the watchdog off.
chip() {
    in_guest "$1" "$2" --cpu "$3" <<END
presets=presets_start_with_the_watchdog_on_and_off_and_mean_the_same
insmod /modules/msr.ko
tap perf listed \$presets
tap direct \$direct listed \$presets
sysctl -qw kernel.nmi_watchdog=0
$(cat)
END
}

# has_table TITLE: the lines of a script, for a chip that has a table of its own.
has_table() {
    cat <<END
succeeds "the chip is recognised" "$1" pmudirect encode PAPI_FP_OPS
tap perf listed flops_start_beside_cycles_and_cache_misses
tap direct \$direct listed flops_start_beside_cycles_and_cache_misses
END
}

# Only under a hypervisor does Linux try the offcore MSRs, and find that they are missing.
chip Skylake amd64 skylake,+hypervisor,tsx-force-abort=on <<'END'
tap perf listed snoop_presets_name_the_missing_msr a_users_preset_that_never_fits_names_its_events \
    native_events_and_their_unit_masks_start perf_may_use_counter_3 a_precise_event_counts \
    overflow_asks_for_the_precision_and_a_refusal_leaves_the_set_whole
sysctl -qw kernel.perf_event_paranoid=2
tap "perf, as a user" su tester -c "listed presets_start"
tap direct $direct listed direct_leaves_counter_3_to_tsx a_precise_event_counts
# Its verdict is "failed", since the emulated PMU counts no loads, stores or FLOPs.
succeeds "selftest tells root how to test the direct route" \
    "or else run PAPI_PMUDIRECT_ROUTE=direct pmudirect selftest" sh -c "pmudirect selftest | cat"
succeeds "selftest then tests it" "^direct  *PAPI_TOT_INS .* ok" \
    $direct sh -c "pmudirect selftest | cat"
END

chip "Alder Lake-N" amd64 skylake,model=190 <<'END'
tap direct $direct listed load_latency_never_goes_direct
END

# libpfm4 knows this chip's L3 PMU, so PAPI's uncore component is enabled.
chip "Zen 3" amd64 zen3 <<END
$(has_table "Zen 3")
tap perf listed no_preset_of_stock_papi_is_lost
succeeds "uncore is enabled" "amd64_fam19h_zen3_l3" papi_component_avail
tap uncore names a_bad_name_is_refused_with_its_cause_and_changes_nothing \
    the_uncore_component_survives_bad_names_and_still_knows_its_own
tap uncore neighbours a_definition_with_an_unknown_term_is_not_offered
END

chip "Core 2" amd64 core2 </dev/null
chip "Ice Lake" amd64 icelake <<END
$(has_table "Ice Lake")
tap perf listed no_preset_of_stock_papi_is_lost
END
chip "Sapphire Rapids" amd64 sapphirerapids <<END
$(has_table "Sapphire Rapids")
tap perf listed native_events_and_their_unit_masks_start
succeeds "events finds a unit mask" "CYCLE_ACTIVITY:STALLS_L3_MISS  *0xa3  *0x06" pmudirect events STALLS_L3
succeeds "and the kernel's aliases" "cpu/instructions/  *0xc0" pmudirect events instructions
succeeds "a unit mask has its own description" "MEM_INST_RETIRED:ANY .*  All retired" pmudirect events MEM_INST
succeeds "and a default one is named" "  The same as MEM_INST_RETIRED:ANY" pmudirect events MEM_INST
succeeds "no name is listed twice" "^0 repeats" sh -c \\
    'pmudirect events --csv | cut -d, -f2 | tr .a-z :A-Z | sort | uniq -d | wc -l | sed "s/\$/ repeats/"'
END
chip "Emerald Rapids" amd64 emeraldrapids < <(has_table "Emerald Rapids")
# Debian's libpfm4 does not know this chip.
chip "Granite Rapids" amd64 graniterapids <<END
$(has_table "Granite Rapids")
succeeds "stat takes the manual's names" '^event,INST_RETIRED.ANY,[1-9]' \\
    pmudirect stat --csv -e INST_RETIRED.ANY,cache-misses true
END
chip "Sierra Forest" amd64 sierraforest < <(has_table "Sierra Forest")
chip "Clearwater Forest" amd64 clearwaterforest <<END
$(has_table "Clearwater Forest")
succeeds "bits that this kernel would drop are refused" "needs the second unit mask" \\
    sh -c "! pmudirect stat -e L2_REQUEST.MISS true"
END
chip "Zen 2" amd64 zen2 < <(has_table "Zen 2")
chip "Zen 4" amd64 zen4 < <(has_table "Zen 4")
chip "Zen 5" amd64 zen5 < <(has_table "Zen 5")
chip "Zen 6" amd64 zen6 < <(has_table "Zen 6")

# QEMU's PMU under another core's MIDR. It has few events, and so few presets.
for core in "Neoverse N3:0x410fd8e0" "Olympus:0x4e0f0100"; do
    in_guest "${core%:*}" arm64 --cpu "max,pauth-impdef=on,midr=${core#*:}" <<END
succeeds "the chip is recognised" "${core%:*}" pmudirect encode PAPI_TOT_CYC
tap perf listed presets_start
insmod /modules/grant.ko
tap direct \$direct listed presets_start
END
done

chip "Pentium III" i386 pentium3 <<'END'
sysctl -qw kernel.nmi_watchdog=1
tap perf listed native_events_and_their_unit_masks_start
succeeds "the log names what the watchdog costs" "no PAPI_.*kernel.nmi_watchdog=0" papi_avail -a
END

# These have no perf driver, and so no watchdog. A WinChip counts only while the TSC is unused.
for cpu in c3 winchip-c6 winchip2; do
    in_guest "$cpu" i386 --cpu "$cpu" --append clearcpuid=4 <<'END'
insmod /modules/msr.ko
tap direct listed presets_start native_events_and_their_unit_masks_start
END
done
