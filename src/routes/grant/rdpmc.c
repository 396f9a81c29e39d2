#include "src/routes/grant/rdpmc.h"

#include <sys/mman.h>
#include <unistd.h>

#include "src/routes/perf/open.h"

void *pmud_rdpmc_allow(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_HARDWARE,
                                   .config = PERF_COUNT_HW_CPU_CYCLES,
                                   .disabled = 1,
                                   .exclude_kernel = 1};
    const int descriptor = pmud_perf_open_attr(&attr, 0, PMUD_ANY_CPU, -1);

    if (descriptor < 0)
        return NULL;
    void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, descriptor, 0);

    /* The mapping keeps the event alive. */
    close(descriptor);
    if (page == MAP_FAILED)
        return NULL;
    if (!((const struct perf_event_mmap_page *)page)->cap_user_rdpmc)
        pmud_rdpmc_disallow(&page);
    return page;
}

void pmud_rdpmc_disallow(void **page)
{
    if (*page != NULL)
        munmap(*page, (size_t)getpagesize());
    *page = NULL;
}
