#!/bin/bash
# The simulated PMU: known answers, PAPI's calls, and agreement with Cachegrind.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

programs=$BUILDDIR/ctests/simulated
if [[ ! -x $programs/workloads ]]; then
    echo "ok - the simulator # SKIP this build has none"
    exit
fi

# simulated PROGRAM [CASE]...: runs one that prints TAP lines.
simulated() {
    local status=0

    pmudirect run --sim -- "$@" >"$scratch/tap" 2>&1 || status=$?
    sed -E "/^pmudirect: counts are/d; s/^(not )?ok - /&simulated: ${1##*/}: /" "$scratch/tap"
    ((status == 0)) && grep -q '^ok' "$scratch/tap" || echo "not ok - simulated: $1: status $status"
}

simulated "$programs/kernels"
[[ ! -x $programs/registers ]] || simulated "$programs/registers"
simulated "$programs/matrices"
simulated "$programs/memory"
simulated "$programs/api"
simulated "$programs/inherit"
simulated "$BUILDDIR/ctests/papi/neighbours" ipc_counts_the_known_loop
EXPECTED_ROUTE="route sim" simulated "$BUILDDIR/ctests/papi/subtract"
EXPECTED_ROUTE="route sim" SEQUENCES_COUNT=10 simulated "$BUILDDIR/ctests/sequences/sequences" \
    random_sequences_agree_with_the_model

# counts EVENTS [OPTION]... COMMAND...: prints the values on one line.
counts() {
    pmudirect stat --sim --csv -o "$scratch/counts" -e "$@" >/dev/null &&
        awk -F, '$1 == "event" { printf "%s ", $3 }' "$scratch/counts"
}

# Prints its misses in the L1 data cache and in the last level.
cachegrind() {
    valgrind --tool=cachegrind --quiet --cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 \
        --LL=8388608,16,64 --cachegrind-out-file="$scratch/cachegrind" "$@" &>/dev/null &&
        awk '$1 == "summary:" { print $6 + $9, $4 + $7 + $10 }' "$scratch/cachegrind"
}

agrees_with_cachegrind() {
    echo "$(counts PAPI_L1_DCM,PAPI_L3_TCM "$@")" "$(cachegrind "$@")" | awk '{ print }
        NF == 4 && ($1 / $3 - 1) ^ 2 < 1e-4 && ($2 / $4 - 1) ^ 2 < 1e-4 { print "within 1%" }'
}

for workload in multiply sort chase; do
    expect "misses are Cachegrind's: $workload" 'within 1%' \
        agrees_with_cachegrind "$programs/workloads" "$workload"
done

same_as_native() {
    diff <("$@") <(pmudirect stat --sim -o /dev/null -- "$@") && "$@" | wc -l
}
if [[ -x $programs/fused ]] && grep -qw fma /proc/cpuinfo && grep -qw avx2 /proc/cpuinfo; then
    expect "every FMA gives a native run's bits" '^193$' same_as_native "$programs/fused"
else
    echo "ok - every FMA gives a native run's bits # SKIP this is no x86 with AVX2 and FMA"
fi

run_twice() {
    pmudirect run --sim -- "$BUILDDIR/examples/matmul" | tee "$scratch/first" &&
        pmudirect run --sim -- "$BUILDDIR/examples/matmul" | cmp - "$scratch/first"
}
expect "two runs give the same counts" 'PAPI_DP_OPS *128000000  simulated$' run_twice

count_notices() {
    # shellcheck disable=SC2016
    pmudirect run --sim -- sh -c '"$0" && exec "$0"' "$BUILDDIR/examples/matmul" &>"$scratch/both"
    echo "$(grep -c 'counts are simulated' "$scratch/both") $(grep -c 128000000 "$scratch/both")"
}
expect "fork and exec stay simulated, and the run says so once" '^1 2$' count_notices

# The shell waits, and then computes for ever without a fork, until the line has been seen.
progress_on_terminal() {
    mkfifo "$scratch/silent"
    echo "read -rt 3 <>$scratch/silent; until [[ -e $scratch/seen ]]; do :; done" >"$scratch/long"
    timeout 120 script -qefc "$STAGE/bin/pmudirect stat --sim -e PAPI_FP_OPS bash $scratch/long" /dev/null </dev/null |
        { grep -m 1 billion; touch "$scratch/seen"; cat; }
}
expect "a long run shows its progress on a terminal" ' billion instructions simulated in [1-9]' \
    progress_on_terminal

