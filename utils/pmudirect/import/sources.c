/* Finds the chips in Linux's pmu-events, Intel's perfmon and Arm's data. */
#include <ctype.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/catalog/cpu.h"
#include "utils/pmudirect/command.h"
#include "utils/pmudirect/import/import.h"

#define MAP "mapfile.csv"
#define OTHER_TYPES ",uncore,uncore experimental,offcore,metrics,fp_arith_inst,retire latency,"
#define MOST_MAP_LINES 2000
/* As from perfmon's SPR/events/FILE, or Linux's arm64/arm/CHIP/FILE. */
#define MOST_STEPS_TO_MAP 3

/* A chip's folder or file, and the CPUs that it is for. */
struct source {
    struct source *next;
    const char *path;
    const char *pmu; /* NULL if each event's Unit says */
    struct cpu_range *ranges;
    size_t range_count;
};

/* What Intel's map calls the kinds of core. */
static const char *const core_roles[PMUD_CORE_KINDS] = {
    [PMUD_P_CORE] = "Core", [PMUD_E_CORE] = "Atom", [PMUD_LOW_POWER_CORE] = "LowPower_Atom"};

/* For tsearch */
static void *shared_events;
struct shared_event {
    const char *name;
    json_object *fields;
};

static bool holds(const char *folder, const char *name)
{
    return access(kept("%s/%s", folder, name), F_OK) == 0;
}

/* Tables */

/* Intel has a file for each kind of core in a hybrid, named CHIP_KIND_core.json. */
static const char *name_of(const struct source *source)
{
    char name[61];

    snprintf(name, sizeof name, "%.60s", basename(source->path));
    char *suffix = strstr(name, "_core.json");
    if (suffix != NULL && source->pmu != NULL)
        suffix = strchr(name, '_');
    if (suffix != NULL || (suffix = strstr(name, ".json")) != NULL)
        *suffix = '\0';
    for (char *at = name; *at != '\0'; at++)
        *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
    if (*name == '\0')
        quit(EXIT_FAILURE, "%s: its name is empty", source->path);
    return intern(name);
}

static struct import_table *add_table(struct import_table **tables, const struct source *source,
                                      const char *pmu)
{
    struct import_table *table = allocated(calloc(1, sizeof *table));
    const size_t size = source->range_count * sizeof *source->ranges;

    table->name = name_of(source);
    table->pmu = pmu;
    table->vendor = source->ranges[0].vendor;
    table->ranges = memcpy(allocated(malloc(size)), source->ranges, size);
    table->range_count = source->range_count;
    table->rows = allocated(open_memstream(&table->text, &table->size));
    table->names = allocated(json_object_new_object());
    while (*tables != NULL)
        tables = &(*tables)->next;
    return *tables = table;
}

/* Events */

/* NULL for such as Linux's list of metric groups. */
static json_object *events_in(json_object *file, const char *path)
{
    json_object *events = file;

    if (json_object_is_type(file, json_type_object) &&
        !json_object_object_get_ex(file, "Events", &events) &&
        !json_object_object_get_ex(file, "events", &events))
        return NULL;
    if (!json_object_is_type(events, json_type_array))
        quit(EXIT_FAILURE, "%s: it holds no list of events", path);
    for (size_t i = 0; i < json_object_array_length(events); i++)
        if (!json_object_is_type(json_object_array_get_idx(events, i), json_type_object))
            quit(EXIT_FAILURE, "%s: item %zu of its list is no object", path, i + 1);
    return events;
}

static int compare_events(const void *first, const void *second)
{
    return strcasecmp(((const struct shared_event *)first)->name,
                      ((const struct shared_event *)second)->name);
}

