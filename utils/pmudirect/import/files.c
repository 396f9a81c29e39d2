/* Reads the vendors' files, within limits. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/input.h"
#include "utils/pmudirect/import/import.h"

/* The largest real file has 2 MB and 2,400 objects, and the largest source 20 MB. */
static const struct input_limits limits = {"a list of events", .mebibytes = 8, .objects = 100000,
                                           .values = 1000000};
#define LARGEST_SOURCE (128 << 20)

char *read_input(const char *path, size_t *size)
{
    static size_t total;
    char *fault, *text = input_text(path, &limits, size, &fault);

    if (text == NULL)
        quit(EXIT_FAILURE, "%s", fault);
    total += *size;
    if (total > LARGEST_SOURCE)
        quit(EXIT_FAILURE,
             "%s: with it the input has over %d MiB" PMUD_FIX "import one chip at a time", path,
             LARGEST_SOURCE >> 20);
    return text;
}

json_object *read_json(const char *path)
{
    size_t size;
    char *fault, *text = read_input(path, &size);
    json_object *json;

    if (!input_json(path, 1, text, &limits, &json, &fault))
        quit(EXIT_FAILURE, "%s", fault);
    free(text);
    return json;
}

/* Uncore events are most of Linux's text, and its files of them hold no others. */
static int may_hold_core_events(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');

    return entry->d_name[0] != '.' && suffix != NULL && strcmp(suffix, ".json") == 0 &&
           strncmp(entry->d_name, "uncore-", strlen("uncore-")) != 0;
}

char **list_json_files(const char *path)
{
    struct dirent **entries = NULL;
    struct stat about;

    if (stat(path, &about) != 0)
        quit(EXIT_FAILURE, "%s: %m", path);
    const bool is_folder = S_ISDIR(about.st_mode);
    const int count = is_folder ? scandir(path, &entries, may_hold_core_events, alphasort) : 1;
    if (count < 0)
        quit(EXIT_FAILURE, "%s: %m", path);

    char **list = allocated(calloc((size_t)count + 1, sizeof *list));
    if (!is_folder)
        list[0] = formatted("%s", path);
    for (int i = 0; is_folder && i < count; i++) {
        list[i] = formatted("%s/%s", path, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return list;
}

void free_list(char **list)
{
    for (char **each = list; *each != NULL; each++)
        free(*each);
    free(list);
}
