/* Which files belong to a job, and which of its ranks are missing. */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "utils/pmudirect/results/merge.h"
#include "utils/pmudirect/results/reader.h"

#define MOST_GAPS 16

struct survey {
    struct result *sum;
    struct merge_options options;
    unsigned char *has_rank; /* a bit for each */
    long ranks, highest_rank;
    size_t ranked_files, listed_files;
    void *seen; /* the hosts, and the inodes of the files that name no rank */
    bool shares_hosts, is_file;
    const char **saved_sums; /* the output of earlier `report`s, while there is no other file */
    size_t saved_count;
};

static const char *lack_of_room(const struct result *sum, const struct result *file)
{
    size_t events = sum->event_count, parts = 0;

    FOR_EACH_EVENT(event, file)
        events += find_event(sum, event->name) == NULL;
    FOR_EACH(of_kind, file->parts, PART_KINDS)
        parts += of_kind->count;
    if (events > MOST_COLUMNS)
        return kept("with it there are over %d events", MOST_COLUMNS);
    if (sum->value_count > MOST_VALUES || events * parts > MOST_VALUES)
        return kept("with it there are over %d different counts", MOST_VALUES);
    return NULL;
}

/* Why the file does not belong, or NULL. */
static const char *misfit(const struct survey *survey, const struct result *file)
{
    const struct origin *first = &survey->sum->origin, *origin = &file->origin;

    if (survey->ranks >= 0 && origin->ranks >= 0 && origin->ranks != survey->ranks)
        return kept("its job has %ld ranks, not %ld", origin->ranks, survey->ranks);
    if (survey->ranks >= 0 && origin->rank >= survey->ranks)
        return kept("a job of %ld has no rank %ld", survey->ranks, origin->rank);
    if (survey->sum->files == 0)
        return NULL;
    if (origin->is_simulated != first->is_simulated)
        return kept("its counts are %s, and those of %s are %s",
                    origin->is_simulated ? "simulated" : "real", first->path,
                    origin->is_simulated ? "real" : "simulated");
    if (origin->is_high_level != first->is_high_level)
        return kept("it counts %s, and %s does not",
                    origin->is_high_level ? "only regions" : "a whole run", first->path);
    if (texts_differ(model_of(origin), model_of(first)))
        return kept("its simulated geometry is not that of %s", first->path);
    if (texts_differ(part_of(origin), part_of(first)))
        return kept("it counts %s, and %s counts %s", part_of(origin), first->path, part_of(first));
    if (lacks_waiting_of(file, survey->sum) || lacks_waiting_of(survey->sum, file))
        return kept("only one of it and %s counts waiting as work" PMUD_FIX "add --with-waiting",
                    first->path);
    if (origin->rank >= 0 && isset(survey->has_rank, origin->rank))
        return kept("rank %ld is in an earlier file too", origin->rank);
    return lack_of_room(survey->sum, file);
}

static bool is_new(struct survey *survey, const char *text)
{
    bool is_first;

    find_or_add(&survey->seen, text, strlen(text) + 1, compare_texts, &is_first);
    return is_first;
}

static void add_file(struct survey *survey, struct result *file)
{
    const struct origin *origin = &file->origin;
    struct result *sum = survey->sum;
    const bool has_rank = origin->rank >= 0;
    const bool has_new_host = origin->host != NULL && is_new(survey, kept("@%s", origin->host));
    struct stat about;

    if (has_rank) {
        setbit(survey->has_rank, origin->rank);
        survey->highest_rank = MAX(survey->highest_rank, origin->rank);
        survey->ranked_files++;
        survey->ranks = MAX(survey->ranks, origin->ranks);
    } else if (stat(origin->path, &about) == 0 &&
               !is_new(survey, kept("%jx %jx", (uintmax_t)about.st_dev, (uintmax_t)about.st_ino))) {
        add_notice(sum, "%s is given more than once, and summed each time", origin->path);
    }
    sum->hosts += has_new_host;
    survey->shares_hosts |= origin->host != NULL && !has_new_host;
    if (sum->files == 0) {
        sum->origin = *origin;
        file->origin.command = NULL;
    }
    merge_result(sum, file, survey->options, has_rank && origin->host != NULL && !has_new_host);
}

static void begin(struct survey *survey)
{
    *survey = (struct survey){result_new(),
                              survey->options,
                              allocated(calloc(MOST_RANKS / NBBY, 1)),
                              survey->options.ranks,
                              .highest_rank = -1,
                              .listed_files = survey->listed_files,
                              .is_file = survey->is_file};
    survey->sum->faults.are_told = survey->options.tells_faults;
    survey->sum->faults.tells_unshown = true;
}

static void end(struct survey *survey)
{
    tdestroy(survey->seen, free);
    free(survey->has_rank);
    free(survey->saved_sums);
}

static void leave_out_sum(struct survey *survey, const char *path)
{
    add_fault(survey->sum,
              "left out %s: it is the output of 'report', and may hold the other files already",
              path);
}

/* The first file of a single run shows that the saved sums before it did not belong. */
static void drop_saved_sums(struct survey *survey)
{
    struct survey former = *survey;

    begin(survey);
    survey->sum->faults = former.sum->faults;
    former.sum->faults = (struct remarks){0};
    FOR_EACH(path, former.saved_sums, former.saved_count)
        leave_out_sum(survey, *path);
    result_free(former.sum);
    end(&former);
}

