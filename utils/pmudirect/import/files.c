/* Reads the vendors' files, within limits. */
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/common/input.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/import/import.h"

/* The largest real file has 2 MB and 2,400 objects, and the largest source 20 MB. */
static const struct input limited = {"a list of events", .most = {8 << 20, 100000, 1000000}};
#define LARGEST_SOURCE (128 << 20)

static void finish(struct input *input)
{
    static size_t total;

    input_close(input);
    if (input->fault != NULL)
        quit(EXIT_FAILURE, "%s", input->fault);
    total += input->used.bytes;
    if (total > LARGEST_SOURCE)
        quit(EXIT_FAILURE,
             "%s: with it the input has over %d MiB" PMUD_FIX "import one chip at a time",
             input->path, LARGEST_SOURCE >> 20);
}

char *read_text(const char *path)
{
    struct input input = limited;
    char *text = NULL;
    size_t length = 0;

    input_open(&input, path);
    for (int byte; (byte = input_byte(&input)) != EOF;)
        *PUSH(text, length) = (char)byte;
    *PUSH(text, length) = '\0';
    finish(&input);
    return text;
}

json_object *read_json(const char *path)
{
    struct input input = limited;

    input_open(&input, path);
    json_object *json = input_value(&input);
    finish(&input);
    return json;
}

/* Uncore events are most of Linux's text, and its files of them hold no others. */
const char **list_event_files(const char *path)
{
    size_t count, taken = 0;
    const char **list = list_json_files(path, &count);

    if (list == NULL)
        quit(EXIT_FAILURE, "%s: %m", path);
    FOR_EACH(file, list, count)
        if (strcmp(*file, path) == 0 || !starts_with(basename(*file), "uncore-"))
            list[taken++] = *file;
    list[taken] = NULL;
    return list;
}
