#include "src/routes/perf/open.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/base/files.h"
#include "src/catalog/selector.h"
#include "src/routes/perf/arm_generic.h"

/* Where a generic event names the PMU that it is meant for. */
#define GENERIC_PMU_SHIFT 32
#define INTEL_ANY_THREAD PMUD_BIT(21)
/* CAP_PERFMON, which headers before Linux 5.8 lack. */
#define PERFMON_CAPABILITY 38

int pmud_perf_open_attr(struct perf_event_attr *attr, pid_t task, int cpu, int leader)
{
    attr->size = sizeof *attr;
    return (int)syscall(SYS_perf_event_open, attr, task, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

static bool is_capable(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    return syscall(SYS_capget, &header, sets) == 0 &&
           ((sets[0].effective | (uint64_t)sets[1].effective << 32) &
            (PMUD_BIT(PERFMON_CAPABILITY) | PMUD_BIT(CAP_SYS_ADMIN))) != 0;
}

static enum pmud_status refuse_permission(const struct pmud_perf_host *host,
                                          const struct perf_event_attr *attr, pid_t task)
{
    const bool sees_sibling = host->cpu->chip->interface == PMUD_INTERFACE_INTEL &&
                              attr->type == PERF_TYPE_RAW && (attr->config & INTEL_ANY_THREAD) != 0;
    const int most_allowed = task == PMUD_EVERY_TASK || sees_sibling ? 0
                             : attr->exclude_kernel                  ? 2
                                                                     : 1;
    static const char *const forbidden[] = {"counting a whole CPU", "counting in kernel mode",
                                            "counting"};
    static const char *const allow[] = {"sudo sysctl kernel.perf_event_paranoid=0",
                                        "sudo sysctl kernel.perf_event_paranoid=1",
                                        "sudo sysctl kernel.perf_event_paranoid=2"};

    if (errno == EACCES && host->paranoid > most_allowed)
        return pmud_refuse_with_command(
            PMUD_PARANOID, allow[most_allowed],
            "kernel.perf_event_paranoid is %ld, which forbids %s" PMUD_FIX, host->paranoid,
            forbidden[most_allowed]);
    if (errno == EACCES && task > 0)
        return pmud_refuse(PMUD_DENIED,
                           "this user may not observe task %d" PMUD_FIX "run as its owner", task);
    const int error = errno;
    const bool has_capability = is_capable();
    if (prctl(PR_GET_SECCOMP) > 0)
        return pmud_refuse(PMUD_SECCOMP,
                           "a seccomp filter, as containers have, blocks perf_event_open" PMUD_FIX
                           "%sallow the call in its seccomp profile",
                           has_capability ? "" : "start the container with --cap-add PERFMON, or ");
    if (error == ENOSYS)
        return pmud_refuse(PMUD_NO_DRIVER, "the kernel has no perf_event" PMUD_FIX
                                           "boot one built with CONFIG_PERF_EVENTS");
    return pmud_refuse(
        PMUD_DENIED, "a security policy forbids this perf event" PMUD_FIX "%s",
        has_capability
            ? "ask the administrator to allow perf_event in the policy of SELinux or its like"
            : "give the program CAP_PERFMON, or ask the administrator");
}

enum pmud_status pmud_perf_refusal(const struct pmud_perf_host *host,
                                   const struct perf_event_attr *attr, pid_t task)
{
    switch (errno) {
    case EACCES:
    case EPERM:
    case ENOSYS:
        return refuse_permission(host, attr, task);
    case ENOENT:
        return pmud_refuse(PMUD_ABSENT_EVENT,
                           "the kernel cannot count event 0x%" PRIx64
                           " of type %u on this CPU" PMUD_FIX
                           "choose one that papi_native_avail lists",
                           (uint64_t)attr->config, attr->type);
    case EINVAL:
    case ENODEV:
    case EOPNOTSUPP:
        if (attr->precise_ip != 0)
            return pmud_refuse(PMUD_UNSUPPORTED,
                               "the kernel cannot sample event 0x%" PRIx64
                               " with precise=%u (%m)" PMUD_FIX "lower :precise, or leave it out",
                               (uint64_t)attr->config, (unsigned)attr->precise_ip);
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "the kernel refuses event 0x%" PRIx64 " of type %u (%m)" PMUD_FIX
                           "check its modifiers, and the set's CPU and options",
                           (uint64_t)attr->config, attr->type);
    case ENXIO:
        return pmud_refuse(PMUD_ABSENT_EVENT,
                           "event 0x%" PRIx64 " needs a further MSR, which the hypervisor does not "
                           "provide" PMUD_FIX "count it outside the virtual machine",
                           (uint64_t)attr->config);
    case EBUSY:
        return pmud_refuse(PMUD_BUSY, "another user has the PMU exclusively" PMUD_FIX
                                      "wait until that measurement ends");
    case ESRCH:
        return pmud_refuse(PMUD_SYSTEM, "there is no task %d to count", task);
    default:
        return pmud_refuse_errno("perf_event_open");
    }
}

static uint64_t raw_config(const struct pmud_cpu *cpu, uint64_t code)
{
    return code == PMUD_ARM_CYCLES && cpu->perf_cycle_code != 0 ? cpu->perf_cycle_code : code;
}

void pmud_perf_describe(const struct pmud_cpu *cpu, const struct pmud_event *event,
                        unsigned set_domain, struct perf_event_attr *attr)
{
    const unsigned domain = pmud_event_domain(event, set_domain);

    *attr = (struct perf_event_attr){
        .type = event->perf.type,
        .config = event->perf.config,
        .config1 = event->perf.config1,
        .config2 = event->perf.config2,
        .exclusive = event->perf.exclusive,
    };
    if (attr->type == PERF_TYPE_RAW)
        attr->config = raw_config(cpu, attr->config);
    /* The driver of a chip with no filter rejects every one of these flags. */
    if (event->kind == PMUD_HARDWARE && cpu->no_privilege_filter)
        return;
    attr->exclude_user = (domain & PMUD_USER) == 0;
    attr->exclude_kernel = (domain & PMUD_KERNEL) == 0;
    attr->exclude_hv = (domain & PMUD_HYPERVISOR) == 0;
    attr->exclude_guest =
        event->perf.exclude_guest || (event->kind == PMUD_HARDWARE && cpu->needs_exclude_guest);
    attr->exclude_host = event->perf.exclude_host;
}

void pmud_perf_describe_period(const struct pmud_event *event, uint64_t period,
                               struct perf_event_attr *attr)
{
    attr->sample_period = period;
    /* The kernel refuses a precise event that only counts. */
    if (period == 0 || event->perf.precise_ip == 0)
        return;
    attr->precise_ip = event->perf.precise_ip & 3U;
    /* Else Intel's driver lets a buffer of samples fill before it takes one interrupt. */
    attr->wakeup_events = 1;
}

bool pmud_perf_aim(const struct pmud_perf_host *host, unsigned core_type,
                   const struct pmud_event *event, struct perf_event_attr *attr)
{
    const uint32_t perf_type = host->core_types[core_type].perf_type;

    if (event->kinds != 0 && host->kinds != 0) {
        const enum pmud_core_kind kind = host->core_types[core_type].kind;

        attr->type = perf_type;
        attr->config = event->on_kind[kind].config;
        attr->config1 = event->on_kind[kind].config1;
        return (event->kinds & 1U << kind) != 0;
    }
    if (host->core_type_count == 1)
        return true;
    if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) {
        uint64_t code;

        if (!pmud_cpu_is_arm(host->cpu) || !pmud_arm_code_of_generic(host->cpu, event, &code)) {
            attr->config |= (uint64_t)perf_type << GENERIC_PMU_SHIFT;
            return true;
        }
        attr->config = raw_config(host->cpu, code);
    } else if (event->perf.one_core_type) {
        unsigned own = host->core_type_count - 1;

        /* Where libpfm4 names no PMU, its table is for the first core that it saw. */
        while (own > 0 && host->core_types[own].perf_type != attr->type)
            own--;
        if (own != core_type)
            return false;
    }
    attr->type = perf_type;
    return true;
}

