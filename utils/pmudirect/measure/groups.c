#include "utils/pmudirect/measure/groups.h"

#include <stdlib.h>
#include <string.h>

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/measure/chip_rows.h"
#include "utils/pmudirect/measure/host_facts.h"

static bool is_alternative_to(const struct pmud_metric *row, const struct pmud_metric *other)
{
    return other != NULL && other->group != NULL && strcmp(row->name, other->name) == 0;
}

static bool is_for_chip(const struct counts *counts, const struct pmud_metric *row)
{
    return is_row_for(row, counts->target.resolver.cpu,
                      row->below_revision != 0 ? arm_revision() : 0);
}

static enum pmud_status add_events_of(struct counts *counts, const struct named_formula *formula,
                                      bool asks_components)
{
    FOR_EACH(name, formula->names, formula->name_count) {
        const bool is_duration = strcmp(*name, DURATION_NAME) == 0;
        const enum pmud_status status =
            is_duration ? PMUD_OK : counts_add(counts, *name, asks_components);

        if (is_duration && !counts->target.is_this_machine)
            return pmud_refuse(PMUD_UNSUPPORTED, "time on the simulator is not the program's");
        if (status != PMUD_OK)
            return pmud_refuse(status, "%s", explain_refused_event(&counts->target, *name));
    }
    return PMUD_OK;
}

/* What a row needs besides its events. */
static enum pmud_status check_setting(const struct counts *counts, const struct pmud_metric *row)
{
    if (row->needs_nps1 && !has_one_node_a_socket())
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "AMD's formula for these memory channels holds only with one NUMA node "
                           "on each socket" PMUD_FIX "choose NPS1 in the firmware");
    if (counts->result->origin.cpus != NULL && strstr(row->formula, "TASK-CLOCK") != NULL)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "a CPU's clock runs while it is idle, and its cycles do not" PMUD_FIX
                           "leave out -a and -C");
    return PMUD_OK;
}

static void add_metric(struct counts *counts, struct column metric)
{
    if (add_metric_column(counts->result, metric) == NULL)
        misuse("one run gives at most %d metrics", MOST_COLUMNS);
}

static bool has_or_adds(struct counts *counts, const struct named_formula *formula, bool may_add)
{
    return formula != NULL && (may_add ? add_events_of(counts, formula, false) == PMUD_OK
                                       : has_events_of(counts->result, formula));
}

/* With all its events, or not at all. On failure, `found` gains the number that could be had. */
static bool add_row(struct counts *counts, const struct pmud_metric *row, bool may_add_events,
                    unsigned *found)
{
    const unsigned term_count = counts->term_count;
    const size_t event_count = counts->result->event_count;
    const unsigned *lines = counts->line_sizes;
    const unsigned khz = strstr(row->formula, "#4") != NULL ? reference_khz() : 0;
    const struct named_formula *formula =
        compile_with_constants(row->formula, (unsigned[]){lines[0], lines[1], lines[2], khz});

    if (has_or_adds(counts, formula, may_add_events) && check_setting(counts, row) == PMUD_OK &&
        (row->needs == NULL || has_or_adds(counts, compile_formula(row->needs), may_add_events))) {
        add_metric(counts,
                   (struct column){row->name, row->unit, .group = row->group, .formula = formula});
        return true;
    }
    for (unsigned i = 0; formula != NULL && i < formula->name_count; i++)
        *found += counts_find(counts, formula->names[i]) != NULL;
    counts_cut_back(counts, term_count, event_count);
    return false;
}

static _Noreturn void refuse_unknown_group(const char *group)
{
    const char *names = NULL;

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++)
        if (row == pmud_metrics() || strcmp(row->group, row[-1].group) != 0)
            names = joined(names, " ", row->group);
    misuse("there is no group '%s'; there are: %s", group, names);
}

/* Any other cause, such as a missing permission, is more worth telling. */
static bool is_mere_absence(enum pmud_status status)
{
    return status == PMUD_OK || status == PMUD_UNKNOWN_EVENT || status == PMUD_ABSENT_EVENT;
}

static bool is_asked(struct items groups, const char *group)
{
    FOR_EACH(each, groups.each, groups.count)
        if (strcasecmp(*each, group) == 0)
            return true;
    return false;
}

static bool is_needless(const struct counts *counts, const struct pmud_metric *row)
{
    FOR_EACH_METRIC(metric, counts->result)
        if (row->instead_of != NULL && is_among(metric->name, row->instead_of))
            return true;
    return false;
}

/* Tries the rows of that name. The reason is that of the row which came nearest, and stays
 * PMUD_OK if there is nothing to tell. */
static bool add_first_of(struct counts *counts, const struct pmud_metric *first,
                         struct items groups, struct pmud_reason *reason)
{
    bool has_row = false;
    unsigned most_found = 0;

