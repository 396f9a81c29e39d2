/* Measures a matrix multiply. This is a plain PAPI program: nothing in it names pmudirect. */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum {
    ORDER = 400,
    MAX_EVENTS = 16
};

/* In order of interest, since a PMU has counters for only the first few. */
static const char *const hardware_events[] = {
    "PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_DP_OPS", "PAPI_L1_DCM",
    "PAPI_L2_DCM",  "PAPI_L3_DCM",  "PAPI_BR_INS", "PAPI_BR_MSP",
};
static const char *const software_events[] = {"perf::TASK-CLOCK", "perf::PAGE-FAULTS"};

static double left[ORDER][ORDER], right[ORDER][ORDER], product[ORDER][ORDER];

struct measurement {
    int set;
    int count;
    const char *names[MAX_EVENTS];
};

static void require(int status, const char *what)
{
    if (status >= PAPI_OK)
        return;
    fprintf(stderr, "matmul: %s: %s\n", what, PAPI_strerror(status));
    exit(EXIT_FAILURE);
}

static void add_what_fits(struct measurement *measurement, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (PAPI_add_named_event(measurement->set, names[i]) == PAPI_OK)
            measurement->names[measurement->count++] = names[i];
}

static void explain_missing_hardware(void)
{
    PAPI_event_info_t info;

    if (PAPI_get_event_info(PAPI_TOT_INS, &info) == PAPI_OK && info.note[0] != '\0')
        printf("No hardware counters: %s\n", info.note);
    else
        printf("No hardware counters: papi_component_avail tells why.\n");
}

/* A preset's note holds any caveat, such as that its count is simulated. */
static void print_count(const char *name, long long count)
{
    PAPI_event_info_t info;
    int code;

    require(PAPI_event_name_to_code(name, &code), name);
    require(PAPI_get_event_info(code, &info), name);
    printf("  %-20s %15lld%s%s\n", name, count, info.note[0] != '\0' ? "  " : "", info.note);
}

static void fill(void)
{
    for (int row = 0; row < ORDER; row++) {
        for (int column = 0; column < ORDER; column++) {
            left[row][column] = row + column;
            right[row][column] = row - column;
        }
    }
}

static void multiply(void)
{
    for (int row = 0; row < ORDER; row++)
        for (int k = 0; k < ORDER; k++)
            for (int column = 0; column < ORDER; column++)
                product[row][column] += left[row][k] * right[k][column];
}

int main(void)
{
    struct measurement measurement = {.set = PAPI_NULL};
    long long values[MAX_EVENTS];

    require(PAPI_library_init(PAPI_VER_CURRENT), "PAPI_library_init");
    require(PAPI_create_eventset(&measurement.set), "PAPI_create_eventset");

    add_what_fits(&measurement, hardware_events, LENGTH(hardware_events));
    if (measurement.count == 0) {
        explain_missing_hardware();
        printf("Counting software events instead.\n\n");
        add_what_fits(&measurement, software_events, LENGTH(software_events));
    }
    if (measurement.count == 0) {
        fprintf(stderr, "matmul: no software event counts either; see papi_component_avail\n");
        return EXIT_FAILURE;
    }

    fill();
    require(PAPI_start(measurement.set), "PAPI_start");
    multiply();
    require(PAPI_stop(measurement.set, values), "PAPI_stop");

    printf("Multiplied two %d x %d matrices (last element %.0f):\n", ORDER, ORDER,
           product[ORDER - 1][ORDER - 1]);
    for (int i = 0; i < measurement.count; i++)
        print_count(measurement.names[i], values[i]);

    PAPI_shutdown();
    return EXIT_SUCCESS;
}
