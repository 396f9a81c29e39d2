#include "utils/pmudirect/measure/groups.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/metrics.h"
#include "src/base/files.h"
#include "src/resolver/grouping.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/launch/child.h"

static bool is_alternative_to(const struct pmud_metric *row, const struct pmud_metric *other)
{
    return other != NULL && other->group != NULL && strcmp(row->name, other->name) == 0;
}

static bool has_word(const char *words, const char *word)
{
    for (const char *at = words; word != NULL && *at != '\0'; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");

        if (length == strlen(word) && strncmp(at, word, length) == 0)
            return true;
        at += length;
    }
    return false;
}

/* Variant and revision together, so that r1p0 comes after r0p3. */
static unsigned long arm_revision(void)
{
    char text[32];

    return pmud_read_text(text, sizeof text,
                          "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
               ? strtoul(text, NULL, 16) & 0xf0000f
               : 0;
}

static bool is_for_chip(const struct counts *counts, const struct pmud_metric *row)
{
    const struct pmud_cpu *cpu = counts->target.resolver.cpu;

    if (row->below_revision != 0 && arm_revision() >= row->below_revision)
        return false;
    return row->chips == NULL || has_word(row->chips, cpu->chip->name) ||
           has_word(row->chips, cpu->chip->vendor);
}

/* With numbers for the sizes of lines. NULL, and a refusal, if one is unknown. */
static char *formula_of(const struct counts *counts, const struct pmud_metric *row)
{
    char *formula = metric_with_lines(row->formula, counts->line_sizes);

    if (formula == NULL)
        pmud_record_refusal(PMUD_UNSUPPORTED, "the size of a cache line is unknown");
    return formula;
}

static bool is_counted(const char *name, void *counts, double *value)
{
    *value = 1;
    return strcmp(name, DURATION_NAME) == 0 ? ((struct counts *)counts)->target.is_this_machine
                                            : counts_find(counts, name) != NULL;
}

static bool add_by(enum pmud_status add(struct counts *, const char *), struct counts *counts,
                   const char *name, double *value)
{
    if (is_counted(name, counts, value))
        return true;
    if (strcmp(name, DURATION_NAME) == 0) {
        pmud_record_refusal(PMUD_UNSUPPORTED, "time on the simulator is not the program's");
        return false;
    }
    const enum pmud_status status = add(counts, name);
    if (status != PMUD_OK) {
        char *text = explain_refused_event(&counts->target, name);

        pmud_record_refusal(status, "%s", text);
        free(text);
    }
    return status == PMUD_OK;
}

static bool add_groups_event(const char *name, void *counts, double *value)
{
    return add_by(counts_add, counts, name, value);
}

static bool add_users_event(const char *name, void *counts, double *value)
{
    return add_by(counts_add_any, counts, name, value);
}

static bool has_metric(const struct counts *counts, const char *name)
{
    for (size_t i = 0; i < counts->metric_count; i++)
        if (strcmp(counts->metrics[i].name, name) == 0)
            return true;
    return false;
}

static void add_metric(struct counts *counts, struct metric metric)
{
    counts->metrics =
        allocated(reallocarray(counts->metrics, counts->metric_count + 1, sizeof metric));
    counts->metrics[counts->metric_count++] = metric;
}

/* With all its events, or not at all. */
static bool add_row(struct counts *counts, const struct pmud_metric *row, metric_lookup *provide)
{
    const unsigned term_count = counts->term_count, quantity_count = counts->quantity_count;
    char *formula = formula_of(counts, row);
    double value;

    if (formula != NULL && metric_evaluate(formula, provide, counts, &value) == PMUD_OK &&
        (row->needs == NULL || metric_evaluate(row->needs, provide, counts, &value) == PMUD_OK)) {
        add_metric(counts, (struct metric){row->name, row->group, row->unit, .formula = formula});
        return true;
    }
    counts_cut_back(counts, term_count, quantity_count);
    free(formula);
    return false;
}

static _Noreturn void refuse_unknown_group(const char *group)
{
    char names[256] = "";

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++)
        if (row == pmud_metrics() || strcmp(row->group, row[-1].group) != 0)
            snprintf(strchr(names, '\0'), sizeof names - strlen(names), " %s", row->group);
    misuse("there is no group '%s'; there are:%s", group, names);
}

/* Any other cause, such as a missing permission, is more worth telling. */
static bool is_mere_absence(enum pmud_status status)
{
    return status == PMUD_OK || status == PMUD_UNKNOWN_EVENT || status == PMUD_ABSENT_EVENT;
}

