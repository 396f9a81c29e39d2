/* Writes the file that src/catalog/store.c reads. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/common/destination.h"
#include "utils/pmudirect/import/import.h"

struct part {
    FILE *out;
    char *text;
    size_t size;
};

struct contents {
    struct part index, tables;
};

static size_t add_text(struct contents *contents, const char *text, size_t size)
{
    const size_t offset = (size_t)ftell(contents->tables.out);

    if (fwrite(text, 1, size, contents->tables.out) != size)
        allocated(NULL);
    return offset;
}

static void add_entry(struct contents *contents, const struct pmud_store_entry *entry,
                      size_t offset)
{
    fprintf(contents->index.out, "%s\t%s\t%s\t%x\t%x\t%x\t%x\t%zx\t%zx\n", entry->name, entry->pmu,
            entry->vendor, entry->family, entry->first_model, entry->last_model, entry->steppings,
            offset, entry->size);
}

static void add_new(struct contents *contents, const struct import_table *table)
{
    const size_t offset = add_text(contents, table->text, table->size);

    for (size_t i = 0; i < table->range_count; i++) {
        const struct cpu_range *range = &table->ranges[i];
        const struct pmud_store_entry entry = {.name = table->name,
                                               .pmu = table->pmu,
                                               .vendor = range->vendor,
                                               .family = range->family,
                                               .first_model = range->first_model,
                                               .last_model = range->last_model,
                                               .steppings = range->steppings,
                                               .size = table->size};

        add_entry(contents, &entry, offset);
    }
}

static bool is_replaced(const struct pmud_store_entry *entry, const struct import_table *tables)
{
    for (; tables != NULL; tables = tables->next)
        if (strcmp(tables->name, entry->name) == 0 && strcmp(tables->pmu, entry->pmu) == 0)
            return true;
    return false;
}

/* They follow the new ones, which so win where both are for one CPU. */
static void add_old(struct contents *contents, const char *folder,
                    const struct import_table *tables)
{
    const struct pmud_store_entry *copied = NULL;
    struct pmud_store store;
    enum pmud_status status = pmud_store_open(&store, folder);
    size_t offset = 0;

    for (size_t i = 0; i < store.count && status == PMUD_OK; i++) {
        const struct pmud_store_entry *entry = &store.entries[i];
        char *text = NULL;

        if (is_replaced(entry, tables))
            continue;
        /* The entries of one table stand together. */
        if (copied == NULL || copied->offset != entry->offset || copied->size != entry->size)
            status = pmud_store_read_text(&store, entry, &text);
        if (status == PMUD_OK && text != NULL)
            offset = add_text(contents, text, entry->size);
        free(text);
        copied = entry;
        add_entry(contents, entry, offset);
    }
    if (status != PMUD_OK && status != PMUD_ABSENT_EVENT)
        quit(EXIT_FAILURE, "%s/" PMUD_STORE_FILE ": %s", folder, pmud_last_refusal()->text);
    pmud_store_close(&store);
}

/* As mkdir -p. Opening the folder finds out whether it worked. */
static int open_folder(const char *path)
{
    char *partial = formatted("%s/", path);
    int error = 0;

    for (char *slash = partial; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST && error == 0)
            error = errno;
    }
    free(partial);
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        quit(EXIT_FAILURE, "%s: %s" PMUD_FIX "give -o a folder that you may write", path,
             strerror(errno == ENOENT && error != 0 ? error : errno));
    return folder;
}

static void print_store(const void *what, FILE *out)
{
    const struct contents *contents = what;

    fprintf(out, PMUD_STORE_MAGIC "\t%x\t%zx\n", PMUD_STORE_VERSION, contents->index.size);
    fwrite(contents->index.text, 1, contents->index.size, out);
    fwrite(contents->tables.text, 1, contents->tables.size, out);
}

void write_store(const char *path, const struct import_table *tables)
{
    struct contents contents = {0};
    const int folder = open_folder(path);

    /* Two imports at once must not drop each other's tables. NFS may refuse the lock. */
    flock(folder, LOCK_EX);
    contents.index.out = allocated(open_memstream(&contents.index.text, &contents.index.size));
    contents.tables.out = allocated(open_memstream(&contents.tables.text, &contents.tables.size));
    for (const struct import_table *table = tables; table != NULL; table = table->next)
        add_new(&contents, table);
    add_old(&contents, path, tables);
    if (fclose(contents.index.out) != 0 || fclose(contents.tables.out) != 0)
        allocated(NULL);
    if (contents.index.size > PMUD_STORE_LARGEST_INDEX)
        quit(EXIT_FAILURE, "%s/" PMUD_STORE_FILE ": it would list too many CPUs", path);
    if (!replace_file(kept("%s/" PMUD_STORE_FILE, path), print_store, &contents))
        quit(EXIT_FAILURE, "%s/" PMUD_STORE_FILE ": %m", path);
    free(contents.index.text);
    free(contents.tables.text);
    close(folder);
}
