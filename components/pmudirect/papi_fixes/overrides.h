/* All that we override in PAPI, whose source stays unpatched. docs/overrides.md names the tests.
 *
 * Rules.pmudirect puts this header before some of PAPI's files, and defines PMUD_BEFORE_ and the
 * file's name. The macros at its end then rename what that file defines or calls. */
#ifndef PMUD_OVERRIDES_H
#define PMUD_OVERRIDES_H

#include <stdbool.h>
#include <sys/queue.h>
#include <sys/time.h>

/* PAPI's headers need this order. */
#include "papi.h"

#include "papi_internal.h"

#include "linux-memory.h"

#define PMUD_EXPORTED __attribute__((visibility("default")))

#pragma GCC visibility push(hidden)

/* PAPI's own functions, where we define the public one. */
#define PMUD_ORIGINAL(name) extern __typeof__(PAPI_##name) pmud_papis_##name

/* Leaves the code for PAPI_perror, as PAPI's functions do. */
static inline int pmud_fail(int code)
{
    _papi_hwi_errno = code;
    return code;
}

/* overrides.c: what PAPI knows of its components */
PMUD_ORIGINAL(event_name_to_code);
PMUD_ORIGINAL(get_cmp_opt);

/* PAPI_event_name_to_code, for a caller that will tell the user of a refusal itself. */
int pmud_name_to_code(const char *in, int *out);

/* Replaces functions in other components' vectors while ours is installed, or puts them back. */
void pmud_override_neighbours(bool installed);

/* Whether num_native_events is still to be found, when the program first asks for it. */
void pmud_native_count_set_due(bool due);

/* calls.c */
PMUD_ORIGINAL(accum);
PMUD_ORIGINAL(read);
PMUD_ORIGINAL(read_ts);
PMUD_ORIGINAL(reset);
PMUD_ORIGINAL(start);
PMUD_ORIGINAL(stop);
EventSetInfo_t *pmud_find_set(int handle);

/* sets.c */
PMUD_ORIGINAL(add_events);
PMUD_ORIGINAL(get_opt);
PMUD_ORIGINAL(remove_events);
PMUD_ORIGINAL(set_opt);
PMUD_ORIGINAL(write);
int pmud_add_event(EventSetInfo_t *set, int code);
int pmud_remove_event(EventSetInfo_t *set, int code);
int pmud_cleanup_set(EventSetInfo_t *set);

/* overflow.c */
PMUD_ORIGINAL(overflow);
PMUD_ORIGINAL(profil);
PMUD_ORIGINAL(sprofil);

/* timer.c */
int pmud_start_timer(int timer, int signal, int ns);
int pmud_stop_timer(int timer, int signal);
int pmud_begin_multiplexing(int ns);
int pmud_start_multiplexing(MPX_EventSet *events);
void pmud_end_multiplexing(void);
/* Around an exec, which keeps the timer but not its handler. Safe in a signal handler. */
struct itimerval pmud_pause_timer(void);
void pmud_resume_timer(const struct itimerval *paused);

/* handles.c */
/* Every set that PAPI has is the first member of one of these. */
struct pmud_listed_set {
    EventSetInfo_t papi;
    LIST_ENTRY(pmud_listed_set) link;
};
LIST_HEAD(pmud_listed_sets, pmud_listed_set);
int pmud_create_set(int *handle, ThreadInfo_t *thread);
int pmud_remove_set(EventSetInfo_t *set);
/* Follows each change of the set's master. */
void pmud_list_under_master(EventSetInfo_t *set);
/* A shutdown sets aside the sets that PAPI did not free. The next one frees them. */
void pmud_leave_sets(struct pmud_listed_sets *sets);
void pmud_leave_attached_sets(void);
void pmud_free_left_sets(void);
void pmud_forget_handles(void);

/* library_lock.c */
PMUD_ORIGINAL(library_init);
PMUD_ORIGINAL(shutdown);
/* Holds off a shutdown. False if PAPI is half shut down, or this thread has the lock already, as in
 * a signal handler. Release it in either case. */
bool pmud_share_library(void);
void pmud_release_library(void);
int pmud_init_in_turn(int version);

