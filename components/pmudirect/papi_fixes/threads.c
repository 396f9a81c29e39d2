/* Overrides of PAPI's records of threads, so that no thread and no set points at a freed one, and
 * a thread's end takes no longer for all the threads and sets that came before it. */
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/high_level/high_level.h"
#include "components/pmudirect/papi_fixes/overrides.h"

/* Rises whenever PAPI drops all its records. */
static atomic_uint generation;
/* The record repeats _papi_hwi_my_thread, so that one access to thread-local storage finds it. */
static _Thread_local struct {
    unsigned generation;
    ThreadInfo_t *record;
} mine;

/* Owns the sets whose thread has unregistered. To PAPI_start it always seems to run another set. */
static ThreadInfo_t nobody;
static EventSetInfo_t always_running;

/* The records of unregistered threads that were the target of a PAPI_attach, linked by `next`.
 * Whoever attached the set may use them at any time, so they stay. THREADS_LOCK guards the list. */
static ThreadInfo_t *retired;

static int installer_index;

struct pmud_thread_notes *pmud_notes_of(const ThreadInfo_t *thread)
{
    return thread->context[installer_index];
}

ThreadInfo_t *pmud_this_thread(void)
{
    if (mine.generation != generation) {
        _papi_hwi_my_thread = mine.record = NULL;
        mine.generation = generation;
    }
    return _papi_hwi_my_thread;
}

/* PAPI's records form a ring. Gives null on coming round to `end`. */
static ThreadInfo_t *next_before(const ThreadInfo_t *thread, const ThreadInfo_t *end)
{
    return thread->next != end ? thread->next : NULL;
}

/* Marks the record before the lock is released, since its thread may be about to unregister. */
static int find_or_add_target(ThreadInfo_t **target, int id)
{
    _papi_hwi_lock(THREADS_LOCK);
    ThreadInfo_t *const head = (ThreadInfo_t *)_papi_hwi_thread_head, *found = head;
    while (found != NULL && found->tid != (unsigned long)id)
        found = next_before(found, head);
    if (found != NULL)
        pmud_notes_of(found)->is_target = true;
    _papi_hwi_unlock(THREADS_LOCK);

    const int result = found != NULL ? PAPI_OK : _papi_hwi_initialize_thread(&found, id);
    if (result == PAPI_OK)
        *target = found;
    return result;
}

static PMUD_NOINLINE int look_for_thread(ThreadInfo_t **thread, int id)
{
    if (id != 0)
        return find_or_add_target(thread, id);
    pmud_this_thread();
    const int result = _papi_hwi_lookup_or_create_thread(thread, 0);
    mine.record = _papi_hwi_my_thread;
    return result;
}

int pmud_find_or_add_thread(ThreadInfo_t **thread, int id)
{
    ThreadInfo_t *own = mine.generation == generation ? mine.record : NULL;

    if (id != 0 || own == NULL)
        return look_for_thread(thread, id);
    *thread = own;
    return PAPI_OK;
}

bool pmud_is_orphan(const EventSetInfo_t *set)
{
    return set->master == &nobody;
}

int pmud_adopt(EventSetInfo_t *set)
{
    const int result = pmud_find_or_add_thread(&set->master, (int)set->attach.tid);

    pmud_list_under_master(set);
    return result;
}

static bool is_enabled(const papi_vector_t *component)
{
    return !component->cmp_info.disabled || component->cmp_info.disabled == PAPI_EDELAY_INIT;
}

/* Frees all but the record itself. */
static int empty_record(ThreadInfo_t *thread)
{
    int result = PAPI_OK;

    for (int i = 0; thread->context != NULL && i < papi_num_components; i++) {
        if (thread->context[i] != NULL && is_enabled(_papi_hwd[i])) {
            const int own = _papi_hwd[i]->shutdown_thread(thread->context[i]);

            result = own != PAPI_OK ? own : result;
        }
        free(thread->context[i]);
    }
    free(thread->context);
    free(thread->running_eventset);
    *thread = (ThreadInfo_t){0};
    return result;
}

static int free_record(ThreadInfo_t *thread)
{
    const int result = empty_record(thread);

    free(thread);
    return result;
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
        empty_record(&nobody);
    return made;
}

/* Sets `previous` in the records up to `last`, from the one that it knew to come before it. */
static void link_back(ThreadInfo_t *last)
{
    ThreadInfo_t *known = pmud_notes_of(last)->previous;
    ThreadInfo_t *thread = known != NULL ? known : last;

    do {
        pmud_notes_of(thread->next)->previous = thread;
        thread = thread->next;
    } while (thread != last);
}

/* PAPI's ring of records has only forward links. We add the backward ones here, for the records
 * that PAPI has inserted since we last came by: those have no `previous` yet. */
