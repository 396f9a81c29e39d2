/* Intel's chips from Ice Lake on: which row CPUID picks, and what the rows encode to. */
#include <string.h>

#include "ctests/harness.h"
#include "src/arch/arch.h"
#include "src/catalog/selector.h"
#include "src/catalog/tables.h"
#include "src/catalog/terms.h"

enum {
    HYBRID = 1,
    VIRTUAL = 2
};

static unsigned model, traits;
static struct pmud_cpu cpu;
static struct pmud_event event;

bool __wrap_pmud_cpuid(uint32_t leaf, struct pmud_cpuid *result);
bool __wrap_pmud_cpuid(uint32_t leaf, struct pmud_cpuid *result)
{
    *result = (struct pmud_cpuid){0};
    if (leaf == 0) {
        memcpy(&result->ebx, "Genu", sizeof result->ebx);
        memcpy(&result->edx, "ineI", sizeof result->edx);
        memcpy(&result->ecx, "ntel", sizeof result->ecx);
    }
    if (leaf == 1) {
        result->eax = 0x600 | (model & 0xf) << 4 | (model >> 4) << 16;
        result->ecx = traits & VIRTUAL ? 1U << 31 : 0;
    }
    if (leaf == 7)
        result->edx = traits & HYBRID ? 1U << 15 : 0;
    if (leaf == 0xa)
        *result = (struct pmud_cpuid){.eax = 0x08300805, .edx = 0x604};
    return true;
}

static void check_row(unsigned its_model, unsigned its_traits, const char *chip)
{
    model = its_model;
    traits = its_traits;
    pmud_cpu_identify(&cpu);
    test_check(TEST_SITE(chip), strcmp(cpu.chip->name, chip) == 0);
}

TEST(cpuid_picks_the_row)
{
    check_row(0x6a, 0, "icelake_server");
    check_row(0x6c, VIRTUAL, "icelake_server");
    check_row(0x8f, 0, "sapphire_rapids");
    check_row(0xcf, 0, "emerald_rapids");
    check_row(0xae, 0, "granite_rapids");
    check_row(0xaf, 0, "sierra_forest");
    check_row(0xdd, VIRTUAL, "clearwater_forest");
    check_row(0xb7, HYBRID, "alder_lake");
    check_row(0x97, 0, "alder_lake_p_cores");
    check_row(0xaa, HYBRID, "meteor_lake");
    check_row(0xbd, HYBRID, "lunar_lake");
    check_row(0xc6, HYBRID, "arrow_lake");
    check_row(0xcc, HYBRID, "panther_lake");
    /* The kind of core is not known, or is an E core. */
    check_row(0x97, VIRTUAL, "intel_arch");
    check_row(0xaa, 0, "intel_arch");
    check_row(0xbe, 0, "intel_arch");
}

static enum pmud_status encode(const char *chip, const char *text)
{
    struct pmud_name name;

    pmud_cpu_of_chip(&cpu, pmud_chip_named(chip));
    CHECK_EQ(pmud_name_parse(text, &name), PMUD_OK);
    return pmud_tables_encode(&cpu, &name, &event);
}

static uint64_t counters(const char *chip, const char *text)
{
    test_check_eq(TEST_SITE(text), encode(chip, text), PMUD_OK);
    return pmud_event_can_go_direct(&event) ? pmud_counters_for(&cpu, &event) : 0;
}

TEST(a_row_has_its_cores_counters_and_a_raw_code_those_of_the_strictest)
{
    CHECK_EQ(counters("sapphire_rapids", "FP_ARITH_INST_RETIRED.SCALAR"), 0xff);
    CHECK_EQ(counters("sapphire_rapids", "r3c7"), 0xf);
    CHECK_EQ(counters("sapphire_rapids", "l1d:replacement"), 0xf);
    CHECK_EQ(counters("sapphire_rapids", "TOPDOWN.BAD_SPEC_SLOTS"), 0x1);
    CHECK_EQ(counters("sapphire_rapids", "TOPDOWN.SLOTS"), 0);
    CHECK(event.perf.must_lead);
}

TEST(the_longest_name_wins_and_modifiers_follow)
{
    CHECK_EQ(encode("icelake_server", "BR_INST_RETIRED:COND_TAKEN:c=2:u"), PMUD_OK);
    CHECK_EQ(event.selector, 0x20001c4);
    CHECK_EQ(encode("icelake_server", "INT_MISC.CLEARS_COUNT"), PMUD_OK);
    CHECK_EQ(event.selector, 0x104010d);
    CHECK_EQ(encode("intel_arch", "INST_RETIRED.ANY"), PMUD_OK);
    CHECK_EQ(event.selector, 0xc0);
    CHECK_EQ(encode("icelake_server", "BR_INST_RETIRED.CON"), PMUD_UNKNOWN_EVENT);
    CHECK_EQ(encode("icelake_server", "cpu_atom::INST_RETIRED.ANY"), PMUD_UNKNOWN_EVENT);
}

TEST(each_kind_of_core_gets_its_own_code)
{
    CHECK_EQ(encode("arrow_lake", "BR_INST_RETIRED.COND:c=1"), PMUD_OK);
    CHECK_EQ(event.on_kind[PMUD_P_CORE].config, 0x100010011c4);
    CHECK_EQ(event.on_kind[PMUD_E_CORE].config, 0x1007ec4);
    CHECK_EQ(event.on_kind[PMUD_LOW_POWER_CORE].config, 0x1007ec4);
    CHECK_EQ(encode("arrow_lake", "cpu_atom::BR_INST_RETIRED.COND"), PMUD_OK);
    CHECK_EQ(event.kinds, 1 << PMUD_E_CORE);
    CHECK_EQ(encode("arrow_lake", "cpu_core::INSTRUCTION_RETIRED"), PMUD_OK);
    CHECK_EQ(event.kinds, 1 << PMUD_P_CORE);
    CHECK_EQ(encode("arrow_lake", "cpu_core::ICACHE.MISSES"), PMUD_UNKNOWN_EVENT);
}

static bool is_in_first_list(const struct pmud_chip *chip, const char *preset)
{
    for (const struct pmud_preset_row *row = chip->presets[0]; row->name != NULL; row++)
        if (strcmp(row->name, preset) == 0)
            return true;
    return false;
}

static void check_covers_every_kind(const struct pmud_chip *chip, const struct pmud_preset_row *row)
{
    const unsigned all = pmud_chip_kinds(chip);
    struct pmud_terms terms;
    unsigned covered = 0;

    pmud_terms_parse(row->formula, &terms);
    for (unsigned term = 0; term < terms.count; term++) {
        test_check_eq(TEST_SITE(row->name), encode(chip->name, terms.names[term]), PMUD_OK);
        covered |= event.kinds != 0 ? event.kinds : all;
        test_check(TEST_SITE(row->name),
                   !terms.subtracts || event.kinds == 0 || event.kinds == all);
    }
    test_check_eq(TEST_SITE(row->name), covered, all);
}

TEST(a_hybrids_presets_miss_no_kind_of_core)
{
    for (const struct pmud_chip *chip = pmud_chips; chip->name != NULL; chip++)
        for (unsigned list = 0; list < PMUD_CHIP_PRESET_LISTS && pmud_chip_kinds(chip) != 0; list++)
            for (const struct pmud_preset_row *row = chip->presets[list];
                 row != NULL && row->name != NULL; row++)
                if (row->formula != NULL && (list == 0 || !is_in_first_list(chip, row->name)))
                    check_covers_every_kind(chip, row);
}
