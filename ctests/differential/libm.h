/* What libm.c shares with the calls that libm_calls.py writes. */
#ifndef PMUD_CTESTS_DIFFERENTIAL_LIBM_H
#define PMUD_CTESTS_DIFFERENTIAL_LIBM_H

#include <stdbool.h>
#include <stddef.h>

struct function {
    const char *name;
    void (*call)(void);
    bool is_extended;
};

extern const struct function functions[];

double next_real(void);
int next_integer(void);
void note(const void *result, size_t size);

#define NOTE(result) note(&(result), sizeof(result))

#endif