static void leave_ring(ThreadInfo_t *thread)
{
    _papi_hwi_lock(THREADS_LOCK);
    ThreadInfo_t *linked = thread->next;
    while (linked != thread && pmud_notes_of(linked)->previous == NULL)
        linked = linked->next;
    link_back(linked);
    link_back(thread);

    ThreadInfo_t *previous = pmud_notes_of(thread)->previous;
    previous->next = thread->next;
    pmud_notes_of(thread->next)->previous = previous;
    if (_papi_hwi_thread_head == thread)
        _papi_hwi_thread_head = previous != thread ? previous : NULL;
    _papi_hwi_unlock(THREADS_LOCK);
}

/* Moves the first set of one list to the front of another. Other threads may be freeing theirs. */
static EventSetInfo_t *move_first(struct pmud_listed_sets *from, struct pmud_listed_sets *to)
{
    _papi_hwi_lock(INTERNAL_LOCK);
    struct pmud_listed_set *set = LIST_FIRST(from);
    if (set != NULL) {
        LIST_REMOVE(set, link);
        LIST_INSERT_HEAD(to, set, link);
    }
    _papi_hwi_unlock(INTERNAL_LOCK);
    return (EventSetInfo_t *)set;
}

static void part_with_sets(ThreadInfo_t *thread)
{
    /* PAPI looks for the thread's sets by an id that it has cut to an int. Where that fails, as
     * with pthread_self, the sets live on, and programs rely on it. */
    const bool frees_sets = thread->tid == (unsigned long)(int)thread->tid;
    struct pmud_listed_sets *sets = &pmud_notes_of(thread)->sets, oldest_first = {0}, cleaned = {0};

    /* A set that PAPI multiplexes is older than its hidden sets, and must stop and free them. */
    while (move_first(sets, &oldest_first) != NULL)
        continue;
    for (EventSetInfo_t *set; (set = move_first(&oldest_first, &cleaned)) != NULL;) {
        if (set->state & PAPI_RUNNING)
            PAPI_stop(set->EventSetIndex, NULL);
        if (frees_sets) {
            PAPI_cleanup_eventset(set->EventSetIndex);
        } else {
            set->master = &nobody;
            pmud_list_under_master(set);
        }
    }
    for (EventSetInfo_t *set; (set = move_first(&cleaned, sets)) != NULL;)
        pmud_remove_set(set);
}

int pmud_unregister_thread(ThreadInfo_t *thread, int force)
{
    const unsigned long id =
        _papi_hwi_thread_id_fn != NULL ? _papi_hwi_thread_id_fn() : (unsigned long)getpid();

    /* PAPI's answer to a thread whose id has changed. */
    if (thread->tid != id && thread->allocator_tid != id && !force)
        return PAPI_EBUG;
    pmud_hl_forget_own_sets();
    _papi_hwi_lock(INTERNAL_LOCK);
    const bool is_ready = LIST_EMPTY(&pmud_notes_of(thread)->sets) || make_nobody();
    _papi_hwi_unlock(INTERNAL_LOCK);
    if (!is_ready)
        return PAPI_ENOMEM;
    leave_ring(thread);
    part_with_sets(thread);
    _papi_hwi_my_thread = mine.record = NULL;
    if (!pmud_notes_of(thread)->is_target)
        return free_record(thread);
    _papi_hwi_lock(THREADS_LOCK);
    thread->next = retired;
    retired = thread;
    _papi_hwi_unlock(THREADS_LOCK);
    return PAPI_OK;
}

static void drop_records(void)
{
    pmud_hl_forget_sets();
    for (ThreadInfo_t *next; retired != NULL; retired = next) {
        next = retired->next;
        free_record(retired);
    }
    empty_record(&nobody);
    pmud_forget_handles();
    generation++;
    pmud_this_thread();
    pmud_overflow_resume();
}

/* A forked child initialises again without a shutdown. */
int pmud_begin_threads(void)
{
    drop_records();
    while (_papi_hwd[installer_index] != &_pmudirect_vector)
        installer_index++;
    return _papi_hwi_init_global_threads();
}

void pmud_begin_shutdown(void)
{
    pmud_overflow_suspend();
    pmud_hl_forget_sets();
    pmud_end_multiplexing();
}

int pmud_end_threads(void)
{
    ThreadInfo_t *last = (ThreadInfo_t *)_papi_hwi_thread_head;

    pmud_free_left_sets();
    pmud_leave_attached_sets();
    if (nobody.context != NULL)
        pmud_leave_sets(&pmud_notes_of(&nobody)->sets);
    for (ThreadInfo_t *thread = last; thread != NULL; thread = next_before(thread, last))
        pmud_leave_sets(&pmud_notes_of(thread)->sets);
    drop_records();
    _papi_hwi_thread_head = NULL;
    if (last != NULL) {
        for (ThreadInfo_t *thread = next_before(last, last), *next; thread != NULL; thread = next) {
            next = next_before(thread, last);
            free_record(thread);
        }
        free_record(last);
    }
    _papi_hwi_thread_id_fn = NULL;
    return PAPI_OK;
}
