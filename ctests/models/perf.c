/* The fake perf_event's files and system calls. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "ctests/models/cpus.h"
#include "ctests/models/descriptors.h"
#include "ctests/models/perf_state.h"
#include "ctests/models/root.h"

#define PMU_FOLDER "/sys/bus/event_source/devices/"
#define PMU_TYPE_SHIFT 32
#define READ_FORMATS                                                                               \
    (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |         \
     PERF_FORMAT_ID)

struct perf_state perf;
static struct perf_event_attr last_hardware_event;
static uint64_t last_id;

static const char *pmu_file(const struct perf_pmu *pmu, const char *name)
{
    static char path[128];

    snprintf(path, sizeof path, PMU_FOLDER "%s/%s", pmu->name, name);
    return path;
}

static void register_pmu(const struct perf_pmu *pmu)
{
    char cpus[4 * CPU_TOTAL] = "";

    root_write(pmu_file(pmu, "type"), "%u", pmu->type);
    /* Only root can read it. */
    if (pmu->has_rdpmc && perf.setup.privileged)
        root_write(pmu_file(pmu, "rdpmc"), "%d", perf.setup.rdpmc);
    for (int cpu = 0; cpu < CPU_TOTAL; cpu++)
        if (pmu->cpus & BIT(cpu))
            snprintf(cpus + strlen(cpus), sizeof cpus - strlen(cpus), ",%d", cpu);
    if (pmu->cpus != 0)
        root_write(pmu_file(pmu, "cpus"), "%s", cpus + 1);
    for (const uint16_t *code = pmu->listed_codes; code != NULL && *code != 0; code++) {
        char name[32];

        snprintf(name, sizeof name, "events/code_%x", *code);
        root_write(pmu_file(pmu, name), "event=0x%04x", *code);
    }
}

void perf_boot(const struct perf_setup *setup)
{
    perf.setup = *setup;
    root_write("/proc/sys/kernel/perf_event_paranoid", "%d", setup->paranoid);
    root_write("/proc/sys/kernel/nmi_watchdog", "%d", setup->watchdog);
    root_write(PMU_FOLDER "software/type", "%d", PERF_TYPE_SOFTWARE);
    for (size_t i = 0; i < MAX_PMUS && setup->pmus[i] != NULL; i++)
        register_pmu(setup->pmus[i]);
}

const struct perf_event_attr *perf_last_hardware_event(void)
{
    return &last_hardware_event;
}

unsigned perf_group_size(uint64_t code)
{
    struct perf_event *members[MAX_PERF_EVENTS];

    for (unsigned i = 0; i < perf.event_count; i++)
        if (perf.events[i]->pmu != NULL && perf.events[i]->selector == code)
            return perf_members(perf.events[i]->leader, members);
    return 0;
}

bool perf_is_filtered(void)
{
    return perf.setup.seccomp;
}

static const struct generic_event *find_generic(const struct perf_pmu *pmu, uint32_t type,
                                                uint64_t config)
{
    for (const struct generic_event *row = pmu->generic_events; row->exists; row++)
        if (row->type == type && row->config == config)
            return row;
    return NULL;
}

