/* Three million instructions in a region of the high-level API. */
#include <papi.h>

#include "ctests/known_loop.h"

int main(void)
{
    if (PAPI_hl_region_begin("loop") != PAPI_OK)
        return 1;
    known_loop(1000000);
    return PAPI_hl_region_end("loop") != PAPI_OK;
}
