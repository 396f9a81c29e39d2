#include "utils/pmudirect/linkage.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "utils/pmudirect/child.h"
#include "utils/pmudirect/command.h"

#define LIBRARY "libpapi.so"
/* Text that every libpapi holds and no mere user of it does, and text that only ours holds. */
#define MARK_OF_PAPI "Event exists, but cannot be counted due to"
#define MARK_OF_OURS "CPU counters, by pmudirect"
#define ANOTHER_VERSION "link it again, or build pmudirect with that version of PAPI"

struct image {
    const char *bytes;
    size_t size;
};

/* Empty if the file cannot be read. */
static struct image map_file(const char *path)
{
    struct image image = {.bytes = ""};
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const void *bytes = MAP_FAILED;
    struct stat facts;

    if (file >= 0 && fstat(file, &facts) == 0)
        bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes != MAP_FAILED) {
        image.bytes = bytes;
        image.size = (size_t)facts.st_size;
    }
    if (file >= 0)
        close(file);
    return image;
}

static bool holds(const struct image *image, const char *text)
{
    return memmem(image->bytes, image->size, text, strlen(text)) != NULL;
}

static const char *our_library(void)
{
    Dl_info library;

    if (dladdr(dlsym(RTLD_NEXT, "PAPI_library_init"), &library) == 0)
        quit(EXIT_NOT_RUN, "cannot tell where our libpapi is");
    return library.dli_fname;
}

const char *our_library_folder(void)
{
    static char *folder;

    if (folder == NULL) {
        const struct image library = map_file(our_library());

        if (!holds(&library, MARK_OF_OURS))
            quit(EXIT_NOT_RUN,
                 "%s is loaded in place of our libpapi" PMUD_FIX "take it out of LD_PRELOAD",
                 our_library());
        folder = allocated(realpath(our_library(), NULL));
        *strrchr(folder, '/') = '\0';
    }
    return folder;
}

void prefer_our_library(void)
{
    const char *others = getenv("LD_LIBRARY_PATH");
    char *path = others != NULL && *others != '\0'
                     ? formatted("%s:%s", our_library_folder(), others)
                     : formatted("%s", our_library_folder());

    set_variable("LD_LIBRARY_PATH", path);
    free(path);
}

/* The program's dynamic loader, or NULL if it has none or is for another word size. */
static char *loader_of(const struct image *image)
{
    const ElfW(Ehdr) *header = (const void *)image->bytes;
    ElfW(Phdr) segment;

    if (image->size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phentsize != sizeof segment || header->e_phoff > image->size ||
        header->e_phnum > (image->size - header->e_phoff) / sizeof segment)
        return NULL;
    for (size_t i = 0; i < header->e_phnum; i++) {
        memcpy(&segment, image->bytes + header->e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_INTERP && segment.p_offset < image->size)
            return allocated(
                strndup(image->bytes + segment.p_offset, image->size - segment.p_offset));
    }
    return NULL;
}

/* A line of the loader's list is "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)" if preloaded. */
static bool check_listed_library(const char *program, char *line)
{
    char *arrow = strstr(line, " => "), *address = strstr(line, " (0x");
    const char *path = arrow != NULL ? arrow + strlen(" => ") : line;

    if (arrow != NULL)
        *arrow = '\0';
    if (address != NULL)
        *address = '\0';
    if (strncmp(basename(line), LIBRARY, strlen(LIBRARY)) != 0)
        return false;
    const struct image library = map_file(path);
    if (holds(&library, MARK_OF_OURS))
        return true;

    char *ours = formatted("%s/%s", our_library_folder(), basename(line));
    if (access(ours, F_OK) != 0)
        quit(EXIT_NOT_RUN, "%s needs %s, and ours is %s" PMUD_FIX ANOTHER_VERSION, program, line,
             our_library());
    quit(EXIT_NOT_RUN,
         "%s would load %s, which its RPATH or LD_PRELOAD puts before ours" PMUD_FIX
         "link it with -Wl,--enable-new-dtags, or set LD_PRELOAD=%s",
         program, path, ours);
}

enum link {
    LINKS_OURS,
    LINKS_NONE,
    DOES_NOT_LOAD
};

static enum link ask_loader(const char *program, const struct image *image)
{
    char *loader = loader_of(image), *path = realpath(program, NULL);
    char *list =
        loader != NULL && path != NULL ? output_of((char *[]){loader, "--list", path, NULL}) : NULL;
    enum link link = loader != NULL && list == NULL ? DOES_NOT_LOAD : LINKS_NONE;

    for (char *rest = list, *line; rest != NULL && (line = strtok_r(rest, "\t\n", &rest)) != NULL;)
        if (check_listed_library(program, line))
            link = LINKS_OURS;
    free(list);
    free(path);
    free(loader);
    return link;
}

void require_our_library(const char *program)
{
    const struct image image = map_file(program);

    if (holds(&image, MARK_OF_OURS))
        return;
    if (holds(&image, MARK_OF_PAPI))
        quit(EXIT_NOT_RUN,
             "%s has another PAPI linked in statically" PMUD_FIX "link it against %s/" LIBRARY
             " or libpapi.a",
             program, our_library_folder());

    const enum link link = ask_loader(program, &image);
    if (access(program, R_OK) != 0)
        complain("cannot read %s to see which libpapi it gets: %m", program);
    else if (link == DOES_NOT_LOAD)
        complain("%s does not load; if it lacks a libpapi, ours is %s" PMUD_FIX ANOTHER_VERSION,
                 program, our_library());
    else if (link == LINKS_NONE)
        complain("%s does not link libpapi itself; what it starts or loads will get ours, unless "
                 "that is static or has an RPATH",
                 program);
    else if (is_privileged(program))
        quit(EXIT_NOT_RUN,
             "%s is set-uid, set-gid or has capabilities, so it ignores LD_LIBRARY_PATH" PMUD_FIX
             "run a plain copy, or link it with -Wl,-rpath,%s",
             program, our_library_folder());
}
