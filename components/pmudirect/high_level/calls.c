/* The four functions. A beginning reads the CPU's counters last and an end reads them first, so
 * that a region counts little of our own work. */
#include "components/pmudirect/high_level/high_level.h"
#include "components/pmudirect/high_level/process.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "components/pmudirect/subtract.h"

enum action {
    BEGIN,
    READ,
    END
};

typedef int set_reader(int handle, long long *values);

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* A multiplexed event with no estimate yet spoils no other. Its count goes to later regions. */
static PMUD_COLD bool recover(struct pmud_hl_thread *thread, int result)
{
    thread->lacks_estimate |= result == PAPI_ECNFLCT;
    if (result != PAPI_ECNFLCT)
        pmud_hl_fail(thread, result);
    return result == PAPI_ECNFLCT;
}

static ALWAYS_INLINE bool read_set(struct pmud_hl_thread *thread, unsigned index, long long *values,
                                   set_reader *read)
{
    const struct pmud_hl_set *set = &thread->sets.each[index];
    const int result = read(set->handle, values + set->first_column);

    return __builtin_expect(result == PAPI_OK, true) || recover(thread, result);
}

static ALWAYS_INLINE bool read_others(struct pmud_hl_thread *thread, long long *values)
{
    bool is_read = true;

    for (unsigned i = 1; i < thread->sets.count; i++)
        is_read &= read_set(thread, i, values, PAPI_read);
    values[PMUD_HL_CYCLES] = PAPI_get_real_cyc();
    values[PMUD_HL_NANOSECONDS] = PAPI_get_real_nsec();
    return is_read;
}

static inline bool take_log(struct pmud_hl_thread *thread)
{
    return !atomic_flag_test_and_set_explicit(&thread->is_busy, memory_order_acquire);
}

static inline void give_log_back(struct pmud_hl_thread *thread)
{
    atomic_flag_clear_explicit(&thread->is_busy, memory_order_release);
}

/* Threads that still run while the process exits must not see an error for that. */
static PMUD_COLD int refuse_busy_log(void)
{
    return pmud_hl_has_written() ? PAPI_OK : PAPI_EMISC;
}

/* What was lost before the beginning, as by a fork, is no loss to the region. */
static PMUD_COLD int begin_after_loss(struct pmud_hl_thread *thread, struct pmud_hl_visit *visit,
                                      set_reader *read)
{
    visit->flaw = PMUD_HL_WHOLE;
    return read_others(thread, visit->beginning) && read_set(thread, 0, visit->beginning, read)
               ? PAPI_OK
               : PAPI_ECLOST;
}

/* With no reader, the thread cannot count, and the call is only noted. */
static ALWAYS_INLINE int act(struct pmud_hl_thread *thread, enum action action, const char *name,
                             set_reader *read)
{
    if (action != BEGIN && read != NULL) {
        read_set(thread, 0, thread->now, read);
        read_others(thread, thread->now);
    }
    if (!take_log(thread))
        return refuse_busy_log();
    if (action != BEGIN) {
        const int result =
            (action == END ? pmud_hl_leave : pmud_hl_note_reading)(&thread->log, name, thread->now);

        give_log_back(thread);
        return result;
    }
    struct pmud_hl_visit *visit = pmud_hl_enter(&thread->log, name);
    give_log_back(thread);
    if (visit == NULL)
        return PAPI_ENOMEM;
    if (read == NULL) {
        visit->flaw = PMUD_HL_UNCOUNTED;
        return PAPI_ECLOST;
    }
    return read_others(thread, visit->beginning) && read_set(thread, 0, visit->beginning, read)
               ? PAPI_OK
               : begin_after_loss(thread, visit, read);
}

static _Thread_local struct {
    enum action action;
    const char *name;
} pending;

/* All of this lies between the two readings of a subtracted call. */
// NOLINTNEXTLINE(readability-non-const-parameter): the type is pmud_call_fn
static int act_subtracted(int handle, long long *values, long long *cycles, enum pmud_call call)
{
    (void)handle, (void)values, (void)cycles, (void)call;
    return act(pmud_hl_own_thread, pending.action, pending.name, pmud_papis_read);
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
    if (thread != NULL && thread->generation != pmud_hl_generation)
        pmud_hl_stop_thread(thread);
    if (action == BEGIN && (thread == NULL || !thread->is_running))
        result = pmud_hl_start_thread();
    if ((thread = pmud_hl_own_thread) == NULL)
        return action == BEGIN && !pmud_hl_has_written() ? result : refuse_busy_log();
    if (!thread->is_running) {
        const int noted = act(thread, action, name, NULL);

        return result != PAPI_OK ? result : noted;
    }
    if (thread->quick_generation != 0)
        return act(thread, action, name, PAPI_read);
    pending.action = action;
    pending.name = name;
    return pmud_call_subtracting(thread->sets.each[0].handle, NULL, NULL, PMUD_CALL_REGION,
                                 act_subtracted);
}

static ALWAYS_INLINE int call(enum action action, const char *name)
{
    struct pmud_hl_thread *thread = pmud_hl_own_thread;

    return __builtin_expect(thread != NULL && name != NULL &&
                                thread->quick_generation ==
                                    atomic_load_explicit(&pmud_hl_generation, memory_order_relaxed),
                            true)
               ? act(thread, action, name, PAPI_read)
               : go_long_way(action, name);
}

PMUD_EXPORTED int PAPI_hl_region_begin(const char *region)
{
    return call(BEGIN, region);
}

PMUD_EXPORTED int PAPI_hl_read(const char *region)
{
    return call(READ, region);
}

PMUD_EXPORTED int PAPI_hl_region_end(const char *region)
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
