/* Builds reports with json-c. Each value joins `parent`: under the key, or at the end of an array
 * if the key is NULL. */
#ifndef PMUD_UTILS_COMMON_JSON_H
#define PMUD_UTILS_COMMON_JSON_H

#include <json-c/json.h>
#include <stdio.h>

#include "src/base/status.h"

/* The top object, with the fields that every report has. */
json_object *json_new_report(void);
/* Prints it indented, and frees it. Bytes that are not UTF-8 become U+FFFD. */
void json_print_report(json_object *report, FILE *out);

/* The same in steps, with long lists between, whose nth element is printed on a line and freed. */
void json_begin_report(json_object *report, FILE *out);
void json_print_element(json_object *element, size_t n, FILE *out);
void json_end_report(FILE *out);

json_object *json_add_object(json_object *parent, const char *key);
json_object *json_add_array(json_object *parent, const char *key);

/* NULL and "" give null. */
void json_text(json_object *parent, const char *key, const char *text);
/* The same, but "" stays a string. */
void json_string(json_object *parent, const char *key, const char *text);
void json_flag(json_object *parent, const char *key, bool value);
/* NaN gives null. */
void json_integer(json_object *parent, const char *key, long double value);
void json_decimal(json_object *parent, const char *key, int decimals, long double value);
void json_real(json_object *parent, const char *key, double value);

#endif
