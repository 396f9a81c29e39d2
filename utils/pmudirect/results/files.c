#include "utils/pmudirect/results/files.h"

#include <dirent.h>
#include <math.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/reader.h"

#define MOST_RUNS 24
#define MOST_GAPS 16

/* What files can differ in, and still be summed. */
enum difference {
    IN_COMMAND,
    IN_ROUTE,
    IN_CPU,
    IN_RANK,
    IN_FUNCTIONS,
    IN_INTERVALS,
    DIFFERENCES
};

struct survey {
    struct merge *merge;
    unsigned char *has_rank; /* a bit for each */
    long ranks, highest_rank;
    void *hosts, *rankless_files;
    struct document *sums; /* of earlier `report`s, which wait until the other files are known */
    size_t sum_count;
    char *first[DIFFERENCES];
    bool is_told[DIFFERENCES], shares_hosts, is_single, is_file, takes_sums;
};

bool texts_differ(const char *first, const char *second)
{
    return first != NULL && second != NULL && strcmp(first, second) != 0;
}

char *command_of(const struct origin *origin)
{
    return origin->command != NULL && *origin->command != NULL ? shell_line(origin->command) : NULL;
}

char *model_of(const struct origin *origin)
{
    return origin->has_geometry ? geometry_as_text(&origin->geometry) : NULL;
}

static size_t part_count_of(const struct reader *alone)
{
    return alone->merge->parts[REGION].count + alone->merge->parts[INTERVAL].count +
           alone->document->lists[FUNCTION_LIST].count;
}

static void check_room(const struct merge *merge, struct reader *alone)
{
    size_t events = merge->event_count;

    for (size_t i = 0; i < alone->merge->event_count; i++)
        events += find_event(merge, alone->merge->events[i].name) < 0;
    if (events > MOST_EVENTS)
        flaw(alone, "with it there are over %d events", MOST_EVENTS);
    if (merge->sum_count > MOST_TALLIES || events * part_count_of(alone) > MOST_TALLIES)
        flaw(alone, "with it there are over %d different counts", MOST_TALLIES);
}

static void check_belonging(const struct survey *survey, struct reader *alone)
{
    const struct origin *first = &survey->merge->origin, *origin = alone->origin;

    if (survey->ranks >= 0 && origin->ranks >= 0 && origin->ranks != survey->ranks)
        flaw(alone, "its job has %ld ranks, not %ld", origin->ranks, survey->ranks);
    if (survey->ranks >= 0 && origin->rank >= survey->ranks)
        flaw(alone, "a job of %ld has no rank %ld", survey->ranks, origin->rank);
    if (survey->merge->files == 0)
        return;
    if (origin->is_simulated != first->is_simulated)
        flaw(alone, "its counts are %s, and those of %s are %s",
             origin->is_simulated ? "simulated" : "real", first->path,
             origin->is_simulated ? "real" : "simulated");
    if (origin->is_high_level != first->is_high_level)
        flaw(alone, "it counts %s, and %s does not",
             origin->is_high_level ? "only regions" : "a whole run", first->path);

    char *model = model_of(origin), *first_model = model_of(first);
    if (texts_differ(model, first_model))
        flaw(alone, "its simulated geometry is not that of %s", first->path);
    free(model);
    free(first_model);
    if (origin->rank >= 0 && isset(survey->has_rank, origin->rank))
        flaw(alone, "rank %ld is in an earlier file too", origin->rank);
    check_room(survey->merge, alone);
}

static char *copy_or_null(const char *text)
{
    return text != NULL ? formatted("%s", text) : NULL;
}

