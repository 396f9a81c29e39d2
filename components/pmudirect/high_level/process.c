#include "components/pmudirect/high_level/process.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "components/pmudirect/control.h"
#include "components/pmudirect/high_level/high_level.h"
#include "components/pmudirect/papi_fixes/overrides.h"
#include "src/arch/arch.h"
#include "src/base/log.h"

#define RECORDS_VARIABLE "PAPI_PMUDIRECT_HL_RECORDS"
#define PATIENCE_MS 1000

atomic_uint pmud_hl_generation = 1;
_Thread_local struct pmud_hl_thread *pmud_hl_own_thread;

/* Taken at a thread's first call, and at exit. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pmud_hl_thread *threads;
static struct pmud_hl_process process;
static size_t most_records;
static pthread_key_t thread_end;
static _Atomic pid_t owner; /* 0 until the first call has succeeded */
static int failure;         /* of the first call, which is not tried again */
static atomic_bool has_written;

bool pmud_hl_is_off(void)
{
    static _Atomic enum {
        UNKNOWN,
        OFF,
        ON
    } state;
    struct pmud_settings settings;

    if (state == UNKNOWN)
        state =
            pmud_settings_read(&settings) == PMUD_OK && settings.route == PMUD_ROUTE_OFF ? OFF : ON;
    return state == OFF;
}

bool pmud_hl_has_written(void)
{
    return has_written;
}

void pmud_hl_forget_sets(void)
{
    pmud_hl_generation++;
}

void pmud_hl_stop_thread(struct pmud_hl_thread *thread)
{
    if (thread->generation != pmud_hl_generation)
        thread->sets.count = 0;
    if (thread->is_running)
        pmud_hl_stop_sets(&thread->sets);
    thread->is_running = false;
    thread->quick_generation = 0;
    thread->plain_set = NULL;
    _papi_hl_events_running = 0;
    if (pmud_hl_take_log(thread)) {
        pmud_hl_spoil_open_calls(&thread->log);
        pmud_hl_give_log_back(thread);
    }
}

void pmud_hl_forget_own_sets(void)
{
    if (pmud_hl_own_thread == NULL)
        return;
    pmud_hl_stop_thread(pmud_hl_own_thread);
    pmud_hl_destroy_sets(&pmud_hl_own_thread->sets);
}

bool pmud_hl_has_set(int handle)
{
    const struct pmud_hl_thread *thread = pmud_hl_own_thread;

    return thread != NULL && thread->is_running && thread->generation == pmud_hl_generation &&
           thread->sets.each[0].handle == handle;
}

/* Its file descriptors would otherwise last as long as the process. */
static void end_thread(void *record)
{
    struct pmud_hl_thread *thread = record;

    pmud_share_library();
    pmud_hl_forget_own_sets();
    pmud_release_library();
    /* A thread that was cancelled in a read has the log still. */
    if (pmud_hl_take_log(thread) || (!has_written && !thread->is_changing)) {
        thread->cpu_time = pmud_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        pmud_hl_give_log_back(thread);
    }
}

static void identify(struct pmud_hl_thread *thread)
{
    thread->id = syscall(SYS_gettid);
    pthread_getcpuclockid(pthread_self(), &thread->clock);
}

/* The other threads' records stay where a leak checker finds them. */
static void begin_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    owner = owner != 0 ? getpid() : 0;
    process.is_forked = true;
    process.unplaced = 0;
    for (struct pmud_hl_thread *thread = threads; thread != NULL; thread = thread->next)
        thread->id = 0;
    if (pmud_hl_own_thread != NULL) {
        identify(pmud_hl_own_thread);
        pmud_hl_log_begin_anew(&pmud_hl_own_thread->log);
    }
}

/* Before the lock is first taken, since another thread may fork while it is held. */
static void watch_forks(void)
{
    if (pthread_atfork(NULL, NULL, begin_child) != 0)
        pmud_warn("the high-level run cannot start, and will write no file: %s",
                  pmud_hl_cause(failure = PAPI_ENOMEM));
}

