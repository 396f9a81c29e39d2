# SPDX-License-Identifier: BSD-3-Clause
# Debian packages for the host and the guests. Part of `guest`, whose variables it shares.
# shellcheck shell=bash disable=SC2034,SC2154

readonly SYSTEM_PACKAGES=(busybox-static libc6 libgcc-s1 libgomp1 libjson-c5)
readonly STOCK_PAPI_PACKAGES=(libpapi7.0 libpapi-dev libpfm4 libsde1 papi-tools)

print_host_packages() {
    printf '%s\n' cpio device-tree-compiler g++ make qemu-system-arm zstd "${EMULATOR_PACKAGES[@]}" \
        qemu-system-misc qemu-system-ppc gcc-arm-linux-gnueabihf libc6-dev-armhf-cross gcc-i686-linux-gnu libc6-dev-i386-cross
    if [[ $(uname -m) == aarch64 ]]; then
        printf '%s\n' gcc-x86-64-linux-gnu libc6-dev-amd64-cross
    else
        printf '%s\n' gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    fi
}

require_programs() {
    local program
    for program; do
        command -v "$program" >/dev/null ||
            die "$program is missing; \`guest --packages\` lists what to install"
    done
}

# The machine's proxies and keys still apply, but not its hooks, which act on its own state.
write_apt_configuration() {
    mkdir -p "$apt_folder/lists/partial"
    touch "$apt_folder/status"
    cat >"$apt_folder/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT::Architecture "$arch";
APT::Architectures { "$arch"; "$host_arch"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
Dir::Cache "$apt_folder";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::State::Lists "$apt_folder/lists";
Dir::State::status "$apt_folder/status";
END
}

private_apt() {
    "$1" -c "$apt_folder/apt.conf" "${@:2}"
}

# Reads the origins from the lists of `apt-get OPTION...`.
print_debian_sources() {
    # shellcheck disable=SC2016 # apt expands these
    apt-get "$@" indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Origin: Debian' 'Created-By: Packages' 'Component: main' | sort -u
}

# update_package_lists deb|deb-src [RELEASE]: by default, this machine's releases.
update_package_lists() {
    local sources=$apt_folder/sources.list
    # Debian has RISC-V from release 13 on.
    [[ $arch != riscv64 ]] || set -- "$1" "${2:-trixie}"
    print_debian_sources >"$sources"
    if [[ ! -s $sources ]]; then
        # A fresh container has sources, but no lists yet that tell their origin.
        quietly private_apt apt-get update
        print_debian_sources -c "$apt_folder/apt.conf" >"$sources"
    fi
    [[ -s $sources ]] || die "apt has no Debian source on this machine"
    sed -i "s/^deb/$1/" "$sources"
    [[ -z ${2:-} ]] || sed -Ei "/ [a-z]+ main\$/!d; s/ [a-z]+ main\$/ $2 main/" "$sources"
    cat >>"$apt_folder/apt.conf" <<END
Dir::Etc::SourceList "$sources";
Dir::Etc::SourceParts "-";
END
    quietly private_apt apt-get update --error-on=any
}

# Prints the dependency of PACKAGE whose name matches PATTERN.
dependency_of() {
    local package=$1 pattern=$2
    private_apt apt-cache depends "$package" | sed -n 's/^ *Depends: <\?\([^:>]*\).*/\1/p' |
        grep -e "$pattern" || die "$package depends on nothing like $pattern"
}

# Downloads PACKAGE... and unpacks them in FOLDER.
unpack_packages() {
    local folder=$1 downloads archive
    shift
    downloads=$(mktemp -d -p "$apt_folder")
    (cd "$downloads" && quietly private_apt apt-get download "$@")
    for archive in "$downloads"/*.deb; do
        dpkg-deb --extract "$archive" "$folder"
    done
}

# unpack_source_package FOLDER NAME [RELEASE]
unpack_source_package() {
    write_apt_configuration
    update_package_lists deb-src "${3:-}"
    (cd "$apt_folder" && quietly private_apt apt-get source --download-only "$2/${3:-bookworm}")
    quietly dpkg-source --no-copy --extract "$apt_folder/$2"_*.dsc "$1"
    rm -rf "$apt_folder" "$1/.pc"
}

# Keeps the image and the one module that guests need, out of hundreds of megabytes.
unpack_kernel() {
    local folder=$1 flavour=$2 image
    image=$(dependency_of "linux-image-$flavour" '^linux-image-')
    unpack_packages "$apt_folder/kernel" "$image"
    mkdir "$folder/modules"
    mv "$apt_folder"/kernel/boot/vmlinu[xz]-* "$folder/vmlinuz"
    find "$apt_folder/kernel" -name msr.ko.xz -exec xz --decompress {} +
    find "$apt_folder/kernel" -name msr.ko -exec mv {} "$folder/modules" \;
}

# The build tools run on the host, and come from the same lists so that their version matches.
unpack_kernel_headers() {
    local folder=$1 flavour=$2 headers common_headers tools
    headers=$(dependency_of "linux-headers-$flavour" '^linux-headers-')
    common_headers=$(dependency_of "$headers" '-common$')
    tools=$(dependency_of "$headers" '^linux-kbuild-')
    unpack_packages "$folder/headers" "$headers" "$common_headers" "$tools:$host_arch"
    # Debian's Makefile includes the common one by its installed path.
    sed -i "s| /usr/src/| $folder/headers/usr/src/|" "$folder/headers/usr/src/$headers/Makefile"
    ln -s "headers/usr/src/$headers" "$folder/kbuild"
}

# fetch_packages FOLDER FLAVOUR [PACKAGE]...: that kernel, and a sysroot of the packages.
fetch_packages() {
    local folder=$1 flavour=$2 apt_folder=$1/apt host_arch
    require_programs apt-get dpkg-deb xz
    host_arch=$(dpkg --print-architecture)
    echo "guest: downloading Debian's linux-image-$flavour${3:+ and libraries}" >&2
    write_apt_configuration
    update_package_lists deb
    (($# == 2)) || unpack_packages "$folder/sysroot" "${@:3}"
    unpack_kernel "$folder" "$flavour"
    # We have no module for the others.
    [[ $family != @(arm|x86) ]] || unpack_kernel_headers "$folder" "$flavour"
    rm -rf "$apt_folder"
}

# The folder's name covers its own path, which the headers' Makefile holds.
prepare_packages() {
    local packages=("${SYSTEM_PACKAGES[@]}")
    if [[ $arch == riscv64 ]]; then
        packages+=(libatomic1) # GCC 12's atomic bytes; Debian has no PAPI here
    else
        packages+=("${STOCK_PAPI_PACKAGES[@]}")
    fi
    package_folder=$state_folder/debian-$(digest <<<"$state_folder ${packages[*]}")
    sysroot=$package_folder/sysroot
    build_once "$package_folder" fetch_packages "$kernel_flavour" "${packages[@]}"
}

choose_kernel() {
    kernel_folder=$package_folder
    if [[ $kernel_series != 6.1 ]]; then
        [[ $arch != i386 ]] || die "Debian 12 has no Linux $kernel_series for i386"
        kernel_folder=$package_folder/linux-$kernel_series
        build_once "$kernel_folder" fetch_packages "$kernel_series-$kernel_flavour"
    fi
    kernel_image=$kernel_folder/vmlinuz
}
