#!/bin/bash
# The flags and groups of pmudirect stat on an emulated PMU. It has no memory controller and no RAPL,
# so a mount over sysfs gives their names to the kernel's count of page faults.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

in_guest "Skylake" amd64 --cpu skylake <<'SCRIPT'
# gives NAME EXPECTED AWK ARGUMENT...: what that program makes of stat's CSV.
gives() {
    title=$1 expected=$2 program=$3
    shift 3
    pmudirect stat --csv -o counts "$@" 2>/tmp/errors
    succeeds "$title" "^$expected\$" sh -c 'awk -F, "$0" counts; cat counts /tmp/errors' "$program"
    rm -f counts
}
# A thread's 1000 N turns are 3000 N instructions, and its pages take under 10 N more.
workers='$1 == "thread_event" && $12 ~ /worker/ { printf "%d ", $3 / 30000 }'
sums='$1 ~ /_event$/ && $2 == "PAPI_TOT_INS" { sum[$1] += $3 }
    $1 == "event" && $2 == "PAPI_TOT_INS" { total = $3 }
    END { for (kind in sum) if (sum[kind] != total) printf "wrong "; print int(total / 1e6) }'

gives "threads have their own instructions" "30 90 60 5" "$workers $sums" \
    -e PAPI_TOT_INS --per-thread known_work 300 900 600
gives "intervals sum to the total" "several 6" \
    '$1 == "interval_event" && $3 > 0 && ++n == 3 { printf "several " }'"$sums" \
    -e PAPI_TOT_INS -I 2 known_work 2000
many=PAPI_BR_INS,r1c4,r2c4,r3c4,r4c4,r5c4
# An estimate needs steady work, such as the shell's loop.
loop='i=0; while [ $i -lt 5000 ]; do i=$((i + 1)); done'
once=$(pmudirect stat --csv -e PAPI_BR_INS sh -c "$loop" 2>&1 | awk -F, '$1 == "event" { print $3 }')
gives "threads whose events take turns are estimated" "\(19\|20\|21\) 1" \
    '$1 == "event" && $2 == "PAPI_BR_INS" { printf "%.0f %d\n", 10 * $3 / '$once', $5 < 1 }' \
    -e $many --per-thread sh -c "($loop) & $loop; wait"
# Each child ends before the kernel has given all the events a turn.
children='for n in $(seq 60); do (i=0; while [ $i -lt 100 ]; do i=$((i + 1)); done); done'
pmudirect stat --csv -o whole -e PAPI_TOT_INS,PAPI_BR_INS sh -c "$children"
gives "short children's instructions are exact, and their branches estimated" "100 \(9.\|10.\)" '
    BEGIN { while (getline <"whole") whole[$2] = $3 }
    $1 == "event" && $2 ~ /^PAPI/ { printf "%s%.0f", n++ ? " " : "", 100 * $3 / whole[$2] }
    END { print "" }' -e PAPI_TOT_INS,$many,r6c4,r7c4 --per-thread sh -c "$children"
gives "short repeats together count every event" "8" '$1 == "event" && $3 != "" { n++ } END { print n }' \
    -e $many,r6c4,r7c4 -r 8 true
for monitor in pinned flexible; do
    gives "time lost to a $monitor monitor is scaled, with its share" "[56] [67]" \
        '$1 == "event" { printf "%d %d\n", $3 / 1e6, 10 * $5 }' -e PAPI_BR_INS \
        sh -c "known_work 2000; monitored $monitor 4 known_work 2000; known_work 2000"
done
echo 1000 >pages
gives "repeats give the mean and the deviation" "6 30" \
    '$1 == "event" { printf "%d %d\n", $3 / 1e6, $9 / 1e5 }' -e PAPI_TOT_INS -r 3 \
    sh -c 'read n <pages; echo $((n + 1000)) >pages; exec known_work $n'
gives "a user's metric is computed" "3" '$2 == "per_branch" { printf "%.0f\n", $3 }' \
    -m per_branch=PAPI_TOT_INS/PAPI_BR_INS known_work 2000

mkfifo go
release='echo >go; sleep 0.2'
known_work go 300 900 600 &
sleep 0.1
gives "a running process is counted" "30 90 5" "$workers $sums" \
    -e PAPI_TOT_INS --per-thread -p $! sh -c "$release"
for cpus in -a "-C 0"; do
    known_work go 2000 &
    sleep 0.1
    gives "$cpus counts another process" "6" "$sums" -e PAPI_TOT_INS $cpus sh -c "$release"
done
succeeds "-a tells a user what forbids it" "paranoid is 2.*paranoid=0" \
    su tester -c '! pmudirect stat -a true'
succeeds "and so does -p" "may not observe task 1\|paranoid" su tester -c '! pmudirect stat -p 1 true'
succeeds "a user may count threads" "worker-0" su tester -c 'pmudirect stat --per-thread known_work 1'

sysctl -q kernel.nmi_watchdog=0
metrics='$1 == "metric" { printf "%s ", $2 } END { print "" }'
gives "topdown's events count together" "1 frontend_bound bad_speculation backend_bound retiring " \
    '$1 == "event" && !seen[$5]++ { printf "%g ", $5 }'"$metrics" -g topdown true
