#include "ctests/faults/seams.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/types.h>

#define MAX_BLOCKS 4096
#define MAX_PLACES 64

static _Atomic unsigned calls;
static unsigned doomed_call;
static struct fault *record;
static bool skips_repeats;

static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
/* Inverted, or a leak checker would find every block reachable from here. */
static uintptr_t blocks[MAX_BLOCKS];
static int block_count;
static _Atomic int mappings, threads, keys;

void fail_call(unsigned number, struct fault *fault)
{
    *fault = (struct fault){0};
    record = fault;
    doomed_call = number;
    calls = 0;
}

void skip_repeated_copies(void)
{
    skips_repeats = true;
}

struct holdings holdings(void)
{
    return (struct holdings){block_count, mappings, threads, keys};
}

static bool is_doomed(const char *function, const void *caller, int error)
{
    if (++calls != doomed_call)
        return false;
    *record = (struct fault){function, caller};
    errno = error;
    return true;
}

static bool is_repeat(const void *caller)
{
    static const void *places[MAX_PLACES];
    unsigned i = 0;

    while (i < MAX_PLACES - 1 && places[i] != NULL && places[i] != caller)
        i++;
    const bool is_known = places[i] == caller;
    places[i] = caller;
    return skips_repeats && is_known;
}

#define FAILS(name, error) is_doomed(#name, __builtin_return_address(0), error)
#define COPY_FAILS(name) (!is_repeat(__builtin_return_address(0)) && FAILS(name, ENOMEM))

/* By its symbol, since headers turn one name into another, as open into open64. */
#define REAL(type, name, parameters) type real_##name parameters __asm__(#name)

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters and arguments
#define SEAM(type, name, failure, error, parameters, arguments)                                    \
    REAL(type, name, parameters);                                                                  \
    type seam_##name parameters                                                                    \
    {                                                                                              \
        return FAILS(name, error) ? (failure) : real_##name arguments;                             \
    }

/* Linux lets go of a descriptor even when closing it fails. */
#define CLOSING_SEAM(name, type)                                                                   \
    REAL(int, name, (type));                                                                       \
    int seam_##name(type file)                                                                     \
    {                                                                                              \
        const int result = real_##name(file);                                                      \
        return FAILS(name, EIO) ? -1 : result;                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* For functions whose last argument is optional, and no wider than a word. */
#define VARIADIC_SEAM(name, error, first_type, second_type)                                        \
    REAL(int, name, (first_type, second_type, ...));                                               \
    int seam_##name(first_type first, second_type second, ...)                                     \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, second);                                                                    \
        const long third = va_arg(rest, long);                                                     \
        va_end(rest);                                                                              \
        return FAILS(name, error) ? -1 : real_##name(first, second, third);                        \
    }

REAL(long, syscall, (long, ...));

/* Before glibc 2.30 gettid comes this way too, and it cannot fail. */
long seam_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number != SYS_gettid && FAILS(syscall, ENOMEM))
        return -1;
    return real_syscall(number, a, b, c, d, e, f);
}

// clang-format off
VARIADIC_SEAM(open, EMFILE, const char *, int)
VARIADIC_SEAM(open64, EMFILE, const char *, int)
VARIADIC_SEAM(ioctl, EIO, int, unsigned long)
VARIADIC_SEAM(fcntl, EINVAL, int, int)
VARIADIC_SEAM(fcntl64, EINVAL, int, int)
CLOSING_SEAM(close, int)
CLOSING_SEAM(fclose, void *)
CLOSING_SEAM(closedir, void *)
SEAM(void *, fopen, NULL, EMFILE, (const char *path, const char *mode), (path, mode))
SEAM(void *, fopen64, NULL, EMFILE, (const char *path, const char *mode), (path, mode))
SEAM(void *, opendir, NULL, EMFILE, (const char *path), (path))
SEAM(void *, readdir, NULL, EIO, (void *folder), (folder))
SEAM(void *, readdir64, NULL, EIO, (void *folder), (folder))
SEAM(int, access, -1, ENOMEM, (const char *path, int mode), (path, mode))
SEAM(int, mkdir, -1, ENOSPC, (const char *path, mode_t mode), (path, mode))
SEAM(int, rename, -1, EIO, (const char *from, const char *to), (from, to))
SEAM(char *, getcwd, NULL, ENOENT, (char *path, size_t size), (path, size))
SEAM(int, stat64, -1, ENOMEM, (const char *path, void *status), (path, status))
SEAM(int, flock, -1, ENOLCK, (int file, int operation), (file, operation))
SEAM(ssize_t, read, -1, EIO, (int file, void *data, size_t size), (file, data, size))
SEAM(ssize_t, __read_chk, -1, EIO, (int file, void *data, size_t size, size_t room),
     (file, data, size, room))
SEAM(ssize_t, write, -1, EIO, (int file, const void *data, size_t size), (file, data, size))
SEAM(ssize_t, pread64, -1, EIO, (int file, void *data, size_t size, off64_t at),
     (file, data, size, at))
SEAM(ssize_t, __pread64_chk, -1, EIO, (int file, void *data, size_t size, off64_t at, size_t room),
     (file, data, size, at, room))
SEAM(ssize_t, pwrite64, -1, EIO, (int file, const void *data, size_t size, off64_t at),
     (file, data, size, at))
