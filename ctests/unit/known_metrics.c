/* How selftest judges metrics, on a mock of stat that has each fault in turn. */
#include "utils/pmudirect/selftest/known_metrics.h"

#include <math.h>
#include <string.h>

#include "ctests/harness.h"
#include "utils/pmudirect/command.h"

#define LENGTH_OF_ARRAYS 1000000
#define BYTES_A_SECOND 1e10

/* What the mock's events count, for each one that they should. */
static struct {
    double operations, reads, writes, scalars, slots;
    double others;  /* bytes a second */
    double counted; /* the share of the time */
    bool lacks_retiring;
    const char *refused; /* a group */
} chip = {1, 1, 1, 1, 1, .counted = 1};

static struct bench bench;

static json_object *add_row(json_object *report, const char *list, const char *name, double value)
{
    json_object *row = json_object_new_object();

    json_object_array_add(json_object_object_get(report, list), row);
    json_object_object_add(row, "name", json_object_new_string(name));
    json_object_object_add(row, "value", isnan(value) ? NULL : json_object_new_double(value));
    return row;
}

static void add_event(json_object *report, const char *name, double value, const char *scope)
{
    json_object *row = add_row(report, "events", name, value);

    json_object_object_add(row, "scope", json_object_new_string(scope));
    json_object_object_add(row, "counted", json_object_new_double(chip.counted));
}

static void add_metric(json_object *report, const char *name, const char *formula, double value)
{
    json_object_object_add(add_row(report, "metrics", name, value), "formula",
                           json_object_new_string(formula));
}

static json_object *mock_stat(const struct bench *asking, const char *groups,
                              struct stream_work work, const char **complaint)
{
    /* The program first writes its arrays, and last reads them. */
    const double length = (double)work.length, scalars = 3 * length * (work.reads + 1) + 777;
    const double operations = 2 * length * work.triads + scalars;
    const double reads = 24 * length * (work.triads + work.reads + 2),
                 writes = 8 * length * (work.triads + 3);
    const double seconds = (reads + writes) / BYTES_A_SECOND + work.idle_ms / 1e3 + 1e-4;

    CHECK(asking == &bench);
    if (chip.refused != NULL && strstr(groups, chip.refused) != NULL) {
        *complaint = "it is refused";
        return NULL;
    }
    json_object *report = json_tokener_parse("{\"events\": [], \"metrics\": [], \"notices\": []}");
    json_object_object_add(report, "elapsed_seconds", json_object_new_double(seconds));
    add_event(report, "OPS", chip.operations * operations, "command");
    add_event(report, "SCALARS", chip.scalars * scalars, "command");
    add_event(report, "READS", chip.reads * reads + chip.others * seconds, "host");
    add_event(report, "WRITES", chip.writes * writes, "host");
    add_event(report, "SLOTS", chip.slots * reads, "command");
    add_event(report, "HALF", reads / 2, "command");
    if (strstr(groups, "flops") != NULL)
        add_metric(report, "mflops", "OPS / (1e6 * duration_time)", NAN);
    if (strstr(groups, "memory") != NULL) {
        add_metric(report, "memory_write_bytes", "WRITES", NAN);
        add_metric(report, "memory_bytes", "READS + WRITES",
                   reads + writes + chip.others * seconds);
    }
    if (strcmp(groups, "flops,memory") == 0)
        add_metric(report, "intensity", "OPS / (READS + WRITES)", NAN);
    if (strcmp(groups, "vector") == 0)
        add_metric(report, "vectorised_flops", "100 * (1 - SCALARS / OPS)", NAN);
    if (strcmp(groups, "topdown") == 0)
        add_metric(report, "backend_bound", "100 * HALF / SLOTS", NAN);
    if (strcmp(groups, "topdown") == 0 && !chip.lacks_retiring)
        add_metric(report, "retiring", "100 * HALF / SLOTS", NAN);
    return report;
}

/* The metrics that differ, or else those that were not judged, each once. */
static void check_names(bool that_differ, const char *expected)
{
    const char *names = "";

    FOR_EACH(judgement, bench.judgements, bench.count)
        if ((that_differ ? judgement_differs(judgement) : judgement->not_judged != NULL) &&
            strstr(names, judgement->name) == NULL)
            names = joined(names, ", ", judgement->name);
    if (strcmp(names, expected) != 0)
        test_fail(TEST_SITE(names), "are \"%s\", not \"%s\"", names, expected);
}

static void check(const char *differing, const char *unjudged)
{
    bench = (struct bench){mock_stat, .length = LENGTH_OF_ARRAYS, .passes = 4};
    judge_metrics(&bench);
    check_names(true, differing);
    check_names(false, unjudged);
}

TEST(a_sound_chip_passes)
{
    check("", "");
    CHECK_EQ(bench.count, 2 * (4 + 1 + 3));
}

TEST(half_the_bandwidth_is_found)
{
    chip.reads = chip.writes = 0.5;
    check("memory_write_bytes, memory_bytes, intensity", "");
}

TEST(so_is_the_lack_of_write_backs)
{
    chip.writes = 0;
    check("memory_write_bytes, memory_bytes, intensity", "");
}

TEST(and_a_vector_that_counts_as_one_operation)
{
    chip.operations = 0.5;
    check("mflops, intensity, vectorised_flops", "");
}

TEST(and_an_event_that_never_counted)
{
    chip.scalars = NAN;
    check("vectorised_flops", "");
}

TEST(and_a_wrong_number_of_slots)
{
    chip.slots = 6.0 / 8;
    check("topdown's sum", "");
}

TEST(and_a_share_over_the_whole)
{
    chip.slots = 0.4;
    check("backend_bound, retiring, topdown's sum", "");
}

TEST(operations_must_be_nearly_exact)
{
    chip.operations = chip.scalars = 1.05;
    check("mflops", "");
}

TEST(unless_they_were_multiplexed)
{
    chip.operations = chip.scalars = 1.05;
    chip.counted = 0.5;
    check("", "");
}

TEST(a_busy_machines_bytes_are_not_judged_but_its_operations_are)
{
    chip.others = BYTES_A_SECOND / 2;
    chip.operations = chip.scalars = 2;
    check("mflops", "memory_write_bytes, memory_bytes, intensity");
}

TEST(a_little_other_work_excuses_nothing)
{
    chip.others = BYTES_A_SECOND / 100;
    chip.reads = 0.5;
    check("memory_bytes, intensity", "");
}

TEST(a_refused_group_leaves_the_others_to_be_judged)
{
    chip.refused = "memory";
    chip.operations = chip.scalars = 2;
    check("mflops", "memory");
}

TEST(a_chip_without_slots_has_no_sum)
{
    chip.lacks_retiring = true;
    check("", "topdown");
}