/* It stays busy for good, so that its log no longer changes. */
static bool take_over(struct pmud_hl_thread *thread)
{
    const bool is_own = thread == pmud_hl_own_thread;

    if (is_own && thread->is_changing)
        return false;
    for (int waited = 0; !pmud_hl_take_log(thread) && !is_own; waited++) {
        /* A thread in a hot loop is nearly always busy. On the long way, it sees that we exit. */
        thread->quick_generation = 0;
        if (waited == PATIENCE_MS)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    pmud_hl_abandon_open_calls(&thread->log);
    return true;
}

/* The main thread comes first, even if the ids have wrapped around. */
static int compare_ids(const void *first, const void *second)
{
    const unsigned long a = (unsigned long)((*(struct pmud_hl_thread *const *)first)->id - owner);
    const unsigned long b = (unsigned long)((*(struct pmud_hl_thread *const *)second)->id - owner);

    return (a > b) - (a < b);
}

/* Also at dlclose. A handler of atexit would run before those that the program had registered, and
 * before its static objects' destructors, which may have regions too. This precedes unload.c. */
__attribute__((destructor(103))) static void write_at_exit(void)
{
    uint64_t in_threads = 0;
    size_t count = 0;

    /* A child that was made without fork's handlers has only its parent's regions. */
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&lock);
    has_written = true;
    pthread_key_delete(thread_end);
    for (const struct pmud_hl_thread *thread = threads; thread != NULL; thread = thread->next)
        count++;
    process.threads = calloc(count + 1, sizeof(struct pmud_hl_thread *));
    for (struct pmud_hl_thread *thread = threads; thread != NULL && process.threads != NULL;
         thread = thread->next) {
        if (thread->id == 0)
            continue;
        if (!take_over(thread)) {
            process.busy_threads++;
            continue;
        }
        in_threads += thread->cpu_time != 0 ? thread->cpu_time : pmud_clock_ns(thread->clock);
        process.threads[process.thread_count++] = thread;
    }
    process.share_elsewhere =
        1 - (double)in_threads / (double)(pmud_clock_ns(CLOCK_PROCESS_CPUTIME_ID) + 1);
    if (process.threads != NULL) {
        qsort(process.threads, process.thread_count, sizeof(struct pmud_hl_thread *), compare_ids);
        pmud_hl_write_output(&process);
    } else {
        pmud_warn("the high-level run has no memory to write its file");
    }
    pthread_mutex_unlock(&lock);
}

void pmud_hl_unload(void)
{
    for (struct pmud_hl_thread *thread; (thread = threads) != NULL; free(thread)) {
        threads = thread->next;
        pmud_hl_log_free(&thread->log);
        for (int flaw = 0; flaw < PMUD_HL_FLAWS; flaw++)
            free(thread->causes[flaw]);
    }
    free(process.threads);
    free(pmud_hl_columns.each);
    pmud_hl_forget_output();
}

static int read_most_records(void)
{
    const char *text = secure_getenv(RECORDS_VARIABLE);
    char *end;

    if (text == NULL || *text == '\0' || strcasecmp(text, "all") == 0 ||
        strcasecmp(text, "none") == 0) {
        most_records = text == NULL || *text == '\0'  ? PMUD_HL_USUAL_RECORDS
                       : strcasecmp(text, "all") == 0 ? SIZE_MAX
                                                      : 0;
        return PAPI_OK;
    }
    most_records = strtoul(text, &end, 10);
    if (*text >= '0' && *text <= '9' && *end == '\0')
        return PAPI_OK;
    pmud_record_refusal(PMUD_BAD_SETTING,
                        RECORDS_VARIABLE " is \"%.40s\"" PMUD_FIX "set it to a number, none or all",
                        text);
    return PAPI_EINVAL;
}

/* Also after the program has shut PAPI down. A way to tell threads apart that it gave stays. */
static int start_papi(void)
{
    const char *multiple = getenv("PAPI_HL_THREAD_MULTIPLE");
    int result = PAPI_is_initialized() != PAPI_NOT_INITED ? (int)PAPI_VER_CURRENT
                                                          : PAPI_library_init(PAPI_VER_CURRENT);

    if (result != (int)PAPI_VER_CURRENT)
        return result < 0 ? result : PAPI_EMISC;
    result = _papi_hwi_thread_id_fn != NULL
                 ? PAPI_OK
                 : PAPI_thread_init(multiple == NULL || strcmp(multiple, "1") == 0 ? _papi_gettid
                                                                                   : _papi_getpid);
    if (result == PAPI_OK && getenv("PAPI_MULTIPLEX") != NULL)
        PAPI_multiplex_init();
    return result;
}

