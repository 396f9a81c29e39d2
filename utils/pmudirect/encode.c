/* pmudirect encode */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/catalog/encode.h"
#include "src/routes/direct/direct.h"
#include "src/routes/perf/open.h"
#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/common/target.h"

struct encoding {
    struct target target;
    unsigned count;
    const char *names[PMUD_MAX_EVENTS];
    struct pmud_event events[PMUD_MAX_EVENTS];
    struct pmud_plan plan;
    const char *not_direct;
};

static void add_native(struct encoding *encoding, const char *name)
{
    const struct pmud_cpu *cpu = &encoding->target.cpu;

    /* As in PAPI, presets share a term that they have in common. */
    for (unsigned i = 0; i < encoding->count; i++)
        if (strcmp(encoding->names[i], name) == 0)
            return;
    if (encoding->count == PMUD_MAX_EVENTS)
        quit(EXIT_FAILURE, "a set holds %d events at most", PMUD_MAX_EVENTS);

    struct pmud_event *event = &encoding->events[encoding->count];
    if (pmud_encode(cpu, name, event) != PMUD_OK ||
        target_has_event(&encoding->target, event) != PMUD_OK ||
        pmud_check_filter(cpu, event) != PMUD_OK)
        quit(EXIT_FAILURE, "%s", explain_refused_event(&encoding->target, name));
    if (event->row != NULL && event->row->not_countable != NULL)
        printf("%s encodes, but is not offered: %s\n", name, event->row->not_countable);
    encoding->names[encoding->count++] = intern(name);
}

static void add(struct encoding *encoding, const char *name)
{
    struct pmud_expansion expansion;

    if (pmud_expand(&encoding->target.resolver, name, &expansion) != PMUD_OK)
        quit(EXIT_FAILURE, "%s: %s", expansion.definition->name, pmud_last_refusal()->text);
    if (expansion.definition != NULL)
        printf("%s = %s\n", expansion.definition->name,
               formula_as_text(expansion.formula, expansion.terms, false));
    for (unsigned term = 0; term < expansion.formula->term_count; term++)
        add_native(encoding, expansion.terms[term]);
}

static void place(struct encoding *encoding)
{
    const struct pmud_cpu *cpu = &encoding->target.cpu;
    enum pmud_status status = PMUD_OK;

    encoding->not_direct =
        cpu->pmu_hidden ? "the hypervisor or firmware describes no PMU" : cpu->chip->no_direct;
    for (unsigned i = 0; i < encoding->count && status == PMUD_OK; i++) {
        const struct pmud_event *event = &encoding->events[i];

        /* The kinds of core each have counters of their own. */
        if (event->kind != PMUD_HARDWARE || event->kinds != 0)
            continue;
        if (pmud_event_can_go_direct(event))
            status = pmud_plan_add(&encoding->plan, event, PMUD_USER);
        else if (cpu->chip->no_perf != NULL)
            quit(EXIT_FAILURE, "%s: this PMU's registers cannot hold that", encoding->names[i]);
        else if (encoding->not_direct == NULL)
            encoding->not_direct = kept("only perf can count %s", encoding->names[i]);
    }
    if (status != PMUD_OK || pmud_plan_place(&encoding->plan, cpu, cpu->counters, false) != PMUD_OK)
        quit(EXIT_FAILURE, "%s", pmud_last_refusal()->text);
}

static const char *counter_of(const struct pmud_plan *plan, const struct pmud_event *event)
{
    FOR_EACH(placed, plan->placements, plan->count) {
        if (placed->event != event)
            continue;
        if (placed->counter == PMUD_CYCLE_COUNTER)
            return "cycles";
        if (placed->counter >= PMUD_FIRST_FIXED_COUNTER)
            return kept("fixed %d", placed->counter - PMUD_FIRST_FIXED_COUNTER);
        return placed->paired ? kept("%d and %d", placed->counter, placed->counter + 1)
                              : kept("%d", placed->counter);
    }
    return event->kind == PMUD_HARDWARE ? "the kernel's choice" : "none";
}

