# shellcheck shell=bash
# Which packages each command needs, by their Debian names, and their installation.

declare -rA debian_architecture=(
    [aarch64-linux-gnu]=arm64
    [arm-linux-gnueabihf]=armhf
    [arm-linux-gnueabi]=armel
    [i686-linux-gnu]=i386
    [powerpc64le-linux-gnu]=ppc64el
    [riscv64-linux-gnu]=riscv64
    [x86_64-linux-gnu]=amd64
)

# Debian's name, then dnf's and zypper's. Cross compilers and the lab's parts are Debian's alone.
readonly rpm_names='
    autoconf             autoconf             autoconf
    automake             automake             automake
    bzip2                bzip2                bzip2
    ca-certificates      ca-certificates      ca-certificates
    clang                clang                clang
    cmake                cmake                cmake
    cpio                 cpio                 cpio
    curl                 curl                 curl
    diffutils            diffutils            diffutils
    environment-modules  environment-modules  Modules
    findutils            findutils            findutils
    gcc                  gcc                  gcc
    gfortran             gcc-gfortran         gcc-fortran
    git                  git                  git
    gzip                 gzip                 gzip
    libc6-dev            glibc-devel          glibc-devel
    libjson-c-dev        json-c-devel         libjson-c-devel
    libmpich-dev         mpich-devel          mpich-devel
    libpapi-dev          papi-devel           papi-devel
    libpfm4-dev          libpfm-devel         libpfm-devel
    make                 make                 make
    mpich                mpich                mpich
    papi-tools           papi                 papi
    perl                 perl-Test-Harness    perl
    pkgconf              pkgconf-pkg-config   pkg-config
    python3              python3              python3
    rpm                  rpm-build            rpm-build
    tar                  tar                  tar
    valgrind             valgrind-devel       valgrind-devel
    xz-utils             xz                   xz
'

cross_triplets() {
    printf '%s\n' "${!debian_architecture[@]}" | sort | xargs
}

is_target() {
    [[ $1 == native || -n ${debian_architecture[$1]:-} ]]
}

build_packages() {
    local target

    # A cross build needs the native compiler too, for PAPI's Fortran headers.
    echo gcc libc6-dev libjson-c-dev make autoconf automake
    # A minimal RHEL or SLES lacks these.
    echo diffutils findutils gzip tar
    [[ ${PAPI_SRC:-} != *://* ]] || echo curl ca-certificates
    [[ ${PAPI_SRC:-} != *.xz ]] || echo xz-utils
    [[ ${PAPI_SRC:-} != *.bz2 ]] || echo bzip2
    for target; do
        if [[ $target == native || $target == sanitized ]]; then
            echo libpfm4-dev valgrind pkgconf
        elif [[ $target != "$(uname -m)-linux-gnu" ]]; then
            echo "gcc-${target//_/-} libc6-dev-${debian_architecture[$target]}-cross"
        fi
    done
}

deb_packages() {
    echo build-essential debhelper dh-dkms
}

is_guest() {
    [[ $1 != host && $1 != simulator ]]
}

# What it takes to run stock PAPI on the host, or in a guest of that architecture.
peer_packages() {
    if is_guest "$1"; then
        "${source_root:?}/ctests/lab/guest" --packages
    else
        echo libpapi-dev papi-tools
    fi
}

avx512_packages() {
    [[ -z ${EMULATE_AVX512:-} ]] || peer_packages amd64
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# SUSE has an apt-get of its own, which only calls zypper.
package_manager() {
    if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
        echo apt
    elif command -v dnf >/dev/null; then
        echo dnf
    elif command -v zypper >/dev/null; then
        echo zypper
    fi
}

# name_missing_rpms dnf|zypper NAME...
# Only advice: a site's compilers and libraries often come from modules, of which rpm knows nothing.
name_missing_rpms() {
    local -A names=()
    local debian dnf zypper package missing=() unknown=()

    while read -r debian dnf zypper; do
        [[ -z $debian ]] || names[$debian,dnf]=$dnf names[$debian,zypper]=$zypper
    done <<<"$rpm_names"
    for debian in "${@:2}"; do
        package=${names[$debian,$1]:-}
        if [[ -z $package ]]; then
            unknown+=("$debian")
        elif ! rpm --quiet --query --whatprovides "$package"; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} == 0)) || say "packages are missing; as root, run: $1 install ${missing[*]}"
    ((${#unknown[@]} == 0)) || say "this also needs your system's equivalents of: ${unknown[*]}"
}

install_with_apt() {
    local missing=() as_root=() package

    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "${missing[@]}"
}

# install_packages "NAME..."
install_packages() {
    local wanted manager

    mapfile -t wanted < <(tr -s ' ' '\n' <<<"$1" | sed '/^$/d' | sort -u)
    manager=$(package_manager)
    case $manager in
    apt) install_with_apt "${wanted[@]}" ;;
    dnf | zypper) name_missing_rpms "$manager" "${wanted[@]}" ;;
    *) say "without apt, dnf or zypper, install your system's equivalents of: ${wanted[*]}" ;;
    esac
}
