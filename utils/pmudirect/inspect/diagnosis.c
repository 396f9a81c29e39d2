#include "utils/pmudirect/inspect/diagnosis.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "src/base/files.h"
#include "src/catalog/tables.h"
#include "src/routes/grant/advice.h"
#include "src/routes/guard.h"
#include "src/routes/perf/groups.h"
#include "src/routes/route.h"

static enum pmud_status check_grant(const struct pmud_grant_host *grant)
{
    int cpu;
    enum pmud_status status = pmud_repeat_reason(&grant->access);

    if (status == PMUD_OK)
        status = pmud_pinned_cpu(&cpu);
    return status == PMUD_OK ? pmud_repeat_reason(&grant->in_use) : status;
}

/* Starts a set of cycles, since only that shows whether perf's users leave room. */
static enum pmud_status try_module(const struct pmud_machine *machine)
{
    const struct pmud_route_ops *route = &pmud_module_route;
    struct pmud_event cycles;
    struct pmud_request request = {.options = {.domain = PMUD_USER, .cpu = PMUD_ANY_CPU},
                                   .count = 1,
                                   .members = &(struct pmud_member){.event = &cycles}};
    struct pmud_counted_thread thread = {0};
    struct pmud_part *part = NULL;

    if (machine->cpu.no_privilege_filter)
        request.options.domain |= PMUD_KERNEL;
    pmud_row_encode(&machine->cpu, pmud_generic_row(machine->cpu.chip, PMUD_GENERIC_CYCLES),
                    &cycles);
    route->create(machine, &request, PMUD_HARDWARE, &part);
    if (part == NULL)
        return pmud_last_refusal()->status;
    const enum pmud_status status =
        route->start(part, &(struct pmud_start){.thread = &thread, .cpu = -1});
    route->destroy(part);
    route->forget_thread(&thread, PMUD_RELEASE);
    pmud_guard_remove();
    return status;
}

static enum pmud_status check_direct(const struct diagnosis *diagnosis)
{
    const struct pmud_machine *machine = &diagnosis->machine;

    if (pmud_has_module(machine))
        return try_module(machine);
    return pmud_repeat_reason(pmud_has_grant(machine) ? &diagnosis->grant
                                                      : pmud_direct_obstacle(machine));
}

/* Only an event's mapped page tells an ordinary user whether rdpmc is allowed. */
static enum pmud_status try_user_reads(const struct pmud_perf_host *host)
{
    const struct pmud_event cycles = {
        .kind = PMUD_HARDWARE,
        .cpu = PMUD_ANY_CPU,
        .perf = {.type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES}};
    const struct pmud_request request = {.options = {.domain = PMUD_USER, .cpu = PMUD_ANY_CPU},
                                         .count = 1,
                                         .members = &(struct pmud_member){.event = &cycles}};
    struct pmud_perf_groups groups;
    enum pmud_status status = pmud_perf_lay_out(&groups, host, &request, PMUD_HARDWARE);

    if (status == PMUD_OK)
        status = pmud_perf_open(&groups, 0);
    if (status == PMUD_OK)
        status = pmud_guard_install(0, &groups.view.rseq_offset);
    if (status == PMUD_OK)
        status = pmud_perf_enable(&groups);
    if (status == PMUD_OK && !pmud_perf_map(&groups))
        status = pmud_refuse_user_reads();
    pmud_perf_free(&groups);
    pmud_guard_remove();
    return status;
}

static bool denies_pmu(const struct pmud_reason *reason)
{
    return reason->status == PMUD_NO_PMU || reason->status == PMUD_NOT_COUNTING;
}

static void find_obstacles(struct diagnosis *diagnosis)
{
    struct pmud_machine *machine = &diagnosis->machine;
    struct finding *user_reads = &diagnosis->user_reads;

    pmud_keep_reason(&diagnosis->grant, check_grant(&machine->grant));
    pmud_keep_reason(&diagnosis->direct.obstacle, check_direct(diagnosis));
    /* The library leaves this out where it has the module. */
    if (pmud_has_module(machine) && !pmud_has_grant(machine) && pmud_has_perf_hardware(machine))
        pmud_perf_probe_hardware(&machine->perf, &machine->cpu);
    diagnosis->system_calls.obstacle = machine->perf.hardware;
    user_reads->obstacle =
        pmud_has_perf_hardware(machine) ? machine->perf.user_reads : machine->perf.hardware;
    diagnosis->software.obstacle = machine->perf.software;

    /* On Arm, a perf event can end a grant for good. */
    const bool spares_grant = pmud_has_grant(machine) && pmud_cpu_is_arm(&machine->cpu);
    diagnosis->system_calls.is_assumed = spares_grant && pmud_has_perf_hardware(machine);
    user_reads->is_assumed = spares_grant && user_reads->obstacle.status == PMUD_OK;
    if (user_reads->obstacle.status == PMUD_OK && !user_reads->is_assumed)
        pmud_keep_reason(&user_reads->obstacle, try_user_reads(&machine->perf));
    /* Neither the module nor a grant would help where there is nothing to count with. */
    if (denies_pmu(&machine->hardware))
        diagnosis->direct.obstacle = machine->hardware;
}

