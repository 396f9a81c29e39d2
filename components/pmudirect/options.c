/* PAPI_set_opt on a set. Options may come before or after its events, and between runs. */
#include <sched.h>

#include "components/pmudirect/control.h"
#include "src/routes/grant/on_cpu.h"
#include "src/routes/perf/open.h"

static unsigned domain_of(int papi_domain)
{
    return (papi_domain & PAPI_DOM_USER ? PMUD_USER : 0U) |
           (papi_domain & PAPI_DOM_KERNEL ? PMUD_KERNEL : 0U) |
           (papi_domain & PAPI_DOM_SUPERVISOR ? PMUD_HYPERVISOR : 0U);
}

int pmud_control_set_domain(hwd_control_state_t *state, int domain)
{
    ((struct pmud_control *)state)->options.domain = domain_of(domain);
    return PAPI_OK;
}

void pmud_options_set_granularity(struct pmud_options *options, int granularity)
{
    options->whole_cpu = granularity == PAPI_GRN_SYS;
    if (options->whole_cpu && options->cpu == PMUD_ANY_CPU)
        options->cpu = sched_getcpu();
}

static EventSetInfo_t *set_of(int code, const _papi_int_option_t *option)
{
    switch (code) {
    case PAPI_DOMAIN:
        return option->domain.ESI;
    case PAPI_GRANUL:
        return option->granularity.ESI;
    case PAPI_ATTACH:
    case PAPI_DETACH:
        return option->attach.ESI;
    case PAPI_CPU_ATTACH:
        return option->cpu.ESI;
    case PAPI_INHERIT:
        return option->inherit.ESI;
    case PAPI_MULTIPLEX:
        return option->multiplex.ESI;
    default:
        return NULL;
    }
}

static enum pmud_status change(struct pmud_options *options, int code,
                               const _papi_int_option_t *option)
{
    switch (code) {
    case PAPI_DOMAIN:
        options->domain = domain_of(option->domain.domain);
        return PMUD_OK;
    case PAPI_GRANUL:
        if ((option->granularity.ESI->state & PAPI_CPU_ATTACHED) == 0)
            options->cpu = PMUD_ANY_CPU;
        pmud_options_set_granularity(options, option->granularity.granularity);
        break;
    case PAPI_ATTACH:
        if (option->attach.tid > INT32_MAX)
            return pmud_refuse(PMUD_BAD_ARGUMENT, "%lu is no task's id", option->attach.tid);
        options->task = (pid_t)option->attach.tid;
        options->whole_cpu = false;
        options->cpu = PMUD_ANY_CPU;
        break;
    case PAPI_DETACH:
        options->task = 0;
        return PMUD_OK;
    case PAPI_CPU_ATTACH:
        if (option->cpu.cpu_num > INT32_MAX)
            return pmud_refuse(PMUD_BAD_ARGUMENT, "there is no CPU %u", option->cpu.cpu_num);
        options->cpu = (int)option->cpu.cpu_num;
        break;
    case PAPI_INHERIT:
        options->inherit = option->inherit.inherit != 0;
        return PMUD_OK;
    default:
        options->multiplex = true;
        return PMUD_OK;
    }
    /* The user should hear of a bad target now, even if the set has no event yet. */
    if (options->task == 0 && options->cpu == PMUD_ANY_CPU)
        return PMUD_OK;
    /* The direct route counts the caller's own CPU, whatever perf would say. */
    if (options->whole_cpu && pmud_has_grant(&pmud_machine) && options->cpu == pmud_only_cpu_of(0))
        return PMUD_OK;
    return pmud_perf_try_target(&pmud_machine.perf,
                                options->whole_cpu ? PMUD_EVERY_TASK : options->task, options->cpu,
                                false);
}

int pmud_control_set_option(hwd_context_t *context, int code, _papi_int_option_t *option)
{
    EventSetInfo_t *papi_set = set_of(code, option);

    (void)context;
    if (code == PAPI_DEF_ITIMER || code == PAPI_DEF_ITIMER_NS)
        return PAPI_OK;
    if (papi_set == NULL)
        return pmud_report(
            pmud_refuse(PMUD_UNSUPPORTED, "perf_event has nothing like option %d", code),
            "PAPI_set_opt");
    /* PAPI makes this check for every option but granularity. */
    if (papi_set->state & PAPI_RUNNING)
        return PAPI_EISRUN;

    struct pmud_control *control = papi_set->ctl_state;
    struct pmud_options options = control->options;
    enum pmud_status status = change(&options, code, option);
    if (status == PMUD_OK)
        status = pmud_control_apply(control, &options);
    return pmud_to_papi(status, "PAPI_set_opt");
}
