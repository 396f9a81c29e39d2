/* Adds one file's JSON to a merge. A file is first read into a merge of its own, so that one with a
 * flaw leaves nothing in the sums. */
#ifndef PMUD_UTILS_RESULTS_READER_H
#define PMUD_UTILS_RESULTS_READER_H

#include "utils/pmudirect/results/document.h"
#include "utils/pmudirect/results/merge.h"

#define MOST_RANKS (1L << 24)

struct reader {
    struct merge *merge;
    const struct origin *origin; /* this file's */
    struct document *document;
    bool is_trial; /* into the file's own merge */
    char *flaw;    /* the first, on the heap */
};

/* read_stat.c and read_regions.c. The origin has its path, and -1 for each number. */
void read_stat_origin(struct reader *reader, json_object *top, struct origin *origin);
void read_stat(struct reader *reader, json_object *top);
/* Only for the merge of the file alone, after read_stat. */
void read_stat_metrics(struct reader *reader, json_object *top);
void read_regions_origin(struct reader *reader, json_object *top, struct origin *origin);
void read_regions(struct reader *reader, json_object *top);
/* High-level files have no metrics, so they get all that their events allow. */
void add_group_metrics(struct merge *merge);

/* reader.c */

PMUD_PRINTF(2, 3) void flaw(struct reader *reader, const char *format, ...);
/* False after a flaw, and when the sums have grown past their limits, which is one. */
bool can_go_on(struct reader *reader);

/* These give NULL, NaN or -1 for a field that is absent or null, or else has a flaw. */
json_object *get_field(struct reader *reader, json_object *object, const char *key, json_type type);
const char *get_text(struct reader *reader, json_object *object, const char *key);
char *get_copy(struct reader *reader, json_object *object, const char *key);
/* The high-level API's numbers are strings. */
long double get_number(struct reader *reader, json_object *object, const char *key);
long get_index(struct reader *reader, json_object *object, const char *key);
/* NULL is a flaw here. */
const char *get_name(struct reader *reader, json_object *object);
/* NULL after the last, and after a flaw. */
json_object *get_element(struct reader *reader, enum long_list list, size_t n);
/* 0 for NULL. */
size_t length_of(json_object *array);

/* -1 after a flaw. */
int take_event(struct reader *reader, const char *name, const char *unit, const char *note);
/* Ends the file as a member, or else one of its threads. */
void end_file(struct reader *reader);
void end_thread(struct reader *reader, const char *id, const char *name);

#endif