static enum pmud_status try_attr(const struct pmud_perf_host *host, struct perf_event_attr *attr,
                                 pid_t task, int cpu)
{
    attr->disabled = 1;
    int descriptor = pmud_perf_open_attr(attr, task, cpu, -1);

    if (descriptor < 0)
        return pmud_perf_refusal(host, attr, task);
    pmud_close(&descriptor);
    return PMUD_OK;
}

enum pmud_status pmud_perf_try(const struct pmud_perf_host *host, const struct pmud_event *event)
{
    const unsigned core_types = event->kind == PMUD_HARDWARE ? host->core_type_count : 1;

    for (unsigned core_type = 0; core_type < core_types; core_type++) {
        struct perf_event_attr attr;

        pmud_perf_describe(host->cpu, event, PMUD_USER, &attr);
        if (event->kind == PMUD_HARDWARE && !pmud_perf_aim(host, core_type, event, &attr))
            continue;
        const enum pmud_status status = try_attr(host, &attr, 0, PMUD_ANY_CPU);
        if (status != PMUD_OK)
            return status;
    }
    return PMUD_OK;
}

enum pmud_status pmud_perf_try_target(const struct pmud_perf_host *host, pid_t task, int cpu,
                                      bool in_kernel)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_CPU_CLOCK,
                                   .exclude_kernel = !in_kernel};

    return try_attr(host, &attr, task, cpu);
}
