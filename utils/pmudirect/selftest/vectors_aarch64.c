#include "utils/pmudirect/selftest/vectors.h"

#include <limits.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

struct vectors find_vectors(void)
{
    /* The capability is what Valgrind hides. */
    const int setting =
        (getauxval(AT_HWCAP) & HWCAP_SVE) != 0 ? prctl(PR_SVE_GET_VL, 0L, 0L, 0L, 0L) : -1;

    return (struct vectors){
        .fuses = true,
        .fixed_bits = 128,
        .sve_bits = setting > 0 ? (unsigned)(setting & PR_SVE_VL_LEN_MASK) * CHAR_BIT : 0,
    };
}
