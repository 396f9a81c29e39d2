/* pmudirect diff */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/files.h"
#include "utils/pmudirect/results/tables.h"

#define EXIT_ROSE 1
#define EXIT_TROUBLE 2
#define MOST_FUNCTIONS 20
/* The noise is so many standard deviations of the difference between two runs. */
#define DEVIATIONS 2

struct comparison {
    struct merge old, new;
    long double limit; /* in percent; NaN if there is no gate */
    char **wanted;     /* the events of -e */
    size_t wanted_count, judged, failed, unshown;
    bool is_unsound; /* the gate cannot pass */
};

struct pair {
    const struct part *old, *new;
    long double shift; /* of the first event */
};

static bool is_named(const struct comparison *comparison, const char *name)
{
    for (size_t i = 0; i < comparison->wanted_count; i++)
        if (strcasecmp(comparison->wanted[i], name) == 0)
            return true;
    return false;
}

static bool is_shown(const struct comparison *comparison, const char *name)
{
    return comparison->wanted_count == 0 || is_named(comparison, name);
}

static struct summary summary_of(const struct merge *merge, const struct part *part,
                                 const char *name)
{
    const int event = find_event(merge, name);

    return summarise(merge, part, event >= 0 ? (size_t)event : SIZE_MAX);
}

static void add_change(struct table *table, long double old, long double new)
{
    const long double percent = 100 * (new - old) / fabsl(old);

    if (isnan(old) || isnan(new))
        table_add(table, "%s", "");
    else if (old == new)
        table_add(table, "0%%");
    else if (old == 0)
        table_add(table, "from 0");
    else
        table_add(table, fabsl(percent) < 0.01L ? "%+.1Lg%%" : "%+.2Lf%%", percent);
}

static void add_verdict(struct comparison *comparison, struct table *table,
                        const struct merged_event *event, bool is_gated, struct summary old,
                        struct summary new)
{
    const long double rise = new.value - old.value;
    const double noise = DEVIATIONS * hypot(fmax(old.stddev, 0), fmax(new.stddev, 0));

    is_gated &= !isnan(comparison->limit) && !isnan(rise);
    if (is_gated && event->is_clock && !is_named(comparison, event->name)) {
        table_add(table, "time is judged only with -e");
        return;
    }
    comparison->judged += is_gated;
    if (rise != 0 && fabsl(rise) <= noise) {
        table_add(table, "within the noise of %.0f", noise);
    } else if (is_gated && 100 * rise > comparison->limit * fabsl(old.value)) {
        table_add(table, "rose by more than %Lg%%", comparison->limit);
        table_colour_last(table, RED);
        comparison->failed++;
    } else {
        table_add(table, "%s", "");
    }
}

static void add_event_row(struct comparison *comparison, struct table *table, struct pair pair,
                          const struct merged_event *event)
{
    const struct summary old = summary_of(&comparison->old, pair.old, event->name);
    const struct summary new = summary_of(&comparison->new, pair.new, event->name);
    const bool is_function = pair.old->kind == FUNCTION;

    if (!is_shown(comparison, event->name) || (is_function && !(fabsl(new.value - old.value) > 0)))
        return;
    table_add(table, "%s", event->name);
    table_add_value(table, old.value);
    table_add_value(table, new.value);
    add_change(table, old.value, new.value);
    add_verdict(comparison, table, event, !is_function, old, new);
}

static double metric_in(const struct merge *merge, const struct part *part, const char *name)
{
    const struct merged_metric *metric = find_metric(merge, name);

    return metric != NULL ? formula_value(merge, part, metric->formula) : NAN;
}

static void add_metric_row(const struct comparison *comparison, struct table *table,
                           struct pair pair, const struct merged_metric *metric)
{
    const double old = metric_in(&comparison->old, pair.old, metric->name);
    const double new = metric_in(&comparison->new, pair.new, metric->name);
    const struct merged_metric *twin = find_metric(&comparison->new, metric->name);

    if (pair.old->kind == FUNCTION && !(fabs(new - old) > 0))
        return;
    table_add(table, "%s", metric->name);
    table_add_real(table, old);
    table_add_real(table, new);
    add_change(table, old, new);
    if (twin != NULL && texts_differ(metric->unit, twin->unit))
        table_add(table, "%s in OLD, %s in NEW", metric->unit, twin->unit);
    else
        table_add(table, "%s", metric->unit);
}

