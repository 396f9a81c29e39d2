/* A libFuzzer target: the input is the files that pmudirect report merges, parted by form feeds. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "utils/pmudirect/results/forms.h"
#include "utils/pmudirect/results/merge.h"

#define MOST_FILES 3
/* The samples have it in every text. */
#define USERS_TAG "<i>"

static void as_page(const struct result *result, bool has_begun, FILE *out)
{
    (void)has_begun;
    write_page(result, (struct roofs){.gflops = 100, .gbytes = 10}, out);
}

static const struct form page_form = {.write = as_page};

static bool is_json(const char *text)
{
    json_object *json = json_tokener_parse(text);

    return json != NULL && json_object_put(json);
}

static void check_form(const struct result *result, const struct form *form)
{
    char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));

    form->write(result, false, out);
    fclose(out);
    if (strlen(text) != size || strpbrk(text, "\x1b\r") != NULL ||
        (form == &page_form && strstr(text, USERS_TAG) != NULL) ||
        (form == &json_form && !is_json(text)))
        abort();
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct form *const forms[] = {&text_form, &csv_form, &json_form, &page_form};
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
    struct result *result = merge_files(
        paths, count,
        (struct merge_options){.keeps_bars = true, .is_over_threads = size % 2 == 0, .ranks = -1});
    if (result->files < count && result->faults.count == 0)
        abort();
    for (size_t i = 0; i < LENGTH(forms) && result->files > 0; i++)
        check_form(result, forms[i]);
    result_free(result);
    while (count-- > 0) {
        close(descriptors[count]);
        free(paths[count]);
    }
    return 0;
}
