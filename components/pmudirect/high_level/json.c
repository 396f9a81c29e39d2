/* The file, laid out as PAPI's. What PAPI's lacks stands under the key "pmudirect". */
#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>
#include <wchar.h>

#include "components/pmudirect/component.h"
#include "components/pmudirect/high_level/process.h"
#include "src/base/job.h"
#include "src/base/log.h"

#define MOST_REMARKS 20
/* Of the CPU time. MPI's and our own helper threads take far less. */
#define NOTABLE_SHARE 0.1

/* A byte that is no part of a UTF-8 character is taken as Latin-1. */
static void write_string(const char *text, FILE *out)
{
    putc_unlocked('"', out);
    for (size_t length; *text != '\0'; text += length) {
        wchar_t wide = (unsigned char)*text;

        length = wide < 0x80 ? 1 : mbrtowc(&wide, text, MB_LEN_MAX, &(mbstate_t){0});
        const bool is_valid = length <= 4 && wide <= (length == 1 ? 0x7f : 0x10ffff);
        length = is_valid ? length : 1;
        if (*text == '"' || *text == '\\')
            putc_unlocked('\\', out);
        if (!is_valid || wide < ' ')
            fprintf(out, "\\u%04x", (unsigned char)*text);
        else
            fwrite_unlocked(text, 1, length, out);
    }
    putc_unlocked('"', out);
}

/* On a new line, after a comma unless it is its object's first. */
static void write_key(bool is_first, int depth, const char *key, FILE *out)
{
    fprintf(out, "%s\n%*s", is_first ? "" : ",", 2 * depth, "");
    write_string(key, out);
    putc_unlocked(':', out);
}

static void write_text(bool is_first, int depth, const char *key, const char *text, FILE *out)
{
    write_key(is_first, depth, key, out);
    write_string(text, out);
}

static void write_number(bool is_first, int depth, const char *key, long long number, FILE *out)
{
    write_key(is_first, depth, key, out);
    fprintf(out, "\"%lld\"", number);
}

static void close_object(int depth, FILE *out)
{
    fprintf(out, "\n%*s}", 2 * depth, "");
}

static void open_entry(const struct pmud_hl_node *node, long id, long parent, bool *is_first,
                       FILE *out)
{
    fprintf(out, "%s\n        \"%ld\":{", *is_first ? "" : ",", id);
    write_text(true, 5, "name", node->name, out);
    write_number(false, 5, "parent_region_id", parent, out);
    *is_first = false;
}

static void write_record(const struct pmud_hl_log *log, const struct pmud_hl_record *record,
                         FILE *out)
{
    for (unsigned i = 0; i < pmud_hl_columns.count; i++) {
        long count = 0;

        if (record->first_reading == PMUD_HL_NONE) {
            write_number(false, 5, pmud_hl_columns.each[i].name, record->values[i], out);
            continue;
        }
        write_key(false, 5, pmud_hl_columns.each[i].name, out);
        putc_unlocked('{', out);
        write_number(true, 6, "region_value", record->values[i], out);
        for (long next = record->first_reading; next != PMUD_HL_NONE;) {
            const struct pmud_hl_reading *reading = pmud_hl_row(&log->readings, (size_t)next);

            fprintf(out, ",\n            \"read_%ld\":\"%lld\"", ++count, reading->values[i]);
            next = reading->next;
        }
        close_object(5, out);
    }
    close_object(4, out);
}

static void write_sums(const struct pmud_hl_node *node, FILE *out)
{
    write_number(false, 5, "calls", (long long)node->calls, out);
    for (unsigned i = 0; i < pmud_hl_columns.count; i++) {
        write_key(false, 5, pmud_hl_columns.each[i].name, out);
        putc_unlocked('{', out);
        write_number(true, 6, "region_value", node->sums[i].total, out);
        write_number(false, 6, "min", node->sums[i].min, out);
        write_number(false, 6, "max", node->sums[i].max, out);
        close_object(5, out);
    }
    close_object(4, out);
}

/* What lies in a call that is not whole gets the nearest whole one around it for its parent. */
static void write_regions(struct pmud_hl_log *log, FILE *out)
{
    long id = 0;
    bool is_first = true;

    for (; (size_t)id < log->records.count; id++) {
        struct pmud_hl_record *record = pmud_hl_row(&log->records, (size_t)id);
        const struct pmud_hl_record *parent =
            record->parent != PMUD_HL_NONE ? pmud_hl_row(&log->records, (size_t)record->parent)
                                           : NULL;

        if (parent != NULL && !parent->is_whole)
            record->parent = parent->parent;
        if (!record->is_whole)
            continue;
        record->node->id = id;
        open_entry(record->node, id, record->parent, &is_first, out);
        write_record(log, record, out);
    }
    for (struct pmud_hl_node *node = log->first; node != NULL; node = node->next) {
        const long parent = node->parent != NULL ? node->parent->id : PMUD_HL_NONE;

        if (node->calls > 0) {
            open_entry(node, node->id = id++, parent, &is_first, out);
            write_sums(node, out);
        } else if (node->id == PMUD_HL_NONE) {
            node->id = parent;
        }
    }
}

struct remarks {
    FILE *out;
    bool is_told; /* on stderr too */
    unsigned long count;
};

static PMUD_PRINTF(2, 3) void remark(struct remarks *remarks, const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (remarks->count++ > MOST_REMARKS)
        return;
    const char *shown = remarks->count > MOST_REMARKS ? "more of the kind" : text;
    fprintf(remarks->out, "%s\n      ", remarks->count > 1 ? "," : "");
    write_string(shown, remarks->out);
    if (remarks->is_told)
        pmud_warn("the high-level file lacks %s", shown);
}

