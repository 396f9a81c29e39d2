#!/bin/bash
# pmudirect import on the invented lists in ctests/imported, and on bad input.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

fixtures=$(realpath "$(dirname "$0")/../imported")
readonly fixtures lists=$fixtures/lists
export PAPI_PMUDIRECT_EVENTS=$scratch/made/on/demand
readonly store=$PAPI_PMUDIRECT_EVENTS/imported-events

import() {
    pmudirect import -o "$PAPI_PMUDIRECT_EVENTS" "$@"
}

# encodes CHIP EVENT PATTERN
encodes() {
    expect "$2 on $1" "$3" pmudirect encode --pmu "$1" "$2"
}

refuses() {
    expect_status 1 "$2 on $1 is refused" "$3" pmudirect encode --pmu "$1" "$2"
}

expect "Linux's folder, less uncore events and metrics" '^futurelake *cpu *8 *5 *0$' import "$lists/linux"
expect "Intel's perfmon" '^nextlake *cpu_atom *1 ' import "$lists/perfmon"
expect "Arm's data" '^big_one *cpu *2 *0 *1$' import "$lists/arm"
expect "the layout is that of the kept sample" '^same$' \
    eval "cmp '$store' '$fixtures/version-1/imported-events' && echo same"

PAPI_PMUDIRECT_EVENTS=$fixtures/version-1
encodes futurelake TOY.PLAIN 'config=0x2e1 exclude_kernel'
encodes futurelake toy:plain:c=1:k 'config=0x10002e1 exclude_user'
encodes futurelake TOY.PLAIN.SHAPED 'config=0xc8402e1 '
encodes futurelake TOY.NARROW '^TOY.NARROW  *2 '
encodes futurelake TOY.RESPONSE 'config=0x12a config1=0x8000000000010001'
encodes futurelake TOY.RESPONSE 'only perf can count'
encodes futurelake TOY.WIDE_MASK 'config=0x8000000001e3 '
encodes futurelake TOY.NEW_FIELD_UNUSED 'config=0xe4 '
encodes futurelake CPU_CLK_UNHALTED.THREAD_ANY 'config=0x20003c '
encodes futurezen toy.long_code 'config=0x1000008e6 '
encodes mixedlake cpu_atom::TOY.EITHER 'config=0xe3 '
encodes mixedlake TOY.EITHER:c=1 'cpu_core config=0x10000e2, cpu_atom config=0x10000e3 '
encodes nextlake cpu_atom::TOY.RESPONSE 'config=0x2b7 config1=0x10 '
encodes nextlake cpu_core::TOY.EQUAL 'config=0x10020001e8 '
encodes little_one TOY_SHARED 'config=0x8123 '
encodes big_one TOY_OWN 'config=0xe2 '
refuses futurelake TOY.NEW_FIELD 'cannot encode its field Flavour'
refuses futurelake TOY.NEW_MSR 'needs MSR 0x3e0'
refuses futurelake TOY.NO_MSR 'needs a further MSR'
refuses futurelake TOY.LONG_CODE 'EventCode, 0x1e6, is wider'
refuses futurelake TOY.NEW_FIXED 'fixed counter'
refuses futurelake TOY.NAROW 'did you mean TOY.NARROW'
refuses futurelake UNC_TOY 'no event named'
refuses mixedlake cpu_core::TOY.SMALL 'cpu_atom::TOY.SMALL'
expect_status 1 "counter limits hold" 'counter' \
    pmudirect encode --pmu futurelake TOY.NARROW TOY.ALSO_NARROW
expect "events gives limits and descriptions" '^futurelake,TOY.NARROW,0xe2,0x01,0x4,Only on counter 2' \
    pmudirect events --pmu futurelake --csv
expect "a description keeps no control character" 'Two lines, a tab and  \[31m' \
    pmudirect events --pmu futurelake SHAPED
expect "each kind of core is listed" 'cpu_atom::TOY.EITHER.*On an E core' pmudirect events --pmu mixedlake

# index_of PATH [OPTION]...: imports into an empty folder, and prints its index on one line.
index_of() {
    rm -rf "$scratch/part"
    pmudirect import -o "$scratch/part" "$@" >/dev/null &&
        awk -F '\t' 'NF == 9 { printf "%s %s %s %s-%s %s;", $1, $2, $4, $5, $6, $7 }' \
            "$scratch/part/imported-events"
}

expect "one architecture" '^little_one cpu 41 df1-df1 ffff;$' index_of "$lists/linux/arm64"
expect "one chip, with its steppings" '^futurelake cpu 6 f0-f1 f;$' index_of "$lists/linux/x86/futurelake/"
expect "one chip, less the models of an earlier line" '^laterzen cpu 1f 30-ff ffff;$' \
    index_of "$lists/linux/x86/laterzen"
