/* A thread's count is its own. Where direct is the only route, one that others spoilt is lost. */
#include <stdio.h>

#include "ctests/crowd/director.h"
#include "ctests/harness.h"

/* Several time slices. */
#define LONG (16 * TURNS_PER_MS)

static struct outcome outcome_of(struct scene scene)
{
    struct outcome outcome;

    perform(start_player(OURS), &scene, &outcome);
    if (outcome.is_broken || outcome.all_subjects.wrong > 0 ||
        (outcome.all_subjects.refused > 0 && !is_direct_only()))
        print_outcome(OURS, &scene, &outcome);
    CHECK(!outcome.is_broken);
    CHECK_EQ(outcome.all_subjects.wrong, 0);
    return outcome;
}

static void check_all_right(struct scene scene)
{
    const struct outcome outcome = outcome_of(scene);

    CHECK_EQ(outcome.all_subjects.refused, 0);
    for (int i = 0; i < scene.subject_count; i++)
        CHECK_RANGE(outcome.subjects[i].right, scene.subjects[i].regions,
                    2 * scene.subjects[i].regions);
}

/* Other tasks run inside every region of the one subject. */
static void check_disturbed(struct scene scene)
{
    scene.subject_count = 1;
    if (!is_direct_only()) {
        check_all_right(scene);
        return;
    }
    const struct tally tally = outcome_of(scene).all_subjects;
    CHECK_EQ(tally.right, 0);
    CHECK_EQ(tally.lost, scene.subjects[0].regions);
    CHECK_EQ(tally.refused, tally.lost);
}

static void check_beside(struct subject subject, bool is_process)
{
    check_disturbed((struct scene){.subjects = {subject},
                                   .neighbour_count = 1,
                                   .neighbours = {{.is_busy = true, .is_process = is_process}}});
}

static void check_calling(enum activity activity)
{
    check_disturbed(
        (struct scene){.subjects = {{.activity = activity, .regions = 2, .turns = TURNS_PER_MS}}});
}

/* With only one PMU to share, some of them are refused. */
static void check_rivals(struct scene scene)
{
    if (is_direct_only())
        CHECK(outcome_of(scene).all_subjects.refused > 0);
    else
        check_all_right(scene);
}

TEST(beside_a_busy_thread)
{
    check_beside((struct subject){.regions = 2, .turns = LONG}, false);
}

TEST(beside_a_busy_process)
{
    check_beside((struct subject){.regions = 2, .turns = LONG}, true);
}

TEST(sleeping_beside_a_busy_thread)
{
    check_beside((struct subject){.activity = SLEEPS, .sleep_ms = 100, .regions = 1, .turns = 100},
                 false);
}

TEST(sleeping_alone)
{
    check_all_right((struct scene){
        .subject_count = 1,
        .subjects = {{.activity = SLEEPS, .sleep_ms = 100, .regions = 10, .turns = 100}}});
}

/* Kernel threads wake in the gaps, while the thread has little CPU time of its own. */
TEST(reading_between_short_sleeps_alone)
{
    check_all_right(
        (struct scene){.subject_count = 1,
                       .subjects = {{.style = READS, .gap_ms = 10, .regions = 20, .turns = 100}}});
}

TEST(calling_system)
{
    check_calling(CALLS_SYSTEM);
}

TEST(calling_popen)
{
    check_calling(CALLS_POPEN);
}

TEST(calling_posix_spawn)
{
    check_calling(CALLS_POSIX_SPAWN);
}

/* The gaps between the regions are judged too, and no child runs in those. */
TEST(a_set_counts_on_after_a_child_has_run)
{
    const struct subject subject = {
        .style = READ_RESET, .activity = CALLS_POSIX_SPAWN, .regions = 3, .turns = 99, .gap_ms = 1};
    const int spoilt = is_direct_only() ? subject.regions : 0;
    const struct tally tally =
        outcome_of((struct scene){.subject_count = 1, .subjects = {subject}}).all_subjects;

    CHECK_EQ(tally.lost, spoilt);
    CHECK_EQ(tally.right, 2 * subject.regions - 1 - spoilt);
}

TEST(three_threads_count_on_one_cpu)
{
    struct scene scene = {.subject_count = 3};

    /* Each arrives while the one before is in a region. */
    for (int i = 0; i < scene.subject_count; i++)
        scene.subjects[i] =
            (struct subject){.regions = 12, .turns = 6 * TURNS_PER_MS, .delay_ms = 30 * i};
    check_rivals(scene);
}

TEST(two_processes_start_together)
{
    check_rivals((struct scene){.subject_count = 2,
                                .subjects = {{.regions = 1, .turns = LONG},
                                             {.regions = 1, .turns = LONG, .is_process = true}},
                                .initialises = true});
}
