#include "src/counting/resume.h"

void pmud_open_fast_path(struct pmud_set *set)
{
    const struct pmud_config *config = set->config;
    const struct pmud_part *hardware = pmud_config_in_use(set)->hardware;
    const struct pmud_part *software = pmud_software_part(config);

    set->readers++;
    set->keep = hardware != NULL ? hardware->keep : (struct pmud_keep){0};
    /* A reset has to clear the gap, and a stop has to report it. */
    if (set->has_gap)
        return;
    if (pmud_is_pooled(set))
        set->reader = pmud_pool_reader(set);
    else if (config->hardware != NULL && software != NULL)
        return;
    else
        set->reader = (config->hardware != NULL ? config->hardware : software)->reader;
    set->fast_owner = set->reader.read != NULL ? set->thread->pointer : NULL;
}

/* Has a running set count on from its last good totals. */
static enum pmud_status count_on(struct pmud_set *set)
{
    const enum pmud_transition runs =
        set->state == PMUD_SET_RUNNING_WARM ? PMUD_ON_RUN_WARM : PMUD_ON_RUN;
    uint64_t counts[PMUD_MAX_EVENTS];
    const enum pmud_status status = pmud_read_parts(set, PMUD_AT_BASELINE, counts);

    if (status != PMUD_OK)
        return status;
    for (unsigned i = 0; i < set->config->request.count; i++)
        set->baseline[i] = counts[i] - set->totals[i];
    pmud_set_change(set, runs);
    pmud_open_fast_path(set);
    return PMUD_OK;
}

enum pmud_status pmud_resume(struct pmud_set *set)
{
    struct pmud_start start = {.thread = &set->thread->counted,
                               .cpu = set->config->chosen_on,
                               .resumes = true,
                               .has_forked = set->state == PMUD_SET_FORKED,
                               .is_by_other_thread = set->thread->pointer != pmud_thread_pointer()};

    set->fast_owner = NULL;
    if (set->config->is_intact && count_on(set) == PMUD_OK)
        return PMUD_OK;
    pmud_abandon_pool(set);
    pmud_stop_parts(set->config, PMUD_ABANDON);
    enum pmud_status status = pmud_start_parts(set, &start);
    if (status == PMUD_OK)
        status = count_on(set);
    if (status != PMUD_OK)
        pmud_set_change(set, PMUD_ON_NO_ROUTE);
    return status;
}

static bool would_lose_counters(const struct pmud_set *set)
{
    const struct pmud_part *hardware = pmud_config_in_use(set)->hardware;

    return pmud_is_counting(set->state) && !set->is_starting && hardware != NULL &&
           hardware->route->swaps_sets && set->config->choices[1] != NULL;
}

void pmud_hand_over(const struct pmud_set *newcomer, const struct pmud_request *request)
{
    const struct pmud_thread *thread = newcomer->thread;
    const struct pmud_options *options = &request->options;
    uint64_t counts[PMUD_MAX_EVENTS];
    struct pmud_set *set;

    if (!pmud_request_has(request, PMUD_HARDWARE) ||
        (!options->whole_cpu && options->task != 0 && options->task != thread->counted.id))
        return;
    LIST_FOREACH(set, &thread->recent, recent_link) {
        if (set == newcomer || set->config == NULL || !would_lose_counters(set) ||
            !pmud_gives_counts(pmud_read_parts(set, PMUD_AT_END, counts)))
            continue;
        pmud_set_totals(set, counts);
        pmud_resume(set);
    }
}
