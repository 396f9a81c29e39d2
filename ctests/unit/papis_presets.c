/* No preset that the PAPI of this build defines for a chip is lost through us. A build of libpfm4
 * has one architecture's tables, so we stand in for it, and for the kernel. */
#include <stdio.h>
#include <string.h>

#include "ctests/harness.h"
#include "papi/tables.h"
#include "src/catalog/libpfm.h"
#include "src/catalog/tables.h"
#include "src/resolver/resolver.h"

/* libpfm4's PMU for each chip. A row for a whole architecture has one example. */
static const struct {
    const char *chip, *pmu;
} pmus[] = {
    {"cortex_a53", "arm_ac53"},
    {"cortex_a72", "arm_ac72"},
    {"cortex_a76", "arm_ac76"},
    {"neoverse_n1", "arm_n1"},
    {"neoverse_n2", "arm_n2"},
    {"neoverse_n3", "arm_n3"},
    {"neoverse_v1", "arm_v1"},
    {"neoverse_v2", "arm_v2"},
    {"neoverse_v3", "arm_v3"},
    {"olympus", "arm_olympus"},
    {"a64fx", "arm_a64fx"},
    {"cortex_a7", "arm_ac7"},
    {"cortex_a8", "arm_ac8"},
    {"cortex_a9", "arm_ac9"},
    {"cortex_a15", "arm_ac15"},
    {"pentium_m", "pm"},
    {"p6", "p6"},
    {"icelake_server", "icx"},
    {"sapphire_rapids", "spr"},
    {"emerald_rapids", "emr"},
    {"granite_rapids", "gnr"},
    {"alder_lake", "adl_glc"},
    {"alder_lake_p_cores", "adl_glc"},
    {"zen2", "amd64_fam17h_zen2"},
    {"zen3", "amd64_fam19h_zen3"},
    {"zen4", "amd64_fam19h_zen4"},
    {"zen5", "amd64_fam1ah_zen5"},
    {"zen6", "amd64_fam1ah_zen6"},
    {"intel_arch", "skx"},
    {"amd_zen", "amd64_fam17h_zen1"},
    {"pmuv3", "arm_ac57"},
    {"armv7", "qcom_krait"},
};

static const char *pmu_name;
static struct pmud_machine machine;
static struct pmud_resolver resolver;

bool __wrap_pmud_libpfm_core_pmu(struct pmud_libpfm_pmu *pmu);
bool __wrap_pmud_libpfm_core_pmu(struct pmud_libpfm_pmu *pmu)
{
    *pmu = (struct pmud_libpfm_pmu){.name = pmu_name, .is_core = true};
    return true;
}

enum pmud_status __wrap_pmud_check_startable(const struct pmud_machine *on,
                                             struct pmud_member *members, unsigned count);
enum pmud_status __wrap_pmud_check_startable(const struct pmud_machine *on,
                                             struct pmud_member *members, unsigned count)
{
    (void)on, (void)members, (void)count;
    return PMUD_OK;
}

/* Our tables judge the names that they have. libpfm4 has the others, but for the kernel's generic
 * events, which would hide a loss. */
static enum pmud_status find_native(const struct pmud_resolver *in, const char *text,
                                    enum pmud_asker asker, struct pmud_event *event)
{
    struct pmud_name name;

    (void)asker;
    if (strncmp(text, "perf::", strlen("perf::")) == 0)
        return pmud_refuse(PMUD_UNKNOWN_EVENT, "there are no generic events here");
    if (!in->cpu->chip->architectural && pmud_name_parse(text, &name) == PMUD_OK &&
        pmud_tables_encode(in->cpu, &name, event) == PMUD_OK)
        return pmud_cpu_has_event(in->cpu, event);
    *event = (struct pmud_event){.kind = PMUD_HARDWARE};
    return PMUD_OK;
}

static uint64_t find_clock_rate(void)
{
    return 1000000000;
}