static void add_heading(struct table *table, const char *kind, const struct part *part)
{
    char *title = part != NULL ? title_of(part) : NULL;

    for (size_t i = 0; table->cell_count > 0 && i < strlen(table->alignment); i++)
        table_add(table, "%s", "");
    table_add(table, "%s%s", kind, title != NULL ? title : "");
    table_add_heading(table, "old,new,change");
    table_add(table, "%s", "");
    free(title);
}

static void add_pair(struct comparison *comparison, struct table *table, struct pair pair)
{
    const struct merge *old = &comparison->old, *new = &comparison->new;
    const enum part_kind kind = pair.old->kind;

    if (kind == WHOLE)
        add_heading(table, "event", NULL);
    else
        add_heading(table, kind == REGION ? "region " : "function ", pair.old);
    for (size_t i = 0; i < old->event_count; i++)
        add_event_row(comparison, table, pair, &old->events[i]);
    for (size_t i = 0; i < new->event_count; i++)
        if (find_event(old, new->events[i].name) < 0)
            add_event_row(comparison, table, pair, &new->events[i]);
    if (comparison->wanted_count > 0 || old->metric_count + new->metric_count == 0)
        return;
    if (kind == WHOLE)
        add_heading(table, "metric", NULL);
    for (size_t i = 0; i < old->metric_count; i++)
        add_metric_row(comparison, table, pair, &old->metrics[i]);
    for (size_t i = 0; i < new->metric_count; i++)
        if (find_metric(old, new->metrics[i].name) == NULL)
            add_metric_row(comparison, table, pair, &new->metrics[i]);
}

/* The largest change among the events, as a share of the whole run's count. */
static long double shift_of(const struct comparison *comparison, struct pair pair)
{
    const struct merge *old = &comparison->old;
    long double shift = 0;

    for (size_t i = 0; i < old->event_count; i++) {
        const long double change =
            summary_of(&comparison->new, pair.new, old->events[i].name).value -
            summarise(old, pair.old, i).value;

        if (is_shown(comparison, old->events[i].name))
            shift = fmaxl(shift, fabsl(change) / fmaxl(1, summarise(old, &old->whole, i).value));
    }
    return shift;
}

static int compare_shifts(const void *first, const void *second)
{
    const struct pair *a = first, *b = second;

    return a->shift != b->shift ? a->shift < b->shift ? 1 : -1 : strcmp(a->old->name, b->old->name);
}

static int compare_names(const void *first, const void *second)
{
    return strcmp((*(struct part *const *)first)->name, (*(struct part *const *)second)->name);
}

/* Two checkouts give a function's file two paths. A name that stands once needs no file. */
static const struct part *only_namesake(const struct parts *by_name, const struct part *part)
{
    struct part *const *found =
        bsearch(&part, by_name->each, by_name->count, sizeof(struct part *), compare_names);

    if (found == NULL || (found > by_name->each && compare_names(found - 1, found) == 0) ||
        (found + 1 < by_name->each + by_name->count && compare_names(found + 1, found) == 0))
        return NULL;
    return *found;
}

static const struct part *partner_in(const struct merge *other, const struct merge *own,
                                     const struct part *part)
{
    const struct part *partner = find_part(other, part->kind, part->name, part->file);

    if (partner != NULL || part->kind != FUNCTION ||
        only_namesake(&own->parts[FUNCTION], part) == NULL)
        return partner;
    return only_namesake(&other->parts[FUNCTION], part);
}

static void add_parts(struct comparison *comparison, struct table *table, enum part_kind kind)
{
    const struct parts *parts = &comparison->old.parts[kind];
    struct pair *pairs = allocated(calloc(parts->count, sizeof *pairs));
    size_t count = 0;

    for (size_t i = 0; i < parts->count; i++) {
        struct pair pair = {parts->each[i],
                            partner_in(&comparison->new, &comparison->old, parts->each[i]), 0};

        pair.shift = pair.new != NULL ? shift_of(comparison, pair) : 0;
        if (pair.new != NULL && (kind == REGION || pair.shift > 0))
            pairs[count++] = pair;
    }
    if (kind == FUNCTION)
        qsort(pairs, count, sizeof *pairs, compare_shifts);
    for (size_t i = 0; i < (kind == FUNCTION ? MIN(count, MOST_FUNCTIONS) : count); i++)
        add_pair(comparison, table, pairs[i]);
    if (kind == FUNCTION && count > MOST_FUNCTIONS)
        comparison->unshown = count - MOST_FUNCTIONS;
    free(pairs);
}

