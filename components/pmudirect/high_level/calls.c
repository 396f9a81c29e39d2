/* The four functions. A beginning reads the CPU's counters last and an end reads them first, so
 * that a region counts little of our own work. */
#include "components/pmudirect/control.h"
#include "components/pmudirect/high_level/high_level.h"
#include "components/pmudirect/high_level/process.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "components/pmudirect/subtract.h"

enum action {
    BEGIN,
    READ,
    END
};

#define ALWAYS_INLINE inline __attribute__((always_inline))

static PMUD_NOINLINE bool read_set(struct pmud_hl_thread *thread, unsigned index, long long *values)
{
    const struct pmud_hl_set *set = &thread->sets.each[index];
    /* A subtracted call has taken the first set's reading, which PAPI's own read then gives. */
    const int result = (index == 0 && pmud_machine.settings.subtract ? pmud_papis_read : PAPI_read)(
        set->handle, values + set->first_column);

    if (result == PAPI_OK)
        return true;
    /* A multiplexed event with no estimate yet spoils no other. Its count goes to later regions. */
    if (result == PAPI_ECNFLCT && PAPI_get_eventset_component(set->handle) == PMUD_CPU_SLOT)
        return thread->lacks_estimate = true;
    pmud_hl_fail(thread, PMUD_HL_UNCOUNTED, result);
    return false;
}

static ALWAYS_INLINE bool read_first(struct pmud_hl_thread *thread, long long *values)
{
    const struct pmud_set *set = thread->plain_set;

    return __builtin_expect(
               set != NULL &&
                   pmud_set_use_reader(set, set->baseline,
                                       (uint64_t *)values + thread->sets.each[0].first_column),
               true) ||
           read_set(thread, 0, values);
}

static ALWAYS_INLINE bool read_others(struct pmud_hl_thread *thread, long long *values)
{
    bool is_read = true;

    for (unsigned i = 1; __builtin_expect(i < thread->sets.count, false); i++)
        is_read &= read_set(thread, i, values);
    values[PMUD_HL_CYCLES] = PAPI_get_real_cyc();
    values[PMUD_HL_NANOSECONDS] = PAPI_get_real_nsec();
    return is_read;
}

/* Threads that still run while the process exits must not see an error for that. */
static PMUD_NOINLINE int refuse_busy_log(void)
{
    return pmud_hl_has_written() ? PAPI_OK : PAPI_EMISC;
}

/* What was lost before the beginning, as by a fork, is no loss to the region. Each set may have
 * one such loss to report. */
static PMUD_NOINLINE int begin_after_loss(struct pmud_hl_thread *thread, struct pmud_hl_node *node)
{
    read_first(thread, node->beginning);
    node->flaw = PMUD_HL_WHOLE;
    return read_others(thread, node->beginning) && read_first(thread, node->beginning)
               ? PAPI_OK
               : PAPI_ECLOST;
}

static ALWAYS_INLINE void set_changing(struct pmud_hl_thread *thread, bool is_changing)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->is_changing = is_changing;
    atomic_signal_fence(memory_order_seq_cst);
}

static ALWAYS_INLINE int end_or_read(struct pmud_hl_thread *thread, enum action action,
                                     const char *name, bool can_count)
{
    if (can_count) {
        read_first(thread, thread->now);
        read_others(thread, thread->now);
    }
    set_changing(thread, true);
    const int result = action == END ? pmud_hl_leave(&thread->log, name, thread->now)
                                     : pmud_hl_note_reading(&thread->log, name, thread->now);
    set_changing(thread, false);
    return result;
}

static ALWAYS_INLINE int begin(struct pmud_hl_thread *thread, const char *name, bool can_count)
{
    set_changing(thread, true);
    struct pmud_hl_node *node = pmud_hl_enter(&thread->log, name);
    set_changing(thread, false);
    if (node == NULL)
        return PAPI_ENOMEM;
    if (!can_count) {
        node->flaw = PMUD_HL_UNSTARTED;
        return PAPI_ECLOST;
    }
    return read_others(thread, node->beginning) && read_first(thread, node->beginning)
               ? PAPI_OK
               : begin_after_loss(thread, node);
}

