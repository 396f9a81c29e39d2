#include "components/pmudirect/natives.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "components/pmudirect/presets.h"
#include "src/base/log.h"

#define CHUNK 512
#define MAX_CHUNKS 256

static struct pmud_native **chunks[MAX_CHUNKS];
static unsigned native_count;
static void *names; /* a search tree of the natives' names */
static _Thread_local int last_lookup_error = PAPI_ENOEVNT;

static struct pmud_native *native_at(unsigned number)
{
    return chunks[number / CHUNK][number % CHUNK];
}

const struct pmud_native *pmud_native_at(unsigned number)
{
    return native_at(number);
}

const struct pmud_native *pmud_native_of_code(int papi_code)
{
    if (!IS_NATIVE(papi_code) || _papi_hwi_component_index(papi_code) != PMUD_CPU_SLOT)
        return NULL;
    return pmud_native_at((unsigned)_papi_hwi_eventcode_to_native(papi_code));
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(one, other);
}

static struct pmud_native *find_known(const char *name)
{
    char **node = tfind(name, &names, compare_names);

    return node != NULL ? (void *)(*node - offsetof(struct pmud_native, name)) : NULL;
}

static enum pmud_status add(const char *name, const struct pmud_native *model,
                            struct pmud_native **added)
{
    const size_t size = strlen(name) + 1;

    if (native_count == CHUNK * MAX_CHUNKS)
        return pmud_refuse(PMUD_NO_MEMORY, "%u event names are in use already", native_count);
    struct pmud_native ***chunk = &chunks[native_count / CHUNK];
    if (*chunk == NULL)
        *chunk = calloc(CHUNK, sizeof(struct pmud_native *));
    struct pmud_native *native = *chunk != NULL ? malloc(sizeof *native + size) : NULL;
    if (native == NULL)
        return pmud_refuse(PMUD_NO_MEMORY, "keeping an event name: out of memory");

    *native = *model;
    memcpy(native->name, name, size);
    native->number = native_count;
    (*chunk)[native_count++ % CHUNK] = native;
    /* Else PAPI answers with the code that this thread was last given. */
    _papi_hwi_set_papi_event_code((unsigned)PAPI_NULL, -1);
    /* Given the name, PAPI would search all its events for it first. */
    native->papi_code = _papi_hwi_native_to_eventcode(PMUD_CPU_SLOT, (int)native->number, -1, NULL);
    if (native->papi_code < 0 || tsearch(native->name, &names, compare_names) == NULL)
        return pmud_refuse(PMUD_NO_MEMORY, "keeping an event name: out of memory");
    *added = native;
    return PMUD_OK;
}

static enum pmud_status find(const char *name, enum pmud_asker asker, struct pmud_native **found)
{
    struct pmud_native model = {0};
    enum pmud_status status = PMUD_OK;

    *found = find_known(name);
    struct pmud_native *native = *found != NULL ? *found : &model;
    if (*found == NULL || native->encoding != PMUD_OK)
        status = pmud_resolve(&pmud_machine, name, &native->event);
    if (status == PMUD_OK && !native->is_countable) {
        status = pmud_check_countable(&pmud_machine, &native->event, asker);
        native->is_countable = status == PMUD_OK;
    }
    if (status != PMUD_OK || *found != NULL)
        return status;
    model.cursor = pmud_cursor_at(&model.event);
    return add(name, &model, found);
}

enum pmud_status pmud_native_find(const char *name, enum pmud_asker asker,
                                  const struct pmud_native **found)
{
    struct pmud_native *native;

    _papi_hwi_lock(NAMELIB_LOCK);
    const enum pmud_status status = find(name, asker, &native);
    _papi_hwi_unlock(NAMELIB_LOCK);
    *found = native;
    return status;
}

void pmud_natives_claim_first_code(void)
{
    static const char name[] = "perf::TASK-CLOCK";
    struct pmud_native model = {0}, *added;

    if (native_count > 0)
        return;
    model.encoding = pmud_resolve(&pmud_machine, name, &model.event);
    if (model.encoding != PMUD_OK)
        model.event = (struct pmud_event){.libpfm_index = PMUD_NOT_IN_LIBPFM};
    model.cursor = pmud_cursor_at(&model.event);
    add(name, &model, &added);
}

