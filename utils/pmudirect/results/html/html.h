/* The pieces of the page. All text that comes from a file goes through escaped or html_table. */
#ifndef PMUD_UTILS_RESULTS_HTML_HTML_H
#define PMUD_UTILS_RESULTS_HTML_HTML_H

#include "utils/pmudirect/common/table.h"
#include "utils/pmudirect/results/html/roofs.h"
#include "utils/pmudirect/results/merge.h"

/* html.c */

/* The text as HTML, also within an attribute's quotes. */
const char *escaped(const char *text);
/* Frees the table. */
void html_table(struct table table, FILE *out);
/* Three digits, such as 12.5M. */
const char *shortened(double value);

/* charts.c */

/* Events with the same shape share a chart, and the even ones are only named. */
void draw_bars(const struct result *result, const struct part *part, FILE *out);
void draw_intervals(const struct result *result, FILE *out);

/* flame.c: nothing, unless there is a profile with its calls */
void draw_flame_graphs(const struct result *result, FILE *out);

/* roofline.c: false, with nothing written, if no part has both operations and bytes */
bool draw_roofline(const struct result *result, struct roofs roofs, FILE *out);

#endif