/* Linux keeps Arm's shared events beside the map. */
static void read_shared_events(const char *folder)
{
    const char **paths = list_event_files(folder);

    for (const char **path = paths; *path != NULL; path++) {
        json_object *file = read_json(*path), *events = events_in(file, *path);

        for (size_t i = 0; events != NULL && i < json_object_array_length(events); i++) {
            json_object *event = json_object_array_get_idx(events, i);
            const struct shared_event shared = {text_field(event, "EventName", *path), event};
            bool is_new = false;

            if (shared.name != NULL)
                find_or_add(&shared_events, &shared, sizeof shared, compare_events, &is_new);
            if (is_new)
                json_object_get(event);
        }
        json_object_put(file);
    }
    free(paths);
}

/* The shared event fills in what this one leaves out. False if it names a shared metric. */
static bool inherit(json_object *event, const char *path)
{
    const char *name = text_field(event, "ArchStdEvent", path);

    if (name == NULL)
        return true;
    struct shared_event **model =
        tfind(&(struct shared_event){.name = name}, &shared_events, compare_events);
    if (model == NULL && strstr(basename(path), "metrics") != NULL)
        return false;
    if (model == NULL)
        quit(EXIT_FAILURE,
             "%s: it refers to the shared event %.80s, which no file beside " MAP " defines", path,
             name);
    json_object_object_foreach((*model)->fields, field, value) {
        if (!json_object_object_get_ex(event, field, NULL) &&
            json_object_object_add(event, field, json_object_get(value)) != 0)
            allocated(NULL);
    }
    return true;
}

/* Its kind of core, or PMUD_CORE_KINDS for a metric, an uncore event or a count of counters. */
static enum pmud_core_kind kind_of(json_object *event, const struct source *source,
                                   const char *path)
{
    static const char *const foreign[] = {"MetricName", "MetricExpr", "Compat", "CountersNumFixed",
                                          "CountersNumGeneric"};
    const char *unit = text_field(event, "Unit", path);
    enum pmud_core_kind kind = PMUD_EVERY_CORE;

    for (size_t i = 0; i < LENGTH(foreign); i++)
        if (json_object_object_get_ex(event, foreign[i], NULL))
            return PMUD_CORE_KINDS;
    if (unit == NULL)
        unit = source->pmu != NULL ? source->pmu : pmud_kind_name(PMUD_EVERY_CORE);
    while (kind < PMUD_CORE_KINDS && strcmp(pmud_kind_name(kind), unit) != 0)
        kind++;
    return kind;
}

static void read_source(const struct source *source, struct import_table **tables)
{
    struct import_table *own[PMUD_CORE_KINDS] = {NULL};
    const char **paths = list_event_files(source->path);

    for (const char **path = paths; *path != NULL; path++) {
        json_object *file = read_json(*path), *events = events_in(file, *path);

        for (size_t i = 0; events != NULL && i < json_object_array_length(events); i++) {
            json_object *event = json_object_array_get_idx(events, i);
            const enum pmud_core_kind kind = kind_of(event, source, *path);

            if (kind == PMUD_CORE_KINDS || !inherit(event, *path))
                continue;
            if (own[kind] == NULL)
                own[kind] = add_table(tables, source, pmud_kind_name(kind));
            add_event(own[kind], event, *path);
        }
        json_object_put(file);
    }
    free(paths);
    for (size_t kind = 0; kind < PMUD_CORE_KINDS; kind++)
        if (own[kind] != NULL && fclose(own[kind]->rows) != 0)
            allocated(NULL);
}

/* Reads the sources, and frees them. `map_folder` may be NULL. */
static void read_each(struct source *sources, const char *map_folder, struct import_table **tables)
{
    for (struct source *next; sources != NULL; sources = next) {
        const bool has_cpus = sources->range_count > 0;

        if (has_cpus && shared_events == NULL && map_folder != NULL &&
            strcmp(sources->ranges[0].vendor, PMUD_ARM_VENDOR) == 0)
            read_shared_events(map_folder);
        if (has_cpus)
            read_source(sources, tables);
        next = sources->next;
        free(sources->ranges);
        free(sources);
    }
}

/* Maps */

