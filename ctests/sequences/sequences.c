/* Random legal sequences of PAPI calls, judged by a model. docs/robustness.md has the variables. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ctests/sequences/runner.h"
#include "ctests/support.h"

#define DEFAULT_COUNT 200
#define MAX_KINDS 32

static unsigned long long setting(const char *name, unsigned long long otherwise)
{
    const char *text = getenv(name);
    char *end;

    if (text == NULL)
        return otherwise;
    errno = 0;
    const unsigned long long value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end != '\0' || errno != 0)
        test_fail(TEST_SITE(name), "is \"%s\", which is no whole number", text);
    return value;
}

static void replay(const char *text, bool traced)
{
    struct sequence sequence;

    CHECK(parse_sequence(text, &sequence));
    const struct verdict result = run_sequence(&sequence, traced);
    if (has_failed(&result))
        test_fail(TEST_SITE("the sequence"), "fails at step %d: %s: %s", result.step + 1,
                  result.kind, result.detail);
}

/* Shrinking is slow, so only the first failure of each kind gets it. */
static bool is_new_kind(const struct verdict *failure)
{
    static struct verdict seen[MAX_KINDS];
    static int count;

    for (int i = 0; i < count; i++)
        if (strcmp(seen[i].kind, failure->kind) == 0)
            return false;
    if (count == MAX_KINDS)
        return false;
    seen[count++] = *failure;
    return true;
}

static void report(unsigned long long seed, struct sequence *sequence, struct verdict failure)
{
    printf("# seed %llu, step %d: %s: %s\n", seed, failure.step + 1, failure.kind, failure.detail);
    if (setting("SEQUENCES_SHRINK", 1) == 0 || !is_new_kind(&failure))
        return;
    shrink(sequence, &failure);
    printf("#   shrunk: %s: %s\n#   SEQUENCES_REPLAY='", failure.kind, failure.detail);
    print_sequence(sequence);
    printf("'\n");
}

TEST(random_sequences_agree_with_the_model)
{
    const unsigned long long first = setting("SEQUENCES_SEED", 1);
    const unsigned long long count = setting("SEQUENCES_COUNT", DEFAULT_COUNT);
    const char *text = getenv("SEQUENCES_REPLAY");
    struct verdict total = {0};
    long failures = 0;

    probe_platform();
    if (text != NULL) {
        replay(text, true);
        return;
    }
    for (unsigned long long seed = first; seed - first < count; seed++) {
        struct sequence sequence;

        generate(seed, &sequence);
        const struct verdict result = run_sequence(&sequence, false);
        total.calls += result.calls;
        total.refusals += result.refusals;
        total.losses += result.losses;
        total.counts += result.counts;
        total.overflows += result.overflows;
        if (has_failed(&result)) {
            failures++;
            report(seed, &sequence, result);
        }
    }
    printf("# %ld of %llu sequences failed: %ld calls, %ld refusals, %ld losses, %ld counts, "
           "%ld overflows\n",
           failures, count, total.calls, total.refusals, total.losses, total.counts,
           total.overflows);
    CHECK_EQ(failures, 0);
    CHECK(total.calls > 0);
}

TEST(a_loss_that_the_timer_meets_first_reaches_the_program)
{
    probe_platform();
    replay("create s0 t0; add s0 faults; overflow-sw s0 faults 45; start s0; close 0;"
           "await-overflow t0 0; read s0; await-overflow t0 0; stop s0",
           false);
}

TEST(options_are_checked_against_the_events_that_a_removal_leaves)
{
    probe_platform();
    replay("create s0 t0; add s0 faults; add s0 sum; overflow s0 faults 45; remove s0 sum;"
           "attach s0; inherit s0 1; start s0; work t0 100; stop s0",
           false);
}

TEST(thresholds_follow_their_events_when_a_removal_frees_no_counter)
{
    probe_platform();
    replay("create s0 t0; add s0 sum; add s0 minor-faults; add s0 faults; profil s0 faults 45;"
           "remove s0 minor-faults; start s0; work t0 75; stop s0",
           false);
}
