/* What we rely on in PAPI's headers and configuration, so that a PAPI that differs fails to build
 * and says why. check-overrides.awk looks at its sources. */
#include "components/pmudirect/papi_fixes/overrides.h"

#include "extras.h"

#ifndef HAVE_THREAD_LOCAL_STORAGE
#error "pmudirect needs thread-local storage: configure PAPI without --with-tls=no"
#endif

/* PAPI frees the strings that we put in its presets. */
#ifndef PAPI_NO_MEMORY_MANAGEMENT
#error "pmudirect needs PAPI to use plain malloc: configure it without --with-debug=memory"
#endif

#define REPLACES(ours, papis)                                                                      \
    _Static_assert(__builtin_types_compatible_p(__typeof__(ours), __typeof__(papis)),              \
                   "this PAPI has changed the type of " #papis ", which pmudirect overrides")

REPLACES(pmud_find_set, _papi_hwi_lookup_EventSet);
REPLACES(pmud_create_set, _papi_hwi_create_eventset);
REPLACES(pmud_remove_set, _papi_hwi_remove_EventSet);
REPLACES(pmud_add_event, _papi_hwi_add_event);
REPLACES(pmud_remove_event, _papi_hwi_remove_event);
REPLACES(pmud_cleanup_set, _papi_hwi_cleanup_eventset);
REPLACES(pmud_read_derived, _papi_hwi_read);

REPLACES(pmud_start_timer, _papi_hwi_start_timer);
REPLACES(pmud_stop_timer, _papi_hwi_stop_timer);
REPLACES(pmud_begin_multiplexing, mpx_init);
REPLACES(pmud_start_multiplexing, MPX_start);
REPLACES(pmud_end_multiplexing, MPX_shutdown);

REPLACES(pmud_find_or_add_thread, _papi_hwi_lookup_or_create_thread);
REPLACES(pmud_unregister_thread, _papi_hwi_shutdown_thread);
REPLACES(pmud_begin_threads, _papi_hwi_init_global_threads);
REPLACES(pmud_end_threads, _papi_hwi_shutdown_global_threads);

REPLACES(pmud_get_native_name, _papi_hwi_native_code_to_name);
REPLACES(pmud_get_native_info, _papi_hwi_get_native_event_info);
REPLACES(pmud_locate_executable, _linux_update_shlib_info);
REPLACES(pmud_load_error_texts, _papi_hwi_init_errors);
REPLACES(pmud_enum_dev_type, _papi_hwi_enum_dev_type);
REPLACES(pmud_get_dev_type_attr, _papi_hwi_get_dev_type_attr);
REPLACES(pmud_get_dev_attr, _papi_hwi_get_dev_attr);

_Static_assert(PAPI_EVENTS_IN_DERIVED_EVENT <= PAPI_MAX_INFO_TERMS,
               "a preset has room for all the terms of a formula");
