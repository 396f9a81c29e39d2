#include "utils/pmudirect/common/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <wchar.h>

#include "src/base/spelling.h"

#define BLANKS " \t\r\n"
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

const char *printable(const char *text)
{
    char *copy = allocated(calloc(strlen(text) + 1, 4));

    if (escape(copy, text, "") != copy + strlen(text))
        text = intern(copy);
    free(copy);
    return text;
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

const char *shell_line(const char *const *words)
{
    size_t size = 1;

    for (const char *const *word = words; *word != NULL; word++)
        size += strlen(*word) + 1;
    char *line = allocated(calloc(size, 4)), *end = line;
    for (const char *const *word = words; *word != NULL; word++)
        end = quote(word == words ? end : stpcpy(end, " "), *word);
    const char *copy = *words != NULL ? intern(line) : NULL;
    free(line);
    return copy;
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool is_among(const char *word, const char *words)
{
    const size_t length = word != NULL ? strlen(word) : 0;

    for (const char *at = words; length > 0 && (at = strstr(at, word)) != NULL; at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    return false;
}

void add_items(struct items *items, const char *list)
{
    for (const char *end;; list = end + 1) {
        const char *item = "";

        end = list + pmud_length_of_item(list);
        /* Blanks go at its ends, and around the commas within it. */
        for (const char *piece = list; piece <= end; piece += strcspn(piece, ",") + 1) {
            const char *first = piece + strspn(piece, BLANKS), *last = piece + strcspn(piece, ",");

            while (last > first && strchr(BLANKS, last[-1]) != NULL)
                last--;
            item = kept("%s%s%.*s", item, piece > list ? "," : "", (int)(last - first), first);
        }
        *PUSH(items->each, items->count) = item;
        if (*end == '\0')
            return;
    }
}
