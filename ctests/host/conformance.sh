#!/bin/bash
# Each of PAPI's own tests gives the verdict that conformance/without-pmu keeps for it.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"
# shellcheck source=../conformance/suite.bash
source "$(dirname "$0")/../conformance/suite.bash"

readonly cpu_seconds=60 wall_seconds=600
# Some of the tests compare times, and fail now and then on any library.
readonly tries=5

if ! prepare_machine host; then
    echo "not ok - PAPI's tests build"
    exit 1
fi
readonly stock=${columns[0]} ours=${columns[1]}

# gives TEST COLUMN VERDICT
gives() {
    run_column "$cpu_seconds" "$wall_seconds" "$2" "$1"
    [[ ${verdict_of[$1,$2]} == "$3" ]]
}

# On another machine or PAPI, the list says only which tests are quick and should pass.
list_is_for_here=false
if [[ -e $STAGE/lib/libpapi.so.7.0 && $(pmudirect doctor --json) == *'"route": "software"'* ]]; then
    list_is_for_here=true
fi

# judge TEST KEPT-VERDICT REASON
judge() {
    local try

    for ((try = 0; try < tries; try++)); do
        gives "$1" "$ours" "$2" || continue
        case $2 in
        pass) echo "ok - $1" ;;
        skip) echo "ok - $1 # SKIP ${3:-it skips without a PMU}" ;;
        *) echo "ok - $1 # SKIP its verdict here is $2, as listed${3:+, since $3}" ;;
        esac
        return
    done
    sed 's/^/# /' "$scratch/latest"
    if $list_is_for_here || gives "$1" "$stock" pass; then
        echo "not ok - $1: ${verdict_of[$1,$ours]}, but the list has $2"
    else
        echo "ok - $1 # SKIP it does not pass on stock PAPI here either"
    fi
}

for test in "${all_tests[@]}"; do
    read -r _ kept reason < <(grep "^$test " "$conformance_folder/without-pmu")
    if [[ $kept == omitted ]]; then
        echo "ok - $test # SKIP $reason"
    elif $list_is_for_here || [[ $kept == pass ]]; then
        judge "$test" "${kept:-no line for it}" "$reason"
    else
        echo "ok - $test # SKIP the list is for PAPI 7.0 on software events alone;" \
            "./setup conformance host compares it with stock"
    fi
done
