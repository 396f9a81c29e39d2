#include "utils/pmudirect/command.h"

#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/arch/arch.h"
#include "utils/pmudirect/common/text.h"

static const struct command *chosen;

int enter_command(const struct command *command, int argc, char **argv)
{
    chosen = command;
    return command->run(argc, argv);
}

void say(const char *message)
{
    fflush(stdout);
    fprintf(stderr, "pmudirect: %.8000s\n", printable(message));
}

void refuse_usage(const char *message)
{
    say(message);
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

/* The room doubles at each power of two. */
void *with_room(void *array, size_t count, size_t size)
{
    return (count & (count - 1)) == 0 ? allocated(reallocarray(array, 2 * count + 1, size)) : array;
}

void *find_or_add(void **tree, const void *key, size_t size,
                  int compare(const void *, const void *), bool *is_new)
{
    void **found = tfind(key, tree, compare);

    if (is_new != NULL)
        *is_new = found == NULL;
    if (found == NULL)
        found = allocated(tsearch(memcpy(allocated(malloc(size)), key, size), tree, compare));
    return *found;
}

int compare_texts(const void *first, const void *second)
{
    return strcmp(first, second);
}

/* The thread that reads the simulator's records keeps names too. */
const char *intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *texts;

    pthread_mutex_lock(&lock);
    const char *copy = find_or_add(&texts, text, strlen(text) + 1, compare_texts, NULL);
    pthread_mutex_unlock(&lock);
    return copy;
}

const char *keep(char *text)
{
    const char *copy = intern(text);

    free(text);
    return copy;
}

const char *joined(const char *first, const char *separator, const char *second)
{
    if (first == NULL || *first == '\0')
        return second;
    return second == NULL || *second == '\0' ? first : kept("%s%s%s", first, separator, second);
}

double seconds_on(clockid_t clock)
{
    return (double)pmud_clock_ns(clock) / 1e9;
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
