#include <math.h>

#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/results/forms.h"

/* The columns after the first eight are there only with the flags that fill them. */
static bool has_samples(const struct result *result)
{
    return result->is_repeated || result->parts[THREAD].is_wanted ||
           result->parts[INTERVAL].is_wanted;
}

static void write_heading(const struct result *result, FILE *out)
{
    fprintf(out, "kind,name,value,unit,counted,route,note,command%s\n",
            result->files > 0     ? ",stddev,min,max,mean,imbalance,max_at,part,file"
            : has_samples(result) ? ",stddev,time,tid,thread"
                                  : "");
}

/* The kinds of a part's rows differ from the whole's, so that they are not summed with those. */
static void write_row(const struct result *result, const struct part *part, const char *kind,
                      const struct column *column, struct summary summary, FILE *out)
{
    static const char *const prefixes[] = {"",
                                           [REGION] = "region_",
                                           [FUNCTION] = "function_",
                                           [INCLUSIVE] = "inclusive_",
                                           [WAITING] = "waiting_",
                                           [THREAD] = "thread_",
                                           [INTERVAL] = "interval_"};

    fprintf(out, "%s%s", prefixes[part->kind], kind);
    csv_text(column->name, out);
    csv_number(column->is_metric ? 6 : decimals_of(summary.value), summary.value, out);
    csv_text(column->unit, out);
    csv_number(4, summary.counted, out);
    csv_text(result->origin.route, out);
    csv_text(column->note, out);
    csv_text(result->origin.command_line, out);
    if (result->files > 0 || has_samples(result))
        csv_number(6, summary.stddev, out);
    if (result->files > 0) {
        csv_number(decimals_of(summary.min), summary.min, out);
        csv_number(decimals_of(summary.max), summary.max, out);
        csv_number(3, summary.mean, out);
        csv_number(6, summary.imbalance, out);
        csv_text(summary.max_at, out);
        csv_text(part->name, out);
        csv_text(part->file, out);
    } else if (has_samples(result)) {
        csv_number(6, part->end, out);
        csv_number(0, part->kind == THREAD ? (long double)part->id : NAN, out);
        csv_text(part->name, out);
    }
    fputc('\n', out);
}

static void write_part(const struct result *result, const struct part *part, FILE *out)
{
    FOR_EACH_EVENT(event, result)
        if (!event->is_term)
            write_row(result, part, "event", event, summarise(result, part, event), out);
    FOR_EACH_METRIC(metric, result)
        write_row(result, part, "metric", metric, summarise(result, part, metric), out);
}

/* No row is written if it would have neither a value nor a note. */
static void write_fact(const struct result *result, const struct part *part, struct column fact,
                       double value, FILE *out)
{
    struct summary summary = summarise(result, part, NULL);

    summary.value = value >= 0 ? value : NAN;
    summary.stddev = fact.is_metric && result->is_repeated ? result->seconds_stddev : NAN;
    if (fact.name != NULL && (value >= 0 || fact.note != NULL))
        write_row(result, part, "run", &fact, summary, out);
}

static void write_note(const struct result *result, const char *name, const char *note, FILE *out)
{
    write_fact(result, &result->whole, (struct column){name, .note = note}, NAN, out);
}

static void write_interval(const struct result *result, const struct part *interval, FILE *out)
{
    if (interval->position == 0)
        write_heading(result, out);
    write_part(result, interval, out);
}

/* stat's has no column for a function's name, and report's none for an interval's time. */
static void write_csv(const struct result *result, bool has_begun, FILE *out)
{
    const struct origin *origin = &result->origin;
    const struct column elapsed = {"elapsed", "s", .is_metric = true};
    const bool is_merge = result->files > 0;

    if (!has_begun)
        write_heading(result, out);
    FOR_EACH(interval, result->parts[INTERVAL].each,
             has_begun || is_merge ? 0 : result->parts[INTERVAL].count)
        write_part(result, *interval, out);
    write_part(result, &result->whole, out);
    FOR_EACH(thread, result->parts[THREAD].each, result->parts[THREAD].count)
        write_part(result, *thread, out);
    FOR_EACH(waiting, result->parts[WAITING].each, result->parts[WAITING].count)
        write_part(result, *waiting, out);
    write_fact(result, &result->whole, elapsed, result->whole.seconds, out);
    for (enum part_kind kind = REGION; kind <= FUNCTION && is_merge; kind++)
        FOR_EACH(part, result->parts[kind].each, result->parts[kind].count) {
            write_part(result, *part, out);
            write_fact(result, *part, elapsed, (*part)->seconds, out);
        }
    FOR_EACH(function, result->parts[INCLUSIVE].each, is_merge ? result->parts[INCLUSIVE].count : 0)
        write_part(result, *function, out);
    FOR_EACH_FACT(fact)
        write_fact(result, &result->whole,
                   (struct column){fact->name, .note = text_of_fact(origin, fact)},
                   (double)number_of_fact(origin, fact), out);
    write_note(result, "scope", scope_of(origin), out);
    write_note(result, "geometry", model_of(origin), out);
    FOR_EACH(notice, result->notices.each, result->notices.count)
        write_note(result, "notice", *notice, out);
    write_note(result, "incomplete", joined_remarks(&result->faults), out);
}

const struct form csv_form = {write_csv, write_interval};
