#include "ctests/harness.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared with the case's process and its children, so that no exit status can fake a pass. */
struct outcome {
    bool finished;
    bool failed;
    bool skipped;
    char skip_reason[256];
};

static struct test_case *cases;
static struct outcome *outcome;

/* Constructors run in no promised order, so the list is kept in the order of the source. */
void test_register(struct test_case *test)
{
    struct test_case **place = &cases;

    while (*place && (*place)->line <= test->line)
        place = &(*place)->next;
    test->next = *place;
    *place = test;
}

void test_skip(const char *reason)
{
    snprintf(outcome->skip_reason, sizeof(outcome->skip_reason), "%s", reason);
    outcome->skipped = true;
    outcome->finished = true;
    exit(EXIT_SUCCESS);
}

void test_fail(struct test_site site, const char *format, ...)
{
    va_list arguments;

    outcome->failed = true;
    printf("# %s:%d: %s ", site.file, site.line, site.expression);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n");
    /* Not _exit: the library's exit code frees the counters for the next case. */
    exit(EXIT_FAILURE);
}

void test_check_str_has(struct test_site site, const char *text, const char *part)
{
    if (!text)
        test_fail(site, "is null, so it lacks \"%s\"", part);
    if (!strstr(text, part))
        test_fail(site, "lacks \"%s\": it is \"%s\"", part, text);
}

bool test_counts_overhead(void)
{
    return getenv("TEST_OVERHEAD") != NULL;
}

static bool passes(const struct test_case *test)
{
    int status = 0;

    *outcome = (struct outcome){0};
    pid_t child = fork();
    if (child == 0) {
        test->run();
        outcome->finished = true;
        exit(EXIT_SUCCESS);
    }

    if (child < 0 || waitpid(child, &status, 0) < 0)
        printf("# cannot run the case: %s\n", strerror(errno));
    else if (WIFSIGNALED(status))
        printf("# killed by signal %d (%s)\n", WTERMSIG(status), strsignal(WTERMSIG(status)));
    else if (outcome->failed)
        return false;
    else if (!outcome->finished || WEXITSTATUS(status) != 0)
        printf("# the case exited by itself, with status %d\n", WEXITSTATUS(status));
    else
        return true;
    return false;
}

static bool run_and_report(const struct test_case *test)
{
    if (!passes(test)) {
        printf("not ok - %s\n", test->name);
        return false;
    }
    if (outcome->skipped)
        printf("ok - %s # SKIP %s\n", test->name, outcome->skip_reason);
    else
        printf("ok - %s\n", test->name);
    return true;
}

static bool run_named(const char *name)
{
    for (const struct test_case *test = cases; test; test = test->next)
        if (strcmp(test->name, name) == 0)
            return run_and_report(test);
    printf("# there is no such case\nnot ok - %s\n", name);
    return false;
}

int main(int argc, char **argv)
{
    bool all_passed = true;

    /* A child must inherit no buffered output, and lose none when it crashes. */
    setvbuf(stdout, NULL, _IOLBF, 0);

    outcome =
        mmap(NULL, sizeof(*outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (outcome == MAP_FAILED) {
        perror("mmap");
        return EXIT_FAILURE;
    }

    if (argc > 1) {
        for (int i = 1; i < argc; i++)
            all_passed &= run_named(argv[i]);
    } else {
        for (const struct test_case *test = cases; test; test = test->next)
            all_passed &= run_and_report(test);
    }
    return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
