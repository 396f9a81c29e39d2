/* One page with no script, which fetches nothing. */
#include <math.h>
#include <sys/param.h>

#include "utils/pmudirect/results/forms.h"
#include "utils/pmudirect/results/html/html.h"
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
    ".rows td,th{white-space:pre}.rows td:not(.r){white-space:pre-wrap}.rows "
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
    ".flame svg{width:auto}.flame text{font-size:12px;fill:#1c2430;pointer-events:none}.flame "
    "svg:hover rect{opacity:.7}\n"
    ".f0{fill:#f6b26b}.f1{fill:#f4a08a}.f2{fill:#f9d27a}.f3{fill:#ee9b5c}.f4{fill:#f3c3a0}\n"
    "</style>\n";

static void write_remarks(const struct remarks *remarks, const char *class, const char *label,
                          FILE *out)
{
    FOR_EACH(remark, remarks->each, MIN(remarks->count, SHOWN_REMARKS))
        fprintf(out, "<p class=\"%s\"><b>%s:</b> %s</p>\n", class, label, escaped(*remark));
    if (remarks->count > SHOWN_REMARKS)
        fprintf(out, "<p class=\"%s\">and %zu more</p>\n", class, remarks->count - SHOWN_REMARKS);
}

static void write_rest(const struct parts *parts, FILE *out)
{
    if (parts->count > MOST_SHOWN)
        fprintf(out, "<p class=\"aside\">--csv and --json have %zu more.</p>\n",
                parts->count - MOST_SHOWN);
}

/* Time on the simulator is not the program's. */
static double share_in_overview(const struct result *result, const struct part *part,
                                const struct column *event)
{
    const long double whole = value_of(result, &result->whole, event);

    return event->merging == MERGE_SUM && !(event->is_clock && result->origin.is_simulated) &&
                   whole > 0
               ? (double)(value_of(result, part, event) / whole)
               : NAN;
}

static bool matters(const struct result *result, const struct part *part)
{
    FOR_EACH_EVENT(event, result)
        if (share_in_overview(result, part, event) >= LEAST_SHARE)
            return true;
    return false;
}

/* Weighted by the part's share, so that 3 misses against 1 do not hide an imbalance of cycles. */
static void add_worst_imbalance(struct table *table, const struct result *result,
                                const struct part *part)
{
    /* A profile has no counts for each thread. */
    struct summary worst = {
        .imbalance = (part->kind == REGION ? result->members : result->files) > 1 ? 0 : NAN};
    const char *name = "";
    double most = 0;

    FOR_EACH_EVENT(event, result) {
        const struct summary summary = summarise(result, part, event);

        if (summary.imbalance * share_in_overview(result, part, event) > most) {
            most = summary.imbalance * share_in_overview(result, part, event);
            worst = summary;
            name = event->name;
        }
    }
    table_add(table, percent(worst.imbalance),
              worst.imbalance >= LEAST_SHARE ? kept("%s, most at %s", name, worst.max_at) : "");
}

static void write_overview(const struct result *result, enum part_kind kind, FILE *out)
{
    const struct parts *parts = &result->parts[kind];
    const struct column *events[OVERVIEW_EVENTS];
    struct table table = {0};
    size_t count = 0;

    table_add_heading(&table, kind == REGION ? "region,>seconds" : "function,>seconds");
    FOR_EACH_EVENT(event, result)
        if (count < OVERVIEW_EVENTS && share_in_overview(result, &result->whole, event) > 0 &&
            !event->is_clock)
            table_add_column(&table, (events[count++] = event)->name, true);
    table_add_heading(&table, ">imbalance,in");
    FOR_EACH(part, parts->each, parts->count) {
        if (table_rows(&table) == OVERVIEW_ROWS || !matters(result, *part))
            continue;
        table_add(&table, title_of(*part), kind == REGION ? kept("%.4g", (*part)->seconds) : "");
        FOR_EACH(event, events, count)
            table_add(&table, percent(share_in_overview(result, *part, *event)));
        add_worst_imbalance(&table, result, *part);
    }
    if (table_rows(&table) > 0)
        fprintf(out, "<h2>%s</h2>\n<p class=\"aside\">Shares of the whole, for %zu of %zu.</p>\n",
                kind == REGION ? "Regions" : "Functions", table_rows(&table), parts->count);
    html_table(table, out);
}

static void write_regions(const struct result *result, FILE *out)
{
    const struct parts *regions = &result->parts[REGION];

    FOR_EACH(region, regions->each, MIN(regions->count, MOST_SHOWN)) {
        fprintf(out, "<details><summary>Region <b>%s</b>: %s</summary>\n", escaped((*region)->name),
                visits_to(result, *region));
        if (result->members > 1)
            draw_bars(result, *region, out);
        html_table(events_table(result, *region), out);
        html_table(metrics_table(result, *region), out);
        fputs("</details>\n", out);
    }
    write_rest(regions, out);
}

static void write_all_counts(const struct result *result, FILE *out)
{
    fputs("<h2>All counts</h2>\n", out);
    html_table(events_table(result, &result->whole), out);
    html_table(metrics_table(result, &result->whole), out);
    html_table(waiting_table(result), out);
    html_table(regions_table(result, MOST_SHOWN), out);
    write_regions(result, out);
    if (result->parts[FUNCTION].count > 0) {
        fprintf(out,
                "<details><summary>By function</summary>\n<p class=\"aside\">%s --csv and --json "
                "have all.</p>\n",
                escaped(functions_caption(result)));
        html_table(functions_table(result, MOST_SHOWN), out);
        fputs("</details>\n", out);
    }
}

void write_page(const struct result *result, struct roofs roofs, FILE *out)
{
    const struct origin *origin = &result->origin;

    fprintf(out, "%s<title>pmudirect: %s</title></head><body>\n<h1>pmudirect report</h1>\n", head,
            escaped(kept("%.100s",
                         origin->command_line != NULL ? origin->command_line : origin->path)));
    write_remarks(&result->faults, "fault", "Incomplete", out);
    html_table(facts_table(result), out);
    write_remarks(&result->notices, "aside", "Note", out);
    const bool has_roofline = draw_roofline(result, roofs, out);
    if (result->members > 1) {
        fprintf(out, "<h2>Imbalance between %s</h2>\n", result->member_kind);
        draw_bars(result, &result->whole, out);
        if (result->members > MOST_BARS)
            fputs("<p class=\"aside\">A bar stands for several: it is solid up to their least, "
                  "and pale up to their most.</p>\n",
                  out);
    }
    write_overview(result, REGION, out);
    write_overview(result, FUNCTION, out);
    draw_flame_graphs(result, out);
    if (result->parts[INTERVAL].count > 0) {
        fputs("<h2>Over time</h2>\n", out);
        draw_intervals(result, out);
    }
    write_all_counts(result, out);
    if (!has_roofline)
        fputs("<p class=\"aside\">There is no roofline, because nothing here has both "
              "floating-point operations and bytes. <code>stat -g flops</code> counts them.</p>\n",
              out);
    fputs("</body></html>\n", out);
}
