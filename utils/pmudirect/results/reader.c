#include "utils/pmudirect/results/reader.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"

#define LONGEST_EVENT_TEXT 1024

void flaw(struct reader *reader, const char *format, ...)
{
    va_list arguments;
    char text[256];

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (reader->flaw == NULL)
        reader->flaw = formatted("%s: %s", reader->origin->path, text);
}

bool can_go_on(struct reader *reader)
{
    /* A file that has passed by itself must be added whole. */
    const bool is_alone = reader->merge->files == 0;

    if (is_alone && reader->merge->event_count > MOST_EVENTS)
        flaw(reader, "it has over %d events", MOST_EVENTS);
    if (is_alone && reader->merge->sum_count > MOST_TALLIES)
        flaw(reader, "it has over %d different counts", MOST_TALLIES);
    return reader->flaw == NULL;
}

static json_object *any_field(struct reader *reader, json_object *object, const char *key)
{
    if (json_object_is_type(object, json_type_object))
        return json_object_object_get(object, key);
    flaw(reader, "what should hold \"%s\" is no object", key);
    return NULL;
}

json_object *get_field(struct reader *reader, json_object *object, const char *key, json_type type)
{
    json_object *field = any_field(reader, object, key);

    if (field == NULL || json_object_is_type(field, type))
        return field;
    flaw(reader, "\"%s\" is no %s", key, json_type_to_name(type));
    return NULL;
}

const char *get_text(struct reader *reader, json_object *object, const char *key)
{
    return json_object_get_string(get_field(reader, object, key, json_type_string));
}

char *get_copy(struct reader *reader, json_object *object, const char *key)
{
    const char *text = get_text(reader, object, key);

    return text != NULL ? allocated(strndup(text, LONGEST_EVENT_TEXT)) : NULL;
}

long double get_number(struct reader *reader, json_object *object, const char *key)
{
    json_object *field = any_field(reader, object, key);
    char *end;

    if (field == NULL)
        return NAN;
    const bool is_string = json_object_is_type(field, json_type_string);
    const char *text = allocated((void *)json_object_get_string(field));
    const long double value = strtold(text, &end);

    /* In a string, "1.234" may have had its digits grouped. */
    if (end == text || text[strspn(text, is_string ? "-0123456789" : "-+.eE0123456789")] != '\0' ||
        *end != '\0') {
        flaw(reader, "\"%s\" is %.40s, which is no %snumber", key, text, is_string ? "whole " : "");
        return NAN;
    }
    /* json-c gives the last of its integers for any beyond. */
    const bool is_integer = json_object_is_type(field, json_type_int);
    if (fabsl(value) > 1e30L || (is_integer && (value >= UINT64_MAX || value <= INT64_MIN ||
                                                value == (long double)INT64_MAX))) {
        flaw(reader, "\"%s\" is too large", key);
        return NAN;
    }
    return value;
}

long get_index(struct reader *reader, json_object *object, const char *key)
{
    const long double value = get_number(reader, object, key);

    if (value >= 0 && value < MOST_RANKS && value == floorl(value))
        return (long)value;
    if (!isnan(value))
        flaw(reader, "\"%s\" is %Lg, and not from 0 to %ld", key, value, MOST_RANKS - 1);
    return -1;
}

const char *get_name(struct reader *reader, json_object *object)
{
    const char *name = get_text(reader, object, "name");

    if (name == NULL)
        flaw(reader, "a \"name\" is missing");
    return name;
}

json_object *get_element(struct reader *reader, enum long_list list, size_t n)
{
    return n < reader->document->lists[list].count && can_go_on(reader)
               ? document_element(reader->document, list, n, &reader->flaw)
               : NULL;
}

size_t length_of(json_object *array)
{
    return array != NULL ? json_object_array_length(array) : 0;
}

int take_event(struct reader *reader, const char *name, const char *unit, const char *note)
{
    const char *const texts[] = {name, unit, note};

    for (size_t i = 0; i < LENGTH(texts); i++)
        if (texts[i] != NULL && strlen(texts[i]) > LONGEST_EVENT_TEXT)
            flaw(reader, "an event has a text of over %d bytes", LONGEST_EVENT_TEXT);
    if (name == NULL || !can_go_on(reader))
        return -1;
    const int event = merge_event(reader->merge, name, unit, note);
    return can_go_on(reader) ? event : -1;
}

static struct member file_as_member(const struct reader *reader)
{
    const struct origin *origin = reader->origin;
    struct member member = {.position = reader->merge->members};

    if (origin->rank < 0) {
        snprintf(member.label, LABEL_SIZE, "%s", basename(origin->path));
        snprintf(member.tick, LABEL_SIZE, "%zu", reader->merge->files + 1);
        return member;
    }
    if (!reader->merge->is_over_threads)
        member.position = (size_t)origin->rank;
    snprintf(member.label, LABEL_SIZE, "rank %ld", origin->rank);
    snprintf(member.tick, LABEL_SIZE, "%ld", origin->rank);
    return member;
}

void end_file(struct reader *reader)
{
    const struct member member = file_as_member(reader);

    end_member(reader->merge, &member);
}

void end_thread(struct reader *reader, const char *id, const char *name)
{
    const struct member file = file_as_member(reader);
    const bool has_rank = reader->origin->rank >= 0;
    struct member member = {.position = file.position};

    snprintf(member.label, LABEL_SIZE, "%.13s%sthread %.8s%s%.15s", has_rank ? file.label : "",
             has_rank ? ", " : "", id, name != NULL ? " " : "", name != NULL ? name : "");
    snprintf(member.tick, LABEL_SIZE, "%.8s%s%.8s", has_rank ? file.tick : "", has_rank ? ":" : "",
             id);
    end_member(reader->merge, &member);
}
