/* How, where and of what a result was counted. */
#ifndef PMUD_UTILS_RESULTS_ORIGIN_H
#define PMUD_UTILS_RESULTS_ORIGIN_H

#include <sys/types.h>

#include "utils/pmudirect/simulate/geometry.h"

#define WITH_WAITING "with waiting"
#define WITHOUT_WAITING "without waiting"

/* An unknown text is NULL, and an unknown number -1. */
struct origin {
    const char *path;     /* of its file */
    const char **command; /* on the heap, up to a NULL */
    const char *command_line, *route, *host, *cpu, *cpus;
    const char *part;   /* what --only, --skip and marks chose; NULL is all of the run */
    const char *totals; /* of a simulated run of stat's: WITH_WAITING or WITHOUT_WAITING */
    long rank, ranks, repeats, exit_status;
    long line_bytes; /* of a cache line, in our high-level files; else 0 */
    const pid_t *pids;
    size_t pid_count;
    bool is_high_level, is_simulated, has_geometry;
    struct geometry geometry;
    unsigned differing; /* in a merge, a bit for each fact that is then left out */
};

extern const struct origin unknown_origin;

/* A text or number of the origin, which every reader and writer takes from the table of facts. */
struct fact {
    const char *name;  /* in the JSON and the CSV */
    const char *label; /* for people */
    size_t offset;
    bool is_number;
    /* What a merge does if its files differ. */
    enum {
        KEEP_FIRST_AND_TELL,
        LEAVE_OUT,
        TAKE_LARGEST,
        TAKE_LEAST,
    } on_difference;
    long usual;       /* people are not shown this number */
    bool is_optional; /* the JSON lacks it if it is unknown, and has no null */
};

/* Up to a row with no label. */
extern const struct fact facts[];

#define FOR_EACH_FACT(fact)                                                                        \
    for (const struct fact *fact = facts; /* NOLINT(bugprone-macro-parentheses) */                 \
         (fact)->label != NULL; (fact)++)
#define PLACE_OF_FACT(type, origin, fact) ((type *)(void *)((char *)(origin) + (fact)->offset))

/* Each is unknown for a fact of the other type. */
const char *text_of_fact(const struct origin *origin, const struct fact *fact);
long number_of_fact(const struct origin *origin, const struct fact *fact);

/* These two are NULL if there is nothing to say. The first is what -p, -a or -C chose. */
const char *scope_of(const struct origin *origin);
const char *model_of(const struct origin *origin);
/* For people, and never NULL. */
const char *part_of(const struct origin *origin);
bool includes_waiting(const struct origin *origin);
/* NULL is unknown, and differs from nothing. */
bool texts_differ(const char *first, const char *second);

#endif
