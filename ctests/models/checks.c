#include "ctests/models/checks.h"

#include <string.h>

#include "ctests/models/descriptors.h"
#include "ctests/models/perf_state.h"

#define MAX_EVENTS 16
#define SHORT_ROUND 100000
#define LONG_ROUND UINT64_C(5000000000)
/* The models add a cycle at each reading of a counter. */
#define MOST_CYCLES_IN_READINGS 2000

void boot_and_init(const struct chip *chip, enum access access)
{
    const struct machine machine = machine_with(chip, access);

    if (access == PERF_RDPMC && !BUILT_FOR_X86)
        SKIP("only an x86 build reads perf events with rdpmc");
    boot(&machine);
    init_papi();
}

void init_for_cpu(void)
{
    init_papi_for_cpu();
    perf.setup.paranoid = 0;
}

void boot_and_init_for_cpu(const struct chip *chip, enum access access)
{
    const struct machine machine = machine_with_both_routes(chip, access);

    boot(&machine);
    init_for_cpu();
}

void shut_down(void)
{
    PAPI_shutdown();
    chip_check_restored();
    CHECK_EQ(descriptors_in_use(), 0);
}

const char *route_of(enum access access)
{
    if (access == PERF_READ)
        return ROUTE_PERF " with system calls";
    return access == PERF_RDPMC ? ROUTE_PERF " with user-space reads" : ROUTE_DIRECT;
}

static bool has_privilege_filter(void)
{
    const struct perf_pmu *pmu = booted()->perf.pmus[0];
    const char *vendor = booted()->chip.vendor;

    return vendor != NULL ? strcmp(vendor, "CentaurHauls") != 0 : !pmu->no_privilege_filter;
}

/* No two codes or levels get the same amount, so that a mix-up shows. */
static uint64_t amount(uint64_t code, enum level level, uint64_t round)
{
    return round + (code % 65521) * 7 + (level == KERNEL ? 33333 : 0);
}

/* What a difference is taken from gets more than any other code, as on a real chip. */
static uint64_t base_of(const struct meaning *meanings, unsigned count, uint64_t code,
                        uint64_t round)
{
    for (unsigned i = 0; i < count; i++)
        if (meanings[i].operation == '-' && meanings[i].code == code)
            return round + 500000;
    return round;
}

static void run_round(const struct meaning *meanings, unsigned count, uint64_t round)
{
    uint64_t done[2 * MAX_EVENTS];
    unsigned done_count = 0;

    for (unsigned term = 0; term < 2 * count; term++) {
        const struct meaning *meaning = &meanings[term / 2];
        const uint64_t code = term % 2 && meaning->operation ? meaning->other_code : meaning->code;
        bool is_new = true;

        for (unsigned i = 0; i < done_count; i++)
            is_new &= done[i] != code;
        if (!is_new)
            continue;
        done[done_count++] = code;
        run(code, USER, amount(code, USER, base_of(meanings, count, code, round)));
        run(code, KERNEL, amount(code, KERNEL, base_of(meanings, count, code, round)));
    }
}

static long long seen_by_default(uint64_t code, uint64_t round)
{
    const uint64_t in_kernel = has_privilege_filter() ? 0 : amount(code, KERNEL, round);

    return (long long)amount(code, USER, round) + (long long)in_kernel;
}

static long long total_of_round(const struct meaning *meanings, unsigned count, unsigned index,
                                uint64_t round)
{
    const struct meaning *meaning = &meanings[index];
    const int sign = (meaning->operation == '+') - (meaning->operation == '-');

    return seen_by_default(meaning->code, base_of(meanings, count, meaning->code, round)) +
           sign * seen_by_default(meaning->other_code,
                                  base_of(meanings, count, meaning->other_code, round));
}

static void check_total(const struct meaning *meaning, long long total, long long expected)
{
    const struct chip *chip = &booted()->chip;
    const bool is_cycles = chip->registers != NULL && meaning->code == chip->cycle_code;

    test_check_range(TEST_SITE(meaning->name), total, expected,
                     expected + (is_cycles ? MOST_CYCLES_IN_READINGS : 0));
}

