/* Usage: crowd_random, with CROWD_SEED and the indexes of its cases in CROWD_CASES.
 * Plays random scenes with both libraries. docs/robustness.md says what fails. */
#include <stdio.h>
#include <stdlib.h>

#include "ctests/crowd/director.h"
#include "ctests/harness.h"

static struct stage *stages[LIBRARIES];

static void perform_with_both(const struct scene *scene, struct outcome outcomes[LIBRARIES])
{
    for (int library = 0; library < LIBRARIES; library++)
        perform(stages[library], scene, &outcomes[library]);
}

/* The direct route has every reason to count this. */
static bool is_plain_and_alone(const struct scene *scene)
{
    const struct subject *subject = &scene->subjects[0];

    for (int i = 0; i < scene->neighbour_count; i++)
        if (scene->neighbours[i].is_busy && subject->layout != WHOLE_CPU)
            return false;
    return scene->subject_count == 1 && scene->profiler.counters == 0 &&
           !(subject->is_unpinned && getenv("CROWD_ONE_CPU") == NULL) &&
           ((subject->layout == WHOLE_CPU && subject->activity != MOVES) ||
            (subject->layout <= TWO_THAT_CLASH && subject->activity <= SLEEPS));
}

static bool is_flawless(const struct tally *tally)
{
    return tally->right > 0 && tally->wrong == 0 && tally->refused == 0;
}

/* Whether these meet depends on the time slices, so stock may count where ours has no room. */
static bool may_lack_room(const struct scene *scene, int subject)
{
    for (int i = 0; i < scene->subject_count; i++)
        if (scene->subjects[i].layout == WHOLE_CPU &&
            scene->subjects[subject].layout == TWO_THAT_CLASH)
            return true;
    return false;
}

/* Our groups of two then get no turn, as docs/multiplexing.md says. */
static bool is_shut_out_in_mid_run(const struct scene *scene, int subject)
{
    return scene->subjects[subject].layout == MULTIPLEXED && scene->profiler.arrival_ms > 0 &&
           scene->profiler.counters >= 3;
}

/* perf always wins a counter from the module. Each set is told so once, and goes on through perf.
 */
static bool has_only_yielded_to_perf(const struct scene *scene, int subject,
                                     const struct tally *tally)
{
    const enum layout layout = scene->subjects[subject].layout;
    bool perf_arrives = scene->profiler.counters > 0 && scene->profiler.arrival_ms > 0;

    for (int i = 0; i < scene->subject_count; i++)
        perf_arrives |= i != subject && scene->subjects[i].layout == WHOLE_CPU;
    return getenv("CROWD_MODULE") != NULL && perf_arrives &&
           tally->refused - tally->early <=
               (layout == TWO_THAT_FIT || layout == TWO_THAT_CLASH ? 2 : 1);
}

/* Null if ours did all that it must. */
static const char *fault_in(const struct scene *scene, const struct outcome outcomes[LIBRARIES])
{
    const struct outcome *ours = &outcomes[OURS];

    if (ours->is_broken)
        return "a crash or a hang";
    if (ours->all_subjects.wrong > 0)
        return "a wrong count with PAPI_OK";
    if (ours->profiler.wrong > 0)
        return "the profiler's count is wrong";
    for (int i = 0; i < scene->subject_count; i++)
        if (ours->subjects[i].refused > ours->subjects[i].early &&
            is_flawless(&outcomes[STOCK].subjects[i]) && !may_lack_room(scene, i) &&
            !is_shut_out_in_mid_run(scene, i) &&
            !has_only_yielded_to_perf(scene, i, &ours->subjects[i]))
            return "an error where stock counts";
    /* Stock is seldom flawless here, since it gives 0 for an event that has had no turn. */
    if (scene->subjects[0].layout == MULTIPLEXED && scene->profiler.counters == 0 &&
        !is_direct_only() && ours->subjects[0].refused > ours->subjects[0].early &&
        !has_only_yielded_to_perf(scene, 0, &ours->subjects[0]))
        return "an error from a multiplexed set that has had time";
    if (is_direct_only() && is_plain_and_alone(scene) && !is_flawless(&ours->all_subjects))
        return "an error with no busy neighbour";
    return NULL;
}

/* Shows that the guest is set up as its script says, and that the truth is true. */
static void check_a_quiet_scene(void)
{
    const struct scene quiet = {
        .subject_count = 1, .subjects = {{.layout = TWO_THAT_FIT, .regions = 2, .turns = 9999}}};
    struct outcome outcomes[LIBRARIES];

    perform_with_both(&quiet, outcomes);
    for (int library = 0; library < LIBRARIES; library++) {
        const int expected = library == STOCK && is_direct_only() ? 0 : quiet.subjects[0].regions;

        if (outcomes[library].all_subjects.right != expected)
            print_outcome(library, &quiet, &outcomes[library]);
        CHECK_EQ(outcomes[library].all_subjects.right, expected);
    }
}

static bool case_passes(unsigned long seed, unsigned long index, struct tally totals[LIBRARIES])
{
    struct outcome outcomes[LIBRARIES];
    struct scene scene;

    generate_scene(seed, index, &scene);
    if (getenv("CROWD_NO_DRIVER") != NULL)
        scene.profiler = (struct profiler_plan){0};
    perform_with_both(&scene, outcomes);
    for (int library = 0; library < LIBRARIES; library++)
        add_tally(&totals[library], &outcomes[library].all_subjects);

    const char *fault = fault_in(&scene, outcomes);
    const struct outcome *stock = &outcomes[STOCK];
    const bool stock_errs =
        stock->is_broken || stock->all_subjects.wrong + stock->profiler.wrong > 0;
    if (fault == NULL && !stock_errs && getenv("CROWD_VERBOSE") == NULL)
        return true;
    printf("# %s%s: CROWD_SEED=%lu CROWD_REPLAY=%lu: ", fault != NULL ? "FAILED, " : "passed",
           fault != NULL ? fault : "", seed, index);
    print_scene(&scene);
    printf("\n");
    for (int library = 0; library < LIBRARIES; library++)
        print_outcome(library, &scene, &outcomes[library]);
    return fault == NULL;
}

TEST(random_cases_agree_with_the_truth)
{
    const char *seed = getenv("CROWD_SEED"), *list = getenv("CROWD_CASES");
    struct tally totals[LIBRARIES] = {{0}};
    long cases = 0, failures = 0;

    CHECK(seed != NULL && list != NULL);
    for (int library = 0; library < LIBRARIES; library++)
        stages[library] = start_player(library);
    check_a_quiet_scene();
    for (char *end;; list = end, cases++) {
        const unsigned long index = strtoul(list, &end, 10);

        if (end == list)
            break;
        failures += !case_passes(strtoul(seed, NULL, 10), index, totals);
    }
    printf("# tally: %ld cases, %ld failed", cases, failures);
    for (int library = LIBRARIES - 1; library >= 0; library--)
        printf("; %s: %ld regions, %ld right, %ld wrong, %ld refused",
               library == OURS ? "ours" : "stock",
               totals[library].right + totals[library].wrong + totals[library].refused,
               totals[library].right, totals[library].wrong, totals[library].refused);
    printf("\n");
    CHECK(cases > 0);
    CHECK_EQ(failures, 0);
}
