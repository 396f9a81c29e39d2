#include "src/routes/module/device.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define OPEN_FLAGS (O_RDWR | PMUDIRECT_OPEN_FLAG)

static enum pmud_status refuse_device(int error)
{
    switch (error) {
    case ENOENT:
        return pmud_refuse_with_command(PMUD_NOT_GRANTED, "sudo modprobe pmudirect",
                                        "the pmudirect module is not loaded" PMUD_FIX);
    case EACCES:
    case EPERM:
        return pmud_refuse_with_command(PMUD_FILE_MODE, "sudo usermod -aG pmudirect $USER",
                                        "this user may not open " PMUD_MODULE_DEVICE PMUD_FIX
                                        "log in again after ");
    case ENODEV:
        return pmud_refuse(PMUD_UNSUPPORTED,
                           "the pmudirect module finds no PMU that it can program");
    /* The first release's module answers with one of the last three. */
    case EPROTO:
    case ENOTTY:
    case EINVAL:
    case EBUSY:
        return pmud_refuse_with_command(
            PMUD_UNSUPPORTED, "sudo modprobe -r pmudirect && sudo modprobe pmudirect",
            "the loaded pmudirect module is of another release than this library" PMUD_FIX
            "install both from one release, and then ");
    default:
        errno = error;
        return pmud_refuse_errno(PMUD_MODULE_DEVICE);
    }
}

enum pmud_status pmud_module_open(struct pmud_module_host *host)
{
    int error = pmud_descriptor_open(&host->device, PMUD_MODULE_DEVICE, OPEN_FLAGS) ? 0 : errno;

    host->is_loaded = error != ENOENT;
    host->info.version = PMUDIRECT_VERSION;
    if (error == 0)
        error = pmud_module_request(host, PMUDIRECT_INFO, (uintptr_t)&host->info);
    return error == 0 ? PMUD_OK : refuse_device(error);
}

void pmud_module_close(const struct pmud_module_host *host)
{
    struct pmud_descriptor device = host->device;

    if (host->access.status == PMUD_OK)
        pmud_descriptor_close(&device);
}

/* For a program that has closed ours. A session needs no descriptor, so counting has gone on. */
static int open_for_a_moment(void)
{
    return open(PMUD_MODULE_DEVICE, OPEN_FLAGS | O_CLOEXEC);
}

int pmud_module_request(const struct pmud_module_host *host, unsigned long request,
                        uintptr_t argument)
{
    if (ioctl(pmud_descriptor_for_reading(&host->device), request, argument) == 0)
        return 0;
    int error = errno;
    if (pmud_descriptor_is_ours(&host->device))
        return error;

    const int device = open_for_a_moment();
    if (device < 0)
        return errno;
    error = ioctl(device, request, argument) == 0 ? 0 : errno;
    close(device);
    return error;
}

enum pmud_status pmud_module_map(const struct pmud_module_host *host,
                                 struct pmud_module_thread *thread)
{
    if (thread->page != NULL)
        return PMUD_OK;
    const bool is_ours = pmud_descriptor_is_ours(&host->device);
    const int device = is_ours ? host->device.number : open_for_a_moment();

    if (device < 0)
        return refuse_device(errno);
    void *page = mmap(NULL, sizeof *thread->page, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
    const int error = errno;

    if (!is_ours)
        close(device);
    errno = error;
    if (page == MAP_FAILED && error == EBUSY)
        return pmud_refuse(PMUD_BUSY, "another library has this thread's counters");
    if (page == MAP_FAILED)
        return pmud_refuse_errno("mapping " PMUD_MODULE_DEVICE);
    /* Should this fail, a forked child has a copy that it never uses. */
    madvise(page, sizeof *thread->page, MADV_DONTFORK);
    thread->page = page;
    return PMUD_OK;
}

void pmud_module_unmap(struct pmud_module_thread *thread)
{
    if (thread->page != NULL)
        munmap((void *)thread->page, sizeof *thread->page);
    *thread = (struct pmud_module_thread){0};
}
