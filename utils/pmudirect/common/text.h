/* Other people's bytes, made into text that is safe to show. */
#ifndef PMUD_UTILS_COMMON_TEXT_H
#define PMUD_UTILS_COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The length of the UTF-8 character at `text`, or 0 if it is not one. */
size_t decode_utf8(const char *text, uint32_t *character);

/* The columns that printable text takes on a terminal. */
int display_width(const char *text);

/* Whether it steers a terminal, breaks a line, or reorders the text around it. */
bool is_control(uint32_t character);

/* A copy with \xNN for each byte of a control character, and for each that is not UTF-8. */
char *printable(const char *text);

/* The words as one printable line, which bash reads back as the same words. */
char *shell_line(char *const *words);

/* In place, and at its ends too. The list may be NULL. */
void drop_blanks_at_commas(char *list);

/* As strsep at a comma, but not at one between the slashes of cpu/event=0xc0,umask=0/. */
char *next_event_name(char **rest);

#endif
