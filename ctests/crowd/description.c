/* Says in words what a scene does. */
#include <stdio.h>

#include "ctests/crowd/scene.h"

static const char *const styles[STYLES] = {[START_STOP] = "start and stop",
                                           [READS] = "reads",
                                           [READ_RESET] = "read and reset",
                                           [ACCUM] = "accum"};

static const char *const activities[ACTIVITIES] = {[LOOPS] = "",
                                                   [SLEEPS] = " and a sleep",
                                                   [CALLS_SYSTEM] = " and system()",
                                                   [CALLS_POPEN] = " and popen()",
                                                   [CALLS_POSIX_SPAWN] = " and posix_spawn()",
                                                   [FORKS] = " and fork()",
                                                   [MOVES] = " and a visit to CPU 1",
                                                   [RUNS_THREADS] = " and two threads"};

static const char *const layouts[LAYOUTS] = {[ONE_SET] = "one set",
                                             [TWO_THAT_FIT] = "two sets in turn",
                                             [TWO_THAT_CLASH] = "two sets that do not fit together",
                                             [OVERFULL] = "a set that does not fit",
                                             [MULTIPLEXED] = "a multiplexed set",
                                             [INHERITED] = "an inherited set",
                                             [WHOLE_CPU] = "a set for the CPU"};

static const char *kind_of_task(bool is_process)
{
    return is_process ? "process" : "thread";
}

static void print_subject(const struct subject *subject)
{
    printf("%s %s with %s, by %s, %d x %d turns%s", subject->is_unpinned ? "unpinned" : "pinned",
           kind_of_task(subject->is_process), layouts[subject->layout], styles[subject->style],
           subject->regions, subject->turns, activities[subject->activity]);
    if (subject->activity == SLEEPS)
        printf(" of %d ms", subject->sleep_ms);
    if (subject->gap_ms > 0)
        printf(", %d ms apart", subject->gap_ms);
    if (subject->delay_ms > 0)
        printf(", %d ms late", subject->delay_ms);
}

void print_scene(const struct scene *scene)
{
    const struct profiler_plan *profiler = &scene->profiler;

    for (int i = 0; i < scene->subject_count; i++) {
        printf("%s[%d] ", i > 0 ? "; " : "", i);
        print_subject(&scene->subjects[i]);
    }
    for (int i = 0; i < scene->neighbour_count; i++)
        printf("; a %s %s", scene->neighbours[i].is_busy ? "busy" : "sleeping",
               kind_of_task(scene->neighbours[i].is_process));
    if (profiler->counters > 0)
        printf("; a%s profiler on %d of the counters from %d ms",
               profiler->is_pinned ? " pinned" : "", profiler->counters, profiler->arrival_ms);
    if (scene->initialises)
        printf("; each process initialises PAPI");
}
