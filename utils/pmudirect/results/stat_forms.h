/* The three forms of pmudirect stat's report. */
#ifndef PMUD_UTILS_RESULTS_STAT_FORMS_H
#define PMUD_UTILS_RESULTS_STAT_FORMS_H

#include <stdio.h>

#include "utils/pmudirect/measure/measure.h"

struct report;
typedef void report_form(const struct report *report, FILE *out);

struct report {
    const struct counts *counts;
    char *const *command;
    const struct plan *plan;
    struct outcome outcome;
    const struct profile *profile; /* or NULL */
    report_form *form;
    bool has_shown_intervals; /* on the same stream, as they came */
};

report_form report_as_text, report_as_csv, report_as_json;
/* The first comes with a heading. */
report_form last_interval_as_text, last_interval_as_csv;

/* What the forms share. */
const char *note_of(const struct counts *counts, const struct quantity *quantity);
bool has_fraction(const struct quantity *quantity);
const struct sample *last_interval(const struct report *report);
/* What was counted in place of the command, or NULL. It is on the heap. */
char *describe_scope(const struct plan *plan);
/* The counts of the nth function, until the next call. NULL after the last. */
const struct counts *nth_function(const struct report *report, size_t n);

#endif
