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
        diff --exclude=local.mk --exclude=.clang-format --recursive "$module" "$staged" && echo same
}

count_links() {
    echo "$(find "$staged" -type l | wc -l) links"
}

# built_for MACHINE...: as uname -m names them.
built_for() {
    printf '%s\n' "$@" | grep -E "$(sed -n 's/^BUILD_EXCLUSIVE_ARCH="\(.*\)"/\1/p' "$staged/dkms.conf")" | xargs
}

expect "every file of the module is installed under DESTDIR" '^same$' stage_and_compare
expect "each as a plain file" '^0 links$' count_links
expect "DKMS builds it on x86 and Arm, from ARMv7 on" '^x86_64 i586 i686 aarch64 armv7l$' \
    built_for x86_64 i586 i686 aarch64 armv7l armv5tel ppc64le
expect "dkms.conf has the package's version" \
    "^PACKAGE_VERSION=\"$(build_make print-PACKAGE_VERSION)\"$" cat "$staged/dkms.conf"
