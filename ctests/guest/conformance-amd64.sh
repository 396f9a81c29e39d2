#!/bin/bash
# The quicker of PAPI's own tests pass on an emulated Skylake: on stock, and on each of our routes.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

built=$(build_for amd64)
MAKEFLAGS='' make -s -j"$(nproc)" -C "$built" papi/suite.list >&2

in_guest skylake amd64 --shift 5 --append mitigations=off --add "$built/papi/suite/." \
    --add "$source_root/ctests/conformance/run-tests" --module "$source_root/utils/module" <<'END'
# pass COLUMN COMMAND TEST...
pass() {
    run-tests 60 120 "$@" | awk '
        /^[|]/ { output = output "# " $0 "\n" }
        /^result/ {
            printf "%sok - %s on %s\n", $4 == "pass" ? "" : output "not ", $2, $3
            output = ""
        }'
}

counting="validation_tests/papi_br_ins
    $(printf 'ctests/%s ' first fork forkexec low-level remove_events reset zero)"
kernel=$(printf 'ctests/%s ' attach2 inherit overflow overflow_index profile zero_pthreads)
pass stock 'env LD_LIBRARY_PATH=$stock_libraries PAPI_PMUDIRECT_ROUTE=off' $counting $kernel
pass perf 'env PAPI_PMUDIRECT_ROUTE=perf' $counting $kernel
load_module
pass module env $counting $kernel
grant_msrs
pass direct 'env PAPI_PMUDIRECT_ROUTE=direct' $counting
END
