#include "utils/pmudirect/simulate/geometry.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "src/base/files.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/launch/child.h"

#define HOST_CACHE "/sys/devices/system/cpu/cpu0/cache/index%u/%s"
#define TRUE_CACHES (PMUD_SIM_L3 + 1)

/* The L3 differs among a chip's models. Each row has what one core of the named model can use. */
static const struct machine {
    const char *name;
    const char *caches[TRUE_CACHES];
} machines[] = {
    {"icelake_server", {"32K,8,64", "48K,12,64", "1280K,20,64", "60M,12,64"}}, /* Xeon 8380 */
    {"sapphire_rapids", {"32K,8,64", "48K,12,64", "2M,16,64", "105M,15,64"}},  /* Xeon 8480+ */
    {"zen2", {"32K,8,64", "32K,8,64", "512K,8,64", "16M,16,64"}},              /* EPYC 7742 */
    {"zen3", {"32K,8,64", "32K,8,64", "512K,8,64", "32M,16,64"}},              /* EPYC 7763 */
    {"zen4", {"32K,8,64", "32K,8,64", "1M,8,64", "32M,16,64"}},                /* EPYC 9654 */
    {"zen5", {"32K,8,64", "48K,12,64", "1M,16,64", "32M,16,64"}},              /* EPYC 9755 */
    {"neoverse_n1", {"64K,4,64", "64K,4,64", "1M,8,64", "32M,16,64"}},         /* Graviton2 */
    {"neoverse_v1", {"64K,4,64", "64K,4,64", "1M,8,64", "32M,16,64"}},         /* Graviton3 */
    {"neoverse_v2", {"64K,4,64", "64K,4,64", "1M,8,64", "114M,12,64"}},        /* Grace */
};

static bool is_tlb(enum pmud_sim_cache cache)
{
    return cache >= TRUE_CACHES;
}

/* 0 unless the text is a number, perhaps with K, M or G, and then `follower`. */
static uint64_t take_size(const char **text, char follower)
{
    static const char suffixes[] = "KMG";
    char *end;

    if (!isdigit((unsigned char)**text))
        return 0;
    uint64_t size = MIN(strtoull(*text, &end, 10), UINT32_MAX);
    const char *suffix = *end != '\0' ? strchr(suffixes, toupper((unsigned char)*end)) : NULL;
    if (suffix != NULL) {
        size <<= 10 * (suffix - suffixes + 1);
        end++;
    }
    if (*end != follower)
        return 0;
    *text = end + (follower != '\0');
    return size;
}

/* Gives what is wrong with the text, or NULL. */
static const char *parse(enum pmud_sim_cache cache, const char *text,
                         struct pmud_sim_geometry *parsed)
{
    const uint64_t size = take_size(&text, ',');

    *parsed = pmud_sim_default_geometry(cache);
    parsed->ways = take_size(&text, ',');
    parsed->line_size = take_size(&text, '\0');
    if (size == 0 || parsed->ways == 0 || parsed->line_size == 0)
        return is_tlb(cache) ? "it takes ENTRIES,WAYS,PAGE, such as 64,4,4K"
                             : "it takes SIZE,WAYS,LINE, such as 32K,8,64";
    parsed->lines = is_tlb(cache) ? size : size / parsed->line_size;

    const char *fault = pmud_sim_geometry_fault(parsed);
    if (fault == NULL && !is_tlb(cache) && size % parsed->line_size != 0)
        return "the size must be a whole number of lines";
    return fault;
}

void geometry_choose(struct geometry *geometry, enum pmud_sim_cache cache, const char *value)
{
    const char *fault = parse(cache, value, &geometry->caches[cache]);

    if (fault != NULL)
        misuse("--%s %s: %s", geometry->caches[cache].name, value, fault);
}

/* One of the files in which Linux describes that cache, or NULL. */
static const char *hosts(enum pmud_sim_cache cache, const char *file)
{
    static const char *const wanted[TRUE_CACHES][2] = {
        {"1", "Instruction"}, {"1", "Data"}, {"2", "Unified"}, {"3", "Unified"}};
    char level[16], type[16], text[4096];

    for (unsigned i = 0; pmud_read_text(level, sizeof level, HOST_CACHE, i, "level"); i++)
        if (pmud_read_text(type, sizeof type, HOST_CACHE, i, "type") &&
            strcmp(level, wanted[cache][0]) == 0 && strcmp(type, wanted[cache][1]) == 0 &&
            pmud_read_text(text, sizeof text, HOST_CACHE, i, file))
            return intern(text);
    return NULL;
}

