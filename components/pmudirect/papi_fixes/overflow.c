/* Overrides of PAPI_overflow and the profiles built on it. PAPI lists a profiled event both as an
 * overflow and as a profile, and its handler takes the two lists to match. We keep them so. */
#include <stdlib.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/papi_fixes/overrides.h"

/* PAPI_profil's descriptions of buffers, to tell them from those that PAPI_sprofil's callers own.
 */
static struct histogram {
    PAPI_sprofil_t description;
    struct histogram *next;
} * histograms;

static PAPI_sprofil_t *new_histogram(PAPI_sprofil_t description)
{
    struct histogram *histogram = malloc(sizeof *histogram);

    if (histogram == NULL)
        return NULL;
    _papi_hwi_lock(INTERNAL_LOCK);
    *histogram = (struct histogram){description, histograms};
    histograms = histogram;
    _papi_hwi_unlock(INTERNAL_LOCK);
    return &histogram->description;
}

static void free_if_ours(const PAPI_sprofil_t *description)
{
    struct histogram **link = &histograms;

    _papi_hwi_lock(INTERNAL_LOCK);
    while (*link != NULL && &(*link)->description != description)
        link = &(*link)->next;
    struct histogram *found = *link;
    if (found != NULL)
        *link = found->next;
    _papi_hwi_unlock(INTERNAL_LOCK);
    free(found);
}

/* The code's place in a list, or -1. */
static int place_of(int code, const int *codes, int count)
{
    while (--count >= 0 && codes[count] != code)
        continue;
    return count;
}

static int place_of_profile(const EventSetInfo_t *set, int code)
{
    return place_of(code, set->profile.EventCode, set->profile.event_counter);
}

/* The set, unless PAPI will refuse the call for its state before it changes anything. */
static EventSetInfo_t *find_changeable_set(int handle)
{
    EventSetInfo_t *set = pmud_find_set(handle);

    return set != NULL && set->CmpIdx >= 0 && (set->state & PAPI_RUNNING) == 0 ? set : NULL;
}

/* Refuses what PAPI would, with the same code, and gives the cause. */
static enum pmud_status check_event(const EventSetInfo_t *set, int code, bool is_forced,
                                    const char *force_flag)
{
    const int index = _papi_hwi_lookup_EventCodeIndex(set, (unsigned)code);
    char name[PAPI_MAX_STR_LEN] = "the event";

    if (set->state & (PAPI_ATTACHED | PAPI_CPU_ATTACHED))
        return pmud_refuse(PMUD_BAD_ARGUMENT, "an attached set cannot overflow" PMUD_FIX
                                              "make the set in the thread to be sampled");
    if (is_forced || index < 0 || set->EventInfoArray[index].derived == NOT_DERIVED ||
        set->EventInfoArray[index].derived == DERIVED_CMPD)
        return PMUD_OK;
    PAPI_event_code_to_name(code, name);
    return pmud_refuse(PMUD_BAD_ARGUMENT,
                       "%s is derived, so no one counter can overflow for it" PMUD_FIX
                       "use one of its native events, or pass %s to poll it with a timer",
                       name, force_flag);
}

static enum pmud_status refuse_mixture(void)
{
    return pmud_refuse(PMUD_BUSY,
                       "a set's overflows go to a handler or a profile, not both" PMUD_FIX
                       "end the others first, with a threshold of 0");
}

static int end_profile(EventSetInfo_t *set, int code)
{
    const PAPI_sprofil_t *description = set->profile.prof[place_of_profile(set, code)];
    const int result = pmud_papis_sprofil(NULL, 0, set->EventSetIndex, code, 0, set->profile.flags);

    if (place_of_profile(set, code) < 0)
        free_if_ours(description);
    return result;
}

/* Adds an overflow or changes one, and leaves the set as it was on a refusal. */
static int begin_overflow(EventSetInfo_t *set, int code, int threshold, int flags,
                          PAPI_overflow_handler_t handler)
{
    const EventSetOverflowInfo_t before = set->overflow;
    const int place = place_of(code, before.EventCode, before.event_counter);
    const int old_threshold = place >= 0 ? before.threshold[place] : 0;
    const int result = pmud_papis_overflow(set->EventSetIndex, code, threshold, flags, handler);

    if (result != PAPI_OK) {
        set->overflow = before;
        if (place >= 0)
            before.deadline[place] = before.threshold[place] = old_threshold;
    }
    return result;
}

