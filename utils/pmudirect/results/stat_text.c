/* stat's report for people. */
#include "utils/pmudirect/results/stat_forms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/common/job.h"
#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/common/text.h"

#define TOP_FUNCTIONS 10
#define MOST_COLUMNS 6

/* The text lasts until the next call. */
static const char *with_decimals(long double value)
{
    static char text[64];

    snprintf(text, sizeof text, value > -1e18 && value < 1e18 ? "%.3Lf" : "%.3Le", value);
    return isfinite(value) ? text : "undefined";
}

static const char *count_as_text(const struct quantity *quantity)
{
    const long double value = value_of(quantity);
    const bool is_small_mean = fabsl(value) < 1000 && value != floorl(value);

    return isfinite(value) && (has_fraction(quantity) || is_small_mean) ? with_decimals(value)
                                                                        : grouped(value);
}

static const char *metric_as_text(const struct counts *counts, const struct metric *metric)
{
    const double value = metric_value(counts, metric);

    return strncmp(metric->unit, "bytes", strlen("bytes")) == 0 ? grouped(value)
                                                                : with_decimals(value);
}

static void add_deviation(struct table *table, const struct spread *spread)
{
    const double deviation = deviation_of(spread);

    if (isfinite(deviation))
        table_add(table, "%.2f%%",
                  deviation > 0 ? 100 * deviation / fabs((double)spread->mean) : 0);
    else
        table_add(table, "%s", "");
}

static void print_events(const struct counts *counts, FILE *out)
{
    const bool is_repeated = counts->runs.runs > 1;
    bool is_multiplexed = false;
    char alignment[8];

    FOR_EACH_QUANTITY(quantity, counts)
        is_multiplexed |= share_of(quantity) < 1;
    snprintf(alignment, sizeof alignment, "lr%sl%sl", is_repeated ? "r" : "",
             is_multiplexed ? "r" : "");
    struct table table = {.alignment = alignment};

    table_add_heading(&table, is_repeated ? "event,mean,stddev,unit" : "event,count,unit");
    table_add_heading(&table, is_multiplexed ? "counted,note" : "note");
    FOR_EACH_QUANTITY(quantity, counts) {
        table_add(&table, "%s", quantity->name);
        table_add(&table, "%s", count_as_text(quantity));
        if (is_repeated)
            add_deviation(&table, &quantity->spread);
        table_add(&table, "%s", quantity->unit);
        if (is_multiplexed)
            table_add(&table, "%.1f%%", 100 * share_of(quantity));
        table_add(&table, "%s", note_of(counts, quantity));
    }
    table_print(&table, out);
    if (is_multiplexed)
        fputs("\nA count under 100% is an estimate, scaled to the whole run.\n", out);
}

static void print_metrics(const struct counts *counts, FILE *out)
{
    const bool is_repeated = counts->runs.runs > 1;
    struct table table = {.alignment = is_repeated ? "lrrl" : "lrl"};

    if (counts->metric_count == 0)
        return;
    fputc('\n', out);
    table_add_heading(&table, is_repeated ? "metric,mean,stddev,unit" : "metric,value,unit");
    FOR_EACH_METRIC(metric, counts) {
        table_add(&table, "%s", metric->name);
        table_add(&table, "%s", metric_as_text(counts, metric));
        if (is_repeated)
            add_deviation(&table, &metric->spread);
        table_add(&table, "%s", metric->unit);
    }
    table_print(&table, out);
}

static void print_threads(const struct counts *counts, FILE *out)
{
    if (counts->threads.count == 0)
        return;
    const size_t columns = 2 + counts->quantity_count + counts->metric_count;
    char *alignment = memset(allocated(calloc(columns + 1, 1)), 'r', columns);
    struct table table = {.alignment = alignment};

    alignment[1] = 'l';
    table_add_heading(&table, "tid,thread");
    FOR_EACH_QUANTITY(quantity, counts)
        table_add(&table, "%s", quantity->name);
    FOR_EACH_METRIC(metric, counts)
        table_add(&table, "%s", metric->name);
    FOR_EACH_SAMPLE(thread, counts->threads) {
        const struct counts *part = counts_of_sample(counts, thread);

        table_add(&table, "%d", thread->tid);
        table_add(&table, "%s", thread->name);
        FOR_EACH_QUANTITY(quantity, part)
            table_add(&table, "%s", count_as_text(quantity));
        FOR_EACH_METRIC(metric, part)
            table_add(&table, "%s", metric_as_text(part, metric));
    }
    fputc('\n', out);
    table_print(&table, out);
    free(alignment);
}

