#include "utils/pmudirect/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/common/text.h"

static const struct command *chosen;

int enter_command(const struct command *command, int argc, char **argv)
{
    chosen = command;
    return command->run(argc, argv);
}

static PMUD_PRINTF(1, 0) void say(const char *format, va_list arguments)
{
    char message[2048];

    vsnprintf(message, sizeof message, format, arguments);
    char *line = printable(message);
    fflush(stdout);
    fprintf(stderr, "pmudirect: %s\n", line);
    free(line);
}

void complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void quit(int status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    exit(status);
}

void misuse(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    if (chosen != NULL)
        fprintf(stderr, "Usage: pmudirect %s %s\n", chosen->name, chosen->arguments);
    else
        fputs("Try 'pmudirect --help'.\n", stderr);
    exit(EXIT_MISUSE);
}

struct pmud_settings read_settings(int failure_status)
{
    struct pmud_settings settings;

    if (pmud_settings_read(&settings) != PMUD_OK)
        quit(failure_status, "%s", pmud_last_refusal()->text);
    return settings;
}

void *allocated(void *memory)
{
    if (memory != NULL)
        return memory;
    fputs("pmudirect: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

char *formatted(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length >= 0 ? text : NULL);
}

void set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1) != 0)
        allocated(NULL);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    const int option = getopt_long(argc, argv, letters, options, NULL);

    if (option == 'h') {
        printf("Usage: pmudirect %s %s\n\n%s.\n\n%s", chosen->name, chosen->arguments,
               chosen->summary, chosen->help);
        exit(after_flushing(EXIT_SUCCESS));
    }
    if (option == ':')
        misuse("%s needs a value", argv[optind - 1]);
    if (option == '?' && optopt != 0 && strncmp(argv[optind - 1], "--", 2) != 0)
        misuse("there is no option -%c", optopt);
    if (option == '?')
        misuse("there is no option %s", argv[optind - 1]);
    return option;
}

int after_flushing(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        quit(EXIT_FAILURE, "cannot write the output: %m");
    return status;
}

bool takes_only_json_option(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, HELP_OPTION, {0}};
    bool is_given = false;

    while (next_option(argc, argv, ":h", options) != -1)
        is_given = true;
    if (optind < argc)
        misuse("'%s' is one argument too many", argv[optind]);
    return is_given;
}
