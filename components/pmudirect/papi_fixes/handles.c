/* Overrides of PAPI's table of event sets, whose indices are the handles. PAPI searches the whole
 * table for a free slot, and for a thread's sets. We keep a heap of the former and lists of the
 * latter. INTERNAL_LOCK guards all of it. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/papi_fixes/overrides.h"

#define TABLE (&_papi_hwi_system_info.global_eventset_map)

/* The handles below `next_new` that are free, as a binary heap: a new set gets the lowest. */
static int *freed, freed_count, freed_room, next_new;

/* Other threads look sets up without a lock, so an outgrown table stays until PAPI shuts down. */
static EventSetInfo_t **outgrown[sizeof(int) * CHAR_BIT];
static unsigned outgrown_count;

/* An attached set's master is its target, but the set belongs to whoever attached it. */
static struct pmud_listed_sets attached;

/* PAPI_shutdown frees only its caller's sets. Another thread may be in the middle of reading one of
 * the rest, so they wait here for the next shutdown. */
static struct pmud_listed_sets left;

static void give_back(int handle)
{
    int at = freed_count++;

    for (; at > 0 && freed[(at - 1) / 2] > handle; at = (at - 1) / 2)
        freed[at] = freed[(at - 1) / 2];
    freed[at] = handle;
}

static int take_lowest(void)
{
    if (freed_count == 0)
        return next_new++;
    const int lowest = freed[0], last = freed[--freed_count];
    int at = 0;

    for (int child = 1; child < freed_count; at = child, child = 2 * at + 1) {
        child += child + 1 < freed_count && freed[child + 1] < freed[child];
        if (last < freed[child])
            break;
        freed[at] = freed[child];
    }
    freed[at] = last;
    return lowest;
}

static bool double_table(void)
{
    const int slots = TABLE->totalSlots;
    EventSetInfo_t **larger = calloc(2 * (size_t)slots, sizeof(EventSetInfo_t *));

    if (larger == NULL)
        return false;
    memcpy(larger, TABLE->dataSlotArray, (size_t)slots * sizeof(EventSetInfo_t *));
    outgrown[outgrown_count++] = TABLE->dataSlotArray;
    __atomic_store_n(&TABLE->dataSlotArray, larger, __ATOMIC_RELEASE);
    __atomic_store_n(&TABLE->totalSlots, 2 * slots, __ATOMIC_RELEASE);
    TABLE->availSlots += slots;
    return true;
}

/* The heap has room for every handle, so that removing a set cannot fail. */
static bool make_room(void)
{
    if (TABLE->availSlots == 0 && !double_table())
        return false;
    if (freed_room < TABLE->totalSlots) {
        int *larger = realloc(freed, (size_t)TABLE->totalSlots * sizeof *freed);

        if (larger == NULL)
            return false;
        freed = larger;
        freed_room = TABLE->totalSlots;
    }
    return true;
}

int pmud_create_set(int *handle, ThreadInfo_t *thread)
{
    if (handle == NULL || *handle != PAPI_NULL)
        return PAPI_EINVAL;
    struct pmud_listed_set *set = calloc(1, sizeof *set);
    if (set == NULL)
        return PAPI_ENOMEM;
    set->papi.CmpIdx = -1;
    set->papi.state = PAPI_STOPPED;
    set->papi.master = thread;

    _papi_hwi_lock(INTERNAL_LOCK);
    const bool has_room = make_room();
    if (has_room) {
        *handle = set->papi.EventSetIndex = take_lowest();
        TABLE->dataSlotArray[*handle] = &set->papi;
        TABLE->availSlots--;
        TABLE->fullSlots++;
        LIST_INSERT_HEAD(&pmud_notes_of(thread)->sets, set, link);
    }
    _papi_hwi_unlock(INTERNAL_LOCK);
    if (has_room)
        return PAPI_OK;
    free(set);
    return PAPI_ENOMEM;
}

int pmud_remove_set(EventSetInfo_t *set)
{
    _papi_hwi_lock(INTERNAL_LOCK);
    LIST_REMOVE((struct pmud_listed_set *)set, link);
    TABLE->dataSlotArray[set->EventSetIndex] = NULL;
    TABLE->availSlots++;
    TABLE->fullSlots--;
    give_back(set->EventSetIndex);
    _papi_hwi_free_EventSet(set);
    _papi_hwi_unlock(INTERNAL_LOCK);
    return PAPI_OK;
}

void pmud_list_under_master(EventSetInfo_t *set)
{
    struct pmud_listed_set *listed = (struct pmud_listed_set *)set;
    struct pmud_thread_notes *notes = pmud_notes_of(set->master);
    struct pmud_listed_sets *list = set->state & PAPI_ATTACHED ? &attached : &notes->sets;

    /* A thread that attaches to the id 0 gets its own record, which is not marked yet. */
    if (list == &attached)
        notes->is_target = true;
    _papi_hwi_lock(INTERNAL_LOCK);
    LIST_REMOVE(listed, link);
    LIST_INSERT_HEAD(list, listed, link);
    _papi_hwi_unlock(INTERNAL_LOCK);
}

void pmud_leave_sets(struct pmud_listed_sets *sets)
{
    for (struct pmud_listed_set *set; (set = LIST_FIRST(sets)) != NULL;) {
        LIST_REMOVE(set, link);
        /* Another component may still point at its own. */
        if (set->papi.CmpIdx < 0 || pmud_control_of(&set->papi) != NULL)
            LIST_INSERT_HEAD(&left, set, link);
    }
}

void pmud_leave_attached_sets(void)
{
    pmud_leave_sets(&attached);
}

void pmud_free_left_sets(void)
{
    for (struct pmud_listed_set *set; (set = LIST_FIRST(&left)) != NULL;) {
        LIST_REMOVE(set, link);
        /* Their counters went with the shutdown. PAPI then frees only their memory. */
        set->papi.CmpIdx = -1;
        set->papi.CpuInfo = NULL;
        _papi_hwi_free_EventSet(&set->papi);
    }
}

void pmud_forget_handles(void)
{
    while (outgrown_count > 0)
        free(outgrown[--outgrown_count]);
    free(freed);
    freed = NULL;
    LIST_INIT(&attached);
    freed_count = freed_room = next_new = 0;
}
