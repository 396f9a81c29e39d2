/* pmudirect diff */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/results/gate.h"
#include "utils/pmudirect/results/merge.h"
#include "utils/pmudirect/results/tables.h"

#define EXIT_ROSE 1
#define EXIT_TROUBLE 2
#define MOST_FUNCTIONS 20

struct comparison {
    struct result *old, *new;
    struct gate gate;
    bool as_markdown, with_waiting;
    const char *doubt; /* why the gate cannot judge, or NULL */
    struct remarks warnings;
    /* The text has one, so that its columns line up. Markdown has one for each heading. */
    struct table *tables;
    size_t table_count, unshown;
};

#define warn(comparison, ...) add_remark(&(comparison)->warnings, kept("warning: " __VA_ARGS__))
#define INCOMPLETE "a run is incomplete, or the two ended differently"

struct pair {
    const struct part *old, *new;
    long double shift; /* of the first event */
};

static const char *change_as_text(long double old, long double new)
{
    const long double change = 100 * (new - old) / fabsl(old);

    if (isnan(old) || isnan(new) || old == new || old == 0)
        return old == new ? "0%" : old == 0 && !isnan(new) ? "from 0" : "";
    /* A small change keeps its first digit. */
    return kept("%+.*Lf%%", (int)fmin(fmax(2, -floor(log10(fabs((double)change)))), 20), change);
}

static const struct column *twin_in(const struct result *result, const struct column *column)
{
    return (column->is_metric ? find_metric : find_event)(result, column->name);
}

static void add_row(struct comparison *comparison, struct pair pair, const struct column *column)
{
    struct table *table = &comparison->tables[comparison->table_count - 1];
    const struct column *twin = twin_in(comparison->new, column);
    const struct summary old =
        summarise(comparison->old, pair.old, twin_in(comparison->old, column));
    const struct summary new = summarise(comparison->new, pair.new, twin);
    const bool is_function = pair.old->kind == FUNCTION;
    const size_t failed = comparison->gate.failed;

    if (!is_shown(&comparison->gate, column) ||
        (is_function && !(fabsl(new.value - old.value) > 0)))
        return;
    const char *remark =
        judge_change(&comparison->gate, column, pair.old->kind <= REGION, old, new);
    if (*remark == '\0' && column->is_metric)
        remark = twin != NULL && column->unit != twin->unit
                     ? kept("%s in OLD, %s in NEW", column->unit, twin->unit)
                     : column->unit;
    table_add(table, column->name, value_as_text(column, old.value),
              value_as_text(column, new.value), change_as_text(old.value, new.value), remark);
    table_colour_last(table, comparison->gate.failed > failed ? RED : PLAIN);
}

static void add_heading(struct comparison *comparison, const char *title)
{
    if (comparison->table_count > 0 && !comparison->as_markdown) {
        table_add(comparison->tables, "", "", "", "", "", title, "old", "new", "change", "");
        return;
    }
    struct table *table = PUSH(comparison->tables, comparison->table_count);
    *table = (struct table){0};
    table_add_column(table, title, false);
    table_add_heading(table, ">old,>new,>change");
    table_add_column(table, "", false);
}

static void add_rows(struct comparison *comparison, struct pair pair, bool of_metrics)
{
    const struct result *old = comparison->old, *new = comparison->new;

    FOR_EACH(column, of_metrics ? old->metrics : old->events,
             of_metrics ? old->metric_count : old->event_count)
        add_row(comparison, pair, column);
    FOR_EACH(column, of_metrics ? new->metrics : new->events,
             of_metrics ? new->metric_count : new->event_count)
        if (twin_in(old, column) == NULL)
            add_row(comparison, pair, column);
}

static bool shows_any(const struct gate *gate, const struct column *columns, size_t count)
{
    FOR_EACH(column, columns, count)
        if (is_shown(gate, column))
            return true;
    return false;
}

