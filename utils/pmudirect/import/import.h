/* The parts of pmudirect import. Each quits, naming the file and the cause, on bad input. Nothing
 * is written until all of it has been read. */
#ifndef PMUD_UTILS_IMPORT_IMPORT_H
#define PMUD_UTILS_IMPORT_IMPORT_H

#include "src/catalog/store.h"
#include "utils/pmudirect/common/json.h"

/* Some CPUs, as an entry of the index gives them. */
struct cpu_range {
    const char *vendor;
    unsigned family, first_model, last_model, steppings;
};

/* The events of one kind of core. */
struct import_table {
    struct import_table *next;
    const char *name, *pmu, *vendor;
    struct cpu_range *ranges;
    size_t range_count;

    FILE *rows; /* writes to `text`, until the table is finished */
    char *text;
    size_t size;
    json_object *names; /* the set of those that it has */
    unsigned refused, unnamed;
};

/* files.c */

/* A regular file of modest size, on the heap. */
char *read_text(const char *path);
json_object *read_json(const char *path);
/* The folder's JSON files that may hold core events, or else the path itself; up to a NULL. */
const char **list_event_files(const char *path);

/* cpus.c */

/* Which CPUs the earlier lines of a map have taken. */
struct taken_cpus {
    struct family *families; /* on the heap */
    size_t count;
};
/* Appends the CPUs that a map's first column names, less those in `taken`, which gains them.
 * False if the text is no x86 pattern and no MIDR. */
bool parse_cpus(const char *text, struct taken_cpus *taken, struct cpu_range **ranges,
                size_t *count);

/* sources.c */

/* The tables in PATH, finished. `cpus` is NULL, or stands in for the map. */
struct import_table *read_sources(const char *path, const char *cpus);

/* rows.c */

/* The field's text, or NULL if it is absent. */
const char *text_field(json_object *object, const char *key, const char *path);
/* Appends the row of an event in that file. */
void add_event(struct import_table *table, json_object *event, const char *path);

/* store.c */

/* Adds the tables to the folder's, in one step. Those of the same name and PMU go. */
void write_store(const char *folder, const struct import_table *tables);

#endif
