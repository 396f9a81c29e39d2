#include "src/routes/request.h"

#include <stddef.h>

bool pmud_request_equals(const struct pmud_request *one, const struct pmud_request *other)
{
    const struct pmud_options *a = &one->options, *b = &other->options;
    bool same = one->count == other->count && a->domain == b->domain && a->task == b->task &&
                a->cpu == b->cpu && a->whole_cpu == b->whole_cpu && a->inherit == b->inherit &&
                a->multiplex == b->multiplex && a->overflow_signal == b->overflow_signal;

    for (unsigned i = 0; i < one->count && same; i++)
        same = one->members[i].event == other->members[i].event &&
               one->members[i].period == other->members[i].period &&
               one->members[i].formulas == other->members[i].formulas;
    return same;
}

bool pmud_request_has(const struct pmud_request *request, enum pmud_kind kind)
{
    for (unsigned i = 0; i < request->count; i++)
        if (request->members[i].event->kind == kind)
            return true;
    return false;
}

bool pmud_request_overflows(const struct pmud_request *request)
{
    for (unsigned i = 0; i < request->count; i++)
        if (request->members[i].period != 0)
            return true;
    return false;
}

bool pmud_request_counts_caller(const struct pmud_request *request)
{
    const struct pmud_options *options = &request->options;

    return !options->inherit && options->task == 0 && !options->whole_cpu &&
           options->cpu == PMUD_ANY_CPU;
}

bool pmud_request_counts_here(const struct pmud_request *request)
{
    return request->options.whole_cpu ? !request->options.inherit
                                      : pmud_request_counts_caller(request);
}

const char *pmud_request_needs_kernel(const struct pmud_request *request)
{
    const struct pmud_options *options = &request->options;

    if (options->multiplex)
        return "multiplexing";
    if (options->inherit)
        return "inheritance";
    if (!pmud_request_counts_here(request))
        return "attaching";
    return pmud_request_overflows(request) ? "overflow or profiling" : NULL;
}

static enum pmud_status check_overflow(const struct pmud_request *request)
{
    const struct pmud_options *options = &request->options;
    const bool by_signal = pmud_request_overflows(request);

    if ((by_signal || options->timer_overflow) && options->task != 0)
        return pmud_refuse(PMUD_BAD_ARGUMENT,
                           "an attached set cannot overflow, since the handler is not in the task "
                           "that it counts" PMUD_FIX "set the thresholds to 0 first");
    if (by_signal && options->whole_cpu)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "a set that counts a whole CPU cannot overflow" PMUD_FIX
                           "count the thread, or force overflow into software");
    /* The kernel can neither limit the children's signals, nor rest one event for a handler. */
    if (by_signal && options->inherit)
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "an inherited set cannot overflow" PMUD_FIX
                           "start a set in each thread, or force overflow into software");
    return PMUD_OK;
}

enum pmud_status pmud_request_check(const struct pmud_request *request, const struct pmud_cpu *cpu)
{
    const unsigned both = PMUD_USER | PMUD_KERNEL;

    for (unsigned i = 0; i < request->count && cpu->no_privilege_filter; i++) {
        const struct pmud_event *event = request->members[i].event;

        if (event->kind == PMUD_HARDWARE &&
            (pmud_event_domain(event, request->options.domain) & both) != both)
            return pmud_refuse(PMUD_UNSUPPORTED,
                               "this PMU counts user and kernel mode together" PMUD_FIX
                               "use the default domain, or PAPI_DOM_ALL");
    }
    return check_overflow(request);
}