static void tell_differences(struct survey *survey, const struct merge *alone)
{
    static const char *const subjects[] = {"the command", "the route", "the CPU",
                                           "the rank",    "functions", "intervals"};
    const struct origin *origin = &alone->origin;
    char *command = command_of(origin);
    const char *const texts[DIFFERENCES] = {command,
                                            origin->route,
                                            origin->cpu,
                                            origin->rank >= 0 ? "given" : "unknown",
                                            alone->parts[FUNCTION].count > 0 ? "counted" : "none",
                                            alone->parts[INTERVAL].count > 0 ? "counted" : "none"};

    for (enum difference i = 0; i < DIFFERENCES; i++) {
        if (survey->merge->files == 0)
            survey->first[i] = copy_or_null(texts[i]);
        if (survey->is_told[i] || !texts_differ(survey->first[i], texts[i]))
            continue;
        survey->is_told[i] = true;
        merge_notice(survey->merge, formatted("the files differ in %s: %.200s in %s, %.200s in %s",
                                              subjects[i], survey->first[i],
                                              survey->merge->origin.path, texts[i], origin->path));
    }
    free(command);
}

static int compare_texts(const void *first, const void *second)
{
    return strcmp(first, second);
}

/* Takes the text, which is on the heap. */
static bool is_new_in(void **texts, char *text)
{
    const bool is_new = *(char **)allocated(tsearch(text, texts, compare_texts)) == text;

    if (!is_new)
        free(text);
    return is_new;
}

/* Without a rank, nothing in a file shows that it came before. */
static void tell_if_repeated(struct survey *survey, const char *path)
{
    struct stat file;

    if (stat(path, &file) == 0 &&
        !is_new_in(&survey->rankless_files,
                   formatted("%jx %jx", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino)))
        merge_notice(survey->merge,
                     formatted("%s is given more than once, and summed each time", path));
}

static void note_place(struct survey *survey, const struct origin *origin)
{
    if (origin->rank < 0) {
        tell_if_repeated(survey, origin->path);
    } else {
        setbit(survey->has_rank, origin->rank);
        survey->highest_rank = MAX(survey->highest_rank, origin->rank);
        survey->merge->ranked_files++;
        survey->ranks = MAX(survey->ranks, origin->ranks);
    }
    survey->merge->is_host_counted = false;
    if (origin->host == NULL)
        return;
    if (is_new_in(&survey->hosts, formatted("%s", origin->host))) {
        survey->merge->host_count++;
        return;
    }
    survey->shares_hosts = true;
    survey->merge->is_host_counted = origin->rank >= 0;
}

static void read_into(struct reader *reader, json_object *top)
{
    reader->merge->whole.seconds = reader->merge->files == 0 ? NAN : reader->merge->whole.seconds;
    (reader->origin->is_high_level ? read_regions : read_stat)(reader, top);
}

static void read_alone(struct reader *reader, json_object *top)
{
    struct origin *origin = &reader->merge->origin;

    if (json_object_object_get_ex(top, "papi_version", NULL) ||
        json_object_object_get_ex(top, "event_definitions", NULL))
        read_regions_origin(reader, top, origin);
    else if (json_object_object_get_ex(top, "schema", NULL))
        read_stat_origin(reader, top, origin);
    else
        flaw(reader, "it comes from neither 'stat --json' nor the high-level API of PAPI 7");
    if (reader->flaw == NULL)
        read_into(reader, top);
    if (reader->flaw == NULL && !origin->is_high_level)
        read_stat_metrics(reader, top);
    get_text(reader, top, "incomplete");
}

static void add_file(struct survey *survey, struct merge *alone, struct document *document)
{
    struct merge *merge = survey->merge;
    json_object *top = document->top;
    struct reader reader = {merge, &alone->origin, .document = document};
    const struct origin origin = alone->origin;
    const char *shortfall = get_text(&reader, top, "incomplete");

    tell_differences(survey, alone);
    note_place(survey, &origin);
    if (merge->files == 0) {
        merge->origin = origin;
        reader.origin = &merge->origin;
        alone->origin = (struct origin){0};
    }
    merge->run = origin.rank < 0 && !survey->is_single && merge->parts[RUN].count < MOST_RUNS
                     ? merge_part(merge, RUN, origin.path, NULL)
                     : NULL;
    read_into(&reader, top);
    if (reader.flaw != NULL)
        merge_fault(merge, formatted("took only a part of %s", reader.flaw));
    free(reader.flaw);
    merge->files++;
    for (size_t i = 0; i < alone->metric_count; i++)
        merge_metric(merge, &alone->metrics[i]);
    for (size_t i = 0; i < alone->notices.count; i++)
        merge_notice(merge, formatted("%s", alone->notices.each[i]));

    if (shortfall != NULL)
        merge_fault(merge, formatted("%s is incomplete: %.1000s", origin.path, shortfall));
    if (origin.exit_status > 0)
        merge_notice(merge, formatted("the program of %s ended with status %ld", origin.path,
                                      origin.exit_status));
    merge->origin.exit_status = MAX(merge->origin.exit_status, origin.exit_status);
    merge->origin.repeats = MIN(merge->origin.repeats, origin.repeats);
}