high_level_region() {
    PAPI_EVENTS=PAPI_TOT_INS PAPI_OUTPUT_DIRECTORY=$scratch pmudirect run --sim -- "$programs/region" &&
        cat "$scratch"/papi_hl_output/*.json
}
expect "the high-level API counts a region" '"PAPI_TOT_INS":"30[0-9]\{5\}"' high_level_region
expect "and its JSON says that the counts are simulated" '"cpu_info":"Simulated by pmudirect' \
    cat "$scratch"/papi_hl_output/*.json

# shellcheck disable=SC2016
expect "stat adds up children, and programs that they exec" '^108000000 $' \
    counts PAPI_DP_OPS sh -c '"$0" multiply; exec "$0" multiply' "$programs/workloads"
expect "an L1 that holds the matrices misses each line about once" '^3[0-9]\{4\} $' \
    counts PAPI_L1_DCM --l1d 4M,16,64 "$programs/workloads" multiply
# 24,576 lines, 100 times. With a way to spare they miss once, and with one too few each time.
expect "any number of sets holds what fits" '^2[4-9][0-9]\{3\} $' \
    counts PAPI_L1_DCM --l1d 1728K,9,64 "$programs/workloads" cycle
expect "and no more" '^24[56][0-9]\{4\} 24[56][0-9]\{4\} 2[4-9][0-9]\{3\} $' \
    counts PAPI_L1_DCM,PAPI_L2_DCM,PAPI_L3_DCM --l1d 12K,4,64 --l2 1344K,7,64 --l3 105M,15,64 \
    "$programs/workloads" cycle
expect "a machine sets the caches that options leave, and the report gives them" \
    '^model: .* l1d 48K,12,64; l2 1M,4,64; l3 105M,15,64; .*sapphire_rapids' \
    pmudirect stat --sim --l2 1M,4,64 --machine sapphire_rapids true
expect "in JSON too" '"bytes": 119537664' pmudirect stat --sim --json --machine neoverse_v2 true
odd_machine=(--l1i '16K,2,32' --l1d '48K,12,64' --l2 '2M,16,128' --l3 '105M,15,64' --itlb '8,8,4K'
    --dtlb '32,4,2M')
# Prints each number of papi_mem_info's, and "Full".
memory_by_papi() {
    pmudirect run --sim "${odd_machine[@]}" -- "$STAGE/bin/papi_mem_info" |
        sed -nE 's/^  [A-Z].*: +([0-9]+|Full).*/\1/p' | xargs
}
expect "PAPI describes the simulated TLBs and caches" \
    '^2048 32 4 4 8 Full 48 64 768 12 16 32 512 2 2048 128 16384 16 107520 64 1720320 15$' memory_by_papi
caches_by_sysconf() {
    pmudirect run --sim "${odd_machine[@]}" -- getconf -a |
        awk '/^LEVEL(1_D|[23]_)CACHE/ { print $2 }' | xargs
}
if [[ $(uname -m) == x86_64 ]]; then
    expect "so does sysconf" '^49152 12 64 2097152 16 128 110100480 15 64$' caches_by_sysconf
else
    echo "ok - so does sysconf # SKIP it knows no sizes on Arm"
fi
every_machine() {
    local name names

    names=$(pmudirect run --sim --machine none true 2>&1 | sed -n 's/.*there are: host //p')
    for name in $names; do
        pmudirect stat --sim --machine "$name" --csv -e PAPI_TOT_INS true 2>&1
    done | echo "$(grep -c '^run,geometry') of $(wc -w <<<"$names")"
}
expect "every machine that is offered can be modelled" '^\([1-9][0-9]*\) of \1$' every_machine
host_l2=/sys/devices/system/cpu/cpu0/cache/index2
if [[ -r $host_l2/size && -r $host_l2/ways_of_associativity ]]; then
    expect "the host's caches are Linux's" "\"bytes\": $(numfmt --from=iec <"$host_l2/size")," \
        pmudirect stat --sim --json --machine host --l3 3G,3,1K true