/* The way back from the call that enabled an event takes a cycle, if it runs at all. */
static void count_return_to_user(struct perf_event *event)
{
    if (event->pmu == NULL || !event->is_running || event->time_running != 0)
        return;
    const struct generic_event *cycles =
        find_generic(event->pmu, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
    if ((cycles == NULL || event->selector != cycles->code) &&
        (perf.setup.ever_present == 0 || event->selector != perf.setup.ever_present))
        return;
    for (unsigned i = 0; i < perf.event_count; i++)
        if (perf.events[i]->leader == event->leader) {
            perf.events[i]->time_enabled++;
            perf.events[i]->time_running++;
        }
    event->count += !perf.setup.counts_nothing && !event->attr.exclude_user;
}

static void apply_change(void)
{
    perf_reschedule();
    for (unsigned i = 0; i < perf.event_count; i++)
        count_return_to_user(perf.events[i]);
    perf_reschedule();
}

static long read_event(void *object, void *buffer, size_t size, uint64_t offset)
{
    const struct perf_event *event = object;
    const uint64_t format = event->attr.read_format;
    const struct perf_event *timed = format & PERF_FORMAT_GROUP ? event->leader : event;
    struct perf_event *members[MAX_PERF_EVENTS];
    const unsigned count = format & PERF_FORMAT_GROUP ? perf_members(event->leader, members) : 0;
    uint64_t record[4 + 2 * MAX_PERF_EVENTS], *end = record;

    (void)offset;
    if (event->state == EVENT_ERROR)
        return 0;
    *end++ = format & PERF_FORMAT_GROUP ? count : event->count;
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        *end++ = timed->time_enabled;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        *end++ = timed->time_running;
    if (format & PERF_FORMAT_ID && count == 0)
        *end++ = event->id;
    for (unsigned i = 0; i < count; i++) {
        *end++ = members[i]->count;
        if (format & PERF_FORMAT_ID)
            *end++ = members[i]->id;
    }

    const size_t length = (size_t)(end - record) * sizeof *record;
    if (size < length)
        return -ENOSPC;
    memcpy(buffer, record, length);
    return (long)length;
}

static long control_event(void *object, unsigned long request, void *argument)
{
    struct perf_event *targets[MAX_PERF_EVENTS] = {object};

    if (request == PERF_EVENT_IOC_ID) {
        memcpy(argument, &targets[0]->id, sizeof targets[0]->id);
        return 0;
    }
    const unsigned count =
        (uintptr_t)argument & PERF_IOC_FLAG_GROUP ? perf_members(targets[0]->leader, targets) : 1;

    for (unsigned i = 0; i < count; i++) {
        struct perf_event *event = targets[i];

        if (request == PERF_EVENT_IOC_ENABLE)
            event->state = EVENT_ON;
        else if (request == PERF_EVENT_IOC_DISABLE)
            event->state = event->state == EVENT_ON ? EVENT_OFF : event->state;
        else if (request == PERF_EVENT_IOC_RESET)
            event->count = 0;
        else
            violation("perf ioctl %#lx is not modelled", request);
    }
    apply_change();
    /* The call takes a moment, so that its times show at once whether the event found room. */
    for (unsigned i = 0; i < count && request == PERF_EVENT_IOC_ENABLE; i++)
        perf_pass_time(targets[i], 1);
    return 0;
}

static long map_event(void *object, size_t size, void **address)
{
    struct perf_event *event = object;

    if (event->page != NULL)
        violation("mapping a perf event twice is not modelled");
    *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*address == MAP_FAILED)
        return -errno;
    event->page = *address;
    perf_reschedule();
    return 0;
}

static void close_event(void *object)
{
    struct perf_event *closed = object;
    unsigned kept = 0;

    closed->is_closed = true;
    if (closed->page != NULL && closed->state != EVENT_OFF)
        violation("a perf event is closed while mapped, so it goes on counting");
    if (closed->page != NULL)
        return;
    for (unsigned i = 0; i < perf.event_count; i++) {
        struct perf_event *event = perf.events[i];

        if (event->leader == object)
            event->leader = event;
        if (event != object)
            perf.events[kept++] = event;
    }
    perf.event_count = kept;
    free(object);
    perf_reschedule();
}

void perf_forget_page(const void *address)
{
    for (unsigned i = 0; i < perf.event_count; i++) {
        struct perf_event *event = perf.events[i];

        if (event->page != address)
            continue;
        event->page = NULL;
        if (event->is_closed)
            close_event(event);
        return;
    }
}

static const struct file_operations operations = {
    .read = read_event, .ioctl = control_event, .map = map_event, .close = close_event};

static int check_permission(const struct perf_event_attr *attr, pid_t task)
{
    const int most_allowed = task == -1 ? 0 : attr->exclude_kernel ? 2 : 1;

    if (perf.setup.seccomp)
        return -EPERM;
    if (perf.setup.policy)
        return -EACCES;
    return perf.setup.privileged || perf.setup.paranoid <= most_allowed ? 0 : -EACCES;
}

