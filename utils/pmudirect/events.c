/* pmudirect events */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/catalog/encode.h"
#include "src/catalog/imported.h"
#include "src/catalog/libpfm.h"
#include "src/catalog/sysfs.h"
#include "src/catalog/tables.h"
#include "src/resolver/listing.h"
#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/common/target.h"
#include "utils/pmudirect/measure/machine_events.h"

#define COLUMNS "pmu,name,code,umask,counters,description"

struct row {
    const char *pmu, *name, *code, *umask, *counters, *description;
};

static struct {
    struct target target;
    const char *pattern;
    struct table events;
    /* These match by their description alone, and so come last. */
    struct row *described;
    size_t described_count;
} listing;

/* Manuals put a dot before a unit mask, and libpfm4 a colon. */
static char *with_colons(const char *text)
{
    char *copy = allocated(strdup(text));

    for (char *dot = copy; (dot = strchr(dot, '.')) != NULL;)
        *dot = ':';
    return copy;
}

static bool matches(const char *text)
{
    char *pattern = with_colons(listing.pattern), *name = with_colons(text != NULL ? text : "");
    const bool is_match = text != NULL && (strcasestr(name, pattern) != NULL ||
                                           fnmatch(pattern, name, FNM_CASEFOLD) == 0);

    free(pattern);
    free(name);
    return is_match;
}

static bool describes(const char *description)
{
    return description != NULL && strcasestr(description, listing.pattern) != NULL;
}

static void show(const struct row *row)
{
    table_add(&listing.events, row->pmu, row->name, row->code, row->umask, row->counters,
              row->description);
}

static void offer(struct row row, bool other_name_matches)
{
    row.name = intern(row.name);
    row.description = intern(row.description);
    if (other_name_matches || matches(row.name))
        show(&row);
    else if (describes(row.description))
        *PUSH(listing.described, listing.described_count) = row;
}

static void offer_without_code(const char *pmu, const char *name, const char *description)
{
    offer((struct row){intern(pmu), name, "", "", "any", description}, false);
}

static const char *counters_as_text(uint64_t counters)
{
    return counters == 0 ? "any" : kept("0x%" PRIx64, counters);
}

static void add_row(const struct pmud_event_row *row)
{
    char name[PMUD_NAME_SIZE];

    if (row->is_imported)
        pmud_imported_spell(row, name);
    else
        snprintf(name, sizeof name, "%s", row->name);
    offer(
        (struct row){
            row->is_imported ? pmud_imported_table_name(row)
                             : pmud_table_of_row(listing.target.cpu.chip, row)->name,
            name, kept("0x%02x", row->code), kept("0x%02x", row->umask),
            counters_as_text(row->counters),
            kept("%s%s%s", row->description,
                 row->alias != NULL ? kept("; also named %s", row->alias) : "",
                 row->not_countable != NULL ? kept("; not offered: %s", row->not_countable) : "")},
        matches(row->name) || matches(row->alias));
}

/* Unless a table of ours has listed that name. */
static void add_imported(const struct pmud_event_row *row)
{
    const struct pmud_cpu *cpu = &listing.target.cpu;
    char spelling[PMUD_NAME_SIZE];
    struct pmud_name name;
    struct pmud_event ours;

    pmud_imported_spell(row, spelling);
    if (pmud_name_parse(spelling, &name) != PMUD_OK ||
        pmud_tables_encode(cpu, &name, &ours) != PMUD_OK ||
        target_has_event(&listing.target, &ours) != PMUD_OK)
        add_row(row);
}

static void add_family(void)
{
    const struct pmud_cpu *cpu = &listing.target.cpu;
    struct pmud_event event;

    for (const struct pmud_event_row *row = NULL; (row = pmud_next_row(cpu->chip, row)) != NULL;) {
        pmud_row_encode(cpu, row, &event);
        if (target_has_event(&listing.target, &event) == PMUD_OK)
            add_row(row);
    }
    for (const struct pmud_event_row *row = NULL; (row = pmud_imported_next(cpu, row)) != NULL;)
        add_imported(row);
}

static void add_encoded(const char *pmu, const char *name, const struct pmud_event *event,
                        bool of_core, const char *description)
{
    const bool has_umask = of_core && !pmud_cpu_is_arm(&listing.target.cpu);
    const uint64_t config = event->perf.config;

    offer((struct row){pmu, name,
                       kept("0x%02" PRIx64,
                            has_umask ? (config & 0xff) | (config >> 24 & 0xf00) : config),
                       kept("0x%02" PRIx64, has_umask ? config >> 8 & 0xff : 0),
                       counters_as_text(event->counters), description},
          false);
}

static void add_libpfms(const struct pmud_listed *listed, const char *description)
{
    struct pmud_libpfm_text text = {.pmu = ""};

    pmud_libpfm_describe_event(listed->event.libpfm_index, &text);
    add_encoded(text.pmu, listed->name, &listed->event, text.of_core, description);
}

/* Unit masks come before modifiers, which have a value. */
static bool next_unit_mask(struct pmud_cursor *cursor, struct pmud_listed *mask)
{
    return pmud_list_next_attribute(&listing.target.machine, cursor, mask) &&
           strchr(mask->name, '=') == NULL;
}

static const char *without_placeholder(const char *description)
{
    return description == NULL || strcmp(description, "TBD") == 0 ? "" : description;
}

/* For Intel, libpfm4 often describes a whole event by one of its unit masks, and each mask in full.
 */
