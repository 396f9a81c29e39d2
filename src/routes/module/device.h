/* The kernel module's device: whether it can count here, and requests to it. */
#ifndef PMUD_ROUTES_MODULE_DEVICE_H
#define PMUD_ROUTES_MODULE_DEVICE_H

#include "src/base/descriptor.h"
#include "src/base/status.h"
#include "src/routes/module/interface.h"

#define PMUD_MODULE_DEVICE "/dev/pmudirect"

struct pmud_module_host {
    bool is_loaded;
    struct pmud_reason access;
    struct pmudirect_info info;
    struct pmud_descriptor device; /* all threads share it, since requests act on the caller */
};

/* What the module's route keeps for a thread. All zeros is nothing. */
struct pmud_module_thread {
    volatile struct pmudirect_page *page;
    uint32_t tickets; /* how many it has used */
    bool has_survey;
    struct pmudirect_survey survey;
};

/* Opens the device, and fills in `info`. */
enum pmud_status pmud_module_open(struct pmud_module_host *host);
/* Once no set is left. */
void pmud_module_close(const struct pmud_module_host *host);

/* Gives 0 or an errno. This and the next two are safe in a signal handler. */
int pmud_module_request(const struct pmud_module_host *host, unsigned long request,
                        uintptr_t argument);

/* Begins the calling thread's session, unless it has one. */
enum pmud_status pmud_module_map(const struct pmud_module_host *host,
                                 struct pmud_module_thread *thread);
/* From any thread. */
void pmud_module_unmap(struct pmud_module_thread *thread);

#endif
