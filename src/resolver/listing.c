#include "src/resolver/listing.h"

#include <string.h>

#include "src/catalog/imported.h"
#include "src/catalog/libpfm.h"
#include "src/catalog/tables.h"

struct pmud_cursor pmud_cursor_at(const struct pmud_event *event)
{
    return (struct pmud_cursor){
        .row = event->row, .libpfm_index = event->libpfm_index, .attribute = PMUD_NO_ATTRIBUTE};
}

static bool is_at_imported(const struct pmud_cursor *cursor)
{
    return cursor->row != NULL && cursor->row->is_imported;
}

static bool get_attribute(const struct pmud_machine *machine, const struct pmud_cursor *cursor,
                          unsigned index, struct pmud_libpfm_text *text)
{
    if (cursor->libpfm_index != PMUD_NOT_IN_LIBPFM)
        return pmud_libpfm_describe_attribute(cursor->libpfm_index, index, text);

    const struct pmud_modifier *modifier = pmud_table_modifier(&machine->cpu, index);
    if (modifier != NULL)
        *text = (struct pmud_libpfm_text){
            .name = modifier->name, .description = modifier->description, .is_modifier = true};
    return modifier != NULL;
}

static bool can_start(const struct pmud_machine *machine, const struct pmud_event *event)
{
    return pmud_check_countable(machine, event, PMUD_FOR_LISTING) == PMUD_OK &&
           pmud_check_startable(machine, &(struct pmud_member){.event = event}, 1) == PMUD_OK;
}

static bool resolve(const struct pmud_machine *machine, struct pmud_listed *listed)
{
    listed->event = (struct pmud_event){0};
    listed->encoding = pmud_resolve(machine, listed->name, &listed->event);
    return listed->encoding == PMUD_OK;
}

/* Cuts the text short where the room ends. */
static void append(char *text, size_t size, const char *first, const char *second)
{
    strncat(text, first, size - 1 - strlen(text));
    strncat(text, second, size - 1 - strlen(text));
}

/* Without the attribute. */
static void spell(const struct pmud_cursor *cursor, char name[PMUD_NAME_SIZE])
{
    name[0] = '\0';
    if (cursor->prefix != NULL)
        append(name, PMUD_NAME_SIZE, cursor->prefix, "::");
    if (is_at_imported(cursor))
        pmud_imported_spell(cursor->row, name);
    else
        append(name, PMUD_NAME_SIZE, cursor->row != NULL ? cursor->row->name : cursor->name, "");
}

/* Moves to the next attribute that can start, or that needs more to be judged. */
static bool next_attribute(const struct pmud_machine *machine, struct pmud_cursor *cursor,
                           bool masks_only, struct pmud_listed *listed)
{
    struct pmud_libpfm_text attribute;

    while (get_attribute(machine, cursor, (unsigned)++cursor->attribute, &attribute) &&
           !(masks_only && attribute.is_modifier)) {
        cursor->attribute_name = attribute.name;
        cursor->attribute_description = attribute.description;
        spell(cursor, listed->name);
        append(listed->name, sizeof listed->name, ":", attribute.name);
        if (attribute.is_modifier)
            append(listed->name, sizeof listed->name, "=", "0");
        if (!resolve(machine, listed) || can_start(machine, &listed->event))
            return true;
    }
    return false;
}

/* A name that lacks a unit mask stands or falls with its unit masks, or with all tracepoints. */
static bool is_listed(const struct pmud_machine *machine, struct pmud_cursor cursor, bool of_core,
                      const struct pmud_listed *bare)
{
    struct pmud_listed with_mask;

    if (bare->encoding != PMUD_BAD_MODIFIER)
        return bare->encoding == PMUD_OK && can_start(machine, &bare->event);
    if (!of_core)
        return machine->perf.may_count_kernel;
    cursor.attribute = PMUD_NO_ATTRIBUTE;
    return next_attribute(machine, &cursor, true, &with_mask);
}

static bool is_of_pmu(const struct pmud_event *event, const char *pmu)
{
    struct pmud_libpfm_text text;

    return pmud_libpfm_describe_event(event->libpfm_index, &text) && strcmp(text.pmu, pmu) == 0;
}

/* Names the cursor's libpfm4 event so that the name leads back to it. False if it is not to be
 * listed. */
static bool name_event(const struct pmud_machine *machine, struct pmud_cursor *cursor,
                       struct pmud_listed *listed)
{
    const int index = cursor->libpfm_index;
    struct pmud_libpfm_text text, first_attribute;

    if (!pmud_libpfm_describe_event(index, &text))
        return false;
    cursor->prefix = text.pmu;
    cursor->name = text.name;
    cursor->description = text.description;
    /* Stock lists perf_raw's one event, r0000, which only stands for the syntax. */
    if (strcmp(text.pmu, "perf_raw") == 0)
        return false;
    if (text.of_core) {
        struct pmud_cursor bare = *cursor;

        if (machine->hardware.status != PMUD_OK || pmud_is_simulated(machine))
            return false;
        bare.prefix = NULL;
        spell(&bare, listed->name);
        if (!resolve(machine, listed) || listed->event.libpfm_index == index ||
            is_of_pmu(&listed->event, text.pmu)) {
            if (!is_listed(machine, bare, true, listed))
                return false;
            *cursor = bare;
            return true;
        }
        /* Another table has that name, and lists it. Only unit masks would add anything. */
        if (!pmud_libpfm_describe_attribute(index, 0, &first_attribute) ||
            first_attribute.is_modifier)
            return false;
    }
    spell(cursor, listed->name);
    resolve(machine, listed);
    return is_listed(machine, *cursor, text.of_core, listed);
}