static void load(const struct pmud_chip *chip, const char *pmu, const char *table)
{
    pmud_resolver_clear(&resolver);
    pmud_cpu_of_chip(&machine.cpu, chip);
    pmu_name = pmu;
    resolver = (struct pmud_resolver){.cpu = &machine.cpu,
                                      .machine = &machine,
                                      .find_native = find_native,
                                      .find_clock_rate = find_clock_rate,
                                      .preset_names = papi_preset_names,
                                      .papis_table = table,
                                      .most_terms = PAPI_MOST_TERMS,
                                      .ignores_files = true};
    CHECK_EQ(pmud_resolver_load(&resolver), PMUD_OK);
}

static const struct pmud_definition *preset_named(const char *name)
{
    const struct pmud_definition *preset = pmud_find_definition(&resolver, name);

    test_check(TEST_SITE(name), preset != NULL);
    return preset;
}

static bool a_row_leaves_out(const struct pmud_chip *chip, const char *preset)
{
    for (unsigned list = 0; list < PMUD_CHIP_PRESET_LISTS; list++)
        for (const struct pmud_preset_row *row = chip->presets[list];
             row != NULL && row->name != NULL; row++)
            if (row->formula == NULL && strcmp(row->name, preset) == 0)
                return true;
    return false;
}

static int compare(const struct pmud_chip *chip, const char *pmu)
{
    struct pmud_event_file file = {.rest = papi_events_table, .pmu = pmu};
    static struct pmud_entry entry;
    enum pmud_status syntax;
    int count = 0;

    load(chip, pmu, papi_events_table);
    while (pmud_event_file_next(&file, &entry, &syntax)) {
        if (entry.name == NULL || syntax != PMUD_OK)
            continue;
        const struct pmud_definition *preset = preset_named(entry.name);
        const char *note = pmud_note_of(&resolver, preset);

        if (preset->formula == NULL && !a_row_leaves_out(chip, entry.name) &&
            strstr(note, "would miss the other kinds of core") == NULL)
            test_fail(TEST_SITE(entry.name), "is lost on %s: %s", chip->name, note);
        count++;
    }
    return count;
}

TEST(each_chip_has_papis_presets_or_says_why_not)
{
    int count = 0;

    for (size_t i = 0; i < sizeof pmus / sizeof *pmus; i++)
        count += compare(pmud_chip_named(pmus[i].chip), pmus[i].pmu);
    printf("# compared %d of PAPI's definitions\n", count);
    CHECK(count > 300);
}

/* No row of ours mentions either preset. */
TEST(on_every_chip_a_later_papi_adds_its_presets)
{
    for (const struct pmud_chip *chip = pmud_chips; chip->name != NULL; chip++) {
        load(chip, "later",
             "CPU,later\nPRESET,PAPI_CSR_TOT,NOT_DERIVED,OLD\n"
             "PRESET,PAPI_CSR_TOT,NOT_DERIVED,NEW\n"
             "CPU,other\nPRESET,PAPI_CSR_FAL,NOT_DERIVED,NEW\n");
        const struct pmud_definition *preset = preset_named("PAPI_CSR_TOT");

        test_check_eq(TEST_SITE(chip->name), preset->formula == NULL, machine.cpu.hybrid);
        test_check_str_has(TEST_SITE(chip->name),
                           machine.cpu.hybrid ? pmud_note_of(&resolver, preset) : preset->terms[0],
                           machine.cpu.hybrid ? "would miss the other kinds of core" : "NEW");
        test_check(TEST_SITE(chip->name), preset_named("PAPI_CSR_FAL")->formula == NULL);
    }
}

TEST(our_rows_outrank_papis_unless_they_are_for_a_whole_architecture)
{
    static const char table[] = "CPU,later\nPRESET,PAPI_TOT_CYC,NOT_DERIVED,NEW\n"
                                "PRESET,PAPI_SP_OPS,NOT_DERIVED,NEW\n";

    load(pmud_chip_named("zen4"), "later", table);
    CHECK_STR_HAS(preset_named("PAPI_TOT_CYC")->terms[0], "CYCLES_NOT_IN_HALT");
    CHECK(preset_named("PAPI_SP_OPS")->formula == NULL);
    CHECK_STR_HAS(preset_named("PAPI_SP_OPS")->remarks[PMUD_NOTE],
                  "does not tell precisions apart");
    load(pmud_chip_named("amd_zen"), "later", table);
    CHECK_STR_HAS(preset_named("PAPI_TOT_CYC")->terms[0], "NEW");
}
