/* Where a report goes. A file is written whole, or stays as it was. */
#ifndef PMUD_UTILS_COMMON_DESTINATION_H
#define PMUD_UTILS_COMMON_DESTINATION_H

#include <stdbool.h>
#include <stdio.h>

struct destination {
    char *name; /* NULL for stderr */
    int stream; /* -1 for a file, which is replaced at the end */
    char *path; /* of a file, with links followed */
};

/* NULL is stderr, and "-" is stdout. %r becomes the rank and %% becomes %, and ranks that would
 * share a file get one each. Quits with that status if it could not be written. */
struct destination destination_open(const char *pattern, int failure_status);
void destination_close(struct destination *destination);
bool destination_is_same_file(const struct destination *one, const struct destination *other);

typedef void printer(const void *what, FILE *out);
/* False, with errno set, if it fails. */
bool destination_write(const struct destination *destination, printer *print, const void *what);

#endif