static void print_unpaired(const char *side, const struct merge *own, const struct merge *other,
                           enum part_kind kind)
{
    size_t count = 0;

    for (size_t i = 0; i < own->parts[kind].count; i++) {
        const struct part *part = own->parts[kind].each[i];

        if (partner_in(other, own, part) != NULL || ++count > MOST_FUNCTIONS)
            continue;
        char *title = title_of(part), *line = printable(title);
        printf("%sOnly in %s: %s %s\n", count == 1 ? "\n" : "", side,
               kind == REGION ? "region" : "function", line);
        free(line);
        free(title);
    }
    if (count > MOST_FUNCTIONS)
        printf("Only in %s: %zu more\n", side, count - MOST_FUNCTIONS);
}

static void print_comparison(struct comparison *comparison)
{
    struct merge *old = &comparison->old, *new = &comparison->new;
    struct table table = {.alignment = "lrrrl"};
    bool is_in_both[PART_KINDS];

    for (enum part_kind kind = REGION; kind <= FUNCTION; kind++)
        is_in_both[kind] = old->parts[kind].count > 0 && new->parts[kind].count > 0;
    if (is_in_both[FUNCTION]) {
        qsort(old->parts[FUNCTION].each, old->parts[FUNCTION].count, sizeof(struct part *),
              compare_names);
        qsort(new->parts[FUNCTION].each, new->parts[FUNCTION].count, sizeof(struct part *),
              compare_names);
    }
    add_pair(comparison, &table, (struct pair){&old->whole, &new->whole, 0});
    for (enum part_kind kind = REGION; kind <= FUNCTION; kind++)
        if (is_in_both[kind])
            add_parts(comparison, &table, kind);
    table_print(&table, stdout);
    if (comparison->unshown > 0)
        printf("\n%zu more functions changed, by less.\n", comparison->unshown);
    for (enum part_kind kind = REGION; kind <= FUNCTION; kind++)
        if (is_in_both[kind]) {
            print_unpaired("OLD", old, new, kind);
            print_unpaired("NEW", new, old, kind);
        }
}

static void warn_if_different(const char *subject, const char *old, const char *new)
{
    if (texts_differ(old, new))
        complain("warning: %s differs: %s in OLD, %s in NEW", subject, old, new);
}

static void warn_of_origins(struct comparison *comparison)
{
    const struct origin *old = &comparison->old.origin, *new = &comparison->new.origin;
    char *old_model = model_of(old), *new_model = model_of(new);

    if (old->route != NULL && new->route != NULL)
        warn_if_different("the route", old->route, new->route);
    else
        warn_if_different("the route", old->is_simulated ? "sim" : "hardware",
                          new->is_simulated ? "sim" : "hardware");
    warn_if_different("the machine", old->host, new->host);
    warn_if_different("the machine's CPU", old->cpu, new->cpu);
    warn_if_different("the simulated geometry", old_model, new_model);
    if (old->is_simulated && new->is_simulated && old->has_geometry != new->has_geometry)
        complain("warning: %s does not give its simulated geometry, which may differ",
                 old->has_geometry ? "NEW" : "OLD");
    if (comparison->old.files > 1 && comparison->new.files > 1 &&
        comparison->old.files != comparison->new.files)
        complain("warning: OLD has %zu files, and NEW has %zu", comparison->old.files,
                 comparison->new.files);
    /* A program that fails early has counted little. */
    if (old->exit_status >= 0 && new->exit_status >= 0 && old->exit_status != new->exit_status) {
        complain("warning: the program ended with %ld in OLD, and with %ld in NEW",
                 old->exit_status, new->exit_status);
        comparison->is_unsound = true;
    }
    free(old_model);
    free(new_model);
}