/* If the thread cannot count, the call is only noted. */
static ALWAYS_INLINE int act(struct pmud_hl_thread *thread, enum action action, const char *name,
                             bool can_count)
{
    if (__builtin_expect(!pmud_hl_take_log(thread), false))
        return refuse_busy_log();
    const int result = action == BEGIN ? begin(thread, name, can_count)
                                       : end_or_read(thread, action, name, can_count);
    pmud_hl_give_log_back(thread);
    return result;
}

static _Thread_local struct pending {
    enum action action;
    const char *name;
} pending;

/* All of this lies between the two readings of a subtracted call. */
// NOLINTNEXTLINE(readability-non-const-parameter): the type is pmud_call_fn
static int act_subtracted(int handle, long long *values, long long *cycles, enum pmud_call call)
{
    (void)handle, (void)values, (void)cycles, (void)call;
    return act(pmud_hl_own_thread, pending.action, pending.name, true);
}

static int call_papis_own(enum action action, const char *name)
{
    return action == BEGIN  ? pmud_papis_hl_region_begin(name)
           : action == READ ? pmud_papis_hl_read(name)
                            : pmud_papis_hl_region_end(name);
}

static PMUD_NOINLINE int go_long_way(enum action action, const char *name)
{
    struct pmud_hl_thread *thread = pmud_hl_own_thread;
    int result = PAPI_OK;

    if (thread == NULL && pmud_hl_is_off())
        return call_papis_own(action, name);
    if (name == NULL)
        return PAPI_EINVAL;
    if (pmud_hl_has_written())
        return PAPI_OK;
    if (thread != NULL && thread->generation != pmud_hl_generation)
        pmud_hl_stop_thread(thread);
    if (action == BEGIN && (thread == NULL || !thread->is_running))
        result = pmud_hl_start_thread();
    if ((thread = pmud_hl_own_thread) == NULL)
        return action == BEGIN && !pmud_hl_has_written() ? result : refuse_busy_log();
    if (!thread->is_running) {
        const int noted = act(thread, action, name, false);

        return result != PAPI_OK ? result : noted;
    }
    if (!pmud_machine.settings.subtract)
        return act(thread, action, name, true);
    /* This may be a signal handler's call. */
    const struct pending interrupted = pending;
    pending = (struct pending){action, name};
    result = pmud_call_subtracting(thread->sets.each[0].handle, NULL, NULL, PMUD_CALL_REGION,
                                   act_subtracted);
    pending = interrupted;
    return result;
}

static ALWAYS_INLINE int call(enum action action, const char *name)
{
    struct pmud_hl_thread *thread = pmud_hl_own_thread;

    return __builtin_expect(
               thread != NULL && name != NULL &&
                   atomic_load_explicit(&thread->quick_generation, memory_order_relaxed) ==
                       atomic_load_explicit(&pmud_hl_generation, memory_order_relaxed),
               true)
               ? act(thread, action, name, true)
               : go_long_way(action, name);
}

PMUD_EXPORTED __attribute__((flatten)) int PAPI_hl_region_begin(const char *region)
{
    return call(BEGIN, region);
}

PMUD_EXPORTED int PAPI_hl_read(const char *region)
{
    return call(READ, region);
}

PMUD_EXPORTED __attribute__((flatten)) int PAPI_hl_region_end(const char *region)
{
    return call(END, region);
}

/* papi.h gives it no prototype. */
int PAPI_hl_stop(void); // NOLINT(readability-redundant-declaration)

PMUD_EXPORTED int PAPI_hl_stop(void)
{
    if (pmud_hl_is_off())
        return pmud_papis_hl_stop();
    if (pmud_hl_own_thread == NULL || !pmud_hl_own_thread->is_running)
        return PAPI_ENOEVNT;
    pmud_hl_stop_thread(pmud_hl_own_thread);
    return PAPI_OK;
}
