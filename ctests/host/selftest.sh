#!/bin/bash
# selftest passes the simulator's table, and finds each kind of mistake that is put into it.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

# Real hardware may differ from a known answer, so the status is no concern here.
pmudirect selftest >"$scratch/right"
if grep -q '^sim is skipped' "$scratch/right"; then
    echo "ok - selftest # SKIP there is no simulator here"
    exit
fi

# judges REPORT EVENT LOOP VERDICT
judges() {
    expect "$1 table: $2 on \"$3\": $4" "^sim  *PAPI_$2 .* $4 (simulated)  *$3 *$" cat "$scratch/$1"
}

expect_status 1 "nothing simulated differs" '^0$' grep -c 'differs (simulated)' "$scratch/right"
expect "counts are shown" 'PAPI_BR_NTK *1000000 *1000000  ok (simulated)' cat "$scratch/right"
judges right SP_OPS 128-bit ok
judges right L3_TCM "from memory" ok
judges right L2_DCM "from L2" ok

cat >"$scratch/table.csv" <<'END'
CPU,sim
# Lanes are forgotten.
PRESET,PAPI_FP_OPS,DERIVED_ADD,FP_INSTRUCTIONS,FP_FMAS
# A fused instruction counts too little.
PRESET,PAPI_DP_OPS,DERIVED_SUB,FP_DOUBLE_OPERATIONS,FP_FMAS
PRESET,PAPI_SP_OPS,NOT_DERIVED,FP_DOUBLE_OPERATIONS
PRESET,PAPI_L1_DCM,NOT_DERIVED,L1_DATA_ACCESSES
PRESET,PAPI_L2_DCM,NOT_DERIVED,L2_DATA_ACCESSES
PRESET,PAPI_L3_TCM,NOT_DERIVED,L3_WRITE_MISSES
END
wrong_table() {
    PAPI_CSV_EVENT_FILE=$scratch/table.csv pmudirect selftest | tee "$scratch/wrong"
    return "${PIPESTATUS[0]}"
}
expect_status 1 "a wrong table fails" '^failed$' wrong_table
judges wrong FP_OPS scalar ok
judges wrong FP_OPS 128-bit differs
judges wrong DP_OPS 128-bit ok
judges wrong SP_OPS 128-bit differs
judges wrong L1_DCM "from memory" differs
judges wrong L2_DCM "from memory" ok
judges wrong L2_DCM "from L2" differs
judges wrong L3_TCM "from memory" differs

if [[ $(uname -m) == aarch64 ]] || grep -qw fma /proc/cpuinfo; then
    judges right FP_OPS "128-bit fused" ok
    judges wrong DP_OPS "scalar fused" differs
else
    echo "ok - fused code # SKIP this CPU has no FMA"
fi

# metric REPORT METRIC LOOP VERDICT
metric() {
    expect "$1 table: $2 on the $3: $4" "^sim  *$2  .* $4 (simulated)  *$3 *$" cat "$scratch/$1"
}
expect "a triad has 2 operations for 32 bytes" '^sim  *intensity  *0.0625  *0.062[45].* triad' cat "$scratch/right"
metric right memory_write_bytes read ok
metric right intensity_l3 triad ok
metric wrong memory_bytes triad ok
metric wrong intensity triad differs
metric wrong intensity read ok
metric wrong l3_miss_bytes read differs

# No loop of the presets has this one.
printf '%s\n' CPU,sim PRESET,PAPI_VEC_INS,NOT_DERIVED,FP_SINGLE_VECTORS >"$scratch/table.csv"
PAPI_CSV_EVENT_FILE=$scratch/table.csv pmudirect selftest --json >"$scratch/json"
in_json() {
    python3 -c "import json, sys; r = json.load(open(sys.argv[1])); print($1)" "$scratch/json"
}
expect "a wrong metric alone fails it" '^False vectorised_instructions$' \
    in_json 'r["passed"], *[m["name"] for m in r["metrics"]["sim"] if m["agrees"] is False]'
expect "what is not judged has a reason" '^True$' in_json \
    'all(r["metrics"].values()) and all((m["agrees"] is None) == bool(m["not_judged"]) for on in r["metrics"].values() for m in on)'
expect "calls are timed where they count, but not on the simulator" '^True \[\]$' in_json \
    'bool(r["routes"]["software"]["skipped"]) or len(r["routes"]["software"]["costs"]) == 3, r["routes"]["sim"]["costs"]'
