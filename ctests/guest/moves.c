/* Losing direct access by leaving the CPU. For a guest with two. */
#include <unistd.h>

#include "ctests/guest/failover.h"

TEST(a_moved_thread_fails_over_and_restores_its_old_cpu)
{
    begin();
    const struct pmu_state before = pmu_state();
    const int set = start_direct();
    const long long last_good = count_a_while(set);
    pin_to(1);
    check_one_loss(set, "no longer pinned to CPU 0");
    /* The set goes on counting that CPU. */
    pin_to(0);
    check_goes_on(set, last_good);
    free_set(set);
    check_pmu_state(&before);
}

TEST(a_widened_affinity_is_a_loss)
{
    begin();
    const int set = start_direct();
    unpin();
    usleep(400000);
    check_fails_over(set, 0, "no longer pinned");
}

TEST(going_offline_is_a_loss)
{
    begin();
    move_to_free_cpu(1);
    const int set = start_direct();
    const long long last_good = count_a_while(set);
    write_file("/sys/devices/system/cpu/cpu1/online", "0");
    write_file("/sys/devices/system/cpu/cpu1/online", "1");
    pin_to(1);
    check_fails_over(set, last_good, "CPU 1");
    free_set(set);
}
