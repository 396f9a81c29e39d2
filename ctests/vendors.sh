#!/bin/bash
# Imports the lists in Debian's Linux source, and has an oracle judge the encodings.
# Then compares our metrics with those in the lists.
# shellcheck source=host/tap.bash
source "$(dirname "$0")/host/tap.bash"

if ! command -v apt-get >/dev/null; then
    echo "ok - the vendors' lists # SKIP they come from Debian's package, and there is no apt"
    exit
fi
lists=$("$(dirname "$0")/lab/download" pmu-events)/arch || exit
export PAPI_PMUDIRECT_EVENTS=$scratch/events

expect "all of Linux's lists are imported" '^graniterapids ' \
    pmudirect import -o "$PAPI_PMUDIRECT_EVENTS" "$lists"
python3 "$(dirname "$0")/imported/oracle.py" "$lists" "$BUILDDIR/ctests/imported/encodings"
unset PAPI_PMUDIRECT_EVENTS
LD_LIBRARY_PATH=$STAGE/lib python3 "$(dirname "$0")/imported/metrics.py" "$lists" \
    "$BUILDDIR/ctests/imported/metric_rows" "$BUILDDIR/utils/pmudirect/pmudirect"