/* An event that names no PMU goes to the one whose type is PERF_TYPE_RAW, or else to the first. */
static const struct perf_pmu *find_pmu(uint32_t type)
{
    for (size_t i = 0; i < MAX_PMUS && perf.setup.pmus[i] != NULL; i++)
        if (perf.setup.pmus[i]->type == type)
            return perf.setup.pmus[i];
    return type == PERF_TYPE_RAW ? perf.setup.pmus[0] : NULL;
}

static int choose_pmu_and_code(struct perf_event *event)
{
    const struct perf_event_attr *attr = &event->attr;

    if (attr->type == PERF_TYPE_SOFTWARE)
        return attr->config < PERF_COUNT_SW_MAX ? 0 : -ENOENT;
    if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) {
        const uint32_t type = attr->config >> PMU_TYPE_SHIFT;

        if (type != 0 && perf.setup.no_extended_types)
            return -ENOENT;
        event->pmu = find_pmu(type != 0 ? type : PERF_TYPE_RAW);
        const struct generic_event *generic =
            event->pmu ? find_generic(event->pmu, attr->type, (uint32_t)attr->config) : NULL;
        if (generic == NULL)
            return -ENOENT;
        event->selector = generic->code;
    } else {
        event->pmu = find_pmu(attr->type);
        if (event->pmu == NULL)
            return -ENOENT;
        event->selector = attr->config & event->pmu->config_bits;
    }
    if (event->cpu >= 0 && event->pmu->cpus != 0 && (event->pmu->cpus & BIT(event->cpu)) == 0)
        return -ENOENT;
    if (event->pmu->needs_exclude_guest && !attr->exclude_guest)
        return -EOPNOTSUPP;
    const bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
                          attr->exclude_idle || attr->exclude_host || attr->exclude_guest;
    return excludes && event->pmu->no_privilege_filter ? -EOPNOTSUPP : 0;
}

static int join_group(struct perf_event *event, int leader)
{
    struct perf_event *members[MAX_PERF_EVENTS];

    event->leader = leader < 0 ? event : descriptor_object(leader, &operations);
    if (event->leader == NULL)
        return -EBADF;
    if (leader >= 0 && (event->leader->leader != event->leader || event->attr.pinned ||
                        event->attr.exclusive || event->leader->cpu != event->cpu))
        return -EINVAL;
    for (unsigned i = perf_members(event->leader, members); i-- > 0;)
        if (event->pmu != NULL && members[i]->pmu != NULL && members[i]->pmu != event->pmu)
            return -EINVAL;
    if (perf_is_metric(event) && event->leader->selector != TOPDOWN_SLOTS)
        return -EINVAL;
    return perf_group_fits_alone(event->leader) ? 0 : -EINVAL;
}

long perf_open(const struct perf_event_attr *attr, pid_t task, int cpu, int leader)
{
    long result = check_permission(attr, task);

    if (result != 0)
        return result;
    if (attr->sample_period != 0 || (attr->read_format & ~(uint64_t)READ_FORMATS) != 0)
        violation("sampling, and read formats beyond groups, times and ids, are not modelled");
    if (cpu >= CPU_TOTAL || (task == -1 && cpu < 0))
        return -EINVAL;
    struct perf_event *event = perf.event_count < MAX_PERF_EVENTS ? malloc(sizeof *event) : NULL;
    if (event == NULL)
        return -ENOMEM;

    *event = (struct perf_event){.attr = *attr,
                                 .id = ++last_id,
                                 .thread = pthread_self(),
                                 .cpu = cpu,
                                 .state = attr->disabled ? EVENT_OFF : EVENT_ON};
    perf.events[perf.event_count++] = event;
    result = choose_pmu_and_code(event);
    if (result == 0)
        result = join_group(event, leader);
    if (result == 0)
        result = descriptor_open(&operations, event);
    if (result < 0) {
        close_event(event);
        return result;
    }
    if (event->pmu != NULL)
        last_hardware_event = *attr;
    apply_change();
    return result;
}
