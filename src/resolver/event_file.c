#include "src/resolver/event_file.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"
#define UTF8_MARK "\xef\xbb\xbf"
#define LARGEST_FILE (16 << 20)

/* What Excel saves as "Unicode Text", and PowerShell by default. */
static enum pmud_status decode_utf16(char **text, size_t *size)
{
    size_t room = 2 * *size;
    char *decoded = calloc(room + 1, 1), *in = *text, *out = decoded;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    const bool is_done = decoded != NULL && converter != (iconv_t)-1 &&
                         iconv(converter, &in, size, &out, &room) != (size_t)-1;
    const enum pmud_status status = is_done ? PMUD_OK : pmud_refuse_errno("decoding UTF-16");

    if (converter != (iconv_t)-1)
        iconv_close(converter);
    free(*text);
    *text = decoded;
    *size = is_done ? (size_t)(out - decoded) : 0;
    return status;
}

/* It may be a pipe, so its size is unknown. */
static enum pmud_status read_all(FILE *file, char **text, size_t *size)
{
    for (size_t room = 1 << 14; room <= LARGEST_FILE; room *= 2) {
        char *larger = realloc(*text, room + 1);

        if (larger == NULL)
            return pmud_refuse_errno("reading it");
        *text = larger;
        *size += fread(larger + *size, 1, room - *size, file);
        larger[*size] = '\0';
        if (*size < room)
            return ferror(file) ? pmud_refuse_errno("reading it") : PMUD_OK;
    }
    return pmud_refuse(PMUD_BAD_ARGUMENT, "it has %d MiB or more", LARGEST_FILE >> 20);
}

enum pmud_status pmud_event_file_load(const char *path, char **text)
{
    FILE *file = fopen(path, "re");
    size_t size = 0;

