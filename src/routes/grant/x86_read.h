/* Reading x86 counters that we have programmed. */
#ifndef PMUD_ROUTES_GRANT_X86_READ_H
#define PMUD_ROUTES_GRANT_X86_READ_H

#include "src/routes/grant/driver.h"

/* With no system call. It fails on any doubt, which pmud_x86_read can then settle. */
pmud_read_fn pmud_x86_read_by_rdpmc;

enum pmud_status pmud_x86_read(struct pmud_session *session, uint64_t *counts);

#endif
