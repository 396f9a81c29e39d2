/* What the subcommands share. */
#ifndef PMUD_UTILS_COMMAND_H
#define PMUD_UTILS_COMMAND_H

#include <getopt.h>
#include <stdlib.h>
#include <time.h>

#include "src/base/settings.h"
#include "src/base/status.h"

#define EXIT_MISUSE 2
#define LENGTH(array) (sizeof(array) / sizeof(__typeof__(*(array))))

/* `each` points to one element after the other. The array may be NULL if the count is 0. */
#define FOR_EACH(each, array, count)                                                               \
    for (__typeof__(*(array)) *each = (array); /* NOLINT(bugprone-macro-parentheses) */            \
         (count) > 0 && (each) < (array) + (count); (each)++)
/* Adds an element to an array on the heap, which may move, and gives its address. */
#define PUSH(array, count)                                                                         \
    ((array) = with_room(array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])

struct command {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *help;
    int (*run)(int argc, char **argv); /* argv[0] is the subcommand */
};

extern const struct command doctor_command, events_command, encode_command, stat_command,
    run_command, selftest_command, import_command, report_command, diff_command;

int enter_command(const struct command *command, int argc, char **argv);
/* Gives the status back, or quits if stdout could not be written. */
int after_flushing(int status);

void say(const char *message);
_Noreturn void refuse_usage(const char *message);
#define complain(...) say(kept(__VA_ARGS__))
#define quit(status, ...) (complain(__VA_ARGS__), exit(status))
#define misuse(...) refuse_usage(kept(__VA_ARGS__))

/* getopt_long that deals with --help and with bad options. `letters` starts with ":" or "+:". */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
#define HELP_OPTION                                                                                \
    {                                                                                              \
        "help", no_argument, NULL, 'h'                                                             \
    }

/* Reads the arguments of a command that has no other, and says whether --json was given. */
bool takes_only_json_option(int argc, char **argv);

/* Quits with that status if a variable has a bad value. */
struct pmud_settings read_settings(int failure_status);

/* Quits if the allocation failed. */
void *allocated(void *memory);
void *with_room(void *array, size_t count, size_t size);
/* The element of a tsearch tree that equals the key. If there is none, a copy of the key is added.
 * `is_new` may be NULL. */
void *find_or_add(void **tree, const void *key, size_t size,
                  int compare(const void *, const void *), bool *is_new);
int compare_texts(const void *first, const void *second);
/* On the heap. */
PMUD_PRINTF(1, 2) char *formatted(const char *format, ...);
/* A kept text lasts as long as the command, and is stored once however often it is asked for.
 * Names, notes and paths are kept, so that nothing has to own them. */
const char *intern(const char *text);
const char *keep(char *text_on_heap);
#define kept(...) keep(formatted(__VA_ARGS__))
/* For building a list. If either text is NULL or empty, this is the other. */
const char *joined(const char *first, const char *separator, const char *second);
double seconds_on(clockid_t clock);
void set_variable(const char *name, const char *value);

#endif
