/* Spellings, bad input, and the promise that what is listed can be counted. */
#include <stdlib.h>
#include <string.h>

#include "ctests/support.h"

static void check_counts(int code, const char *name)
{
    int set = PAPI_NULL;
    long long value;

    CHECK_OK(PAPI_create_eventset(&set));
    test_check_eq(TEST_SITE(name), PAPI_add_event(set, code), PAPI_OK);
    test_check_eq(TEST_SITE(name), PAPI_start(set), PAPI_OK);
    test_check_eq(TEST_SITE(name), PAPI_stop(set, &value), PAPI_OK);
    free_set(set);
}

static const PAPI_component_info_t *installer(void)
{
    return PAPI_get_component_info(PAPI_get_component_index("pmudirect"));
}

TEST(every_spelling_counts_the_same)
{
    static const char *const spellings[] = {
        "perf::PAGE-FAULTS",
        "PAGE-FAULTS",
        "page-faults",
        "perf::page-faults:u",
        "PAGE-FAULTS.u",
        "PAGE-FAULTS:u=1",
        "perf_event:::PAGE-FAULTS",
        "perf_event:::perf::PAGE-FAULTS",
        "PERF_COUNT_SW_PAGE_FAULTS",
    };

    init_papi();
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const int set = NEW_SET(spellings[i]);
        long long faults;

        CHECK_OK(PAPI_start(set));
        touch_pages(100);
        CHECK_OK(PAPI_stop(set, &faults));
        CHECK_RANGE(faults, 100, 112);
    }
}

TEST(a_bad_name_is_refused_with_its_cause_and_changes_nothing)
{
    static char long_name[100000];
    const char *const cases[][2] = {
        {"perf::NO_SUCH_EVENT", "check the spelling"},
        {"", "is empty"},
        {":u", "is empty"},
        {long_name, "characters long"},
        {"PAGE-FAULTS:", "empty modifier"},
        {"PAGE-FAULTS:u=2", "0 or 1"},
        {"PAGE-FAULTS:u=1:u=0", "give it once"},
        {"PAGE-FAULTS:bogus", "unit masks and modifiers"},
        {"PAGE-FAULTS,TASK-CLOCK", "comma"},
        {"perf::A\nB", "A?B"},
        {"perf::%s%n", "%s%n"},
    };
    long long faults;

    memset(long_name, 'A', sizeof long_name - 1);
    capture_stderr(true);
    init_papi();
    const int set = NEW_SET(FAULTS);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        captured();
        CHECK(PAPI_add_named_event(set, cases[i][0]) < 0);
        const char *text = captured();
        CHECK_STR_HAS(text, cases[i][1]);
        CHECK_EQ(count_lines(text), 1);
    }
    CHECK_EQ(PAPI_add_named_event(set, "NO_SUCH_EVENT"), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_num_events(set), 1);
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_stop(set, &faults));
    CHECK_RANGE(faults, 100, 112);
}

TEST(an_unknown_pmu_is_refused_with_its_cause)
{
    static char long_prefix[100000];
    const char *const names[] = {"no_such::PAGE-FAULTS", "per::PAGE-FAULTS", long_prefix};
    int code;

    memset(long_prefix, 'A', sizeof long_prefix - 1);
    memset(long_prefix + sizeof long_prefix / 2, ':', 2);
    capture_stderr(true);
    init_papi();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        captured();
        CHECK_EQ(PAPI_event_name_to_code(names[i], &code), PAPI_ENOEVNT);
        CHECK_STR_HAS(captured(), "no PMU of that name");
    }
}

/* Each name that we refuse goes on to it, even before it has started. */
TEST(the_uncore_component_survives_bad_names_and_still_knows_its_own)
{
    static char long_name[100000] = "perf_event_uncore:::";
    char name[PAPI_HUGE_STR_LEN];
    int code = PAPI_NATIVE_MASK, again;

    init_papi();
    const int uncore = PAPI_get_component_index("perf_event_uncore");
    if (PAPI_get_component_info(uncore)->disabled)
        SKIP("the uncore component is disabled here");
    PAPI_shutdown();
    use_event_file("PAPI_USER_EVENTS_FILE", "EVENT,BARE,NOT_DERIVED,NO_SUCH\n"
                                            "EVENT,PREFIXED,NOT_DERIVED,no::SUCH\n");
    capture_stderr(false);
    init_papi();
    memset(long_name + strlen(long_name), 'A', sizeof long_name - strlen(long_name) - 1);
    CHECK(PAPI_event_name_to_code(long_name, &again) < 0);
    CHECK(PAPI_event_name_to_code(strchr(long_name, 'A'), &again) < 0);

    CHECK_OK(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, uncore));
    CHECK_OK(PAPI_event_code_to_name(code, name));
    CHECK_OK(PAPI_event_name_to_code(name, &again));
    CHECK_EQ(PAPI_get_event_component(again), uncore);
}

