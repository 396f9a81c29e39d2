/* stat's report for programs, and what all its forms say alike. */
#include "utils/pmudirect/results/stat_forms.h"

#include <math.h>
#include <stdlib.h>

#include "utils/pmudirect/common/job.h"
#include "utils/pmudirect/common/json.h"
#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/common/text.h"

const char *note_of(const struct counts *counts, const struct quantity *quantity)
{
    const struct pmud_event *event = &term_of(quantity, 0)->event;

    if (term_of(quantity, 0)->outside != NULL)
        return term_of(quantity, 0)->outside->note;
    if (counts->target.is_this_machine || quantity->note[0] != '\0')
        return quantity->note;
    if (event->kind == PMUD_SOFTWARE)
        return "real, and includes the simulator's own";
    return event->selector < PMUD_SIM_CYCLES ? "simulated" : "simulated, modelled";
}

bool has_fraction(const struct quantity *quantity)
{
    const struct outside *outside = term_of(quantity, 0)->outside;

    return outside != NULL && outside->has_fraction;
}

static bool is_whole_number(const struct quantity *quantity)
{
    return !has_fraction(quantity) &&
           (quantity->spread.runs < 2 || value_of(quantity) == floorl(value_of(quantity)));
}

const struct sample *last_interval(const struct report *report)
{
    return &report->counts->intervals.all[report->counts->intervals.count - 1];
}

char *describe_scope(const struct plan *plan)
{
    if (plan->cpus != NULL)
        return formatted("all that ran on CPUs %s", plan->cpus);
    char *text = NULL;

    for (size_t i = 0; i < plan->processes.count; i++) {
        char *longer = formatted("%s%s %d", i > 0 ? text : "process", i > 0 ? "," : "",
                                 plan->processes.all[i]);

        free(text);
        text = longer;
    }
    return text;
}

const struct counts *nth_function(const struct report *report, size_t n)
{
    static struct counts part;

    if (report->profile == NULL || n >= report->profile->count)
        return NULL;
    counts_of_function(&part, report->counts, report->profile->functions[n]);
    return &part;
}

struct csv_row {
    const char *kind, *name;
    long double value;
    int decimals;
    const char *unit;
    double share;
    const char *note;
    const struct spread *spread; /* or NULL */
    const struct sample *sample; /* or NULL */
};

/* The columns after the first eight are there only with the flags that fill them. */
static bool has_more_columns(const struct plan *plan)
{
    return plan->repeats > 1 || plan->interval > 0 || plan->per_thread;
}

static struct table csv_table(const struct report *report, bool with_heading)
{
    const bool is_wide = has_more_columns(report->plan);
    struct table table = {.alignment = is_wide ? "llllllllllll" : "llllllll"};

    if (with_heading)
        table_add_heading(&table, "kind,name,value,unit,counted,route,note,command");
    if (with_heading && is_wide)
        table_add_heading(&table, "stddev,time,tid,thread");
    return table;
}

static void add_csv_row(struct table *table, const struct report *report, struct csv_row row)
{
    const struct sample *sample = row.sample;
    char *line = shell_line(report->command);

    table_add(table, "%s%s",
              sample == NULL     ? ""
              : sample->tid != 0 ? "thread_"
                                 : "interval_",
              row.kind);
    table_add(table, "%s", row.name);
    table_add_number(table, row.decimals, row.value);
    table_add(table, "%s", row.unit);
    table_add_number(table, 4, row.share);
    table_add(table, "%s", report->counts->route);
    table_add(table, "%s", row.note);
    table_add(table, "%s", line);
    free(line);
    if (!has_more_columns(report->plan))
        return;
    table_add_number(table, 6, row.spread != NULL ? deviation_of(row.spread) : NAN);
    table_add_number(table, 6, sample != NULL && sample->tid == 0 ? sample->time : NAN);
    table_add_number(table, 0, sample != NULL && sample->tid != 0 ? (long double)sample->tid : NAN);
    table_add(table, "%s", sample != NULL ? sample->name : "");
}

