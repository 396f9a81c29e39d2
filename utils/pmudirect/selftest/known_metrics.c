#include "utils/pmudirect/selftest/known_metrics.h"

#include <math.h>
#include <string.h>

#include "utils/pmudirect/common/named_formula.h"
#include "utils/pmudirect/common/text.h"

/* As shares of the answer. The first is for what is counted exactly, and all on the simulator. */
#define EXACT 0.01
#define CACHED 0.15
#define MULTIPLEXED 0.1 /* more, where events took turns */
#define MOST_OF_OTHERS 0.05
#define SHARES 0.05

#define IDLE_MS 100
#define TOPDOWN_SHARES "frontend_bound bad_speculation backend_bound retiring smt_contention"

/* For each element of an array, in one pass. */
static const struct stream {
    const char *name;
    double operations, reads, writes, vectorised;
} triad = {"triad", 2, 24, 8, 100}, summing = {"read", 3, 24, 0, 0};

/* The difference of two runs leaves out the program's start, and the first touch of its pages. */
struct runs {
    json_object *fewer, *more;
    const struct stream *stream;
    double
        others; /* bytes a second that the machine moves without us; NaN if they are not counted */
};

struct truth {
    const char *name;
    double value, tolerance;
    double scale; /* what the tolerance is a share of, if the value is 0 */
};

static json_object *member(json_object *object, const char *key)
{
    return object != NULL ? json_object_object_get(object, key) : NULL;
}

static double number(json_object *object, const char *key)
{
    return member(object, key) != NULL ? json_object_get_double(member(object, key)) : NAN;
}

static const char *text(json_object *object, const char *key)
{
    return member(object, key) != NULL ? intern(json_object_get_string(member(object, key))) : "";
}

static size_t length_in(json_object *report, const char *list)
{
    return member(report, list) != NULL ? json_object_array_length(member(report, list)) : 0;
}

static json_object *row_named(json_object *report, const char *list, const char *name)
{
    for (size_t i = 0; i < length_in(report, list); i++) {
        json_object *row = json_object_array_get_idx(member(report, list), i);

        if (strcasecmp(text(row, "name"), name) == 0)
            return row;
    }
    return NULL;
}

static void add_judgement(struct bench *bench, struct judgement judgement)
{
    *PUSH(bench->judgements, bench->count) = judgement;
}

static void leave_unjudged(struct bench *bench, const char *name, const char *reason)
{
    add_judgement(bench, (struct judgement){name, NULL, NULL, reason, NAN, NAN, NAN, NAN});
}

bool judgement_differs(const struct judgement *judgement)
{
    return judgement->not_judged == NULL &&
           !(judgement->least <= judgement->counted && judgement->counted <= judgement->most);
}

struct outcome {
    const char *formula; /* NULL if there is no such metric or event here */
    double value;
    bool is_multiplexed, is_of_host;
};

static struct outcome outcome_of(const struct runs *runs, const char *name)
{
    json_object *metric = row_named(runs->more, "metrics", name);
    struct outcome outcome = {metric != NULL ? text(metric, "formula")
                              : row_named(runs->more, "events", name) != NULL ? name
                                                                              : NULL,
                              .value = NAN};
    const struct named_formula *formula =
        outcome.formula != NULL ? compile_formula(outcome.formula) : NULL;
    double terms[MOST_NAMES];

    if (formula == NULL)
        return outcome;
    for (unsigned i = 0; i < formula->name_count; i++) {
        json_object *fewer = row_named(runs->fewer, "events", formula->names[i]),
                    *more = row_named(runs->more, "events", formula->names[i]);

        terms[i] = strcmp(formula->names[i], DURATION_NAME) == 0
                       ? 1
                       : number(more, "value") - number(fewer, "value");
        outcome.is_multiplexed |= number(more, "counted") < 1;
        outcome.is_of_host |= strcmp(text(more, "scope"), "host") == 0;
    }
    outcome.value = pmud_formula_of_reals(&formula->steps, terms);
    return outcome;
}

static double elements_of(const struct bench *bench)
{
    return (double)bench->length * bench->passes;
}

static const char *busy_machine(const struct bench *bench, const struct runs *runs)
{
    const double share = runs->others * number(runs->more, "elapsed_seconds") /
                         (elements_of(bench) * runs->stream->reads);

    return share > MOST_OF_OTHERS
               ? kept("other programs move %.0f MB/s, which this counts too" PMUD_FIX
                      "run it on an idle machine",
                      runs->others / 1e6)
               : NULL;
}

/* A group may give another's metrics too, where it has their events. */
static bool is_judged(const struct bench *bench, const char *name, const struct stream *stream)
{
    FOR_EACH(judgement, bench->judgements, bench->count)
        if (judgement->loop == stream->name && strcmp(judgement->name, name) == 0)
            return true;
    return false;
}

static void judge(struct bench *bench, const struct runs *runs, struct truth truth)
{
    const struct outcome outcome = outcome_of(runs, truth.name);
    const double tolerance = (bench->is_simulated ? EXACT : truth.tolerance) +
                             (outcome.is_multiplexed ? MULTIPLEXED : 0);
    const double margin = tolerance * (truth.value != 0 ? truth.value : truth.scale);

    if (outcome.formula != NULL && !is_judged(bench, truth.name, runs->stream))
        add_judgement(bench, (struct judgement){
                                 truth.name, runs->stream->name, outcome.formula,
                                 outcome.is_of_host ? busy_machine(bench, runs) : NULL, truth.value,
                                 truth.value - margin, truth.value + margin, outcome.value});
}

