/* What is listed can start, and what cannot start says why. listed.sh picks the cases. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ctests/support.h"

#define MOST_PRESETS 128
#define PERFEVTSEL0 0x186
#define SELECT_ENABLE (1 << 22)
#define TURNS 1000000

static PAPI_event_info_t info;

static void check_starts(int code, const char *name)
{
    int set = PAPI_NULL;
    long long value;

    CHECK_OK(PAPI_create_eventset(&set));
    test_check_eq(TEST_SITE(name), PAPI_add_event(set, code), PAPI_OK);
    test_check_eq(TEST_SITE(name), PAPI_start(set), PAPI_OK);
    test_check_eq(TEST_SITE(name), PAPI_stop(set, &value), PAPI_OK);
    free_set(set);
}

/* Gives each preset's description, by its place in PAPI's list, and the number that are listed. */
static int start_every_preset(PAPI_event_info_t presets[MOST_PRESETS])
{
    int code = PAPI_PRESET_MASK, listed = 0;
    PAPI_event_info_t *preset = presets;

    init_papi();
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    do {
        CHECK(preset < presets + MOST_PRESETS);
        CHECK_OK(PAPI_get_event_info(code, preset));
        if (preset->count > 0)
            check_starts(code, preset->symbol);
        else
            test_check_str_has(TEST_SITE(preset->symbol), preset->note, "; fix: ");
        listed += preset++->count > 0;
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    PAPI_shutdown();
    return listed;
}

TEST(presets_start)
{
    static PAPI_event_info_t presets[MOST_PRESETS];

    CHECK(start_every_preset(presets) >= 2);
}

TEST(presets_start_with_the_watchdog_on_and_off_and_mean_the_same)
{
    static PAPI_event_info_t on[MOST_PRESETS], off[MOST_PRESETS];

    write_file("/proc/sys/kernel/nmi_watchdog", "0");
    const int listed_off = start_every_preset(off);
    write_file("/proc/sys/kernel/nmi_watchdog", "1");
    const int listed_on = start_every_preset(on);

    printf("# %d presets start, and %d beside the watchdog\n", listed_off, listed_on);
    CHECK(listed_off >= 2);
    for (int i = 0; i < MOST_PRESETS; i++)
        if (on[i].count == 0 && off[i].count > 0)
            test_check_str_has(TEST_SITE(on[i].symbol), on[i].note, "kernel.nmi_watchdog=0");
        else
            for (unsigned term = 0; term < on[i].count; term++)
                test_check(TEST_SITE(on[i].symbol),
                           strcmp(on[i].name[term], off[i].name[term]) == 0);
}

TEST(no_preset_of_stock_papi_is_lost)
{
    int stock[MOST_PRESETS], count = 0;

    setenv("PAPI_PMUDIRECT_ROUTE", "off", 1);
    CHECK_EQ(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    for (int i = 0; i < MOST_PRESETS; i++)
        if (PAPI_query_event(PAPI_PRESET_MASK | i) == PAPI_OK)
            stock[count++] = PAPI_PRESET_MASK | i;
    PAPI_shutdown();
    printf("# stock PAPI has %d presets\n", count);
    CHECK(count > 10);

    unsetenv("PAPI_PMUDIRECT_ROUTE");
    init_papi();
    for (int i = 0; i < count; i++) {
        CHECK_OK(PAPI_get_event_info(stock[i], &info));
        check_starts(stock[i], info.symbol);
    }
}

TEST(flops_start_beside_cycles_and_cache_misses)
{
    long long values[4];

    init_papi();
    const int set = NEW_SET("PAPI_FP_OPS", "PAPI_L1_DCM", "PAPI_TOT_CYC", "PAPI_TOT_INS");
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_stop(set, values));
    CHECK(values[3] > 0);
}

/* A heading, or a unit mask that needs another, is listed but has no code. */
static int start_if_complete(int code)
{
    CHECK_OK(PAPI_get_event_info(code, &info));
    if (strchr(info.symbol, '=') != NULL)
        return 0;
    const int result = PAPI_event_name_to_code(info.symbol, &code);
    if (result == PAPI_EATTR)
        return 0;
    test_check_eq(TEST_SITE(info.symbol), result, PAPI_OK);
    check_starts(code, info.symbol);
    return 1;
}

TEST(native_events_and_their_unit_masks_start)
{
    int code = PAPI_NATIVE_MASK, started = 0;

    init_papi();
    CHECK_OK(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0));
    do {
        started += start_if_complete(code);
        for (int mask = code; PAPI_enum_cmp_event(&mask, PAPI_NTV_ENUM_UMASKS, 0) == PAPI_OK;)
            started += start_if_complete(mask);
    } while (PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, 0) == PAPI_OK);
    printf("# %d native events start\n", started);
    CHECK(started > 10);
}