static const char *configs_as_text(const char *pmu, uint64_t config, uint64_t config1)
{
    return kept("%s config=0x%" PRIx64 "%s", pmu, config,
                config1 != 0 ? kept(" config1=0x%" PRIx64, config1) : "");
}

static const char *attributes_of(const struct pmud_cpu *cpu, const struct pmud_event *event)
{
    const char *text = NULL;
    struct perf_event_attr attr;

    if (event->kind == PMUD_HARDWARE && cpu->chip->no_perf != NULL)
        return kept("none: %s", cpu->chip->no_perf);
    pmud_perf_describe(cpu, event, PMUD_USER, &attr);
    for (enum pmud_core_kind kind = PMUD_P_CORE; kind < PMUD_CORE_KINDS; kind++)
        if ((event->kinds & 1U << kind) != 0)
            text = joined(text, ", ",
                          configs_as_text(pmud_kind_name(kind), event->on_kind[kind].config,
                                          event->on_kind[kind].config1));
    return kept(
        "%s%s%s",
        text != NULL ? text
                     : configs_as_text(kept("type=%u", attr.type), attr.config, attr.config1),
        attr.exclude_user ? " exclude_user" : "", attr.exclude_kernel ? " exclude_kernel" : "");
}

static void print_registers(const struct encoding *encoding)
{
    const struct pmud_cpu *cpu = &encoding->target.cpu;
    struct pmud_setting settings[PMUD_MAX_SETTINGS];
    struct table table = {0};
    const unsigned count = pmud_describe_plan(&encoding->plan, cpu, settings);

    table_add_heading(&table, "register,value,in bits");
    FOR_EACH(setting, settings, count)
        table_add(&table,
                  kept("%s%s%s", setting->name,
                       setting->number >= 0 ? kept("%d", setting->number) : "",
                       pmud_cpu_is_arm(cpu) ? "" : kept(" (MSR 0x%x)", setting->id)),
                  kept("0x%" PRIx64, setting->value),
                  setting->bits == UINT64_MAX ? "all" : kept("0x%" PRIx64, setting->bits));
    putchar('\n');
    table_print(&table, stdout);
}

static void print(const struct encoding *encoding)
{
    struct table table = {0};

    table_add_heading(&table, "event,counter,perf_event");
    for (unsigned i = 0; i < encoding->count; i++)
        table_add(&table, encoding->names[i], counter_of(&encoding->plan, &encoding->events[i]),
                  attributes_of(&encoding->target.cpu, &encoding->events[i]));
    putchar('\n');
    table_print(&table, stdout);
    if (encoding->not_direct != NULL)
        printf("\nNo registers: %s\n", encoding->not_direct);
    else if (encoding->plan.count > 0)
        print_registers(encoding);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"pmu", required_argument, NULL, 'p'}, HELP_OPTION, {0}};
    static struct encoding encoding;
    const char *pmu = NULL;

    while (next_option(argc, argv, ":h", options) != -1)
        pmu = optarg;
    if (optind == argc)
        misuse("an event is missing");
    target_open(&encoding.target, pmu, EXIT_FAILURE);
    printf("%s, counting in %s\n", encoding.target.cpu.title,
           encoding.target.cpu.no_privilege_filter ? "user and kernel mode together"
                                                   : "user mode unless a name says otherwise");
    for (int i = optind; i < argc; i++)
        add(&encoding, argv[i]);
    place(&encoding);
    print(&encoding);
    return EXIT_SUCCESS;
}

const struct command encode_command = {
    .name = "encode",
    .arguments = "[--pmu NAME] EVENT...",
    .summary = "Show the counters, register values and perf configs of a set of events",
    .help =
        "  --pmu NAME  a family, such as cortex_a53, or an imported chip, on any host; nothing is\n"
        "              programmed\n"
        "  EVENT       a preset, a native name or one from your event files\n\n"
        "The exit status is 1 if the events are unknown or do not fit together.\n",
    .run = run,
};
