#include "utils/pmudirect/results/merge.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/named_formula.h"

#define REGIONS_WITH_BARS 64

static char *copy_of(const char *text)
{
    return allocated(strdup(text != NULL ? text : ""));
}

/* False if there is no room for it. */
static bool remark(struct remarks *remarks, const char *text)
{
    for (size_t i = 0; i < remarks->count; i++)
        if (strcmp(remarks->each[i], text) == 0)
            return true;
    if (remarks->count == MOST_REMARKS) {
        remarks->dropped++;
        return false;
    }
    remarks->each[remarks->count++] = copy_of(text);
    return true;
}

void merge_notice(struct merge *merge, char *text)
{
    remark(&merge->notices, text);
    free(text);
}

void merge_fault(struct merge *merge, char *text)
{
    if (!remark(&merge->faults, text) || merge->tells_faults)
        complain("%s", text);
    free(text);
}

int find_event(const struct merge *merge, const char *name)
{
    for (size_t i = 0; i < merge->event_count; i++)
        if (strcasecmp(merge->events[i].name, name) == 0)
            return (int)i;
    return -1;
}

int merge_event(struct merge *merge, const char *name, const char *unit, const char *note)
{
    const int known = find_event(merge, name);

    if (known >= 0 || merge->event_count == LENGTH(merge->events))
        return known;
    merge->events[merge->event_count] =
        (struct merged_event){copy_of(name), copy_of(unit), copy_of(note), .counted = 1};
    return (int)merge->event_count++;
}

const struct merged_metric *find_metric(const struct merge *merge, const char *name)
{
    for (size_t i = 0; i < merge->metric_count; i++)
        if (strcmp(merge->metrics[i].name, name) == 0)
            return &merge->metrics[i];
    return NULL;
}

void merge_metric(struct merge *merge, const struct merged_metric *metric)
{
    const struct merged_metric *known = find_metric(merge, metric->name);

    if (known != NULL && strcmp(known->formula, metric->formula) != 0)
        merge_notice(merge, formatted("%s is computed as %s, though some files have %s",
                                      known->name, known->formula, metric->formula));
    else if (known == NULL && merge->metric_count == MOST_METRICS)
        merge_notice(merge, formatted("only the first %d metrics are given", MOST_METRICS));
    else if (known == NULL)
        merge->metrics[merge->metric_count++] =
            (struct merged_metric){copy_of(metric->name), copy_of(metric->group),
                                   copy_of(metric->unit), copy_of(metric->formula), metric->stddev};
}

static int compare_names(const void *first, const void *second)
{
    const struct part *a = first, *b = second;
    const int order = a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);

    return order != 0 ? order : strcmp(a->file, b->file);
}

struct part *find_part(const struct merge *merge, enum part_kind kind, const char *name,
                       const char *file)
{
    const struct part key = {kind, (char *)name, .file = (char *)(file != NULL ? file : "")};
    struct part **found = tfind(&key, &merge->parts_by_name, compare_names);

    return found != NULL ? *found : NULL;
}

static struct part *append_part(struct merge *merge, enum part_kind kind, const char *name,
                                const char *file)
{
    struct parts *parts = &merge->parts[kind];
    struct part *part = allocated(malloc(sizeof *part));

    *part = (struct part){kind, copy_of(name), copy_of(file), .seconds = NAN, .end = NAN};
    part->first_file = merge->files;
    part->has_bars = kind == REGION && parts->count < REGIONS_WITH_BARS;
    /* The room doubles at each power of two. */
    if ((parts->count & (parts->count - 1)) == 0)
        parts->each =
            allocated(reallocarray(parts->each, 2 * parts->count + 1, sizeof(struct part *)));
    parts->each[parts->count++] = part;
    return part;
}

struct part *merge_part(struct merge *merge, enum part_kind kind, const char *name,
                        const char *file)
{
    struct part *part = find_part(merge, kind, name, file);

    if (part == NULL) {
        part = append_part(merge, kind, name, file);
        allocated(tsearch(part, &merge->parts_by_name, compare_names));
    }
    return part;
}