SEAM(off64_t, lseek64, -1, EIO, (int file, off64_t at, int whence), (file, at, whence))
SEAM(int, fstat64, -1, ENOMEM, (int file, void *status), (file, status))
SEAM(int, madvise, -1, ENOMEM, (void *start, size_t size, int advice), (start, size, advice))
SEAM(int, clock_getres, -1, EINVAL, (clockid_t clock, void *step), (clock, step))
SEAM(int, prctl, -1, EINVAL, (int option, long a, long b, long c, long d), (option, a, b, c, d))
SEAM(int, sched_getaffinity, -1, EINVAL, (pid_t task, size_t size, void *cpus), (task, size, cpus))
SEAM(int, sched_getcpu, -1, ENOSYS, (void), ())
SEAM(int, getitimer, -1, EINVAL, (int which, void *timer), (which, timer))
SEAM(int, setitimer, -1, EINVAL, (int which, const void *timer, void *old), (which, timer, old))
SEAM(int, sigaction, -1, EINVAL, (int signal, const void *action, void *old), (signal, action, old))
SEAM(int, sem_wait, -1, EINTR, (void *semaphore), (semaphore))
#if __GLIBC_PREREQ(2, 30)
SEAM(int, tgkill, -1, EPERM, (pid_t process, pid_t thread, int signal), (process, thread, signal))
SEAM(int, sem_clockwait, -1, EINTR, (void *semaphore, clockid_t clock, const void *until),
     (semaphore, clock, until))
#else
SEAM(int, sem_timedwait, -1, EINTR, (void *semaphore, const void *until), (semaphore, until))
#endif
#if !__GLIBC_PREREQ(2, 33)
SEAM(int, __xstat64, -1, ENOMEM, (int version, const char *path, void *status),
     (version, path, status))
SEAM(int, __fxstat64, -1, ENOMEM, (int version, int file, void *status), (version, file, status))
#endif
SEAM(int, setenv, -1, ENOMEM, (const char *name, const char *value, int replace),
     (name, value, replace))
SEAM(int, pthread_setspecific, ENOMEM, ENOMEM, (pthread_key_t key, const void *value), (key, value))
SEAM(int, pthread_setname_np, EIO, EIO, (pthread_t thread, const char *name), (thread, name))
SEAM(int, pthread_attr_setaffinity_np, ENOMEM, ENOMEM,
     (void *attributes, size_t size, const void *cpus), (attributes, size, cpus))

static void *note_block(void *block)
// clang-format on
{
    pthread_mutex_lock(&blocks_lock);
    if (block_count == MAX_BLOCKS)
        abort();
    if (block != NULL)
        blocks[block_count++] = ~(uintptr_t)block;
    pthread_mutex_unlock(&blocks_lock);
    return block;
}

static void forget_block(const void *block)
{
    pthread_mutex_lock(&blocks_lock);
    for (int i = block_count; i-- > 0;)
        if (blocks[i] == ~(uintptr_t)block) {
            blocks[i] = blocks[--block_count];
            break;
        }
    pthread_mutex_unlock(&blocks_lock);
}

void *seam_malloc(size_t size)
{
    return COPY_FAILS(malloc) ? NULL : note_block(malloc(size));
}

/* Not noted: the one block is for Arm's rseq descriptors, which outlive the library. */
void *seam_aligned_alloc(size_t alignment, size_t size)
{
    return FAILS(aligned_alloc, ENOMEM) ? NULL : aligned_alloc(alignment, size);
}

void *seam_calloc(size_t count, size_t size)
{
    return FAILS(calloc, ENOMEM) ? NULL : note_block(calloc(count, size));
}

REAL(char *, strdup, (const char *));

char *seam_strdup(const char *text)
{
    return COPY_FAILS(strdup) ? NULL : note_block(real_strdup(text));
}

void *seam_tsearch(const void *key, void **root, int (*compare)(const void *, const void *))
{
    return COPY_FAILS(tsearch) ? NULL : tsearch(key, root, compare);
}

void *seam_realloc(void *block, size_t size)
{
    if (FAILS(realloc, ENOMEM))
        return NULL;
    forget_block(block);
    return note_block(realloc(block, size));
}

void seam_free(void *block)
{
    forget_block(block);
    free(block);
}

void *seam_mmap64(void *address, size_t size, int protection, int flags, int file, off64_t at)
{
    address = FAILS(mmap64, ENOMEM) ? MAP_FAILED : mmap(address, size, protection, flags, file, at);
    mappings += address != MAP_FAILED;
    return address;
}

/* Only unmapping a part of a mapping can fail. */
int seam_munmap(void *address, size_t size)
{
    mappings--;
    return munmap(address, size);
}

int seam_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                        void *argument)
{
    const int error =
        FAILS(pthread_create, EAGAIN) ? EAGAIN : pthread_create(thread, attributes, run, argument);

    threads += error == 0;
    return error;
}

int seam_pthread_join(pthread_t thread, void **result)
{
    threads--;
    return pthread_join(thread, result);
}

int seam_pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    return FAILS(pthread_atfork, ENOMEM) ? ENOMEM : pthread_atfork(before, in_parent, in_child);
}

int seam_pthread_key_create(pthread_key_t *key, void (*destroy)(void *))
{
    const int error = FAILS(pthread_key_create, EAGAIN) ? EAGAIN : pthread_key_create(key, destroy);

    keys += error == 0;
    return error;
}

int seam_pthread_key_delete(pthread_key_t key)
{
    keys--;
    return pthread_key_delete(key);
}
