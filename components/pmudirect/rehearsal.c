/* Compiled without LTO, so that these calls go through the PLT as a program's do. */
#include "components/pmudirect/subtract.h"

#include "components/pmudirect/high_level/high_level.h"
#include "papi.h"

/* The first also binds the symbols. */
#define ROUNDS 3

void pmud_rehearse_calls(int handle)
{
    long long values[PMUD_MAX_EVENTS], cycles;

    if (pmud_hl_has_set(handle)) {
        for (unsigned round = 0; round < ROUNDS; round++) {
            PAPI_hl_region_begin("");
            PAPI_hl_region_end("");
        }
        return;
    }
    for (unsigned round = 0; round < ROUNDS; round++) {
        PAPI_read(handle, values);
        PAPI_read(handle, values);
        PAPI_read_ts(handle, values, &cycles);
        PAPI_accum(handle, values);
        PAPI_stop(handle, values);
    }
}