static int begin_process(struct pmud_hl_sets *sets)
{
    int result = start_papi();

    if (result == PAPI_OK)
        result = read_most_records();
    if (result == PAPI_OK)
        result = pmud_hl_choose_events(sets);
    if (result != PAPI_OK)
        return result;
    if (!pmud_hl_prepare_output() || pthread_key_create(&thread_end, end_thread) != 0)
        return PAPI_ENOMEM;

    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    snprintf(process.cpu, sizeof process.cpu, "%s", hardware->model_string);
    process.max_mhz = hardware->cpu_max_mhz;
    process.min_mhz = hardware->cpu_min_mhz;
    process.is_verbose = getenv("PAPI_HL_VERBOSE") != NULL;
    for (unsigned i = PMUD_HL_CLOCKS; i < pmud_hl_columns.count && process.is_verbose; i++)
        printf("PAPI-HL Info: counting %s\n", pmud_hl_columns.each[i].name);
    owner = getpid();
    return PAPI_OK;
}

static int add_thread(void)
{
    struct pmud_hl_sets sets = {0};

    if (failure != PAPI_OK || has_written)
        return PAPI_EMISC;
    if (owner == 0 && (failure = begin_process(&sets)) != PAPI_OK) {
        pmud_warn("the high-level run cannot start, and will write no file: %s",
                  pmud_hl_cause(failure));
        pmud_hl_destroy_sets(&sets);
        return failure;
    }
    struct pmud_hl_thread *thread =
        calloc(1, sizeof *thread + pmud_hl_columns.count * sizeof *thread->now);
    if (thread == NULL) {
        process.unplaced++;
        pmud_hl_destroy_sets(&sets);
        return PAPI_ENOMEM;
    }
    thread->sets = sets;
    thread->generation = pmud_hl_generation;
    thread->next = threads;
    identify(thread);
    pmud_hl_log_init(&thread->log, most_records);
    pmud_hl_own_thread = threads = thread;
    return PAPI_OK;
}

void pmud_hl_fail(struct pmud_hl_thread *thread, enum pmud_hl_flaw flaw, int result)
{
    if (thread->causes[flaw] == NULL)
        thread->causes[flaw] = strdup(pmud_hl_cause(result));
    pmud_hl_spoil_open_calls(&thread->log);
}

/* Its reader can then write where the values are wanted. That leaves the set's totals behind, and
 * a set goes on from those after a loss: no matter to a difference. */
static const struct pmud_set *plain_set_of(int handle)
{
    const EventSetInfo_t *papi_set = pmud_find_set(handle);
    const struct pmud_control *control = papi_set != NULL ? pmud_control_of(papi_set) : NULL;

    return control != NULL && control->is_plain && papi_set->state == PAPI_RUNNING &&
                   pmud_hl_columns.are_all_deltas
               ? &control->set
               : NULL;
}

static int start_thread(void)
{
    struct pmud_hl_thread *thread = pmud_hl_own_thread;
    int result = PAPI_OK;

    /* A shutdown may have come while we waited. */
    if (thread != NULL && thread->generation != pmud_hl_generation)
        pmud_hl_stop_thread(thread);
    /* If their set runs on, our start says so. */
    if (_papi_rate_events_running)
        PAPI_rate_stop();
    if (thread == NULL || thread->sets.count == 0) {
        pthread_mutex_lock(&lock);
        if (thread == NULL)
            result = add_thread();
        /* Again if this is a region in a destructor that follows ours. */
        if (result == PAPI_OK && !has_written &&
            pthread_setspecific(thread_end, pmud_hl_own_thread) != 0)
            result = PAPI_ENOMEM;
        if (result == PAPI_OK && pmud_hl_own_thread->sets.count == 0)
            result = start_papi();
        pthread_mutex_unlock(&lock);
    }
    if ((thread = pmud_hl_own_thread) == NULL)
        return result;
    thread->generation = pmud_hl_generation;
    if (result == PAPI_OK && thread->sets.count == 0)
        result = pmud_hl_make_sets(&thread->sets);
    /* Before the start, which calibrates the subtraction with calls of this API. */
    thread->is_running = result == PAPI_OK;
    if (result == PAPI_OK)
        result = pmud_hl_start_sets(&thread->sets);
    _papi_hl_events_running = thread->is_running = result == PAPI_OK;
    if (result != PAPI_OK && pmud_hl_take_log(thread)) {
        pmud_hl_fail(thread, PMUD_HL_UNSTARTED, result);
        pmud_hl_give_log_back(thread);
    } else if (result == PAPI_OK && !pmud_machine.settings.subtract) {
        thread->plain_set = plain_set_of(thread->sets.each[0].handle);
        thread->quick_generation = thread->generation;
    }
    return result;
}

int pmud_hl_start_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    const int result = pmud_share_library() ? start_thread() : PAPI_EMISC;
    pmud_release_library();
    return result;
}
