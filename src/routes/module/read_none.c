#include "src/routes/module/view.h"

// NOLINTNEXTLINE(readability-non-const-parameter): a pmud_read_fn
int pmud_module_read(const void *source, const uint64_t *baseline, uint64_t *out,
                     void *thread_pointer)
{
    (void)source;
    (void)baseline;
    (void)out;
    (void)thread_pointer;
    return PMUD_NO_ACCESS;
}
