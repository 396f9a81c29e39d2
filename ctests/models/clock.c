#include "ctests/models/clock.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <time.h>

#include "ctests/models/model.h"

#define NS_PER_SECOND INT64_C(1000000000)
#define NEVER UINT64_MAX

/* A thread becomes one at its first timed wait, and stays one until it ends. */
struct sleeper {
    bool exists;
    sem_t *semaphore; /* NULL while it runs */
    uint64_t due;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_key_t own_sleeper;
static struct sleeper sleepers[8];
static uint64_t now = NS_PER_SECOND;
static bool is_frozen;

int __real_sem_wait(sem_t *semaphore);
int __real_sem_post(sem_t *semaphore);

static void announce_and_unlock(void)
{
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void forget_sleeper(void *sleeper)
{
    pthread_mutex_lock(&lock);
    *(struct sleeper *)sleeper = (struct sleeper){0};
    announce_and_unlock();
}

__attribute__((constructor)) static void create_key(void)
{
    pthread_key_create(&own_sleeper, forget_sleeper);
}

static struct sleeper *find_own_sleeper(void)
{
    struct sleeper *own = pthread_getspecific(own_sleeper);

    for (size_t i = 0; own == NULL && i < COUNT_OF(sleepers); i++)
        if (!sleepers[i].exists)
            own = &sleepers[i];
    if (own == NULL)
        violation("too many threads sleep on the clock");
    own->exists = true;
    pthread_setspecific(own_sleeper, own);
    return own;
}

static bool is_due(const struct sleeper *sleeper)
{
    return !is_frozen && now >= sleeper->due;
}

static bool is_busy(const struct sleeper *sleeper)
{
    int posts = 0;

    if (sleeper->semaphore == NULL)
        return sleeper->exists;
    sem_getvalue(sleeper->semaphore, &posts);
    return posts > 0 || is_due(sleeper);
}

static void settle(void)
{
    pthread_cond_broadcast(&changed);
    for (size_t i = 0; i < COUNT_OF(sleepers); i++)
        while (is_busy(&sleepers[i]))
            pthread_cond_wait(&changed, &lock);
}

static int sleep_on(sem_t *semaphore, uint64_t ns)
{
    int result;

    pthread_mutex_lock(&lock);
    struct sleeper *own = find_own_sleeper();
    own->semaphore = semaphore;
    own->due = ns == NEVER ? NEVER : now + ns;
    pthread_cond_broadcast(&changed);
    while ((result = sem_trywait(semaphore)) != 0 && ns != 0 && !is_due(own))
        pthread_cond_wait(&changed, &lock);
    own->semaphore = NULL;
    pthread_mutex_unlock(&lock);
    errno = ETIMEDOUT;
    return result;
}

int __wrap_sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *until)
{
    struct timespec real;

    clock_gettime(clock, &real);
    const int64_t ns =
        (until->tv_sec - real.tv_sec) * NS_PER_SECOND + until->tv_nsec - real.tv_nsec;
    return sleep_on(semaphore, ns > 0 ? (uint64_t)ns : 0);
}

int __wrap_sem_timedwait(sem_t *semaphore, const struct timespec *until)
{
    return __wrap_sem_clockwait(semaphore, CLOCK_REALTIME, until);
}

int __wrap_sem_wait(sem_t *semaphore)
{
    if (pthread_getspecific(own_sleeper) == NULL)
        return __real_sem_wait(semaphore);
    return sleep_on(semaphore, NEVER);
}

int __wrap_sem_post(sem_t *semaphore)
{
    pthread_mutex_lock(&lock);
    const int result = __real_sem_post(semaphore);
    announce_and_unlock();
    return result;
}

uint64_t __wrap_pmud_ticks(void)
{
    pthread_mutex_lock(&lock);
    const uint64_t ticks = now;
    pthread_mutex_unlock(&lock);
    return ticks;
}

/* Of a chip at 2 GHz. */
uint64_t __wrap_pmud_rdtsc(void)
{
    return 2 * __wrap_pmud_ticks();
}

uint64_t __wrap_pmud_ticks_per_second(void)
{
    return NS_PER_SECOND;
}

uint64_t __wrap_pmud_stamp(void)
{
    return __wrap_pmud_ticks();
}

uint64_t __wrap_pmud_stamps_per_ms(void)
{
    return NS_PER_SECOND / 1000;
}

/* The thread never leaves its CPU, so its own clock is the wall's. */
uint64_t __wrap_pmud_clock_ns(clockid_t clock)
{
    (void)clock;
    return __wrap_pmud_ticks();
}

uint64_t clock_quiet_time(uint64_t most)
{
    pthread_mutex_lock(&lock);
    settle();
    for (size_t i = 0; i < COUNT_OF(sleepers) && !is_frozen; i++)
        if (sleepers[i].semaphore != NULL && sleepers[i].due - now < most)
            most = sleepers[i].due - now;
    pthread_mutex_unlock(&lock);
    return most;
}

void clock_advance(uint64_t ns)
{
    pthread_mutex_lock(&lock);
    now += ns;
    settle();
    pthread_mutex_unlock(&lock);
}

void clock_freeze_sleepers(bool frozen)
{
    pthread_mutex_lock(&lock);
    is_frozen = frozen;
    settle();
    pthread_mutex_unlock(&lock);
}