else
    expect_status 125 "a host that hides its caches is refused" 'does not describe.*fix' \
        pmudirect stat --sim --machine host true
fi
expect "perf's names for cache events count as the presets do" \
    '^\([1-9][0-9]*\) \1 \([1-9][0-9]*\) \2 $' \
    counts cache-misses,PAPI_L3_TCM,L1-dcache-load-misses:u,PAPI_L1_LDM true
expect "and its name for the instruction TLB's misses" '^\([1-9][0-9]*\) \1 $' \
    counts iTLB-load-misses,PAPI_TLB_IM true
expect_status 132 "code that Valgrind cannot run is named" 'it is \(one of AMX.*\|SVE\); fix' \
    pmudirect stat --sim -- "$programs/workloads" newer
# shellcheck disable=SC2016
expect_status 125 "a process that gave no counts is reported" '1 of the command.s processes gave no' \
    pmudirect stat --sim -- sh -c 'sleep 9 & sleep 1; kill -9 $!; wait'
expect_status 125 "a panic is the simulator's fault" 'simulator itself failed in 1 of the command' \
    pmudirect stat --sim -- "$programs/crash"
expect_status 125 "without stat too" 'the simulator itself failed, .*fix' \
    pmudirect run --sim -- "$programs/crash"
# Valgrind runs out before it has read its options, then the tool, and then Valgrind again.
tool_kib=$(size "$STAGE/lib/pmudirect/pmudirect-sim" | awk 'END { print int($4 / 1024) }')
for spare in 2 25 85; do
    expect_status 125 "so is a lack of memory in a child, with $spare MiB to spare" \
        'itself failed in 1 of' pmudirect stat --sim --l3 1G,16,64 -- \
        sh -c "(ulimit -v $((tool_kib + spare * 1024)); exec true); true"
done
expect_status 1 "a program's own failure is not" '^PAPI_TOT_INS' \
    pmudirect stat --sim -e PAPI_TOT_INS false
# An ELF header for i386, for which there is no simulator.
printf '\177ELF\1\1\1\0\0\0\0\0\0\0\0\0\2\0\3\0%100s' '' >"$scratch/foreign"
chmod +x "$scratch/foreign"
# shellcheck disable=SC2016
expect_status 125 "so is one that execs what cannot be simulated" '1 of the command.s processes' \
    pmudirect stat --sim -- sh -c '"$0"; true' "$scratch/foreign"
expect_status 125 "a preset that it lacks is no misspelling" 'simulator cannot supply' \
    pmudirect stat --sim -e PAPI_REF_CYC true
expect_status 2 "an impossible cache is refused" 'power of two' pmudirect run --sim --l2 48K,8,48 true
expect_status 2 "so is one that is not described" 'takes SIZE,WAYS,LINE' pmudirect run --sim --l2 1M true
expect_status 2 "a cache needs --sim" 'needs --sim' pmudirect run --l2 1M,8,64 true

expect "a metric group is worked out from its presets" '^intensity_l1  *0\.[0-9]*[1-9]' \
    pmudirect stat --sim -g flops -- "$programs/workloads" multiply

# Stored reports are compared by their events' names.
expect "flops counts the L3's misses beside its bytes" '^event,PAPI_L3_TCM,[1-9]' \
    pmudirect stat --sim --csv -g flops -- true

bytes_a_miss() {
    pmudirect stat --sim --l3 8M,16,128 -e PAPI_FP_OPS,PAPI_L3_TCM --csv -- "$programs/workloads" multiply 2>&1 |
        awk -F, '{ value[$2] = $3 }
            END { printf "%.0f\n", value["PAPI_FP_OPS"] / value["intensity_l3"] / value["PAPI_L3_TCM"] }'
}
expect "intensity uses the line of the cache that missed" '^128$' bytes_a_miss

# A point takes 5 operations, reads 16 bytes and writes 8.
expect "or the bytes, where they are counted" '^intensity  *0\.2[01][0-9]  *operations per byte to' \
    pmudirect stat --sim --l3 2M,16,64 -g flops -- "$programs/workloads" stencil
