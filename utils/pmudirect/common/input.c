#include "utils/pmudirect/common/input.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"

void input_fail(struct input *input, const char *cause)
{
    if (input->fault == NULL)
        input->fault = kept("%s: %s", input->path, cause);
}

static void refuse_json(struct input *input, size_t line, const char *cause)
{
    if (input->fault == NULL)
        input->fault = kept("%s:%zu: this is not JSON: %s", input->path, line, cause);
}

static bool is_blank(int byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

int input_byte(struct input *input)
{
    const int byte = input->fault == NULL ? getc_unlocked(input->file) : EOF;

    input->line += byte == '\n';
    if (byte == '\0')
        input_fail(input, "it holds a zero byte, and so is no UTF-8 text");
    else if (byte == EOF && input->fault == NULL && ferror(input->file))
        input_fail(input, kept("%m"));
    else if (++input->used.bytes > input->most.bytes)
        input_fail(input, kept("it has over %zu MiB, which is too large for %s",
                               input->most.bytes >> 20, input->what));
    return input->fault == NULL ? byte : EOF;
}

int input_peek(struct input *input)
{
    int byte;

    while (is_blank(byte = input_byte(input)))
        continue;
    return byte != EOF ? ungetc(byte, input->file) : EOF;
}

bool input_open(struct input *input, const char *path)
{
    /* Opening a pipe would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat about;

    input->path = path;
    input->line = 1;
    if (descriptor < 0 || fstat(descriptor, &about) != 0 || fcntl(descriptor, F_SETFL, 0) != 0)
        input_fail(input, kept("%m"));
    else if (!S_ISREG(about.st_mode) && !(S_ISFIFO(about.st_mode) && input->takes_pipes))
        input_fail(input, "it is no regular file");
    input->file = descriptor >= 0 ? allocated(fdopen(descriptor, "r")) : NULL;
    input->tokener = allocated(json_tokener_new());
    json_tokener_set_flags(input->tokener, JSON_TOKENER_STRICT);
    /* Some editors begin a file with U+FEFF. */
    for (const char *mark = "\xef\xbb\xbf";
         *mark != '\0' && input->fault == NULL &&
         ungetc(getc(input->file), input->file) == (uint8_t)*mark;
         mark++)
        input_byte(input);
    return input->fault == NULL;
}

void input_close(struct input *input)
{
    if (input_peek(input) != EOF)
        refuse_json(input, input->line, "more follows its end");
    if (input->file != NULL)
        fclose(input->file);
    json_tokener_free(input->tokener);
    free(input->text);
}

/* It only finds where the value ends. json-c judges the text. */
static void copy_value(struct input *input)
{
    bool in_string = false, is_escaped = false;
    size_t depth = 0;

    input->length = 0;
    for (int byte; (byte = input_byte(input)) != EOF;) {
        const bool closes = !in_string && (byte == '}' || byte == ']');

        if (!in_string && depth == 0 && input->length > 0 &&
            (closes || byte == ',' || byte == ':' || is_blank(byte))) {
            input->line -= byte == '\n';
            ungetc(byte, input->file);
            break;
        }
        *PUSH(input->text, input->length) = (char)byte;
        in_string ^= byte == '"' && !is_escaped;
        is_escaped = in_string && byte == '\\' && !is_escaped;
        input->used.objects += !in_string && (byte == '{' || byte == '[');
        input->used.values += !in_string && byte == ',';
        depth += !in_string && (byte == '{' || byte == '[');
        depth -= closes && depth > 0;
    }
    /* The final zero tells json-c that no more will come. */
    *PUSH(input->text, input->length) = '\0';
}

static bool is_plain_string(const struct input *input)
{
    return input->length >= 3 && *input->text == '"' && input->text[input->length - 2] == '"' &&
           strcspn(input->text + 1, "\"\\\n") == input->length - 3;
}

json_object *input_value(struct input *input)
{
    input_peek(input);
    size_t line = input->line;
    copy_value(input);
    const bool has_many_objects = input->used.objects > input->most.objects;
    if (has_many_objects || input->used.values > input->most.values)
        input_fail(input, kept("it has over %zu %s, which is too many for %s",
                               has_many_objects ? input->most.objects : input->most.values,
                               has_many_objects ? "objects" : "values", input->what));
    if (input->fault != NULL)
        return NULL;

    /* Most values are plain strings, and json-c changes the locale for each parse. */
    if (is_plain_string(input))
        return allocated(json_object_new_string_len(input->text + 1, (int)input->length - 3));
    json_tokener_reset(input->tokener);
    json_object *value = json_tokener_parse_ex(input->tokener, input->text, (int)input->length);
    const enum json_tokener_error error = json_tokener_get_error(input->tokener);
#if JSON_C_VERSION_NUM >= 14 << 8
    const size_t end = json_tokener_get_parse_end(input->tokener);
#else
    const size_t end = (size_t)input->tokener->char_offset;
#endif
    if (error == json_tokener_success)
        return value;
    for (size_t i = 0; i < end && i < input->length; i++)
        line += input->text[i] == '\n';
    refuse_json(input, line,
                end + 1 >= input->length && input_peek(input) == EOF
                    ? "it ends too soon"
                    : json_tokener_error_desc(error));
    return NULL;
}

static bool take_sign(struct input *input, int sign)
{
    const int byte = input_peek(input);

    if (byte != sign)
        refuse_json(input, input->line,
                    byte == EOF ? "it ends too soon" : kept("a %c is due", sign));
    return input_byte(input) == sign;
}

bool input_next(struct input *input, size_t n, const char **key)
{
    if (n == 0 && !take_sign(input, key != NULL ? '{' : '['))
        return false;
    if (input_peek(input) == (key != NULL ? '}' : ']')) {
        input_byte(input);
        return false;
    }
    if (n > 0 && !take_sign(input, ','))
        return false;
    if (key == NULL)
        return true;
    json_object *name =
        input_peek(input) == '"' || take_sign(input, '"') ? input_value(input) : NULL;
    /* It is no longer than its quoted form. */
    if (name != NULL)
        snprintf(input->text, input->length, "%s", json_object_get_string(name));
    json_object_put(name);
    *key = input->text;
    return take_sign(input, ':');
}

static int is_json_file(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');

    return entry->d_name[0] != '.' && suffix != NULL && strcmp(suffix, ".json") == 0;
}

const char **list_json_files(const char *path, size_t *count)
{
    struct dirent **entries = NULL;
    struct stat about;
    const bool is_folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    const int found = is_folder ? scandir(path, &entries, is_json_file, versionsort) : 1;

    *count = found > 0 ? (size_t)found : 0;
    if (found < 0)
        return NULL;
    const char **list = allocated(calloc(*count + 1, sizeof *list));
    for (size_t i = 0; i < *count; i++) {
        list[i] = is_folder ? kept("%s/%s", path, entries[i]->d_name) : intern(path);
        free(is_folder ? entries[i] : NULL);
    }
    free(entries);
    return list;
}