/* threads.c */
/* What we add to PAPI's record of a thread, as the context of the component "pmudirect". */
struct pmud_thread_notes {
    struct pmud_listed_sets sets; /* its own, newest first */
    ThreadInfo_t *previous;       /* see leave_ring */
    _Atomic bool is_target;       /* a set has been attached to it */
};
struct pmud_thread_notes *pmud_notes_of(const ThreadInfo_t *thread);
/* PAPI's record of the calling thread, or null. Safe in a signal handler. */
ThreadInfo_t *pmud_this_thread(void);
int pmud_find_or_add_thread(ThreadInfo_t **thread, int id);
int pmud_unregister_thread(ThreadInfo_t *thread, int force);
int pmud_begin_threads(void);
void pmud_begin_shutdown(void);
int pmud_end_threads(void);
/* Whether the set's thread has unregistered. Such a set starts only after pmud_adopt. */
bool pmud_is_orphan(const EventSetInfo_t *set);
/* Gives the set to the task that it is attached to, or else to the calling thread. */
int pmud_adopt(EventSetInfo_t *set);

/* uninitialised.c */
PMUD_ORIGINAL(enum_cmp_event);
PMUD_ORIGINAL(strerror);
void pmud_load_error_texts(void);
int pmud_enum_dev_type(int modifier, void **handle);
int pmud_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value);
int pmud_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value);

/* ../high_level/calls.c */
PMUD_ORIGINAL(hl_read);
PMUD_ORIGINAL(hl_region_begin);
PMUD_ORIGINAL(hl_region_end);
int pmud_papis_hl_stop(void);

/* names.c */
int pmud_get_native_name(unsigned code, char *name, int size);
int pmud_get_native_info(unsigned code, PAPI_event_info_t *info);

/* executable.c */
int pmud_locate_executable(papi_mdi_t *system);

/* derived.c: _papi_hwi_read, with our evaluator. Safe in a signal handler. */
int pmud_read_derived(hwd_context_t *context, EventSetInfo_t *papi_set, long long *values);

#pragma GCC visibility pop

/* Renames the definition of a function, but not PAPI's own calls of it, which so reach ours. Only
 * the definition has a type after its parenthesis. */
#define PMUD_WRAP(name, ...) PMUD_CHOOSE(name, __VA_ARGS__, )(__VA_ARGS__)
#define PMUD_CHOOSE(name, first, ...) PMUD_THIRD(PMUD_IF_##first, pmud_papis_##name, PAPI_##name, )
#define PMUD_IF_int ,
#define PMUD_IF_const ,
#define PMUD_THIRD(...) PMUD_THIRD_OF(__VA_ARGS__)
#define PMUD_THIRD_OF(first, second, third, ...) third

#ifdef PMUD_BEFORE_papi
/* Counting the native events would be a third of PAPI_library_init, so these two do it. */
#define PAPI_get_cmp_opt(...) PMUD_WRAP(get_cmp_opt, __VA_ARGS__)
#define PAPI_get_component_info pmud_papis_get_component_info

/* 7.2 copies a preset's qualifiers to an array that is empty for the CPU's presets. 7.3 copies a
 * prefix of any length to its stack. An unknown PMU is refused without asking us. */
#define PAPI_event_name_to_code(...) PMUD_WRAP(event_name_to_code, __VA_ARGS__)
/* PAPI's copy each name again with sprintf, for a prefix that ours do not get. */
#define _papi_hwi_native_code_to_name pmud_get_native_name
#define _papi_hwi_get_native_event_info pmud_get_native_info

/* A running set that is attached, or that PAPI multiplexes, would start again. */
#define PAPI_start(...) PMUD_WRAP(start, __VA_ARGS__)
/* A set whose counts were lost must still stop. */
#define PAPI_stop(...) PMUD_WRAP(stop, __VA_ARGS__)
/* Software overflow would fall silent until the count was back where it had been. */
#define PAPI_reset(...) PMUD_WRAP(reset, __VA_ARGS__)
/* PAPI's core would be most of a read's cost, and part of what is to be subtracted. */
#define PAPI_read(...) PMUD_WRAP(read, __VA_ARGS__)
#define PAPI_read_ts(...) PMUD_WRAP(read_ts, __VA_ARGS__)
#define PAPI_accum(...) PMUD_WRAP(accum, __VA_ARGS__)
/* PAPI's evaluator parses a formula at every read. */
#define _papi_hwi_read pmud_read_derived
/* PAPI's reads a value for each counter from an array that has one for each event. */
#define PAPI_write pmud_papis_write
/* A detached set would stay with the other task, and two options follow a null pointer. */
#define PAPI_set_opt(...) PMUD_WRAP(set_opt, __VA_ARGS__)
#define PAPI_get_opt(...) PMUD_WRAP(get_opt, __VA_ARGS__)
/* PAPI's reads one slot past its table, which is null before init and after shutdown. */
#define _papi_hwi_lookup_EventSet pmud_find_set
/* PAPI searches its whole table for a free slot, and moves the table under other threads. */
#define _papi_hwi_create_eventset pmud_create_set
#define _papi_hwi_remove_EventSet pmud_remove_set
#define _papi_hwi_free_EventSet pmud_remove_set
/* PAPI refuses an absent preset without asking us, and so without the cause. */
#define _papi_hwi_add_event pmud_add_event
/* PAPI's crashes on a set with no component, and does not move counts and thresholds up. */
#define _papi_hwi_remove_event pmud_remove_event
/* PAPI's have the set opened anew for each event, which takes quadratic time. */
#define PAPI_add_events(...) PMUD_WRAP(add_events, __VA_ARGS__)
#define PAPI_remove_events pmud_papis_remove_events
/* A set would stay attached or multiplexed after its cleanup. */
#define _papi_hwi_cleanup_eventset pmud_cleanup_set

