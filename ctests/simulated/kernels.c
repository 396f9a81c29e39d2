/* Every exact event, on each kernel. */
#include "ctests/simulated/kernels.h"

#include <string.h>

#include "ctests/support.h"

#define TURNS 300
#define EVENTS 22

struct expectation {
    const char *preset;
    int each_turn;
};

static void count(int set, kernel *run, long long *values)
{
    static _Alignas(64) char memory[256];

    memset(memory, 0, sizeof memory);
    CHECK_OK(PAPI_start(set));
    run(TURNS, memory);
    CHECK_OK(PAPI_stop(set, values));
}

void check_kernel(kernel *run, struct known known)
{
    const int conditional = known.taken + known.not_taken;
    const struct expectation expected[EVENTS] = {
        {"PAPI_TOT_INS", known.instructions},
        {"PAPI_LD_INS", known.loads},
        {"PAPI_SR_INS", known.stores},
        {"PAPI_LST_INS", known.loads + known.stores},
        {"PAPI_BR_INS", conditional + known.unconditional},
        {"PAPI_BR_CN", conditional},
        {"PAPI_BR_UCN", known.unconditional},
        {"PAPI_BR_TKN", known.taken},
        {"PAPI_BR_NTK", known.not_taken},
        {"PAPI_FP_OPS", known.singles + known.doubles},
        {"PAPI_SP_OPS", known.singles},
        {"PAPI_DP_OPS", known.doubles},
        {"PAPI_FP_INS", known.arithmetic != NONE},
        {"PAPI_VEC_INS", known.vectors},
        {"PAPI_VEC_SP", known.singles > 0 ? known.vectors : 0},
        {"PAPI_VEC_DP", known.doubles > 0 ? known.vectors : 0},
        {"PAPI_FAD_INS", known.arithmetic == ADD},
        {"PAPI_FML_INS", known.arithmetic == MULTIPLY},
        {"PAPI_FMA_INS", known.arithmetic == FMA},
        {"PAPI_FDV_INS", known.arithmetic == DIVIDE},
        {"PAPI_FSQ_INS", known.arithmetic == SQUARE_ROOT},
        {"PAPI_FNV_INS", known.arithmetic == RECIPROCAL},
    };
    const char *names[EVENTS + 1] = {NULL};
    long long loop[EVENTS], whole[EVENTS];

    for (int i = 0; i < EVENTS; i++)
        names[i] = expected[i].preset;
    init_papi();
    const int set = new_set(names);
    /* The first start is cold, and binds symbols. */
    count(set, kernel_empty, loop);
    count(set, kernel_empty, loop);
    count(set, run, whole);
    for (int i = 0; i < EVENTS; i++)
        test_check_eq(TEST_SITE(names[i]), whole[i] - loop[i],
                      (long long)TURNS * expected[i].each_turn);
}
