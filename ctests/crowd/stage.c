#include "ctests/crowd/stage.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

struct stage *map_stage(int descriptor)
{
    void *memory =
        mmap(NULL, sizeof(struct stage), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

void sleep_ms(int milliseconds)
{
    const struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000L};

    if (milliseconds > 0)
        nanosleep(&time, NULL);
}

void add_tally(struct tally *sum, const struct tally *part)
{
    sum->right += part->right;
    sum->wrong += part->wrong;
    sum->refused += part->refused;
    sum->lost += part->lost;
    sum->early += part->early;
}

void note_wrong(struct tally *tally, const char *format, ...)
{
    va_list arguments;

    if (tally->wrong++ > 0)
        return;
    va_start(arguments, format);
    vsnprintf(tally->first_wrong, sizeof tally->first_wrong, format, arguments);
    va_end(arguments);
}