PMUD_EXPORTED int PAPI_overflow(int EventSet, int EventCode, int threshold, int flags,
                                PAPI_overflow_handler_t handler)
{
    EventSetInfo_t *set = find_changeable_set(EventSet);

    if (set == NULL || threshold < 0)
        return pmud_papis_overflow(EventSet, EventCode, threshold, flags, handler);
    if (threshold == 0 && place_of_profile(set, EventCode) >= 0)
        return end_profile(set, EventCode);
    /* A set has one handler, which its other events still need. */
    if (threshold == 0)
        return pmud_papis_overflow(EventSet, EventCode, 0, flags, set->overflow.handler);

    enum pmud_status status =
        check_event(set, EventCode, flags & PAPI_OVERFLOW_FORCE_SW, "PAPI_OVERFLOW_FORCE_SW");
    if (status == PMUD_OK && (set->state & PAPI_PROFILING) && handler != _papi_hwi_dummy_handler)
        status = refuse_mixture();
    if (status == PMUD_OK && handler == NULL)
        status = pmud_refuse(PMUD_BAD_ARGUMENT, "the handler is null");
    if (status != PMUD_OK)
        return pmud_fail(pmud_report(status, "PAPI_overflow"));
    return begin_overflow(set, EventCode, threshold, flags, handler);
}

/* As begin_overflow. */
static int begin_profile(EventSetInfo_t *set, int code, PAPI_sprofil_t *buffers, int count,
                         int threshold, int flags)
{
    const EventSetProfileInfo_t before = set->profile;
    const int place = place_of_profile(set, code);
    PAPI_sprofil_t *old_buffers = place >= 0 ? before.prof[place] : NULL;
    const int old_count = place >= 0 ? before.count[place] : 0;
    const int old_threshold = place >= 0 ? before.threshold[place] : 0;
    const int result =
        pmud_papis_sprofil(buffers, count, set->EventSetIndex, code, threshold, flags);

    if (result == PAPI_OK) {
        free_if_ours(old_buffers);
        return PAPI_OK;
    }
    set->profile = before;
    if (place >= 0) {
        before.prof[place] = old_buffers;
        before.count[place] = old_count;
        before.threshold[place] = old_threshold;
    }
    return result;
}

/* A profile may replace its own event's handler. */
static bool handles_other_events(const EventSetInfo_t *set, int code)
{
    const EventSetOverflowInfo_t *overflow = &set->overflow;

    return (set->state & PAPI_PROFILING) == 0 &&
           overflow->event_counter >
               (place_of(code, overflow->EventCode, overflow->event_counter) >= 0);
}

PMUD_EXPORTED int PAPI_sprofil(PAPI_sprofil_t *prof, int profcnt, int EventSet, int EventCode,
                               int threshold, int flags)
{
    EventSetInfo_t *set = find_changeable_set(EventSet);

    if (set != NULL && threshold == 0 && place_of_profile(set, EventCode) >= 0)
        return end_profile(set, EventCode);
    if (set == NULL || threshold <= 0)
        return pmud_papis_sprofil(prof, profcnt, EventSet, EventCode, threshold, flags);

    enum pmud_status status =
        check_event(set, EventCode, flags & PAPI_PROFIL_FORCE_SW, "PAPI_PROFIL_FORCE_SW");
    if (status == PMUD_OK && handles_other_events(set, EventCode))
        status = refuse_mixture();
    if (status == PMUD_OK && (prof == NULL || profcnt <= 0))
        status = pmud_refuse(PMUD_BAD_ARGUMENT, "there is no buffer");
    if (status != PMUD_OK)
        return pmud_fail(pmud_report(status, "PAPI_profil"));
    return begin_profile(set, EventCode, prof, profcnt, threshold, flags);
}

/* PAPI's own changes or frees the description before it checks anything, even while it is in use.
 */
PMUD_EXPORTED int PAPI_profil(void *buf, unsigned bufsiz, vptr_t offset, unsigned scale,
                              int EventSet, int EventCode, int threshold, int flags)
{
    if (threshold <= 0)
        return PAPI_sprofil(NULL, 0, EventSet, EventCode, 0, flags);
    PAPI_sprofil_t *description = new_histogram(
        (PAPI_sprofil_t){.pr_base = buf, .pr_size = bufsiz, .pr_off = offset, .pr_scale = scale});
    if (description == NULL)
        return pmud_fail(PAPI_ENOMEM);
    const int result = PAPI_sprofil(description, 1, EventSet, EventCode, threshold, flags);
    if (result != PAPI_OK)
        free_if_ours(description);
    return result;
}
