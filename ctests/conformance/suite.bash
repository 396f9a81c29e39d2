# shellcheck shell=bash disable=SC2034
# Builds PAPI's tests and runs them in the columns of one half, "host" or "guest".
# The caller sets BUILDDIR and STAGE to that half's build, and scratch to an empty folder.

conformance_folder=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
: "${BUILDDIR:?}" "${STAGE:?}" "${scratch:?}"

# A kernel that hangs or crashes takes only so many results with it.
readonly tests_per_boot=8
# Some tests spin until a clock has advanced. At 8 ns an instruction, QEMU keeps up with it.
readonly guest_shift=3

# QEMU's PMU says that it has no branch, load or store events. Stock PAPI offers them all the same,
# and passes these tests on counts of zero. We offer none, and the tests then skip.
readonly passed_on_zeros_in_guest='ctests/branches ctests/sdsc4-mpx'

transcript=$scratch/transcript
all_tests=() columns=()
declare -A command_of=() verdict_of=()

# prepare_half HALF
prepare_half() {
    local name halves command

    half=$1
    MAKEFLAGS='' make -s -j"$(nproc)" -C "$BUILDDIR" papi/suite.list >&2 || return
    mapfile -t all_tests <"$BUILDDIR/papi/suite.list"
    while read -r name halves command; do
        [[ $name != \#* && ,$halves, == *,$half,* ]] || continue
        [[ $command != *--sim* || -d $STAGE/lib/pmudirect ]] || continue
        columns+=("$name")
        command_of[$name]=$command
    done <"$conformance_folder/columns"
}

run_on_host() (
    cd "$BUILDDIR/papi/suite" &&
        PATH=$STAGE/bin:$PATH LD_LIBRARY_PATH=$STAGE/lib "$conformance_folder/run-tests" "$@"
)

run_on_guest() {
    local first

    for ((first = 5; first <= $#; first += tests_per_boot)); do
        "$conformance_folder/../lab/guest" --shift "$guest_shift" --timeout 1800 \
            --add "$BUILDDIR/papi/suite/." --add "$conformance_folder/run-tests" \
            -- run-tests "${@:1:4}" "${@:first:tests_per_boot}" || true
    done
}

# run_column CPU_SECONDS WALL_SECONDS COLUMN TEST...: sets verdict_of[TEST,COLUMN].
run_column() {
    local column=$3 test verdict

    for test in "${@:4}"; do
        verdict_of[$test,$column]=lost
    done
    "run_on_$half" "$1" "$2" "$column" "${command_of[$column]}" "${@:4}" >"$scratch/latest" 2>&1
    cat "$scratch/latest" >>"$transcript"
    while read -r _ test _ verdict; do
        verdict_of[$test,$column]=$verdict
    done < <(grep -a '^result ' "$scratch/latest")
}

describe_baseline() {
    sed -n "s/^baseline /${columns[0]} is /p" "$transcript" | sed -n 1p
}

# is_excused TEST COLUMN
is_excused() {
    [[ $half == guest && " $passed_on_zeros_in_guest " == *" $1 "* && ${verdict_of[$1,$2]} == skip ]]
}

# falls_short TEST COLUMN
falls_short() {
    ! is_excused "$@" &&
        [[ $2 == "${columns[1]}" && ${verdict_of[$1,${columns[0]}]} == pass && ${verdict_of[$1,$2]} != pass ]]
}

# settle CPU_SECONDS WALL_SECONDS COLUMN TEST
# Many of the tests compare times or noisy counts, and fail now and then on any library. So a column
# falls short only if, round after round, it does not pass and the baseline does.
settle() {
    local round

    for ((round = 0; round < 4; round++)); do
        falls_short "$4" "$3" || return 0
        run_column "$1" "$2" "$3" "$4"
        falls_short "$4" "$3" || return 0
        run_column "$1" "$2" "${columns[0]}" "$4"
    done
}
