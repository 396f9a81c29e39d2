/* NVIDIA's Olympus, the core of Vera: its own events, those of pmuv3.c that it has, and its L3. */
#include "events/table.h"
#include "events/tables.h"

static const struct pmud_event_row rows[] = {
    {"CPU_SLOT", 0x1e1,
     .description = "Dispatch slots that this thread has: half of the core's if it runs two"},
    {"STALL_SLOT_FRONTEND_WITHOUT_MISPRED", 0x1e2,
     .description = "Slots that the front end left empty, except after a mispredicted branch"},
    {0},
};

const struct pmud_table pmud_olympus_table = {.name = "olympus", .rows = rows};

const struct pmud_code_range pmud_olympus_codes[] = {
    {0x00, 0x05},     {0x08, 0x0b},     {0x0d, 0x0e},     {0x10, 0x1e},     {0x21, 0x26},
    {0x29, 0x2b},     {0x2d, 0x2d},     {0x2f, 0x2f},     {0x31, 0x31},     {0x34, 0x37},
    {0x39, 0x48},     {0x4c, 0x53},     {0x56, 0x58},     {0x5c, 0x61},     {0x66, 0x6a},
    {0x6c, 0x7a},     {0x7c, 0x7e},     {0x81, 0x84},     {0x86, 0x88},     {0x8a, 0x91},
    {0xa0, 0xa0},     {0xa2, 0xa2},     {0x1e1, 0x1e2},   {0x4000, 0x4006}, {0x4009, 0x4009},
    {0x400b, 0x400b}, {0x8005, 0x8006}, {0x8014, 0x8014}, {0x8018, 0x8018}, {0x801c, 0x801c},
    {0x80c0, 0x80c7}, {0x8162, 0x8162}, {0, 0},
};

static const char unified[] = "The L3 cache is unified, so this includes instruction fetches";

/* Unlike Neoverse's, its L3 events see the system's cache, and LL_CACHE_MISS_RD omits prefetches.
 */
const struct pmud_preset_row pmud_olympus_presets[] = {
    {"PAPI_L3_TCA", .formula = "L3D_CACHE", .note = "Includes prefetches, and L2's write-backs"},
    {"PAPI_L3_TCM", .formula = "L3D_CACHE_REFILL", .note = "Lines fetched, prefetches included"},
    {"PAPI_L3_DCA", .formula = "L3D_CACHE", .note = unified},
    {"PAPI_L3_DCM", .formula = "L3D_CACHE_REFILL", .note = unified},
    {"PAPI_L3_LDM", .formula = "L3D_CACHE_REFILL_RD", .note = unified},
    {0},
};
