/* The names of regions and functions, for people. Valgrind has demangled those of C++. */
#include <string.h>

#include "utils/pmudirect/common/text.h"
#include "utils/pmudirect/results/tables.h"

#define LONGEST_TITLE 70
#define OUTLINED "._omp_fn."

static bool is_from_fortran(const char *file)
{
    const char *suffix = strrchr(file, '.');

    return suffix != NULL &&
           is_among(suffix, ".f .F .for .f77 .f90 .F90 .f95 .F95 .f03 .F03 .f08 .F08");
}

/* GNU writes __module_MOD_name, Flang _QMmodulePname, and Intel module_mp_name_. */
static const char *demangled(const char *name, bool is_fortran)
{
    const char *gnu = starts_with(name, "__") ? strstr(name + 2, "_MOD_") : NULL;
    const char *flang = starts_with(name, "_QM") ? strchr(name + 3, 'P') : NULL;
    const int length = (int)strlen(name);

    if (gnu != NULL)
        return kept("%.*s::%s", (int)(gnu - name - 2), name + 2, gnu + strlen("_MOD_"));
    if (flang != NULL)
        return kept("%.*s::%s", (int)(flang - name - 3), name + 3, flang + 1);
    if (!is_fortran || length < 2 || name[length - 1] != '_' || name[length - 2] == '_')
        return name;
    const char *bare = kept("%.*s", length - 1, name), *intel = strstr(bare, "_mp_");
    return intel != NULL ? kept("%.*s::%s", (int)(intel - bare), bare, intel + strlen("_mp_"))
                         : bare;
}

const char *readable_name(const struct part *part)
{
    if (*part->file == '\0')
        return part->name;
    const char *outlined = strstr(part->name, OUTLINED);
    const char *name =
        outlined != NULL ? kept("%.*s", (int)(outlined - part->name), part->name) : part->name;

    return joined(demangled(name, is_from_fortran(part->file)), " ",
                  outlined != NULL ? kept("[OpenMP %s]", outlined + strlen(OUTLINED)) : NULL);
}

const char *title_of(const struct part *part)
{
    const char *name = readable_name(part), *file = basename(part->file);

    return kept("%.*s%s%s", LONGEST_TITLE, name, strlen(name) > LONGEST_TITLE ? "..." : "",
                *file != '\0' ? kept(" (%.40s)", file) : "");
}
