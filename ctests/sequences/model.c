/* Which steps are legal, and what each does to the sets. */
#include "ctests/sequences/model.h"

#include <papi.h>
#include <string.h>

int position_of(const struct model_set *set, enum event event)
{
    for (int i = 0; i < set->length; i++)
        if (set->events[i] == event)
            return i;
    return -1;
}

int count_armed(const struct model_set *set)
{
    int count = 0;

    for (enum event event = 0; event < EVENTS; event++)
        count += set->thresholds[event] > 0;
    return count;
}

bool has_hardware(const struct model_set *set)
{
    return position_of(set, EVENT_INSTRUCTIONS) >= 0 || position_of(set, EVENT_CYCLES) >= 0;
}

bool is_armed_in_kernel(const struct model_set *set)
{
    return count_armed(set) > 0 && (set->armed_by == OVERFLOW || set->armed_by == PROFIL);
}

bool may_go_direct(const struct model_set *set)
{
    return platform.route == ROUTE_DIRECT && has_hardware(set) && count_armed(set) == 0 &&
           !set->is_multiplexed && !set->inherits && !set->is_attached && set->whole_cpu;
}

int running_set_of(const struct model *model, int thread)
{
    for (int i = 0; i < SETS; i++) {
        const struct model_set *set = &model->sets[i];

        if (set->is_running && set->thread == thread && !set->is_attached && !set->is_cpu_attached)
            return i;
    }
    return -1;
}

int model_state(const struct model_set *set)
{
    const bool is_armed = count_armed(set) > 0;

    return (set->is_running ? PAPI_RUNNING : PAPI_STOPPED) | (is_armed ? PAPI_OVERFLOWING : 0) |
           (is_armed && is_profil(set->armed_by) ? PAPI_PROFILING : 0) |
           (set->is_multiplexed ? PAPI_MULTIPLEXING : 0) | (set->is_attached ? PAPI_ATTACHED : 0) |
           (set->is_cpu_attached ? PAPI_CPU_ATTACHED : 0);
}

void model_begin(struct model *model)
{
    *model = (struct model){.is_initialised = true, .is_alive = {true}};
}

int model_thread_of(const struct model *model, const struct step *step)
{
    if (step->action == CREATE || step->action == WORK || step->action == AWAIT ||
        step->action == END)
        return step->thread;
    return is_on_set(step->action) ? model->sets[step->set].thread : 0;
}

static bool has_other_threads(const struct model *model)
{
    return memchr(model->is_alive + 1, true, THREADS - 1) != NULL;
}

bool has_running_set(const struct model *model, int thread)
{
    for (int i = 0; i < SETS; i++)
        if (model->sets[i].is_running && (thread == ANY_THREAD || model->sets[i].thread == thread))
            return true;
    return false;
}

static bool allows_on_set(const struct model *model, const struct step *step)
{
    const struct model_set *set = &model->sets[step->set];

    switch (step->action) {
    case CREATE:
        return !set->exists;
    case ADD:
    case REMOVE:
        return !is_hardware(step->event) || platform.route != ROUTE_NONE;
    case CPU_ATTACH:
        return platform.cpus[step->number != 0] >= 0;
    case OVERFLOW:
    case OVERFLOW_SW:
    case PROFIL:
    case PROFIL_SW:
        /* PAPI's overflow vector has no bit for a derived event, so it can only be refused. */
        if (step->event == EVENT_SUM)
            return step->action == OVERFLOW || step->action == PROFIL;
        return step->event == EVENT_FAULTS || step->event == EVENT_MINOR_FAULTS ||
               (step->event == EVENT_INSTRUCTIONS && platform.route != ROUTE_NONE);
    default:
        return true;
    }
}

static bool allows_await(const struct model *model, const struct step *step)
{
    const int running = running_set_of(model, step->thread);

    if (running < 0)
        return false;
    const struct model_set *set = &model->sets[running];
    return (is_armed_in_kernel(set) || set->has_timer) && (set->domain & PAPI_DOM_USER) != 0 &&
           (step->number == 0 || !is_profil(set->armed_by));
}

bool model_allows(const struct model *model, const struct step *step)
{
    if (!model->is_alive[model_thread_of(model, step)])
        return false;
    switch (step->action) {
    case SHUTDOWN:
        return model->is_initialised && !has_other_threads(model);
    case INIT:
        return model->may_initialise && !has_other_threads(model);
    case WORK:
    case WORK_TARGET:
        return step->number > 0;
    case AWAIT:
        return allows_await(model, step);
    case SPAWN:
        return model->is_initialised && !model->is_alive[step->thread];
    case END:
        return step->thread != 0 && (step->number == 0 || !has_running_set(model, step->thread));
    case FORK:
        return !model->is_child;
    case EXIT:
        return model->is_child;
    case CLOSE:
        /* A read does not check its descriptor first, which is a known hole. */
        return step->number == 0 || !has_running_set(model, ANY_THREAD);
    default:
        return allows_on_set(model, step);
    }
}

static void remove_event(struct model_set *set, enum event event)
{
    for (int i = position_of(set, event) + 1; i < set->length; i++)
        set->events[i - 1] = set->events[i];
    set->length--;
    set->thresholds[event] = 0;
}

