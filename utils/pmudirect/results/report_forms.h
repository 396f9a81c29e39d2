/* The forms of pmudirect report's output. */
#ifndef PMUD_UTILS_RESULTS_REPORT_FORMS_H
#define PMUD_UTILS_RESULTS_REPORT_FORMS_H

#include "utils/pmudirect/results/html/roofs.h"
#include "utils/pmudirect/results/merge.h"

typedef void merge_form(const struct merge *merge, FILE *out);
merge_form merge_as_text, merge_as_csv, merge_as_json;

/* page.c. It measures the roofs that are 0, if it has a point to draw. */
void merge_as_page(const struct merge *merge, struct roofs roofs, FILE *out);

#endif