uint64_t host_cache_bytes(enum pmud_sim_cache cache)
{
    const char *size = hosts(cache, "size");

    return size != NULL ? take_size(&size, '\0') : 0;
}

const char *host_cache_cpus(enum pmud_sim_cache cache)
{
    return hosts(cache, "shared_cpu_list");
}

static void choose_hosts(struct geometry *geometry, enum pmud_sim_cache cache)
{
    const char *name = pmud_sim_default_geometry(cache).name, *size = hosts(cache, "size"),
               *ways = hosts(cache, "ways_of_associativity"),
               *line = hosts(cache, "coherency_line_size");

    if (size == NULL || ways == NULL || line == NULL)
        quit(EXIT_NOT_RUN,
             "Linux does not describe this machine's %s" PMUD_FIX "add --%s SIZE,WAYS,LINE", name,
             name);
    const char *text = kept("%s,%s,%s", size, ways, line);
    const char *fault = parse(cache, text, &geometry->caches[cache]);
    if (fault != NULL)
        quit(EXIT_NOT_RUN,
             "Linux says that this machine's %s is %s, but %s" PMUD_FIX "add --%s SIZE,WAYS,LINE",
             name, text, fault, name);
}

static const struct machine *find_machine(const char *name)
{
    const char *names = "host";

    FOR_EACH(machine, machines, LENGTH(machines)) {
        if (strcasecmp(machine->name, name) == 0)
            return machine;
        names = joined(names, " ", machine->name);
    }
    misuse("there is no machine '%s'; there are: %s", name, names);
}

void geometry_complete(struct geometry *geometry)
{
    const char *name = geometry->machine;
    const struct machine *machine =
        name != NULL && strcasecmp(name, "host") != 0 ? find_machine(name) : NULL;

    for (enum pmud_sim_cache cache = 0; cache < PMUD_SIM_CACHES; cache++) {
        if (geometry->caches[cache].name != NULL)
            continue;
        if (name == NULL || is_tlb(cache))
            geometry->caches[cache] = pmud_sim_default_geometry(cache);
        else if (machine != NULL)
            geometry_choose(geometry, cache, machine->caches[cache]);
        else
            choose_hosts(geometry, cache);
    }
}

static const char *size_as_text(uint64_t size)
{
    static const char *const suffixes[] = {"", "K", "M", "G"};
    size_t power = 0;

    for (; size % 1024 == 0 && power < LENGTH(suffixes) - 1; power++)
        size /= 1024;
    return kept("%" PRIu64 "%s", size, suffixes[power]);
}

const char *geometry_as_text(const struct geometry *geometry)
{
    const char *text = NULL;

    for (enum pmud_sim_cache i = 0; i < PMUD_SIM_CACHES; i++) {
        const struct pmud_sim_geometry *cache = &geometry->caches[i];

        text = joined(text, "; ",
                      kept("%s %s,%" PRIu64 ",%s", cache->name,
                           size_as_text(is_tlb(i) ? cache->lines : cache->lines * cache->line_size),
                           cache->ways, size_as_text(cache->line_size)));
    }
    return geometry->machine != NULL ? kept("%s (from %s)", text, geometry->machine) : text;
}

void geometry_as_json(json_object *parent, const char *key, const struct geometry *geometry)
{
    json_object *top = json_add_object(parent, key);

    json_text(top, "machine", geometry->machine);
    for (enum pmud_sim_cache i = 0; i < PMUD_SIM_CACHES; i++) {
        const struct pmud_sim_geometry *cache = &geometry->caches[i];
        json_object *object = json_add_object(top, cache->name);

        json_integer(object, is_tlb(i) ? "entries" : "bytes",
                     (long double)(is_tlb(i) ? cache->lines : cache->lines * cache->line_size));
        json_integer(object, "ways", (long double)cache->ways);
        json_integer(object, is_tlb(i) ? "page_bytes" : "line_bytes",
                     (long double)cache->line_size);
    }
}
