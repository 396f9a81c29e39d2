#include "utils/pmudirect/common/input.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"

char *input_is_too_large(const char *path, const struct input_limits *limits)
{
    return formatted("%s: it has over %u MiB, which is too large for %s", path, limits->mebibytes,
                     limits->what);
}

char *input_has_zero_byte(const char *path)
{
    return formatted("%s: it holds a zero byte, and so is no UTF-8 text", path);
}

FILE *input_open(const char *path, const struct input_limits *limits, char **fault)
{
    /* Opening a pipe would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat about;

    if (descriptor < 0 || fstat(descriptor, &about) != 0 || fcntl(descriptor, F_SETFL, 0) != 0)
        *fault = formatted("%s: %m", path);
    else if (!S_ISREG(about.st_mode) && !(S_ISFIFO(about.st_mode) && limits->takes_pipes))
        *fault = formatted("%s: it is no regular file", path);
    else
        return allocated(fdopen(descriptor, "r"));
    if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

static char *copy_text(FILE *file, const char *path, const struct input_limits *limits, FILE *copy)
{
    const off_t largest = (off_t)limits->mebibytes << 20;
    struct stat about;
    char block[1 << 14];
    off_t total = 0;

    if (fstat(fileno(file), &about) == 0 && about.st_size > largest)
        return input_is_too_large(path, limits);
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;) {
        total += (off_t)length;
        if (total > largest)
            return input_is_too_large(path, limits);
        if (memchr(block, '\0', length) != NULL)
            return input_has_zero_byte(path);
        if (fwrite(block, length, 1, copy) != 1)
            allocated(NULL);
    }
    return ferror(file) ? formatted("%s: %m", path) : NULL;
}

char *input_text(const char *path, const struct input_limits *limits, size_t *size, char **fault)
{
    FILE *file = input_open(path, limits, fault);
    char *text = NULL;

    if (file == NULL)
        return NULL;
    FILE *copy = allocated(open_memstream(&text, size));
    *fault = copy_text(file, path, limits, copy);
    fclose(copy);
    fclose(file);
    if (*fault == NULL)
        return allocated(text);
    free(text);
    return NULL;
}

static size_t count_of(char wanted, const char *text, size_t size)
{
    size_t count = 0;

    for (const char *at = text; (at = memchr(at, wanted, size - (size_t)(at - text))) != NULL; at++)
        count++;
    return count;
}

bool input_json(const char *path, size_t first_line, const char *text,
                const struct input_limits *limits, json_object **json, char **fault)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";

    if (strncmp(text, utf8_mark, strlen(utf8_mark)) == 0)
        text += strlen(utf8_mark);
    const size_t size = strlen(text);
    const bool has_many_objects =
        count_of('{', text, size) + count_of('[', text, size) > limits->objects;
    if (has_many_objects || count_of(',', text, size) > limits->values) {
        *fault = formatted("%s: it has over %u %s, which is too many for %s", path,
                           has_many_objects ? limits->objects : limits->values,
                           has_many_objects ? "objects" : "values", limits->what);
        return false;
    }

    json_tokener *tokener = allocated(json_tokener_new());
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    /* The final zero tells json-c that no more will come. */
    *json = json_tokener_parse_ex(tokener, text, (int)size + 1);
    const enum json_tokener_error error = json_tokener_get_error(tokener);
#if JSON_C_VERSION_NUM >= 14 << 8
    const size_t end = json_tokener_get_parse_end(tokener);
#else
    const size_t end = (size_t)tokener->char_offset;
#endif
    json_tokener_free(tokener);
    if (error != json_tokener_success)
        *fault = formatted("%s:%zu: this is not JSON: %s", path,
                           first_line + count_of('\n', text, end < size ? end : size),
                           end >= size ? "it ends too soon" : json_tokener_error_desc(error));
    return error == json_tokener_success;
}
