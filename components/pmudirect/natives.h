/* Native events as PAPI knows them: every spelling in use has a number of ours and a code of its.
 */
#ifndef PMUD_NATIVES_H
#define PMUD_NATIVES_H

#include "components/pmudirect/component.h"
#include "src/resolver/listing.h"

struct pmud_native {
    struct pmud_event event;
    enum pmud_status encoding; /* a name is listed without one if it lacks a unit mask */
    bool is_countable;         /* if false, it is not known to be */
    struct pmud_cursor cursor;
    char *description; /* what the cursor gave when it was first asked, or NULL */
    unsigned number;
    int papi_code;
    char name[];
};

/* Never moves until pmud_natives_clear, so any thread may call this without a lock. */
const struct pmud_native *pmud_native_at(unsigned number);
const struct pmud_native *pmud_native_of_code(int papi_code);

enum pmud_status pmud_native_find(const char *name, enum pmud_asker asker,
                                  const struct pmud_native **found);

void pmud_natives_clear(void);

int pmud_native_name_to_code(const char *name, unsigned *number);
/* Gives the error of this thread's last look-up again. */
int pmud_native_repeat_refusal(const char *name, unsigned *number);
int pmud_native_code_to_name(unsigned number, char *name, int size);
int pmud_native_code_to_descr(unsigned number, char *text, int size);
int pmud_native_code_to_info(unsigned number, PAPI_event_info_t *info);
int pmud_native_enumerate(unsigned *number, int modifier);

/* PAPI_enum_event starts from PAPI_NATIVE_MASK only if that is an event's code, as it is once a
 * preset is defined. */
void pmud_natives_claim_first_code(void);

#endif
