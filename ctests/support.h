/* What tests of the PAPI interface have in common. Each fails the test if it cannot do its job. */
#ifndef PMUD_CTESTS_SUPPORT_H
#define PMUD_CTESTS_SUPPORT_H

#include <papi.h>
#include <stdbool.h>
#include <stddef.h>

#include "ctests/harness.h"
#include "ctests/known_loop.h"

#define CHECK_OK(call) CHECK_EQ(call, PAPI_OK)

#define CLOCK "perf::TASK-CLOCK"
#define FAULTS "perf::PAGE-FAULTS"

void init_papi(void);
void init_papi_for_threads(void);
/* Sets then count the CPU that they are made on. Root is without its right to do that through perf
 * while PAPI starts, so `auto` goes direct, and perf can still take over after a loss. */
void init_papi_for_cpu(void);
/* That, if these words of the verbose log name the direct route. */
void init_papi_for_route(const char *words);
/* Before PAPI starts: every stopped set stays warm, however long the test takes over it. */
void keep_sets_warm(void);
/* A guest's script says so, by setting EXPECTED_ROUTE. */
bool is_emulated(void);
/* Skips the test, with the library's reason, where there is no PMU. */
void init_papi_with_hardware(void);

int code_of(const char *name);
#define NEW_SET(...) new_set((const char *[]){__VA_ARGS__, NULL})
int new_set(const char *const *names);
void free_set(int set);
void set_domain(int set, int domain);

/* Causes exactly that many page faults, once it has run before. */
void touch_pages(int count);
/* Faults of the test's own code and stack, the first time that it runs. */
#define STRAY 12
#define CHECK_FAULTS(value, pages) CHECK_RANGE(value, pages, (pages) + STRAY)

void pin_to(int cpu);
void unpin(void);
void write_file(const char *path, const char *text);
/* Points the variable at a file that gives these definitions for this CPU. PAPI must be down. */
void use_event_file(const char *variable, const char *definitions);
int count_descriptors(void);
int count_threads(void);
/* As a daemon does: closes every descriptor above stderr. */
void close_all_files(void);
/* That many empty files in memory, under the lowest free numbers. */
void open_files(int *files, int count);
/* Nobody has closed, moved in or written to them. */
void check_files_untouched(const int *files, int count);

/* From here on stderr goes to a file; with `verbose`, the library explains itself there. */
void capture_stderr(bool verbose);
/* What arrived since the last call. */
const char *captured(void);
int count_lines(const char *text);

/* Returns when that thread has ended. */
void run_in_new_thread(void *(*run)(void *), void *argument);
/* Runs the function in a child, and gives its wait status. */
int status_of_child(void (*run)(void));
/* Counts this thread's system calls in between, by the kernel's own account. */
void begin_watching_system_calls(void);
long end_watching_system_calls(void);

#endif
