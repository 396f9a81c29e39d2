#include "utils/pmudirect/results/merge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "utils/pmudirect/common/text.h"

#define REGIONS_WITH_BARS 64
#define MOST_RUNS 24

struct merge {
    struct result *sum;
    const struct result *file;
    struct merge_options options;
    /* The sum's column for each of the file's events; NULL if another rank has given that count. */
    const struct column *twins[MOST_COLUMNS];
    struct part **calls; /* the sum's, for each of the file's */
};

static void tell_difference(struct merge *merge, const char *subject, const char *first,
                            const char *own)
{
    const char *start = kept("the files differ in %s:", subject);

    if (texts_differ(first, own) && is_first_mention(&merge->sum->notices, start))
        add_notice(merge->sum, "%s %.200s in %s, %.200s in %s", start, first,
                   merge->sum->origin.path, own, merge->file->origin.path);
}

static const char *shown_fact(const struct origin *origin, const struct fact *fact)
{
    const long number = number_of_fact(origin, fact);

    return number >= 0 ? kept("%ld", number) : text_of_fact(origin, fact);
}

static void tell_other_formula(struct merge *merge, const struct column *twin,
                               const struct column *own)
{
    if (own->formula != NULL && twin->formula != own->formula)
        add_notice(merge->sum, "%s is computed as %s, though some files have %s", twin->name,
                   twin->formula->text, own->formula->text);
}

static void merge_origin(struct merge *merge)
{
    const struct origin *own = &merge->file->origin;
    struct origin *first = &merge->sum->origin;

    FOR_EACH_FACT(fact) {
        const long number = number_of_fact(own, fact), first_number = number_of_fact(first, fact);

        if (fact->on_difference == KEEP_FIRST_AND_TELL)
            tell_difference(merge, kept("the %s", fact->label), shown_fact(first, fact),
                            shown_fact(own, fact));
        else if (fact->on_difference != LEAVE_OUT)
            *PLACE_OF_FACT(long, first, fact) = fact->on_difference == TAKE_LARGEST
                                                    ? MAX(number, first_number)
                                                    : MIN(number, first_number);
        else if (texts_differ(text_of_fact(own, fact), text_of_fact(first, fact)) ||
                 number != first_number)
            first->differing |= 1U << (fact - facts);
    }
    tell_difference(merge, "the rank", first->rank >= 0 ? "given" : "unknown",
                    own->rank >= 0 ? "given" : "unknown");
    for (enum part_kind kind = FUNCTION; kind <= INTERVAL; kind += INTERVAL - FUNCTION)
        tell_difference(merge, kind == FUNCTION ? "functions" : "intervals",
                        merge->sum->parts[kind].count > 0 ? "counted" : "none",
                        merge->file->parts[kind].count > 0 ? "counted" : "none");
}

static void merge_columns(struct merge *merge, bool is_host_counted)
{
    FOR_EACH_EVENT(event, merge->file) {
        struct column *twin = add_event_column(merge->sum, *event);

        twin->merging = twin->merging == MERGE_SUM ? event->merging : twin->merging;
        twin->formula = twin->formula == NULL ? event->formula : twin->formula;
        tell_other_formula(merge, twin, event);
        twin->is_of_host |= event->is_of_host;
        twin->is_once_a_host = event->is_once_a_host;
        /* A ratio may divide by zero on one rank. Its terms show whether they were counted. */
        twin->files += event->merging == MERGE_FORMULA ||
                       !isnan(stored_value(&merge->file->whole, event).total);
        merge->twins[event->index] = is_host_counted && event->is_once_a_host ? NULL : twin;
    }
    FOR_EACH_METRIC(metric, merge->file) {
        struct column *twin = add_metric_column(merge->sum, *metric);

        if (twin == NULL)
            add_notice(merge->sum, "only the first %d metrics are given", MOST_COLUMNS);
        else
            tell_other_formula(merge, twin, metric);
        if (twin != NULL)
            twin->stddev = metric->stddev;
    }
}

/* The sum's part for one of the file's. A call's parent comes before it. */
static struct part *twin_of(struct merge *merge, const struct part *part)
{
    if (part->kind == WHOLE)
        return &merge->sum->whole;
    struct part key = {part->kind, part->name, .file = part->file};
    if (part->kind == CALLER)
        key.parent = named_part(
            merge->sum, (struct part){INCLUSIVE, part->parent->name, .file = part->parent->file});
    if (part->kind != CALL)
        return named_part(merge->sum, key);
    key.parent =
        part->parent->kind == CALL ? merge->calls[part->parent->position] : &merge->sum->whole;
    return merge->calls[part->position] = named_part(merge->sum, key);
}

