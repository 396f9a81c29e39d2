#include "src/counting/choice.h"

#include "src/routes/grant/on_cpu.h"

int pmud_cpu_to_count(const struct pmud_config *config)
{
    const struct pmud_part *best = config->choices[0];

    return best != NULL && best->route->counts_cpu ? pmud_only_cpu_of(0) : -1;
}

static enum pmud_status start_choice(struct pmud_set *set, struct pmud_part *choice,
                                     const struct pmud_start *start)
{
    const struct pmud_route_ops *route = choice->route;
    const enum pmud_status status =
        route->can_start != NULL ? route->can_start(choice, start) : PMUD_OK;

    if (status != PMUD_OK)
        return status;
    /* That needs the lock, which a signal handler cannot take. */
    if (!start->resumes)
        pmud_make_way(set, route);
    return route->start(choice, start);
}

/* A set keeps to its route, or to a later one, while its thread is pinned as it was. */
static enum pmud_status start_hardware(struct pmud_set *set, struct pmud_start start)
{
    struct pmud_config *config = set->config;
    const struct pmud_part *before = start.cpu == config->chosen_on ? config->hardware : NULL;
    struct pmud_part **choice = config->choices;
    const char *passed_over = config->passed_over != NULL ? config->passed_over : "";
    struct pmud_reason refusal;

    while (before != NULL && *choice != before)
        choice++;
    for (;; choice++) {
        start.passed_over = *choice != before && !start.resumes ? passed_over : NULL;
        const enum pmud_status status = start_choice(set, *choice, &start);

        if (status == PMUD_OK)
            break;
        if (choice[1] == NULL)
            return status;
        refusal = *pmud_last_refusal();
        passed_over = refusal.text;
    }
    config->hardware = *choice;
    config->chosen_on = start.cpu;
    return PMUD_OK;
}

enum pmud_status pmud_start_parts(struct pmud_set *set, struct pmud_start *start)
{
    struct pmud_config *config = set->config;
    struct pmud_part *software = config->software, *best = config->choices[0];
    enum pmud_status status = PMUD_OK;

    if (software != NULL && (best == NULL || !best->has_software)) {
        start->passed_over = best != NULL || config->has_started ? NULL : "";
        status = software->route->start(software, start);
    }
    config->has_started |= status == PMUD_OK;
    if (status == PMUD_OK && best != NULL)
        status = start_hardware(set, *start);
    if (software != NULL && pmud_software_part(config) == NULL)
        software->route->stop(software, PMUD_PAUSE);
    return status;
}
