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
    {"libmpi_mpifh*", "*", MPI},
    {"libmpi_usempi*", "*", MPI},
    {"libmpi_cxx*", "*", MPI},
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

/* The first row that matches decides. */
static const struct {
    const char *function;
    int argument;
} callbacks[] = {
    {"*MPI_Op_create*", 0},  {"*GOMP_parallel_end*", -1}, {"*GOMP_parallel*", 0},
    {"*GOMP_teams_reg*", 0}, {"__kmpc_fork_call*", 2},    {"__kmpc_fork_teams*", 2},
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

/* Of the next piece of a name in which brackets and spaces mean nothing. */
static SizeT length_of_piece(const char *at, bool starts_word)
{
    static const char anonymous[] = "(anonymous namespace)";
    const char *sign = at + sizeof "operator" - 1;

    if (VG_STREQN(sizeof anonymous - 1, at, anonymous))
        return sizeof anonymous - 1;
    if (!starts_word || !VG_STREQN((SizeT)(sign - at), at, "operator"))
        return 1;
    sign += VG_STREQN(2, sign, "()") ? 2 : VG_(strspn)(sign, "<");
    sign += VG_(strspn)(sign, ">=!+-*/%&|^~[],");
    return (SizeT)(sign - at) + (*sign == ' ');
}

/* Drops a name's result type, parameters, ABI tags, version, and a suffix such as .constprop.0 or
 * ._omp_fn.1; and if asked, the arguments of its templates. */
static void cut_to_stem(char *name, bool keeps_templates)
{
    char *end = name;
    int depth = 0;

    for (const char *at = name; *at != '\0';) {
        const SizeT length = length_of_piece(at, end == name || end[-1] == ':');

        if (length == 1 && depth == 0 && VG_(strchr)(".@(", *at) != NULL)
            break;
        if (VG_STREQN(5, at, "[abi:")) {
            at += VG_(strcspn)(at, "]");
            at += *at != '\0';
            continue;
        }
        depth += *at == '<';
        const bool is_kept = keeps_templates || depth == 0;

        depth -= *at == '>';
        if (depth == 0 && *at == ' ')
            end = name;
        else if (is_kept)
            end = (char *)VG_(memmove)(end, at, length) + length;
        at += length;
    }
    while (end > name && end[-1] == ' ')
        end--;
    *end = '\0';
}

/* It leaves the stem in `name`. */
static void match_with_stem(struct function *function, char *name)
{
    match_spelling(function, name);
    for (int keeps_templates = true; keeps_templates >= false; keeps_templates--) {
        cut_to_stem(name, keeps_templates);
        if (*name != '\0')
            match_spelling(function, name);
    }
}

static bool is_fortran_at(Addr address)
{
    uint64_t line;
    const char *suffix = VG_(strrchr)(source_file_at(address, &line), '.');

    return suffix != NULL && VG_(tolower)(suffix[1]) == 'f';
}

/* A pattern may spell a name as the tables do: see utils/pmudirect/results/names.c. */
static void match_in_module(struct function *function, const char *symbol, const char *prefix,
                            const char *divider)
{
    if (!VG_STREQN(VG_(strlen)(prefix), symbol, prefix))
        return;
    const char *module = symbol + VG_(strlen)(prefix), *end = VG_(strstr)(module, divider);

    if (end == NULL || end == module)
        return;
    char *name = VG_(malloc)("name", VG_(strlen)(symbol) + 2);

    VG_(strcpy)(name, module);
    VG_(sprintf)(name + (end - module), "::%s", end + VG_(strlen)(divider));
    match_with_stem(function, name);
    VG_(free)(name);
}

static void match_patterns(struct function *function, Addr address)
{
    const char *symbol = function->names[PMUD_SIM_FUNCTION];
    char *name = VG_(strdup)("name", symbol);

    match_with_stem(function, name);
    /* Of a function's two names, Valgrind keeps this one. */
    if (VG_STREQN(5, symbol, "PMPI_"))
        match_spelling(function, symbol + 1);
    match_in_module(function, symbol, "__", "_MOD_");
    match_in_module(function, symbol, "_QM", "P");

    const SizeT length = VG_(strlen)(name); /* of the stem */
    if (length > 1 && name[length - 1] == '_' && is_fortran_at(address)) {
        name[length - 1] = '\0';
        match_spelling(function, name);
        match_in_module(function, name, "", "_mp_");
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

int callback_among_arguments(const struct function *function)
{
    for (unsigned i = 0; i < sizeof callbacks / sizeof *callbacks; i++)
        if (VG_(string_match)(callbacks[i].function, function->names[PMUD_SIM_FUNCTION]))
            return callbacks[i].argument;
    return -1;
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
        match_patterns(function, address);
    VG_(OSetGen_Insert)(functions, function);
    return function;
}
