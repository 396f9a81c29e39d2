/* Fortran's rate calls that take an event. fortran.h says why. */
#include "components/pmudirect/papi_fixes/overrides.h"

static void epc(const int *event, float *real_time, float *process_time, long long *reference,
                long long *core, long long *count, float *per_cycle, int *status)
{
    *status = PAPI_epc(*event, real_time, process_time, reference, core, count, per_cycle);
}

static void flips_rate(const int *event, float *real_time, float *process_time, long long *count,
                       float *rate, int *status)
{
    *status = PAPI_flips_rate(*event, real_time, process_time, count, rate);
}

static void flops_rate(const int *event, float *real_time, float *process_time, long long *count,
                       float *rate, int *status)
{
    *status = PAPI_flops_rate(*event, real_time, process_time, count, rate);
}

/* The four ways in which Fortran compilers spell a name. */
#define SPELL(function, name)                                                                      \
    PMUD_EXPORTED __typeof__(function)(name) __attribute__((alias(#function)))
#define EXPORT(function, capitals)                                                                 \
    SPELL(function, papif_##function);                                                             \
    SPELL(function, papif_##function##_);                                                          \
    SPELL(function, papif_##function##__);                                                         \
    SPELL(function, PAPIF_##capitals)

// NOLINTBEGIN(bugprone-reserved-identifier): the names are PAPI's
EXPORT(epc, EPC);
EXPORT(flips_rate, FLIPS_RATE);
EXPORT(flops_rate, FLOPS_RATE);
// NOLINTEND(bugprone-reserved-identifier)
