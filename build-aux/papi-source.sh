# shellcheck shell=bash
# Gets PAPI's source, from PAPI_SRC or from Debian.

# Prints a deb-src line for the archive that this machine takes its own packages from.
debian_source_entry() {
    local codename

    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # The fields are apt's.
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' | grep -E " ($codename|(old)*stable) main\$" | sed -n 1p
}

# download_from_debian FOLDER: leaves PAPI's unpatched release there as "tarball".
download_from_debian() {
    local state=$1/apt
    local options=(
        -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/empty"
        -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o Acquire::Retries=3
    )

    command -v apt-get >/dev/null || die "without apt, set PAPI_SRC to PAPI's folder, tarball or URL"
    mkdir -p "$state"/{empty,lists/partial,cache/archives/partial}
    debian_source_entry >"$state/sources.list" ||
        die "apt knows no Debian archive: set PAPI_SRC to PAPI's folder, tarball or URL"
    say "fetching Debian's source of PAPI"
    logged "$state/update.log" apt-get "${options[@]}" --error-on=any update
    (cd "$state" && logged "$state/source.log" apt-get "${options[@]}" source --download-only papi)
    mv "$state"/papi_*.orig.tar.?z "$1/tarball"
}

# unpack_papi FOLDER: the folder appears only once it is whole.
unpack_papi() {
    local work=$1.partial tarball=$1.partial/tarball

    rm -rf "$work"
    mkdir -p "$work/tree"
    case ${PAPI_SRC:-} in
    '') download_from_debian "$work" ;;
    *://*) curl -fsSL -o "$tarball" "$PAPI_SRC" || die "cannot download PAPI_SRC, $PAPI_SRC" ;;
    *) tarball=$PAPI_SRC ;;
    esac
    tar -xf "$tarball" -C "$work/tree" --strip-components=1 --no-same-owner ||
        die "cannot unpack ${PAPI_SRC:-$tarball}"
    mv "$work/tree" "$1"
    rm -rf "$work"
}

# Sets papi_source to a folder that holds PAPI.
find_papi_source() {
    local origin

    if [[ -z ${PAPI_SRC:-} ]]; then
        origin=debian
    elif [[ $PAPI_SRC == *://* ]]; then
        origin=$(sha256sum <<<"$PAPI_SRC")
    elif [[ -f $PAPI_SRC ]]; then
        origin=$(sha256sum <"$PAPI_SRC")
    elif [[ -d $PAPI_SRC ]]; then
        papi_source=$(realpath "$PAPI_SRC")
        return
    else
        die "PAPI_SRC is no folder, tarball or URL: $PAPI_SRC"
    fi
    papi_source=${build_root:?}/papi-source/${origin:0:12}
    [[ -d $papi_source ]] || unpack_papi "$papi_source"
}
