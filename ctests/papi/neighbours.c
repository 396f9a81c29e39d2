/* The rest of PAPI, on top of our component and beside it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/support.h"

TEST(ipc_counts_the_known_loop)
{
    float real_time, cpu_time, ipc;
    long long instructions;

    init_papi_with_hardware();
    CHECK_OK(PAPI_ipc(&real_time, &cpu_time, &instructions, &ipc));
    known_loop(10000000);
    CHECK_OK(PAPI_ipc(&real_time, &cpu_time, &instructions, &ipc));
    CHECK_RANGE(instructions, 30000000, 30300000);
    CHECK(is_emulated() ? ipc > 0.99F && ipc < 1.01F : ipc > 0);
    CHECK_OK(PAPI_rate_stop());
}

TEST(a_rate_call_whose_preset_is_absent_says_so)
{
    float real_time, cpu_time, rate;
    long long operations;

    init_papi();
    if (PAPI_query_event(PAPI_FP_OPS) == PAPI_OK)
        SKIP("this machine has PAPI_FP_OPS");
    CHECK_EQ(PAPI_flops_rate(PAPI_FP_OPS, &real_time, &cpu_time, &operations, &rate), PAPI_ENOEVNT);
}

static long long faults_counted_by(const char *name)
{
    const int set = NEW_SET(name);
    long long value;

    touch_pages(1);
    CHECK_OK(PAPI_start(set));
    touch_pages(1000);
    CHECK_OK(PAPI_stop(set, &value));
    return value;
}

TEST(user_events_are_defined_over_natives_and_the_users_presets)
{
    /* Until the second file is there, the first lacks a preset. */
    capture_stderr(false);
    use_event_file("PAPI_USER_EVENTS_FILE",
                   "EVENT,BOTH_FAULTS,DERIVED_ADD," FAULTS ",perf::MINOR-FAULTS\n"
                   "EVENT,TRIPLED,DERIVED_POSTFIX,N0|3|*|,PAPI_TLB_SD\n");
    use_event_file("PAPI_CSV_EVENT_FILE", "PRESET,PAPI_TLB_SD,NOT_DERIVED," FAULTS "\n");
    init_papi();
    CHECK_FAULTS(faults_counted_by("PAPI_TLB_SD"), 1000);
    CHECK_FAULTS(faults_counted_by("BOTH_FAULTS") / 2, 1000);
    CHECK_FAULTS(faults_counted_by("TRIPLED") / 3, 1000);
}

TEST(the_log_names_the_section_that_a_file_needs)
{
    setenv("PAPI_USER_EVENTS_FILE", "/dev/null", 1);
    capture_stderr(true);
    init_papi();
    CHECK_STR_HAS(captured(), "definitions under CPU,");
}

TEST(a_definition_with_an_unknown_term_is_not_offered)
{
    int code;

    capture_stderr(false);
    use_event_file("PAPI_USER_EVENTS_FILE", "EVENT,HALF_KNOWN,DERIVED_ADD," FAULTS ",NO_SUCH\n");
    use_event_file("PAPI_CSV_EVENT_FILE",
                   "PRESET,PAPI_TLB_SD,DERIVED_ADD," FAULTS ",NO_SUCH\n"
                   "PRESET,PAPI_CA_SNP,DERIVED_ADD," FAULTS ",PAPI_TLB_SD\n"
                   "PRESET,PAPI_CA_SHR,DERIVED_ADD," FAULTS ",PAPI_CSR_FAL\n");
    init_papi();
    CHECK(PAPI_event_name_to_code("HALF_KNOWN", &code) != PAPI_OK ||
          PAPI_add_event(new_set((const char *[]){NULL}), code) != PAPI_OK);
    CHECK_EQ(PAPI_query_event(PAPI_TLB_SD), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_query_event(PAPI_CA_SNP), PAPI_ENOEVNT);
    CHECK_EQ(PAPI_query_event(PAPI_CA_SHR), PAPI_ENOEVNT);
}

TEST(removing_a_user_event_leaves_the_terms_that_others_need)
{
    long long values[2];

    use_event_file("PAPI_USER_EVENTS_FILE",
                   "EVENT,SUM,DERIVED_ADD," FAULTS ",perf::MINOR-FAULTS\n");
    init_papi();
    const int sets[] = {NEW_SET(FAULTS, "SUM"), NEW_SET(FAULTS, CLOCK, "SUM")};
    for (int i = 0; i < 2; i++) {
        CHECK_OK(PAPI_remove_named_event(sets[i], "SUM"));
        CHECK_OK(PAPI_start(sets[i]));
        touch_pages(300);
        CHECK_OK(PAPI_stop(sets[i], values));
        CHECK_FAULTS(values[0], 300);
    }
}

TEST(the_other_components_keep_their_places)
{
    init_papi();
    CHECK_EQ(PAPI_get_component_index("perf_event"), 0);
    CHECK_EQ(PAPI_get_component_index("perf_event_uncore"), 1);
    CHECK(PAPI_get_component_index("sde") > 1);
    CHECK(PAPI_get_component_index("sysdetect") > 1);
}

TEST(sysdetect_describes_the_cpu)
{
    void *handle;
    int count = 0;

    init_papi();
    CHECK_OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &handle));
    CHECK_OK(PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__INT_COUNT, &count));
    CHECK(count > 0);
}

TEST(write_is_refused_as_by_stock_and_the_count_goes_on)
{
    long long faults = 5000;

    init_papi();
    const int set = NEW_SET(FAULTS);
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_EQ(PAPI_write(set, &faults), PAPI_ENOSUPP);
    CHECK_OK(PAPI_stop(set, &faults));
    CHECK_FAULTS(faults, 100);
}

TEST(modifiers_and_domains_choose_the_level)
{
    const int domains[] = {PAPI_DOM_USER, PAPI_DOM_KERNEL, PAPI_DOM_SUPERVISOR, PAPI_DOM_ALL};
    long long values[3];

    init_papi();
    if ((PAPI_get_component_info(0)->available_domains & PAPI_DOM_KERNEL) == 0 ||
        PAPI_query_named_event(FAULTS ":k") != PAPI_OK)
        SKIP("this user may not count in kernel mode");
    const int set = NEW_SET(FAULTS, FAULTS ":u", FAULTS ":k");
    for (int i = 0; i < 4; i++) {
        set_domain(set, domains[i]);
        CHECK_OK(PAPI_start(set));
        touch_pages(300);
        CHECK_OK(PAPI_stop(set, values));
        CHECK_FAULTS(values[0], domains[i] & PAPI_DOM_USER ? 300 : 0);
        CHECK_FAULTS(values[1], 300);
        CHECK_FAULTS(values[2], 0);
    }
}