static void add_pair(struct comparison *comparison, struct pair pair)
{
    const struct result *old = comparison->old, *new = comparison->new;
    const enum part_kind kind = pair.old->kind;
    const bool has_events = shows_any(&comparison->gate, old->events, old->event_count) ||
                            shows_any(&comparison->gate, new->events, new->event_count);

    if (kind == WAITING)
        add_heading(comparison, kept("waiting in %s, not judged", pair.old->name));
    else if (kind != WHOLE || has_events)
        add_heading(comparison, kind == WHOLE
                                    ? "event"
                                    : kept("%s %s", kind == REGION ? "region" : "function",
                                           title_of(pair.old)));
    add_rows(comparison, pair, false);
    if (kind == WAITING || (!shows_any(&comparison->gate, old->metrics, old->metric_count) &&
                            !shows_any(&comparison->gate, new->metrics, new->metric_count)))
        return;
    if (kind == WHOLE)
        add_heading(comparison, "metric");
    add_rows(comparison, pair, true);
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

        if (is_shown(&comparison->gate, event) ||
            !shows_any(&comparison->gate, old->events, old->event_count))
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

static void add_parts(struct comparison *comparison, enum part_kind kind)
{
    const struct parts *parts = &comparison->old->parts[kind];
    struct pair *pairs = allocated(calloc(parts->count, sizeof *pairs));
    size_t count = 0;

    for (size_t i = 0; i < parts->count; i++) {
        struct pair pair = {parts->each[i],
                            partner_in(comparison->new, comparison->old, parts->each[i]), 0};

        pair.shift = pair.new != NULL ? shift_of(comparison, pair) : 0;
        if (pair.new != NULL && (kind != FUNCTION || pair.shift > 0))
            pairs[count++] = pair;
    }
    if (kind == FUNCTION)
        qsort(pairs, count, sizeof *pairs, compare_shifts);
    for (size_t i = 0; i < (kind == FUNCTION ? MIN(count, MOST_FUNCTIONS) : count); i++)
        add_pair(comparison, pairs[i]);
    if (kind == FUNCTION && count > MOST_FUNCTIONS)
        comparison->unshown = count - MOST_FUNCTIONS;
    free(pairs);
}

/* A paragraph, or in Markdown one with a mark before it. */
static void print_line(const struct comparison *comparison, const char *mark, const char *text)
{
    if (!comparison->as_markdown) {
        puts(printable(text));
        return;
    }
    fputs(mark, stdout);
    print_markdown(text, stdout);
    putchar('\n');
}

static void print_unpaired(const struct comparison *comparison, const struct result *own,
                           enum part_kind kind)
{
    const struct result *other = own == comparison->old ? comparison->new : comparison->old;
    const char *side = own == comparison->old ? "OLD" : "NEW";
    size_t count = 0;

    FOR_EACH(part, own->parts[kind].each, other->parts[kind].count > 0 ? own->parts[kind].count : 0)
        if (partner_in(other, own, *part) == NULL && ++count <= MOST_FUNCTIONS) {
            fputs(count == 1 ? "\n" : "", stdout);
            print_line(comparison, "- ",
                       kept("Only in %s: %s %s", side, kind == REGION ? "region" : "function",
                            title_of(*part)));
        }
    if (count > MOST_FUNCTIONS)
        print_line(comparison, "- ", kept("Only in %s: %zu more", side, count - MOST_FUNCTIONS));
}

static void compare(struct comparison *comparison)
{
    static const enum part_kind kinds[] = {WAITING, REGION, FUNCTION};
    struct result *old = comparison->old, *new = comparison->new;

    if (old->parts[FUNCTION].count > 0 && new->parts[FUNCTION].count > 0) {
        qsort(old->parts[FUNCTION].each, old->parts[FUNCTION].count, sizeof(struct part *),
              compare_names);
        qsort(new->parts[FUNCTION].each, new->parts[FUNCTION].count, sizeof(struct part *),
              compare_names);
    }
    add_pair(comparison, (struct pair){&old->whole, &new->whole, 0});
    FOR_EACH(kind, kinds, LENGTH(kinds))
        if (old->parts[*kind].count > 0 && new->parts[*kind].count > 0)
            add_parts(comparison, *kind);
}

static void print_comparison(const struct comparison *comparison)
{
    FOR_EACH(table, comparison->tables, comparison->table_count) {
        fputs(table > comparison->tables && table_rows(table) > 0 ? "\n" : "", stdout);
        (comparison->as_markdown ? table_print_markdown : table_print)(table, stdout);
    }
    if (comparison->unshown > 0)
        printf("\n%zu more functions changed, by less.\n", comparison->unshown);
    for (enum part_kind kind = REGION; kind <= FUNCTION; kind++) {
        print_unpaired(comparison, comparison->old, kind);
        print_unpaired(comparison, comparison->new, kind);
    }
}

/* True if they differ. */
static bool warn_if_different(struct comparison *comparison, const char *subject, const char *old,
                              const char *new)
{
    if (texts_differ(old, new))
        warn(comparison, "%s differs: %s in OLD, %s in NEW", subject, old, new);
    return texts_differ(old, new);
}

static bool is_one_rank(const struct origin *origin)
{
    FOR_EACH_FACT(fact)
        if (fact->offset == offsetof(struct origin, rank))
            return number_of_fact(origin, fact) >= 0 && origin->ranks > 1;
    return false;
}

static const char *ranks_of(const struct origin *origin)
{
    if (origin->ranks < 0)
        return NULL;
    return is_one_rank(origin) ? kept("one rank of %ld", origin->ranks)
                               : kept("%ld rank%s", origin->ranks, origin->ranks == 1 ? "" : "s");
}

/* Waiting cannot be taken out of a total, but it can be put back into the other. */
static void match_waiting(struct comparison *comparison)
{
    const bool is_in_old = lacks_waiting_of(comparison->new, comparison->old);

    if (!is_in_old && !lacks_waiting_of(comparison->old, comparison->new))
        return;
    warn(comparison,
         "%s counts waiting in " WAITING_NAME " as work, so it is added to %s's totals too, and "
         "they may vary from run to run",
         is_in_old ? "OLD" : "NEW", is_in_old ? "NEW" : "OLD");
    absorb_waiting(is_in_old ? comparison->new : comparison->old);
}

static void warn_of_origins(struct comparison *comparison)
{
    const struct origin *old = &comparison->old->origin, *new = &comparison->new->origin;

    if (old->route != NULL && new->route != NULL)
        warn_if_different(comparison, "the route", old->route, new->route);
    else
        warn_if_different(comparison, "the route", old->is_simulated ? "sim" : "hardware",
                          new->is_simulated ? "sim" : "hardware");
    warn_if_different(comparison, "the machine", old->host, new->host);
    warn_if_different(comparison, "the machine's CPU", old->cpu, new->cpu);
    warn_if_different(comparison, "the simulated geometry", model_of(old), model_of(new));
    if (warn_if_different(comparison, "the part that was counted", part_of(old), part_of(new)))
        comparison->doubt = "the two count different parts of a run";
    /* A job may have been resized on purpose, but one rank is no measure of a whole job. */
    if (warn_if_different(comparison, "the job", ranks_of(old), ranks_of(new)) &&
        is_one_rank(old) != is_one_rank(new) && old->ranks == new->ranks)
        comparison->doubt = "one is a whole job, and the other a single rank";
    if (old->is_simulated && new->is_simulated && old->has_geometry != new->has_geometry)
        warn(comparison, "%s does not give its simulated geometry, which may differ",
             old->has_geometry ? "NEW" : "OLD");
    if (comparison->old->files > 1 && comparison->new->files > 1 &&
        comparison->old->files != comparison->new->files)
        warn(comparison, "OLD has %zu files, and NEW has %zu", comparison->old->files,
             comparison->new->files);
    /* A program that fails early has counted little. */
    if (old->exit_status >= 0 && new->exit_status >= 0 && old->exit_status != new->exit_status) {
        warn(comparison, "the program ended with %ld in OLD, and with %ld in NEW", old->exit_status,
             new->exit_status);
        comparison->doubt = INCOMPLETE;
    }
}

static bool has_value(const struct result *result, const struct column *column)
{
    return !isnan(value_of(result, &result->whole, column));
}

/* A name that is mistyped must not pass a gate. Its case is ignored, as in gate.c. */
static void require_in_both(const struct comparison *comparison, const char *name)
{
    const struct result *old = comparison->old, *new = comparison->new;

    if (name == NULL ||
        (has_value(old, find_event(old, name)) && has_value(new, find_event(new, name))))
        return;
    FOR_EACH_METRIC(metric, old)
        if (strcasecmp(metric->name, name) == 0 && has_value(old, metric) &&
            has_value(new, twin_in(new, metric)))
            return;
    if (comparison->as_markdown)
        print_line(comparison, "### ", kept("Cannot judge: %s is not counted in both.", name));
    quit(EXIT_TROUBLE, "%s is not counted in both", name);
}

static void warn_of_contents(struct comparison *comparison)
{
    const struct result *old = comparison->old, *new = comparison->new;

    FOR_EACH_EVENT(event, old) {
        const struct column *twin = twin_in(new, event);

        if (!is_shown(&comparison->gate, event) || !has_value(old, event))
            continue;
        if (twin != NULL && !has_value(new, twin) && !isnan(limit_of(&comparison->gate, event)))
            comparison->doubt = INCOMPLETE;
        if (!has_value(new, twin))
            warn(comparison, "NEW has no count of %s", event->name);
        else if (fmin(stored_value(&old->whole, event).counted,
                      stored_value(&new->whole, twin).counted) < 1)
            warn(comparison, "%s took turns with other events, and is an estimate", event->name);
    }
    FOR_EACH_METRIC(metric, old)
        if (twin_in(new, metric) != NULL &&
            warn_if_different(comparison, kept("the formula of %s", metric->name),
                              metric->formula->text, twin_in(new, metric)->formula->text) &&
            !isnan(limit_of(&comparison->gate, metric)))
            comparison->doubt = kept("%s has two formulas", metric->name);
    FOR_EACH(name, comparison->gate.wanted.each, comparison->gate.wanted.count)
        require_in_both(comparison, *name);
    FOR_EACH(limit, comparison->gate.limits, comparison->gate.limit_count)
        require_in_both(comparison, limit->name);
}

static struct result *read_side(struct comparison *comparison, char *path)
{
    struct result *result =
        merge_files(&path, 1,
                    (struct merge_options){.tells_faults = true,
                                           .is_rank_enough = true,
                                           .omits_callers = true,
                                           .with_waiting = comparison->with_waiting,
                                           .ranks = -1});

    if (result->files == 0)
        quit(EXIT_TROUBLE, "there is nothing to compare in %s", path);
    /* Beside a run that was cut short, a rise means as little as a fall. */
    if (result->faults.count > 0)
        comparison->doubt = INCOMPLETE;
    const size_t notices = result->files > 1 ? result->notices.count : 0;
    FOR_EACH(notice, result->notices.each, MIN(notices, SHOWN_REMARKS))
        complain("note on %s: %s", path, *notice);
    if (notices > SHOWN_REMARKS)
        complain("note on %s: and %zu more", path, notices - SHOWN_REMARKS);
    return result;
}

/* A comment on a pull request leads with the verdict, and has the warnings, since nobody sees
 * stderr. */
static int print_all(struct comparison *comparison)
{
    const struct gate *gate = &comparison->gate;
    const char *doubt = gate->judged == 0 ? "no event is counted in both" : comparison->doubt;

    if (comparison->as_markdown && gate->limit_count > 0)
        print_line(comparison, "### ",
                   doubt != NULL ? kept("Cannot judge: %s.", doubt) : verdict_of(gate));
    FOR_EACH(warning, comparison->warnings.each,
             comparison->as_markdown ? comparison->warnings.count : 0)
        print_line(comparison, "- ", *warning);
    if (comparison->as_markdown)
        printf("%s\n", comparison->new->origin.is_simulated ? "\nThe counts are simulated.\n" : "");
    print_comparison(comparison);
    if (gate->limit_count == 0)
        return EXIT_SUCCESS;
    if (doubt != NULL)
        quit(EXIT_TROUBLE, "cannot judge: %s", doubt);
    if (!comparison->as_markdown)
        printf("\n%s\n", printable(verdict_of(gate)));
    return gate->failed > 0 ? EXIT_ROSE : EXIT_SUCCESS;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"fail-above", required_argument, NULL, 'f'},
                                            {"events", required_argument, NULL, 'e'},
                                            {"markdown", no_argument, NULL, 'm'},
                                            {"with-waiting", no_argument, NULL, 'w'},
                                            HELP_OPTION,
                                            {0}};
    static struct comparison comparison = {.warnings.are_told = true};

    for (int option; (option = next_option(argc, argv, ":he:", options)) != -1;)
        if (option == 'f')
            add_limit(&comparison.gate, optarg);
        else if (option == 'e')
            add_items(&comparison.gate.wanted, optarg);
        else
            *(option == 'm' ? &comparison.as_markdown : &comparison.with_waiting) = true;
    if (argc - optind != 2)
        misuse("give two reports, or two folders of them");
    comparison.old = read_side(&comparison, argv[optind]);
    comparison.new = read_side(&comparison, argv[optind + 1]);
    match_waiting(&comparison);
    warn_of_origins(&comparison);
    warn_of_contents(&comparison);
    compare(&comparison);

    const int status = print_all(&comparison);
    /* The other commands' status for this would say that an event rose. */
    if (fflush(stdout) != 0 || ferror(stdout))
        quit(EXIT_TROUBLE, "cannot write the output: %m");
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .arguments = "[--fail-above [NAME=]PERCENT]... [OPTION]... OLD NEW",
    .summary = "Compare two reports, and fail if an event rose",
    .help =
        "  OLD, NEW              each a file that 'pmudirect report' reads, or a job's folder\n"
        "  --fail-above NAME=PERCENT\n"
        "                        exit with 1 if that event or metric rose by more, in all or in a\n"
        "                        region; with stat's repeats, a change within the noise passes\n"
        "  --fail-above PERCENT  the same for each event that has no limit of its own\n"
        "  -e, --events NAMES    only these events and metrics, separated by commas\n"
        "  --markdown            for a comment on a pull request\n"
        "  --with-waiting        judge a simulated run's waiting in MPI and OpenMP as work\n\n"
        "The exit status is 2 if the reports cannot be read, or cannot be judged.\n",
    .run = run,
};
