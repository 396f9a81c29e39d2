/* Makes a scene from a seed and an index. Most are short, since the emulator is slow. */
#include <stdlib.h>

#include "ctests/crowd/events.h"
#include "ctests/crowd/ledger.h"
#include "ctests/crowd/scene.h"

/* Enough for some fifty of the kernel's rotations. */
#define MULTIPLEXED_MS 200

/* POSIX fixes nrand48's algorithm, so every machine makes the same scenes. */
static unsigned short state[3];

static int below(int limit)
{
    return (int)(nrand48(state) >> 8) % limit;
}

static bool one_in(int chances)
{
    return below(chances) == 0;
}

static int between(int low, int high)
{
    return low + below(high - low + 1);
}

/* Neighbouring states would otherwise give related scenes. */
static void stir_in(unsigned long number)
{
    for (int shift = 0; shift < 32; shift += 4) {
        const long bits = nrand48(state);

        state[0] ^= (unsigned short)(bits >> 15 ^ number >> shift);
    }
}

static int weighted(const int *weights, int count)
{
    int total = 0, choice = 0;

    for (int i = 0; i < count; i++)
        total += weights[i];
    for (int left = below(total); choice < count - 1 && left >= weights[choice]; choice++)
        left -= weights[choice];
    return choice;
}

static void choose_activity(struct subject *subject)
{
    static const int weights[ACTIVITIES] = {
        [LOOPS] = 8, [SLEEPS] = 4, [CALLS_SYSTEM] = 1, [CALLS_POPEN] = 1, [CALLS_POSIX_SPAWN] = 1,
        [FORKS] = 2, [MOVES] = 2};

    subject->activity = weighted(weights, ACTIVITIES);
    subject->sleep_ms = between(1, 20);
    /* An inherited set counts a child's program too, whose start-up is not known work. */
    if (subject->layout == INHERITED)
        subject->activity = RUNS_THREADS;
}

static void choose_regions(struct subject *subject)
{
    const int pace = below(3);

    if (pace == 0 && subject->activity == LOOPS) {
        subject->regions = between(20, 80);
        subject->turns = between(100, TURNS_PER_MS / 8);
    } else if (pace == 1) {
        subject->regions = between(2, subject->activity <= SLEEPS ? 5 : 2);
        subject->turns = between(100, 2 * TURNS_PER_MS);
        subject->gap_ms = 10;
    } else {
        /* Longer than a time slice, so that neighbours run inside it. */
        subject->regions = between(1, 2);
        subject->turns = between(4 * TURNS_PER_MS, 16 * TURNS_PER_MS);
    }
}

static void generate_subject(struct subject *subject, bool is_first)
{
    static const int weights[LAYOUTS] = {
        [ONE_SET] = 14,  [TWO_THAT_FIT] = 4, [TWO_THAT_CLASH] = 4, [OVERFULL] = 1,
        [INHERITED] = 3, [WHOLE_CPU] = 4,    [MULTIPLEXED] = 2};

    subject->layout = weighted(weights, LAYOUTS);
    if (subject->layout == MULTIPLEXED && !is_first)
        subject->layout = ONE_SET;
    const bool takes_turns = subject->layout == TWO_THAT_FIT || subject->layout == TWO_THAT_CLASH;

    subject->style = takes_turns || one_in(4) ? START_STOP : below(STYLES);
    subject->is_unpinned = subject->layout != WHOLE_CPU && one_in(6);
    subject->is_process = !is_first && one_in(2);
    subject->delay_ms = one_in(3) ? between(1, 10) : 0;
    if (subject->layout == MULTIPLEXED) {
        subject->regions = one_in(3) ? 1 : between(2, MULTIPLEXED_MS);
        subject->turns = MULTIPLEXED_MS * TURNS_PER_MS / subject->regions;
        return;
    }
    choose_activity(subject);
    choose_regions(subject);
    if (takes_turns && subject->regions == 1)
        subject->regions = 3;
}

void generate_scene(unsigned long seed, unsigned long index, struct scene *scene)
{
    static const int subject_weights[MAX_SUBJECTS] = {6, 3, 1};
    static const int neighbour_weights[MAX_NEIGHBOURS + 1] = {4, 4, 2, 1};

    state[0] = state[1] = state[2] = 1;
    stir_in(seed);
    stir_in(index);
    *scene = (struct scene){0};
    scene->subject_count = 1 + weighted(subject_weights, MAX_SUBJECTS);
    for (int i = 0; i < scene->subject_count; i++)
        generate_subject(&scene->subjects[i], i == 0);
    scene->neighbour_count = weighted(neighbour_weights, MAX_NEIGHBOURS + 1);
    for (int i = 0; i < scene->neighbour_count; i++) {
        /* Each busy one would add as much again to a long scene. */
        scene->neighbours[i].is_busy =
            one_in(2) && (i == 0 || scene->subjects[0].layout != MULTIPLEXED);
        scene->neighbours[i].is_process = one_in(2);
    }
    if (one_in(4)) {
        scene->profiler.counters = one_in(2) ? 1 : between(2, GENERAL_COUNTERS);
        scene->profiler.is_pinned = one_in(2);
        scene->profiler.arrival_ms = one_in(2) ? between(1, 12) : 0;
    }
    scene->initialises = one_in(16);
}
