/* pmudirect events */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/catalog/encode.h"
#include "src/catalog/imported.h"
#include "src/catalog/libpfm.h"
#include "src/catalog/tables.h"
#include "src/resolver/listing.h"
#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/common/target.h"

#define COLUMNS "pmu,name,code,umask,counters,description"

struct listing {
    struct target target;
    const char *pattern;
    struct table events;
};

static bool matches(const char *pattern, const char *name)
{
    return name != NULL &&
           (strcasestr(name, pattern) != NULL || fnmatch(pattern, name, FNM_CASEFOLD) == 0);
}

static const char *counters_as_text(uint64_t counters)
{
    return counters == 0 ? "any" : kept("0x%" PRIx64, counters);
}

static void add_row(struct listing *listing, const struct pmud_event_row *row)
{
    char name[PMUD_NAME_SIZE];

    if (row->is_imported)
        pmud_imported_spell(row, name);
    else
        snprintf(name, sizeof name, "%s", row->name);
    if (!matches(listing->pattern, name) && !matches(listing->pattern, row->name) &&
        !matches(listing->pattern, row->alias))
        return;
    table_add(
        &listing->events,
        row->is_imported ? pmud_imported_table_name(row)
                         : pmud_table_of_row(listing->target.cpu.chip, row)->name,
        name, kept("0x%02x", row->code), kept("0x%02x", row->umask),
        counters_as_text(row->counters),
        kept("%s%s%s", row->description,
             row->alias != NULL ? kept("; also named %s", row->alias) : "",
             row->not_countable != NULL ? kept("; not offered: %s", row->not_countable) : ""));
}

/* Unless a table of ours has listed that name. */
static void add_imported(struct listing *listing, const struct pmud_event_row *row)
{
    const struct pmud_cpu *cpu = &listing->target.cpu;
    char spelling[PMUD_NAME_SIZE];
    struct pmud_name name;
    struct pmud_event ours;

    pmud_imported_spell(row, spelling);
    if (pmud_name_parse(spelling, &name) != PMUD_OK ||
        pmud_tables_encode(cpu, &name, &ours) != PMUD_OK ||
        target_has_event(&listing->target, &ours) != PMUD_OK)
        add_row(listing, row);
}

static void add_family(struct listing *listing)
{
    const struct pmud_cpu *cpu = &listing->target.cpu;
    struct pmud_event event;

    for (const struct pmud_event_row *row = NULL; (row = pmud_next_row(cpu->chip, row)) != NULL;) {
        pmud_row_encode(cpu, row, &event);
        if (target_has_event(&listing->target, &event) == PMUD_OK)
            add_row(listing, row);
    }
    for (const struct pmud_event_row *row = NULL; (row = pmud_imported_next(cpu, row)) != NULL;)
        add_imported(listing, row);
}

static void add_native(struct listing *listing, const struct pmud_cursor *cursor,
                       const struct pmud_listed *listed)
{
    struct table *table = &listing->events;
    struct pmud_libpfm_text text = {.pmu = ""};
    const struct pmud_event event = listed->event;
    const char *name = listed->name;
    char description[1024];
    const bool encodes = listed->encoding == PMUD_OK;

    if (encodes && event.row != NULL) {
        add_row(listing, event.row);
        return;
    }
    if (!matches(listing->pattern, name))
        return;
    pmud_describe(&listing->target.machine, cursor, name, description, sizeof description);
    if (!encodes) {
        table_add(table, "", name, "", "", "any", kept("%s; needs a unit mask", description));
        return;
    }
    pmud_libpfm_describe_event(event.libpfm_index, &text);
    const bool has_umask = text.of_core && !pmud_cpu_is_arm(&listing->target.cpu);
    const uint64_t config = event.perf.config;
    table_add(table, text.pmu, name,
              kept("0x%02" PRIx64, has_umask ? (config & 0xff) | (config >> 24 & 0xf00) : config),
              kept("0x%02" PRIx64, has_umask ? config >> 8 & 0xff : 0),
              counters_as_text(event.counters), description);
}

static void add_this_machine(struct listing *listing)
{
    const struct pmud_machine *machine = &listing->target.machine;
    struct pmud_cursor cursor = PMUD_BEFORE_FIRST;
    struct pmud_listed listed;

    while (pmud_list_next_event(machine, &cursor, &listed))
        add_native(listing, &cursor, &listed);
    if (machine->hardware.status != PMUD_OK)
        complain("no hardware events here: %s", machine->hardware.text);
}

static void add_definitions(struct table *table, const char *pattern,
                            const struct pmud_definition *definitions, unsigned count)
{
    FOR_EACH(each, definitions, count)
        if (each->formula != NULL && matches(pattern, each->name))
            table_add(table, each->name,
                      formula_as_text(each->formula, (const char *const *)each->terms, false),
                      each->remarks[PMUD_NOTE]);
}

static bool print_presets(const struct listing *listing, bool after_events)
{
    const struct pmud_resolver *resolver = &listing->target.resolver;
    struct table table = {0};

    table_add_heading(&table, "preset,events,note");
    add_definitions(&table, listing->pattern, resolver->presets, resolver->preset_count);
    add_definitions(&table, listing->pattern, resolver->user_events, resolver->user_event_count);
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
    static struct listing listing;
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
    (pmu != NULL ? add_family : add_this_machine)(&listing);
    bool found = table_rows(&listing.events) > 0;
    (as_csv ? table_print_csv : table_print)(&listing.events, stdout);
    if (!as_csv)
        found |= print_presets(&listing, found);
    if (!found)
        complain("nothing matches '%s'", listing.pattern);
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
        "  PATTERN     part of a name, or a wildcard pattern, in any case\n",
    .run = run,
};
