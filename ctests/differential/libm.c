/* Prints a digest of each libm function's results. Given a function's name, it prints each call. */
#include "ctests/differential/libm.h"

#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ctests/differential/random.h"

#define CALLS 200

static uint64_t seed, digest;
static bool is_verbose;

static double random_real(void)
{
    static const double odd[] = {0,   -0.0,   1,     -1,   0.5,   2,      -2.5, INFINITY, -INFINITY,
                                 NAN, 1e-310, 1e-40, 3e38, 1e308, 0x1p63, M_PI, 710,      -746};
    static const double scales[] = {1, 1, 1, 4, 30, 1000, 1e-9, 1e12};
    const double fraction = (double)(int64_t)random_bits(&seed) * 0x1p-63;

    if (random_below(&seed, 4) == 0)
        return odd[random_below(&seed, sizeof odd / sizeof *odd)];
    return fraction * scales[random_below(&seed, sizeof scales / sizeof *scales)];
}

double next_real(void)
{
    const double real = random_real();

    if (is_verbose)
        printf("%a ", real);
    return real;
}

int next_integer(void)
{
    return (int)random_below(&seed, 40) - 8;
}

void note(const void *result, size_t size)
{
    for (const uint8_t *byte = (const uint8_t *)result + size; byte-- != result;) {
        digest = digest * 1000003 + *byte;
        if (is_verbose)
            printf("%02x%s", *byte, byte == result ? " " : "");
    }
}

static void note_integer(int value)
{
    NOTE(value);
}

static void change_rounding(void)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    femode_t mode;
    fenv_t environment;

    note_integer(fesetround(modes[random_below(&seed, 4)]));
    note_integer(fegetmode(&mode) | fegetenv(&environment) | fesetenv(FE_DFL_ENV));
    note_integer(fegetround());
    note_integer(fesetmode(&mode) | feholdexcept(&environment) | feupdateenv(&environment));
    note_integer(fegetround());
    note_integer((int)lrint(next_real()));
    fesetenv(FE_DFL_ENV);
}

static void change_flags(void)
{
    const int flags = (int)random_bits(&seed) & FE_ALL_EXCEPT;
    fexcept_t saved;

    note_integer(feclearexcept(FE_ALL_EXCEPT) | feraiseexcept(flags) | fesetexcept(flags));
    note_integer(fegetexceptflag(&saved, flags) | fesetexceptflag(&saved, flags));
    note_integer(fetestexcept(FE_ALL_EXCEPT));
    note_integer(fetestexceptflag(&saved, flags));
    fesetenv(FE_DFL_ENV);
}

static void change_traps(void)
{
    note_integer(feenableexcept(FE_DIVBYZERO));
    note_integer(fegetexcept());
    note_integer(fedisableexcept(FE_DIVBYZERO));
}

static void run(const struct function *list, const char *only)
{
    for (const struct function *function = list; function->name != NULL; function++) {
        if (only != NULL && strcmp(only, function->name) != 0)
            continue;
        seed = digest = 0;
        for (int call = 0; call < CALLS; call++) {
            errno = 0;
            function->call();
            note_integer(errno);
            if (is_verbose)
                putchar('\n');
        }
        printf("%s %016" PRIx64 "%s\n", function->name, digest,
               function->is_extended ? " long double" : "");
    }
}

int main(int argc, char **argv)
{
    static const struct function environment[] = {{.name = "fesetround", .call = change_rounding},
                                                  {.name = "fetestexcept", .call = change_flags},
                                                  {.name = "feenableexcept", .call = change_traps},
                                                  {0}};

    is_verbose = argc > 1;
    run(functions, argv[1]);
    run(environment, argv[1]);
    return 0;
}
