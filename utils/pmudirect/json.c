#include "utils/pmudirect/json.h"

#include <math.h>

#include "utils/pmudirect/text.h"

/* Rises when a field goes or changes its meaning, but not when one is added. */
#define SCHEMA 1

static void begin_value(struct json *json, const char *key)
{
    if (json->depth > 0)
        fprintf(json->out, "%s\n%*s", json->has_sibling ? "," : "", 2 * json->depth, "");
    if (key != NULL)
        fprintf(json->out, "\"%s\": ", key);
    json->has_sibling = true;
}

static void write_literal(struct json *json, const char *key, const char *literal)
{
    begin_value(json, key);
    fputs(literal, json->out);
}

struct json json_begin_report(FILE *out)
{
    struct json json = {.out = out};

    json_open(&json, NULL, '{');
    json_integer(&json, "schema", SCHEMA);
    json_text(&json, "version", PMUD_VERSION);
    return json;
}

void json_open(struct json *json, const char *key, char bracket)
{
    begin_value(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->has_sibling = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    if (json->has_sibling)
        fprintf(json->out, "\n%*s", 2 * json->depth, "");
    fprintf(json->out, "%c%s", bracket, json->depth == 0 ? "\n" : "");
    json->has_sibling = true;
}

void json_string(struct json *json, const char *key, const char *text)
{
    write_literal(json, key, "\"");
    while (*text != '\0') {
        uint32_t character;
        const size_t length = decode_utf8(text, &character);

        if (length == 0)
            fputs("\\ufffd", json->out);
        else if (is_control(character))
            fprintf(json->out, "\\u%04x", character);
        else if (character == '"' || character == '\\')
            fprintf(json->out, "\\%c", *text);
        else
            fwrite(text, 1, length, json->out);
        text += length > 0 ? length : 1;
    }
    fputc('"', json->out);
}

void json_text(struct json *json, const char *key, const char *text)
{
    if (text == NULL || *text == '\0')
        write_literal(json, key, "null");
    else
        json_string(json, key, text);
}

void json_bool(struct json *json, const char *key, bool value)
{
    write_literal(json, key, value ? "true" : "false");
}

void json_integer(struct json *json, const char *key, long double value)
{
    write_literal(json, key, isfinite(value) ? "" : "null");
    if (isfinite(value))
        fprintf(json->out, "%.0Lf", value);
}

void json_real(struct json *json, const char *key, double value)
{
    write_literal(json, key, isfinite(value) ? "" : "null");
    if (isfinite(value))
        fprintf(json->out, "%.9g", value);
}
