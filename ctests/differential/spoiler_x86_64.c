/* A library whose one function spoils the vector registers while the lazy binder looks it up. */
#include "ctests/differential/registers_x86_64.h"

static void do_nothing(void)
{
}

static __attribute__((used)) void (*choose(void))(void)
{
    spoil_vectors();
    return do_nothing;
}

void bind_lazily(void) __attribute__((ifunc("choose")));
