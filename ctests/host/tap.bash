# shellcheck shell=bash
# What the host scripts share.
set -u
: "${STAGE:?}" "${BUILDDIR:?}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect_status STATUS NAME PATTERN COMMAND...: the command exits so, and its output matches.
expect_status() {
    local status=0

    "${@:4}" >"$scratch/output" 2>&1 || status=$?
    if ((status == $1)) && grep -qe "$3" "$scratch/output"; then
        echo "ok - $2"
    else
        echo "# expected status $1 and /$3/, but got status $status and:"
        head -n 40 "$scratch/output" | sed 's/^/# /'
        echo "not ok - $2"
    fi
}

expect() {
    expect_status 0 "$@"
}

# skip NAME REASON: ends the suite.
skip() {
    echo "ok - $1 # SKIP $2"
    exit
}

# step NAME COMMAND...: ends the suite if it fails.
step() {
    "${@:2}" >"$scratch/log" 2>&1 && echo "ok - $1" && return
    tail -n 40 "$scratch/log" | sed 's/^/# /'
    echo "not ok - $1"
    exit 1
}

# run_suite NAME PROGRAM: gives its results under that name.
run_suite() {
    "$2" >"$scratch/tap" 2>&1 && grep -q '^ok' "$scratch/tap" ||
        echo "not ok - it ends well, with a result" >>"$scratch/tap"
    sed -E "s|^(not )?ok - |&$1: |" "$scratch/tap"
}

pmudirect() {
    LD_LIBRARY_PATH=$STAGE/lib "$BUILDDIR/utils/pmudirect/pmudirect" "$@"
}