static void take_report(struct survey *survey, struct document *document)
{
    struct merge *alone = allocated(calloc(1, sizeof *alone));
    struct reader reader = {alone, &alone->origin, document, .is_trial = true};

    alone->is_over_threads = survey->merge->is_over_threads;
    alone->origin = (struct origin){formatted("%s", document->path), .rank = -1, .ranks = -1,
                                    .repeats = -1, .exit_status = -1};
    read_alone(&reader, document->top);
    if (reader.flaw == NULL)
        check_belonging(survey, &reader);
    if (reader.flaw == NULL)
        add_file(survey, alone, document);
    else
        merge_fault(survey->merge, formatted("left out %s", reader.flaw));
    free(reader.flaw);
    merge_free(alone);
    free(alone);
}

/* Only its path is kept where that will do, as there may be thousands. */
static void postpone(struct survey *survey, struct document *document)
{
    const struct document kept =
        document->is_pipe ? *document : (struct document){.path = formatted("%s", document->path)};

    survey->sums =
        allocated(reallocarray(survey->sums, survey->sum_count + 1, sizeof *survey->sums));
    survey->sums[survey->sum_count++] = kept;
    if (!kept.is_pipe)
        document_close(document);
}

static void take_file(struct survey *survey, const char *path)
{
    struct document document;
    char *fault = NULL;

    if (!document_open(&document, path, &fault)) {
        merge_fault(survey->merge, formatted("left out %s", fault));
    } else if (survey->is_single || survey->takes_sums ||
               !json_object_object_get_ex(document.top, "merged", NULL)) {
        take_report(survey, &document);
    } else {
        postpone(survey, &document);
        return;
    }
    free(fault);
    document_close(&document);
}

/* Beside the files of single runs, such a sum most likely holds them already. */
static void take_sums(struct survey *survey)
{
    survey->takes_sums = survey->merge->files == 0;
    for (size_t i = 0; i < survey->sum_count; i++) {
        struct document *sum = &survey->sums[i];

        if (!survey->takes_sums)
            merge_fault(survey->merge, formatted("left out %s: it is the output of 'report', and "
                                                 "may hold the other files already",
                                                 sum->path));
        else if (sum->is_pipe)
            take_report(survey, sum);
        else
            take_file(survey, sum->path);
        document_close(sum);
    }
    free(survey->sums);
}

static int is_report(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');

    return entry->d_name[0] != '.' && suffix != NULL && strcmp(suffix, ".json") == 0;
}

static void take_path(struct survey *survey, const char *path, bool is_only)
{
    struct dirent **entries = NULL;
    struct stat about;
    const bool is_folder = stat(path, &about) == 0 && S_ISDIR(about.st_mode);
    const int count = is_folder ? scandir(path, &entries, is_report, versionsort) : 1;

    if (count < 0)
        merge_fault(survey->merge, formatted("left out %s: %m", path));
    if (count == 0)
        merge_fault(survey->merge, formatted("%s holds no .json file", path));
    survey->is_single = is_only && count == 1;
    survey->is_file = !is_folder;
    survey->merge->is_over_threads |= survey->is_single;
    if (!is_folder)
        take_file(survey, path);
    for (int i = 0; is_folder && i < count; i++) {
        char *file = formatted("%s/%s", path, entries[i]->d_name);

        take_file(survey, file);
        free(file);
        free(entries[i]);
    }
    free(entries);
}