static struct sum *sum_of(struct merge *merge, struct part *part, int event)
{
    if ((size_t)event >= part->sum_count) {
        const size_t more = merge->event_count - part->sum_count;

        part->sums = allocated(reallocarray(part->sums, merge->event_count, sizeof *part->sums));
        memset(part->sums + part->sum_count, 0, more * sizeof *part->sums);
        part->sum_count += more;
        merge->sum_count += more;
    }
    return &part->sums[event];
}

static void widen(struct range *range, struct range more)
{
    if (range->count == 0 || more.min < range->min)
        range->min = more.min;
    if (range->count == 0 || more.max > range->max)
        range->max = more.max;
    range->sum += more.sum;
    range->count += more.count;
}

static struct range range_of(long double value)
{
    return (struct range){value, value, value, 1};
}

static bool is_reading(const struct merge *merge, size_t event)
{
    return merge->events[event].merging == MERGE_READING;
}

static void add_to_part(struct merge *merge, struct part *part, int event, long double value,
                        double stddev)
{
    struct sum *sum = sum_of(merge, part, event);

    sum->total += value;
    sum->variance += stddev * stddev;
    sum->has_total = true;
    if (is_reading(merge, (size_t)event))
        widen(&sum->range, range_of(value));
}

static bool is_repeat(const struct merge *merge, int event)
{
    return merge->is_host_counted && merge->events[event].is_once_a_host;
}

void add_total(struct merge *merge, struct part *part, int event, long double value, double stddev)
{
    struct merged_event *about = &merge->events[event];

    if (isnan(value))
        return;
    if (!is_repeat(merge, event))
        add_to_part(merge, part, event, value, stddev);
    if (part->kind != WHOLE)
        return;
    if (merge->run != NULL)
        add_to_part(merge, merge->run, event, value, stddev);
    about->files += about->files == 0 || about->last_file != merge->files;
    about->last_file = merge->files;
}

void add_share(struct merge *merge, struct part *part, int event, long double value)
{
    if (isnan(value) || is_reading(merge, (size_t)event) || is_repeat(merge, event))
        return;
    struct sum *sum = sum_of(merge, part, event);
    sum->share = sum->has_share ? sum->share + value : value;
    sum->has_share = true;
    if (!part->has_share) {
        part->has_share = true;
        part->next_with_share = merge->with_share;
        merge->with_share = part;
    }
}

/* Ranks and threads run side by side, so the longest stands for all. */
void add_seconds(struct merge *merge, struct part *part, double seconds)
{
    part->seconds = fmax(part->seconds, seconds);
    if (part->kind == WHOLE && merge->run != NULL)
        merge->run->seconds = fmax(merge->run->seconds, seconds);
}

static void join_bars(struct bar *bar, const struct bar *more)
{
    if (more->range.count == 0)
        return;
    if (bar->range.count == 0 || more->first.position < bar->first.position)
        bar->first = more->first;
    if (bar->range.count == 0 || more->last.position > bar->last.position)
        bar->last = more->last;
    widen(&bar->range, more->range);
}

static void add_bar(struct sum *sum, const struct member *member)
{
    if (sum->bars == NULL) {
        sum->bars = allocated(calloc(1, sizeof *sum->bars));
        sum->bars->width = 1;
    }
    struct bars *bars = sum->bars;
    for (; member->position / bars->width >= MOST_BARS; bars->width *= 2)
        for (size_t i = 1; i < MOST_BARS; i++) {
            join_bars(&bars->each[i / 2], &bars->each[i]);
            bars->each[i] = (struct bar){0};
        }
    join_bars(&bars->each[member->position / bars->width],
              &(struct bar){range_of(sum->share), *member, *member});
}

struct scope {
    const struct merge *merge;
    const struct part *part;
    bool is_of_member; /* the present one's shares, not the totals */
};

static bool is_in_all_files(const struct scope *scope, int event)
{
    return event >= 0 &&
           (scope->merge->events[event].files >= scope->merge->files || scope->part->kind == RUN);
}

static bool look_up_term(const char *name, void *context, double *value)
{
    const struct scope *scope = context;
    const int event = find_event(scope->merge, name);

    if (!is_in_all_files(scope, event) || (size_t)event >= scope->part->sum_count)
        return false;
    const struct sum *sum = &scope->part->sums[event];
    *value = (double)(scope->is_of_member ? sum->share : sum->total);
    return scope->is_of_member ? sum->has_share : sum->has_total;
}