TEST(a_bad_variable_disables_counting_until_it_is_mended)
{
    static const char *const variables[] = {"PAPI_PMUDIRECT_ROUTE",   "PAPI_PMUDIRECT_WARM",
                                            "PAPI_PMUDIRECT_VERBOSE", "PAPI_PMUDIRECT_SUBTRACT",
                                            "PAPI_CSV_EVENT_FILE",    "PAPI_USER_EVENTS_FILE"};

    capture_stderr(false);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        int set = PAPI_NULL;

        setenv(variables[i], "sideways", 1);
        init_papi();
        CHECK_STR_HAS(captured(), variables[i]);
        CHECK_STR_HAS(PAPI_get_component_info(0)->disabled_reason, "sideways");
        CHECK_OK(PAPI_create_eventset(&set));
        CHECK_EQ(PAPI_add_event(set, PAPI_TOT_INS), PAPI_ECMP_DISABLED);
        CHECK(PAPI_add_named_event(set, FAULTS) < 0);
        PAPI_shutdown();
        unsetenv(variables[i]);
    }
    init_papi();
    NEW_SET(FAULTS);
}

TEST(route_off_leaves_the_stock_component)
{
    setenv("PAPI_PMUDIRECT_ROUTE", "off", 1);
    init_papi();
    CHECK(strstr(PAPI_get_component_info(0)->description, "pmudirect") == NULL);
    CHECK_STR_HAS(installer()->description, "Off");
    PAPI_shutdown();
    unsetenv("PAPI_PMUDIRECT_ROUTE");
    init_papi();
    CHECK_STR_HAS(PAPI_get_component_info(0)->description, "pmudirect");
    CHECK_EQ(PAPI_get_component_index("perf_event_uncore"), 1);
}

TEST(papi_can_disable_the_cpu_component)
{
    CHECK_OK(PAPI_disable_component_by_name("perf_event"));
    init_papi();
    CHECK(PAPI_get_component_info(0)->disabled != 0);
    CHECK(PAPI_query_named_event(FAULTS) < 0);
}

TEST(every_listed_preset_counts_and_every_other_says_why_not)
{
    static PAPI_event_info_t info;
    int code = PAPI_PRESET_MASK, available = 0;

    init_papi();
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    do {
        CHECK_OK(PAPI_get_event_info(code, &info));
        if (info.count > 0)
            check_counts(code, info.symbol);
        else
            CHECK(info.note[0] != '\0');
        available += info.count > 0;
    } while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    CHECK_EQ(available, PAPI_get_component_info(0)->num_preset_events);
    CHECK_EQ(available == 0, installer()->disabled_reason[0] != '\0');
    CHECK_EQ(installer()->disabled, 0);
}

/* An event that needs unit masks is listed bare, as their heading. */
static bool has_unit_mask(int code)
{
    static PAPI_event_info_t info;

    return PAPI_enum_cmp_event(&code, PAPI_NTV_ENUM_UMASKS, 0) == PAPI_OK &&
           PAPI_get_event_info(code, &info) == PAPI_OK && strchr(info.symbol, '=') == NULL;
}

TEST(every_listed_native_event_counts_and_its_name_leads_back_to_it)
{
    static PAPI_event_info_t info;
    int code = PAPI_NATIVE_MASK, listed = 0, again;

    init_papi();
    CHECK_OK(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, 0));
    do {
        listed++;
        CHECK_OK(PAPI_get_event_info(code, &info));
        CHECK(info.long_descr[0] != '\0');
        if (PAPI_event_name_to_code(info.symbol, &again) != PAPI_OK) {
            test_check(TEST_SITE(info.symbol), has_unit_mask(code));
            continue;
        }
        CHECK_EQ(again, code);
        check_counts(code, info.symbol);
    } while (PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, 0) == PAPI_OK);
    CHECK_EQ(listed, PAPI_get_component_info(0)->num_native_events);
}

TEST(modifiers_are_listed_with_descriptions)
{
    static PAPI_event_info_t info;
    int code;

    init_papi();
    CHECK_OK(PAPI_event_name_to_code(FAULTS, &code));
    CHECK_OK(PAPI_enum_event(&code, PAPI_NTV_ENUM_UMASKS));
    CHECK_OK(PAPI_get_event_info(code, &info));
    CHECK_STR_HAS(info.symbol, "FAULTS:u=0");
    CHECK_STR_HAS(info.long_descr, "masks:monitor at user level");
}

TEST(an_events_description_is_the_same_when_asked_for_again)
{
    static PAPI_event_info_t first, again;

    init_papi();
    const int code = code_of(FAULTS ":u=1");
    CHECK_OK(PAPI_get_event_info(code, &first));
    CHECK_OK(PAPI_get_event_info(code, &again));
    CHECK_STR_HAS(first.long_descr, "masks:monitor at user level");
    CHECK_EQ(strcmp(first.long_descr, again.long_descr), 0);
}

TEST(without_hardware_the_cause_is_not_a_misspelling)
{
    static PAPI_event_info_t info;
    int code;

    init_papi();
    if (PAPI_query_event(PAPI_TOT_CYC) == PAPI_OK)
        SKIP("this machine has a PMU");
    CHECK_OK(PAPI_get_event_info(PAPI_TOT_CYC, &info));
    CHECK_STR_HAS(info.note, "fix: ");
    CHECK_STR_HAS(installer()->disabled_reason, info.note);
    const int result = PAPI_event_name_to_code("perf::CYCLES", &code);
    CHECK(result == PAPI_ENOCNTR || result == PAPI_EPERM);
    CHECK_EQ(PAPI_event_name_to_code("CYCLES", &code), result);
}

TEST(native_events_can_be_listed_from_the_bare_mask)
{
    char name[PAPI_MAX_STR_LEN];
    int code = PAPI_NATIVE_MASK;

    init_papi();
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    CHECK_OK(PAPI_event_code_to_name(code, name));
}
