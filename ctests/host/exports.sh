#!/bin/bash
# libpapi.so exports PAPI's interface, whole, and nothing of ours.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

exported() {
    nm -D --defined-only "$STAGE/lib/libpapi.so" | awk '{ print $3 }'
}

list_ours() {
    exported >"$scratch/exported" && ! grep -i pmud "$scratch/exported" && echo none
}

functions_in() {
    grep -oP '\bPAPI_[a-z_]+(?= ?\()' "$@"
}

called() {
    functions_in "$(dirname "$0")/../papi/any_time.c"
}

measured() {
    grep -ohP '\bPAPI_[a-z_]+' "$(dirname "$0")/../bench/functions.c"
}

# list_missing COMMAND: the functions of papi.h that it does not print.
list_missing() {
    gcc -E -P "$STAGE/include/papi.h" | functions_in - >"$scratch/declared" &&
        ! grep -vxFf <("$1") "$scratch/declared" && echo none
}

expect "no symbol of ours is exported" '^none$' list_ours
expect "each function of papi.h is exported" '^none$' list_missing exported
expect "any_time.c tries each function of papi.h" '^none$' list_missing called
expect "the benchmark measures each function of papi.h" '^none$' list_missing measured
