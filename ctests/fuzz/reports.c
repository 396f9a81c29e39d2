/* A libFuzzer target: the input is the files that pmudirect report merges, parted by form feeds. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "utils/pmudirect/command.h"
#include "utils/pmudirect/results/files.h"
#include "utils/pmudirect/results/report_forms.h"

#define MOST_FILES 3
/* The samples have it in every text. */
#define USERS_TAG "<i>"

static void as_page(const struct merge *merge, FILE *out)
{
    merge_as_page(merge, (struct roofs){.gflops = 100, .gbytes = 10}, out);
}

static bool is_json(const char *text)
{
    json_object *json = json_tokener_parse(text);

    return json != NULL && json_object_put(json);
}

static void check_form(const struct merge *merge, merge_form *form)
{
    char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));

    form(merge, out);
    fclose(out);
    if (strlen(text) != size || strpbrk(text, "\x1b\r") != NULL ||
        (form == as_page && strstr(text, USERS_TAG) != NULL) ||
        (form == merge_as_json && !is_json(text)))
        abort();
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static merge_form *const forms[] = {merge_as_text, merge_as_csv, merge_as_json, as_page};
    static struct merge merge;
    int descriptors[MOST_FILES];
    char *paths[MOST_FILES];
    size_t count = 0;

    for (size_t at = 0; at < size && count < MOST_FILES; count++) {
        const uint8_t *end = memchr(data + at, '\f', size - at);
        const size_t length = end != NULL ? (size_t)(end - data) - at : size - at;

        descriptors[count] = memfd_create("report", 0);
        if (write(descriptors[count], data + at, length) != (ssize_t)length)
            abort();
        paths[count] = formatted("/proc/self/fd/%d", descriptors[count]);
        at += length + 1;
    }
    merge = (struct merge){.keeps_bars = true, .is_over_threads = size % 2 == 0};
    merge_files(&merge, paths, count, -1);
    if (merge.files < count && merge.faults.count == 0)
        abort();
    for (size_t i = 0; i < LENGTH(forms) && merge.files > 0; i++)
        check_form(&merge, forms[i]);
    merge_free(&merge);
    while (count-- > 0) {
        close(descriptors[count]);
        free(paths[count]);
    }
    return 0;
}
