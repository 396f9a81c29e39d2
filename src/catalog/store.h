/* Reads the file that `pmudirect import` writes. docs/imported-events.md gives its layout. */
#ifndef PMUD_CATALOG_STORE_H
#define PMUD_CATALOG_STORE_H

#include <stddef.h>

#include "events/table.h"
#include "src/base/status.h"

#define PMUD_STORE_FILE "imported-events"
#define PMUD_STORE_MAGIC "pmudirect-events"
#define PMUD_STORE_VERSION 1
#define PMUD_STORE_LARGEST_INDEX (1 << 20)
#define PMUD_STORE_LARGEST_TABLE (16 << 20)
#define PMUD_STORE_LONGEST_NAME 200

/* The bits of a row's flags. */
enum {
    PMUD_STORE_EDGE = 1,
    PMUD_STORE_INVERT = 2,
    PMUD_STORE_ANY_THREAD = 4,
    PMUD_STORE_EQUAL = 8,
    PMUD_STORE_FLAGS = 15,
};

/* A line of the index: which CPUs a table is for, and where it is. */
struct pmud_store_entry {
    const char *name;
    const char *pmu; /* Linux's name for that kind of core: "cpu", or such as "cpu_atom" */
    const char *vendor;
    unsigned family, first_model, last_model;
    unsigned steppings; /* bit n is stepping n */
    uint64_t offset;    /* from the end of the index */
    size_t size;
};

struct pmud_store {
    int file;
    uint64_t tables_at;
    char *index;
    struct pmud_store_entry *entries;
    size_t count;
};

struct pmud_store_table {
    char *text;
    struct pmud_event_row *rows; /* they point into the text */
    size_t count;
    struct pmud_row_index *by_name;
};

/* PMUD_ABSENT_EVENT if the folder has no such file. Close the store, also if this fails. */
enum pmud_status pmud_store_open(struct pmud_store *store, const char *folder);
void pmud_store_close(struct pmud_store *store);

/* The table's bytes and a zero, on the heap. Free them, also if this fails. */
enum pmud_status pmud_store_read_text(const struct pmud_store *store,
                                      const struct pmud_store_entry *entry, char **text);

/* Free the table, also if this fails. */
enum pmud_status pmud_store_read_table(const struct pmud_store *store,
                                       const struct pmud_store_entry *entry,
                                       struct pmud_store_table *table);
void pmud_store_free_table(struct pmud_store_table *table);

/* Whether an event, a table, a PMU or a vendor may be so named. */
bool pmud_store_takes_name(const char *name);

#endif
