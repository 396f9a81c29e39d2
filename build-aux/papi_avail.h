/* Goes before PAPI's papi_avail.c. With -a, that prints the note of the first preset even where it
 * leaves out the preset, and our notes say why a preset is absent. */
#include "papi.h"

/* Outside main, which has the real one. */
static const int print_avail_only = 0;

static inline int get_info_to_list(int code, PAPI_event_info_t *info, int is_avail_only)
{
    const int result = PAPI_get_event_info(code, info);

    if (result == PAPI_OK && is_avail_only && info->count == 0)
        info->note[0] = '\0';
    return result;
}

#define PAPI_get_event_info(code, info) get_info_to_list(code, info, print_avail_only)