static void choose(struct diagnosis *diagnosis)
{
    const struct pmud_machine *machine = &diagnosis->machine;

    /* A grant counts a CPU, so a thread's set takes it only where perf cannot count. */
    for (unsigned i = pmud_has_perf_hardware(machine) && !pmud_has_module(machine) ? 1 : 0;
         i < FINDINGS && diagnosis->chosen == NULL; i++)
        if (diagnosis->findings[i]->obstacle.status == PMUD_OK)
            diagnosis->chosen = diagnosis->findings[i];
    if (diagnosis->chosen == NULL || diagnosis->chosen == &diagnosis->software)
        diagnosis->hardware =
            pmud_has_direct(machine) ? diagnosis->direct.obstacle : machine->hardware;
    if (machine->perf.watchdog && pmud_has_perf_hardware(machine))
        pmud_keep_reason(
            &diagnosis->watchdog,
            pmud_refuse_with_command(PMUD_WATCHDOG, PMUD_STOP_WATCHDOG,
                                     "the NMI watchdog holds one counter of each CPU" PMUD_FIX));
}

/* From Linux 6.19 on, an x86 module cannot allow rdpmc. */
static bool kernel_lets_modules_allow_rdpmc(void)
{
    char release[80], *rest;

    pmud_read_text(release, sizeof release, "/proc/sys/kernel/osrelease");
    const long major = strtol(release, &rest, 10);
    return major < 6 || (major == 6 && *rest == '.' && strtol(rest + 1, NULL, 10) < 19);
}

static const char *find_module_gain(const struct diagnosis *diagnosis)
{
    const struct pmud_machine *machine = &diagnosis->machine;
    const bool is_arm = pmud_cpu_is_arm(&machine->cpu);
    const bool perf_has_user_reads = diagnosis->user_reads.obstacle.status == PMUD_OK;

    /* With no command to cure it, the module works, or the settings or the chip rule it out. */
    if (machine->module.access.command_at == 0 || !pmud_module_would_serve(&machine->cpu) ||
        denies_pmu(&machine->perf.hardware) || denies_pmu(&machine->grant.access))
        return NULL;
    if (!pmud_has_perf_hardware(machine))
        return "it counts a thread, pinned or not, without perf";
    /* In these two cases the library would stay with perf. */
    if (is_arm ? machine->perf.watchdog : perf_has_user_reads && !kernel_lets_modules_allow_rdpmc())
        return NULL;
    return "context switches and changes of events cost less, and multiplexing is finer";
}

void diagnose(struct diagnosis *diagnosis)
{
    struct pmud_settings settings;

    *diagnosis = (struct diagnosis){
        .direct = {.name = "direct", .title = "direct"},
        .user_reads = {.name = "perf_user_reads", .title = "perf with user-space reads"},
        .system_calls = {.name = "perf_system_calls", .title = "perf with system calls"},
        .software = {.name = "software", .title = "software events"},
        .findings = {&diagnosis->direct, &diagnosis->user_reads, &diagnosis->system_calls,
                     &diagnosis->software},
    };
    if (pmud_keep_reason(&diagnosis->hardware, pmud_settings_read(&settings)) != PMUD_OK) {
        pmud_cpu_identify(&diagnosis->machine.cpu);
        diagnosis->grant = diagnosis->machine.grant.access = diagnosis->machine.module.access =
            diagnosis->hardware;
        for (unsigned i = 0; i < FINDINGS; i++)
            diagnosis->findings[i]->obstacle = diagnosis->hardware;
        return;
    }
    /* PAPI's own component has perf alone. */
    const bool is_off = settings.route == PMUD_ROUTE_OFF;
    if (is_off)
        settings.route = PMUD_ROUTE_PERF;
    pmud_machine_probe(&diagnosis->machine, &settings);
    if (is_off) {
        diagnosis->machine.settings.route = PMUD_ROUTE_OFF;
        pmud_keep_reason(&diagnosis->machine.grant.access,
                         pmud_refuse(PMUD_UNSUPPORTED, "PAPI_PMUDIRECT_ROUTE is off"));
        diagnosis->machine.module.access = diagnosis->machine.grant.access;
    }
    find_obstacles(diagnosis);
    choose(diagnosis);
    diagnosis->module_gain = find_module_gain(diagnosis);
}

void json_machine(json_object *parent, const struct pmud_machine *machine)
{
    struct utsname system = {0};

    uname(&system);
    json_object *object = json_add_object(parent, "machine");
    json_text(object, "cpu", machine->cpu.title);
    json_text(object, "pmu", machine->cpu.chip->name);
    json_flag(object, "hybrid", machine->cpu.hybrid);
    json_text(object, "architecture", system.machine);
    json_text(object, "kernel", system.release);
}