/* The totals if the sample is NULL. */
static void add_csv_counts(struct table *table, const struct report *report,
                           const struct sample *sample)
{
    const struct counts *counts =
        sample != NULL ? counts_of_sample(report->counts, sample) : report->counts;

    FOR_EACH_QUANTITY(quantity, counts)
        add_csv_row(table, report,
                    (struct csv_row){"event", quantity->name, value_of(quantity),
                                     is_whole_number(quantity) ? 0 : 6, quantity->unit,
                                     share_of(quantity), note_of(counts, quantity),
                                     &quantity->spread, sample});
    FOR_EACH_METRIC(metric, counts)
        add_csv_row(table, report,
                    (struct csv_row){"metric", metric->name, metric_value(counts, metric), 6,
                                     metric->unit, NAN, "", &metric->spread, sample});
}

/* No row is added if it would have neither a value nor a note. */
static void add_csv_fact(struct table *table, const struct report *report, const char *name,
                         long value, const char *note)
{
    if (value >= 0 || note != NULL)
        add_csv_row(table, report,
                    (struct csv_row){"run", name, value >= 0 ? (long double)value : NAN, .unit = "",
                                     .share = NAN, .note = note != NULL ? note : ""});
}

void last_interval_as_csv(const struct report *report, FILE *out)
{
    struct table table = csv_table(report, report->counts->intervals.count == 1);

    add_csv_counts(&table, report, last_interval(report));
    table_print_csv(&table, out);
}

void report_as_csv(const struct report *report, FILE *out)
{
    const struct counts *counts = report->counts;
    const struct job *job = this_job();
    const bool has_begun = report->has_shown_intervals && counts->intervals.count > 0;
    struct table table = csv_table(report, !has_begun);
    char *geometry = counts->geometry != NULL ? geometry_as_text(counts->geometry) : NULL;
    char *scope = describe_scope(report->plan);

    if (!has_begun)
        FOR_EACH_SAMPLE(interval, counts->intervals)
            add_csv_counts(&table, report, interval);
    add_csv_counts(&table, report, NULL);
    FOR_EACH_SAMPLE(thread, counts->threads)
        add_csv_counts(&table, report, thread);
    add_csv_row(&table, report,
                (struct csv_row){"run", "elapsed", counts->seconds, 6, "s", NAN, "",
                                 .spread = &counts->runs});
    add_csv_fact(&table, report, "host", -1, job->host);
    add_csv_fact(&table, report, "rank", job->rank, NULL);
    add_csv_fact(&table, report, "ranks", job->ranks, NULL);
    add_csv_fact(&table, report, "repeats", counts->runs.runs > 0 ? (long)counts->runs.runs : -1,
                 NULL);
    add_csv_fact(&table, report, "scope", -1, scope);
    add_csv_fact(&table, report, "geometry", -1, geometry);
    for (size_t i = 0; i < counts->notice_count; i++)
        add_csv_fact(&table, report, "notice", -1, counts->notices[i]);
    add_csv_fact(&table, report, "incomplete", -1, report->outcome.shortfall);
    table_print_csv(&table, out);
    free(scope);
    free(geometry);
}

static void json_event(json_object *event, const struct report *report, const struct counts *counts,
                       const struct quantity *quantity)
{
    const bool is_of_host = term_of(quantity, 0)->outside != NULL || report->plan->cpus != NULL;

    json_real(event, "stddev", deviation_of(&quantity->spread));
    json_text(event, "unit", quantity->unit);
    json_real(event, "counted", share_of(quantity));
    json_text(event, "scope", is_of_host ? "host" : "command");
    json_text(event, "merge", merging_names[merging_of(quantity)]);
    if (quantity->over_terms != NULL)
        json_text(event, "formula", quantity->over_terms);
    json_text(event, "note", note_of(counts, quantity));
}