    if (find_metric(counts->result, first->name) != NULL)
        return true;
    for (const struct pmud_metric *row = first; is_alternative_to(first, row); row++) {
        if (!is_for_chip(counts, row) || is_needless(counts, row))
            continue;
        unsigned found = 0;
        has_row = true;
        if (row->with_group != NULL && !is_asked(groups, row->with_group)) {
            if (counts->is_for_papi)
                continue;
            pmud_record_refusal(PMUD_UNSUPPORTED,
                                "it needs the events of another group" PMUD_FIX "add -g %s",
                                row->with_group);
        } else if (add_row(counts, row, true, &found)) {
            return true;
        }
        if (is_mere_absence(reason->status) &&
            (found >= most_found || !is_mere_absence(pmud_last_refusal()->status))) {
            *reason = *pmud_last_refusal();
            most_found = found;
        }
        /* The next row may be for a machine with fewer kinds of controller than this one has. */
        if (!is_mere_absence(reason->status) && strstr(row->formula, "/}") != NULL)
            break;
    }
    if (!has_row && first->otherwise != NULL)
        pmud_keep_reason(reason, pmud_refuse(PMUD_UNSUPPORTED, "%s", first->otherwise));
    return false;
}

static _Noreturn void refuse_group(const struct counts *counts, const char *group)
{
    const struct pmud_reason *hardware = &counts->target.machine.hardware;
    const struct pmud_real_group *real = real_group_for(group, counts->target.resolver.cpu->chip);

    if (!counts->target.is_this_machine && real != NULL)
        quit(EXIT_NOT_RUN, "the simulator has no model for the group %s" PMUD_FIX "leave out --sim",
             group);
    if (counts->target.is_this_machine && hardware->status != PMUD_OK &&
        (real == NULL || !real->needs_no_core))
        quit(EXIT_NOT_RUN, "the group %s needs hardware events%s: %s", group,
             real == NULL ? ", or --sim" : "", hardware->text);
    FOR_EACH(notice, counts->result->notices.each, counts->result->notices.count)
        complain("%s", *notice);
    if (real != NULL)
        quit(EXIT_NOT_RUN, "the group %s needs %s" PMUD_FIX "%s", group, real->source, real->fix);
    quit(EXIT_NOT_RUN, "no metric of the group %s can be had here" PMUD_FIX "try --sim", group);
}

/* Metrics that are missing for one reason share a notice. */
static void tell_of_missing(struct counts *counts, const char *name, const char *reason)
{
    struct remarks *notices = &counts->result->notices;
    const char **last = notices->count > 0 ? &notices->each[notices->count - 1] : NULL;
    const char *end = last != NULL ? strstr(*last, " here: ") : NULL;

    if (end == NULL || strcmp(end + strlen(" here: "), reason) != 0)
        add_notice(counts->result, "no %s here: %s", name, reason);
    else
        *last = kept("%.*s or %s%s", (int)(end - *last), *last, name, end);
}

static void add_group(struct counts *counts, const char *group, struct items groups)
{
    bool exists = false, has_any = false;

    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++) {
        struct pmud_reason reason = {0};

        if (strcasecmp(row->group, group) != 0 ||
            (row != pmud_metrics() && is_alternative_to(row, row - 1)))
            continue;
        exists = true;
        if (add_first_of(counts, row, groups, &reason))
            has_any = true;
        else if (reason.status != PMUD_OK)
            tell_of_missing(counts, row->name, reason.text);
    }
    if (!exists)
        refuse_unknown_group(group);
    if (!has_any)
        refuse_group(counts, group);
}

void add_groups(struct counts *counts, struct items groups)
{
    FOR_EACH(group, groups.each, groups.count)
        add_group(counts, *group, groups);
}

void add_own_metric(struct counts *counts, const char *definition)
{
    const char *start = definition + strspn(definition, " ");
    const int length = (int)strcspn(start, "=: ");
    const char *text = start + length + strspn(start + length, " "),
               *name = kept("%.*s", length, start);

    if (length == 0 || *text++ != '=')
        misuse("-m takes NAME=FORMULA, such as cpi=PAPI_TOT_CYC/PAPI_TOT_INS, not '%s'",
               definition);
    if (find_metric(counts->result, name) != NULL)
        misuse("there is a metric named %s already", name);
    const struct named_formula *formula = compile_formula(text + strspn(text, " "));
    if (formula == NULL)
        misuse("-m %s: %s; an odd name goes in braces, as {cpu/event=0xc0,umask=0/}", name,
               pmud_last_refusal()->text);
    if (add_events_of(counts, formula, true) != PMUD_OK)
        quit(exit_status_of(pmud_last_refusal()->status), "-m %s: %s", name,
             pmud_last_refusal()->text);
    add_metric(counts, (struct column){name, .group = "user", .formula = formula});
}

void complete_metrics(struct counts *counts)
{
    for (const struct pmud_metric *row = pmud_metrics(); row->group != NULL; row++)
        if (!row->is_only_asked && is_for_chip(counts, row) &&
            find_metric(counts->result, row->name) == NULL)
            add_row(counts, row, false, &(unsigned){0});
    FOR_EACH(quantity, counts->quantities, counts->result->event_count)
        pmud_group_event(&counts->grouping, quantity->formula, quantity->positions);
    FOR_EACH_METRIC(metric, counts->result) {
        FOR_EACH(name, metric->formula->names, metric->formula->name_count) {
            const struct quantity *quantity = counts_find(counts, *name);

            if (quantity != NULL)
                pmud_group_add(&counts->grouping, quantity->formula, quantity->positions);
        }
        pmud_group_close(&counts->grouping);
    }
}
