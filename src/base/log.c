#include "src/base/log.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define PREFIX "pmudirect: "

static bool is_verbose;

void pmud_log_set_verbose(bool verbose)
{
    is_verbose = verbose;
}

bool pmud_log_is_verbose(void)
{
    return is_verbose;
}

static PMUD_PRINTF(1, 0) void write_line(const char *format, va_list arguments)
{
    const int saved_errno = errno;
    char line[1024] = PREFIX;
    size_t length = sizeof PREFIX - 1;

    vsnprintf(line + length, sizeof line - length, format, arguments);
    /* Event names and variables are the user's text: they must not forge a line. */
    for (; line[length] != '\0'; length++)
        if (iscntrl((unsigned char)line[length]))
            line[length] = '?';
    line[length++] = '\n';
    while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}

void pmud_warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

void pmud_explain(const char *format, ...)
{
    va_list arguments;

    if (!is_verbose)
        return;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}
