/* What PAPI_library_init learns of the executable's segments. */
#include <stdint.h>

#include "ctests/support.h"

static int in_data = 1;

static bool is_within(uintptr_t address, vptr_t start, vptr_t end)
{
    return (uintptr_t)start <= address && address < (uintptr_t)end;
}

TEST(the_segments_are_those_that_papis_own_search_finds)
{
    static volatile char in_bss[1 << 20];

    init_papi();
    const PAPI_exe_info_t *info = PAPI_get_executable_info();
    const PAPI_address_map_t at_init = info->address_info;

    CHECK(is_within((uintptr_t)is_within, at_init.text_start, at_init.text_end));
    CHECK(is_within((uintptr_t)&in_data, at_init.data_start, at_init.data_end));
    CHECK(is_within((uintptr_t)&in_bss[sizeof in_bss - 1], at_init.bss_start, at_init.bss_end));
    /* This runs PAPI's search, which overwrites them. */
    CHECK(PAPI_get_shared_lib_info()->count > 0);
    CHECK(info->address_info.text_start == at_init.text_start);
    CHECK(info->address_info.text_end == at_init.text_end);
    CHECK(info->address_info.data_start == at_init.data_start);
    CHECK(info->address_info.data_end == at_init.data_end);
    CHECK(info->address_info.bss_start == at_init.bss_start);
    CHECK(info->address_info.bss_end == at_init.bss_end);
}
