#include "utils/pmudirect/common/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/common/text.h"

/* Rises when a field goes or changes its meaning, but not when one is added. */
#define SCHEMA 1
#define LAYOUT (JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

/* To json-c, NULL is null. */
static json_object *add(json_object *parent, const char *key, json_object *value)
{
    if ((key != NULL ? json_object_object_add(parent, key, value)
                     : json_object_array_add(parent, value)) != 0)
        allocated(NULL);
    return value;
}

json_object *json_new_report(void)
{
    json_object *report = allocated(json_object_new_object());

    json_integer(report, "schema", SCHEMA);
    json_text(report, "version", PMUD_VERSION);
    return report;
}

/* json-c copies the bytes from 0x7f up as they are. Only strings hold any. */
static void print_text(const char *text, const char *end, FILE *out)
{
    while (text < end) {
        uint32_t character;
        const size_t length = decode_utf8(text, &character);

        if (length == 0 || (character != '\n' && is_control(character)))
            fprintf(out, "\\u%04x", length == 0 ? 0xfffd : character);
        else
            fwrite_unlocked(text, 1, length, out);
        text += length > 0 ? length : 1;
    }
}

void json_begin_report(json_object *report, FILE *out)
{
    const char *text =
        allocated((void *)json_object_to_json_string_ext(report, LAYOUT | JSON_C_TO_STRING_PRETTY));

    print_text(text, strrchr(text, '\n'), out);
    json_object_put(report);
}

void json_print_element(json_object *element, size_t n, FILE *out)
{
    const char *text = allocated((void *)json_object_to_json_string_ext(element, LAYOUT));

    fputs(n > 0 ? ",\n    " : "\n    ", out);
    print_text(text, strchr(text, '\0'), out);
    json_object_put(element);
}

void json_end_report(FILE *out)
{
    fputs("\n}\n", out);
}

void json_print_report(json_object *report, FILE *out)
{
    json_begin_report(report, out);
    json_end_report(out);
}

json_object *json_add_object(json_object *parent, const char *key)
{
    return add(parent, key, allocated(json_object_new_object()));
}

json_object *json_add_array(json_object *parent, const char *key)
{
    return add(parent, key, allocated(json_object_new_array()));
}

void json_string(json_object *parent, const char *key, const char *text)
{
    add(parent, key, allocated(json_object_new_string(text)));
}

void json_text(json_object *parent, const char *key, const char *text)
{
    if (text == NULL || *text == '\0')
        add(parent, key, NULL);
    else
        json_string(parent, key, text);
}

void json_flag(json_object *parent, const char *key, bool value)
{
    add(parent, key, allocated(json_object_new_boolean(value)));
}

/* We give the digits: a count may pass 2^63, where json-c 0.13 has no integers. */
static void add_number(json_object *parent, const char *key, double value, char *digits)
{
    add(parent, key, isfinite(value) ? allocated(json_object_new_double_s(value, digits)) : NULL);
    free(digits);
}

void json_decimal(json_object *parent, const char *key, int decimals, long double value)
{
    add_number(parent, key, (double)value, formatted("%.*Lf", decimals, value));
}

void json_integer(json_object *parent, const char *key, long double value)
{
    json_decimal(parent, key, 0, value);
}

void json_real(json_object *parent, const char *key, double value)
{
    add_number(parent, key, value, formatted("%.9g", value));
}
