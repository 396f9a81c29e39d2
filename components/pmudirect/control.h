/* PAPI's calls on an event set. */
#ifndef PMUD_CONTROL_H
#define PMUD_CONTROL_H

#include "components/pmudirect/component.h"
#include "components/pmudirect/subtract.h"
#include "src/counting/set.h"

struct pmud_control {
    struct pmud_set set;
    EventSetInfo_t *papi_set;
    struct pmud_options options;
    bool lost_a_native;
    bool is_plain;  /* the events' values are the native events' totals, in order */
    bool must_stop; /* though a multiplexed event has no estimate */
    struct pmud_subtraction subtraction[]; /* one, if that is switched on */
};

/* NULL if the set is another component's, or has none yet. */
static inline struct pmud_control *pmud_control_of(const EventSetInfo_t *papi_set)
{
    return papi_set->CmpIdx == PMUD_CPU_SLOT && _papi_hwd[PMUD_CPU_SLOT] == &pmud_cpu_vector
               ? papi_set->ctl_state
               : NULL;
}

/* Gives the set these options, and the events and thresholds that PAPI now holds for it. */
enum pmud_status pmud_control_apply(struct pmud_control *control,
                                    const struct pmud_options *options);

int pmud_control_init(hwd_control_state_t *state);
int pmud_control_note_owner(EventSetInfo_t *papi_set);
int pmud_control_update(hwd_control_state_t *state, NativeInfo_t *natives, int count,
                        hwd_context_t *context);
/* An event was added or removed, which need not have changed the native events. */
void pmud_control_note_change(const EventSetInfo_t *papi_set);
/* Between these two, the calling thread's additions and removals reach no route, and so are not
 * checked. The second is false if the events cannot be counted together. */
void pmud_control_defer(const EventSetInfo_t *papi_set);
bool pmud_control_catch_up(const EventSetInfo_t *papi_set);
int pmud_control_start(hwd_context_t *context, hwd_control_state_t *state);
int pmud_control_read(hwd_context_t *context, hwd_control_state_t *state, long long **counts,
                      int flags);
int pmud_control_reset(hwd_context_t *context, hwd_control_state_t *state);
int pmud_control_write(hwd_context_t *context, hwd_control_state_t *state, long long *counts);
int pmud_control_stop(hwd_context_t *context, hwd_control_state_t *state);

/* Before a start. Overflow that is forced into software arrives with no call of its own. */
void pmud_control_expect_overflow(const EventSetInfo_t *papi_set);
/* PAPI_stop has given up, since counts were lost. True if a second try will now end the set. */
bool pmud_control_fail_stop(const EventSetInfo_t *papi_set);

/* derived.c: the events' values, from their native events' totals. Gives PAPI_OK. */
PMUD_NOINLINE int pmud_evaluate_events(const EventSetInfo_t *papi_set, const uint64_t *totals,
                                       long long *values);

/* papi_fixes/calls.c: whether plain calls may take their short way past PAPI's core. */
void pmud_allow_short_cuts(bool allowed);

/* options.c */
void pmud_options_set_granularity(struct pmud_options *options, int granularity);
int pmud_control_set_domain(hwd_control_state_t *state, int domain);
int pmud_control_set_option(hwd_context_t *context, int code, _papi_int_option_t *option);

/* terms.c */
/* The code of the event's n-th native event, or PAPI_NULL after the last. */
int pmud_term_of(int code, unsigned n);
/* Fills `formulas` in the members, which stand as the set's native events do. */
void pmud_mark_formulas(const EventSetInfo_t *papi_set, struct pmud_member *members);
enum pmud_status pmud_mend_after_removal(EventSetInfo_t *papi_set);

/* overflow.c */
uint64_t pmud_overflow_period(const EventSetInfo_t *papi_set, int native_code);
int pmud_overflow_set(EventSetInfo_t *papi_set, int index, int threshold);
void pmud_overflow_dispatch(int signal, hwd_siginfo_t *info, void *context);
/* Drops signals from here on, and waits for the handlers that other threads are in. */
void pmud_overflow_suspend(void);
void pmud_overflow_resume(void);
void pmud_overflow_forget_other_threads(void);

#endif
