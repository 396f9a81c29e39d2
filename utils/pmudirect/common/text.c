#include "utils/pmudirect/common/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "utils/pmudirect/command.h"

#define PLAIN_IN_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

size_t decode_utf8(const char *text, uint32_t *character)
{
    wchar_t wide = (unsigned char)*text;
    const size_t length = wide < 0x80 ? 1 : mbrtowc(&wide, text, MB_LEN_MAX, &(mbstate_t){0});

    *character = (uint32_t)wide;
    return length <= 4 && wide <= (length == 1 ? 0x7f : 0x10ffff) ? length : 0;
}

int display_width(const char *text)
{
    int width = 0;

    for (size_t length; *text != '\0'; text += MAX(length, 1)) {
        uint32_t character;

        length = decode_utf8(text, &character);
        /* One that is newer than the C library has no width there. */
        width += abs(wcwidth((wchar_t)character));
    }
    return width;
}

bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* Gives the end of what it wrote, which is at most four bytes for each one of the text. */
static char *escape(char *out, const char *text, const char *backslashed)
{
    for (size_t length; *text != '\0'; text += length) {
        uint32_t character;

        length = decode_utf8(text, &character);
        if (length == 0 || is_control(character)) {
            out += sprintf(out, "\\x%02x", (unsigned char)*text);
            length = 1;
            continue;
        }
        if (strchr(backslashed, *text) != NULL)
            *out++ = '\\';
        out = mempcpy(out, text, length);
    }
    *out = '\0';
    return out;
}

char *printable(const char *text)
{
    char *copy = allocated(calloc(strlen(text) + 1, 4));

    escape(copy, text, "");
    return copy;
}

static char *quote(char *out, const char *word)
{
    const size_t length = strlen(word);

    if (length > 0 && strspn(word, PLAIN_IN_SHELL) == length)
        return stpcpy(out, word);
    *out = '\'';
    char *end = escape(out + 1, word, "'");
    if (end != out + 1 + length)
        end = escape(stpcpy(out, "$'"), word, "'\\");
    return stpcpy(end, "'");
}

char *shell_line(char *const *words)
{
    size_t size = 1;

    for (char *const *word = words; *word != NULL; word++)
        size += strlen(*word) + 1;
    char *line = allocated(calloc(size, 4)), *end = line;
    for (char *const *word = words; *word != NULL; word++)
        end = quote(word == words ? end : stpcpy(end, " "), *word);
    return line;
}

/* Gives the text without the blanks at its ends. */
static char *trimmed(char *text)
{
    for (char *end = strchr(text, '\0'); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

void drop_blanks_at_commas(char *list)
{
    char *next = list;

    for (char *rest = list; rest != NULL;) {
        const char *item = trimmed(strsep(&rest, ","));
        const size_t length = strlen(item);

        next = (char *)memmove(next, item, length + 1) + length;
        *next++ = rest != NULL ? ',' : '\0';
    }
}

char *next_event_name(char **rest)
{
    char *name = *rest, *end = name;
    bool in_terms = false;

    if (name == NULL)
        return NULL;
    for (; *end != '\0' && (*end != ',' || in_terms); end++)
        in_terms ^= *end == '/';
    *rest = *end != '\0' ? end + 1 : NULL;
    *end = '\0';
    return name;
}
