/* Finds the executable's segments for PAPI_library_init. overrides.h says why. */
#include <stdio.h>
#include <string.h>

#include "components/pmudirect/papi_fixes/overrides.h"

struct mapping {
    vptr_t start, end;
    char access[5];
    bool is_of_file;
    char name[PAPI_HUGE_STR_LEN];
};

/* As in PAPI, a name ends at a blank. */
static bool read_mapping(FILE *maps, struct mapping *mapping)
{
    char line[2 * PAPI_HUGE_STR_LEN], inode[24];

    _Static_assert(sizeof mapping->name >= 1024, "the format has the name's length");
    mapping->name[0] = '\0';
    if (fgets(line, sizeof line, maps) == NULL ||
        sscanf(line, "%p-%p %4s %*s %*s %23s %1023s", (void **)&mapping->start,
               (void **)&mapping->end, mapping->access, inode, mapping->name) < 4)
        return false;
    mapping->is_of_file = inode[0] != '0';
    return true;
}

/* Stops at the first other file after the executable. False if it did not get so far. */
static bool find_segments(FILE *maps, const char *executable, PAPI_address_map_t *found)
{
    struct mapping mapping;
    bool was_seen = false, follows_it = false;

    while (read_mapping(maps, &mapping)) {
        const bool is_own = strcmp(mapping.name, executable) == 0;
        const bool is_writable = strncmp(mapping.access, "rw", 2) == 0;

        if (was_seen && mapping.is_of_file && !is_own)
            return found->text_start != NULL && found->data_start != NULL;
        if (is_own && mapping.access[0] == 'r' && mapping.access[2] == 'x') {
            found->text_start = mapping.start;
            found->text_end = mapping.end;
        } else if (is_own && is_writable) {
            found->data_start = mapping.start;
            found->data_end = mapping.end;
        } else if (follows_it && is_writable) {
            found->bss_start = mapping.start;
            found->bss_end = mapping.end;
        }
        follows_it = is_own;
        was_seen |= is_own;
    }
    return false;
}

int pmud_locate_executable(papi_mdi_t *system)
{
    PAPI_exe_info_t *executable = &system->exe_info;
    FILE *maps = fopen("/proc/self/maps", "re");
    const bool is_found =
        maps != NULL && find_segments(maps, executable->fullname, &executable->address_info);

    if (maps != NULL)
        fclose(maps);
    return is_found ? PAPI_OK : _linux_update_shlib_info(system);
}
