/* The events that are listed, in order, each with its unit masks and modifiers. */
#ifndef PMUD_RESOLVER_LISTING_H
#define PMUD_RESOLVER_LISTING_H

#include <stddef.h>

#include "src/resolver/countable.h"

#define PMUD_NO_ATTRIBUTE (-1)

struct pmud_cursor {
    const struct pmud_event_row *row;
    int libpfm_index;
    int attribute;
    /* What the listing has learnt here, or NULL. libpfm4 takes thousands of instructions to repeat
     * it. */
    const char *prefix; /* the PMU, if the name needs it */
    const char *name, *description;
    const char *attribute_name, *attribute_description;
};

struct pmud_listed {
    char name[PMUD_NAME_SIZE];
    enum pmud_status encoding;
    struct pmud_event event;
};

#define PMUD_BEFORE_FIRST                                                                          \
    ((struct pmud_cursor){.libpfm_index = PMUD_NOT_IN_LIBPFM, .attribute = PMUD_NO_ATTRIBUTE})

struct pmud_cursor pmud_cursor_at(const struct pmud_event *event);

/* Each moves the cursor and gives the event there, or returns false at the end. An event that needs
 * a unit mask is listed for the sake of its masks, though its bare name does not encode. */
bool pmud_list_next_event(const struct pmud_machine *machine, struct pmud_cursor *cursor,
                          struct pmud_listed *listed);
bool pmud_list_next_attribute(const struct pmud_machine *machine, struct pmud_cursor *cursor,
                              struct pmud_listed *listed);

unsigned pmud_count_listed(const struct pmud_machine *machine);

/* The event's description, then those of the attributes in `name`, in the form that PAPI's tools
 * take apart: "event, masks:first:second". */
void pmud_describe(const struct pmud_machine *machine, const struct pmud_cursor *cursor,
                   const char *name, char *text, size_t size);

#endif
