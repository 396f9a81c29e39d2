/* pmudirect diff */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/merge.h"
#include "utils/pmudirect/results/tables.h"

#define EXIT_ROSE 1
#define EXIT_TROUBLE 2
#define MOST_FUNCTIONS 20
/* The noise is so many standard deviations of the difference between two runs. */
#define DEVIATIONS 2

struct comparison {
    struct result *old, *new;
    long double limit;   /* in percent; NaN if there is no gate */
    struct items wanted; /* the events of -e */
    size_t judged, failed, unshown;
    bool is_unsound; /* the gate cannot pass */
};

struct pair {
    const struct part *old, *new;
    long double shift; /* of the first event */
};

static bool is_named(const struct comparison *comparison, const char *name)
{
    for (size_t i = 0; i < comparison->wanted.count; i++)
        if (strcasecmp(comparison->wanted.each[i], name) == 0)
            return true;
    return false;
}

static bool is_shown(const struct comparison *comparison, const char *name)
{
    return comparison->wanted.count == 0 || is_named(comparison, name);
}

static const char *change_as_text(long double old, long double new)
{
    const long double change = 100 * (new - old) / fabsl(old);

    if (isnan(old) || isnan(new) || old == new || old == 0)
        return old == new ? "0%" : old == 0 && !isnan(new) ? "from 0" : "";
    return kept(fabsl(change) < 0.01L ? "%+.1Lg%%" : "%+.2Lf%%", change);
}

static void add_verdict(struct comparison *comparison, struct table *table,
                        const struct column *event, bool is_gated, struct summary old,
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
        table_add(table, kept("within the noise of %.0f", noise));
    } else if (is_gated && 100 * rise > comparison->limit * fabsl(old.value)) {
        table_add(table, kept("rose by more than %Lg%%", comparison->limit));
        table_colour_last(table, RED);
        comparison->failed++;
    } else {
        table_add(table, "");
    }
}

static const struct column *twin_in(const struct result *result, const struct column *column)
{
    return (column->is_metric ? find_metric : find_event)(result, column->name);
}

static void add_row(struct comparison *comparison, struct table *table, struct pair pair,
                    const struct column *column)
{
    const struct column *twin = twin_in(comparison->new, column);
    const struct summary old =
        summarise(comparison->old, pair.old, twin_in(comparison->old, column));
    const struct summary new = summarise(comparison->new, pair.new, twin);
    const bool is_function = pair.old->kind == FUNCTION;

    if (!is_shown(comparison, column->name) || (is_function && !(fabsl(new.value - old.value) > 0)))
        return;
    table_add(table, column->name, value_as_text(column, old.value),
              value_as_text(column, new.value), change_as_text(old.value, new.value));
    if (!column->is_metric)
        add_verdict(comparison, table, column, !is_function, old, new);
    else if (twin != NULL && column->unit != twin->unit)
        table_add(table, kept("%s in OLD, %s in NEW", column->unit, twin->unit));
    else
        table_add(table, column->unit);
}

static void add_heading(struct table *table, const char *title)
{
    table_add(table, "", "", "", "", "", title, "old", "new", "change", "");
}

static void add_rows(struct comparison *comparison, struct table *table, struct pair pair,
                     bool of_metrics)
{
    const struct result *old = comparison->old, *new = comparison->new;

    FOR_EACH(column, of_metrics ? old->metrics : old->events,
             of_metrics ? old->metric_count : old->event_count)
        add_row(comparison, table, pair, column);
    FOR_EACH(column, of_metrics ? new->metrics : new->events,
             of_metrics ? new->metric_count : new->event_count)
        if (twin_in(old, column) == NULL)
            add_row(comparison, table, pair, column);
}

static void add_pair(struct comparison *comparison, struct table *table, struct pair pair)
{
    const enum part_kind kind = pair.old->kind;

    if (kind != WHOLE)
        add_heading(table,
                    kept("%s %s", kind == REGION ? "region" : "function", title_of(pair.old)));
    add_rows(comparison, table, pair, false);
    if (comparison->wanted.count > 0 ||
        comparison->old->metric_count + comparison->new->metric_count == 0)
        return;
    if (kind == WHOLE)
        add_heading(table, "metric");
    add_rows(comparison, table, pair, true);
}

