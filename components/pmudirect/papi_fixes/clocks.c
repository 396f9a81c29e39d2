/* Overrides of PAPI's clocks. They change PAPI's table of clocks when the library loads, since a
 * wrapper would slow every call. */
#include <time.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/papi_fixes/overrides.h"

/* PAPI reads CLOCK_REALTIME by a system call. The C library reads it through the vDSO. */
static long long real_nsec(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long real_usec(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000LL + (unsigned)now.tv_nsec / 1000;
}

/* A site may have configured PAPI with another clock. */
#if defined(HAVE_CLOCK_GETTIME) && !defined(HAVE_CLOCK_GETTIME_REALTIME_HR)
#define PAPI_READS_CLOCK_REALTIME true
#else
#define PAPI_READS_CLOCK_REALTIME false
#endif

__attribute__((constructor(101))) static void set_clocks(void)
{
    if (PAPI_READS_CLOCK_REALTIME) {
        _papi_os_vector.get_real_nsec = real_nsec;
        _papi_os_vector.get_real_usec = real_usec;
    }
    /* Some clocks are null until PAPI_library_init fills in its defaults. */
    _papi_hwi_innoculate_os_vector(&_papi_os_vector);
}
