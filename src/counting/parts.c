#include "src/counting/parts.h"

#include <string.h>

bool pmud_stop_parts(struct pmud_config *config, enum pmud_stop how)
{
    bool held = false;

    config->is_intact = false;
    for (struct pmud_part **choice = config->choices; *choice != NULL; choice++)
        held |= (*choice)->route->stop(*choice, how);
    if (config->software != NULL)
        held |= config->software->route->stop(config->software, how);
    return held;
}

/* Software events take a system call, which hardware ones should not count: so they are read first
 * when a measurement begins, and last when it ends. */
enum pmud_status pmud_read_own_parts(const struct pmud_set *set, enum pmud_moment moment,
                                     uint64_t *counts)
{
    const struct pmud_config *config = set->config;
    struct pmud_part *software = pmud_software_part(config);
    struct pmud_part *first = moment == PMUD_AT_END ? config->hardware : software;
    struct pmud_part *last = moment == PMUD_AT_END ? software : config->hardware;
    void *owner = set->thread->pointer == pmud_thread_pointer() ? pmud_thread_pointer() : NULL;
    enum pmud_status status = PMUD_OK;

    memset(counts, 0, config->request.count * sizeof *counts);
    if (first != NULL)
        status = first->route->read(first, moment, owner, counts);
    if (last == NULL || !pmud_gives_counts(status))
        return status;
    const enum pmud_status of_last = last->route->read(last, moment, owner, counts);
    return of_last != PMUD_OK ? of_last : status;
}
