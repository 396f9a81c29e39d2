/* Giving a set its events and options, and finding out at once if they cannot be counted. */
#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"
#include "src/counting/resume.h"

#define ARRAYS 3

static void free_config(struct pmud_config *config)
{
    if (config == NULL)
        return;
    for (struct pmud_part **choice = config->choices; *choice != NULL; choice++)
        (*choice)->route->destroy(*choice);
    if (config->software != NULL)
        config->software->route->destroy(config->software);
    pmud_free_pool_data(config);
    free(config->passed_over);
    free(config->request.members);
    free(config);
}

static enum pmud_status create_parts(struct pmud_config *config, const struct pmud_machine *machine)
{
    const struct pmud_request *request = &config->request;
    const struct pmud_route_ops *const *route = machine->hardware_routes;
    struct pmud_part **choice = config->choices;

    for (; *route != NULL && pmud_request_has(request, PMUD_HARDWARE); route++) {
        /* A CPU's counts are no stand-in for those of a route that counts the thread. */
        if ((*route)->counts_cpu && choice != config->choices)
            continue;
        const enum pmud_status status = (*route)->create(machine, request, PMUD_HARDWARE, choice);

        if (status != PMUD_OK)
            return status;
        if (*choice != NULL)
            choice++;
        else if (pmud_log_is_verbose() && config->passed_over == NULL)
            config->passed_over = strdup(pmud_last_refusal()->text);
    }
    if (!pmud_request_has(request, PMUD_SOFTWARE))
        return PMUD_OK;
    return machine->software_route->create(machine, request, PMUD_SOFTWARE, &config->software);
}

static bool is_idle(const struct pmud_thread *thread)
{
    const struct pmud_set *set;

    LIST_FOREACH(set, &thread->recent, recent_link)
        if (pmud_is_running(set->state) && pmud_config_in_use(set)->hardware != NULL)
            return false;
    return true;
}

static enum pmud_status try_out(struct pmud_set *set, const struct pmud_config *config)
{
    struct pmud_part *hardware = config->choices[0], *software = config->software;
    const struct pmud_counted_thread *thread = &set->thread->counted;
    enum pmud_status status = PMUD_OK;

    if (hardware != NULL && hardware->route->try_out != NULL) {
        pmud_cool_sets(set->thread);
        pmud_hand_over(set, &config->request);
        pmud_make_way(set, hardware->route);
        status = hardware->route->try_out(hardware, thread, is_idle(set->thread));
    }
    if (software != NULL && status == PMUD_OK && (hardware == NULL || !hardware->has_software))
        status = software->route->try_out(software, thread, false);
    return status;
}

static enum pmud_status replace_config(struct pmud_set *set, const struct pmud_request *request)
{
    const unsigned count = request->count;
    struct pmud_member *members = malloc(count * sizeof *members);
    struct pmud_config *config =
        members ? calloc(1, sizeof *config + (size_t)ARRAYS * count * sizeof(uint64_t)) : NULL;

    if (config == NULL) {
        free(members);
        return pmud_refuse(PMUD_NO_MEMORY, "building an event set: out of memory");
    }
    config->request = *request;
    config->request.members = memcpy(members, request->members, count * sizeof *members);
    enum pmud_status status = create_parts(config, pmud_threads_machine);
    if (status == PMUD_OK && set->config != NULL)
        pmud_release_for_good(set);
    if (status == PMUD_OK)
        status = try_out(set, config);
    if (status != PMUD_OK) {
        free_config(config);
        return status;
    }
    struct pmud_config *old = set->config;
    set->config = config;
    free_config(old);
    set->totals = pmud_zeros;
    set->baseline = config->arrays;
    set->buffers[0] = set->baseline + count;
    set->buffers[1] = set->buffers[0] + count;
    pmud_set_change(set, PMUD_ON_CONFIGURE);
    return PMUD_OK;
}

enum pmud_status pmud_set_configure(struct pmud_set *set, const struct pmud_request *request)
{
    if (request->count == 0) {
        pmud_set_clear(set);
        return PMUD_OK;
    }
    enum pmud_status status = pmud_request_check(request, &pmud_threads_machine->cpu);
    if (status != PMUD_OK ||
        (set->config != NULL && pmud_request_equals(&set->config->request, request)))
        return status;
    if (pmud_is_running(set->state))
        return pmud_refuse(PMUD_BAD_ARGUMENT, "a running set cannot be changed");
    do {
        status = pmud_lock_as_own(set);
        if (status != PMUD_OK)
            return status;
        status = replace_config(set, request);
        pmud_unlock(set->thread);
    } while (status == PMUD_NO_DESCRIPTOR && pmud_release_idle_sets());
    return status;
}

const struct pmud_request *pmud_set_request(const struct pmud_set *set)
{
    return set->config != NULL ? &set->config->request : NULL;
}

void pmud_set_clear(struct pmud_set *set)
{
    struct pmud_thread *thread = set->thread;

    if (thread == NULL)
        return;
    pmud_lock(thread);
    if (set->config != NULL)
        pmud_release_for_good(set);
    /* First, since a timer's handler may go through the lists. */
    pmud_unlist(set);
    free_config(set->config);
    *set = (struct pmud_set){.readers = set->readers};
    pmud_unlock(thread);
}