    *text = NULL;
    if (file == NULL)
        return pmud_refuse_errno("opening it");
    enum pmud_status status = read_all(file, text, &size);
    fclose(file);
    if (status == PMUD_OK && *text != NULL &&
        (strncmp(*text, "\xff\xfe", 2) == 0 || strncmp(*text, "\xfe\xff", 2) == 0))
        status = decode_utf16(text, &size);
    if (status == PMUD_OK && *text != NULL && strlen(*text) < size)
        status =
            pmud_refuse(PMUD_BAD_ARGUMENT, "it has a zero byte, so it is not UTF-8, nor UTF-16 "
                                           "with a byte order mark");
    if (status != PMUD_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}

/* Fields */

struct line {
    const char *at, *end;
    char separator;
    char *out;       /* where the next field's text goes */
    bool was_quoted; /* of the last field */
};

static const char *skip_blanks(const struct line *line, const char *at)
{
    while (at < line->end && *at != line->separator && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

/* Copies what stands in double quotes. False unless those close, and end the field. */
static bool copy_quoted(struct line *line)
{
    const char *at = line->at + 1;
    char *out = line->out;

    for (; at < line->end && (*at != '"' || at[1] == '"'); at++) {
        at += *at == '"';
        *out++ = *at;
    }
    if (at == line->end || ((at = skip_blanks(line, at + 1)) < line->end && *at != line->separator))
        return false;
    line->at = at;
    line->out = out;
    return true;
}

/* The next field that is not empty, without the blanks around it; or NULL. */
static char *next_field(struct line *line)
{
    while ((line->at = skip_blanks(line, line->at)) < line->end) {
        char *field = line->out;

        line->was_quoted = *line->at == '"' && copy_quoted(line);
        while (line->at < line->end && *line->at != line->separator)
            *line->out++ = *line->at++;
        line->at += line->at < line->end;
        while (line->out > field && strchr(BLANKS, line->out[-1]) != NULL)
            line->out--;
        if (line->out > field) {
            *line->out++ = '\0';
            return field + strspn(field, BLANKS);
        }
    }
    return NULL;
}

/* Definitions */

static enum pmud_remark remark_named(const char *field)
{
    static const char *const keys[] = {"NOTE", "SDESC", "LDESC"};
    enum pmud_remark remark = PMUD_NOTE;

    while (remark < PMUD_REMARKS && strcasecmp(field, keys[remark]) != 0)
        remark++;
    return remark;
}

/* Any pair of marks or brackets may stand for quotes. */
static char *unwrap(char *text)
{
    static const char opening[] = "(<{[", closing[] = ")>}]";
    const char *bracket = strchr(opening, *text);
    char *last = strchr(text, '\0') - 1;

    if (last == text || !ispunct((unsigned char)*text) ||
        *last != (bracket != NULL ? closing[bracket - opening] : *text))
        return text;
    *last = '\0';
    return text + 1;
}

/* A text runs up to the next key, so it needs no quotes for its commas. */
static void read_remarks(struct line *line, const char *key, struct pmud_entry *entry)
{
    while (key != NULL) {
        const enum pmud_remark remark = remark_named(key);
        char *text = next_field(line), *field;
        const bool is_quoted = line->was_quoted;

        if (text == NULL)
            return;
        while ((field = next_field(line)) != NULL && remark_named(field) == PMUD_REMARKS) {
            char *end = strchr(text, '\0');

            if (is_quoted)
                continue;
            memmove(end + 2, field, strlen(field) + 1);
            end[0] = line->separator == ';' ? ';' : ',';
            end[1] = ' ';
            line->out = strchr(end, '\0') + 1;
        }
        entry->remarks[remark] = is_quoted ? text : unwrap(text);
        key = field;
    }
}

enum type {
    ALIAS,
    COMPOUND,
    SUM,
    DIFFERENCE,
    RATE,
    RATE_OF_SUM,
    POSTFIX,
    INFIX,
    TYPES
};

static enum type type_named(const char *field)
{
    static const char *const names[] = {"NOT_DERIVED",     "DERIVED_CMPD", "DERIVED_ADD",
                                        "DERIVED_SUB",     "DERIVED_PS",   "DERIVED_ADD_PS",
                                        "DERIVED_POSTFIX", "DERIVED_INFIX"};
    enum type type = ALIAS;

    while (type < TYPES && strcasecmp(field, names[type]) != 0)
        type++;
    return type;
}

static enum pmud_status compile(enum type type, const char *text, unsigned count,
                                struct pmud_formula *formula)
{
    if (type == POSTFIX || type == INFIX)
        return (type == INFIX ? pmud_formula_from_infix : pmud_formula_from_postfix)(text, count,
                                                                                     formula);
    formula->length = 0;
    if (type == RATE || type == RATE_OF_SUM) {
        if (count < 2)
            return pmud_refuse(PMUD_BAD_ARGUMENT, "a rate takes two events" PMUD_FIX
                                                  "list the cycles, then what to count");
        pmud_formula_append_chain(formula, PMUD_ADD, 1, type == RATE ? 2 : count);
        pmud_formula_append(formula, PMUD_PUSH_HERTZ, 0);
        pmud_formula_append(formula, PMUD_MULTIPLY, 0);
        pmud_formula_append(formula, PMUD_PUSH_TERM, 0);
        pmud_formula_append(formula, PMUD_DIVIDE, 0);
    } else {
        pmud_formula_append_chain(formula, type == SUM ? PMUD_ADD : PMUD_SUBTRACT, 0,
                                  type == SUM || type == DIFFERENCE ? count : 1);
    }
    return pmud_formula_finish(formula, count);
}

static enum pmud_status read_definition(struct line *line, struct pmud_entry *entry)
{
    const char *field, *formula = NULL;
    unsigned count = 0;

    entry->name = next_field(line);
    if (entry->name == NULL || (field = next_field(line)) == NULL)
        return pmud_refuse(PMUD_BAD_ARGUMENT,
                           "the line ends early" PMUD_FIX "write it as EVENT,NAME,TYPE,EVENTS...");
    const enum type type = type_named(field);
    if (type == TYPES)
        return pmud_refuse(PMUD_BAD_ARGUMENT,
                           "there is no type %.40s" PMUD_FIX
                           "write NOT_DERIVED, or DERIVED_ and one of ADD, SUB, INFIX, POSTFIX, "
                           "PS, ADD_PS and CMPD",
                           field);
    if (type == POSTFIX || type == INFIX)
        formula = next_field(line);
    while ((field = next_field(line)) != NULL && *field != '#' &&
           remark_named(field) == PMUD_REMARKS) {
        if (count == PMUD_MAX_LISTED)
            return pmud_refuse(PMUD_BAD_ARGUMENT, "it lists over %d events", PMUD_MAX_LISTED);
        entry->events[count++] = field;
    }
    if (count == 0)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "it lists no event");
    if (field != NULL && *field != '#')
        read_remarks(line, field, entry);
    entry->is_count = type == DIFFERENCE;
    return compile(type, formula, count, &entry->formula);
}

/* Lines */

static enum pmud_status read_heading(struct pmud_event_file *file, struct line *line)
{
    const char *pmu = next_field(line);

    file->in_section &= file->in_heading;
    file->in_heading = file->had_heading = true;
    if (pmu == NULL)
        return pmud_refuse(PMUD_BAD_ARGUMENT, "it names no PMU" PMUD_FIX "write CPU,%s", file->pmu);
    if (strcasecmp(pmu, file->pmu) != 0 &&
        (file->architecture == NULL || strcasecmp(pmu, file->architecture) != 0))
        return PMUD_OK;
    const char *number = next_field(line);
    char *end = NULL;
    if (number != NULL && *number != '#' && strtol(number, &end, 10) != file->pmu_number &&
        end != number)
        return PMUD_OK;
    if (end != NULL && end == number)
        return pmud_refuse(
            PMUD_BAD_ARGUMENT,
            "%.40s follows the PMU's name" PMUD_FIX "give each PMU a CPU line of its own", number);
    file->in_section = file->had_section = true;
    return PMUD_OK;
}

enum keyword {
    COMMENT,
    HEADING,
    DEFINITION,
    UNKNOWN
};

/* What follows the first word is the line's separator. */
static enum keyword read_keyword(struct line *line)
{
    const char *word = line->at + strspn(line->at, "\",;" BLANKS);
    const char *after = word;

    if (word == line->end || *word == '#' || strncmp(word, "sep=", strlen("sep=")) == 0)
        return COMMENT;
    while ((*after | ' ') >= 'a' && (*after | ' ') <= 'z')
        after++;
    const size_t length = (size_t)(after - word);
    const enum keyword keyword = length == 3 && strncasecmp(word, "CPU", length) == 0 ? HEADING
                                 : (length == 6 && strncasecmp(word, "PRESET", length) == 0) ||
                                         (length == 5 && strncasecmp(word, "EVENT", length) == 0)
                                     ? DEFINITION
                                     : UNKNOWN;

    after += *after == '"';
    const char *next = *after == ',' ? after : after + strspn(after, BLANKS);
    if (*next == ',' || *next == ';')
        line->separator = *next;
    else if (memchr(after, '\t', (size_t)(next - after)) != NULL)
        line->separator = '\t';
    /* PAPI's manual also writes "CPU nhm". */
    else if (next < line->end && (next == after || keyword != HEADING))
        return UNKNOWN;
    line->at = keyword != UNKNOWN ? next : line->at;
    return keyword;
}

static struct line next_line(struct pmud_event_file *file)
{
    const char *start = file->rest, *end = strchrnul(start, '\n');
    const char *carriage_return = memchr(start, '\r', (size_t)(end - start));

    /* Those that a line feed follows end no line of their own. */
    if (carriage_return != NULL && carriage_return + strspn(carriage_return, "\r") != end)
        end = carriage_return;
    file->rest = end + (*end != '\0');
    file->line++;
    /* Not only in the first line, since files get joined. */
    if (*start == *UTF8_MARK && strncmp(start, UTF8_MARK, strlen(UTF8_MARK)) == 0)
        start += strlen(UTF8_MARK);
    return (struct line){.at = start,
                         .end = carriage_return != NULL ? carriage_return : end,
                         .separator = ',',
                         .out = file->fields};
}

/* Nearly all of PAPI's table is for other chips. Stops at the end, or at a heading that may be
 * ours. */
static void skip_other_sections(struct pmud_event_file *file)
{
    static const char heading[] = "\nCPU,";
    const size_t length = strlen(file->pmu);
    const char *at = file->rest - 1;

    while ((at = strstr(at, heading)) != NULL &&
           strncasecmp(at + strlen(heading), file->pmu, length) != 0)
        at += strlen(heading);
    file->rest = at != NULL ? at + 1 : strchr(file->rest, '\0');
}

bool pmud_event_file_next(struct pmud_event_file *file, struct pmud_entry *entry,
                          enum pmud_status *status)
{
    entry->name = NULL;
    memset(entry->remarks, 0, sizeof entry->remarks);
    while (*file->rest != '\0') {
        struct line line = next_line(file);
        const enum keyword keyword = read_keyword(&line);
        const size_t length = (size_t)(line.end - line.at);
        const bool is_foreign = keyword == DEFINITION && file->had_heading && !file->in_section;

        file->in_heading &= keyword != DEFINITION;
        if (is_foreign && file->is_papis)
            skip_other_sections(file);
        if (keyword == COMMENT || is_foreign)
            continue;
        /* Joining a remark's fields can add half as much again. */
        if (length > sizeof file->fields / 2)
            *status = pmud_refuse(PMUD_BAD_ARGUMENT, "the line has over %zu bytes",
                                  sizeof file->fields / 2);
        else if (keyword == UNKNOWN)
            *status = pmud_refuse(PMUD_BAD_ARGUMENT,
                                  "\"%.*s\" starts with none of CPU, PRESET and EVENT" PMUD_FIX
                                  "start a comment with #, and part fields with commas",
                                  length < 40 ? (int)length : 40, line.at);
        else if (keyword == HEADING)
            *status = read_heading(file, &line);
        else if (!file->had_heading)
            *status =
                pmud_refuse(PMUD_BAD_ARGUMENT,
                            "no CPU line comes before it" PMUD_FIX "put CPU,%s first", file->pmu);
        else
            *status = read_definition(&line, entry);
        if (keyword != HEADING || *status != PMUD_OK)
            return true;
    }
    return false;
}
