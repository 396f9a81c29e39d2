#include "utils/pmudirect/results/document.h"

#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/input.h"

#define MOST_ELEMENTS 10000000

/* For each element of a long list, and for the rest of the file. */
static const struct input_limits limits = {"a report", .mebibytes = 64, .objects = 500000,
                                           .values = 4000000, .takes_pipes = true};

const char *const long_list_names[LONG_LISTS] = {"functions", "regions", "threads", "intervals"};

struct element {
    off_t start;
    size_t size, line;
};

/* It only finds where the elements begin and end. json-c judges all the text. */
struct scanner {
    FILE *in, *rest;
    FILE *spool; /* of the elements, if they come from a pipe */
    bool is_pipe, in_string, is_escaped;
    off_t offset;
    size_t line, depth, rest_size;
    char key[sizeof "intervals" + 1]; /* the last string of the top object, cut short */
    size_t key_length;
};

static int next(struct scanner *scanner)
{
    const int byte = getc_unlocked(scanner->in);

    scanner->offset++;
    scanner->line += byte == '\n';
    if (byte == '"' && !scanner->is_escaped) {
        scanner->in_string = !scanner->in_string;
        if (scanner->in_string && scanner->depth == 1)
            scanner->key_length = 0;
    } else if (!scanner->in_string) {
        scanner->depth += (size_t)(byte == '{' || byte == '[');
        scanner->depth -= (size_t)(byte == '}' || byte == ']');
    } else if (scanner->depth == 1 && scanner->key_length < sizeof scanner->key - 1) {
        scanner->key[scanner->key_length++] = (char)byte;
    }
    scanner->is_escaped = scanner->in_string && byte == '\\' && !scanner->is_escaped;
    return byte;
}

static bool is_too_large(size_t size)
{
    return size > (size_t)limits.mebibytes << 20;
}

static void keep(struct scanner *scanner, int byte)
{
    putc_unlocked(byte, scanner->rest);
    scanner->rest_size++;
}

static int next_after_blanks(struct scanner *scanner)
{
    int byte;

    do
        byte = next(scanner);
    while (byte > 0 && strchr(" \t\r\n", byte) != NULL);
    return byte;
}

/* After its opening brace. */
static void scan_element(struct scanner *scanner, struct element *element)
{
    if (scanner->is_pipe && scanner->spool == NULL && (scanner->spool = tmpfile()) == NULL)
        quit(EXIT_FAILURE, "cannot make a temporary file for a report from a pipe: %m");
    *element = (struct element){scanner->is_pipe ? ftello(scanner->spool) : scanner->offset - 1,
                                .line = scanner->line};
    for (int byte = '{'; byte != EOF && !is_too_large(element->size); byte = next(scanner)) {
        element->size++;
        if (scanner->is_pipe)
            putc_unlocked(byte, scanner->spool);
        if (scanner->depth == 2)
            return;
    }
}

/* After its opening bracket. Gives what is wrong with it, or NULL. */
static const char *scan_list(struct scanner *scanner, struct elements *list)
{
    const size_t first_line = scanner->line;
    int byte = next_after_blanks(scanner);

    for (list->count = 0; byte != ']' || list->count > 0; byte = next_after_blanks(scanner)) {
        if (byte != '{')
            return byte == EOF ? "ends too soon" : "should have an object here";
        if (list->count == MOST_ELEMENTS)
            return "has over ten million objects";
        /* The room doubles at each power of two. */
        if ((list->count & (list->count - 1)) == 0)
            list->each =
                allocated(reallocarray(list->each, 2 * list->count + 1, sizeof *list->each));
        scan_element(scanner, &list->each[list->count]);
        if (is_too_large(list->each[list->count++].size))
            return "has an object of over 64 MiB";
        byte = next_after_blanks(scanner);
        if (byte == ']')
            break;
        if (byte != ',')
            return byte == EOF ? "ends too soon" : "lacks a comma here";
    }
    /* So that a fault further on is given its true line. */
    for (size_t line = first_line; line < scanner->line; line++)
        putc_unlocked('\n', scanner->rest);
    keep(scanner, ']');
    return NULL;
}

static char *scan(struct scanner *scanner, struct document *document)
{
    for (int byte; (byte = next(scanner)) != EOF;) {
        if (byte == '\0')
            return input_has_zero_byte(document->path);
        keep(scanner, byte);
        if (is_too_large(scanner->rest_size))
            return input_is_too_large(document->path, &limits);
        if (byte != '[' || scanner->in_string || scanner->depth != 2)
            continue;
        scanner->key[scanner->key_length] = '\0';
        for (enum long_list list = 0; list < LONG_LISTS; list++) {
            const char *fault = strcmp(scanner->key, long_list_names[list]) == 0
                                    ? scan_list(scanner, &document->lists[list])
                                    : NULL;

            if (fault != NULL)
                return formatted("%s:%zu: its list of %s %s", document->path, scanner->line,
                                 long_list_names[list], fault);
        }
    }
    return ferror(scanner->in) ? formatted("%s: %m", document->path) : NULL;
}

bool document_open(struct document *document, const char *path, char **fault)
{
    struct scanner scanner = {input_open(path, &limits, fault), .line = 1};
    char *rest = NULL;
    size_t size;

    *document = (struct document){.path = formatted("%s", path)};
    if (scanner.in == NULL)
        return false;
    document->is_pipe = scanner.is_pipe = ftello(scanner.in) < 0;
    scanner.rest = allocated(open_memstream(&rest, &size));
    *fault = scan(&scanner, document);
    fclose(scanner.rest);
    document->file = scanner.is_pipe ? scanner.spool : scanner.in;
    if (scanner.is_pipe)
        fclose(scanner.in);
    const bool is_json =
        *fault == NULL && input_json(path, 1, allocated(rest), &limits, &document->top, fault);
    free(rest);
    return is_json;
}

json_object *document_element(struct document *document, enum long_list list, size_t n,
                              char **fault)
{
    const struct element *element = &document->lists[list].each[n];
    char *text = allocated(calloc(element->size + 1, 1));

    json_object_put(document->last_element);
    document->last_element = NULL;
    if (fseeko(document->file, element->start, SEEK_SET) != 0 ||
        fread(text, element->size, 1, document->file) != 1)
        *fault = formatted("%s: line %zu cannot be read again", document->path, element->line);
    else
        input_json(document->path, element->line, text, &limits, &document->last_element, fault);
    free(text);
    return document->last_element;
}

void document_close(struct document *document)
{
    if (document->file != NULL)
        fclose(document->file);
    for (enum long_list list = 0; list < LONG_LISTS; list++)
        free(document->lists[list].each);
    json_object_put(document->last_element);
    json_object_put(document->top);
    free(document->path);
}