/* PAPI lists a profile twice and ends only one. A refusal leaves half a change, and no cause. */
#define PAPI_overflow(...) PMUD_WRAP(overflow, __VA_ARGS__)
#define PAPI_profil pmud_papis_profil
#define PAPI_sprofil pmud_papis_sprofil

/* The process has one timer for software overflow, and any thread's stop would end it. */
#define _papi_hwi_start_timer pmud_start_timer
#define _papi_hwi_stop_timer pmud_stop_timer
/* PAPI_multiplex_init would end that timer too, and a second call block its signal for good. */
#define mpx_init pmud_begin_multiplexing
/* PAPI_shutdown ends even the program's own timer, and frees what multiplexed sets still need. */
#define MPX_start pmud_start_multiplexing
/* Its first step. From here on, overflow handlers and regions must leave their sets alone. */
#define MPX_shutdown pmud_begin_shutdown

/* A thread's next region would start PAPI again in the middle of the shutdown. */
#define PAPI_shutdown pmud_papis_shutdown
/* PAPI_shutdown frees every thread's record, and the other threads still point at theirs. */
#define _papi_hwi_lookup_thread(zero) pmud_this_thread()
#define _papi_hwi_lookup_or_create_thread pmud_find_or_add_thread
#define _papi_hwi_init_global_threads pmud_begin_threads
#define _papi_hwi_shutdown_global_threads pmud_end_threads
/* PAPI_unregister_thread frees sets that run, and the record that other sets point at. It also
 * goes through all sets and all threads. */
#define _papi_hwi_shutdown_thread pmud_unregister_thread

/* Another release's version number gets only "Invalid argument", and three callers hang. */
#define PAPI_library_init pmud_papis_library_init

/* These crash before PAPI_library_init and after PAPI_shutdown. */
#define PAPI_enum_cmp_event pmud_papis_enum_cmp_event
#define PAPI_strerror(...) PMUD_WRAP(strerror, __VA_ARGS__)
#define _papi_hwi_init_errors pmud_load_error_texts
#define _papi_hwi_enum_dev_type pmud_enum_dev_type
#define _papi_hwi_get_dev_type_attr pmud_get_dev_type_attr
#define _papi_hwi_get_dev_attr pmud_get_dev_attr
#endif

/* A look-up keeps two notes in its thread's record, which a thread that PAPI has not seen lacks. */
#ifdef PMUD_BEFORE_papi_internal
static _Thread_local struct {
    unsigned tls_papi_event_code;
    int tls_papi_event_code_changed;
} pmud_lookup_notes;
#define _papi_hwi_my_thread (&pmud_lookup_notes)
#endif

/* We have our own high-level API. PAPI's serves PAPI_PMUDIRECT_ROUTE=off. */
#ifdef PMUD_BEFORE_papi_hl
#define PAPI_hl_read pmud_papis_hl_read
#define PAPI_hl_region_begin pmud_papis_hl_region_begin
#define PAPI_hl_region_end pmud_papis_hl_region_end
#define PAPI_hl_stop pmud_papis_hl_stop
#endif

/* Init parses all the process's mappings twice, though each query for the libraries does so anew.
 */
#ifdef PMUD_BEFORE_linux_common
#define _linux_update_shlib_info(...) pmud_locate_executable(__VA_ARGS__)
#endif

/* Overflow in software reads the whole set, and PAPI's evaluator cannot take every formula. */
#ifdef PMUD_BEFORE_extras
#define _papi_hwi_read pmud_read_derived
#endif

#endif
