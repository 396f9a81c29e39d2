/* One page with no script, which fetches nothing. */
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/results/files.h"
#include "utils/pmudirect/results/html/html.h"
#include "utils/pmudirect/results/report_forms.h"
#include "utils/pmudirect/results/tables.h"

#define MOST_SHOWN 100
/* The overview of regions or functions has the first few that hold this much of some event. */
#define LEAST_SHARE 0.01
#define OVERVIEW_ROWS 10
#define OVERVIEW_EVENTS 4

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\"/>\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
    "<style>\n"
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1c2430;--dim:#5a6573;--rule:#dde2e8;"
    "--blue:#3572b0;--orange:#d2601a}\n"
    "@media(prefers-color-scheme:dark){:root{--paper:#15191f;--ink:#e4e8ee;--dim:#9aa5b3;"
    "--rule:#333b46;--blue:#5b9bdc;--orange:#f08a45}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:1180px;margin:1.5em auto;padding:0 1em;"
    "background:var(--paper);color:var(--ink);overflow-wrap:break-word}\n"
    "h1{font-size:1.4em;margin:.3em 0}h2{font-size:1.15em;margin:1.1em 0 .3em}p{margin:.4em 0}\n"
    "summary{cursor:pointer;padding:.4em 0}\n"
    "table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}\n"
    "td,th{text-align:left;padding:.2em 1.1em .2em 0;vertical-align:top}\n"
    ".rows{overflow-x:auto;margin:.6em 0 1em}.rows tr{border-bottom:1px solid var(--rule)}\n"
    ".rows td,th{white-space:nowrap}.rows "
    "td:last-child{white-space:normal;overflow-wrap:anywhere}\n"
    ".rows td:last-child{min-width:9em}.r{text-align:right}\n"
    ".facts tr{display:inline-block}.facts "
    "td:first-child{padding-right:.4em}.aside{font-size:14px}\n"
    ".facts td+td{overflow-wrap:anywhere}th,.facts td:first-child,.aside{color:var(--dim)}\n"
    ".fault{border-left:4px solid var(--orange);padding-left:.7em}\n"
    ".figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(420px,100%),1fr));"
    "gap:1em 2em}\n"
    "figure{margin:0}figcaption{font-size:14px}svg{display:block;width:100%}"
    ".roofline{display:flex;flex-wrap:wrap;align-items:start;gap:0 2em}"
    ".roofline>*{flex:1 1 480px;min-width:0;max-width:640px}\n"
    "text{font-size:11px;fill:var(--dim)}.middle{text-anchor:middle}.end{text-anchor:end}\n"
    "path{fill:none}.grid{stroke:var(--rule)}.mean{stroke:var(--ink);stroke-dasharray:4 4}\n"
    ".line,.roof{stroke:var(--blue);stroke-width:2;stroke-linejoin:round}\n"
    ".bar{fill:var(--blue)}.highest{fill:var(--orange)}.pale{opacity:.5}"
    "rect{shape-rendering:crispEdges}\n"
    "circle{fill:var(--orange);stroke:var(--paper)}.timed text{fill:var(--paper)}\n"
    ".untimed circle{fill:var(--paper);stroke:var(--orange);stroke-width:2}"
    ".untimed text{fill:var(--ink)}\n"
    "</style>\n";

static void write_remarks(const struct remarks *remarks, const char *class, const char *label,
                          FILE *out)
{
    for (size_t i = 0; i < remarks->count; i++) {
        fprintf(out, "<p class=\"%s\"><b>%s:</b> ", class, label);
        html_text(out, "%s", remarks->each[i]);
        fputs("</p>\n", out);
    }
    if (remarks->dropped > 0)
        fprintf(out, "<p class=\"%s\">and %zu more</p>\n", class, remarks->dropped);
}

static void write_rest(const struct parts *parts, FILE *out)
{
    if (parts->count > MOST_SHOWN)
        fprintf(out, "<p class=\"aside\">--csv and --json have %zu more.</p>\n",
                parts->count - MOST_SHOWN);
}

/* Time on the simulator is not the program's. */
static bool is_in_overview(const struct merge *merge, size_t event)
{
    return merge->events[event].merging == MERGE_SUM &&
           !(merge->events[event].is_clock && merge->origin.is_simulated) &&
           summarise(merge, &merge->whole, event).value > 0;
}

static long double share_of(const struct merge *merge, const struct part *part, size_t event)
{
    return summarise(merge, part, event).value / summarise(merge, &merge->whole, event).value;
}

static bool matters(const struct merge *merge, const struct part *part)
{
    for (size_t i = 0; i < merge->event_count; i++)
        if (is_in_overview(merge, i) && share_of(merge, part, i) >= LEAST_SHARE)
            return true;
    return false;
}

/* Weighted by the part's share, so that 3 misses against 1 do not hide an imbalance of cycles. */
static void add_worst_imbalance(struct table *table, const struct merge *merge,
                                const struct part *part)
{
    struct summary worst = {.max_at = ""};
    const char *name = "";
    long double most = 0;

    for (size_t i = 0; i < merge->event_count; i++) {
        const struct summary summary = summarise(merge, part, i);

        if (is_in_overview(merge, i) && summary.imbalance * share_of(merge, part, i) > most) {
            most = summary.imbalance * share_of(merge, part, i);
            worst = summary;
            name = merge->events[i].name;
        }
    }
    table_add(table, "%.1f%%", 100 * worst.imbalance);
    if (worst.imbalance >= LEAST_SHARE)
        table_add(table, "%s, most at %s", name, worst.max_at);
    else
        table_add(table, "%s", "");
}

