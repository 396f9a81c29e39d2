/* A whole fake machine under the real library. A case boots one, and then initialises PAPI. */
#ifndef PMUD_CTESTS_MODELS_MACHINE_H
#define PMUD_CTESTS_MODELS_MACHINE_H

#include "ctests/models/chip.h"
#include "ctests/models/msr_devices.h"
#include "ctests/models/perf.h"

#if defined __x86_64__ || defined __i386__
#define BUILT_FOR_X86 true
#else
#define BUILT_FOR_X86 false
#endif

struct machine {
    struct chip chip;    /* no vendor: the CPU is no x86 */
    const char *cpuinfo; /* for such a CPU */
    int sve_bytes;       /* the thread's vector length, or 0 */
    struct msr_setup msr;
    struct perf_setup perf;
    const char *route; /* PAPI_PMUDIRECT_ROUTE */
    bool keeps_sets_warm;
    /* libpfm4 runs CPUID itself, so it is shown this table alone, or else only its "perf" ones. */
    const char *libpfm_pmu;
};

/* What the administrator has granted. */
enum access {
    MSR_SAFE,
    MSR_BATCH,
    RDPMC, /* with both of those; only this and PERF_RDPMC leave rdpmc on */
    PLAIN_MSR,
    PERF_READ,
    PERF_RDPMC,
};

/* Linux on that chip, with its perf driver if it has one. A thread's set takes that access. */
struct machine machine_with(const struct chip *chip, enum access access);
/* The same under `auto`, where only a set that perf may not count takes that access. */
struct machine machine_with_both_routes(const struct chip *chip, enum access access);

/* Captures stderr, verbosely. When the case ends, the registers must be as they were found. */
void boot(const struct machine *machine);
const struct machine *booted(void);

/* Work takes a nanosecond a cycle, during which the library's thread wakes when it is due. */
void run_cycles(uint64_t code, enum level level, uint64_t cycles, unsigned per_cycle);
void run(uint64_t code, enum level level, uint64_t count);
void idle(uint64_t ns);

/* After `spared` more rdpmc instructions, `meanwhile` runs just before each of the next `times`. */
void preempt_rdpmc(unsigned spared, unsigned times, void (*meanwhile)(void));

#endif