static void judge_stream(struct bench *bench, const struct runs *runs)
{
    const double elements = elements_of(bench), operations = elements * runs->stream->operations,
                 reads = elements * runs->stream->reads, writes = elements * runs->stream->writes;
    const struct truth truths[] = {
        {"PAPI_FP_OPS", operations, .tolerance = EXACT},
        {"mflops", operations / 1e6, .tolerance = EXACT},
        {"memory_read_bytes", reads, .tolerance = CACHED},
        {"memory_write_bytes", writes, CACHED, reads},
        {"memory_bytes", reads + writes, .tolerance = CACHED},
        {"memory_bandwidth", (reads + writes) / 1e6, .tolerance = CACHED},
        {"l3_miss_bytes", reads, .tolerance = CACHED},
        {"l2_miss_bytes", reads, .tolerance = CACHED},
        {"intensity", operations / (reads + writes), .tolerance = CACHED},
        {"intensity_l3", operations / reads, .tolerance = CACHED},
        {"intensity_l2", operations / reads, .tolerance = CACHED},
        {"intensity_l1", operations / reads, .tolerance = CACHED},
        {"vectorised_flops", runs->stream->vectorised, EXACT, 100},
        {"vectorised_instructions", runs->stream->vectorised, EXACT, 100},
    };

    FOR_EACH(truth, truths, LENGTH(truths))
        judge(bench, runs, *truth);
}

/* Many formulas take one share as the rest of the others, so only its range can show a fault. */
static void judge_topdown(struct bench *bench, const struct runs *runs)
{
    double sum = 0, margin = 100 * SHARES;
    const char *formula = NULL;

    if (row_named(runs->more, "metrics", "retiring") == NULL) {
        if (runs->stream == &triad)
            leave_unjudged(bench, "topdown", "this chip counts no slots, so nothing sums to 100%");
        return;
    }
    for (size_t i = 0; i < length_in(runs->more, "metrics"); i++) {
        const char *name =
            text(json_object_array_get_idx(member(runs->more, "metrics"), i), "name");

        if (!is_among(name, TOPDOWN_SHARES))
            continue;
        const struct outcome share = outcome_of(runs, name);
        if (share.is_multiplexed)
            margin = 100 * (SHARES + MULTIPLEXED);
        add_judgement(bench, (struct judgement){name, runs->stream->name, share.formula, NULL, NAN,
                                                -margin, 100 + margin, share.value});
        sum += share.value;
        formula = joined(formula, " + ", name);
    }
    add_judgement(bench, (struct judgement){"topdown's sum", runs->stream->name, formula, NULL, 100,
                                            100 - margin, 100 + margin, sum});
}

static double bytes_of_others(const struct bench *bench, const char *groups)
{
    json_object *idle =
        bench->stat(bench, groups, (struct stream_work){.idle_ms = IDLE_MS}, &(const char *){NULL});
    const double rate = number(row_named(idle, "metrics", "memory_bytes"), "value") /
                        number(idle, "elapsed_seconds");

    json_object_put(idle);
    return rate;
}

/* stat has a notice for the metrics that it cannot give. */
static void tell_of_missing(struct bench *bench, const char *groups, json_object *report)
{
    for (size_t i = 0; i < length_in(report, "notices"); i++) {
        const char *notice =
            json_object_get_string(json_object_array_get_idx(member(report, "notices"), i));

        if (starts_with(notice, "no "))
            leave_unjudged(bench, groups, intern(notice));
    }
}

static void judge_groups(struct bench *bench, const char *groups,
                         void judge_runs(struct bench *, const struct runs *))
{
    const struct stream_work works[] = {{.length = bench->length},
                                        {bench->length, .triads = bench->passes},
                                        {bench->length, .reads = bench->passes}};
    const bool minds_others = !bench->is_simulated && strstr(groups, "memory") != NULL;
    double others = minds_others ? bytes_of_others(bench, groups) : NAN;
    json_object *reports[LENGTH(works)] = {NULL};
    const char *complaint = NULL;

    for (size_t i = 0; i < LENGTH(works) && complaint == NULL; i++) {
        reports[i] = bench->stat(bench, groups, works[i], &complaint);
        others = minds_others ? fmax(others, bytes_of_others(bench, groups)) : NAN;
    }
    if (complaint != NULL) {
        leave_unjudged(bench, groups, complaint);
    } else {
        judge_runs(bench, &(struct runs){reports[0], reports[1], &triad, others});
        judge_runs(bench, &(struct runs){reports[0], reports[2], &summing, others});
        tell_of_missing(bench, groups, reports[0]);
    }
    FOR_EACH(report, reports, LENGTH(reports))
        json_object_put(*report);
}

/* Gives the group's name if it can be counted, and otherwise NULL. */
static const char *usable(struct bench *bench, const char *group)
{
    const char *complaint = NULL;

    json_object_put(bench->stat(bench, group, (struct stream_work){0}, &complaint));
    if (complaint != NULL)
        leave_unjudged(bench, group, complaint);
    return complaint == NULL ? group : NULL;
}

void judge_metrics(struct bench *bench)
{
    /* The simulator counts any number of events at once, and has no pipeline. */
    if (bench->is_simulated) {
        judge_groups(bench, "flops,vector,memory", judge_stream);
        return;
    }
    const char *flops = usable(bench, "flops"), *memory = usable(bench, "memory");

    if (flops != NULL || memory != NULL)
        judge_groups(bench, joined(flops, ",", memory), judge_stream);
    if (usable(bench, "vector") != NULL)
        judge_groups(bench, "vector", judge_stream);
    if (usable(bench, "topdown") != NULL)
        judge_groups(bench, "topdown", judge_topdown);
}
