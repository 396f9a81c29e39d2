# shellcheck shell=bash
# Which suites there are, and what each needs. A suite is named by its path under ctests/.

# No guest runs it, but it must compile.
readonly unrun_triplet=arm-linux-gnueabi
readonly guest_architectures=(amd64 i386 arm64 armhf ppc64el riscv64)
readonly quick_suites=(unit papi models faults host)

# These start first, so that no CPU is left idle while the last of them ends.
readonly longest_suites=(lint guest/conformance-amd64 guest/routes-x86 guest/listed host/simulator
    new-valgrind component old-glibc newer-papi host/conformance faults/test_models)

suite_names() (
    shopt -s nullglob
    cd "${source_root:?}/ctests" || exit
    printf '%s\n' lint {guest,checkers,differential}/*.sh ./*.sh host/*.sh {unit,papi}/*.c \
        {models,faults}/test_*.c | sed 's|^\./||; s/\.\(sh\|c\)$//'
)

list_suites() {
    echo "A suite is a folder, FOLDER/NAME, or a NAME alone:"
    suite_names | awk -F / '{ names[$1] = names[$1] (NF > 1 ? " " $2 : "") }
        END { for (folder in names) print "  " folder (names[folder] ? ":" : "") names[folder] }' |
        sort
    echo "quick stands for: ${quick_suites[*]}"
}

# matching_suites WORD: fails if there are none.
matching_suites() {
    local folder

    if [[ $1 == quick ]]; then
        for folder in "${quick_suites[@]}"; do
            matching_suites "$folder"
        done
    else
        suite_names | awk -F / -v word="$1" '$0 == word || $1 == word { print; found = 1 }
            $2 == word { named = named $0 "\n" }
            END { if (!found) printf "%s", named; exit !found && !named }'
    fi
}

# select_suites [WORD]...: sets suites, by default to all.
select_suites() {
    local word chosen=

    (($#)) || chosen=$(suite_names)
    for word; do
        chosen+=$'\n'$(matching_suites "$word") && continue
        say "there is no suite '$word'"
        list_suites >&2
        exit 2
    done
    mapfile -t suites < <({ printf '%s\n' "${longest_suites[@]}" && suite_names; } |
        grep -xFe "$chosen" | awk '!seen[$0]++')
}

program_of() {
    if [[ $1 == lint ]]; then
        echo "$source_root/build-aux/lint"
    elif [[ -f $source_root/ctests/$1.sh ]]; then
        echo "$source_root/ctests/$1.sh"
    else
        echo "${build_root:?}/native/ctests/$1"
    fi
}

# A guest suite boots the architectures that its script names.
architectures_of() {
    local arch

    for arch in "${guest_architectures[@]}"; do
        [[ $1 != guest/* ]] || ! grep -qw "$arch" "$(program_of "$1")" || echo "$arch"
    done
}

linted_targets() {
    printf '%s\n' native aarch64-linux-gnu arm-linux-gnueabihf "$unrun_triplet" i686-linux-gnu
    [[ $(uname -m) == x86_64 ]] || echo x86_64-linux-gnu
}

# Prints "TARGET GOAL" for each goal of make that the suite needs.
goals_of() {
    local arch target

    case $1 in
    lint) linted_targets | sed 's|$| built-sources|' && echo "$unrun_triplet install" ;;
    component | differential/*) echo native install ;;
    newer-papi | old-glibc | release) echo native built-sources ;;
    vendors) printf 'native %s\n' install ctests/imported/{encodings,metric_rows} ;;
    host/conformance) printf 'native %s\n' install papi/suite.list ;;
    checkers/sanitizers) printf 'sanitized %s\n' install check-programs ;;
    checkers/fuzzer) printf 'native ctests/fuzz/%s\n' event_names event_files imported_events reports ;;
    checkers/helgrind) printf 'native %s\n' install check-programs papi/with-mutexes/built ;;
    checkers/* | host/* | new-valgrind) printf 'native %s\n' install check-programs ;;
    guest/*)
        for arch in $(architectures_of "$1"); do
            target=$(target_for "$arch")
            printf '%s\n' "$target install" "$target check-programs"
        done
        ;;
    *) printf 'native %s\n' install "ctests/$1" ;;
    esac
}

packages_of() {
    echo perl
    case $1 in
    lint)
        # The last is for clang-tidy on the files of architectures that are not built.
        echo clang-format clang-tidy shellcheck libmpich-dev mpich libzydis-dev libc6-dev-armhf-cross
        echo linux-source-6.12 xz-utils
        ;;
    release) echo cmake cpio environment-modules gfortran rpm ;;
    old-glibc) echo python3 ;;
    host/conformance) peer_packages host ;;
    vendors) echo python3 xz-utils ;;
    checkers/fuzzer) echo clang libclang-rt-dev ;;
    checkers/sanitizers) echo python3 ;;
    newer-papi) echo dpkg-dev gfortran patch python3 ;;
    component | host/bindings) echo gfortran python3 ;;
    differential/programs)
        echo bzip2 dpkg-dev gfortran libopenblas0-pthread patch python3 python3-numpy
        avx512_packages
        ;;
    differential/*) echo libzydis-dev && avx512_packages ;;
    unit/vector_decoder) echo libzydis-dev ;;
    host/languages) echo gfortran mpich libmpich-dev ;;
    host/callers) echo python3 gfortran mpich libmpich-dev ;;
    host/report) echo python3 mpich libmpich-dev ;;
    host/*) echo python3 papi-tools ;;
    guest/module-interface) echo sparse && peer_packages guest ;;
    guest/*) peer_packages guest ;;
    esac
}

# for_each_suite FUNCTION: prints each of its lines once, in the order of their first mention.
for_each_suite() {
    local suite

    for suite in "${suites[@]}"; do
        "$1" "$suite"
    done | awk '!seen[$0]++'
}

# build_goals TARGET GOAL...
build_goals() {
    local target=$1 strict=(--enable-werror) goal

    [[ $target != sanitized ]] || strict=()
    configure_target "$target" "${strict[@]}"
    say "building $target"
    # One make each, since some goals run make in the same folder again.
    for goal in "${@:2}"; do
        logged "$build_root/$target/make.log" make_in "$target" "$goal"
    done
}

# A script's background jobs would otherwise ignore Ctrl-C.
in_background() {
    (trap - INT; "$@") &
}

# Each build and download has long stretches that use one CPU or none, so they run side by side.
prepare_suites() {
    local -A goals=()
    local target goal arch job jobs=() status=0

    while read -r target goal; do
        goals[$target]+=" $goal"
    done < <(for_each_suite goals_of)
    install_packages "$(build_packages "${!goals[@]}" && for_each_suite packages_of)"

    # If this fails, each guest tries again and says why.
    for arch in $(for_each_suite architectures_of); do
        PMUDIRECT_BUILD=$build_root in_background "$source_root/ctests/lab/guest" --arch "$arch" --prepare
    done
    prepare_source
    for target in "${!goals[@]}"; do
        # shellcheck disable=SC2086 # It is a list.
        in_background build_goals "$target" ${goals[$target]}
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job" || status=1
    done
    wait
    return "$status"
}
