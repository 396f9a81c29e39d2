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

pmudirect() {
    LD_LIBRARY_PATH=$STAGE/lib "$BUILDDIR/utils/pmudirect/pmudirect" "$@"
}
