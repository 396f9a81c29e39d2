#include "utils/pmudirect/simulate/selection.h"

#include <stdlib.h>
#include <string.h>

static void add_pattern(struct selection *selection, const char *option)
{
    if (*optarg == '\0')
        misuse("%s needs a function's name", option);
    if (selection->pattern_count == LENGTH(selection->patterns))
        misuse("--only and --skip take %d names together; use * to match more",
               PMUD_SIM_MOST_PATTERNS);
    selection->patterns[selection->pattern_count++] = (struct pattern){option, optarg};
    selection->an_option = option;
}

bool selection_take_option(struct selection *selection, int option)
{
    switch (option) {
    case ONLY_OPTION:
    case SKIP_OPTION:
        add_pattern(selection, option == ONLY_OPTION ? "--only" : "--skip");
        return true;
    case FAST_FORWARD_OPTION:
        selection->fast_forwards = true;
        selection->an_option = "--fast-forward";
        return true;
    case WITH_WAITING_OPTION:
        selection->with_waiting = true;
        selection->an_option = "--with-waiting";
        return true;
    default:
        return false;
    }
}

void selection_add_words(const struct selection *selection, struct items *command)
{
    FOR_EACH(pattern, selection->patterns, selection->pattern_count)
        *PUSH(command->each, command->count) = kept("%s=%s", pattern->option, pattern->text);
    if (selection->fast_forwards)
        *PUSH(command->each, command->count) = "--fast-forward=yes";
    if (selection->with_waiting)
        *PUSH(command->each, command->count) = "--with-waiting=yes";
}

static const char *pattern_as_text(const struct pattern *pattern)
{
    return shell_line((const char *[]){pattern->option, pattern->text, NULL});
}

static int compare_options(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

/* The same for the same choice, in whatever order it was given. NULL if there is no pattern. */
static const char *patterns_as_text(const struct selection *selection)
{
    const char *options[PMUD_SIM_MOST_PATTERNS], *text = NULL;

    for (size_t i = 0; i < selection->pattern_count; i++)
        options[i] = pattern_as_text(&selection->patterns[i]);
    qsort(options, selection->pattern_count, sizeof *options, compare_options);
    FOR_EACH(option, options, selection->pattern_count)
        if (option == options || strcmp(*option, option[-1]) != 0)
            text = joined(text, " ", *option);
    return text;
}

void selection_judge(const struct selection *selection, const struct tally *tally,
                     struct result *result)
{
    const char *options = patterns_as_text(selection);
    const char *part = joined(options, ", ", tally->has_marks ? "what the program marks" : NULL);

    result->origin.part = joined(part, ", ", selection->fast_forwards ? "fast-forwarded" : NULL);
    result->origin.totals = selection->with_waiting ? WITH_WAITING : WITHOUT_WAITING;
    FOR_EACH(pattern, selection->patterns, selection->pattern_count)
        if ((tally->matched_patterns & PMUD_BIT(pattern - selection->patterns)) == 0)
            add_fault(result,
                      "%s matched no function that ran" PMUD_FIX "take a name from --profile; a "
                      "function that was inlined or stripped has none",
                      pattern_as_text(pattern));
    /* Two counts of nothing would pass any gate. */
    if (options != NULL && !tally->has_own_work && result->faults.count == 0)
        add_fault(result,
                  "%s left nothing to count" PMUD_FIX
                  "see whether it runs only inside what is skipped, "
                  "unmarked or waiting; MPI and the OpenMP runtime need --with-waiting",
                  options);
    if (options != NULL)
        add_notice(result, "only a part was counted: %s", options);
    if (tally->has_marks)
        add_notice(result, "only a part was counted: what the program marks for Callgrind or "
                           "Cachegrind");
    if (selection->fast_forwards && options == NULL && !tally->has_marks)
        add_fault(result, "--fast-forward waited for a mark, and none came" PMUD_FIX
                          "add --only, or mark the part with CALLGRIND_START_INSTRUMENTATION");
    else if (selection->fast_forwards)
        add_notice(result, "the rest was fast-forwarded, so the part may begin with empty caches");
    if (selection->with_waiting)
        add_notice(result, "waiting in MPI and OpenMP is counted as the program's own work");
}
