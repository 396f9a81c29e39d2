#include "utils/pmudirect/results/reader.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void read_member(struct reader *reader, const char *key)
{
    if (strcmp(key, "threads") == 0 && input_peek(&reader->input) == '{' &&
        json_object_object_get(reader->top, "event_definitions") != NULL)
        read_regions_threads(reader);
    else if (!read_stat_list(reader, key) &&
             json_object_object_add(reader->top, key, input_value(&reader->input)) != 0)
        allocated(NULL);
}

/* A program that saves the file again may put them before the events' definitions. */
static void read_early_threads(struct reader *reader)
{
    json_object *threads = json_object_object_get(reader->top, "threads");

    if (!json_object_is_type(threads, json_type_object) || input_peek(&reader->input) != EOF ||
        !can_go_on(reader))
        return;
    const char *text = json_object_to_json_string(threads);
    fclose(reader->input.file);
    reader->input.file = allocated(fmemopen((void *)text, strlen(text), "r"));
    read_regions_threads(reader);
}

const char *read_result(struct reader *reader, const char *path)
{
    struct input *input = &reader->input;
    const char *key;

    *input = (struct input){"a report", {64 << 20, 500000, 4000000}, .takes_pipes = true};
    reader->result->origin.path = path;
    reader->top = allocated(json_object_new_object());
    if (input_open(input, path) && input_peek(input) != '{')
        json_object_put(input_value(input));
    else
        for (size_t n = 0; input_next(input, n, &key); n++)
            read_member(reader, intern(key));
    read_early_threads(reader);
    input_close(input);
    if (json_object_object_get_ex(reader->top, "papi_version", NULL) ||
        json_object_object_get_ex(reader->top, "event_definitions", NULL))
        read_regions_rest(reader);
    else if (json_object_object_get_ex(reader->top, "schema", NULL))
        read_stat_rest(reader);
    else
        flaw(reader, "it comes from neither 'stat --json' nor the high-level API of PAPI 7");
    const char *shortfall = get_text(reader, reader->top, "incomplete");
    if (shortfall != NULL)
        add_fault(reader->result, "%.1000s", shortfall);
    json_object_put(reader->top);
    return input->fault;
}

bool can_go_on(struct reader *reader)
{
    if (reader->result->value_count > MOST_VALUES)
        flaw(reader, "it has over %d different counts", MOST_VALUES);
    return reader->input.fault == NULL;
}

json_object *next_element(struct reader *reader)
{
    const struct input_size used = reader->input.used;
    json_object *element = input_value(&reader->input);

    /* Nor do the bytes between the elements. */
    reader->input.used = (struct input_size){0, used.objects, used.values};
    return element;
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

const char *get_kept(struct reader *reader, json_object *object, const char *key)
{
    const char *text = object != NULL ? get_text(reader, object, key) : NULL;

    return text != NULL ? kept("%.1000s", text) : NULL;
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

    if (value >= 0 && value < LONG_MAX && value == floorl(value))
        return (long)value;
    if (!isnan(value))
        flaw(reader, "\"%s\" is %Lg, and no whole number from 0 up", key, value);
    return -1;
}

const char *get_name(struct reader *reader, json_object *object)
{
    const char *name = get_text(reader, object, "name");

    if (name == NULL)
        flaw(reader, "a \"name\" is missing");
    return name != NULL ? name : "";
}

size_t length_of(json_object *array)
{
    return array != NULL ? json_object_array_length(array) : 0;
}

struct column *take_event(struct reader *reader, struct column event)
{
    const char *const texts[] = {event.name, event.unit, event.note};

    FOR_EACH(text, texts, LENGTH(texts))
        if (*text != NULL && strlen(*text) > LONGEST_EVENT_TEXT)
            flaw(reader, "an event has a text of over %d bytes", LONGEST_EVENT_TEXT);
    struct column *column = can_go_on(reader) ? add_event_column(reader->result, event) : NULL;
    if (column == NULL)
        flaw(reader, "it has over %d events", MOST_COLUMNS);
    return column;
}

void read_remarks(json_object *list, struct remarks *remarks, const char *start)
{
    for (size_t i = 0; i < length_of(list); i++)
        if (json_object_array_get_idx(list, i) != NULL)
            add_remark(remarks, kept("%s%.1000s", start,
                                     json_object_get_string(json_object_array_get_idx(list, i))));
}