static void check_absent(int preset, const char *cause)
{
    CHECK_EQ(PAPI_query_event(preset), PAPI_ENOEVNT);
    CHECK_OK(PAPI_get_event_info(preset, &info));
    CHECK_STR_HAS(info.note, cause);
}

/* The emulated PMU has no offcore response MSRs, like many a hypervisor's. */
TEST(snoop_presets_name_the_missing_msr)
{
    init_papi();
    check_absent(PAPI_CA_SNP, "needs a further MSR");
    check_absent(PAPI_CA_ITV, "needs a further MSR");
}

TEST(a_users_preset_that_never_fits_names_its_events)
{
    use_event_file("PAPI_CSV_EVENT_FILE",
                   "PRESET,PAPI_BR_INS,DERIVED_ADD,r01c4,r02c4,r04c4,r08c4,r10c4\n");
    init_papi();
    check_absent(PAPI_BR_INS, "its 5 events do not fit");
    CHECK_STR_HAS(info.note, "r01c4 r02c4 r04c4 r08c4 r10c4");
}

static bool counter_is_enabled(int counter)
{
    const int device = open("/dev/cpu/0/msr", O_RDONLY);
    uint64_t selector = 0;

    CHECK(device >= 0);
    CHECK_EQ(pread(device, &selector, sizeof selector, PERFEVTSEL0 + counter), sizeof selector);
    close(device);
    return (selector & SELECT_ENABLE) != 0;
}

TEST(direct_leaves_counter_3_to_tsx)
{
    long long values[3];

    init_papi();
    const int set = NEW_SET("rc4", "rc5", "r01c2");
    CHECK_EQ(PAPI_add_named_event(set, "r02c2"), PAPI_ECNFLCT);
    CHECK_OK(PAPI_start(set));
    known_loop(TURNS);
    for (int counter = 0; counter < 4; counter++)
        CHECK_EQ(counter_is_enabled(counter), counter != 3);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[0], TURNS, TURNS + TURNS / 100);
}

TEST(perf_may_use_counter_3)
{
    long long values[4];

    init_papi();
    const int set = NEW_SET("rc4", "rc5", "r01c2", "r02c2");
    CHECK_OK(PAPI_start(set));
    known_loop(TURNS);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_RANGE(values[0], TURNS, TURNS + TURNS / 100);
}

TEST(load_latency_never_goes_direct)
{
    capture_stderr(true);
    init_papi();
    CHECK_OK(PAPI_query_named_event("r81d0"));
    CHECK(PAPI_query_named_event("r05d0") != PAPI_OK);
    CHECK_STR_HAS(captured(), "only perf can count this event");
}

static void check_counts_branches(int set)
{
    long long value;

    CHECK_OK(PAPI_start(set));
    known_loop(TURNS);
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_RANGE(value, TURNS, TURNS + TURNS / 100);
}

TEST(a_precise_event_counts)
{
    static const char *const names[] = {"BR_INST_RETIRED:ALL_BRANCHES:precise=1",
                                        "BR_INST_RETIRED:ALL_BRANCHES:precise", "rc4:precise=2",
                                        "rc4:ppp"};

    init_papi();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const int set = NEW_SET(names[i]);

        check_counts_branches(set);
        free_set(set);
    }
}

static void ignore_overflow(int set, void *address, long long vector, void *context)
{
    (void)set;
    (void)address;
    (void)vector;
    (void)context;
}

/* The emulated PMU has no PEBS, so the kernel's refusal shows that it was asked for. */
TEST(overflow_asks_for_the_precision_and_a_refusal_leaves_the_set_whole)
{
    const char *name = "BR_INST_RETIRED:ALL_BRANCHES:precise=2";

    capture_stderr(true);
    init_papi();
    const int set = NEW_SET(name);
    CHECK(PAPI_overflow(set, code_of(name), TURNS / 10, 0, ignore_overflow) != PAPI_OK);
    CHECK_STR_HAS(captured(), "with precise=2");
    check_counts_branches(set);
}