static bool next_row(const struct pmud_machine *machine, struct pmud_cursor *cursor,
                     struct pmud_listed *listed)
{
    struct pmud_event event;

    if (machine->hardware.status != PMUD_OK)
        return false;
    while ((cursor->row = pmud_next_row(machine->cpu.chip, cursor->row)) != NULL) {
        spell(cursor, listed->name);
        pmud_row_encode(&machine->cpu, cursor->row, &event);
        /* Only the name tells which kinds of core have it. */
        if (pmud_chip_kinds(machine->cpu.chip) != 0)
            pmud_resolve(machine, listed->name, &event);
        if (can_start(machine, &event)) {
            resolve(machine, listed);
            return true;
        }
    }
    return false;
}

/* Passes over those that a table of ours has under the same name. */
static bool next_imported(const struct pmud_machine *machine, struct pmud_cursor *cursor,
                          struct pmud_listed *listed)
{
    if (machine->hardware.status != PMUD_OK)
        return false;
    while ((cursor->row = pmud_imported_next(&machine->cpu, cursor->row)) != NULL) {
        spell(cursor, listed->name);
        if (resolve(machine, listed) && listed->event.row == cursor->row &&
            can_start(machine, &listed->event))
            return true;
    }
    return false;
}

bool pmud_list_next_event(const struct pmud_machine *machine, struct pmud_cursor *cursor,
                          struct pmud_listed *listed)
{
    const bool is_in_rows = cursor->libpfm_index == PMUD_NOT_IN_LIBPFM;

    *cursor = (struct pmud_cursor){
        .row = cursor->row, .libpfm_index = cursor->libpfm_index, .attribute = PMUD_NO_ATTRIBUTE};
    if (is_in_rows && !is_at_imported(cursor) && next_row(machine, cursor, listed))
        return true;
    if (is_in_rows && next_imported(machine, cursor, listed))
        return true;
    do
        cursor->libpfm_index = pmud_libpfm_next_event(cursor->libpfm_index);
    while (cursor->libpfm_index != PMUD_NOT_IN_LIBPFM && !name_event(machine, cursor, listed));
    return cursor->libpfm_index != PMUD_NOT_IN_LIBPFM;
}

bool pmud_list_next_attribute(const struct pmud_machine *machine, struct pmud_cursor *cursor,
                              struct pmud_listed *listed)
{
    if (cursor->row == NULL && cursor->name == NULL)
        name_event(machine, cursor, listed);
    return (cursor->row != NULL || cursor->name != NULL) &&
           next_attribute(machine, cursor, false, listed);
}

unsigned pmud_count_listed(const struct pmud_machine *machine)
{
    struct pmud_cursor cursor = PMUD_BEFORE_FIRST;
    struct pmud_listed listed;
    unsigned count = 0;

    while (pmud_list_next_event(machine, &cursor, &listed))
        count++;
    return count;
}

static bool is_spelt(const char *attribute, const char *spelling)
{
    const size_t length = strcspn(spelling, ":.=");

    return strlen(attribute) == length && strncasecmp(attribute, spelling, length) == 0;
}

static const char *describe_attribute(const struct pmud_machine *machine,
                                      const struct pmud_cursor *cursor, const char *spelling)
{
    struct pmud_libpfm_text attribute;

    if (cursor->attribute_name != NULL && is_spelt(cursor->attribute_name, spelling))
        return cursor->attribute_description;
    for (unsigned i = 0; get_attribute(machine, cursor, i, &attribute); i++)
        if (is_spelt(attribute.name, spelling))
            return attribute.description;
    return "";
}

void pmud_describe(const struct pmud_machine *machine, const struct pmud_cursor *cursor,
                   const char *name, char *text, size_t size)
{
    struct pmud_libpfm_text base = {.description = "The event with this raw code"};
    const char *separator = ", masks:", *after_pmu = strstr(name, "::");

    if (cursor->row != NULL)
        base.description = cursor->row->description;
    else if (cursor->description != NULL)
        base.description = cursor->description;
    else if (cursor->libpfm_index != PMUD_NOT_IN_LIBPFM)
        pmud_libpfm_describe_event(cursor->libpfm_index, &base);
    text[0] = '\0';
    append(text, size, *base.description != '\0' ? base.description : "No description", "");

    const char *at = after_pmu != NULL ? after_pmu + 2 : name;
    if (cursor->row != NULL)
        at += pmud_row_name_length(cursor->row, at);
    for (; (at = strpbrk(at, ":.")) != NULL; separator = ":")
        append(text, size, separator, describe_attribute(machine, cursor, ++at));
}
