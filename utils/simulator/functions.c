// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/simulator/functions.h"

#include "utils/simulator/profile.h"

#define POOL_SIZE (64 << 10)
#define PLT_NAME "(PLT)"

/* The first row that matches decides. The names of functions serve static programs. */
static const struct {
    const char *object, *function;
    enum owner owner;
} owners[] = {
    {"libmpi.so*", "*", MPI},
    {"libmpi_*", "*", MPI},
    {"libmpich*", "*", MPI},
    {"libmpifort*", "*", MPI},
    {"libmpicxx*", "*", MPI},
    {"*", "PMPI_*", MPI},
    /* UCX, which MPI loads, spins on the clock before main. */
    {"libucs.so*", "ucs_init", MPI},

    {"libgomp*", "*", OPENMP},
    {"libomp.so*", "*", OPENMP},
    {"libomp-*", "*", OPENMP},
    {"libiomp5*", "*", OPENMP},
    {"*", "GOMP_*", OPENMP},
    {"*", "gomp_*", OPENMP},
    {"*", "__kmp*", OPENMP},

    {"ld-*.so*", "*", SYSTEM},
    {"libc.so*", "*", SYSTEM},
    {"libc-2*", "*", SYSTEM},
    {"libdl.so*", "*", SYSTEM},
    {"libdl-2*", "*", SYSTEM},
    {"libpthread*", "*", SYSTEM},
    {"librt.so*", "*", SYSTEM},
    {"librt-2*", "*", SYSTEM},
    {"libhwloc*", "*", SYSTEM},
    {"vgpreload_*", "*", SYSTEM},
};

static struct {
    const char *text;
    bool skips;
} patterns[PMUD_SIM_MOST_PATTERNS];
static unsigned pattern_count;
static uint64_t matched_patterns;

bool functions_add_pattern(const char *pattern, bool skips)
{
    if (pattern_count == PMUD_SIM_MOST_PATTERNS)
        return false;
    patterns[pattern_count].text = pattern;
    patterns[pattern_count++].skips = skips;
    return true;
}

bool functions_have_pattern(bool skips)
{
    for (unsigned i = 0; i < pattern_count; i++)
        if (patterns[i].skips == skips)
            return true;
    return false;
}

uint64_t functions_matched_patterns(void)
{
    return matched_patterns;
}

static void match_spelling(struct function *function, const char *spelling)
{
    for (unsigned i = 0; i < pattern_count; i++)
        if (VG_(string_match)(patterns[i].text, spelling)) {
            matched_patterns |= BIT(i);
            *(patterns[i].skips ? &function->is_skipped : &function->is_only) = true;
        }
}

/* Also without its parameters, its version, or a suffix such as .constprop.0 or ._omp_fn.1. */
static void match_with_stem(struct function *function, char *name)
{
    char *end = name;

    match_spelling(function, name);
    while (*end != '\0' && (VG_(strchr)(".@(", *end) == NULL || VG_STREQN(10, end, "(anonymous")))
        end++;
    if (end == name)
        return;
    *end = '\0';
    match_spelling(function, name);
}

static void match_patterns(struct function *function)
{
    const char *symbol = function->names[PMUD_SIM_FUNCTION];
    const char *divider = VG_(strstr)(symbol, "_MOD_");
    char *name = VG_(strdup)("name", symbol);

    match_with_stem(function, name);
    /* Of a function's two names, Valgrind keeps this one. */
    if (VG_STREQN(5, symbol, "PMPI_"))
        match_spelling(function, symbol + 1);
    /* gfortran's __module_MOD_procedure */
    if (VG_STREQN(2, symbol, "__") && divider != NULL && divider > symbol + 2) {
        VG_(strcpy)(name, symbol + 2);
        VG_(sprintf)(name + (divider - symbol - 2), "::%s", divider + 5);
        match_with_stem(function, name);
    }
    VG_(free)(name);
}

static enum owner owner_of(const struct function *function)
{
    const char *object = VG_(basename)(function->names[PMUD_SIM_OBJECT]);

