/* Rules.pmudirect puts this before PAPI's loader of definitions. In 7.2 that takes a user event's
 * code for an index into the presets, and crashes, unless the mask drops the user events' bit. */
#include "papi.h"

#ifdef PAPI_MAX_COMP_QUALS
#undef PAPI_PRESET_AND_MASK
#define PAPI_PRESET_AND_MASK PAPI_UE_AND_MASK
#endif