static void write_overview(const struct merge *merge, enum part_kind kind, FILE *out)
{
    const struct parts *parts = &merge->parts[kind];
    /* A profile has no counts for each thread. */
    const bool has_spread = (kind == REGION ? merge->members : merge->files) > 1;
    size_t events[OVERVIEW_EVENTS], count = 0, rows = 0;
    char alignment[OVERVIEW_EVENTS + sizeof "lrrl"];
    struct table table = {.alignment = alignment};

    table_add_heading(&table, kind == REGION ? "region,seconds" : "function");
    for (size_t i = 0; i < merge->event_count && count < OVERVIEW_EVENTS; i++)
        if (is_in_overview(merge, i) && !merge->events[i].is_clock) {
            events[count++] = i;
            table_add(&table, "%s", merge->events[i].name);
        }
    snprintf(alignment, sizeof alignment, "l%.*s%s", (int)count + (kind == REGION), "rrrrr",
             has_spread ? "rl" : "");
    table_add_heading(&table, has_spread ? "imbalance,in" : "");
    for (size_t n = 0; n < parts->count && rows < OVERVIEW_ROWS; n++) {
        const struct part *part = parts->each[n];

        if (!matters(merge, part))
            continue;
        char *title = title_of(part);
        table_add(&table, "%s", title);
        free(title);
        if (kind == REGION)
            table_add(&table, "%.4g", part->seconds);
        for (size_t i = 0; i < count; i++) {
            const long double share = share_of(merge, part, events[i]);

            table_add(&table, isnan(share) ? "not counted" : "%.1Lf%%", 100 * share);
        }
        if (has_spread)
            add_worst_imbalance(&table, merge, part);
        rows++;
    }
    if (rows > 0) {
        fprintf(out, "<h2>%s</h2>\n<p class=\"aside\">Shares of the whole, for %zu of %zu.</p>\n",
                kind == REGION ? "Regions" : "Functions", rows, parts->count);
        html_table(table, true, out);
    } else {
        table_empty(&table);
    }
}

static void write_regions(const struct merge *merge, FILE *out)
{
    const struct parts *regions = &merge->parts[REGION];

    for (size_t i = 0; i < MIN(regions->count, MOST_SHOWN); i++) {
        const struct part *region = regions->each[i];

        fputs("<details><summary>Region <b>", out);
        html_text(out, "%s", region->name);
        fprintf(out, "</b>: %.0Lf call%s, %.4g s</summary>\n", region->calls,
                region->calls == 1 ? "" : "s", region->seconds);
        if (merge->members > 1)
            draw_bars(merge, region, out);
        html_table(events_table(merge, region), true, out);
        html_table(metrics_table(merge, region), true, out);
        fputs("</details>\n", out);
    }
    write_rest(regions, out);
}

static void write_all_counts(const struct merge *merge, FILE *out)
{
    fputs("<h2>All counts</h2>\n", out);
    html_table(events_table(merge, &merge->whole), true, out);
    html_table(metrics_table(merge, &merge->whole), true, out);
    write_regions(merge, out);
    if (merge->parts[FUNCTION].count > 0) {
        fputs("<details><summary>By function</summary>\n", out);
        html_table(functions_table(merge, MOST_SHOWN), true, out);
        write_rest(&merge->parts[FUNCTION], out);
        fputs("</details>\n", out);
    }
}

void merge_as_page(const struct merge *merge, struct roofs roofs, FILE *out)
{
    char *command = command_of(&merge->origin);

    fprintf(out, "%s<title>", head);
    html_text(out, "pmudirect: %.100s", command != NULL ? command : merge->origin.path);
    free(command);
    fputs("</title></head><body>\n<h1>pmudirect report</h1>\n", out);
    write_remarks(&merge->faults, "fault", "Incomplete", out);
    html_table(facts_table(merge), false, out);
    write_remarks(&merge->notices, "aside", "Note", out);
    const bool has_roofline = draw_roofline(merge, roofs, out);
    if (merge->members > 1) {
        fprintf(out, "<h2>Imbalance between %s</h2>\n", members_of(merge));
        draw_bars(merge, &merge->whole, out);
        if (merge->members > MOST_BARS)
            fputs("<p class=\"aside\">A bar stands for several: it is solid up to their least, "
                  "and pale up to their most.</p>\n",
                  out);
    }
    write_overview(merge, REGION, out);
    write_overview(merge, FUNCTION, out);
    if (merge->parts[INTERVAL].count > 0) {
        fputs("<h2>Over time</h2>\n", out);
        draw_intervals(merge, out);
    }
    write_all_counts(merge, out);
    if (!has_roofline)
        fputs("<p class=\"aside\">There is no roofline, because nothing here has both "
              "floating-point operations and bytes. <code>stat -g flops</code> counts them.</p>\n",
              out);
    fputs("</body></html>\n", out);
}
