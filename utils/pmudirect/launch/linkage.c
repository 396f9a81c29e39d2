#include "utils/pmudirect/launch/linkage.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/launch/child.h"

#define LIBRARY "libpapi.so"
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

/* Copies a part of the file, if it has that. */
static bool read_at(const struct image *image, uint64_t offset, void *part, size_t size)
{
    if (offset > image->size || size > image->size - offset)
        return false;
    memcpy(part, image->bytes + offset, size);
    return true;
}

/* False for any other file, or another word size. */
static bool read_elf_header(const struct image *image, ElfW(Ehdr) * header)
{
    return read_at(image, 0, header, sizeof *header) &&
           memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_phentsize == sizeof(ElfW(Phdr));
}

static bool defines(const struct image *image, const char *name)
{
    const size_t size = strlen(name) + 1;
    ElfW(Ehdr) header;
    ElfW(Shdr) table, names;
    ElfW(Sym) symbol;
    char found[64];

    if (!read_elf_header(image, &header))
        return false;
    for (size_t i = 0; i < header.e_shnum &&
                       read_at(image, header.e_shoff + i * sizeof table, &table, sizeof table);
         i++) {
        if ((table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) ||
            !read_at(image, header.e_shoff + table.sh_link * sizeof names, &names, sizeof names))
            continue;
        for (size_t at = 0;
             at < table.sh_size && read_at(image, table.sh_offset + at, &symbol, sizeof symbol);
             at += sizeof symbol)
            if (symbol.st_shndx != SHN_UNDEF &&
                read_at(image, names.sh_offset + symbol.st_name, found, size) &&
                memcmp(found, name, size) == 0)
                return true;
    }
    return false;
}

static bool holds(const struct image *image, const char *name)
{
    return memmem(image->bytes, image->size, name, strlen(name) + 1) != NULL;
}

enum papi_inside {
    NO_PAPI,
    OUR_PAPI,
    ANOTHER_PAPI
};

/* A stripped file has no symbols, but still the names of its variables and of its event files'
 * types. Those are fixed, unlike any message, and a program that merely uses PAPI lacks some. */
static enum papi_inside find_papi_inside(const struct image *image)
{
    if (!(holds(image, "PAPI_CSV_EVENT_FILE") && holds(image, "DERIVED_ADD_PS")) &&
        !defines(image, "PAPI_library_init"))
        return NO_PAPI;
    return holds(image, "PAPI_PMUDIRECT_ROUTE") && holds(image, "PAPI_PMUDIRECT_WARM")
               ? OUR_PAPI
               : ANOTHER_PAPI;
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

        if (find_papi_inside(&library) != OUR_PAPI)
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
    set_variable("LD_LIBRARY_PATH", joined(our_library_folder(), ":", getenv("LD_LIBRARY_PATH")));
}

/* The program's dynamic loader, or NULL if it has none or is for another word size. */
static char *loader_of(const struct image *image)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;

    if (!read_elf_header(image, &header))
        return NULL;
    for (size_t i = 0; i < header.e_phnum && read_at(image, header.e_phoff + i * sizeof segment,
                                                     &segment, sizeof segment);
         i++) {
        if (segment.p_type == PT_INTERP && segment.p_offset < image->size)
            return allocated(
                strndup(image->bytes + segment.p_offset, image->size - segment.p_offset));
    }
    return NULL;
}

/* What the loader would give a program. */
struct links {
    bool does_not_load;
    bool has_ours;
    const char *rival;         /* a libpapi of our version that comes before ours */
    const char *other_version; /* the name of one that ours cannot stand in for */
    const char *sanitizer;     /* AddressSanitizer's library */
};

static void keep_first(const char **first, const char *text)
{
    if (*first == NULL)
        *first = intern(text);
}

/* A line of the loader's list is "NAME => PATH (ADDRESS)", or "PATH (ADDRESS)" if the library is
 * preloaded or linked by its path. */