/* The largest change among the events, as a share of the whole run's count. */
static long double shift_of(const struct comparison *comparison, struct pair pair)
{
    const struct result *old = comparison->old;
    long double shift = 0;

    FOR_EACH_EVENT(event, old) {
        const long double change =
            value_of(comparison->new, pair.new, twin_in(comparison->new, event)) -
            value_of(old, pair.old, event);

        if (is_shown(comparison, event->name))
            shift = fmaxl(shift, fabsl(change) / fmaxl(1, value_of(old, &old->whole, event)));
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

static const struct part *partner_in(const struct result *other, const struct result *own,
                                     const struct part *part)
{
    const struct part *partner = find_part(other, *part);

    if (partner != NULL || part->kind != FUNCTION ||
        only_namesake(&own->parts[FUNCTION], part) == NULL)
        return partner;
    return only_namesake(&other->parts[FUNCTION], part);
}

static void add_parts(struct comparison *comparison, struct table *table, enum part_kind kind)
{
    const struct parts *parts = &comparison->old->parts[kind];
    struct pair *pairs = allocated(calloc(parts->count, sizeof *pairs));
    size_t count = 0;

    for (size_t i = 0; i < parts->count; i++) {
        struct pair pair = {parts->each[i],
                            partner_in(comparison->new, comparison->old, parts->each[i]), 0};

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

static void print_unpaired(const char *side, const struct result *own, const struct result *other,
                           enum part_kind kind)
{
    size_t count = 0;

    for (size_t i = 0; i < own->parts[kind].count; i++) {
        const struct part *part = own->parts[kind].each[i];

        if (partner_in(other, own, part) == NULL && ++count <= MOST_FUNCTIONS)
            printf("%sOnly in %s: %s %s\n", count == 1 ? "\n" : "", side,
                   kind == REGION ? "region" : "function", printable(title_of(part)));
    }
    if (count > MOST_FUNCTIONS)
        printf("Only in %s: %zu more\n", side, count - MOST_FUNCTIONS);
}

static void print_comparison(struct comparison *comparison)
{
    struct result *old = comparison->old, *new = comparison->new;
    struct table table = {0};
    bool is_in_both[PART_KINDS];

    for (enum part_kind kind = REGION; kind <= FUNCTION; kind++)
        is_in_both[kind] = old->parts[kind].count > 0 && new->parts[kind].count > 0;
    if (is_in_both[FUNCTION]) {
        qsort(old->parts[FUNCTION].each, old->parts[FUNCTION].count, sizeof(struct part *),
              compare_names);
        qsort(new->parts[FUNCTION].each, new->parts[FUNCTION].count, sizeof(struct part *),
              compare_names);
    }
    table_add_heading(&table, "event,>old,>new,>change");
    table_add_column(&table, "", false);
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
    const struct origin *old = &comparison->old->origin, *new = &comparison->new->origin;

    if (old->route != NULL && new->route != NULL)
        warn_if_different("the route", old->route, new->route);
    else
        warn_if_different("the route", old->is_simulated ? "sim" : "hardware",
                          new->is_simulated ? "sim" : "hardware");
    warn_if_different("the machine", old->host, new->host);
    warn_if_different("the machine's CPU", old->cpu, new->cpu);
    warn_if_different("the simulated geometry", model_of(old), model_of(new));
    if (old->is_simulated && new->is_simulated && old->has_geometry != new->has_geometry)
        complain("warning: %s does not give its simulated geometry, which may differ",
                 old->has_geometry ? "NEW" : "OLD");
    if (comparison->old->files > 1 && comparison->new->files > 1 &&
        comparison->old->files != comparison->new->files)
        complain("warning: OLD has %zu files, and NEW has %zu", comparison->old->files,
                 comparison->new->files);
    /* A program that fails early has counted little. */
    if (old->exit_status >= 0 && new->exit_status >= 0 && old->exit_status != new->exit_status) {
        complain("warning: the program ended with %ld in OLD, and with %ld in NEW",
                 old->exit_status, new->exit_status);
        comparison->is_unsound = true;
    }
}

static void warn_of_contents(struct comparison *comparison)
{
    const struct result *old = comparison->old, *new = comparison->new;

    FOR_EACH_EVENT(event, old) {
        const struct column *twin = twin_in(new, event);
        const bool is_lacking = isnan(value_of(new, &new->whole, twin));

        if (!is_shown(comparison, event->name) || isnan(value_of(old, &old->whole, event)))
            continue;
        comparison->is_unsound |= twin != NULL && is_lacking;
        if (is_lacking)
            complain("warning: NEW has no count of %s", event->name);
        else if (fmin(stored_value(&old->whole, event).counted,
                      stored_value(&new->whole, twin).counted) < 1)
            complain("warning: %s took turns with other events, and is an estimate", event->name);
    }
    FOR_EACH_METRIC(metric, old)
        if (twin_in(new, metric) != NULL)
            warn_if_different(kept("the formula of %s", metric->name), metric->formula->text,
                              twin_in(new, metric)->formula->text);
    FOR_EACH(name, comparison->wanted.each, comparison->wanted.count)
        if (isnan(value_of(old, &old->whole, find_event(old, *name)) +
                  value_of(new, &new->whole, find_event(new, *name))))
            quit(EXIT_TROUBLE, "%s is not counted in both", *name);
}

static long double parse_limit(const char *text)
{
    char *end;
    const long double limit = strtold(text, &end);

    if (end == text || (*end != '\0' && strcmp(end, "%") != 0) || !(limit >= 0) || isinf(limit))
        misuse("--fail-above takes a percentage, such as 2%% or 0.5%%, not '%s'", text);
    return limit;
}

static struct result *read_side(struct comparison *comparison, char *path)
{
    struct result *result = merge_files(
        &path, 1,
        (struct merge_options){.tells_faults = true, .is_rank_enough = true, .ranks = -1});

    if (result->files == 0)
        quit(EXIT_TROUBLE, "there is nothing to compare in %s", path);
    comparison->is_unsound |= result->faults.count > 0;
    FOR_EACH(notice, result->notices.each, result->files > 1 ? result->notices.count : 0)
        complain("note on %s: %s", path, *notice);
    return result;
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
            add_items(&comparison.wanted, optarg);
    if (argc - optind != 2)
        misuse("give two reports, or two folders of them");
    comparison.old = read_side(&comparison, argv[optind]);
    comparison.new = read_side(&comparison, argv[optind + 1]);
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
