/*
 * Checks that vector and mask registers keep their values while other code spoils them.
 * Usage: interludes avx2|avx512 NAME
 * It is built with -mgeneral-regs-only, so that the compiler leaves them alone.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ctests/differential/random.h"
#include "ctests/differential/registers_x86_64.h"

#define ROUNDS 20
#define ARGUMENT_REGISTERS 8

void bind_lazily(void);

static atomic_int spoilings;
static bool is_child;

static void spoil(int signal)
{
    (void)signal;
    spoil_vectors();
    spoilings++;
}

static void *keep_spoiling(void *unused)
{
    for (;;) {
        spoil(0);
        sched_yield();
    }
    return unused;
}

static void take_signal(void)
{
    syscall(SYS_kill, syscall(SYS_getpid), SIGALRM);
}

static void wait_until_spoilt(void)
{
    for (const int before = spoilings; spoilings == before;)
        continue;
}

static void become_child(void)
{
    int status = 0;

    if (is_child)
        return;
    is_child = syscall(SYS_fork) == 0;
    if (!is_child)
        _exit(wait(&status) < 0 || status != 0);
}

static void call_binder(void)
{
    bind_lazily();
}

static void (*prepare(const char *name))(void)
{
    pthread_t thread;

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = spoil}, NULL);
    if (strcmp(name, "signal") == 0)
        return take_signal;
    if (strcmp(name, "fork") == 0)
        return become_child;
    if (strcmp(name, "binder") == 0)
        return call_binder;
    if (strcmp(name, "timer") == 0 &&
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL) == 0)
        return wait_until_spoilt;
    if (strcmp(name, "thread") == 0 && pthread_create(&thread, NULL, keep_spoiling, NULL) == 0)
        return wait_until_spoilt;
    errx(2, "cannot prepare %s", name);
}

int main(int argc, char **argv)
{
    static struct registers before, after;
    uint64_t seed = 1;

    if (argc != 3)
        errx(2, "usage: interludes avx2|avx512 signal|timer|thread|fork|binder");
    uses_avx512 = strcmp(argv[1], "avx512") == 0;
    /* Bound now, or the binder would be part of other interludes. */
    syscall(SYS_getpid);

    void (*const interlude)(void) = prepare(argv[2]);
    /* A call need keep only the arguments. */
    const int kept = interlude == call_binder ? ARGUMENT_REGISTERS : uses_avx512 ? 32 : 16;

    for (int round = 0; round < ROUNDS; round++) {
        for (size_t byte = 0; byte < GENERAL_OFFSET; byte++)
            ((uint8_t *)&before)[byte] = random_bits(&seed);
        load_vectors(&before);
        interlude();
        store_vectors(&after);
        for (int i = 0; i < kept; i++)
            if (memcmp(before.vectors[i], after.vectors[i], uses_avx512 ? 64 : 32) != 0)
                errx(1, "vector %d changed in round %d", i, round);
        if (kept == 32 && memcmp(before.masks, after.masks, sizeof before.masks) != 0)
            errx(1, "a mask changed in round %d", round);
    }
    printf("%d registers were kept %d times\n", kept, ROUNDS);
    return 0;
}
