#include "src/routes/perf/host.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/descriptor.h"
#include "src/base/files.h"
#include "src/catalog/selector.h"
#include "src/routes/perf/open.h"
#include "src/routes/perf/user_read.h"
#include "src/routes/perf/watchdog.h"

#define PROBE_TURNS 2000

static void read_common_events(const char *pmu, struct pmud_cpu *cpu)
{
    struct pmud_common_events listed = {0};
    char folder[320], text[64];

    snprintf(folder, sizeof folder, PMUD_PMU_FOLDER "/%s/events", pmu);
    DIR *events = pmud_open_folder(folder);
    if (events == NULL)
        return;
    for (const char *entry; (entry = pmud_next_entry(events)) != NULL;)
        if (entry[0] != '.' && pmud_read_text(text, sizeof text, "%s/%s", folder, entry) &&
            strncmp(text, "event=", strlen("event=")) == 0)
            pmud_common_events_add(&listed, strtoull(text + strlen("event="), NULL, 16));
    closedir(events);
    pmud_common_events_intersect(&cpu->common, &listed);
}

static void find_core_types(struct pmud_perf_host *host, struct pmud_cpu *cpu)
{
    struct pmud_core_pmus found;

    pmud_find_core_pmus(cpu, &found);
    for (unsigned i = 0; i < found.count; i++) {
        const unsigned place = pmud_cpu_list_has(found.pmus[i].cpus, 0) ? 0 : i;

        host->core_types[i] = host->core_types[place];
        host->core_types[place] = found.pmus[i];
        if (found.pmus[i].kind != PMUD_EVERY_CORE)
            host->kinds |= 1U << found.pmus[i].kind;
        if (pmud_cpu_is_arm(cpu))
            read_common_events(found.pmus[i].name, cpu);
    }
    host->has_driver = found.count > 0;
    host->core_type_count = found.count > 0 ? found.count : 1;
    cpu->hybrid |= found.count > 1;
    /* A kernel older than a hybrid has one PMU, and would give one kind's codes to all. */
    if (found.count > 0 && host->kinds == 0 && pmud_chip_kinds(cpu->chip) != 0)
        cpu->chip = pmud_chip_named("intel_arch");
}

static enum pmud_status refuse_absent_driver(const struct pmud_cpu *cpu)
{
    if (cpu->chip->no_perf != NULL)
        return pmud_refuse(PMUD_NO_DRIVER, "%s", cpu->chip->no_perf);
    if (cpu->virtualised && (cpu->pmu_hidden || cpu->chip->interface == PMUD_INTERFACE_OTHER))
        return pmud_refuse(PMUD_NO_PMU, "the hypervisor gives this virtual machine no PMU" PMUD_FIX
                                        "enable its virtual PMU (QEMU: -cpu host,pmu=on)");
    if (cpu->pmu_hidden)
        return pmud_refuse(PMUD_NO_PMU,
                           "the hypervisor or firmware describes no PMU" PMUD_FIX
                           "enable the virtual PMU (QEMU: -cpu host,pmu=on), or add a pmu node to "
                           "the device tree");
    if (cpu->virtualised)
        return pmud_refuse(PMUD_NO_PMU,
                           "the kernel found no working PMU in this virtual machine" PMUD_FIX
                           "enable its virtual PMU (QEMU: -cpu host,pmu=on)");
    return pmud_refuse(PMUD_NO_DRIVER, "the kernel has no perf driver for this PMU" PMUD_FIX
                                       "boot a kernel that has one (dmesg | grep -i 'perf\\|pmu')");
}

void pmud_perf_survey_software(struct pmud_perf_host *host, const struct pmud_cpu *cpu)
{
    *host = (struct pmud_perf_host){
        .cpu = cpu,
        .paranoid = pmud_read_number("/proc/sys/kernel/perf_event_paranoid", 0),
        .core_type_count = 1,
    };
    pmud_descriptors_prepare();
    host->may_count_kernel = pmud_perf_try_target(host, 0, PMUD_ANY_CPU, true) == PMUD_OK;
    pmud_keep_reason(&host->software, host->may_count_kernel
                                          ? PMUD_OK
                                          : pmud_perf_try_target(host, 0, PMUD_ANY_CPU, false));
}

void pmud_perf_survey(struct pmud_perf_host *host, struct pmud_cpu *cpu)
{
    pmud_perf_survey_software(host, cpu);
    host->watchdog = pmud_watchdog_holds_counter(cpu);
    find_core_types(host, cpu);
    /* No permission would help a machine that has no PMU, so that cause comes first. */
    pmud_keep_reason(&host->hardware, host->has_driver ? pmud_repeat_reason(&host->software)
                                                       : refuse_absent_driver(cpu));
    pmud_keep_reason(&host->user_reads, host->hardware.status != PMUD_OK
                                            ? pmud_repeat_reason(&host->hardware)
                                            : pmud_user_reads_allowed());
}