/* PAPI drops the fraction, and so do we. */
static double value_from_terms(struct scope scope, size_t event)
{
    double value;

    metric_evaluate(scope.merge->events[event].formula, look_up_term, &scope, &value);
    return trunc(value);
}

/* One file may have several functions of one name, whose ratios do not add up. */
static void share_from_terms(const struct merge *merge, struct part *function)
{
    for (size_t i = 0; i < function->sum_count; i++)
        if (function->sums[i].has_share && merge->events[i].merging == MERGE_FORMULA) {
            function->sums[i].share = value_from_terms((struct scope){merge, function, true}, i);
            function->sums[i].has_share = !isnan(function->sums[i].share);
        }
}

void end_member(struct merge *merge, const struct member *member)
{
    for (struct part *part = merge->with_share; part != NULL; part = part->next_with_share) {
        if (part->kind == FUNCTION)
            share_from_terms(merge, part);
        for (struct sum *sum = part->sums; sum < part->sums + part->sum_count; sum++) {
            if (!sum->has_share)
                continue;
            if (sum->range.count == 0 || sum->share > sum->range.max)
                memcpy(sum->max_at, member->label, LABEL_SIZE);
            widen(&sum->range, range_of(sum->share));
            if (merge->keeps_bars && (part->kind == WHOLE || part->has_bars))
                add_bar(sum, member);
            sum->has_share = false;
        }
        part->has_share = false;
    }
    merge->with_share = NULL;
    merge->members++;
}

int decimals_of(long double value)
{
    return value == floorl(value) ? 0 : 6;
}

/* The first file sets the intervals. One that runs a little longer stretches the last of them. */
static void extend_intervals(struct merge *merge, double end)
{
    const struct parts *all = &merge->parts[INTERVAL];
    struct part *last = all->count > 0 ? all->each[all->count - 1] : NULL;
    const double more = last != NULL ? end - last->end : end;

    if (last != NULL && more <= 0)
        return;
    if (last == NULL || last->first_file == merge->files ||
        last->seconds + more > 1.5 * all->each[0]->seconds) {
        last = append_part(merge, INTERVAL, NULL, NULL);
        last->seconds = 0;
    }
    last->seconds += more;
    last->end = end;
}

/* Ranks do not tick together, so the counts go to the intervals that this one overlaps. */
void add_interval(struct merge *merge, double start, double end, const long double *values)
{
    const struct parts *all = &merge->parts[INTERVAL];
    long double given[LENGTH(merge->events)] = {0};

    extend_intervals(merge, end);
    for (;; merge->interval_cursor++) {
        struct part *part = all->each[merge->interval_cursor];
        const bool is_last = part->end >= end;

        if (!is_last && part->end <= start)
            continue;
        for (size_t i = 0; i < merge->event_count; i++) {
            long double due = is_last ? values[i] : values[i] * (part->end - start) / (end - start);

            if (decimals_of(values[i]) == 0)
                due = roundl(due);

            /* A level is not shared out: each interval takes the one that covers its end. */
            if (!is_reading(merge, i))
                add_total(merge, part, (int)i, due - given[i], NAN);
            else if (part->end <= end)
                add_total(merge, part, (int)i, values[i], NAN);
            given[i] = due;
        }
        if (is_last)
            return;
    }
}

struct summary summarise(const struct merge *merge, const struct part *part, size_t event)
{
    struct summary summary = {NAN, NAN, NAN, NAN, NAN, NAN, ""};

    if (event >= part->sum_count || !part->sums[event].has_total)
        return summary;
    const struct sum *sum = &part->sums[event];
    const bool is_level = is_reading(merge, event);
    struct range range = sum->range;

