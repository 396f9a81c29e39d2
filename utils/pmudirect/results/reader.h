/* Reads a stored file into a result of its own, so that one with a flaw leaves nothing in a merge.
 * What an earlier release did not store is worked out here, and nowhere else. */
#ifndef PMUD_UTILS_RESULTS_READER_H
#define PMUD_UTILS_RESULTS_READER_H

#include "utils/pmudirect/common/input.h"
#include "utils/pmudirect/results/result.h"

#define MOST_RANKS (1L << 24)
#define LONGEST_EVENT_TEXT 1024
#define CLOCK_NOTE "elapsed, summed over the threads"

struct reader {
    struct result *result;
    struct input input;
    json_object *top;   /* the file so far, without its long lists */
    bool is_saved_sum;  /* the output of report */
    bool has_only_name; /* its rank stands only in its name, where it may be a random number */
};

/* Fills the reader's result. Gives the file's name and its flaw, or NULL. */
const char *read_result(struct reader *reader, const char *path);

/* read_stat.c and read_regions.c. Each reads its long lists as they come, and then the rest. */
bool read_stat_list(struct reader *reader, const char *key);
void read_stat_rest(struct reader *reader);
void read_metric(struct reader *reader, json_object *row);
/* The metric, under a name that says so if its events have only some of the misses. The result must
 * have those events. */
struct column named_for_its_events(const struct result *result, struct column metric);
void read_regions_threads(struct reader *reader);
void read_regions_rest(struct reader *reader);
/* High-level files have no metrics, so a merge of them gets all that its events allow. */
void add_group_metrics(struct result *result, unsigned line_bytes);

/* reader.c */

#define flaw(reader, ...) input_fail(&(reader)->input, kept(__VA_ARGS__))
/* False after a flaw, and when the result has grown past its limits, which is one. */
bool can_go_on(struct reader *reader);
/* The next value of the input, which does not count towards the limits of the file. */
json_object *next_element(struct reader *reader);

/* These give NULL, NaN or -1 for a field that is absent or null, or else has a flaw. */
json_object *get_field(struct reader *reader, json_object *object, const char *key, json_type type);
const char *get_text(struct reader *reader, json_object *object, const char *key);
/* The object may be NULL. */
const char *get_kept(struct reader *reader, json_object *object, const char *key);
/* The high-level API's numbers are strings. */
long double get_number(struct reader *reader, json_object *object, const char *key);
long get_index(struct reader *reader, json_object *object, const char *key);
/* Its absence is a flaw, and gives "". */
const char *get_name(struct reader *reader, json_object *object);
/* 0 for NULL. */
size_t length_of(json_object *array);
/* Adds each text of the list, after that start. */
void read_remarks(json_object *list, struct remarks *remarks, const char *start);
/* NULL after a flaw. */
struct column *take_event(struct reader *reader, struct column event);

#endif
