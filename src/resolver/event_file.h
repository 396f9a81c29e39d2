/* The syntax of event files, as PAPI_derived_event_files(1) gives it and as spreadsheets save it.
 */
#ifndef PMUD_RESOLVER_EVENT_FILE_H
#define PMUD_RESOLVER_EVENT_FILE_H

#include "src/resolver/formula.h"

#define PMUD_MAX_LISTED 32

enum pmud_remark {
    PMUD_NOTE,
    PMUD_SHORT_DESCRIPTION,
    PMUD_LONG_DESCRIPTION,
    PMUD_REMARKS
};

/* One definition, as it is written. Its events may have definitions of their own. */
struct pmud_entry {
    const char *name; /* NULL if the line does not get that far */
    const char *remarks[PMUD_REMARKS];
    const char *events[PMUD_MAX_LISTED];
    bool is_count; /* a difference, which unlike a formula has no sign */
    bool is_users;
    struct pmud_formula formula; /* over those events */
};

struct pmud_event_file {
    const char *rest;         /* the text that is not read yet */
    const char *pmu;          /* the name of this machine's sections */
    const char *architecture; /* another name for them, or NULL */
    int pmu_number;           /* libpfm4's, which a section may ask for too */
    unsigned line;            /* of the last entry, from 1 */
    bool is_papis;            /* its headings are plain, and its lines need no numbers */
    bool had_section;         /* for this machine */
    bool had_heading, in_heading, in_section;
    char fields[4096];
};

/* Gives the file's text in UTF-8, on the heap. */
enum pmud_status pmud_event_file_load(const char *path, char **text);

/* The next line that defines an event for this machine, or that makes no sense; `status` says
 * which. False at the end. The entry's strings last until the next call. */
bool pmud_event_file_next(struct pmud_event_file *file, struct pmud_entry *entry,
                          enum pmud_status *status);

#endif
