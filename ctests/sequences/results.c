/* The model's return codes. Where a call has several faults, it may name any of them. */
#include <papi.h>

#include "ctests/sequences/model.h"

/* The first code is PAPI_OK until something must be refused. */
static void may_refuse(struct results *right, bool condition, int code)
{
    if (condition)
        right->codes[right->count++] = code;
}

static void refuse(struct results *right, bool condition, int code)
{
    if (condition && right->codes[0] == PAPI_OK)
        right->codes[0] = code;
    else
        may_refuse(right, condition, code);
}

/* Options that do not go together are refused by whichever call completes the pair. */
static void check_pairs(struct results *right, const struct model *model, const struct step *step)
{
    struct model after = *model;
    const struct model_set *set = &after.sets[step->set];

    model_apply(&after, step, PAPI_OK);
    const bool is_attached = set->is_attached || set->is_cpu_attached;
    refuse(right, count_armed(set) > 0 && is_attached, PAPI_EINVAL);
    refuse(right, is_armed_in_kernel(set) && (set->whole_cpu || set->inherits), PAPI_ENOSUPP);
    refuse(right,
           platform.route == ROUTE_SIM && has_hardware(set) && (is_attached || set->whole_cpu),
           PAPI_ENOSUPP);
}

/* A profile may take the place of its own event's handler, if the set has no other. */
static bool replaces_handler(const struct model_set *set, const struct step *step)
{
    return is_profil(step->action) && count_armed(set) == 1 && set->thresholds[step->event] > 0 &&
           set->armed_by == (step->action == PROFIL ? OVERFLOW : OVERFLOW_SW);
}

static void check_arming(struct results *right, const struct model_set *set,
                         const struct step *step)
{
    refuse(right, set->is_attached || set->is_cpu_attached, PAPI_EINVAL);
    refuse(right, position_of(set, step->event) < 0, PAPI_ENOEVNT);
    refuse(right, step->event == EVENT_SUM, PAPI_EINVAL);
    if (step->number == 0) {
        refuse(right, set->thresholds[step->event] == 0, PAPI_EINVAL);
        refuse(right, is_profil(step->action) && !is_profil(set->armed_by), PAPI_EINVAL);
    } else {
        refuse(right,
               count_armed(set) > 0 && set->armed_by != step->action &&
                   !replaces_handler(set, step),
               PAPI_ECNFLCT);
        refuse(right, count_armed(set) >= platform.counters, PAPI_ECNFLCT);
    }
}

static void check_change(struct results *right, const struct model_set *set,
                         const struct step *step)
{
    switch (step->action) {
    case ADD:
        refuse(right, position_of(set, step->event) >= 0, PAPI_ECNFLCT);
        /* PAPI takes no derived event with a term that overflows. */
        refuse(right,
               step->event == EVENT_SUM &&
                   set->thresholds[EVENT_FAULTS] + set->thresholds[EVENT_MINOR_FAULTS] > 0,
               PAPI_ECNFLCT);
        break;
    case REMOVE:
        refuse(right, position_of(set, step->event) < 0, PAPI_EINVAL);
        break;
    case DESTROY:
        refuse(right, set->length > 0, PAPI_EINVAL);
        break;
    case DOMAIN:
        refuse(right, step->number != PAPI_DOM_ALL && (step->number & ~platform.domains) != 0,
               PAPI_EINVAL_DOM);
        break;
    case GRANULARITY:
        refuse(right, step->number != 0 && !platform.may_count_cpus, PAPI_EPERM);
        break;
    case INHERIT:
        refuse(right, set->is_cpu_attached, PAPI_ECMP);
        break;
    case ATTACH:
    case DETACH:
        refuse(right, set->is_attached == (step->action == ATTACH), PAPI_EINVAL);
        refuse(right, set->is_cpu_attached, PAPI_ECMP);
        break;
    case CPU_ATTACH:
        refuse(right, set->is_attached, PAPI_EINVAL);
        break;
    case MULTIPLEX:
        refuse(right, set->is_multiplexed, PAPI_EINVAL);
        break;
    case CLEANUP:
        break;
    default:
        check_arming(right, set, step);
    }
}

static void check_loss(struct results *right, const struct model_set *set, enum action action)
{
    if (set->stop_has_failed && (action == STOP || action == STOP_NULL)) {
        refuse(right, gives_values(action), PAPI_ECLOST);
        return;
    }
    refuse(right, set->loss == LOST, PAPI_ECLOST);
    may_refuse(right, set->loss == MAY_BE_LOST, PAPI_ECLOST);
}

struct results right_results(const struct model *model, const struct step *step)
{
    const struct model_set *set = &model->sets[step->set];
    struct results right = {.count = 1, .codes = {PAPI_OK}};

    refuse(&right, is_on_set(step->action) && !model->is_initialised, PAPI_ENOINIT);
    if (!is_on_set(step->action) || step->action == CREATE)
        return right;
    refuse(&right, !set->exists, PAPI_ENOEVST);
    refuse(&right, !set->has_component && step->action >= START, PAPI_ENOCMP);
    switch (step->action) {
    case ASSIGN:
        refuse(&right, set->has_component, PAPI_EINVAL);
        break;
    case START:
        refuse(&right, set->length == 0, PAPI_EINVAL);
        refuse(&right,
               set->is_running || (!set->is_attached && running_set_of(model, set->thread) >= 0),
               PAPI_EISRUN);
        break;
    case STOP:
    case STOP_NULL:
    case READ:
    case RESET:
    case ACCUM:
        if (set->is_running)
            check_loss(&right, set, step->action);
        else
            refuse(&right, is_stop(step->action), PAPI_ENOTRUN);
        break;
    default:
        refuse(&right, set->is_running, PAPI_EISRUN);
        check_change(&right, set, step);
        if (right.codes[0] == PAPI_OK || step->action > DOMAIN)
            check_pairs(&right, model, step);
    }
    return right;
}
