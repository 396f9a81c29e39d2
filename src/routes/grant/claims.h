/* Which session of this process has each CPU's counters, so that an exec can restore them all. */
#ifndef PMUD_ROUTES_GRANT_CLAIMS_H
#define PMUD_ROUTES_GRANT_CLAIMS_H

struct pmud_session;

/* Nothing of ours runs after an exec, so this restores every CPU's registers. Should the exec fail,
 * a running set reports a loss. A child of vfork may call it, and it then does nothing. */
void pmud_grant_before_exec(void);

/* For session.c. A session is listed while its registers are programmed, and it is not changing
 * them. Unlisting waits for the call above. */
void pmud_claims_list(struct pmud_session *session);
void pmud_claims_unlist(struct pmud_session *session);
/* In a forked child, where no such call is under way. */
void pmud_claims_disown(struct pmud_session *session);

#endif
