/* A report's JSON. Its lists of functions, regions, threads and intervals can be of any length, so
 * they stay in the file, and are parsed one element at a time. */
#ifndef PMUD_UTILS_RESULTS_DOCUMENT_H
#define PMUD_UTILS_RESULTS_DOCUMENT_H

#include <sys/types.h>

#include "utils/pmudirect/common/json.h"

enum long_list {
    FUNCTION_LIST,
    REGION_LIST,
    THREAD_LIST,
    INTERVAL_LIST,
    LONG_LISTS
};

extern const char *const long_list_names[LONG_LISTS];

struct document {
    char *path;
    json_object *top; /* in which those lists are empty */
    struct elements {
        struct element *each;
        size_t count;
    } lists[LONG_LISTS];
    FILE *file;
    bool is_pipe; /* and so cannot be opened again */
    json_object *last_element;
};

/* On failure these give false or NULL, and a text on the heap that names the file and the cause.
 * Close the document even then. */
bool document_open(struct document *document, const char *path, char **fault);
/* It lasts until the next call. */
json_object *document_element(struct document *document, enum long_list list, size_t n,
                              char **fault);
void document_close(struct document *document);

#endif