void check_set(const char *route, const struct meaning *meanings, unsigned count)
{
    const char *names[MAX_EVENTS + 1] = {NULL};
    long long totals[MAX_EVENTS];

    CHECK(count <= MAX_EVENTS);
    for (unsigned i = 0; i < count; i++)
        names[i] = meanings[i].name;
    captured();
    chip_rewrite_counters(LEFT_BY_PERF);
    const int set = new_set(names);
    test_check_eq(TEST_SITE(names[0]), PAPI_start(set), PAPI_OK);
    CHECK_STR_HAS(captured(), route);

    run_round(meanings, count, SHORT_ROUND);
    CHECK_OK(PAPI_read(set, totals));
    for (unsigned i = 0; i < count; i++)
        check_total(&meanings[i], totals[i], total_of_round(meanings, count, i, SHORT_ROUND));

    run_round(meanings, count, LONG_ROUND);
    CHECK_OK(PAPI_stop(set, totals));
    for (unsigned i = 0; i < count; i++)
        check_total(&meanings[i], totals[i],
                    total_of_round(meanings, count, i, SHORT_ROUND) +
                        total_of_round(meanings, count, i, LONG_ROUND));
    free_set(set);
    chip_check_restored();
}

void check_each(enum access access, const struct meaning *meanings, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        check_set(route_of(access), &meanings[i], 1);
}

void check_access_used(enum access access)
{
    const struct chip *chip = &booted()->chip;
    const bool is_perf = access == PERF_READ || access == PERF_RDPMC;

    CHECK_EQ(batches_run() > 0, access == MSR_BATCH || access == RDPMC);
    CHECK_EQ(chip_rdpmc_reads() > 0, access == RDPMC && chip->linux_driver && !chip->rdpmc_erratum);
    CHECK_EQ(kernel_is_tainted(), access == PLAIN_MSR);
    CHECK_EQ(chip_writes() == 0, is_perf);
}

void check_conflict(const char *const *names)
{
    long long totals[MAX_EVENTS];
    int set = PAPI_NULL, added = 0;

    CHECK_OK(PAPI_create_eventset(&set));
    for (; names[added + 1] != NULL; added++)
        test_check_eq(TEST_SITE(names[added]), PAPI_add_named_event(set, names[added]), PAPI_OK);
    captured();
    test_check_eq(TEST_SITE(names[added]), PAPI_add_named_event(set, names[added]), PAPI_ECNFLCT);
    CHECK_STR_HAS(captured(), "count fewer");
    CHECK_EQ(PAPI_num_events(set), added);
    if (added > 0) {
        CHECK_OK(PAPI_start(set));
        CHECK_OK(PAPI_stop(set, totals));
    }
    free_set(set);
}

void check_preset_absent(int preset, const char *reason)
{
    static PAPI_event_info_t info;

    CHECK_OK(PAPI_get_event_info(preset, &info));
    test_check_eq(TEST_SITE(info.symbol), PAPI_query_event(preset), PAPI_ENOEVNT);
    CHECK_STR_HAS(info.note, reason);
}

void check_reports_both_domains(void)
{
    const PAPI_component_info_t *component = PAPI_get_component_info(0);
    const int both = PAPI_DOM_USER | PAPI_DOM_KERNEL;
    const int set = NEW_SET("PAPI_TOT_INS");
    PAPI_option_t option = {.domain = {.eventset = set}};

    CHECK_EQ(component->default_domain, both);
    CHECK_EQ(component->available_domains, both);
    CHECK_OK(PAPI_get_opt(PAPI_DOMAIN, &option));
    CHECK_EQ(option.domain.domain, both);

    captured();
    option.domain.domain = PAPI_DOM_USER;
    CHECK(PAPI_set_opt(PAPI_DOMAIN, &option) != PAPI_OK);
    CHECK_STR_HAS(captured(), "user and kernel mode together");
    set_domain(set, PAPI_DOM_ALL);
    free_set(set);
}
