#!/bin/bash
# make install stages all that DKMS needs, under the package's own version.
# shellcheck source=tap.bash
source "$(dirname "$0")/tap.bash"

module=$(dirname "$0")/../../utils/module
staged=$scratch/root/data/pmudirect/module

build_make() {
    env -u MAKEFLAGS make -s -C "$BUILDDIR" "$@"
}

stage_and_compare() {
    build_make install-dist_moduleDATA DESTDIR="$scratch/root" datadir=/data &&
        diff --exclude=local.mk --recursive "$module" "$staged" && echo same
}

expect "every file of the module is installed under DESTDIR" '^same$' stage_and_compare
expect "dkms.conf has the package's version" \
    "^PACKAGE_VERSION=\"$(build_make print-PACKAGE_VERSION)\"$" cat "$staged/dkms.conf"
