# shellcheck shell=sh disable=SC2034
# Functions for the scripts that run inside a guest.

mount -t tracefs none /sys/kernel/tracing

# Before a command, so that a thread's set goes direct though perf could count it.
direct="env PAPI_PMUDIRECT_ROUTE=direct"

verdict() {
    if [ "$2" = 0 ]; then
        echo "ok - $1"
    else
        sed 's/^/# /' /tmp/output
        echo "not ok - $1"
    fi
}

# succeeds NAME WORDS COMMAND...: the command exits 0, and says WORDS in verbose mode.
succeeds() {
    name=$1 words=$2
    shift 2
    PAPI_PMUDIRECT_VERBOSE=1 "$@" >/tmp/output 2>&1 && grep -qe "$words" /tmp/output
    verdict "$name" $?
}

# fails NAME WORDS COMMAND...: the command exits 1, and says WORDS in verbose mode.
fails() {
    name=$1 words=$2
    shift 2
    PAPI_PMUDIRECT_VERBOSE=1 "$@" >/tmp/output 2>&1
    [ $? = 1 ] && grep -qe "$words" /tmp/output
    verdict "$name" $?
}

# tap PREFIX COMMAND...: runs a program that prints TAP lines itself.
tap() {
    prefix=$1
    shift
    "$@" >/tmp/output 2>&1
    status=$?
    sed -E "s/^(not )?ok - /&$prefix: /" /tmp/output
    if ! grep -q '^not ok' /tmp/output && { [ $status != 0 ] || ! grep -q '^ok' /tmp/output; }; then
        echo "not ok - $prefix: exit status $status"
    fi
}

# On x86, as msr-safe does: direct access is then granted, to root and under `rawio`.
grant_msrs() {
    insmod /modules/msr.ko
    for folder in /dev/cpu/[0-9]*; do
        chmod 666 "$folder/msr"
        ln -s msr "$folder/msr_safe"
    done
}

# Needs a guest with --module. As udev would for a member of the group.
load_module() {
    insmod /modules/pmudirect.ko
    chmod 666 /dev/pmudirect
}

devices=/sys/bus/event_source/devices

# On x86, so that `pretend` can add some.
hide_pmus() {
    mount -t tmpfs none $devices
    ln -s /sys/devices/cpu /sys/devices/software $devices
}

# pretend PMU SCALE UNIT ALIAS...: the first alias counts page faults, the others major ones.
pretend() {
    folder=$devices/$1 scale=$2 unit=$3 code=0x02
    shift 3
    mkdir -p "$folder/events" "$folder/format"
    echo 1 >"$folder/type"
    echo 0 >"$folder/cpumask"
    echo config:0-7 >"$folder/format/event"
    echo config1:0-7 >"$folder/format/umask"
    for alias; do
        echo event=$code >"$folder/events/$alias"
        echo "$scale" >"$folder/events/$alias.scale"
        echo "$unit" >"$folder/events/$alias.unit"
        code=0x06
    done
}

kernel_has_no_complaint() {
    dmesg >/tmp/output
    ! grep -qE 'WARNING: CPU|BUG:|Oops' /tmp/output
    verdict "the kernel has no complaint" $?
}
