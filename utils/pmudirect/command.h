/* What the subcommands share. */
#ifndef PMUD_UTILS_COMMAND_H
#define PMUD_UTILS_COMMAND_H

#include <getopt.h>

#include "src/base/status.h"

#define EXIT_MISUSE 2

struct command {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *help;
    int (*run)(int argc, char **argv); /* argv[0] is the subcommand */
};

extern const struct command events_command, encode_command;

PMUD_PRINTF(1, 2) void complain(const char *format, ...);
PMUD_PRINTF(2, 3) _Noreturn void quit(int status, const char *format, ...);
PMUD_PRINTF(1, 2) _Noreturn void misuse(const char *format, ...);

/* getopt_long that deals with --help and with bad options. `letters` starts with ":" or "+:". */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
#define HELP_OPTION                                                                                \
    {                                                                                              \
        "help", no_argument, NULL, 'h'                                                             \
    }

/* Quits if the allocation failed. */
void *allocated(void *memory);
PMUD_PRINTF(1, 2) char *formatted(const char *format, ...);

#endif
