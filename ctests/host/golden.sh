#!/bin/bash
# Every documented event is listed with its documented code, and encodes to it.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

documented=$(dirname "$0")/documented-events.csv

is_listed() {
    grep "^$1," "$documented" | sort >"$scratch/wanted"
    pmudirect events --pmu "$1" --csv | cut -d, -f1-5 | sort | comm -13 - "$scratch/wanted" |
        sed 's/^/missing: /' | grep . || echo "all listed"
}

# The value that the chip's selector register, or else perf, must be given.
encodes() {
    local pmu name code umask counters wanted checked=0 output

    while IFS=, read -r pmu name code umask counters; do
        output=$(pmudirect encode --pmu "$pmu" "$name") || return
        case $pmu:$code in
        winchip*) printf -v wanted 'CESR.* 0x%x ' $((counters == 1 ? code : code << 16)) ;;
        via_c3:*) printf -v wanted 'EVNTSEL1.* 0x%x ' $((code)) ;;
        cortex_a7:0x11) wanted='config=0xff ' ;;
        *) printf -v wanted 'config=0x%x\\b' $((code | umask << 8)) ;;
        esac
        [[ $pmu != p6 || $counters == any ]] || wanted="^$name  *$((counters - 1)) .*$wanted"
        if ! grep -q "$wanted" <<<"$output"; then
            printf '%s\n' "$name lacks /$wanted/" "$output"
            return 1
        fi
        checked=$((checked + 1))
    done < <(tail -n +2 "$documented" | sed 's/^\(winchip.*\),any$/\1,2/')
    echo "$checked encode"
}

for pmu in $(tail -n +2 "$documented" | cut -d, -f1 | sort -u); do
    expect "$pmu lists its documented events" "^all listed" is_listed "$pmu"
done
expect "all documented events encode to their codes" "^309 encode" encodes