/* The widths are fixed, since later rows are not known yet. */
static void print_interval_row(double time, const char *value, const char *name, FILE *out)
{
    char *safe = printable(name);

    fprintf(out, "%12.3f  %19s  %s\n", time, value, safe);
    free(safe);
}

static void print_interval(const struct counts *counts, const struct sample *interval, FILE *out)
{
    const struct counts *part = counts_of_sample(counts, interval);

    if (interval == counts->intervals.all)
        fprintf(out, "\n%12s  %19s  %s\n", "time", "value", "event or metric");
    FOR_EACH_QUANTITY(quantity, part)
        print_interval_row(interval->time, count_as_text(quantity), quantity->name, out);
    FOR_EACH_METRIC(metric, part)
        print_interval_row(interval->time, metric_as_text(part, metric), metric->name, out);
}

void last_interval_as_text(const struct report *report, FILE *out)
{
    print_interval(report->counts, last_interval(report), out);
}

static void print_origin(const struct report *report, FILE *out)
{
    const struct job *job = this_job();
    char *command = shell_line(report->command), *scope = describe_scope(report->plan);
    char *host = printable(job->host);

    if (report->command[0] != NULL)
        fprintf(out, "\ncommand: %s", command);
    if (scope != NULL)
        fprintf(out, "\ncounted: %s", scope);
    fprintf(out, "\nhost:    %s", host);
    if (job->rank >= 0)
        fprintf(out, ", rank %ld", job->rank);
    if (job->ranks >= 0)
        fprintf(out, " of %ld", job->ranks);
    free(host);
    free(scope);
    free(command);
}

static void print_functions(const struct report *report, FILE *out)
{
    const struct counts *part = nth_function(report, 0);
    const struct quantity *columns[MOST_COLUMNS];
    char alignment[MOST_COLUMNS + 2] = "";
    struct table table = {.alignment = alignment};
    unsigned count = 0;

    if (part == NULL)
        return;
    FOR_EACH_QUANTITY(quantity, part) {
        if (share_of(quantity) == 0 || count == MOST_COLUMNS)
            continue;
        table_add(&table, "%s", quantity->name);
        alignment[count] = 'r';
        columns[count++] = quantity;
    }
    alignment[count] = 'l';
    table_add(&table, "function");
    for (size_t n = 0; n < TOP_FUNCTIONS && nth_function(report, n) != NULL; n++) {
        const struct function *function = report->profile->functions[n];

        for (unsigned i = 0; i < count; i++)
            table_add(&table, "%s", count_as_text(columns[i]));
        table_add(&table, "%.80s%s (%s)", function->name, strlen(function->name) > 80 ? "..." : "",
                  basename(file_of(function)));
    }
    fputc('\n', out);
    table_print(&table, out);
}

void report_as_text(const struct report *report, FILE *out)
{
    const struct counts *counts = report->counts;
    char *line;

    if (!report->has_shown_intervals)
        FOR_EACH_SAMPLE(interval, counts->intervals)
            print_interval(counts, interval, out);
    print_origin(report, out);
    fprintf(out, "\nroute:   %s%s\nelapsed: %.3f s", counts->route,
            !counts->target.is_this_machine        ? " (" SIMULATED_NOTICE ")"
            : strcmp(counts->route, "direct") == 0 ? " (all that ran on the pinned CPU)"
                                                   : "",
            counts->seconds);
    if (counts->runs.runs > 1)
        fprintf(out, ", the mean of %u runs, with a stddev of %.3f s", counts->runs.runs,
                deviation_of(&counts->runs));
    fputc('\n', out);
    if (counts->geometry != NULL) {
        line = geometry_as_text(counts->geometry);
        fprintf(out, "model:   %s\n", line);
        free(line);
    }
    fputc('\n', out);
    print_events(counts, out);
    print_metrics(counts, out);
    print_threads(counts, out);
    print_functions(report, out);
    for (size_t i = 0; i < counts->notice_count; i++)
        fprintf(out, "%sNote: %s\n", i == 0 ? "\n" : "", counts->notices[i]);
    if (report->outcome.shortfall != NULL) {
        line = printable(report->outcome.shortfall);
        print_in_colour(out, RED, "\nIncomplete: ");
        fprintf(out, "%s\n", line);
        free(line);
    }
}
