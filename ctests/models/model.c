#include "ctests/models/model.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "ctests/models/root.h"

#define EDGE BIT(18)
#define INVERT BIT(23)
#define THRESHOLD_SHIFT 24

// NOLINTNEXTLINE(misc-non-copyable-objects,cert-fio38-c): an initialiser, not a copy
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void lock_models(void)
{
    pthread_mutex_lock(&lock);
}

void unlock_models(void)
{
    pthread_mutex_unlock(&lock);
}

void violation(const char *format, ...)
{
    char text[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDOUT_FILENO, "# the model objects: %s\n", text);
    root_remove();
    _exit(VIOLATION_STATUS);
}

uint64_t selected_gain(uint64_t selector, const struct work *work, bool *was_met)
{
    const unsigned threshold = selector >> THRESHOLD_SHIFT & 0xff;

    if ((selector & CODE_BITS) != work->code || work->cycles == 0)
        return 0;
    /* Without a threshold the invert bit is ignored. */
    const bool is_met = threshold == 0
                            ? work->per_cycle > 0
                            : (work->per_cycle >= threshold) != ((selector & INVERT) != 0);
    const bool rises = is_met && !*was_met;

    *was_met = is_met;
    if (selector & EDGE)
        return rises;
    return work->cycles * (threshold == 0 ? work->per_cycle : is_met);
}