struct reading {
    uint64_t count, time_running;
};

static bool read_after_some_work(int descriptor, struct reading *reading)
{
    for (volatile unsigned turn = 0; turn < PROBE_TURNS; turn++)
        continue;
    return read(descriptor, reading, sizeof *reading) == sizeof *reading;
}

static enum pmud_status see_cycles_count(int descriptor)
{
    struct reading reading;

    if (!read_after_some_work(descriptor, &reading))
        return pmud_refuse_errno("reading a perf event");
    /* If others hold every counter just now, the PMU is in use, and so it works. */
    if (reading.count == 0 && reading.time_running != 0)
        return pmud_refuse(PMUD_NOT_COUNTING,
                           "the PMU takes events but counts nothing" PMUD_FIX
                           "enable the hypervisor's virtual PMU (QEMU: -cpu host,pmu=on)");
    return PMUD_OK;
}

static int open_cycles(const struct pmud_cpu *cpu, struct perf_event_attr *attr)
{
    *attr = (struct perf_event_attr){.type = PERF_TYPE_HARDWARE,
                                     .config = PERF_COUNT_HW_CPU_CYCLES,
                                     .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
                                     .exclude_kernel = !cpu->no_privilege_filter,
                                     .exclude_guest = cpu->needs_exclude_guest};
    return pmud_perf_open_attr(attr, 0, PMUD_ANY_CPU, -1);
}

/* KVM strikes these off the PMU's list, though they count. It does the same to events that the host
 * filters out, which read 0, so only a trial can tell. They came to the architecture with STALL. */
static void find_hidden_stall_slots(struct pmud_cpu *cpu)
{
    if (cpu->hybrid || !pmud_common_events_have(&cpu->common, PMUD_ARM_STALL))
        return;
    for (uint64_t code = PMUD_ARM_STALL_SLOT_BACKEND; code <= PMUD_ARM_STALL_SLOT; code++) {
        struct perf_event_attr attr = {.type = PERF_TYPE_RAW,
                                       .config = code,
                                       .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
                                       .exclude_kernel = 1};
        struct reading reading;

        if (pmud_common_events_have(&cpu->common, code))
            continue;
        int descriptor = pmud_perf_open_attr(&attr, 0, PMUD_ANY_CPU, -1);
        if (descriptor >= 0 && read_after_some_work(descriptor, &reading) && reading.count != 0)
            pmud_common_events_add(&cpu->common, code);
        pmud_close(&descriptor);
    }
}

static enum pmud_status probe_hardware(const struct pmud_perf_host *host, struct pmud_cpu *cpu)
{
    struct perf_event_attr attr;
    int descriptor = open_cycles(cpu, &attr);

    /* This is how a driver says that its PMU has no privilege filter: Arm's by the first, and
     * RISC-V's by the second. */
    if (descriptor < 0 && (errno == EOPNOTSUPP || errno == EINVAL) && host->has_driver &&
        !cpu->no_privilege_filter) {
        cpu->no_privilege_filter = true;
        descriptor = open_cycles(cpu, &attr);
    }
    if (descriptor < 0 && (errno == ENOENT || errno == ENODEV || errno == EOPNOTSUPP))
        return refuse_absent_driver(cpu);
    if (descriptor < 0)
        return pmud_perf_refusal(host, &attr, 0);
    const enum pmud_status status = see_cycles_count(descriptor);
    pmud_close(&descriptor);
    if (status == PMUD_OK && cpu->common.known)
        find_hidden_stall_slots(cpu);
    return status;
}

void pmud_perf_probe_hardware(struct pmud_perf_host *host, struct pmud_cpu *cpu)
{
    if (host->software.status != PMUD_OK || cpu->chip->no_perf != NULL)
        return;
    /* The kernel has the last word: sysfs may be hidden, or name the PMU in a way of its own. */
    if (pmud_keep_reason(&host->hardware, probe_hardware(host, cpu)) != PMUD_OK)
        host->user_reads = host->hardware;
    else if (!host->has_driver)
        pmud_keep_reason(&host->user_reads, pmud_user_reads_allowed());
}

enum pmud_status pmud_perf_refuse_no_room(const struct pmud_perf_host *host)
{
    if (host->watchdog)
        return pmud_refuse_with_command(
            PMUD_WATCHDOG, PMUD_STOP_WATCHDOG,
            "these hardware events do not fit beside the NMI watchdog" PMUD_FIX
            "count fewer, multiplex, or ");
    return pmud_refuse(PMUD_NO_COUNTER,
                       "the kernel has no free counters for all these hardware events" PMUD_FIX
                       "count fewer at a time, or multiplex");
}
