/* What all the models share: a lock, a way to fail, and the work that tests give them to count. */
#ifndef PMUD_CTESTS_MODELS_MODEL_H
#define PMUD_CTESTS_MODELS_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#define BIT(n) (UINT64_C(1) << (n))
#define LOW_BITS(n) (UINT64_MAX >> (64 - (n)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The library has a thread of its own. The lock is recursive. */
void lock_models(void);
void unlock_models(void);

/* Ends the case at once, from any thread, whatever locks the library holds. */
#define VIOLATION_STATUS 86
_Noreturn void violation(const char *format, ...) __attribute__((format(printf, 1, 2)));

enum level {
    USER = 1,
    KERNEL = 2,
};

/* A stretch of cycles in each of which one event happens equally often. */
struct work {
    uint64_t code; /* laid out as in an x86 selector: event, unit mask, AMD's high event bits */
    enum level level;
    uint64_t cycles;
    unsigned per_cycle;
};

#define CODE_BITS UINT64_C(0xf0000ffff)

/* What the work adds to a counter with this code, threshold, invert and edge bits. `was_met` is
 * that counter's edge detector. */
uint64_t selected_gain(uint64_t selector, const struct work *work, bool *was_met);

#endif
