/* The pmudirect command: finds the subcommand, and answers misuse. */
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"

static const struct command *const commands[] = {
    &doctor_command,   &stat_command,   &report_command, &diff_command,  &run_command,
    &selftest_command, &events_command, &encode_command, &import_command};

#define COMMAND_COUNT (sizeof commands / sizeof(struct command *))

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
        if (strcmp(argv[1], commands[i]->name) == 0)
            return enter_command(commands[i], argc - 1, argv + 1);
    misuse("there is no command '%s'", argv[1]);
}

/* Else a file of ours would take the number of a closed stream, and get what is printed there.
 * Printing still fails, and a command that we run still finds the stream closed. */
static void hold_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
    hold_closed_streams();
    /* All our text is UTF-8, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    return after_flushing(dispatch(argc, argv));
}