expect "one Arm chip" '^little_one ' index_of "$lists/linux/arm64/arm/little-one"
expect "one of Intel's chips" 'cpu_atom 12 f0.*cpu_core 12 f0' index_of "$lists/perfmon/NXT"
expect "one of Arm's files" '^big_one cpu 41 df2-df2 ffff;$' index_of "$lists/arm/pmu/big-one.json"
mkdir -p "$scratch/far/from/maps"
cp -R "$lists/linux/x86/laterzen" "$scratch/far/from/maps"
expect_status 1 "a chip with no map" 'give --cpu' index_of "$scratch/far/from/maps/laterzen"
expect "a chip with --cpu" '^laterzen cpu 1a 2-2 ffff;$' \
    index_of "$scratch/far/from/maps/laterzen" --cpu AuthenticAMD-26-2

printf '%s\n' AuthenticAMD-26-2,v1,laterzen,core ' ' ,,, AuthenticAMD-26-3,v1,laterzen,Core \
    >"$scratch/far/from/maps/mapfile.csv"
expect "a map's empty lines pass, and an unknown type is said" "mapfile.csv:4: skipped: .*'Core'" \
    index_of "$scratch/far/from/maps"

PAPI_PMUDIRECT_EVENTS=${store%/*}
import "$lists/linux" >/dev/null
expect "importing again replaces, and keeps the others" '^same$' \
    eval "(($(wc -l <"$store") == $(wc -l <"$fixtures/version-1/imported-events"))) && echo same"
encodes big_one TOY_OWN 'config=0xe2 '

# Bad input

state_of_folder() {
    (cd "$PAPI_PMUDIRECT_EVENTS" && ls -A && cksum ./*)
}

leaves_folder() {
    local before status=0

    before=$(state_of_folder)
    "$@" || status=$?
    [[ $(state_of_folder) == "$before" ]] || return 99
    return "$status"
}

# rejects NAME PATTERN FILE COMMAND...: the command's output replaces that file of Linux's.
rejects() {
    rm -rf "$scratch/bad"
    cp -R "$lists/linux" "$scratch/bad"
    chmod -R u+w "$scratch/bad"
    "${@:4}" >"$scratch/bad/$3"
    expect_status 1 "$1" "$3.*$2" leaves_folder import "$scratch/bad"
}

make_pipe() {
    rm "$scratch/bad/$1" && mkfifo "$scratch/bad/$1"
}

readonly last=arm64/arm/little-one/events.json
rejects "an empty file" 'ends too soon' $last true
rejects "a file cut short" '3: this is not JSON: it ends too soon' $last head -n 2 "$lists/linux/$last"
rejects "bad syntax" '2: this is not JSON' $last printf '[\n{"a" 1}\n]\n'
rejects "text after the end" 'not JSON' $last echo '[] []'
rejects "a zero byte" 'zero byte' $last printf '[]\0'
rejects "deep nesting" 'too deep' $last printf '[%.0s' {1..999}
rejects "no list" 'no list of events' $last echo 7
rejects "an item that is no object" 'item 2 ' $last echo '[{}, 3]'
rejects "a name that is no text" 'EventName is' $last echo '[{"EventName": []}]'
for code in 0xZZ -1 '' 1,,2 0x10000000000000000; do
    rejects "the code '$code'" 'A: its EventCode.*is no number' $last \
        echo "[{\"EventName\": \"A\", \"EventCode\": \"$code\"}]"
done
rejects "an unknown shared event" 'shared event NOWHERE' $last echo '[{"ArchStdEvent": "NOWHERE"}]'
rejects "a huge file" 'over 8 MiB' $last printf '%9000000s' '[]'
rejects "a flood of objects" 'over 100000 objects' $last python3 -c 'print([{}] * 200000)'
rejects "a flood of events" 'over 10000 events' $last python3 -c \
    'import json; print(json.dumps([{"name": f"E{n}", "code": 1} for n in range(10001)]))'
rejects "a pipe" 'no regular file' $last make_pipe $last
rejects "a short line in a map" '1: the line lacks' x86/mapfile.csv echo GenuineIntel-6-1,v1
for cpus in 'GenuineIntel-6-(1' 'GenuineIntel-6-1{999}{999}' 004b0000; do
    rejects "the CPUs '$cpus'" 'names no CPUs' x86/mapfile.csv echo "$cpus,v1,futurelake,core"
done
expect_status 1 "a missing path" 'nowhere: No such file' leaves_folder import "$scratch/nowhere"

import_with_no_room() (
    set -o pipefail
    (ulimit -f 1 && import "$lists/arm") 2>&1 | cat
)
expect_status 1 "a write that fails" 'imported-events: File too large' leaves_folder import_with_no_room

# Bad stores

head -c 900 "$fixtures/version-1/imported-events" >"$store"
expect_status 2 "a store that is cut short" 'cut short.*import again' pmudirect events --pmu futurelake
sed '1s/\t1\t/\t2\t/' "$fixtures/version-1/imported-events" >"$store"
expect_status 2 "a later layout" 'version 2 of the layout' pmudirect events --pmu futurelake
expect_status 1 "a later layout is not overwritten" 'version 2' leaves_folder import "$lists/arm"