static void keep_name(void *name)
{
    (void)name;
}

void pmud_natives_clear(void)
{
    tdestroy(names, keep_name);
    names = NULL;
    for (unsigned number = 0; number < native_count; number++) {
        free(native_at(number)->description);
        free(native_at(number));
    }
    for (unsigned chunk = 0; chunk < MAX_CHUNKS; chunk++) {
        free(chunks[chunk]);
        chunks[chunk] = NULL;
    }
    native_count = 0;
}

/* PAPI then uses this code rather than making another for the same event. */
static int answer(const struct pmud_native *native, unsigned *number)
{
    *number = native->number;
    _papi_hwi_set_papi_event_code((unsigned)native->papi_code, 1);
    return PAPI_OK;
}

int pmud_native_name_to_code(const char *name, unsigned *number)
{
    const struct pmud_native *native;
    const enum pmud_status status = pmud_native_find(name, PMUD_FOR_USER, &native);

    if (status == PMUD_OK)
        return answer(native, number);
    if (pmud_log_is_verbose())
        pmud_presets_suggest_name(name);
    last_lookup_error = pmud_report(status, name);
    return last_lookup_error;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is PAPI's
int pmud_native_repeat_refusal(const char *name, unsigned *number)
{
    const int error = last_lookup_error;

    (void)name;
    (void)number;
    last_lookup_error = PAPI_ENOEVNT;
    return error;
}

static int copy_text(char *to, const char *from, int size)
{
    if (memccpy(to, from, '\0', (size_t)size) != NULL)
        return PAPI_OK;
    to[size - 1] = '\0';
    return PAPI_EBUF;
}

int pmud_native_code_to_name(unsigned number, char *name, int size)
{
    return copy_text(name, native_at(number)->name, size);
}

int pmud_native_code_to_descr(unsigned number, char *text, int size)
{
    struct pmud_native *native = native_at(number);

    _papi_hwi_lock(NAMELIB_LOCK);
    if (native->description != NULL) {
        copy_text(text, native->description, size);
    } else {
        pmud_describe(&pmud_machine, &native->cursor, native->name, text, (size_t)size);
        /* A listed event's cursor has its texts already. A smaller room may have cut the text. */
        if (native->cursor.description == NULL && size == PAPI_HUGE_STR_LEN)
            native->description = strdup(text);
    }
    _papi_hwi_unlock(NAMELIB_LOCK);
    return PAPI_OK;
}

int pmud_native_code_to_info(unsigned number, PAPI_event_info_t *info)
{
    pmud_native_code_to_descr(number, info->long_descr, sizeof info->long_descr);
    return pmud_native_code_to_name(number, info->symbol, sizeof info->symbol);
}

static int step(struct pmud_cursor cursor, bool to_attribute, unsigned *number)
{
    struct pmud_listed listed;

    if (!(to_attribute ? pmud_list_next_attribute : pmud_list_next_event)(&pmud_machine, &cursor,
                                                                          &listed))
        return PAPI_ENOEVNT;
    struct pmud_native *native = find_known(listed.name);
    if (native == NULL) {
        const struct pmud_native model = {.event = listed.event,
                                          .encoding = listed.encoding,
                                          .is_countable = listed.encoding == PMUD_OK};
        const enum pmud_status status = add(listed.name, &model, &native);

        if (status != PMUD_OK)
            return pmud_report(status, listed.name);
    }
    native->cursor = cursor;
    free(native->description);
    native->description = NULL;
    return answer(native, number);
}

int pmud_native_enumerate(unsigned *number, int modifier)
{
    if (modifier != PAPI_ENUM_FIRST && modifier != PAPI_ENUM_EVENTS &&
        modifier != PAPI_NTV_ENUM_UMASKS)
        return PAPI_ENOIMPL;
    if (modifier != PAPI_ENUM_FIRST && (int)*number < 0)
        return PAPI_ENOEVNT;

    _papi_hwi_lock(NAMELIB_LOCK);
    const int result =
        step(modifier == PAPI_ENUM_FIRST ? PMUD_BEFORE_FIRST : pmud_native_at(*number)->cursor,
             modifier == PAPI_NTV_ENUM_UMASKS, number);
    _papi_hwi_unlock(NAMELIB_LOCK);
    return result;
}