    summary.value = is_level ? range.sum / range.count : sum->total;
    summary.stddev = sqrt(sum->variance);
    if (merge->events[event].merging == MERGE_FORMULA &&
        (merge->files > 1 || part->kind == FUNCTION)) {
        summary.value = value_from_terms((struct scope){merge, part, false}, event);
        summary.stddev = NAN;
    }
    if (range.count == 0)
        return summary;
    /* A member that never entered a region or a function counted nothing there. */
    const size_t all = event < merge->whole.sum_count ? merge->whole.sums[event].range.count : 0;
    if (merge->events[event].merging == MERGE_SUM && all > range.count)
        widen(&range, (struct range){.count = all - range.count});
    summary.min = range.min;
    summary.max = range.max;
    summary.mean = range.sum / range.count;
    if (!is_level && range.min >= 0)
        summary.imbalance = range.max > range.min ? (double)(range.max / summary.mean - 1) : 0;
    if (range.max > range.min)
        summary.max_at = sum->max_at;
    return summary;
}

static bool look_up(const char *name, void *context, double *value)
{
    const struct scope *scope = context;
    const struct merge *merge = scope->merge;

    *value = NAN;
    if (strcmp(name, DURATION_NAME) == 0) {
        *value = scope->part->seconds;
        return !merge->origin.is_simulated;
    }
    const int event = find_event(merge, name);
    if (is_in_all_files(scope, event))
        *value = (double)summarise(merge, scope->part, (size_t)event).value;
    return event >= 0;
}

double formula_value(const struct merge *merge, const struct part *part, const char *formula)
{
    double value;

    metric_evaluate(formula, look_up, &(struct scope){merge, part, false}, &value);
    return value;
}

bool has_events_of(const struct merge *merge, const char *formula)
{
    double value;

    return metric_evaluate(formula, look_up, &(struct scope){merge, &merge->whole, false},
                           &value) == PMUD_OK;
}

static double weight_of(const struct merge *merge, const struct part *part)
{
    double shares = 0;

    for (size_t i = 0; i < part->sum_count && i < merge->whole.sum_count; i++)
        if (merge->events[i].merging == MERGE_SUM && merge->whole.sums[i].total > 0)
            shares += (double)(part->sums[i].total / merge->whole.sums[i].total);
    return part->seconds > 0 ? part->seconds : shares;
}

static int compare_weights(const void *first, const void *second)
{
    const struct part *a = *(struct part *const *)first, *b = *(struct part *const *)second;

    return a->weight != b->weight ? a->weight < b->weight ? 1 : -1 : compare_names(a, b);
}

void sort_parts(struct merge *merge)
{
    for (struct parts *parts = merge->parts + REGION; parts <= merge->parts + FUNCTION; parts++) {
        for (size_t i = 0; i < parts->count; i++)
            parts->each[i]->weight = weight_of(merge, parts->each[i]);
        if (parts->count > 0)
            qsort(parts->each, parts->count, sizeof(struct part *), compare_weights);
    }
}

static void empty_part(struct part *part)
{
    for (size_t i = 0; i < part->sum_count; i++)
        free(part->sums[i].bars);
    free(part->sums);
    free(part->name);
    free(part->file);
}

static void keep(void *part)
{
    (void)part;
}

static void free_each(char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(texts[i]);
}

void merge_free(struct merge *merge)
{
    const struct origin *origin = &merge->origin;

    tdestroy(merge->parts_by_name, keep);
    empty_part(&merge->whole);
    for (struct parts *parts = merge->parts; parts < merge->parts + PART_KINDS; parts++) {
        for (size_t i = 0; i < parts->count; i++) {
            empty_part(parts->each[i]);
            free(parts->each[i]);
        }
        free(parts->each);
    }
    for (struct merged_event *e = merge->events; e < merge->events + merge->event_count; e++)
        free_each((char *[]){e->name, e->unit, e->note, e->formula}, 4);
    for (struct merged_metric *m = merge->metrics; m < merge->metrics + merge->metric_count; m++)
        free_each((char *[]){m->name, m->group, m->unit, m->formula}, 4);
    free_each(merge->notices.each, merge->notices.count);
    free_each(merge->faults.each, merge->faults.count);
    for (char **word = origin->command; word != NULL && *word != NULL; word++)
        free(*word);
    free(origin->command);
    free_each((char *[]){origin->path, origin->route, origin->host, origin->cpu,
                         (char *)origin->geometry.machine},
              5);
}
