#include "utils/pmudirect/metrics.h"

#include <stdio.h>
#include <string.h>

#include "src/catalog/formula.h"
#include "utils/pmudirect/child.h"
#include "utils/pmudirect/command.h"

static bool is_alternative_to(const struct pmud_metric *metric, const struct pmud_metric *other)
{
    return other != NULL && other->group != NULL && strcmp(metric->name, other->name) == 0;
}

static enum pmud_status check_divisor(const struct tally *tally, const struct pmud_metric *metric)
{
    if (metric->divisor == PMUD_PER_SECOND && !tally->target.is_this_machine)
        return pmud_refuse(PMUD_UNSUPPORTED, "time on the simulator is not the program's");
    if (metric->divisor == PMUD_PER_BYTE && tally->line_sizes[metric->cache_level - 1] == 0)
        return pmud_refuse(PMUD_UNSUPPORTED, "the size of a cache line is unknown");
    return PMUD_OK;
}

static _Noreturn void refuse_unknown_group(const char *group)
{
    char names[256] = "";

    for (const struct pmud_metric *metric = pmud_metrics; metric->group != NULL; metric++)
        if (metric == pmud_metrics || strcmp(metric->group, metric[-1].group) != 0)
            snprintf(strchr(names, '\0'), sizeof names - strlen(names), " %s", metric->group);
    misuse("there is no group '%s'; there are:%s", group, names);
}

void add_group(struct tally *tally, const char *group)
{
    const struct pmud_metric *added = NULL;
    bool exists = false;

    for (const struct pmud_metric *metric = pmud_metrics; metric->group != NULL; metric++) {
        if (strcasecmp(metric->group, group) != 0 || is_alternative_to(metric, added))
            continue;
        if (tally->target.is_this_machine && tally->machine.hardware.status != PMUD_OK)
            quit(EXIT_NOT_RUN, "the group %s needs hardware events, or --sim: %s", group,
                 tally->machine.hardware.text);
        exists = true;
        if (check_divisor(tally, metric) == PMUD_OK &&
            tally_add_formulas(tally, metric->numerator, metric->denominator) == PMUD_OK)
            added = metric;
        else if (!is_alternative_to(metric, metric + 1))
            tally_add_notice(tally,
                             formatted("no %s here: %s", metric->name, pmud_last_refusal()->text));
    }
    if (!exists)
        refuse_unknown_group(group);
    if (added != NULL)
        return;
    for (size_t i = 0; i < tally->notice_count; i++)
        complain("%s", tally->notices[i]);
    quit(EXIT_NOT_RUN, "no metric of the group %s can be had here" PMUD_FIX "try --sim", group);
}

static bool sum_up(const struct tally *tally, const char *text, long double *sum)
{
    struct pmud_formula formula;

    pmud_formula_parse(text, &formula);
    *sum = 0;
    for (unsigned i = 0; i < formula.count; i++) {
        const struct quantity *quantity = tally_find(tally, formula.terms[i]);

        if (quantity == NULL)
            return false;
        *sum += value_of(quantity);
    }
    return true;
}

const struct pmud_metric *next_metric(const struct tally *tally, const struct pmud_metric *previous,
                                      double *value)
{
    long double above, below;

    for (const struct pmud_metric *metric = previous != NULL ? previous + 1 : pmud_metrics;
         metric->group != NULL; metric++) {
        if (is_alternative_to(metric, previous) || check_divisor(tally, metric) != PMUD_OK ||
            !sum_up(tally, metric->numerator, &above) ||
            !sum_up(tally, metric->denominator, &below))
            continue;
        if (metric->divisor == PMUD_PER_SECOND)
            below = tally->seconds;
        else if (metric->divisor == PMUD_PER_BYTE)
            below *= tally->line_sizes[metric->cache_level - 1];
        *value = (double)(metric->scale * above / below);
        return metric;
    }
    return NULL;
}
