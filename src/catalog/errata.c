#include "src/catalog/errata.h"

#include <stdio.h>
#include <string.h>

#include "events/libpfm_errata.h"

#define CODE_BITS UINT64_C(0xffff)
#define CMASK_SHIFT 24

static bool names_mask(const struct pmud_name *name, const char *mask)
{
    unsigned long value;

    for (const char *colon = name->attributes; *colon != '\0'; colon = strchrnul(colon + 1, ':'))
        if (pmud_attribute_value(colon + 1, mask, &value))
            return true;
    return false;
}

static bool is_among(const char *pmu, const char *pmus)
{
    char word[64];

    snprintf(word, sizeof word, " %s ", pmu);
    return strstr(pmus, word) != NULL;
}

/* The unit masks that Linux takes with event select 0: fixed counters, and top-down metrics. */
static bool is_pseudo_event(unsigned umask)
{
    return umask == 1 || (umask >= 3 && umask <= 7) || (umask >= 0x80 && umask <= 0x87);
}

enum pmud_status pmud_correct_libpfm(int index, const struct pmud_name *name, uint64_t *config,
                                     uint64_t *config1)
{
    const unsigned code = *config & CODE_BITS;

    for (const struct pmud_erratum *row = pmud_libpfm_errata; row->event != NULL; row++) {
        struct pmud_libpfm_text event;

        /* Describing the event is dear, and so comes as late as it can. */
        if (row->wrong != code || (row->mask != NULL && !names_mask(name, row->mask)) ||
            !pmud_libpfm_describe_event(index, &event) || strcmp(row->event, event.name) != 0 ||
            (row->pmus != NULL && !is_among(event.pmu, row->pmus)))
            continue;
        *config = (*config & ~CODE_BITS) | row->right;
        if ((*config >> CMASK_SHIFT & 0xff) == 0)
            *config |= (uint64_t)row->cmask << CMASK_SHIFT;
        *config1 = row->config1;
        return PMUD_OK;
    }
    if ((code & 0xff) != 0 || is_pseudo_event(code >> 8))
        return PMUD_OK;
    return pmud_refuse(PMUD_ABSENT_EVENT,
                       "libpfm4 gives it the code 0x%x, which is no event's" PMUD_FIX
                       "give the raw code from Intel's manual, as rHEX",
                       code);
}
