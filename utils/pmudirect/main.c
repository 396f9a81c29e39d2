/* The pmudirect command: finds the subcommand, and answers misuse. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/command.h"

static const struct command *const commands[] = {&events_command, &encode_command};
static const struct command *chosen;

#define COMMAND_COUNT (sizeof commands / sizeof(struct command *))

static PMUD_PRINTF(1, 0) void say(const char *format, va_list arguments)
{
    fflush(stdout);
    fputs("pmudirect: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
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

void *allocated(void *memory)
{
    if (memory == NULL)
        quit(EXIT_FAILURE, "out of memory");
    return memory;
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

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    const int option = getopt_long(argc, argv, letters, options, NULL);

    if (option == 'h') {
        printf("Usage: pmudirect %s %s\n\n%s.\n\n%s", chosen->name, chosen->arguments,
               chosen->summary, chosen->help);
        exit(EXIT_SUCCESS);
    }
    if (option == ':')
        misuse("%s needs a value", argv[optind - 1]);
    if (option == '?' && optopt != 0 && strncmp(argv[optind - 1], "--", 2) != 0)
        misuse("there is no option -%c", optopt);
    if (option == '?')
        misuse("there is no option %s", argv[optind - 1]);
    return option;
}

static void print_help(void)
{
    puts("Usage: pmudirect COMMAND [ARGUMENT]...\n");
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
    puts("\n'pmudirect COMMAND --help' tells more; 'pmudirect --version' gives the version.");
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        misuse("a command is missing");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help();
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("pmudirect " PMUD_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(argv[1], commands[i]->name) == 0) {
            chosen = commands[i];
            return chosen->run(argc - 1, argv + 1);
        }
    misuse("there is no command '%s'", argv[1]);
}

int main(int argc, char **argv)
{
    const int status = dispatch(argc, argv);

    if (fflush(stdout) != 0 || ferror(stdout))
        quit(EXIT_FAILURE, "cannot write the output: %m");
    return status;
}
