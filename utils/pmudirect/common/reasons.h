/* The library's reasons, as reports show them. */
#ifndef PMUD_UTILS_COMMON_REASONS_H
#define PMUD_UTILS_COMMON_REASONS_H

#include "utils/pmudirect/common/json.h"

/* The name that scripts know the status by. */
const char *cause_name(enum pmud_status status);

/* The cause, the fix and its command, each on an indented line. */
void print_reason(FILE *out, const struct pmud_reason *reason);

/* An object with the fields cause, reason, fix and command, or null if nothing is wrong. */
void json_reason(json_object *parent, const char *key, const struct pmud_reason *reason);

#endif