static void warn_of_contents(struct comparison *comparison)
{
    const struct merge *old = &comparison->old, *new = &comparison->new;

    for (size_t i = 0; i < old->event_count; i++) {
        const struct merged_event *event = &old->events[i];
        const int twin = find_event(new, event->name);

        if (!is_shown(comparison, event->name) || event->files == 0)
            continue;
        comparison->is_unsound |= twin >= 0 && new->events[twin].files == 0;
        if (twin < 0 || new->events[twin].files == 0)
            complain("warning: NEW has no count of %s", event->name);
        else if (event->counted < 1 || new->events[twin].counted < 1)
            complain("warning: %s took turns with other events, and is an estimate", event->name);
    }
    for (size_t i = 0; i < old->metric_count; i++) {
        const struct merged_metric *twin = find_metric(new, old->metrics[i].name);

        if (twin != NULL && texts_differ(old->metrics[i].formula, twin->formula))
            complain("warning: %s is %s in OLD, but %s in NEW", twin->name, old->metrics[i].formula,
                     twin->formula);
    }
    for (size_t i = 0; i < comparison->wanted_count; i++)
        if (isnan(summary_of(old, &old->whole, comparison->wanted[i]).value +
                  summary_of(new, &new->whole, comparison->wanted[i]).value))
            quit(EXIT_TROUBLE, "%s is not counted in both", comparison->wanted[i]);
}

static long double parse_limit(const char *text)
{
    char *end;
    const long double limit = strtold(text, &end);

    if (end == text || (*end != '\0' && strcmp(end, "%") != 0) || !(limit >= 0) || isinf(limit))
        misuse("--fail-above takes a percentage, such as 2%% or 0.5%%, not '%s'", text);
    return limit;
}

static void add_wanted(struct comparison *comparison, char *list)
{
    drop_blanks_at_commas(list);
    for (char *name; (name = next_event_name(&list)) != NULL;) {
        comparison->wanted =
            allocated(reallocarray(comparison->wanted, comparison->wanted_count + 1, sizeof name));
        comparison->wanted[comparison->wanted_count++] = name;
    }
}

static void read_side(struct comparison *comparison, struct merge *merge, char *path)
{
    merge->tells_faults = true;
    merge->is_rank_enough = true;
    merge_files(merge, &path, 1, -1);
    if (merge->files == 0)
        quit(EXIT_TROUBLE, "there is nothing to compare in %s", path);
    comparison->is_unsound |= merge->faults.count > 0;
    for (size_t i = 0; merge->files > 1 && i < merge->notices.count; i++)
        complain("note on %s: %s", path, merge->notices.each[i]);
}

/* Beside a run that was cut short, a rise means as little as a fall. */
static int judge(const struct comparison *comparison)
{
    if (comparison->judged == 0)
        quit(EXIT_TROUBLE, "cannot judge: no event is counted in both");
    if (comparison->is_unsound)
        quit(EXIT_TROUBLE, "cannot judge: a run is incomplete, or the two ended differently");
    if (comparison->failed == 0) {
        printf("\nNo event rose by more than %Lg%%.\n", comparison->limit);
        return EXIT_SUCCESS;
    }
    printf("\n%zu of %zu counts rose by more than %Lg%%.\n", comparison->failed, comparison->judged,
           comparison->limit);
    return EXIT_ROSE;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"fail-above", required_argument, NULL, 'f'},
                                            {"events", required_argument, NULL, 'e'},
                                            HELP_OPTION,
                                            {0}};
    static struct comparison comparison;

    comparison.limit = NAN;
    for (int option; (option = next_option(argc, argv, ":he:", options)) != -1;)
        if (option == 'f')
            comparison.limit = parse_limit(optarg);
        else
            add_wanted(&comparison, optarg);
    if (argc - optind != 2)
        misuse("give two reports, or two folders of them");
    read_side(&comparison, &comparison.old, argv[optind]);
    read_side(&comparison, &comparison.new, argv[optind + 1]);
    warn_of_origins(&comparison);
    warn_of_contents(&comparison);
    print_comparison(&comparison);

    const int status = isnan(comparison.limit) ? EXIT_SUCCESS : judge(&comparison);
    /* The other commands' status for this would say that an event rose. */
    if (fflush(stdout) != 0 || ferror(stdout))
        quit(EXIT_TROUBLE, "cannot write the output: %m");
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .arguments = "[--fail-above PERCENT] [-e EVENTS] OLD NEW",
    .summary = "Compare two reports, and fail if an event rose",
    .help =
        "  OLD, NEW              each a file that 'pmudirect report' reads, or a job's folder\n"
        "  --fail-above PERCENT  exit with 1 if an event rose by more, in all or in a region;\n"
        "                        with stat's repeats, a change within the noise does not count\n"
        "  -e, --events EVENTS   only these, separated by commas\n\n"
        "The exit status is 2 if the reports cannot be read, or cannot be judged.\n",
    .run = run,
};