/* Ranks and threads run side by side, so the longest time stands for all. */
static void add_totals(struct merge *merge, struct part *sum, const struct part *part)
{
    FOR_EACH_EVENT(event, merge->file)
        if (merge->twins[event->index] != NULL)
            add_value(merge->sum, sum, merge->twins[event->index], stored_value(part, event));
    sum->seconds = fmax(sum->seconds, part->seconds);
    sum->calls += part->calls;
    sum->threads += part->threads;
    sum->records += part->records;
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

static void add_bar(struct spread *spread, struct range value, const struct member *member)
{
    if (spread->bars == NULL) {
        spread->bars = allocated(calloc(1, sizeof *spread->bars));
        spread->bars->width = 1;
    }
    struct bars *bars = spread->bars;
    for (; member->position / bars->width >= MOST_BARS; bars->width *= 2)
        for (size_t i = 1; i < MOST_BARS; i++) {
            join_bars(&bars->each[i / 2], &bars->each[i]);
            bars->each[i] = (struct bar){0};
        }
    join_bars(&bars->each[member->position / bars->width], &(struct bar){value, *member, *member});
}

/* A sensor's spread is over its readings, which add_value has taken. */
static void add_to_spreads(struct merge *merge, struct part *sum, const struct part *part,
                           const struct member *member)
{
    FOR_EACH_EVENT(event, merge->file) {
        const struct column *twin = merge->twins[event->index];
        const long double value = value_of(merge->file, part, event);

        if (twin == NULL || twin->merging == MERGE_READING || isnan(value))
            continue;
        struct spread *spread = spread_of(place_of(merge->sum, sum, twin));
        if (spread->range.count == 0 || value > spread->range.max)
            spread->max_at = intern(member->label);
        widen(&spread->range, (struct range){value, value, value, 1});
        if (merge->options.keeps_bars && sum->kind <= REGION && sum->position < REGIONS_WITH_BARS)
            add_bar(spread, (struct range){value, value, value, 1}, member);
    }
}

/* The file, or else that thread of it. */
static struct member next_member(struct merge *merge, const struct part *thread)
{
    const struct origin *origin = &merge->file->origin;
    const bool has_rank = origin->rank >= 0;
    struct member member = {.position = merge->sum->members++};
    char label[20] = "", tick[20] = "";

    if (has_rank) {
        snprintf(label, sizeof label, "rank %d%s", (int)origin->rank, thread != NULL ? ", " : "");
        snprintf(tick, sizeof tick, "%d%s", (int)origin->rank, thread != NULL ? ":" : "");
    }
    if (thread != NULL) {
        snprintf(member.label, LABEL_SIZE, "%.15sthread %d%s%.15s", label,
                 (int)thread->id % 10000000, *thread->name != '\0' ? " " : "", thread->name);
        snprintf(member.tick, LABEL_SIZE, "%s%ld", tick, thread->id);
        return member;
    }
    if (has_rank && !merge->options.is_over_threads)
        member.position = (size_t)origin->rank;
    snprintf(member.label, LABEL_SIZE, "%s", has_rank ? label : basename(origin->path));
    snprintf(member.tick, LABEL_SIZE, "%ld", has_rank ? origin->rank : (long)merge->sum->files + 1);
    return member;
}

/* Of a profile, only the functions' own counts are compared between files. */
static bool has_spread(const struct merge *merge, const struct part *part)
{
    if (part->kind == FUNCTION)
        return !merge->options.is_one_file;
    return part->kind != INCLUSIVE && part->kind != CALLER &&
           (part->kind != CALL || merge->file->parts[REGION].count > 0);
}

static size_t count_to_merge(const struct merge *merge, enum part_kind kind)
{
    if (merge->options.omits_callers && (kind == INCLUSIVE || kind == CALLER))
        return 0;
    return kind == WHOLE ? 1 : merge->file->parts[kind].count;
}

static void merge_parts(struct merge *merge)
{
    const struct parts *threads = &merge->file->parts[THREAD];
    const bool is_by_thread = merge->options.is_over_threads && threads->count > 0;
    struct member member = is_by_thread ? (struct member){0} : next_member(merge, NULL);

    for (enum part_kind kind = WHOLE; kind <= WAITING; kind++)
        for (size_t i = 0; i < count_to_merge(merge, kind); i++) {
            const struct part *part =
                kind == WHOLE ? &merge->file->whole : merge->file->parts[kind].each[i];
            struct part *twin = twin_of(merge, part);

            add_totals(merge, twin, part);
            if (!is_by_thread && has_spread(merge, part))
                add_to_spreads(merge, twin, part, &member);
        }
    /* A thread's share of the whole comes before its shares of the regions. */
    FOR_EACH(thread, threads->each, is_by_thread ? threads->count : 0) {
        if ((*thread)->parent->kind == WHOLE)
            member = next_member(merge, *thread);
        add_to_spreads(merge, twin_of(merge, (*thread)->parent), *thread, &member);
        merge->sum->member_kind = "threads";
    }
}

/* The first file sets the intervals. One that runs a little longer stretches the last of them. */
static void extend_intervals(struct merge *merge, double end, size_t earlier_count)
{
    const struct parts *all = &merge->sum->parts[INTERVAL];
    struct part *last = all->count > 0 ? all->each[all->count - 1] : NULL;
    const double more = last != NULL ? end - last->end : end;

    if (last != NULL && more <= 0)
        return;
    if (last == NULL || all->count > earlier_count ||
        last->seconds + more > 1.5 * all->each[0]->seconds) {
        last = append_part(merge->sum, (struct part){.kind = INTERVAL});
        last->seconds = 0;
    }
    last->seconds += more;
    last->end = end;
}

/* What an interval had counted by that time, if it counted evenly. */
static long double counted_by(const struct part *interval, long double total, double time)
{
    if (time >= interval->end || time <= interval->end - interval->seconds)
        return time >= interval->end ? total : 0;
    const long double part = total * (1 - (interval->end - time) / interval->seconds);
    return decimals_of(total) == 0 ? roundl(part) : part;
}

/* Ranks do not tick together, so the counts go to the intervals that this one overlaps. A level is
 * not shared out: each interval takes the one that covers its end. */
static void share_out(struct merge *merge, const struct part *own, struct part *sum, double from)
{
    FOR_EACH_EVENT(event, merge->file) {
        const struct column *twin = merge->twins[event->index];
        struct value value = stored_value(own, event);

        if (twin == NULL || (twin->merging == MERGE_READING && sum->end > own->end))
            continue;
        if (twin->merging != MERGE_READING)
            value.total =
                counted_by(own, value.total, sum->end) - counted_by(own, value.total, from);
        add_value(merge->sum, sum, twin, value);
    }
    sum->records++;
}

static void merge_intervals(struct merge *merge)
{
    const struct parts *all = &merge->sum->parts[INTERVAL], *own = &merge->file->parts[INTERVAL];
    const size_t earlier_count = all->count;
    size_t at = 0;
    double start = 0;

    FOR_EACH(interval, own->each, own->count) {
        extend_intervals(merge, (*interval)->end, earlier_count);
        for (const size_t first = at;; at++) {
            const double from = at > first ? all->each[at - 1]->end : -INFINITY;
            const bool is_last = all->each[at]->end >= (*interval)->end;

            if (is_last || all->each[at]->end > start)
                share_out(merge, *interval, all->each[at], from);
            if (is_last)
                break;
        }
        start = (*interval)->end;
    }
}

void merge_result(struct result *sum, const struct result *file, struct merge_options options,
                  bool is_host_counted)
{
    struct merge merge = {sum, file, .options = options};
    const struct origin *origin = &file->origin;
    /* Ranks often fail alike, and would crowd out the other notices. */
    const bool has_new_status =
        origin->exit_status > (sum->files > 0 ? MAX(sum->origin.exit_status, 0) : 0);

    if (sum->files > 0)
        merge_origin(&merge);
    merge_columns(&merge, is_host_counted);
    merge.calls = allocated(calloc(file->parts[CALL].count + 1, sizeof(struct part *)));
    merge_parts(&merge);
    free(merge.calls);
    merge_intervals(&merge);
    if (origin->rank < 0 && sum->parts[RUN].count < MOST_RUNS)
        add_totals(&merge, named_part(sum, (struct part){RUN, .name = origin->path}), &file->whole);
    FOR_EACH(notice, file->notices.each, file->notices.count)
        add_remark(&sum->notices, *notice);
    FOR_EACH(fault, file->faults.each, file->faults.count)
        add_fault(sum, "%s is incomplete: %s", origin->path, *fault);
    if (has_new_status)
        add_notice(sum, "the program of %s ended with status %ld", origin->path,
                   origin->exit_status);
    sum->files++;
}
