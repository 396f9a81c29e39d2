/* Overrides of PAPI's records of threads, so that no thread and no set points at a freed one. */
#include <stdatomic.h>
#include <stdlib.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/high_level/high_level.h"
#include "components/pmudirect/papi_fixes/overrides.h"

/* Rises whenever PAPI drops all its records. */
static atomic_uint generation;
static _Thread_local unsigned my_generation;

/* Owns the sets whose thread has unregistered. To PAPI_start it always seems to run another set. */
static ThreadInfo_t nobody;
static EventSetInfo_t always_running;

ThreadInfo_t *pmud_this_thread(void)
{
    if (my_generation != generation) {
        _papi_hwi_my_thread = NULL;
        my_generation = generation;
    }
    return _papi_hwi_my_thread;
}

int pmud_find_or_add_thread(ThreadInfo_t **thread, int id)
{
    pmud_this_thread();
    return _papi_hwi_lookup_or_create_thread(thread, id);
}

bool pmud_is_orphan(const EventSetInfo_t *set)
{
    return set->master == &nobody;
}

int pmud_adopt(EventSetInfo_t *set)
{
    return pmud_find_or_add_thread(&set->master, (int)set->attach.tid);
}

static bool is_enabled(const papi_vector_t *component)
{
    return !component->cmp_info.disabled || component->cmp_info.disabled == PAPI_EDELAY_INIT;
}

static void free_nobody(void)
{
    for (int i = 0; nobody.context != NULL && i < papi_num_components; i++) {
        if (nobody.context[i] != NULL && is_enabled(_papi_hwd[i]))
            _papi_hwd[i]->shutdown_thread(nobody.context[i]);
        free(nobody.context[i]);
    }
    free(nobody.context);
    free(nobody.running_eventset);
    nobody = (ThreadInfo_t){0};
}

/* PAPI's own way to make a record would list it as a thread. */
static bool make_nobody(void)
{
    if (nobody.context != NULL)
        return true;
    nobody.context = calloc((size_t)papi_num_components, sizeof(hwd_context_t *));
    nobody.running_eventset = calloc((size_t)papi_num_components, sizeof(EventSetInfo_t *));
    bool made = nobody.context != NULL && nobody.running_eventset != NULL;
    for (int i = 0; made && i < papi_num_components; i++) {
        nobody.running_eventset[i] = &always_running;
        nobody.context[i] = calloc(1, (size_t)_papi_hwd[i]->size.context);
        made =
            nobody.context[i] != NULL &&
            (!is_enabled(_papi_hwd[i]) || _papi_hwd[i]->init_thread(nobody.context[i]) == PAPI_OK);
    }
    if (!made)
        free_nobody();
    return made;
}

/* The thread's set with the lowest handle from `first` on. Other threads may be freeing theirs. */
static EventSetInfo_t *next_set_of(const ThreadInfo_t *thread, int first)
{
    const DynamicArray_t *sets = &_papi_hwi_system_info.global_eventset_map;
    EventSetInfo_t *found = NULL;

    _papi_hwi_lock(INTERNAL_LOCK);
    for (int i = first; i < sets->totalSlots && found == NULL; i++)
        if (sets->dataSlotArray[i] != NULL && sets->dataSlotArray[i]->master == thread)
            found = sets->dataSlotArray[i];
    _papi_hwi_unlock(INTERNAL_LOCK);
    return found;
}

static int make_orphan(EventSetInfo_t *set)
{
    _papi_hwi_lock(INTERNAL_LOCK);
    const bool made = make_nobody();
    _papi_hwi_unlock(INTERNAL_LOCK);
    if (!made)
        return PAPI_ENOMEM;
    set->master = &nobody;
    return PAPI_OK;
}

int pmud_unregister_thread(ThreadInfo_t *thread, int force)
{
    /* PAPI looks for the thread's sets by an id that it has cut to an int. Where that fails, as
     * with pthread_self, the sets live on, and programs rely on it. */
    const bool papi_frees_sets = thread->tid == (unsigned long)(int)thread->tid;
    int handle = -1, result = PAPI_OK;

    pmud_hl_forget_own_sets();
    for (EventSetInfo_t *set; result == PAPI_OK && (set = next_set_of(thread, handle + 1));) {
        /* Such a set is listed under its target, but belongs to whoever attached it. */
        const bool is_attached = set->state & PAPI_ATTACHED;

        handle = set->EventSetIndex;
        if (!is_attached && (set->state & PAPI_RUNNING))
            PAPI_stop(handle, NULL);
        if (!is_attached && papi_frees_sets)
            PAPI_cleanup_eventset(handle);
        else
            result = make_orphan(set);
    }
    return result == PAPI_OK ? _papi_hwi_shutdown_thread(thread, force) : result;
}

static void drop_records(void)
{
    pmud_hl_forget_sets();
    free_nobody();
    generation++;
    pmud_this_thread();
}

/* A forked child initialises again without a shutdown. */
int pmud_begin_threads(void)
{
    drop_records();
    return _papi_hwi_init_global_threads();
}

int pmud_end_threads(void)
{
    ThreadInfo_t *thread;

    /* PAPI frees no record unless the caller has one. */
    pmud_find_or_add_thread(&thread, 0);
    const int result = _papi_hwi_shutdown_global_threads();
    drop_records();
    return result;
}
