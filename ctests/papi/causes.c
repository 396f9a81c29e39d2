/* Refusals that PAPI's core makes without calling a component name their cause too. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctests/support.h"

static void handler(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
}

TEST(overflow_on_a_derived_preset_names_the_cause)
{
    unsigned short bucket;

    use_event_file("PAPI_CSV_EVENT_FILE",
                   "PRESET,PAPI_TLB_TL,DERIVED_ADD,perf::MINOR-FAULTS,perf::MAJOR-FAULTS\n");
    capture_stderr(true);
    init_papi();
    const int set = NEW_SET("PAPI_TLB_TL");
    CHECK_EQ(PAPI_overflow(set, PAPI_TLB_TL, 100, 0, handler), PAPI_EINVAL);
    CHECK_STR_HAS(captured(), "PAPI_TLB_TL is derived");
    CHECK_EQ(PAPI_profil(&bucket, sizeof bucket, NULL, 2, set, PAPI_TLB_TL, 100, 0), PAPI_EINVAL);
    CHECK_STR_HAS(captured(), "PAPI_PROFIL_FORCE_SW");
    CHECK_OK(PAPI_overflow(set, PAPI_TLB_TL, 100, PAPI_OVERFLOW_FORCE_SW, handler));
}

/* No CPU has all of PAPI's presets. */
static const PAPI_event_info_t *absent_preset(void)
{
    static PAPI_event_info_t info;
    int code = PAPI_L1_DCM;

    while (PAPI_query_event(code) == PAPI_OK)
        code++;
    CHECK_OK(PAPI_get_event_info(code, &info));
    CHECK_STR_HAS(info.note, "; fix: ");
    return &info;
}

TEST(adding_an_absent_preset_names_the_cause)
{
    capture_stderr(true);
    init_papi();
    const PAPI_event_info_t *absent = absent_preset();
    const int set = NEW_SET(FAULTS);
    captured();
    CHECK_EQ(PAPI_add_named_event(set, absent->symbol), PAPI_ENOEVNT);
    CHECK_STR_HAS(captured(), absent->note);
}

/* PAPI 7.2 has qualifiers for other components' presets. */
TEST(a_preset_with_a_qualifier_is_refused)
{
    int code;

    init_papi();
    CHECK_EQ(PAPI_event_name_to_code("PAPI_TOT_INS:u=1:k=0", &code), PAPI_ENOEVNT);
}

TEST(another_releases_number_gets_both_versions_though_nothing_is_verbose)
{
    char ours[32];

    capture_stderr(false);
    snprintf(ours, sizeof ours, "this is PAPI %d.%d; fix: ", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    CHECK_EQ(PAPI_library_init(PAPI_VERSION_NUMBER(6, 0, 0, 0)), PAPI_EINVAL);
    const char *said = captured();
    CHECK_STR_HAS(said, "built for PAPI 6.0");
    CHECK_STR_HAS(said, ours);
    CHECK(strstr(said, "build pmudirect") == NULL); /* it needs PAPI 7 */
    CHECK_EQ(PAPI_library_init(PAPI_VERSION_NUMBER(7, 99, 0, 0)), PAPI_EINVAL);
    CHECK_STR_HAS(captured(), "or build pmudirect from");
    CHECK_EQ(PAPI_library_init(7), PAPI_EINVAL);
    CHECK_STR_HAS(captured(), "pass PAPI_VER_CURRENT");
    init_papi();
    CHECK(strstr(captured(), "this is PAPI") == NULL);
}

TEST(a_component_that_is_not_built_in_is_named_once_with_its_fix)
{
    int code;

    capture_stderr(false);
    init_papi();
    if (PAPI_get_component_index("topdown") >= 0)
        SKIP("this PAPI has the topdown component");
    CHECK_EQ(PAPI_event_name_to_code("nonsense:::X", &code), PAPI_ENOEVNT);
    CHECK(strstr(captured(), "component") == NULL);
    CHECK_EQ(PAPI_add_named_event(NEW_SET(FAULTS), "topdown:::TOPDOWN_RETIRING_PERC"),
             PAPI_ENOEVNT);
    CHECK_STR_HAS(captured(), "--with-components=topdown, from PAPI 7.2 or later");
    CHECK_EQ(PAPI_query_named_event("topdown:::TOPDOWN_BAD_SPEC_PERC"), PAPI_ENOEVNT);
    CHECK(strstr(captured(), "topdown") == NULL);
    CHECK_EQ(PAPI_query_named_event("vmware:::HOST_TSC"), PAPI_ENOEVNT);
    CHECK_STR_HAS(captured(), "--with-components=vmware");
}

TEST(a_second_set_names_the_one_that_runs)
{
    capture_stderr(true);
    init_papi();
    CHECK_OK(PAPI_start(NEW_SET(FAULTS)));
    CHECK_EQ(PAPI_start(NEW_SET(CLOCK)), PAPI_EISRUN);
    CHECK_STR_HAS(captured(), "set 0 is running");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void measure_region(void)
{
    if (PAPI_hl_region_begin("region") == PAPI_OK)
        CHECK_OK(PAPI_hl_region_end("region"));
}

/* What a high-level run says, though it is not verbose. */
static const char *words_of_run(const char *events)
{
    char folder[] = "/tmp/causes.XXXXXX";

    CHECK(mkdtemp(folder) != NULL);
    setenv("PAPI_OUTPUT_DIRECTORY", folder, 1);
    setenv("PAPI_EVENTS", events, 1);
    capture_stderr(false);
    CHECK_EQ(status_of_child(measure_region), 0);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return captured();
}

TEST(a_high_level_run_names_each_event_that_it_leaves_out)
{
    char events[PAPI_HUGE_STR_LEN + 64];

    init_papi();
    const PAPI_event_info_t *absent = absent_preset();
    PAPI_shutdown();
    snprintf(events, sizeof events, "%s,NO_SUCH_EVENT," FAULTS, absent->symbol);
    const char *words = words_of_run(events);
    CHECK_STR_HAS(words, absent->symbol);
    CHECK_STR_HAS(words, absent->note);
    CHECK_STR_HAS(words, "leaves out NO_SUCH_EVENT: ");
    CHECK_EQ(count_lines(words), 2);
    CHECK_EQ(count_lines(words_of_run(FAULTS "," CLOCK)), 0);
}

TEST(a_high_level_run_says_that_it_counts_cycles_instead)
{
    use_event_file("PAPI_CSV_EVENT_FILE", "PRESET,PAPI_TOT_CYC,NOT_DERIVED," CLOCK "\n");
    CHECK_STR_HAS(words_of_run("NO_SUCH_EVENT"), "counts PAPI_TOT_CYC instead");
    CHECK(strstr(words_of_run("NO_SUCH_EVENT,PAPI_TOT_CYC"), "instead") == NULL);
    CHECK_EQ(count_lines(words_of_run("")), 0);
}
