#include "ctests/models/msr_devices.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "ctests/harness.h"
#include "ctests/models/chip.h"
#include "ctests/models/cpus.h"
#include "ctests/models/descriptors.h"
#include "ctests/models/root.h"

struct allowance {
    uint32_t msr;
    uint64_t writable;
};

struct request {
    uint16_t cpu;
    uint16_t reads;
    int32_t result;
    uint32_t msr;
    uint64_t value;
    uint64_t writable;
};

struct request_list {
    uint32_t length;
    uint32_t version;
    struct request *requests;
};

static struct msr_setup setup;
static struct allowance allowances[64];
static size_t allowance_count;
static unsigned batches;
static bool is_tainted;

static void load_allow_list(const char *name)
{
    char path[PATH_MAX], line[256];

    snprintf(path, sizeof path, ALLOW_LIST_FOLDER "/%s.allowlist", name);
    FILE *file = fopen(path, "re");
    test_check(TEST_SITE(path), file != NULL);
    while (fgets(line, sizeof line, file) != NULL) {
        char *mask, *rest;

        line[strcspn(line, "#\n")] = '\0';
        if (line[strspn(line, " \t")] == '\0')
            continue;
        CHECK(allowance_count < COUNT_OF(allowances));
        allowances[allowance_count].msr = (uint32_t)strtoul(line, &mask, 0);
        allowances[allowance_count++].writable = strtoull(mask, &rest, 0);
        test_check(TEST_SITE(line), rest != mask && rest[strspn(rest, " \t")] == '\0');
    }
    fclose(file);
}

void msr_devices_boot(const struct msr_setup *wanted, const char *allow_list)
{
    setup = *wanted;
    if (allow_list != NULL && setup.safe != DEVICE_ABSENT)
        load_allow_list(allow_list);
    root_write("/sys/kernel/security/lockdown", "%s confidentiality",
               setup.lockdown ? "none [integrity]" : "[none] integrity");
    if (setup.plain != DEVICE_ABSENT)
        root_write("/sys/module/msr/parameters/allow_writes", setup.writes_off ? "off" : "default");
}

static struct allowance *find_allowance(uint32_t msr)
{
    for (size_t i = 0; i < allowance_count; i++)
        if (allowances[i].msr == msr)
            return &allowances[i];
    return NULL;
}

void allow_list_drop(uint32_t msr)
{
    struct allowance *allowance = find_allowance(msr);

    CHECK(allowance != NULL);
    *allowance = allowances[--allowance_count];
}

void allow_list_protect_bits(uint32_t msr, uint64_t bits)
{
    struct allowance *allowance = find_allowance(msr);

    CHECK(allowance != NULL);
    allowance->writable &= ~bits;
}

unsigned batches_run(void)
{
    return batches;
}

bool kernel_is_tainted(void)
{
    return is_tainted;
}

static long read_plain(void *object, void *buffer, size_t size, uint64_t msr)
{
    uint64_t value;

    (void)object;
    if (size != sizeof value)
        return -EINVAL;
    if (!chip_rdmsr((uint32_t)msr, &value))
        return -EIO;
    memcpy(buffer, &value, size);
    return sizeof value;
}

static long write_masked(const void *buffer, size_t size, uint32_t msr, uint64_t writable)
{
    uint64_t value, old = 0;

    if (size != sizeof value)
        return -EINVAL;
    memcpy(&value, buffer, size);
    if (writable != UINT64_MAX && !chip_rdmsr(msr, &old))
        return -EIO;
    return chip_wrmsr(msr, (value & writable) | (old & ~writable)) ? (long)size : -EIO;
}

static long write_plain(void *object, const void *buffer, size_t size, uint64_t msr)
{
    (void)object;
    if (setup.lockdown || setup.writes_off)
        return -EPERM;
    is_tainted = true;
    return write_masked(buffer, size, (uint32_t)msr, UINT64_MAX);
}

static long read_safe(void *object, void *buffer, size_t size, uint64_t msr)
{
    return find_allowance((uint32_t)msr) != NULL ? read_plain(object, buffer, size, msr) : -EACCES;
}

static long write_safe(void *object, const void *buffer, size_t size, uint64_t msr)
{
    const struct allowance *allowance = find_allowance((uint32_t)msr);

    (void)object;
    if (allowance == NULL || allowance->writable == 0)
        return -EACCES;
    return write_masked(buffer, size, (uint32_t)msr, allowance->writable);
}

static void check_cpu(long cpu)
{
    if (cpu != HOME_CPU)
        violation("the MSRs of CPU %ld are reached for, not those of CPU %d", cpu, HOME_CPU);
}

static int vet(struct request *request)
{
    const struct allowance *allowance = find_allowance(request->msr);

    check_cpu(request->cpu);
    if (allowance == NULL)
        return -EACCES;
    request->writable = allowance->writable;
    return request->reads || request->writable != 0 ? 0 : -EROFS;
}

static int carry_out(struct request *request)
{
    const size_t size = sizeof request->value;
    const long result = request->reads
                            ? read_plain(NULL, &request->value, size, request->msr)
                            : write_masked(&request->value, size, request->msr, request->writable);

    return result < 0 ? (int)result : 0;
}

static int for_each_request(const struct request_list *list, int (*step)(struct request *))
{
    int failure = 0;

    for (struct request *request = list->requests; request < list->requests + list->length;
         request++) {
        request->result = step(request);
        failure = request->result != 0 ? request->result : failure;
    }
    return failure;
}

static long run_batch(void *object, unsigned long command, void *argument)
{
    const struct request_list *list = argument;

    (void)object;
    if (command != _IOWR('c', 0xa2, struct request_list))
        return -ENOTTY;
    if (list->length == 0)
        return -EINVAL;
    /* One forbidden request stops them all. */
    const int refusal = for_each_request(list, vet);
    if (refusal != 0)
        return refusal;
    batches++;
    return for_each_request(list, carry_out);
}

static long open_device(enum device device, const struct file_operations *operations)
{
    static const int errors[] = {
        [DEVICE_ABSENT] = ENOENT, [DEVICE_WRONG_MODE] = EACCES, [DEVICE_NEEDS_CAPABILITY] = EPERM};

    return device == DEVICE_OPEN_TO_USER ? descriptor_open(operations, NULL) : -errors[device];
}

long msr_device_open(const char *path)
{
    static const struct file_operations plain = {.read = read_plain, .write = write_plain},
                                        safe = {.read = read_safe, .write = write_safe},
                                        batch = {.ioctl = run_batch};
    char *name;
    const long cpu = strtol(path + strlen("/dev/cpu/"), &name, 10);
    long result = -ENOENT;

    if (strcmp(name, "msr_batch") == 0)
        return open_device(setup.batch, &batch);
    if (strcmp(name, "/msr") == 0)
        result = open_device(setup.plain, &plain);
    else if (strcmp(name, "/msr_safe") == 0)
        result = open_device(setup.safe, &safe);
    if (result >= 0)
        check_cpu(cpu);
    return result;
}
