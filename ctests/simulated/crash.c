/* Makes Valgrind panic, by a bad access in a function that it is asked to run as its own. */
#include <valgrind/valgrind.h>

static long look_at(long thread, const volatile long *address)
{
    (void)thread;
    return *address;
}

int main(void)
{
    return (int)VALGRIND_NON_SIMD_CALL1(look_at, 0);
}
