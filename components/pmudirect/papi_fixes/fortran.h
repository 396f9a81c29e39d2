/* Before 7.2, three of PAPI's Fortran bindings take their event by value, where Fortran passes its
 * address. Rules.pmudirect puts this header before the bindings. Most of those files have been
 * through the preprocessor already, so it can include none of PAPI's headers. */
#ifndef PMUD_OVERRIDES_FORTRAN_H
#define PMUD_OVERRIDES_FORTRAN_H

/* PAPI's definitions become static, and so vanish. Each file has one of the four spellings. */
static void pmud_papis_epc(int, float *, float *, long long *, long long *, long long *, float *,
                           int *) __attribute__((unused));
#define papif_epc pmud_papis_epc
#define papif_epc_ pmud_papis_epc
#define papif_epc__ pmud_papis_epc
#define PAPIF_EPC pmud_papis_epc

static void pmud_papis_flips(int, float *, float *, long long *, float *, int *)
    __attribute__((unused));
#define papif_flips_rate pmud_papis_flips
#define papif_flips_rate_ pmud_papis_flips
#define papif_flips_rate__ pmud_papis_flips
#define PAPIF_FLIPS_RATE pmud_papis_flips

static void pmud_papis_flops(int, float *, float *, long long *, float *, int *)
    __attribute__((unused));
#define papif_flops_rate pmud_papis_flops
#define papif_flops_rate_ pmud_papis_flops
#define papif_flops_rate__ pmud_papis_flops
#define PAPIF_FLOPS_RATE pmud_papis_flops

#endif
