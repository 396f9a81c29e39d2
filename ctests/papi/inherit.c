/* A set that counts its thread's children. */
#include <pthread.h>
#include <stdatomic.h>

#include "ctests/support.h"

#define THREADS 2000

static atomic_bool is_done;

static void *touch_page(void *argument)
{
    touch_pages(1);
    return argument;
}

static void *start_and_join(void *argument)
{
    for (int i = 0; i < THREADS; i++)
        run_in_new_thread(touch_page, NULL);
    is_done = true;
    return argument;
}

/* Linux refuses to read a whole group while a thread's copy of it is incomplete. */
TEST(it_can_be_read_while_threads_begin_and_end)
{
    long long values[2];
    pthread_t parent;

    init_papi();
    const int set = NEW_SET(FAULTS, CLOCK);
    CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    CHECK_OK(PAPI_start(set));
    CHECK_EQ(pthread_create(&parent, NULL, start_and_join, NULL), 0);
    while (!is_done)
        CHECK_OK(PAPI_read(set, values));
    CHECK_EQ(pthread_join(parent, NULL), 0);
    CHECK_OK(PAPI_stop(set, values));
    CHECK(values[0] >= THREADS);
}
