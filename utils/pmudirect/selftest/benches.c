#include "utils/pmudirect/selftest/benches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/launch/child.h"
#include "utils/pmudirect/selftest/kernels.h"
#include "utils/pmudirect/simulate/geometry.h"

/* A cache that resists streams keeps up to its own size, which must be a small part. */
#define TIMES_THE_CACHE 10
/* Linux may not know of a cache in the interconnect. */
#define LEAST_BYTES ((uint64_t)512 << 20)
#define PASSES 4

#define SIMULATED_CACHES "--l2=256K,8,64", "--l3=1M,16,64"
#define SIMULATED_BYTES ((uint64_t)6 << 20)

void run_streams_of(char *const words[STREAMS_WORDS])
{
    run_streams((struct stream_work){
        strtoul(words[0], NULL, 10), (unsigned)strtoul(words[1], NULL, 10),
        (unsigned)strtoul(words[2], NULL, 10), (unsigned)strtoul(words[3], NULL, 10)});
}

const char *own_path(void)
{
    char *path = realpath("/proc/self/exe", NULL);

    if (path == NULL)
        quit(EXIT_FAILURE, "cannot find this program in /proc/self/exe: %m");
    return keep(path);
}

/* A refusal may take several lines, each of which begins with the command's name. */
static const char *complaint_in(char *output)
{
    const char *complaint = NULL;

    for (char *line; (line = strsep(&output, "\n")) != NULL && *line != '{';)
        complaint = joined(complaint, "; ",
                           starts_with(line, "pmudirect: ") ? intern(line + strlen("pmudirect: "))
                                                            : intern(line));
    return complaint != NULL && *complaint != '\0' ? complaint : "stat failed";
}

static json_object *run_stat(const struct bench *bench, const char *groups, struct stream_work work,
                             const char **complaint)
{
    const char *const options[] = {own_path(), "stat", "--json", "-o", "-", "-g", groups};
    const char *const simulation[] = {"--sim", SIMULATED_CACHES};
    const char *const program[] = {own_path(),
                                   "selftest",
                                   STREAMS_OPTION,
                                   kept("%zu", work.length),
                                   kept("%u", work.triads),
                                   kept("%u", work.reads),
                                   kept("%u", work.idle_ms),
                                   NULL};
    char *words[LENGTH(options) + LENGTH(simulation) + LENGTH(program)];
    char *end = mempcpy(words, options, sizeof options);
    bool has_succeeded;

    if (bench->is_simulated)
        end = mempcpy(end, simulation, sizeof simulation);
    memcpy(end, program, sizeof program);
    char *output = all_output_of(words, &has_succeeded);
    const char *start = output == NULL || *output == '{' ? output : strstr(output, "\n{");
    json_object *report = start != NULL ? json_tokener_parse(start) : NULL;

    if (!has_succeeded || report == NULL) {
        json_object *incomplete =
            report != NULL ? json_object_object_get(report, "incomplete") : NULL;

        *complaint =
            incomplete != NULL ? intern(json_object_get_string(incomplete)) : complaint_in(output);
        json_object_put(report);
        report = NULL;
    }
    free(output);
    return report;
}

static const char *lack_of_memory(uint64_t bytes)
{
    const uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize();

    return bytes > installed / 2 ? kept("the arrays must outgrow every cache, and %llu MiB is over "
                                        "half of this machine's memory",
                                        (unsigned long long)bytes >> 20)
                                 : NULL;
}

void run_bench(struct bench *bench, const struct pmud_reason *obstacle)
{
    const uint64_t bytes =
        bench->is_simulated ? SIMULATED_BYTES
                            : MAX(LEAST_BYTES, TIMES_THE_CACHE * (host_cache_bytes(PMUD_SIM_L2) +
                                                                  host_cache_bytes(PMUD_SIM_L3)));
    const char *reason = obstacle->status != PMUD_OK ? intern(obstacle->text)
                         : vector_128_kernel == NULL ? "the streams need x86-64 or arm64"
                                                     : lack_of_memory(bytes);

    bench->stat = run_stat;
    bench->length = (size_t)(bytes / STREAM_ARRAYS / sizeof(double)) & ~(size_t)1;
    bench->passes = bench->is_simulated ? 2 : PASSES;
    if (reason == NULL)
        judge_metrics(bench);
    else
        *PUSH(bench->judgements, bench->count) =
            (struct judgement){"every group", NULL, NULL, reason, NAN, NAN, NAN, NAN};
}

static const char *name_of(const struct bench *bench)
{
    return bench->is_simulated ? "sim" : "hardware";
}

static const char *shown(double value)
{
    return isnan(value) ? "none" : kept(fabs(value) >= 1000 ? "%.0f" : "%.4g", value);
}

static void add_row(struct table *table, const struct bench *bench,
                    const struct judgement *judgement)
{
    const char *verdict = judgement->not_judged != NULL  ? "not judged"
                          : judgement_differs(judgement) ? "differs"
                                                         : "ok";

    table_add(table, name_of(bench), judgement->name,
              isnan(judgement->expected) ? "0 to 100" : shown(judgement->expected),
              shown(judgement->counted),
              joined(verdict, " ", bench->is_simulated ? "(simulated)" : NULL));
    if (judgement->not_judged == NULL)
        table_colour_last(table, judgement_differs(judgement) ? RED : GREEN);
    table_add(table, judgement->loop);
}

void print_benches(const struct bench *benches, size_t count)
{
    struct table table = {0};
    const char *told = NULL;

    table_add_heading(&table, "on,metric,>expected,>counted,verdict,loop");
    FOR_EACH(bench, benches, count)
        FOR_EACH(judgement, bench->judgements, bench->count)
            if (judgement->loop != NULL)
                add_row(&table, bench, judgement);
    if (table_rows(&table) > 0) {
        putchar('\n');
        table_print(&table, stdout);
    }
    FOR_EACH(bench, benches, count)
        FOR_EACH(judgement, bench->judgements, bench->count)
            if (judgement->not_judged != NULL && judgement->not_judged != told) {
                printf("%sNot judged (%s, %s): %s\n", told == NULL ? "\n" : "", name_of(bench),
                       judgement->loop != NULL ? "the whole machine's bytes" : judgement->name,
                       printable(judgement->not_judged));
                told = judgement->not_judged;
            }
}

void json_benches(json_object *parent, const struct bench *benches, size_t count)
{
    json_object *metrics = json_add_object(parent, "metrics");

    FOR_EACH(bench, benches, count) {
        json_object *list = json_add_array(metrics, name_of(bench));

        FOR_EACH(judgement, bench->judgements, bench->count) {
            json_object *object = json_add_object(list, NULL);

            json_text(object, "name", judgement->name);
            json_text(object, "loop", judgement->loop);
            json_text(object, "formula", judgement->formula);
            json_real(object, "expected", judgement->expected);
            json_real(object, "least", judgement->least);
            json_real(object, "most", judgement->most);
            json_real(object, "counted", judgement->counted);
            json_text(object, "not_judged", judgement->not_judged);
            if (judgement->not_judged != NULL)
                json_text(object, "agrees", NULL);
            else
                json_flag(object, "agrees", !judgement_differs(judgement));
        }
    }
}
