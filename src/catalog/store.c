#include "src/catalog/store.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/files.h"
#include "src/catalog/tables.h"

#define START_AGAIN PMUD_FIX "remove it, and run pmudirect import again"
#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define LONGEST_HEADER 64

/* The fields of a line, which end with a tab or, for the last, a newline. */
struct fields {
    char *rest;
    bool are_sound;
};

static enum pmud_status refuse_damage(const char *part)
{
    return pmud_refuse(PMUD_BAD_SETTING, "its %s is damaged" START_AGAIN, part);
}

static const char *take_text(struct fields *fields, char end)
{
    char *const start = fields->rest, *at = start;

    while ((unsigned char)*at >= ' ' && *at != '\x7f')
        at++;
    fields->are_sound &= *at == end;
    if (!fields->are_sound)
        return "";
    *at = '\0';
    fields->rest = at + 1;
    return start;
}

static uint64_t take_number(struct fields *fields, uint64_t most, char end)
{
    const char *digits = take_text(fields, end);
    const size_t length = strspn(digits, "0123456789abcdef");

    fields->are_sound &= length > 0 && length <= 16 && digits[length] == '\0';
    const uint64_t number = fields->are_sound ? strtoull(digits, NULL, 16) : 0;
    fields->are_sound &= number <= most;
    return number;
}

bool pmud_store_takes_name(const char *name)
{
    size_t length = 0;

    /* Words, with one dot or colon between each two. */
    for (size_t word; (word = strspn(name + length, LETTERS_AND_DIGITS "_-=")) > 0; length++) {
        length += word;
        if (name[length] != '.' && name[length] != ':')
            return name[length] == '\0' && length <= PMUD_STORE_LONGEST_NAME;
    }
    return false;
}

static const char *take_name(struct fields *fields)
{
    const char *name = take_text(fields, '\t');

    fields->are_sound &= pmud_store_takes_name(name);
    return name;
}

static enum pmud_status read_bytes(int file, uint64_t offset, size_t size, char **text)
{
    *text = malloc(size + 1);
    if (*text == NULL)
        return pmud_refuse(PMUD_NO_MEMORY, "reading it: out of memory");
    for (size_t done = 0; done < size;) {
        const ssize_t part = pread(file, *text + done, size - done, (off_t)(offset + done));

        if (part < 0)
            return pmud_refuse_errno("reading it");
        if (part == 0)
            return pmud_refuse(PMUD_BAD_SETTING, "it is cut short" START_AGAIN);
        done += (size_t)part;
    }
    (*text)[size] = '\0';
    return PMUD_OK;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;

    for (; (text = strchr(text, '\n')) != NULL; text++)
        count++;
    return count;
}

static enum pmud_status parse_header(char *text, uint64_t *index_at, size_t *index_size)
{
    struct fields fields = {text, true};

    if (strcmp(take_text(&fields, '\t'), PMUD_STORE_MAGIC) != 0)
        return pmud_refuse(PMUD_BAD_SETTING, "pmudirect import did not write it" START_AGAIN);
    const uint64_t version = take_number(&fields, UINT64_MAX, '\t');
    if (fields.are_sound && version != PMUD_STORE_VERSION)
        return pmud_refuse(PMUD_BAD_SETTING,
                           "it has version %" PRIu64
                           " of the layout, and this release reads version %d" START_AGAIN,
                           version, PMUD_STORE_VERSION);
    *index_size = (size_t)take_number(&fields, PMUD_STORE_LARGEST_INDEX, '\n');
    *index_at = (uint64_t)(fields.rest - text);
    return fields.are_sound ? PMUD_OK : refuse_damage("first line");
}

static void take_entry(struct fields *fields, uint64_t room, struct pmud_store_entry *entry)
{
    entry->name = take_name(fields);
    entry->pmu = take_name(fields);
    entry->vendor = take_name(fields);
    entry->family = (unsigned)take_number(fields, UINT16_MAX, '\t');
    entry->first_model = (unsigned)take_number(fields, UINT16_MAX, '\t');
    entry->last_model = (unsigned)take_number(fields, UINT16_MAX, '\t');
    entry->steppings = (unsigned)take_number(fields, UINT16_MAX, '\t');
    entry->offset = take_number(fields, room, '\t');
    entry->size = (size_t)take_number(fields, PMUD_STORE_LARGEST_TABLE, '\n');
    fields->are_sound &= entry->first_model <= entry->last_model && entry->steppings != 0 &&
                         entry->size <= room - entry->offset;
}

static enum pmud_status read_index(struct pmud_store *store, uint64_t file_size)
{
    char *header;
    uint64_t index_at = 0;
    size_t size = 0;
    enum pmud_status status = read_bytes(
        store->file, 0, file_size < LONGEST_HEADER ? (size_t)file_size : LONGEST_HEADER, &header);

