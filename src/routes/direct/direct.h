/* What every way of programming the counters ourselves has in common: from a request to register
 * values. Nothing here touches a register, so every build can work them out for every chip. */
#ifndef PMUD_ROUTES_DIRECT_DIRECT_H
#define PMUD_ROUTES_DIRECT_DIRECT_H

#include "src/catalog/fit.h"
#include "src/routes/request.h"

/* The value that some bits of a register must hold. */
struct pmud_setting {
    const char *name; /* the manual's, with `number` after it unless that is negative */
    int number;
    uint32_t id; /* an MSR, or one of arm_settings.h's ids */
    uint64_t value, bits;
    uint64_t optional_bits; /* some chips lack them, and count rightly without */
    uint64_t selects;       /* the counters whose event it chooses */
    uint64_t shared_bits;   /* govern other users' counters too */
    bool enables_counters;  /* bit n switches on counter n */
};

#define PMUD_MAX_SETTINGS (PMUD_MAX_COUNTERS + 4)

/* Refuses if the machine's state forbids programming this chip. */
enum pmud_status pmud_direct_permitted(const struct pmud_cpu *cpu);

/* For a PMU that has failed a first count of cycles. */
enum pmud_status pmud_refuse_not_counting(void);

/* Refuses a request that needs perf. */
enum pmud_status pmud_direct_check_events(const struct pmud_request *request);
/* After that check, the request's hardware events in order, not yet placed. */
enum pmud_status pmud_plan_request(const struct pmud_request *request, struct pmud_plan *plan);

/* The registers that make a placed plan count, in the order of writing. Returns their number: at
 * most PMUD_MAX_SETTINGS, and 0 if we cannot program that chip. */
unsigned pmud_describe_plan(const struct pmud_plan *plan, const struct pmud_cpu *cpu,
                            struct pmud_setting *settings);

#endif
