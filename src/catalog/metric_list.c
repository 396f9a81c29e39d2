/* Joins the tables of events/metrics*.c into one list. */
#include <pthread.h>
#include <string.h>

#include "events/metrics.h"

static const struct pmud_metric *const tables[] = {pmud_common_metrics, pmud_intel_metrics,
                                                   pmud_zen_metrics, pmud_arm_metrics, NULL};

static struct pmud_metric list[PMUD_MAX_METRIC_ROWS + 1];
static size_t count;

/* After the rows of its name, or else at the end of its group. */
static size_t place_of(const struct pmud_metric *row)
{
    size_t place = count;

    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i].group, row->group) == 0)
            place = i + 1;
    for (size_t i = 0; i < count; i++)
        if (strcmp(list[i].name, row->name) == 0)
            place = i + 1;
    return place;
}

/* A unit test fails if the list is full. */
static void join_tables(void)
{
    for (const struct pmud_metric *const *table = tables; *table != NULL; table++)
        for (const struct pmud_metric *row = *table;
             row->group != NULL && count < PMUD_MAX_METRIC_ROWS; row++) {
            const size_t place = place_of(row);

            memmove(&list[place + 1], &list[place], (count++ - place) * sizeof *list);
            list[place] = *row;
        }
}

const struct pmud_metric *pmud_metrics(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, join_tables);
    return list;
}
