/* The one place where a status becomes one of PAPI's codes. */
#include "components/pmudirect/component.h"
#include "src/base/log.h"

static int code_of(enum pmud_status status)
{
    switch (status) {
    case PMUD_OK:
        return PAPI_OK;
    case PMUD_BAD_SETTING:
    case PMUD_BAD_ARGUMENT:
        return PAPI_EINVAL;
    case PMUD_UNKNOWN_EVENT:
    case PMUD_ABSENT_EVENT:
        return PAPI_ENOEVNT;
    case PMUD_BAD_MODIFIER:
        return PAPI_EATTR;
    case PMUD_NO_PMU:
    case PMUD_NOT_COUNTING:
    case PMUD_NO_DRIVER:
    case PMUD_NO_MSR_MODULE:
        return PAPI_ENOCNTR;
    case PMUD_PARANOID:
    case PMUD_SECCOMP:
    case PMUD_FILE_MODE:
    case PMUD_CAPABILITY:
    case PMUD_LOCKDOWN:
    case PMUD_ALLOW_LIST:
    case PMUD_NOT_GRANTED:
    case PMUD_DENIED:
    case PMUD_NOT_PINNED:
        return PAPI_EPERM;
    case PMUD_NO_COUNTER:
    case PMUD_BUSY:
    case PMUD_WATCHDOG:
        return PAPI_ECNFLCT;
    case PMUD_NO_USER_READS:
    case PMUD_UNSUPPORTED:
        return PAPI_ENOSUPP;
    case PMUD_NO_MEMORY:
        return PAPI_ENOMEM;
    case PMUD_NO_DESCRIPTOR:
        return PAPI_ECOUNT;
    case PMUD_SYSTEM:
        return PAPI_ESYS;
    case PMUD_LOST:
    case PMUD_SPOILT:
        return PAPI_ECLOST;
    }
    return PAPI_EBUG;
}

int pmud_report(enum pmud_status status, const char *subject)
{
    pmud_explain("%.128s: %s", subject, pmud_last_refusal()->text);
    return code_of(status);
}
