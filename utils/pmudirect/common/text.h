/* Other people's bytes, made into text that is safe to show. */
#ifndef PMUD_UTILS_COMMON_TEXT_H
#define PMUD_UTILS_COMMON_TEXT_H

#include <stdint.h>

#include "utils/pmudirect/command.h"

/* The length of the UTF-8 character at `text`, or 0 if it is not one. */
size_t decode_utf8(const char *text, uint32_t *character);

/* The columns that printable text takes on a terminal. */
int display_width(const char *text);

/* Whether it steers a terminal, breaks a line, or reorders the text around it. */
bool is_control(uint32_t character);

/* The text, with \xNN for each byte of a control character and for each that is not UTF-8. */
const char *printable(const char *text);

/* The words as one printable line, which bash reads back as the same words. NULL for none. */
const char *shell_line(const char *const *words);

bool starts_with(const char *text, const char *start);
/* Whether it is one of those words, which spaces separate. NULL is not. */
bool is_among(const char *word, const char *words);

struct items {
    const char **each;
    size_t count;
};

/* Splits the list at its commas, but not at one between the slashes of cpu/event=0xc0,umask=0/. */
void add_items(struct items *items, const char *list);

#endif