gives "without controllers, memory gives only the misses" "l3_miss_bytes l3_miss_bandwidth l2_miss_bytes l2_miss_bandwidth " \
    "$metrics" -g memory true
succeeds "the clock is 1 GHz, since a cycle takes 1 ns here" "^metric,clock,\(99[5-9]\|100[0-4]\)\." \
    pmudirect stat --csv -g clock known_work 2000
succeeds "energy says what it lacks" "no PMU named power; fix" sh -c '! pmudirect stat -g energy true'

hide_pmus
for pmu in uncore_imc_0 uncore_imc_1 uncore_imc_free_running_0; do
    pretend $pmu 6.103515625e-5 MiB cas_count_read cas_count_write
done
pretend power 0.001 Joules energy-pkg
gives "memory sums the controllers" "2 0 2 1" '$2 ~ /^memory.*bytes/ { printf "%d ", $3 / 128e3 }
    $2 == "memory_bytes" { bytes = $3 } $2 == "memory_bandwidth" { rate = $3 }
    $2 == "elapsed" { printf "%.3g\n", rate * 1e6 * $3 / bytes }' -g memory known_work 2000
succeeds "a user gets the misses, and the fix" "no memory_read_bytes here: .*paranoid=0" \
    su tester -c 'pmudirect stat -g memory true'
succeeds "events lists the controllers as one" "^uncore_imc  *uncore_imc/cas_count_read/ .* in MiB" \
    pmudirect events cas_count
succeeds "flops alone does not divide by the machine's bytes" "no intensity here: .*add -g memory" \
    pmudirect stat -g flops true
succeeds "but does beside memory" "^intensity .*at the machine's memory controllers" \
    pmudirect stat -g flops,memory known_work 200
gives "energy is in joules, also by interval" "2 2 noted" '
    $1 == "interval_metric" && $2 == "package_energy" { sum += $3 }
    $1 == "metric" && $2 == "package_energy" { printf "%d %d ", $3, sum }
    /no dram_energy or dram_power here/ { print "noted" }' -g energy -I 5 known_work 2000
# libpfm4 looks there too.
mkdir /tmp/devices
mount --bind /sys/devices /tmp/devices
mount -t tmpfs none /sys/devices
ln -s /tmp/devices/* $devices/power /sys/devices
gives "PAPI's uncore component counts, in each run" "2 2" \
    '$1 == "event" { printf "%s%d", n++ ? " " : "", $3 / 1000 } END { print "" }' \
    -r 2 -e rapl::RAPL_ENERGY_PKG:cpu=0,page-faults known_work 2000
umount /sys/devices $devices

grant_msrs
export PAPI_PMUDIRECT_ROUTE=direct
gives "the direct route gives intervals, with stat's own work" "[67]" "$sums" -e PAPI_TOT_INS -I 5 known_work 2000
succeeds "but no threads" "only perf can count" sh -c '! pmudirect stat --per-thread true'
kernel_has_no_complaint
SCRIPT

# Event 5 is the kernel's count of minor faults, so reads and writes each have about 2000.
in_guest "Xeon Max" amd64 --cpu sapphirerapids <<'SCRIPT'
read_bytes() {
    succeeds "$1" "^memory_read_bytes  *$2" pmudirect stat -g memory known_work 2000
}
hide_pmus
pretend uncore_hbm_0 1 events
read_bytes "HBM alone moves 32 bytes a command" "6[4-9],"
pretend uncore_imc_0 6.103515625e-5 MiB cas_count_read cas_count_write
read_bytes "and DDR adds 64" "\(19\|20\).,"
mv $devices/uncore_hbm_0 $devices/uncore_type_14_0
read_bytes "also where the kernel has no name for HBM" "\(19\|20\).,"
rm -r $devices/uncore_type_14_0
read_bytes "without it there is only DDR" "1[23].,"
SCRIPT

in_guest "Rome" amd64 --cpu zen2 <<'SCRIPT'
sysctl -q kernel.nmi_watchdog=1
succeeds "flops has L2's prefetches, and fits beside the watchdog" "^event,L2_PF_MISS_L2_L3.ALL,[0-9]*,events,1" \
    pmudirect stat --csv -g flops known_work 200
succeeds "intensity names what it lacks" "no intensity.* here: amd_df" pmudirect stat -g flops,memory true
succeeds "the clock needs no reference cycles" "^metric,clock,\(9[5-9].\|10[0-4].\)\." \
    pmudirect stat --csv -g clock known_work 2000
succeeds "but then a user needs the kernel's" "fix: .*paranoid" su tester -c '! pmudirect stat -g clock true'
hide_pmus
for pmu in amd_df amd_l3; do
    pretend $pmu 1 events
    echo config2:0-11 >$devices/$pmu/format/event
done
succeeds "the data fabric gives the bandwidth" "^memory_bandwidth  *[1-9]" pmudirect stat -g memory true
succeeds "and L3 its share of misses" "^l3_miss_ratio  *[1-9]" pmudirect stat -g memory true
mount -t tmpfs none /sys/devices/system/node
echo 0-3 >/sys/devices/system/node/has_cpu
succeeds "but not with four nodes a socket" "memory_bandwidth here: .*NPS1" pmudirect stat -g memory true
SCRIPT
