/* Where a report goes. A file is written whole, or stays as it was. */
#ifndef PMUD_UTILS_COMMON_DESTINATION_H
#define PMUD_UTILS_COMMON_DESTINATION_H

#include <stdbool.h>
#include <stdio.h>

struct destination {
    const char *name; /* NULL for stderr */
    int stream;       /* -1 for a file, which is replaced at the end */
    const char *path; /* of a file, with links followed; kept, so one file has one pointer */
};

/* NULL is stderr, and "-" is stdout. %r becomes the rank and %% becomes %, and ranks that would
 * share a file get one each. Quits with that status if it could not be written. */
struct destination destination_open(const char *pattern, int failure_status);

typedef void printer(const void *what, FILE *out);
/* False, with errno set, if it fails. */
bool destination_write(const struct destination *destination, printer *print, const void *what);
/* The same for a file, in one step. */
bool replace_file(const char *path, printer *print, const void *what);

#endif
