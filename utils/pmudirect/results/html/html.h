/* The pieces of the page. All text that comes from a file goes through html_text or html_table. */
#ifndef PMUD_UTILS_RESULTS_HTML_HTML_H
#define PMUD_UTILS_RESULTS_HTML_HTML_H

#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/results/html/roofs.h"
#include "utils/pmudirect/results/merge.h"

/* html.c */

PMUD_PRINTF(2, 3) void html_text(FILE *out, const char *format, ...);
/* Empties the table. */
void html_table(struct table table, bool has_heading, FILE *out);

struct short_number {
    char text[24];
};
/* Three digits, such as 12.5M. */
struct short_number shortened(double value);

/* charts.c */

/* Events with the same shape share a chart, and the even ones are only named. */
void draw_bars(const struct merge *merge, const struct part *part, FILE *out);
void draw_intervals(const struct merge *merge, FILE *out);

/* roofline.c: false, with nothing written, if no part has both operations and bytes */
bool draw_roofline(const struct merge *merge, struct roofs roofs, FILE *out);

#endif
