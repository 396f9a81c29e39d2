/* Measurements through PAPI that the tests of every chip make. */
#ifndef PMUD_CTESTS_MODELS_CHECKS_H
#define PMUD_CTESTS_MODELS_CHECKS_H

#include "ctests/models/machine.h"
#include "ctests/support.h"

#define ROUTE_DIRECT "route direct on CPU 1"
#define ROUTE_PERF "route perf"

/* An event by its name, and what it should come to in the hardware's codes. */
struct meaning {
    const char *name;
    uint64_t code;
    char operation; /* '+', '-' or none */
    uint64_t other_code;
};

/* The tail is spelt out, for compilers that warn of missing initialisers. */
#define IS(name, code)                                                                             \
    {                                                                                              \
        name, code, 0, 0                                                                           \
    }
#define SUM(name, code, other_code)                                                                \
    {                                                                                              \
        name, code, '+', other_code                                                                \
    }
#define DIFFERENCE(name, code, other_code)                                                         \
    {                                                                                              \
        name, code, '-', other_code                                                                \
    }

void boot_and_init(const struct chip *chip, enum access access);
/* As init_papi_for_cpu, on the fake kernel. */
void init_for_cpu(void);
/* With both routes, and that. */
void boot_and_init_for_cpu(const struct chip *chip, enum access access);
/* Shuts PAPI down. The registers must be restored, and the devices closed. */
void shut_down(void);

/* Counts these in one set, on that route, while each code happens in both modes. The counters
 * are found about to wrap, and the totals pass 32 bits. */
#define CHECK_SET(route, ...)                                                                      \
    check_set(route, (const struct meaning[]){__VA_ARGS__},                                        \
              COUNT_OF(((const struct meaning[]){__VA_ARGS__})))
void check_set(const char *route, const struct meaning *meanings, unsigned count);
/* Each in a set of its own, on the route that this access leads to. */
void check_each(enum access access, const struct meaning *meanings, unsigned count);
const char *route_of(enum access access);
/* That the registers were reached in this way, and in no costlier one. */
void check_access_used(enum access access);

/* The last of the events does not fit beside the others, which then still start and stop. */
#define CHECK_CONFLICT(...) check_conflict((const char *[]){__VA_ARGS__, NULL})
void check_conflict(const char *const *names);
/* Not offered, and the reason is in its note. */
void check_preset_absent(int preset, const char *reason);
void check_reports_both_domains(void);

/* Cases named `name`_through_msr_safe and so on, which call `check(chip, access)`. */
#define TEST_THROUGH(name, way, check, chip, access)                                               \
    TEST(name##_through_##way)                                                                     \
    {                                                                                              \
        check(chip, access);                                                                       \
    }
#define TEST_THROUGH_MSRS(name, check, chip)                                                       \
    TEST_THROUGH(name, msr_safe, check, chip, MSR_SAFE)                                            \
    TEST_THROUGH(name, msr_batch, check, chip, MSR_BATCH)                                          \
    TEST_THROUGH(name, plain_msr, check, chip, PLAIN_MSR)
#define TEST_THROUGH_EVERY_ACCESS(name, check, chip)                                               \
    TEST_THROUGH_MSRS(name, check, chip)                                                           \
    TEST_THROUGH(name, rdpmc, check, chip, RDPMC)                                                  \
    TEST_THROUGH(name, perf_read, check, chip, PERF_READ)                                          \
    TEST_THROUGH(name, perf_rdpmc, check, chip, PERF_RDPMC)

#endif