static void take_file(struct survey *survey, const char *path)
{
    struct reader reader = {.result = result_new()};
    const char *fault = read_result(&reader, path);

    /* Without a launcher, PAPI numbers its file at random, below a million. */
    if (reader.has_only_name && survey->options.ranks < 0 &&
        reader.result->origin.rank > 100 * (long)survey->listed_files)
        reader.result->origin.rank = -1;
    if (fault == NULL && survey->options.with_waiting)
        absorb_waiting(reader.result);
    if (fault == NULL && !reader.is_saved_sum && survey->saved_count > 0)
        drop_saved_sums(survey);
    if (fault != NULL) {
        add_fault(survey->sum, "left out %s", fault);
    } else if (reader.is_saved_sum && survey->sum->files > survey->saved_count) {
        leave_out_sum(survey, path);
    } else if ((fault = misfit(survey, reader.result)) != NULL) {
        add_fault(survey->sum, "left out %s: %s", path, fault);
    } else {
        add_file(survey, reader.result);
        if (reader.is_saved_sum)
            *PUSH(survey->saved_sums, survey->saved_count) = path;
    }
    result_free(reader.result);
}

static void take_path(struct survey *survey, const char *path, size_t path_count)
{
    size_t count;
    const char **files = list_json_files(path, &count);

    if (files == NULL)
        add_fault(survey->sum, "left out %s: %m", path);
    else if (count == 0)
        add_fault(survey->sum, "%s holds no .json file", path);
    survey->is_file = files != NULL && count == 1 && strcmp(files[0], path) == 0;
    survey->options.is_one_file = path_count == 1 && count == 1;
    survey->options.is_over_threads |= survey->options.is_one_file;
    survey->listed_files = MAX(path_count, count);
    FOR_EACH(file, files, count)
        take_file(survey, *file);
    free(files);
}

/* Such as "2, 5-7". */
static const char *list_gaps(const struct survey *survey, long ranks)
{
    const char *text = NULL;
    size_t gaps = 0;

    for (long rank = 0; rank < ranks; rank++) {
        const long first = rank;

        while (rank < ranks && isclr(survey->has_rank, rank))
            rank++;
        if (rank > first && ++gaps > MOST_GAPS)
            return kept("%s and more", text);
        if (rank > first)
            text = joined(text, ", ",
                          rank > first + 1 ? kept("%ld-%ld", first, rank - 1) : kept("%ld", first));
    }
    return text;
}

static void tell_missing_ranks(const struct survey *survey)
{
    struct result *sum = survey->sum;
    const long ranks = survey->ranks >= 0 ? survey->ranks : survey->highest_rank + 1;
    const long missing = ranks - (long)survey->ranked_files;
    /* One of PAPI's files says nothing of the others. */
    const bool is_alone = survey->ranks < 0 && sum->origin.is_high_level && sum->files == 1;

    sum->origin.ranks = survey->ranks >= 0 ? survey->ranks : sum->origin.ranks;
    if (survey->ranked_files == 0 && survey->ranks > (long)sum->files)
        add_fault(sum, "there are files for only %zu of %ld ranks", sum->files, survey->ranks);
    if (missing > 0 && !is_alone && survey->ranked_files > 0 &&
        !(survey->options.is_rank_enough && survey->is_file))
        add_fault(sum, "%s %s %s missing, of %s%ld", missing > 1 ? "ranks" : "rank",
                  list_gaps(survey, ranks), missing > 1 ? "are" : "is",
                  survey->ranks < 0 ? "at least " : "", ranks);
    if (sum->files > 1 && survey->ranked_files == 0)
        add_notice(sum, "the files name no ranks, so none can be missed; rates take them as having "
                        "run side by side");
}

static void tell_doubtful_events(const struct survey *survey)
{
    struct result *sum = survey->sum;
    const bool may_share = survey->shares_hosts || (sum->hosts == 0 && sum->files > 1);

    FOR_EACH_EVENT(event, sum) {
        if (event->files > 0 && event->files < sum->files)
            add_fault(sum, "%s is counted in only %zu of %zu files", event->name, event->files,
                      sum->files);
        if (may_share && survey->ranked_files > 1 && event->is_of_host)
            add_notice(sum, "%s counts other programs too, so %s", event->name,
                       event->is_once_a_host ? "each host gives only its first rank's count"
                                             : "ranks on one host may count the same thing");
    }
}

struct result *merge_files(char *const *paths, size_t count, struct merge_options options)
{
    struct survey survey = {.options = options};

    begin(&survey);
    FOR_EACH(path, paths, count)
        take_path(&survey, *path, count);
    struct result *sum = survey.sum;
    if (sum->files > 0) {
        tell_missing_ranks(&survey);
        tell_doubtful_events(&survey);
    }
    if (sum->member_kind == NULL)
        sum->member_kind = survey.ranked_files == sum->files ? "ranks" : "files";
    if (sum->origin.is_high_level)
        add_group_metrics(sum, options.line_bytes);
    if (options.order != NULL && sum->files > 0)
        choose_order(sum, options.order);
    sort_parts(sum);
    end(&survey);
    return sum;
}
