#include "utils/pmudirect/common/destination.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/job.h"
#include "utils/pmudirect/command.h"

#define MOST_LINKS 40

static const char *expand_rank(const char *pattern, bool *has_rank)
{
    const char *name = "";

    for (const char *at; (at = strchr(pattern, '%')) != NULL;
         pattern = at + 1 + (at[1] == 'r' || at[1] == '%')) {
        name = kept("%s%.*s%s", name, (int)(at - pattern), pattern,
                    at[1] == 'r' ? kept("%ld", pmud_this_job().rank >= 0 ? pmud_this_job().rank : 0)
                                 : "%");
        *has_rank |= at[1] == 'r';
    }
    return kept("%s%s", name, pattern);
}

/* As when a script has put it there, and unlike the 4 of zen4. Only one rank can find this true of
 * one name. */
static bool last_number_is(const char *name, long rank)
{
    const char *base = basename(name), *at = strchr(base, '\0');

    while (at > base && !isdigit((unsigned char)at[-1]))
        at--;
    while (at > base && isdigit((unsigned char)at[-1]))
        at--;
    return isdigit((unsigned char)*at) && (at == base || !isalpha((unsigned char)at[-1])) &&
           strtol(at, NULL, 10) == rank;
}

/* counts.json becomes counts.3.json. */
static void set_rank_apart(const char **name)
{
    const struct pmud_job job = pmud_this_job();

    if ((job.ranks < 2 && job.rank < 1) || last_number_is(*name, job.rank))
        return;
    const char *base = basename(*name), *dot = strrchr(base, '.');
    const char *ending = dot != NULL && dot != base ? dot : strchr(base, '\0');
    const char *own = kept("%.*s.%ld%s", (int)(ending - *name), *name, job.rank, ending);

    complain("rank %ld writes %s, since other ranks may name %s too; %%r places the rank", job.rank,
             own, *name);
    *name = own;
}

/* Not if the command writes there too, as with -o /dev/stdout. */
static bool is_replaceable(const char *name)
{
    struct stat file, stream;

    if (stat(name, &file) != 0)
        return true;
    for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++)
        if (fstat(number, &stream) == 0 && stream.st_dev == file.st_dev &&
            stream.st_ino == file.st_ino)
            return false;
    return S_ISREG(file.st_mode);
}

static int folder_length(const char *path)
{
    return (int)(basename(path) - path);
}

/* As realpath, but the file need not exist. NULL if its folder does not. */
static const char *resolve(const char *path)
{
    char target[PATH_MAX];
    ssize_t length;

    for (int links = 0; links < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0;
         links++)
        path =
            kept("%.*s%.*s", *target == '/' ? 0 : folder_length(path), path, (int)length, target);
    return realpath(kept("%.*s.", folder_length(path), path), target) != NULL
               ? kept("%s/%s", target, basename(path))
               : NULL;
}

static int create_beside(const char *path, char **name)
{
    *name = formatted("%.*s.pmudirect-XXXXXX", folder_length(path), path);
    return mkostemp(*name, O_CLOEXEC);
}

static bool is_writable(const char *path)
{
    char *name;

    if (access(path, W_OK) == 0)
        return true;
    if (errno != ENOENT)
        return false;
    const int file = create_beside(path, &name);
    if (file >= 0) {
        close(file);
        unlink(name);
    }
    free(name);
    return file >= 0;
}

struct destination destination_open(const char *pattern, int failure_status)
{
    bool has_rank = false;

    if (pattern == NULL)
        return (struct destination){.stream = STDERR_FILENO};
    if (strcmp(pattern, "-") == 0)
        return (struct destination){.name = "stdout", .stream = STDOUT_FILENO};
    if (*pattern == '\0')
        misuse("the name of a file cannot be empty");

    struct destination to = {.name = expand_rank(pattern, &has_rank), .stream = -1};
    if (!has_rank && is_replaceable(to.name))
        set_rank_apart(&to.name);
    if (is_replaceable(to.name))
        to.path = resolve(to.name);
    else
        to.stream = open(to.name, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (to.stream < 0 && (to.path == NULL || !is_writable(to.path)))
        quit(failure_status, "cannot write %s: %m", to.name);
    return to;
}

/* Buffered, so that the reports of several ranks do not mingle. */
static bool print_to(int file, printer *print, const void *what)
{
    static char buffer[1 << 16];
    FILE *out = fdopen(dup(file), "w");

    if (out == NULL)
        return false;
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    print(what, out);
    const bool has_failed = ferror(out);
    return fclose(out) == 0 && !has_failed;
}

bool replace_file(const char *path, printer *print, const void *what)
{
    const mode_t mask = umask(0);
    struct stat old = {.st_mode = 0666 & ~mask, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1};
    char *name;

    umask(mask);
    /* At a limit on file sizes, the draft must still be removed. */
    signal(SIGXFSZ, SIG_IGN);
    stat(path, &old);
    const int file = create_beside(path, &name);
    /* Not every user or file system can keep the owner and the mode. */
    if (file >= 0 && (fchown(file, old.st_uid, old.st_gid) | fchmod(file, old.st_mode & 0777)) != 0)
        errno = 0;
    const bool is_done =
        file >= 0 && print_to(file, print, what) && fsync(file) == 0 && rename(name, path) == 0;
    const int error = errno;

    if (file >= 0)
        close(file);
    if (file >= 0 && !is_done)
        unlink(name);
    free(name);
    errno = error;
    return is_done;
}

/* For a file that is mounted, or in a folder that we may not change. The room is taken first. */
static bool overwrite(const char *path, printer *print, const void *what)
{
    char *text;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));

    print(what, out);
    fclose(out);
    const int file = open(path, O_WRONLY | O_CLOEXEC);
    const bool is_done =
        file >= 0 &&
        (fallocate(file, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) == 0 || errno == EOPNOTSUPP) &&
        write(file, allocated(text), size) == (ssize_t)size && ftruncate(file, (off_t)size) == 0;

    free(text);
    return file >= 0 && close(file) == 0 && is_done;
}

bool destination_write(const struct destination *destination, printer *print, const void *what)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (destination->path == NULL)
        return print_to(destination->stream, print, what);
    return replace_file(destination->path, print, what) ||
           ((errno == EACCES || errno == EPERM || errno == EBUSY || errno == EROFS) &&
            overwrite(destination->path, print, what));
}