static const char *describe_unit_mask(const struct pmud_cursor *cursor,
                                      const struct pmud_event *event)
{
    const char *own = without_placeholder(cursor->attribute_description);

    if (listing.target.cpu.chip->interface == PMUD_INTERFACE_INTEL && event->perf.one_core_type)
        return own;
    return kept("%s; %s", cursor->description, own);
}

/* A name without a unit mask may stand for a default one. */
static const char *describe_event(struct pmud_cursor cursor, const struct pmud_event *event)
{
    struct pmud_listed mask;

    while (next_unit_mask(&cursor, &mask))
        if (mask.encoding == PMUD_OK && mask.event.perf.config == event->perf.config &&
            mask.event.perf.config1 == event->perf.config1)
            return kept("The same as %s", mask.name);
    return without_placeholder(cursor.description);
}

/* A name that leads to a row of ours is listed as that row. */
static void add_native(struct pmud_cursor cursor, struct pmud_listed *listed)
{
    if (listed->encoding == PMUD_OK && listed->event.row != NULL)
        add_row(listed->event.row);
    else if (listed->encoding == PMUD_OK)
        add_libpfms(listed, describe_event(cursor, &listed->event));
    while (cursor.row == NULL && next_unit_mask(&cursor, listed))
        if (listed->encoding == PMUD_OK && listed->event.row == NULL)
            add_libpfms(listed, describe_unit_mask(&cursor, &listed->event));
}

static void add_aliases(const char *pmu)
{
    const struct pmud_resolver *resolver = &listing.target.resolver;
    DIR *folder = pmud_open_folder(kept(PMUD_PMU_FOLDER "/%s/events", pmu));
    struct pmud_event event;

    for (const char *alias; (alias = pmud_next_entry(folder)) != NULL;) {
        const char *name = kept("%s/%s/", pmu, alias);

        if (strchr(alias, '.') == NULL &&
            resolver->find_native(resolver, name, PMUD_FOR_LISTING, &event) == PMUD_OK)
            add_encoded(intern(pmu), name, &event, true, "The kernel's alias");
    }
    if (folder != NULL)
        closedir(folder);
}

static void add_this_machine(void)
{
    const struct pmud_machine *machine = &listing.target.machine;
    struct pmud_cursor cursor = PMUD_BEFORE_FIRST;
    struct pmud_core_pmus cores;
    struct pmud_listed listed;

    while (pmud_list_next_event(machine, &cursor, &listed))
        add_native(cursor, &listed);
    pmud_find_core_pmus(&machine->cpu, &cores);
    FOR_EACH(core, cores.pmus, cores.count)
        add_aliases(core->name);
    list_uncore_events(machine, offer_without_code);
    list_component_events(offer_without_code);
    if (machine->hardware.status != PMUD_OK)
        complain("no hardware events here: %s", machine->hardware.text);
}

static void add_definitions(struct table *table, const struct pmud_definition *definitions,
                            unsigned count)
{
    FOR_EACH(each, definitions, count) {
        const char *formula =
            each->formula == NULL
                ? NULL
                : formula_as_text(each->formula, (const char *const *)each->terms, false);

        if (formula != NULL &&
            (matches(each->name) || matches(formula) || describes(each->remarks[PMUD_NOTE]) ||
             describes(each->remarks[PMUD_LONG_DESCRIPTION])))
            table_add(table, each->name, formula, each->remarks[PMUD_NOTE]);
    }
}

static bool print_presets(bool after_events)
{
    const struct pmud_resolver *resolver = &listing.target.resolver;
    struct table table = {0};

    table_add_heading(&table, "preset,events,note");
    add_definitions(&table, resolver->presets, resolver->preset_count);
    add_definitions(&table, resolver->user_events, resolver->user_event_count);
    const bool has_any = table_rows(&table) > 0;
    if (has_any && after_events)
        putchar('\n');
    table_print(&table, stdout);
    return has_any;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"pmu", required_argument, NULL, 'p'}, {"csv", no_argument, NULL, 'c'}, HELP_OPTION, {0}};
    const char *pmu = NULL;
    bool as_csv = false;

    for (int option; (option = next_option(argc, argv, ":h", options)) != -1;) {
        pmu = option == 'p' ? optarg : pmu;
        as_csv |= option == 'c';
    }
    if (argc - optind > 1)
        misuse("give one pattern at most");
    listing.pattern = optind < argc ? argv[optind] : "";
    target_open(&listing.target, pmu, EXIT_FAILURE);

    table_add_heading(&listing.events, COLUMNS);
    (pmu != NULL ? add_family : add_this_machine)();
    FOR_EACH(row, listing.described, listing.described_count)
        show(row);
    bool found = table_rows(&listing.events) > 0;
    (as_csv ? table_print_csv : table_print)(&listing.events, stdout);
    if (!as_csv)
        found |= print_presets(found);
    if (!found)
        complain("nothing matches '%s'%s", listing.pattern,
                 pmu == NULL ? ""
                             : "; --pmu searches our table and the imports, and on that chip "
                               "libpfm4 may add more");
    return found ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command events_command = {
    .name = "events",
    .arguments = "[--pmu NAME] [--csv] [PATTERN]",
    .summary = "List the events and presets of this machine, or of any family",
    .help =
        "  --pmu NAME  a family, such as cortex_a53, or an imported chip, on any host; nothing is\n"
        "              programmed\n"
        "  --csv       the native events as CSV: " COLUMNS "\n"
        "  PATTERN     part of a name or a description, or a name with wildcards, in any case\n",
    .run = run,
};
