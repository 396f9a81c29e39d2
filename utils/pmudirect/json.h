/* Writes one JSON value, indented. A key is NULL inside an array and at the top. */
#ifndef PMUD_UTILS_JSON_H
#define PMUD_UTILS_JSON_H

#include <stdio.h>

#include "src/base/status.h"

struct json {
    FILE *out;
    int depth;
    bool has_sibling;
};

/* Opens the top object, with the fields that every report has. */
struct json json_begin_report(FILE *out);

/* `bracket` is one of {}[]. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* NULL and "" give null. Bytes that are not UTF-8 become U+FFFD. */
void json_text(struct json *json, const char *key, const char *text);
/* The same, but "" stays a string. */
void json_string(struct json *json, const char *key, const char *text);
void json_bool(struct json *json, const char *key, bool value);
/* NaN gives null. */
void json_integer(struct json *json, const char *key, long double value);
void json_real(struct json *json, const char *key, double value);

#endif