static void take_listed_library(struct links *links, char *line)
{
    char *arrow = strstr(line, " => "), *address = strstr(line, " (0x");
    const char *path = arrow != NULL ? arrow + strlen(" => ") : line;

    if (arrow != NULL)
        *arrow = '\0';
    if (address != NULL)
        *address = '\0';
    if (starts_with(basename(line), "libasan.so"))
        keep_first(&links->sanitizer, path);
    if (!starts_with(basename(line), LIBRARY))
        return;

    const struct image library = map_file(path);
    const char *ours = kept("%s/%s", our_library_folder(), basename(line));
    if (find_papi_inside(&library) == OUR_PAPI)
        links->has_ours = true;
    else if (access(ours, F_OK) != 0)
        keep_first(&links->other_version, line);
    else if (!links->has_ours)
        keep_first(&links->rival, path);
}

static struct links ask_loader(const char *program, const struct image *image)
{
    char *loader = loader_of(image), *path = realpath(program, NULL);
    char *list =
        loader != NULL && path != NULL ? output_of((char *[]){loader, "--list", path, NULL}) : NULL;
    struct links links = {.does_not_load = loader != NULL && list == NULL};

    for (char *rest = list, *line; rest != NULL && (line = strtok_r(rest, "\t\n", &rest)) != NULL;)
        take_listed_library(&links, line);
    free(list);
    free(path);
    free(loader);
    return links;
}

/* Last, so that a preloaded tool which wraps PAPI's functions still does. */
static void preload(const char *library)
{
    set_variable("LD_PRELOAD", joined(getenv("LD_PRELOAD"), ":", library));
}

/* Only a preload outranks an RPATH. It is no default, since every program that this one starts
 * gets it too, even one for another version of PAPI. */
static struct links displace_rival(const char *program, const struct image *image)
{
    struct links links = ask_loader(program, image);

    if (links.rival == NULL || links.other_version != NULL)
        return links;
    const char *ours = kept("%s/%s", our_library_folder(), basename(links.rival));
    /* It aborts unless it comes first. */
    if (links.sanitizer != NULL)
        preload(links.sanitizer);
    preload(ours);
    return ask_loader(program, image);
}

void offer_our_library(const char *program)
{
    const struct image image = map_file(program);

    displace_rival(program, &image);
}

void require_our_library(const char *program)
{
    const struct image image = map_file(program);
    const enum papi_inside inside = find_papi_inside(&image);

    if (inside == OUR_PAPI)
        return;
    if (inside == ANOTHER_PAPI)
        quit(EXIT_NOT_RUN,
             "%s has another PAPI linked in statically" PMUD_FIX "link it against %s/" LIBRARY
             " or libpapi.a",
             program, our_library_folder());

    struct links links = displace_rival(program, &image);
    if (links.other_version != NULL)
        quit(EXIT_NOT_RUN, "%s needs %s, and ours is %s" PMUD_FIX ANOTHER_VERSION, program,
             links.other_version, our_library());
    if (links.rival != NULL)
        quit(EXIT_NOT_RUN,
             "%s would load %s, even with ours preloaded" PMUD_FIX
             "take it out of LD_PRELOAD, or link the program against %s/" LIBRARY,
             program, links.rival, our_library_folder());
    if (access(program, R_OK) != 0)
        complain("cannot read %s to see which libpapi it gets: %m", program);
    else if (links.does_not_load)
        complain("%s does not load; if it lacks a libpapi, ours is %s" PMUD_FIX ANOTHER_VERSION,
                 program, our_library());
    else if (!links.has_ours)
        complain("%s does not link libpapi itself. What it starts or loads gets ours if it was "
                 "built for PAPI %d.%d and is not static; with an RPATH, it also needs "
                 "LD_PRELOAD=%s/" LIBRARY ". For another release, build pmudirect from that one",
                 program, PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION),
                 our_library_folder());
    else if (is_privileged(program))
        quit(EXIT_NOT_RUN,
             "%s is set-uid, set-gid or has capabilities, so it ignores LD_LIBRARY_PATH" PMUD_FIX
             "run a plain copy, or link it with -Wl,-rpath,%s",
             program, our_library_folder());
}
