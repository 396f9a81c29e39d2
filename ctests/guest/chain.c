/* Chained counters. QEMU has no CHAIN event, so PMCEID is made to list it, and the test itself adds
 * each carry to the odd counter. All else is the real driver on the emulated registers. */
#include "ctests/guest/registers.h"
#include "src/routes/grant/arm_registers.h"

int __real_pmud_arm_access(struct pmud_arm_access *access);

int __wrap_pmud_arm_access(struct pmud_arm_access *access)
{
    const int result = __real_pmud_arm_access(access);

    if (access->operation == ARM_READ_CEID0)
        access->value |= 1UL << 0x1e;
    return result;
}

TEST(a_set_that_fits_is_chained_and_needs_no_poller)
{
    long long values[2];

    pin_to(0);
    const struct pmu_state before = pmu_state();
    init_papi();
    const int set = NEW_SET("PAPI_TOT_INS", "PAPI_TOT_CYC");
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(get_enabled(), 0x80000030);
    CHECK_EQ(pmu_state().types[4], 0x80000008);
    CHECK_EQ(pmu_state().types[5] & 0xc000ffff, 0x1e);
    CHECK_EQ(count_threads(), 1);

    CHECK_OK(PAPI_reset(set));
    known_loop(1000);
    put_selection(5);
    put_selected_count(get_selected_count() + 3);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[0] - (3LL << 32), 3000, 9000);
    free_set(set);
    check_pmu_state(&before);
}

TEST(a_larger_set_has_a_poller_instead)
{
    pin_to(0);
    init_papi();
    CHECK_OK(PAPI_start(NEW_SET("INST_RETIRED", "inst_retired", "Inst_retired", "iNst_retired")));
    CHECK_EQ(get_enabled(), 0x3c);
    CHECK_EQ(count_threads(), 2);
}
