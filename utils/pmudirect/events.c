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
#include "utils/pmudirect/command.h"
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

static void add_counters(struct table *table, uint64_t counters)
{
    if (counters == 0)
        table_add(table, "any");
    else
        table_add(table, "0x%" PRIx64, counters);
}

static void add_row(struct listing *listing, const struct pmud_event_row *row)
{
    struct table *table = &listing->events;
    char name[PMUD_NAME_SIZE];

    if (row->is_imported)
        pmud_imported_spell(row, name);
    else
        snprintf(name, sizeof name, "%s", row->name);
    if (!matches(listing->pattern, name) && !matches(listing->pattern, row->name) &&
        !matches(listing->pattern, row->alias))
        return;
    table_add(table, "%s",
              row->is_imported ? pmud_imported_table_name(row)
                               : pmud_table_of_row(listing->target.cpu.chip, row)->name);
    table_add(table, "%s", name);
    table_add(table, "0x%02x", row->code);
    table_add(table, "0x%02x", row->umask);
    add_counters(table, row->counters);
    table_add(table, "%s%s%s%s%s", row->description, row->alias != NULL ? "; also named " : "",
              row->alias != NULL ? row->alias : "", row->not_countable ? "; not offered: " : "",
              row->not_countable != NULL ? row->not_countable : "");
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

static void add_native(struct listing *listing, const struct pmud_cursor *cursor, const char *name)
{
    struct table *table = &listing->events;
    struct pmud_libpfm_text text = {.pmu = ""};
    struct pmud_event event;
    char description[1024];
    const bool encodes = pmud_encode(&listing->target.cpu, name, &event) == PMUD_OK;

    if (encodes && event.row != NULL) {
        add_row(listing, event.row);
        return;
    }
    if (!matches(listing->pattern, name))
        return;
    if (encodes)
        pmud_libpfm_describe_event(event.libpfm_index, &text);
    table_add(table, "%s", text.pmu);
    table_add(table, "%s", name);
    if (encodes) {
        const bool has_umask = text.of_core && !pmud_cpu_is_arm(&listing->target.cpu);
        const uint64_t config = event.perf.config;

        table_add(table, "0x%02" PRIx64,
                  has_umask ? (config & 0xff) | (config >> 24 & 0xf00) : config);
        table_add(table, "0x%02" PRIx64, has_umask ? config >> 8 & 0xff : 0);
    } else {
        table_add(table, "%s", "");
        table_add(table, "%s", "");
    }
    add_counters(table, encodes ? event.counters : 0);
    pmud_describe(&listing->target.machine, cursor, name, description, sizeof description);
    table_add(table, "%s%s", description, encodes ? "" : "; needs a unit mask");
}

static void add_this_machine(struct listing *listing)
{
    const struct pmud_machine *machine = &listing->target.machine;
    struct pmud_cursor cursor = PMUD_BEFORE_FIRST;
    char name[PMUD_NAME_SIZE];

    while (pmud_list_next_event(machine, &cursor, name))
        add_native(listing, &cursor, name);
    if (machine->hardware.status != PMUD_OK)
        complain("no hardware events here: %s", machine->hardware.text);
}

static void add_definitions(struct table *table, const char *pattern,
                            const struct pmud_definition *definitions, unsigned count)
{
    for (const struct pmud_definition *each = definitions; each < definitions + count; each++) {
        if (each->formula == NULL || !matches(pattern, each->name))
            continue;
        char *formula = formula_in_words(each);

        if (table->cell_count == 0)
            table_add_heading(table, "preset,events,note");
        table_add(table, "%s", each->name);
        table_add(table, "%s", formula);
        table_add(table, "%s", each->remarks[PMUD_NOTE] != NULL ? each->remarks[PMUD_NOTE] : "");
        free(formula);
    }
}

static bool print_presets(const struct listing *listing, bool after_events)
{
    const struct pmud_resolver *resolver = &listing->target.resolver;
    struct table table = {.alignment = "lll"};

    add_definitions(&table, listing->pattern, resolver->presets, resolver->preset_count);
    add_definitions(&table, listing->pattern, resolver->user_events, resolver->user_event_count);
    const bool has_any = table.cell_count > 0;
    if (has_any && after_events)
        putchar('\n');
    table_print(&table, stdout);
    return has_any;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"pmu", required_argument, NULL, 'p'}, {"csv", no_argument, NULL, 'c'}, HELP_OPTION, {0}};
    static struct listing listing = {.events.alignment = "llllll"};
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
    bool found = listing.events.cell_count > strlen(listing.events.alignment);
    if (as_csv)
        table_print_csv(&listing.events, stdout);
    else if (found)
        table_print(&listing.events, stdout);
    else
        table_empty(&listing.events);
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