/* With no report, only the name and the value of each that was counted, as a function has them. */
static void json_events(json_object *parent, const struct report *report,
                        const struct counts *counts)
{
    json_object *list = json_add_array(parent, "events");

    for (unsigned i = 0; i < counts->quantity_count + counts->hidden_count; i++) {
        const struct quantity *quantity = &counts->quantities[i];

        if (i == counts->quantity_count)
            list = json_add_array(parent, "terms");
        if (report == NULL && share_of(quantity) == 0)
            continue;
        json_object *event = json_add_object(list, NULL);
        json_text(event, "name", quantity->name);
        json_decimal(event, "value", is_whole_number(quantity) ? 0 : 6, value_of(quantity));
        if (report != NULL)
            json_event(event, report, counts, quantity);
    }
}

static void json_metrics(json_object *parent, const struct counts *counts)
{
    json_object *metrics = json_add_array(parent, "metrics");
    FOR_EACH_METRIC(metric, counts) {
        json_object *object = json_add_object(metrics, NULL);
        json_text(object, "name", metric->name);
        json_text(object, "group", metric->group);
        json_real(object, "value", metric_value(counts, metric));
        json_real(object, "stddev", deviation_of(&metric->spread));
        json_text(object, "unit", metric->unit);
        json_text(object, "formula", metric->formula);
    }
}

static void json_function(json_object *function, const void *context, size_t n)
{
    const struct report *report = context;
    const struct counts *part = nth_function(report, n);

    json_text(function, "name", report->profile->functions[n]->name);
    json_text(function, "file", file_of(report->profile->functions[n]));
    json_events(function, NULL, part);
    json_metrics(function, part);
}

static void json_sample(json_object *object, const struct report *report,
                        const struct sample *sample)
{
    const struct counts *part = counts_of_sample(report->counts, sample);

    if (sample->tid != 0) {
        json_integer(object, "tid", sample->tid);
        json_string(object, "name", sample->name);
    } else {
        json_real(object, "time", sample->time);
    }
    json_events(object, report, part);
    json_metrics(object, part);
}

static void json_thread(json_object *object, const void *report, size_t n)
{
    json_sample(object, report, &((const struct report *)report)->counts->threads.all[n]);
}

static void json_interval(json_object *object, const void *report, size_t n)
{
    json_sample(object, report, &((const struct report *)report)->counts->intervals.all[n]);
}

void report_as_json(const struct report *report, FILE *out)
{
    const struct job *job = this_job();
    json_object *top = json_new_report();

    json_object *command = json_add_array(top, "command");
    for (char *const *word = report->command; *word != NULL; word++)
        json_string(command, NULL, *word);
    if (report->plan->processes.count > 0) {
        json_object *pids = json_add_array(top, "pids");
        for (size_t i = 0; i < report->plan->processes.count; i++)
            json_integer(pids, NULL, report->plan->processes.all[i]);
    }
    if (report->plan->cpus != NULL)
        json_text(top, "cpus", report->plan->cpus);
    json_integer(top, "exit_status", report->outcome.exit_status);
    json_text(top, "host", job->host);
    json_integer(top, "rank", job->rank >= 0 ? (long double)job->rank : NAN);
    json_integer(top, "ranks", job->ranks >= 0 ? (long double)job->ranks : NAN);
    json_integer(top, "repeats", report->counts->runs.runs > 1 ? report->counts->runs.runs : 1);
    json_text(top, "route", report->counts->route);
    json_flag(top, "simulated", !report->counts->target.is_this_machine);
    if (report->counts->geometry != NULL)
        geometry_as_json(top, "geometry", report->counts->geometry);
    json_real(top, "elapsed_seconds", report->counts->seconds);
    json_text(top, "incomplete", report->outcome.shortfall);
    json_object *notices = json_add_array(top, "notices");
    for (size_t i = 0; i < report->counts->notice_count; i++)
        json_text(notices, NULL, report->counts->notices[i]);
    json_events(top, report, report->counts);
    json_metrics(top, report->counts);
    json_begin_report(top, out);
    if (report->plan->per_thread)
        json_print_list("threads", report->counts->threads.count, json_thread, report, out);
    if (report->plan->interval > 0)
        json_print_list("intervals", report->counts->intervals.count, json_interval, report, out);
    if (report->profile != NULL)
        json_print_list("functions", report->profile->count, json_function, report, out);
    json_end_report(out);
}
