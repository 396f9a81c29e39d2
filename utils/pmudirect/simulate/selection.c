#include "utils/pmudirect/simulate/selection.h"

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

void selection_judge(const struct selection *selection, const struct tally *tally,
                     struct result *result)
{
    const char *options = NULL;

    FOR_EACH(pattern, selection->patterns, selection->pattern_count) {
        const char *option = shell_line((const char *[]){pattern->option, pattern->text, NULL});

        options = joined(options, " ", option);
        if ((tally->matched_patterns & PMUD_BIT(pattern - selection->patterns)) == 0)
            add_fault(result,
                      "%s matched no function that ran" PMUD_FIX "take a name from --profile; a "
                      "function that was inlined or stripped has none",
                      option);
    }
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
