/* Where the file goes. The names are PAPI's: papi_hl_output/rank_000003.json. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "components/pmudirect/high_level/process.h"
#include "src/arch/arch.h"
#include "src/base/job.h"
#include "src/base/log.h"

#define MOST_TRIES 1000
#define NAME_ROOM 64

static char *folder;
static uint64_t loaded_at;

__attribute__((constructor)) static void note_time(void)
{
    loaded_at = pmud_clock_ns(CLOCK_REALTIME);
}

/* A folder that changed after we started holds files of this job. So may one that changed just
 * before, since ranks do not start at once, unless it has this rank's file. */
static bool is_of_earlier_run(void)
{
    const long rank = pmud_this_job().rank;
    char path[PATH_MAX];
    struct stat about, own;

    if (stat(folder, &about) != 0 || !S_ISDIR(about.st_mode))
        return false;
    const uint64_t changed =
        (uint64_t)about.st_mtim.tv_sec * 1000000000 + (uint64_t)about.st_mtim.tv_nsec;
    snprintf(path, sizeof path, "%s/rank_%06ld.json", folder, rank);
    return changed + (rank >= 0 && stat(path, &own) != 0 ? 1000000000 : 0) < loaded_at;
}

static void move_earlier_run(void)
{
    const time_t now = (time_t)(loaded_at / 1000000000);
    char stamp[32], path[PATH_MAX];
    struct tm local;

    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    for (int try = 0; try < MOST_TRIES && is_of_earlier_run(); try++) {
        snprintf(path, sizeof path, try == 0 ? "%s-%s" : "%s-%s-%d", folder, stamp, try + 1);
        /* Another rank may have moved it. */
        if (rename(folder, path) == 0 || errno == ENOENT)
            return;
        if (errno != ENOTEMPTY && errno != EEXIST) {
            pmud_warn("%s holds an earlier run, and cannot be moved: %m", folder);
            return;
        }
    }
}

/* The path is absolute, since the program may change its folder. */
bool pmud_hl_prepare_output(void)
{
    const char *chosen = secure_getenv("PAPI_OUTPUT_DIRECTORY");
    char current[PATH_MAX] = "";

    chosen = chosen != NULL ? chosen : "";
    if (*chosen != '/' && getcwd(current, sizeof current) == NULL)
        memcpy(current, ".", sizeof ".");
    const size_t size = strlen(current) + strlen(chosen) + sizeof "//papi_hl_output";
    if ((folder = malloc(size)) == NULL)
        return false;
    snprintf(folder, size, "%s%s%s/papi_hl_output", current,
             *current != '\0' && *chosen != '\0' ? "/" : "", chosen);
    move_earlier_run();
    return true;
}

/* Opening the file finds out whether it worked. */
static void make_folder(void)
{
    for (char *slash = folder; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(folder, S_IRWXU);
    }
    mkdir(folder, S_IRWXU);
}

void pmud_hl_forget_output(void)
{
    free(folder);
}

/* No file is ever replaced. One with no rank is numbered by its process, and a rank's forked child
 * or second program gets that number after the rank's. */
static FILE *create_file(const struct pmud_hl_process *process, char *path, size_t size)
{
    const long rank = pmud_this_job().rank;
    FILE *file = NULL;

    errno = EEXIST;
    for (int try = process->is_forked; try < MOST_TRIES && file == NULL && errno == EEXIST; try++) {
        const long number = (getpid() + try) % 1000000;

        if (rank >= 0 && try > 0)
            snprintf(path, size, "%s/rank_%06ld_%06ld.json", folder, rank, number);
        else
            snprintf(path, size, "%s/rank_%06ld.json", folder, rank >= 0 ? rank : number);
        file = fopen(path, "w+xe");
    }
    return file;
}

/* A forked helper that entered no region has nothing to say. */
static bool has_anything(const struct pmud_hl_process *process)
{
    for (size_t i = 0; i < process->thread_count; i++)
        for (const struct pmud_hl_node *node = process->threads[i]->log.first; node != NULL;
             node = node->next)
            if (process->threads[i]->log.records.count > 0 || node->calls > 0 ||
                node->flawed[PMUD_HL_UNCOUNTED] > 0 || node->flawed[PMUD_HL_UNSTARTED] > 0 ||
                node->flawed[PMUD_HL_UNENDED] > 0)
                return true;
    return !process->is_forked || process->unplaced > 0 || process->busy_threads > 0;
}

static void copy_to_stdout(FILE *file)
{
    char block[4096];

    rewind(file);
    fputs("\n\nPAPI-HL Output:\n", stdout);
    for (size_t length; (length = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, length, stdout);
    fputc('\n', stdout);
}

void pmud_hl_write_output(const struct pmud_hl_process *process)
{
    char path[PATH_MAX + NAME_ROOM];

    if (!has_anything(process))
        return;
    make_folder();
    FILE *file = create_file(process, path, sizeof path);
    if (file != NULL)
        pmud_hl_write_json(process, file);
    bool is_written = file != NULL && fflush(file) == 0 && !ferror(file);
    if (is_written && getenv("PAPI_REPORT") != NULL)
        copy_to_stdout(file);
    if (file != NULL)
        is_written &= fclose(file) == 0;
    if (!is_written)
        pmud_warn("the high-level run cannot write %s: %m" PMUD_FIX
                  "set PAPI_OUTPUT_DIRECTORY to a folder of yours with room",
                  path);
    else if (process->is_verbose)
        printf("PAPI-HL Info: wrote %s\n", path);
}
