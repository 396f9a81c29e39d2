/* One page with no script, which fetches nothing. */
#include <stdlib.h>
#include <sys/param.h>

#include "utils/pmudirect/results/files.h"
#include "utils/pmudirect/results/html/html.h"
#include "utils/pmudirect/results/report_forms.h"
#include "utils/pmudirect/results/tables.h"

#define MOST_SHOWN 100
#define OPEN_REGIONS 3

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
    "h1{font-size:1.4em}h2{font-size:1.15em;margin:1.4em 0 .4em}p{margin:.4em 0}\n"
    "summary{cursor:pointer;padding:.4em 0}\n"
    "table{border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}\n"
    "td,th{text-align:left;padding:.2em 1.1em .2em 0;vertical-align:top}\n"
    ".rows{overflow-x:auto;margin:.6em 0 1em}.rows tr{border-bottom:1px solid var(--rule)}\n"
    ".rows td,th{white-space:nowrap}.rows "
    "td:last-child{white-space:normal;overflow-wrap:anywhere}\n"
    ".rows td:last-child{min-width:9em}.r{text-align:right}\n"
    ".facts td+td{overflow-wrap:anywhere}th,.facts td:first-child,.aside{color:var(--dim)}\n"
    ".fault{border-left:4px solid var(--orange);padding-left:.7em}\n"
    ".figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(420px,100%),1fr));"
    "gap:1em 2em}\n"
    "figure{margin:0}figcaption{font-size:14px}svg{display:block;width:100%}"
    ".roofline{max-width:860px}\n"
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

static void write_regions(const struct merge *merge, FILE *out)
{
    const struct parts *regions = &merge->parts[REGION];

    if (regions->count > 0)
        fputs("<h2>Regions</h2>\n", out);
    for (size_t i = 0; i < MIN(regions->count, MOST_SHOWN); i++) {
        const struct part *region = regions->each[i];

        fprintf(out, "<details%s><summary><b>", i < OPEN_REGIONS ? " open=\"\"" : "");
        html_text(out, "%s", region->name);
        fprintf(out, "</b>: %.0Lf call%s, %.4g s</summary>\n", region->calls,
                region->calls == 1 ? "" : "s", region->seconds);
        html_table(events_table(merge, region), true, out);
        html_table(metrics_table(merge, region), true, out);
        if (merge->members > 1)
            draw_bars(merge, region, out);
        fputs("</details>\n", out);
    }
    write_rest(regions, out);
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
    html_table(events_table(merge, &merge->whole), true, out);
    html_table(metrics_table(merge, &merge->whole), true, out);
    write_remarks(&merge->notices, "aside", "Note", out);
    if (merge->members > 1) {
        fprintf(out, "<h2>The %s</h2>\n<p class=\"aside\">The dashed line is the mean.%s</p>\n",
                members_of(merge),
                merge->members > MOST_BARS ? " Each bar stands for several: it is solid up to "
                                             "their least, and pale up to their most."
                                           : "");
        draw_bars(merge, &merge->whole, out);
    }
    if (merge->parts[INTERVAL].count > 0) {
        fputs("<h2>Over time</h2>\n", out);
        draw_intervals(merge, out);
    }
    draw_roofline(merge, roofs, out);
    write_regions(merge, out);
    if (merge->parts[FUNCTION].count > 0)
        fputs("<h2>Functions</h2>\n", out);
    html_table(functions_table(merge, MOST_SHOWN), true, out);
    write_rest(&merge->parts[FUNCTION], out);
    fputs("</body></html>\n", out);
}
