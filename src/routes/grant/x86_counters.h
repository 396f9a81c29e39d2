/* What all x86 drivers share: finding busy counters, and taking free ones. */
#ifndef PMUD_ROUTES_GRANT_X86_COUNTERS_H
#define PMUD_ROUTES_GRANT_X86_COUNTERS_H

#include "src/routes/direct/x86_settings.h"
#include "src/routes/grant/msr_transport.h"
#include "src/routes/grant/view.h"

/* The programmable counters whose selectors have any of these bits. */
enum pmud_status pmud_x86_find_selected(struct pmud_session *session, struct pmud_msr_run selectors,
                                        uint64_t bits, uint64_t *selected);

/* Fills the slots, taking every counter for a programmable one. */
void pmud_x86_fill_slots(struct pmud_session *session, const struct pmud_plan *plan,
                         struct pmud_msr_run counters);

/* Where a counter takes writes of its whole width; 0 if nowhere. */
typedef uint32_t pmud_wide_msr_fn(const struct pmud_session *session, const struct pmud_slot *slot);
pmud_wide_msr_fn pmud_x86_own_msr, pmud_x86_no_wide_msr;

/* Marks the slots' counters, and finds the cheapest way to read them that is safe. */
enum pmud_status pmud_x86_take(struct pmud_session *session, const struct pmud_plan *plan,
                               pmud_wide_msr_fn *wide_msr_of);

#endif
