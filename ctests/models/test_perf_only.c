/* Chips that only the kernel can program: XScale, and one that is in no table. */
#include <stdio.h>

#include "ctests/models/checks.h"
#include "ctests/models/perf_drivers.h"

static struct machine xscale(int generation)
{
    static char cpuinfo[256];

    snprintf(cpuinfo, sizeof cpuinfo,
             "processor\t: 0\nCPU implementer\t: 0x69\nCPU architecture: 5TE\n"
             "CPU variant\t: 0x0\nCPU part\t: %s\nCPU revision\t: 6\n",
             generation == 1 ? "0x2d0" : "0x411");
    return (struct machine){
        .cpuinfo = cpuinfo,
        /* An event that cannot exclude the kernel takes this much permission. */
        .perf = {.pmus = {generation == 1 ? &xscale_v1_pmu : &xscale_v2_pmu}, .paranoid = 1},
    };
}

static void check_xscale_totals(int generation)
{
    static const struct meaning meanings[] = {
        IS("PAPI_TOT_CYC", 0xfe),
        IS("PAPI_TOT_INS", 0x07),
        IS("PAPI_L1_DCA", 0x0a),
        IS("PAPI_L1_DCM", 0x0b),
        DIFFERENCE("PAPI_L1_DCH", 0x0a, 0x0b),
        IS("PAPI_L1_ICM", 0x00),
        SUM("PAPI_L1_TCM", 0x00, 0x0b),
        IS("PAPI_TLB_DM", 0x04),
        IS("PAPI_TLB_IM", 0x03),
        IS("PAPI_BR_INS", 0x05),
        IS("PAPI_BR_MSP", 0x06),
        DIFFERENCE("PAPI_BR_PRC", 0x05, 0x06),
        IS("IC_MISS", 0x01),
        IS("xscale::pc_change", 0x0d),
        IS("perf::INSTRUCTIONS", 0x07),
    };
    const struct machine machine = xscale(generation);

    boot(&machine);
    init_papi();
    check_each(PERF_READ, meanings, COUNT_OF(meanings));
    CHECK_SET("coprocessor 14", IS("PAPI_TOT_CYC", 0xfe));
    CHECK_EQ(perf_last_hardware_event()->type, PERF_TYPE_RAW);
    check_reports_both_domains();
}

TEST(xscale_v1_totals)
{
    check_xscale_totals(1);
    CHECK_EQ(PAPI_num_cmp_hwctrs(0), 3);
    CHECK_SET(ROUTE_PERF, IS("PAPI_TOT_INS", 0x07), IS("PAPI_BR_INS", 0x05),
              IS("PAPI_TOT_CYC", 0xfe));
    CHECK_CONFLICT("PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_L1_DCA");
    shut_down();
}

TEST(xscale_v2_totals)
{
    check_xscale_totals(2);
    CHECK_EQ(PAPI_num_cmp_hwctrs(0), 5);
    CHECK_SET(ROUTE_PERF, IS("PAPI_TOT_CYC", 0xfe), IS("PAPI_TOT_INS", 0x07),
              IS("PAPI_BR_INS", 0x05), DIFFERENCE("PAPI_L1_DCH", 0x0a, 0x0b));
    CHECK_CONFLICT("PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_L1_DCH", "PAPI_TLB_DM");
    shut_down();
}

TEST(xscale_names_the_paranoia_level_that_it_needs)
{
    struct machine machine = xscale(2);

    machine.perf.paranoid = 2;
    boot(&machine);
    init_papi();
    check_preset_absent(PAPI_TOT_INS, "kernel.perf_event_paranoid=1");
}

TEST(xscale_says_why_it_cannot_go_direct)
{
    struct machine machine = xscale(1);

    machine.route = "direct";
    boot(&machine);
    init_papi();
    check_preset_absent(PAPI_TOT_INS, "user mode can never reach");
}

TEST(a_cpu_in_no_table_gets_the_generic_presets)
{
    static const struct meaning meanings[] = {
        IS("PAPI_TOT_CYC", INVENTED_CYCLES),     IS("PAPI_TOT_INS", INVENTED_INSTRUCTIONS),
        IS("PAPI_BR_INS", INVENTED_BRANCHES),    IS("PAPI_BR_MSP", INVENTED_BRANCH_MISSES),
        IS("PAPI_L1_DCM", INVENTED_DATA_MISSES),
    };

    /* The model has no MSRs, so it objects to any access. */
    boot_and_init_for_cpu(&invented_chip, MSR_SAFE);
    check_each(PERF_READ, meanings, COUNT_OF(meanings));
    check_preset_absent(PAPI_TLB_DM, "no event of this PMU");
    shut_down();
}

TEST(multiplexing_scales_counts_by_their_time_on_a_counter)
{
    static const uint64_t codes[] = {0x07, 0x05, 0x0a, 0x04};
    const struct machine machine = xscale(1);
    long long totals[COUNT_OF(codes)];
    int set = PAPI_NULL;

    boot(&machine);
    init_papi();
    CHECK_OK(PAPI_multiplex_init());
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    CHECK_OK(PAPI_set_multiplex(set));
    CHECK_OK(PAPI_add_events(set, (int[]){PAPI_TOT_INS, PAPI_BR_INS, PAPI_L1_DCA, PAPI_TLB_DM}, 4));
    CHECK_OK(PAPI_start(set));
    /* Each event has a counter in two of any four turns. */
    for (unsigned turn = 0; turn < 16; turn++)
        run_cycles(codes[turn / 4], USER, 1000, 1 + turn / 4);
    CHECK_OK(PAPI_stop(set, totals));
    for (unsigned i = 0; i < COUNT_OF(codes); i++)
        CHECK_EQ(totals[i], 4000 * (i + 1));
}
