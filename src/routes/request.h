/* What an event set asks of a route. */
#ifndef PMUD_ROUTES_REQUEST_H
#define PMUD_ROUTES_REQUEST_H

#include <sys/types.h>

#include "src/base/status.h"
#include "src/catalog/cpu.h"
#include "src/catalog/event.h"

struct pmud_member {
    const struct pmud_event *event;
    uint64_t period; /* counts between overflow signals; 0 for none */
    /* If multiplexed: a bit for each difference or ratio that has this event as a term. Events
     * that share a bit take their turns together where they fit, the lowest bit first. */
    uint64_t formulas;
};

struct pmud_options {
    unsigned domain;
    pid_t task; /* 0 is the thread that starts the set */
    int cpu;
    bool whole_cpu; /* every task on `cpu` */
    bool inherit;
    bool multiplex;
    bool timer_overflow; /* the caller looks for overflows from a timer */
    int overflow_signal;
};

struct pmud_request {
    struct pmud_options options;
    unsigned count;
    struct pmud_member *members;
};

/* The one check of what may go together, whatever the order in which it was asked for. */
enum pmud_status pmud_request_check(const struct pmud_request *request, const struct pmud_cpu *cpu);

bool pmud_request_equals(const struct pmud_request *one, const struct pmud_request *other);
bool pmud_request_has(const struct pmud_request *request, enum pmud_kind kind);
bool pmud_request_overflows(const struct pmud_request *request);
/* It counts the thread that starts it, wherever that runs, and no other. */
bool pmud_request_counts_caller(const struct pmud_request *request);
/* The same, or it counts a whole CPU. */
bool pmud_request_counts_here(const struct pmud_request *request);
/* What it asks for that only the kernel gives, or NULL. */
const char *pmud_request_needs_kernel(const struct pmud_request *request);

#endif