static struct source *find_source(struct source **sources, const char *path, const char *pmu)
{
    while (*sources != NULL && (strcmp((*sources)->path, path) != 0 || (*sources)->pmu != pmu))
        sources = &(*sources)->next;
    if (*sources == NULL) {
        *sources = allocated(calloc(1, sizeof **sources));
        (*sources)->path = intern(path);
        (*sources)->pmu = pmu;
    }
    return *sources;
}

static bool is_within(const char *path, const char *part)
{
    const size_t length = strlen(part);

    return strncmp(path, part, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

struct map {
    const char *folder, *wanted, *path;
    unsigned line;
    struct source *sources;
    struct taken_cpus taken[PMUD_CORE_KINDS];
};

/* A line is the CPUs, a version, a path and a type. Intel's adds a kind of core as the seventh. */
static void read_map_line(struct map *map, char *line)
{
    const char *columns[7] = {NULL};
    enum pmud_core_kind kind = PMUD_EVERY_CORE;

    for (size_t i = 0; i < LENGTH(columns); i++)
        columns[i] = line != NULL ? strsep(&line, ",") : "";
    if (*columns[2] == '\0' || *columns[3] == '\0')
        quit(EXIT_FAILURE, "%s:%u: the line lacks a path or a type", map->path, map->line);
    if (strstr(OTHER_TYPES, kept(",%s,", columns[3])) != NULL)
        return;
    if (strcmp(columns[3], "hybridcore") != 0 && strcmp(columns[3], "core") != 0) {
        complain("%s:%u: skipped: pmudirect knows no type of list named '%.40s'", map->path,
                 map->line, columns[3]);
        return;
    }
    if (strcmp(columns[3], "hybridcore") == 0)
        for (kind = PMUD_P_CORE;
             kind < PMUD_CORE_KINDS && strcmp(core_roles[kind], columns[6]) != 0;)
            kind++;
    if (kind == PMUD_CORE_KINDS) {
        complain("%s:%u: skipped: pmudirect knows no kind of core named '%.40s'", map->path,
                 map->line, columns[6]);
        return;
    }

    /* A line that is not wanted still takes its CPUs from the later ones. */
    const char *path = kept("%s/%s", map->folder, columns[2] + strspn(columns[2], "/"));
    struct source unwanted = {0}, *source = &unwanted;
    if (is_within(path, map->wanted))
        source =
            find_source(&map->sources, path, kind != PMUD_EVERY_CORE ? pmud_kind_name(kind) : NULL);
    if (!parse_cpus(columns[0], &map->taken[kind], &source->ranges, &source->range_count))
        quit(EXIT_FAILURE, "%s:%u: '%.80s' names no CPUs of Intel, AMD or Arm", map->path,
             map->line, columns[0]);
    if (source->range_count > 0 &&
        strcmp(source->ranges[0].vendor, source->ranges[source->range_count - 1].vendor) != 0)
        quit(EXIT_FAILURE, "%s:%u: an earlier line gives these events to another vendor", map->path,
             map->line);
    free(unwanted.ranges);
}

/* Reads the chips that lie within `wanted`. */
static void read_map(const char *folder, const char *wanted, struct import_table **tables)
{
    struct map map = {.folder = folder, .wanted = wanted, .path = kept("%s/" MAP, folder)};
    char *text = read_text(map.path);

    for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL;) {
        line[strcspn(line, "\r")] = '\0';
        if (++map.line > MOST_MAP_LINES)
            quit(EXIT_FAILURE, "%s: it has over %d lines", map.path, MOST_MAP_LINES);
        if (line[strspn(line, " \t,")] != '\0' && *line != '#' &&
            strstr(line, "Family-model,") == NULL)
            read_map_line(&map, line);
    }
    read_each(map.sources, folder, tables);
    for (size_t kind = 0; kind < PMUD_CORE_KINDS; kind++)
        free(map.taken[kind].families);
    free(text);
}

/* The nearest folder from the path upwards that has a map, or NULL. */
static const char *find_map(const char *path)
{
    for (unsigned steps = 0; !holds(path, MAP); steps++) {
        if (steps == MOST_STEPS_TO_MAP || strchr(path, '/') == NULL)
            return NULL;
        path = kept("%.*s", (int)(strrchr(path, '/') - path), path);
    }
    return path;
}

/* Without a map */

static bool add_cpus(struct source *source, const char *cpus)
{
    struct taken_cpus taken = {0};
    const bool is_known = parse_cpus(cpus, &taken, &source->ranges, &source->range_count);

    free(taken.families);
    return is_known;
}

static void add_arm_cpu(struct source **sources, const char *path, json_object *cpuid)
{
    const char *text = json_object_get_string(cpuid);

    if (text == NULL || strncmp(text, "0x", 2) != 0 ||
        !add_cpus(find_source(sources, path, NULL), text))
        quit(EXIT_FAILURE, "%s: its cpuid, %.40s, is no implementer and part", path,
             json_object_to_json_string(cpuid));
}

/* Each of Arm's files names its own CPUs. */
static void read_arm_data(const char *folder, struct import_table **tables)
{
    struct source *sources = NULL;
    const char **paths = list_event_files(folder);

    for (const char **path = paths; *path != NULL; path++) {
        json_object *file = read_json(*path), *cpuids = json_object_object_get(file, "cpuids");

        if (json_object_is_type(cpuids, json_type_array))
            for (size_t i = 0; i < json_object_array_length(cpuids); i++)
                add_arm_cpu(&sources, *path, json_object_array_get_idx(cpuids, i));
        else if (json_object_object_get(file, "cpuid") != NULL)
            add_arm_cpu(&sources, *path, json_object_object_get(file, "cpuid"));
        json_object_put(file);
    }
    free(paths);
    read_each(sources, NULL, tables);
}

/* Steps down from the top of Linux's tree, or of Arm's. */
static const char *descend(const char *path)
{
    static const char *const steps[][2] = {
        {"tools/perf/pmu-events/arch", "tools/perf/pmu-events/arch"},
        {"jevents.py", "arch"},
        {"cpus.json", "pmu"}};

    for (size_t i = 0; i < LENGTH(steps); i++)
        if (holds(path, steps[i][0]) && holds(path, steps[i][1]))
            return kept("%s/%s", path, steps[i][1]);
    return path;
}

struct import_table *read_sources(const char *path, const char *cpus)
{
    static const char *const architectures[] = {"x86", "arm64"};
    struct import_table *tables = NULL;
    char whole_path[PATH_MAX];

    if (realpath(path, whole_path) == NULL)
        quit(EXIT_FAILURE, "%s: %m", path);
    const char *real = descend(whole_path), *map_folder = find_map(real);
    if (cpus != NULL) {
        struct source *source = NULL;

        if (!add_cpus(find_source(&source, real, NULL), cpus) || source->range_count == 0)
            misuse("'%s' names no CPUs of Intel, AMD or Arm", cpus);
        read_each(source, map_folder, &tables);
    } else if (map_folder != NULL) {
        read_map(map_folder, real, &tables);
    }
    for (size_t i = 0; cpus == NULL && map_folder == NULL && i < LENGTH(architectures); i++) {
        const char *folder = kept("%s/%s", real, architectures[i]);

        if (holds(folder, MAP))
            read_map(folder, folder, &tables);
    }
    if (cpus == NULL && tables == NULL)
        read_arm_data(real, &tables);
    if (tables == NULL && cpus != NULL)
        quit(EXIT_FAILURE, "%s: it has no core events", path);
    if (tables == NULL)
        quit(EXIT_FAILURE,
             "%s: it has no core events that a " MAP " or a cpuid gives to a CPU" PMUD_FIX
             "name a folder within Linux's pmu-events/arch, Intel's perfmon or Arm's data, or "
             "give --cpu",
             path);
    return tables;
}
