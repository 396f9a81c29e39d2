/* The part of a simulated run that `stat` counts. */
#ifndef PMUD_UTILS_SIMULATE_SELECTION_H
#define PMUD_UTILS_SIMULATE_SELECTION_H

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/simulate/tally.h"

enum {
    ONLY_OPTION = 0x80,
    SKIP_OPTION,
    FAST_FORWARD_OPTION,
    WITH_WAITING_OPTION
};

#define SELECTION_OPTIONS                                                                          \
    {"only", required_argument, NULL, ONLY_OPTION},                                                \
        {"skip", required_argument, NULL, SKIP_OPTION},                                            \
        {"fast-forward", no_argument, NULL, FAST_FORWARD_OPTION},                                  \
    {                                                                                              \
        "with-waiting", no_argument, NULL, WITH_WAITING_OPTION                                     \
    }
#define SELECTION_HELP                                                                             \
    "  --only FUNCTION, --skip FUNCTION\n"                                                         \
    "               with --sim, count only it and what it calls, or all else; * and ? match\n"     \
    "  --fast-forward\n"                                                                           \
    "               run what these, or Callgrind's marks, leave out without the models\n"          \
    "  --with-waiting\n"                                                                           \
    "               count MPI's and the OpenMP runtime's work as the program's own\n"

struct selection {
    struct pattern {
        const char *option, *text;
    } patterns[PMUD_SIM_MOST_PATTERNS];
    size_t pattern_count;
    bool fast_forwards, with_waiting;
    const char *an_option; /* one that was given, or NULL */
};

/* False if the option is not one of SELECTION_OPTIONS. */
bool selection_take_option(struct selection *selection, int option);
/* Adds the tool's options. */
void selection_add_words(const struct selection *selection, struct items *command);
/* Says what was counted. What was asked for and never came is a fault. */
void selection_judge(const struct selection *selection, const struct tally *tally,
                     struct result *result);

#endif
