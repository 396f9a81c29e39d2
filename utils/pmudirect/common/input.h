/* Reads other people's files, within limits. On failure the result is NULL or false, and `fault` is
 * a text on the heap that names the file and the cause. */
#ifndef PMUD_UTILS_COMMON_INPUT_H
#define PMUD_UTILS_COMMON_INPUT_H

#include "utils/pmudirect/common/json.h"

struct input_limits {
    const char *what; /* such as "a report" */
    unsigned mebibytes;
    /* json-c takes nearly 1 KB for an empty object, and 100 bytes for any other value. */
    unsigned objects, values;
    bool takes_pipes;
};

char *input_is_too_large(const char *path, const struct input_limits *limits);
char *input_has_zero_byte(const char *path);

FILE *input_open(const char *path, const struct input_limits *limits, char **fault);
/* The text is on the heap. */
char *input_text(const char *path, const struct input_limits *limits, size_t *size, char **fault);
bool input_json(const char *path, size_t first_line, const char *text,
                const struct input_limits *limits, json_object **json, char **fault);

#endif