/* Such as "2, 5-7". */
static char *list_gaps(const struct survey *survey, long ranks)
{
    char *text = NULL;
    size_t size, gaps = 0;
    FILE *out = allocated(open_memstream(&text, &size));

    for (long rank = 0; rank < ranks && gaps <= MOST_GAPS; rank++) {
        const long first = rank;

        while (rank < ranks && isclr(survey->has_rank, rank))
            rank++;
        if (rank == first)
            continue;
        if (++gaps > MOST_GAPS)
            fputs(" and more", out);
        else if (fprintf(out, "%s%ld", gaps > 1 ? ", " : "", first) > 0 && rank > first + 1)
            fprintf(out, "-%ld", rank - 1);
    }
    fclose(out);
    return allocated(text);
}

static void tell_missing_ranks(const struct survey *survey)
{
    struct merge *merge = survey->merge;
    const long ranks = survey->ranks >= 0 ? survey->ranks : survey->highest_rank + 1;
    const long missing = ranks - (long)merge->ranked_files;
    /* Without a launcher, the high-level API numbers its file at random, below a million. */
    const bool is_random = survey->ranks < 0 && merge->origin.is_high_level &&
                           (merge->files == 1 || missing > 100 * (long)merge->files);

    merge->origin.ranks = survey->ranks >= 0 ? survey->ranks : merge->origin.ranks;
    if (is_random && merge->files > 1)
        merge_notice(merge, formatted("the files' numbers seem random, so no rank is missed; "
                                      "see --ranks"));
    if (merge->ranked_files == 0 && survey->ranks > (long)merge->files)
        merge_fault(merge, formatted("there are files for only %zu of %ld ranks", merge->files,
                                     survey->ranks));
    if (missing <= 0 || is_random || merge->ranked_files == 0 ||
        (merge->is_rank_enough && survey->is_file))
        return;
    char *gaps = list_gaps(survey, ranks);
    merge_fault(merge,
                formatted("%s %s %s missing, of %s%ld", missing > 1 ? "ranks" : "rank", gaps,
                          missing > 1 ? "are" : "is", survey->ranks < 0 ? "at least " : "", ranks));
    free(gaps);
}

static void tell_doubtful_events(const struct survey *survey)
{
    struct merge *merge = survey->merge;
    const bool may_share = survey->shares_hosts || (merge->host_count == 0 && merge->files > 1);

    for (size_t i = 0; i < merge->event_count; i++) {
        const struct merged_event *event = &merge->events[i];

        if (event->files > 0 && event->files < merge->files)
            merge_fault(merge, formatted("%s is counted in only %zu of %zu files", event->name,
                                         event->files, merge->files));
        if (may_share && merge->ranked_files > 1 && event->is_of_host)
            merge_notice(merge, formatted("%s counts other programs too, so %s", event->name,
                                          event->is_once_a_host
                                              ? "each host gives only its first rank's count"
                                              : "ranks on one host may count the same thing"));
    }
}

void merge_files(struct merge *merge, char *const *paths, size_t count, long ranks)
{
    struct survey survey = {merge, allocated(calloc(MOST_RANKS / NBBY, 1)), ranks,
                            .highest_rank = -1};

    for (size_t i = 0; i < count; i++)
        take_path(&survey, paths[i], count == 1);
    take_sums(&survey);
    if (merge->files > 0) {
        tell_missing_ranks(&survey);
        tell_doubtful_events(&survey);
    }
    if (merge->files > 1 && merge->ranked_files == 0)
        merge_notice(merge, formatted("the files name no ranks, so none can be missed; rates take "
                                      "them as having run side by side"));
    if (merge->origin.is_high_level)
        add_group_metrics(merge);
    sort_parts(merge);
    for (enum difference i = 0; i < DIFFERENCES; i++)
        free(survey.first[i]);
    tdestroy(survey.hosts, free);
    tdestroy(survey.rankless_files, free);
    free(survey.has_rank);
}