static void change(struct model_set *set, const struct step *step)
{
    const struct model_set empty = {.exists = true, .thread = set->thread, .domain = PAPI_DOM_USER};

    switch (step->action) {
    case CREATE:
        *set = empty;
        set->thread = step->thread;
        break;
    case CLEANUP:
        *set = empty;
        break;
    case DESTROY:
        *set = (struct model_set){0};
        break;
    case ADD:
        set->events[set->length++] = step->event;
        set->has_component = true;
        break;
    case ASSIGN:
        set->has_component = true;
        break;
    case REMOVE:
        remove_event(set, step->event);
        break;
    case START:
        set->is_running = true;
        set->loss = INTACT;
        set->stop_has_failed = false;
        set->has_timer = count_armed(set) > 0 && !is_armed_in_kernel(set);
        memset(set->is_inherited_by, false, sizeof set->is_inherited_by);
        break;
    case STOP:
    case STOP_NULL:
        set->is_running = false;
        break;
    case RESET:
    case ACCUM:
        set->stop_has_failed = false;
        break;
    case DOMAIN:
        set->domain = step->number == PAPI_DOM_ALL ? platform.domains : step->number;
        break;
    case GRANULARITY:
        set->whole_cpu = step->number != 0;
        break;
    case INHERIT:
        set->inherits = step->number != 0;
        break;
    case ATTACH:
        set->is_attached = true;
        set->whole_cpu = false;
        break;
    case DETACH:
        set->is_attached = false;
        break;
    case CPU_ATTACH:
        set->is_cpu_attached = true;
        set->is_on_other_cpu = step->number != 0;
        break;
    case MULTIPLEX:
        set->is_multiplexed = true;
        break;
    case OVERFLOW:
    case OVERFLOW_SW:
    case PROFIL:
    case PROFIL_SW:
        set->thresholds[step->event] = step->number;
        if (step->number > 0)
            set->armed_by = step->action;
        break;
    default:
        break;
    }
}

static void notice_loss(struct model_set *set, enum action action)
{
    if (set->stop_has_failed && is_stop(action)) {
        set->is_running = false;
        return;
    }
    set->loss = INTACT;
    set->stop_has_failed = is_stop(action) || (set->stop_has_failed && action != RESET);
    memset(set->is_inherited_by, false, sizeof set->is_inherited_by);
}

static void put_in_doubt(struct model_set *set)
{
    if (set->is_running && set->loss == INTACT)
        set->loss = MAY_BE_LOST;
}

/* perf reprograms the counters for any set that cannot take turns with the direct one. */
static void doubt_direct_sets(struct model *model)
{
    for (struct model_set *set = model->sets; set < model->sets + SETS; set++) {
        bool has_rival = model->has_unseen_hardware;

        for (const struct model_set *other = model->sets; other < model->sets + SETS; other++)
            has_rival |=
                has_hardware(other) && (other->thread != set->thread || !may_go_direct(other));
        if (has_rival && may_go_direct(set))
            put_in_doubt(set);
    }
}

static void forget_thread(struct model *model, int thread)
{
    model->is_alive[thread] = thread == 0;
    for (struct model_set *set = model->sets; set < model->sets + SETS; set++)
        if (set->thread == thread) {
            model->has_unseen_hardware |= has_hardware(set);
            *set = (struct model_set){0};
        }
}

static void become_child(struct model *model)
{
    model->is_child = model->may_initialise = true;
    for (int thread = 1; thread < THREADS; thread++)
        forget_thread(model, thread);
    for (struct model_set *set = model->sets; set < model->sets + SETS; set++) {
        model->has_unseen_hardware |= has_hardware(set);
        set->has_timer = false;
        if (set->is_running) {
            set->loss = LOST;
            memset(set->counts, 0, sizeof set->counts);
        }
    }
}

void model_apply(struct model *model, const struct step *step, int result)
{
    switch (step->action) {
    case SHUTDOWN:
    case INIT:
        forget_thread(model, 0);
        model->has_unseen_hardware &= model->is_child;
        model->is_initialised = step->action == INIT;
        model->may_initialise = !model->is_initialised;
        break;
    case SPAWN:
        model->is_alive[step->thread] = true;
        for (int i = 0; i < SETS; i++)
            model->sets[i].is_inherited_by[step->thread] = model->sets[i].thread == 0;
        break;
    case END:
        forget_thread(model, step->thread);
        break;
    case FORK:
        become_child(model);
        break;
    case AWAIT:
        /* A jump out of the handler may cost the set some counts, but never in silence. */
        if (step->number != 0)
            put_in_doubt(&model->sets[running_set_of(model, step->thread)]);
        break;
    case CLOSE:
        for (int i = 0; i < SETS; i++)
            put_in_doubt(&model->sets[i]);
        break;
    default:
        if (is_on_set(step->action) && result == PAPI_OK)
            change(&model->sets[step->set], step);
        else if (result == PAPI_ECLOST)
            notice_loss(&model->sets[step->set], step->action);
    }
    doubt_direct_sets(model);
}

void model_after_child(struct model *model, bool child_used_hardware)
{
    for (int i = 0; i < SETS; i++)
        if (child_used_hardware && may_go_direct(&model->sets[i]))
            put_in_doubt(&model->sets[i]);
}
