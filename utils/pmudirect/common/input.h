/* Reads other people's files, within limits. A file of any size can be walked through, one member
 * of a list or object at a time, and json-c then parses only the values that are asked for. */
#ifndef PMUD_UTILS_COMMON_INPUT_H
#define PMUD_UTILS_COMMON_INPUT_H

#include "utils/pmudirect/common/json.h"

/* json-c takes nearly 1 KB for an empty object, and 100 bytes for any other value. */
struct input_size {
    size_t bytes, objects, values;
};

struct input {
    const char *what; /* such as "a report" */
    struct input_size most;
    bool takes_pipes;

    const char *path;
    const char *fault;      /* the first, with the file's name; nothing more is read after it */
    struct input_size used; /* by the values so far; a caller that drops one may take it back */
    FILE *file;
    size_t line;
    char *text; /* of the last value */
    size_t length;
    json_tokener *tokener;
};

/* The caller has filled in the first three. Close it even if this gives false. */
bool input_open(struct input *input, const char *path);
/* It is a fault if more than blanks is left. */
void input_close(struct input *input);
void input_fail(struct input *input, const char *cause);

/* EOF at the end, and after a fault. */
int input_byte(struct input *input);
/* The next byte that is not blank, which stays unread; or EOF. */
int input_peek(struct input *input);
/* NULL for null, and after a fault. */
json_object *input_value(struct input *input);
/* Steps to the nth member of a list, or of an object if `key` is given. False after the last. The
 * key lasts until the next value is read. */
bool input_next(struct input *input, size_t n, const char **key);

/* A folder's JSON files in order, or else the path itself. The list is on the heap, or NULL with
 * errno set. */
const char **list_json_files(const char *path, size_t *count);

#endif
