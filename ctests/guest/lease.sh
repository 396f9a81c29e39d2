#!/bin/bash
# The kernel module leases a CPU's PMU beside perf's driver, on Cortex-A53 and Cortex-A7.
# shellcheck source=suite.bash
source "$(dirname "$0")/suite.bash"

module=$source_root/utils/module

# test_leases LABEL ARCH
test_leases() {
    in_guest "$1" "$2" --module "$module" <<'END'
insmod /modules/pmudirect.ko
succeeds "only root may open the device at first" "^600 root$" stat -c "%a %U" /dev/pmudirect
succeeds "exact, under a lease" "route direct" $direct exact
tap leased $direct EXPECTED_ROUTE="route direct" hardware two_sets_take_turns \
    a_second_init_counts_and_nothing_is_left_behind a_warm_set_makes_no_system_call

# As the udev rule does.
echo pmudirect:x:900: >>/etc/group && chgrp pmudirect /dev/pmudirect && chmod 0660 /dev/pmudirect
succeeds "a user outside the group is told, and counts through perf" \
    "route perf.*may not open /dev/pmudirect.*usermod" su tester -c exact
sed -i '/^pmudirect:/s/$/tester/' /etc/group
succeeds "a user inside the group goes direct" "route direct" $direct su tester -c exact

insmod /modules/grant.ko
chmod 0600 /dev/pmudirect
succeeds "only leases count where the device exists" "route perf.*may not open" su tester -c exact
echo 0 >/sys/module/grant/parameters/access
tap module lease
tap library lease_client

succeeds "a lease holds the module" "^1$" sh -c 'cat /sys/module/pmudirect/refcnt 3</dev/pmudirect'
succeeds "unloading leaves perf" "route perf.*PMUSERENR is clear" sh -c 'rmmod pmudirect && exact'
succeeds "it loads again" "route direct" $direct sh -c 'insmod /modules/pmudirect.ko && exact'
kernel_has_no_complaint
END

    in_guest "$1 with two CPUs" "$2" --smp 2 --parallel --module "$module" <<'END'
insmod /modules/pmudirect.ko
tap "after loading" lease_races no_cpu_is_open_without_a_lease
insmod /modules/grant.ko
echo 0 >/sys/module/grant/parameters/access
tap races lease_races
kernel_has_no_complaint
END
}

# test_without_pmu LABEL ARCH CPU
test_without_pmu() {
    in_guest "$1" "$2" --cpu "$3,pmu=off" --no-driver --module "$module" <<'END'
insmod /modules/pmudirect.ko
fails "there is nothing to lease" "No such device" cat /dev/pmudirect
fails "the library names the cause" "no hardware events: .*no PMU" exact
END
}

link_exact_against_stock arm64
test_leases a53 arm64
test_without_pmu "a53 without a PMU" arm64 cortex-a53

link_exact_against_stock armhf
test_leases a7 armhf
test_without_pmu "a7 without a PMU" armhf cortex-a7