/* Tries the rows of that name. The reason stays PMUD_OK if none is for this chip. */
static bool add_first_of(struct counts *counts, const struct pmud_metric *first,
                         struct pmud_reason *reason)
{
    if (has_metric(counts, first->name))
        return true;
    for (const struct pmud_metric *row = first; is_alternative_to(first, row); row++) {
        if (!is_for_chip(counts, row))
            continue;
        if (add_row(counts, row, add_groups_event))
            return true;
        if (is_mere_absence(reason->status))
            *reason = *pmud_last_refusal();
    }
    return false;
}

static _Noreturn void refuse_group(const struct counts *counts, const char *group)
{
    const struct pmud_reason *hardware = &counts->target.machine.hardware;
    const struct pmud_real_group *real = pmud_real_groups;

    while (real->name != NULL && strcasecmp(real->name, group) != 0)
        real++;
    if (!counts->target.is_this_machine && real->name != NULL)
        quit(EXIT_NOT_RUN, "the simulator has no model for the group %s" PMUD_FIX "leave out --sim",
             group);
    if (counts->target.is_this_machine && hardware->status != PMUD_OK && !real->needs_no_core)
        quit(EXIT_NOT_RUN, "the group %s needs hardware events%s: %s", group,
             real->name == NULL ? ", or --sim" : "", hardware->text);
    for (size_t i = 0; i < counts->notice_count; i++)
        complain("%s", counts->notices[i]);
    if (real->name != NULL)
        quit(EXIT_NOT_RUN, "the group %s needs %s" PMUD_FIX "%s", group, real->source, real->fix);
    quit(EXIT_NOT_RUN, "no metric of the group %s can be had here" PMUD_FIX "try --sim", group);
}

/* Metrics that are missing for one reason share a notice. */
static void tell_of_missing(struct counts *counts, const char *name, const char *reason)
{
    char **last = counts->notice_count > 0 ? &counts->notices[counts->notice_count - 1] : NULL;
    const char *end = last != NULL ? strstr(*last, " here: ") : NULL;

    if (end == NULL || strcmp(end + strlen(" here: "), reason) != 0) {
        counts_add_notice(counts, formatted("no %s here: %s", name, reason));
        return;
    }
    char *longer = formatted("%.*s or %s%s", (int)(end - *last), *last, name, end);
    free(*last);
    *last = longer;
}

void add_group(struct counts *counts, const char *group)
{
    bool exists = false, has_any = false;

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++) {
        struct pmud_reason reason = {0};

        if (strcasecmp(row->group, group) != 0 ||
            (row != pmud_metrics() && is_alternative_to(row, row - 1)))
            continue;
        exists = true;
        if (add_first_of(counts, row, &reason))
            has_any = true;
        else if (reason.status != PMUD_OK)
            tell_of_missing(counts, row->name, reason.text);
    }
    if (!exists)
        refuse_unknown_group(group);
    if (!has_any)
        refuse_group(counts, group);
}

void add_own_metric(struct counts *counts, const char *definition)
{
    const char *start = definition + strspn(definition, " ");
    const int length = (int)strcspn(start, "=: ");
    const char *formula = start + length + strspn(start + length, " ");
    double value;

    if (length == 0 || *formula++ != '=')
        misuse("-m takes NAME=FORMULA, such as cpi=PAPI_TOT_CYC/PAPI_TOT_INS, not '%s'",
               definition);
    char *name = formatted("%.*s", length, start);
    if (has_metric(counts, name))
        misuse("there is a metric named %s already", name);
    if (metric_evaluate(formula, add_users_event, counts, &value) != PMUD_OK)
        quit(exit_status_of(pmud_last_refusal()->status), "-m %s: %s", name,
             pmud_last_refusal()->text);
    add_metric(counts, (struct metric){.name = name,
                                       .group = "user",
                                       .unit = "",
                                       .formula = formatted("%s", formula + strspn(formula, " "))});
}

static struct pmud_grouping grouping;

static bool add_to_group(const char *name, void *counts, double *value)
{
    const struct quantity *quantity = counts_find(counts, name);

    if (quantity != NULL)
        pmud_group_add(&grouping, quantity->formula, quantity->positions);
    *value = 1;
    return true;
}

void complete_metrics(struct counts *counts)
{
    double value;

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++)
        if (!row->is_estimate && is_for_chip(counts, row) && !has_metric(counts, row->name))
            add_row(counts, row, is_counted);
    FOR_EACH_QUANTITY(quantity, counts)
        pmud_group_event(&grouping, quantity->formula, quantity->positions);
    FOR_EACH_METRIC(metric, counts) {
        metric_evaluate(metric->formula, add_to_group, counts, &value);
        pmud_group_close(&grouping);
    }
    for (unsigned i = 0; i < counts->term_count; i++)
        counts->terms[i].formulas = grouping.events[i].formulas;
}
