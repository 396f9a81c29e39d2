/* The forms in which a result is written, by stat and by report alike. */
#ifndef PMUD_UTILS_RESULTS_FORMS_H
#define PMUD_UTILS_RESULTS_FORMS_H

#include "utils/pmudirect/results/html/roofs.h"
#include "utils/pmudirect/results/result.h"

struct form {
    /* `has_begun`: the same stream has had the intervals, as they came. */
    void (*write)(const struct result *result, bool has_begun, FILE *out);
    /* The first comes with a heading. NULL if the form must be written whole. */
    void (*write_interval)(const struct result *result, const struct part *interval, FILE *out);
};

extern const struct form text_form, csv_form, json_form;
/* For --csv and --json, which are the options 'c' and 'j'. Quits if the other was given before. */
const struct form *choose_form(const struct form *so_far, int option);

/* The JSON's key for the parts of each kind, or NULL. */
extern const char *const list_names[PART_KINDS];

void write_page(const struct result *result, struct roofs roofs, FILE *out);

#endif
