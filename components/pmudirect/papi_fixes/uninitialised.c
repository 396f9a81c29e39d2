/* Overrides of the calls that crash, or fail with no cause, before PAPI is initialised or after
 * PAPI_shutdown. */
#include <pthread.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "src/base/log.h"

/* PAPI's structures differ between its releases, so the refusal is right. */
PMUD_EXPORTED int PAPI_library_init(int version)
{
    const int major = PAPI_VERSION_MAJOR(version), minor = PAPI_VERSION_MINOR(version);

    if ((version & 0xffff) != 0 || major == 0)
        pmud_warn("PAPI_library_init got %#x, which is no release's number, and this is PAPI "
                  "%d.%d" PMUD_FIX "pass PAPI_VER_CURRENT, which is %#x",
                  (unsigned)version, PAPI_VERSION_MAJOR(PAPI_VERSION),
                  PAPI_VERSION_MINOR(PAPI_VERSION), (unsigned)PAPI_VER_CURRENT);
    else if (version != PAPI_VER_CURRENT)
        pmud_warn("the caller was built for PAPI %d.%d, and this is PAPI %d.%d" PMUD_FIX
                  "build it again with this one%s",
                  major, minor, PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION),
                  major >= 7 ? ", or build pmudirect from the caller's release" : "");
    return pmud_init_in_turn(version);
}

void pmud_load_error_texts(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    if (_papi_hwi_num_errors == 0)
        _papi_hwi_init_errors();
    pthread_mutex_unlock(&lock);
}

/* PAPI's reads one text past the last. */
static inline char *text_of(int code)
{
    return code > -_papi_hwi_num_errors ? pmud_papis_strerror(code) : NULL;
}

static PMUD_COLD char *text_before_init(int code)
{
    pmud_load_error_texts();
    return text_of(code);
}

PMUD_EXPORTED char *PAPI_strerror(int errorCode)
{
    return init_level == PAPI_NOT_INITED ? text_before_init(errorCode) : text_of(errorCode);
}

PMUD_EXPORTED int PAPI_enum_cmp_event(int *EventCode, int modifier, int cidx)
{
    if (init_level == PAPI_NOT_INITED && IS_NATIVE(*EventCode))
        return pmud_fail(PAPI_ENOINIT);
    return pmud_papis_enum_cmp_event(EventCode, modifier, cidx);
}

int pmud_enum_dev_type(int modifier, void **handle)
{
    return init_level == PAPI_NOT_INITED ? pmud_fail(PAPI_ENOINIT)
                                         : _papi_hwi_enum_dev_type(modifier, handle);
}

int pmud_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
    return init_level == PAPI_NOT_INITED ? pmud_fail(PAPI_ENOINIT)
                                         : _papi_hwi_get_dev_type_attr(handle, attribute, value);
}

int pmud_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value)
{
    return init_level == PAPI_NOT_INITED ? pmud_fail(PAPI_ENOINIT)
                                         : _papi_hwi_get_dev_attr(handle, id, attribute, value);
}