static void list_flaws(const struct pmud_hl_thread *thread, size_t number, struct remarks *lacks)
{
    static const char *const causes[PMUD_HL_FLAWS] = {
        [PMUD_HL_UNCOUNTED] = "counting failed or stopped there",
        [PMUD_HL_UNSTARTED] = "counting could not start",
        [PMUD_HL_UNENDED] = "it did not end before the region around it, or the program",
        [PMUD_HL_UNBEGUN] = "it ended when it was not open"};

    for (const struct pmud_hl_node *node = thread->log.first; node != NULL; node = node->next)
        for (enum pmud_hl_flaw flaw = PMUD_HL_UNCOUNTED; flaw < PMUD_HL_FLAWS; flaw++)
            if (node->flawed[flaw] > 0)
                remark(lacks, "%llu call%s of region %.200s in thread %zu: %s", node->flawed[flaw],
                       node->flawed[flaw] == 1 ? "" : "s", node->name, number,
                       thread->causes[flaw] != NULL ? thread->causes[flaw] : causes[flaw]);
    if (thread->log.unplaced > 0)
        remark(lacks, "%llu calls in thread %zu: regions nest over %d deep, or memory ran out",
               thread->log.unplaced, number, PMUD_HL_DEEPEST);
}

static void write_remarks(const struct pmud_hl_process *process, FILE *out)
{
    struct remarks lacks = {out, .is_told = true}, notices = {.out = out};
    unsigned long long dropped_readings = 0;
    bool lacks_estimate = false;

    fputs(",\n    \"lacks\":[", out);
    for (size_t i = 0; i < process->thread_count; i++) {
        list_flaws(process->threads[i], i, &lacks);
        dropped_readings += process->threads[i]->log.dropped_readings;
        lacks_estimate |= process->threads[i]->lacks_estimate;
    }
    if (process->busy_threads > 0)
        remark(&lacks, "%zu threads that were inside PAPI at exit", process->busy_threads);
    if (process->unplaced > 0)
        remark(&lacks, "%zu calls, for which memory ran out", process->unplaced);
    if (lacks_estimate)
        remark(&lacks, "a multiplexed event's count in some regions, where it had no turn; later "
                       "ones have that count");
    fputs("],\n    \"notices\":[", out);
    if (pmud_hl_columns.are_multiplexed)
        remark(
            &notices,
            "the CPU's events were multiplexed; where they took turns, their counts are estimates");
    if (dropped_readings > 0)
        remark(&notices, "readings by PAPI_hl_read beyond PAPI_PMUDIRECT_HL_RECORDS were not kept");
    if (process->share_elsewhere > NOTABLE_SHARE)
        remark(&notices, "threads that entered no region did part of the work; a region counts "
                         "only the thread that enters it");
    putc_unlocked(']', out);
}

static void write_our_part(const struct pmud_hl_process *process, FILE *out)
{
    const struct pmud_job job = pmud_this_job();
    const char *metrics = getenv(PMUD_METRICS_VARIABLE);
    const long line_bytes = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);

    fputs(",\n  \"pmudirect\":{", out);
    write_text(true, 2, "version", PMUD_VERSION, out);
    write_text(false, 2, "host", job.host, out);
    if (job.rank >= 0 && !process->is_forked)
        write_number(false, 2, "rank", job.rank, out);
    if (job.ranks >= 0 && !process->is_forked)
        write_number(false, 2, "ranks", job.ranks, out);
    if (line_bytes > 0)
        write_number(false, 2, "line_bytes", line_bytes, out);
    if (metrics != NULL)
        write_text(false, 2, "metrics", metrics, out);
    write_remarks(process, out);
    close_object(1, out);
}

static void write_definitions(FILE *out)
{
    static const char *const types[] = {"delta", "instant", "region-average"};

    fputs(",\n  \"event_definitions\":{", out);
    for (unsigned i = PMUD_HL_CLOCKS; i < pmud_hl_columns.count; i++) {
        write_key(i == PMUD_HL_CLOCKS, 2, pmud_hl_columns.each[i].name, out);
        putc_unlocked('{', out);
        write_text(true, 3, "component", pmud_hl_columns.each[i].component_name, out);
        write_text(false, 3, "type", types[pmud_hl_columns.each[i].type], out);
        close_object(2, out);
    }
    close_object(1, out);
}

void pmud_hl_write_json(const struct pmud_hl_process *process, FILE *out)
{
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), programs = uselocale(utf8);

    fprintf(out, "{\n  \"papi_version\":\"%d.%d.%d.%d\"", PAPI_VERSION_MAJOR(PAPI_VERSION),
            PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION),
            PAPI_VERSION_INCREMENT(PAPI_VERSION));
    write_text(false, 1, "cpu_info", process->cpu, out);
    write_number(false, 1, "max_cpu_rate_mhz", process->max_mhz, out);
    write_number(false, 1, "min_cpu_rate_mhz", process->min_mhz, out);
    write_definitions(out);
    fputs(",\n  \"threads\":{", out);
    for (size_t i = 0; i < process->thread_count; i++) {
        fprintf(out, "%s\n    \"%zu\":{\n      \"regions\":{", i > 0 ? "," : "", i);
        write_regions(&process->threads[i]->log, out);
        close_object(3, out);
        close_object(2, out);
    }
    close_object(1, out);
    write_our_part(process, out);
    fputs("\n}\n", out);
    uselocale(programs);
    if (utf8 != NULL)
        freelocale(utf8);
}