    for (unsigned i = 0; i < sizeof owners / sizeof *owners; i++)
        if (VG_(string_match)(owners[i].object, object) &&
            VG_(string_match)(owners[i].function, function->names[PMUD_SIM_FUNCTION]))
            return owners[i].owner;
    return PROGRAM;
}

static const char *keep(const char *name)
{
    static DedupPoolAlloc *names;

    if (names == NULL)
        names = VG_(newDedupPA)(POOL_SIZE, 1, VG_(malloc), "names", VG_(free));
    return VG_(allocEltDedupPA)(names, VG_(strlen)(name) + 1, name);
}

const char *source_file_at(Addr address, uint64_t *line)
{
    static char path[VKI_PATH_MAX];
    const HChar *folder = "", *file = "";
    UInt number = 0;

    VG_(get_filename_linenum)(VG_(current_DiEpoch)(), address, &file, &folder, &number);
    *line = number;
    if (*folder == '\0' || *file == '/')
        return keep(file);
    VG_(snprintf)(path, sizeof path, "%s/%s", folder, file);
    return keep(path);
}

/* Valgrind tells where a function starts only by the "+N" after its name. */
static Addr start_of_function(Addr address, const char *name)
{
    const SizeT length = VG_(strlen)(name);
    const HChar *with_offset = "";

    if (!VG_(get_fnname_w_offset)(VG_(current_DiEpoch)(), address, &with_offset) ||
        VG_(strlen)(with_offset) <= length)
        return address;
    return address - VG_(strtoull10)(with_offset + length + 1, NULL);
}

bool is_start_of_function(Addr address)
{
    const HChar *name;

    return VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name);
}

/* Valgrind knows .plt, but not .plt.sec and .plt.got. They too lie just before the text. */
static bool is_in_plt(Addr address, const char *object)
{
    for (const DebugInfo *each = NULL; (each = VG_(next_DebugInfo)(each)) != NULL;) {
        const Addr plt = VG_(DebugInfo_get_plt_avma)(each);

        if (plt != 0 && address >= plt &&
            (address < plt + VG_(DebugInfo_get_plt_size)(each) ||
             address < VG_(DebugInfo_get_text_avma)(each)) &&
            VG_STREQ(VG_(DebugInfo_get_filename)(each), object))
            return true;
    }
    return false;
}

static Word compare_names(const void *one, const void *other)
{
    const struct function *a = one, *b = other;

    return VG_(memcmp)(a->names, b->names, sizeof a->names);
}

/* Its file is that of its first instruction, since later ones may be inlined from others. */
struct function *function_at(Addr address)
{
    static OSet *functions;
    const HChar *object = "", *name;
    struct function key = {0};
    uint64_t first_line;

    VG_(get_objname)(VG_(current_DiEpoch)(), address, &object);
    key.names[PMUD_SIM_OBJECT] = object = keep(object);
    const bool has_symbol = VG_(get_fnname)(VG_(current_DiEpoch)(), address, &name);
    key.is_plt = !has_symbol && profile_is_enabled() && is_in_plt(address, object);
    key.names[PMUD_SIM_FUNCTION] = name = keep(has_symbol ? name : key.is_plt ? PLT_NAME : "");
    key.names[PMUD_SIM_FUNCTIONS_FILE] =
        profile_is_enabled() ? source_file_at(start_of_function(address, name), &first_line) : "";

    if (functions == NULL)
        functions = VG_(OSetGen_Create)(0, compare_names, VG_(malloc), "functions", VG_(free));
    struct function *function = VG_(OSetGen_Lookup)(functions, &key);
    if (function != NULL)
        return function;
    function = VG_(OSetGen_AllocNode)(functions, sizeof *function);
    *function = key;
    function->owner = owner_of(function);
    if (has_symbol && pattern_count > 0)
        match_patterns(function);
    VG_(OSetGen_Insert)(functions, function);
    return function;
}