    if (status == PMUD_OK)
        status = parse_header(header, &index_at, &size);
    free(header);
    if (status == PMUD_OK)
        status = read_bytes(store->file, index_at, size, &store->index);
    if (status != PMUD_OK)
        return status;

    struct fields fields = {store->index, true};
    const size_t count = count_lines(store->index);
    store->tables_at = index_at + size;
    store->entries = calloc(count + 1, sizeof *store->entries);
    if (store->entries == NULL)
        return pmud_refuse(PMUD_NO_MEMORY, "reading it: out of memory");
    for (size_t i = 0; i < count && fields.are_sound; i++)
        take_entry(&fields, file_size - store->tables_at, &store->entries[i]);
    if (!fields.are_sound || fields.rest != store->index + size)
        return pmud_refuse(PMUD_BAD_SETTING,
                           "its index is damaged, or it is cut short" START_AGAIN);
    store->count = count;
    return PMUD_OK;
}

enum pmud_status pmud_store_open(struct pmud_store *store, const char *folder)
{
    char path[PATH_MAX];
    struct stat about;

    *store = (struct pmud_store){.file = -1};
    if (snprintf(path, sizeof path, "%s/" PMUD_STORE_FILE, folder) >= (int)sizeof path)
        return pmud_refuse(PMUD_BAD_SETTING, "its path is too long");
    /* Opening a pipe would wait for a writer. */
    store->file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (store->file < 0 && errno == ENOENT)
        return pmud_refuse(PMUD_ABSENT_EVENT, "there is no such file" PMUD_FIX
                                              "name a folder that pmudirect import has written");
    if (store->file < 0 || fstat(store->file, &about) != 0)
        return pmud_refuse_errno("opening it");
    if (!S_ISREG(about.st_mode))
        return pmud_refuse(PMUD_BAD_SETTING, "it is no regular file" START_AGAIN);
    return read_index(store, (uint64_t)about.st_size);
}

void pmud_store_close(struct pmud_store *store)
{
    pmud_close(&store->file);
    free(store->index);
    free(store->entries);
    *store = (struct pmud_store){.file = -1};
}

enum pmud_status pmud_store_read_text(const struct pmud_store *store,
                                      const struct pmud_store_entry *entry, char **text)
{
    return read_bytes(store->file, store->tables_at + entry->offset, entry->size, text);
}

static void take_row(struct fields *fields, struct pmud_event_row *row)
{
    row->is_imported = true;
    row->name = take_name(fields);
    row->code = (uint16_t)take_number(fields, UINT16_MAX, '\t');
    row->umask = (uint16_t)take_number(fields, UINT16_MAX, '\t');
    row->cmask = (uint8_t)take_number(fields, UINT8_MAX, '\t');

    const uint64_t flags = take_number(fields, PMUD_STORE_FLAGS, '\t');
    row->edge = (flags & PMUD_STORE_EDGE) != 0;
    row->invert = (flags & PMUD_STORE_INVERT) != 0;
    row->any_thread = (flags & PMUD_STORE_ANY_THREAD) != 0;
    row->equal = (flags & PMUD_STORE_EQUAL) != 0;
    row->msr = (uint16_t)take_number(fields, UINT16_MAX, '\t');
    row->msr_value = take_number(fields, row->msr != 0 ? UINT64_MAX : 0, '\t');
    row->counters = take_number(fields, UINT64_MAX, '\t');

    const char *refusal = take_text(fields, '\t');
    row->not_countable = *refusal != '\0' ? refusal : NULL;
    row->description = take_text(fields, '\n');
}

enum pmud_status pmud_store_read_table(const struct pmud_store *store,
                                       const struct pmud_store_entry *entry,
                                       struct pmud_store_table *table)
{
    *table = (struct pmud_store_table){0};
    const enum pmud_status status = pmud_store_read_text(store, entry, &table->text);
    if (status != PMUD_OK)
        return status;

    struct fields fields = {table->text, true};
    const size_t count = count_lines(table->text), shortest_row = 18;
    if (count > entry->size / shortest_row)
        return refuse_damage("table for this CPU");
    table->rows = calloc(count + 1, sizeof *table->rows);
    if (table->rows == NULL)
        return pmud_refuse(PMUD_NO_MEMORY, "reading it: out of memory");
    for (size_t i = 0; i < count && fields.are_sound; i++)
        take_row(&fields, &table->rows[i]);
    if (!fields.are_sound || fields.rest != table->text + entry->size)
        return refuse_damage("table for this CPU");
    table->by_name = pmud_index_rows(table->rows, count);
    if (table->by_name == NULL)
        return pmud_refuse(PMUD_NO_MEMORY, "reading it: out of memory");
    table->count = count;
    return PMUD_OK;
}

void pmud_store_free_table(struct pmud_store_table *table)
{
    free(table->text);
    free(table->rows);
    free(table->by_name);
    *table = (struct pmud_store_table){0};
}
