/* Why a name of the form COMPONENT:::EVENT is refused, where the component is not ours. */
#ifndef PMUD_RESOLVER_COMPONENTS_H
#define PMUD_RESOLVER_COMPONENTS_H

#include "src/base/status.h"

#define PMUD_COMPONENT_NAME_SIZE 64

/* False if the name has no such prefix. */
bool pmud_component_of(const char *name, char component[PMUD_COMPONENT_NAME_SIZE]);

/* For one that is not built in: PMUD_ABSENT_EVENT if some release of PAPI has it, and
 * PMUD_UNKNOWN_EVENT if none does. */
enum pmud_status pmud_refuse_missing_component(const char *component);

/* For one that is built in. The reason is NULL unless it is disabled. */
enum pmud_status pmud_refuse_event_of(const char *component, const char *disabled_reason);
/* True once for each of PAPI's optional components, and never for another name. */
bool pmud_is_first_mention(const char *component);

#endif
