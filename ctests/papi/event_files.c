/* Users' event files, from their text to the counts. */
#include <iconv.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ctests/support.h"

#define USERS "PAPI_USER_EVENTS_FILE"
#define PRESETS "PAPI_CSV_EVENT_FILE"
#define MINOR "perf::MINOR-FAULTS"
#define MAJOR "perf::MAJOR-FAULTS"

static void load(const char *variable, const char *definitions)
{
    use_event_file(variable, definitions);
    capture_stderr(false);
    init_papi();
}

/* The event's count, and that of the page faults in the same run. */
static long long count(const char *name, long long *faults)
{
    const int set = NEW_SET(FAULTS, name);
    long long values[2];

    CHECK_OK(PAPI_start(set));
    touch_pages(1000);
    CHECK_OK(PAPI_stop(set, values));
    CHECK(values[0] >= 1000);
    free_set(set);
    *faults = values[0];
    return values[1];
}

static void check_ratio(const char *name, long long above, long long below)
{
    long long faults;
    const long long value = count(name, &faults);

    test_check_eq(TEST_SITE(name), value, faults * above / below);
}

static bool is_defined(const char *name)
{
    return PAPI_query_named_event(name) == PAPI_OK;
}

TEST(formulas_mean_what_they_say)
{
    load(USERS, "EVENT,SPACED,DERIVED_INFIX,N0 * 3," FAULTS "\n"
                "EVENT,FRACTION,DERIVED_INFIX,N0*1.5," FAULTS "\n"
                "EVENT,LOWER,DERIVED_INFIX,n0*3," FAULTS "\n"
                "EVENT,LEFT_FIRST,DERIVED_INFIX,N0*9-N0-N0," FAULTS "\n"
                "EVENT,HALVED_TWICE,DERIVED_INFIX,N0/2/2," FAULTS "\n"
                "EVENT,POSTFIX,DERIVED_POSTFIX,n0| 2.5 |*|," FAULTS "\n"
                "EVENT,TWICE,DERIVED_ADD," FAULTS "," FAULTS "\n"
                "EVENT,ALIAS,NOT_DERIVED,SPACED\n"
                "EVENT,NESTED,DERIVED_INFIX,N0-N1,SPACED,TWICE\n"
                "EVENT,FIRST,DERIVED_CMPD," FAULTS "," CLOCK "\n"
                "EVENT,PREFIXED,NOT_DERIVED,perf_event:::" FAULTS "\n"
                "EVENT,BY_ZERO,DERIVED_INFIX,N0/(N0-N0)," FAULTS "\n");
    CHECK_EQ(count_lines(captured()), 0);
    check_ratio("SPACED", 3, 1);
    check_ratio("FRACTION", 3, 2);
    check_ratio("LOWER", 3, 1);
    check_ratio("LEFT_FIRST", 7, 1);
    check_ratio("HALVED_TWICE", 1, 4);
    check_ratio("POSTFIX", 5, 2);
    check_ratio("TWICE", 2, 1);
    check_ratio("ALIAS", 3, 1);
    check_ratio("NESTED", 1, 1);
    check_ratio("FIRST", 1, 1);
    check_ratio("PREFIXED", 1, 1);
    check_ratio("BY_ZERO", 0, 1);
}

TEST(a_rate_may_be_of_a_derived_event)
{
    long long faults;

    load(USERS, "EVENT,TRIPLE,DERIVED_INFIX,N0*3," FAULTS "\n"
                "EVENT,DOUBLE,DERIVED_INFIX,N0*2," FAULTS "\n"
                "EVENT,RATE,DERIVED_PS,DOUBLE,TRIPLE\n"
                "EVENT,SUM_RATE,DERIVED_ADD_PS," FAULTS ",TRIPLE,DOUBLE\n");
    const long long hertz = PAPI_get_hardware_info()->cpu_max_mhz * 1000000LL;
    if (hertz <= 1000000) {
        CHECK_STR_HAS(captured(), "RATE is not defined: it needs the clock rate");
        return;
    }
    CHECK_EQ(count("RATE", &faults), hertz * 3 / 2);
    CHECK_EQ(count("SUM_RATE", &faults), hertz * 5);
}

static volatile sig_atomic_t overflows;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set;
    (void)address;
    (void)vector;
    (void)context;
    overflows++;
}

TEST(a_formula_too_deep_for_papi_counts_beside_overflow_in_software)
{
    long long values[2];

    load(USERS, "EVENT,DEEP,DERIVED_INFIX,N0+(N0+(N0+(N0+(N0+(N0+(N0+(N0+(N0+(N0+(N0+(N0+(N0+N0"
                "))))))))))))," MINOR "\n");
    const int set = NEW_SET(FAULTS, "DEEP");
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 10, PAPI_OVERFLOW_FORCE_SW, on_overflow));
    CHECK_OK(PAPI_start(set));
    while (overflows == 0)
        touch_pages(100);
    CHECK_OK(PAPI_stop(set, values));
    CHECK(values[1] >= 1400);
    CHECK_EQ(values[1] % 14, 0);
}

static void check_never_negative(const char *name, bool is_multiplexed)
{
    int set = PAPI_NULL;
    long long values[2];

    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_assign_eventset_component(set, 0));
    if (is_multiplexed)
        CHECK_OK(PAPI_set_multiplex(set));
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_OK(PAPI_add_named_event(set, name));
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_read(set, values));
    CHECK(values[0] >= 100);
    CHECK_EQ(values[1], 0);
    values[1] = 7;
    CHECK_OK(PAPI_accum(set, values));
    CHECK_EQ(values[1], 7);
    touch_pages(100);
    CHECK_OK(PAPI_stop(set, values));
    CHECK_EQ(values[1], 0);
    free_set(set);
}

TEST(a_count_is_never_negative)
{
    static const char *const names[] = {"PAPI_TLB_SD", "PAPI_CA_SNP", "PAPI_CA_SHR", "LESS",
                                        "OF_PRESET"};

    /* Until the second file is there, the first lacks a preset. */
    capture_stderr(false);
    use_event_file(USERS, "EVENT,LESS,DERIVED_SUB," MAJOR "," FAULTS "\n"
                          "EVENT,OF_PRESET,DERIVED_INFIX,N0*2,PAPI_TLB_SD\n");
    load(PRESETS, "PRESET,PAPI_TLB_SD,DERIVED_SUB," MAJOR "," FAULTS "\n"
                  "PRESET,PAPI_CA_SNP,DERIVED_POSTFIX,N0|N1|2|*|-|," MINOR "," FAULTS "\n"
                  "PRESET,PAPI_CA_SHR,DERIVED_INFIX,N0/2-N0," FAULTS "\n");
    CHECK_OK(PAPI_multiplex_init());
    for (size_t i = 0; i < 2 * sizeof names / sizeof *names; i++)
        check_never_negative(names[i / 2], i % 2);
}

TEST(a_users_own_formula_keeps_its_sign)
{
    load(USERS, "EVENT,BALANCE,DERIVED_INFIX,N0-3*N0," FAULTS "\n");
    check_ratio("BALANCE", -2, 1);
}

/* The line of this machine's section, with no line end. */
static const char *heading(void)
{
    static char line[100];

    if (line[0] == '\0') {
        setenv(USERS, "/dev/null", 1);
        capture_stderr(false);
        init_papi();
        PAPI_shutdown();
        const char *advice = strstr(captured(), "CPU,");
        CHECK(advice != NULL && sscanf(advice, "%99s", line) == 1);
    }
    return line;
}

static const char *load_bytes(const char *bytes, size_t size)
{
    static char path[32];
    int ends[2];

    CHECK_EQ(pipe(ends), 0);
    CHECK_EQ(write(ends[1], bytes, size), size);
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    setenv(USERS, path, 1);
    init_papi();
    close(ends[0]);
    return path;
}

/* In the text, @ stands for the name of this machine's section. */
static size_t fill_in(const char *text, char filled[1000])
{
    const char *at = strchr(text, '@');

    CHECK(at != NULL);
    return (size_t)snprintf(filled, 1000, "%.*s%s%s", (int)(at - text), text,
                            heading() + strlen("CPU,"), at + 1);
}

static void check_as_clean(const char *bytes, size_t size)
{
    PAPI_event_info_t info;

    load_bytes(bytes, size);
    test_check_eq(TEST_SITE(bytes), count_lines(captured()), 0);
    check_ratio("MINE", 3, 2);
    CHECK_OK(PAPI_get_event_info(code_of("MINE"), &info));
    test_check_eq(TEST_SITE(bytes), strcmp(info.long_descr, "one, and a half"), 0);
    PAPI_shutdown();
}

TEST(a_file_means_the_same_however_it_was_saved)
{
    static const char *const forms[] = {
        "CPU,@\nEVENT,MINE,DERIVED_INFIX,N0*1.5," FAULTS ",LDESC,\"one, and a half\"\n",
        "CPU,@\r\nEVENT,MINE,DERIVED_INFIX,N0*1.5," FAULTS ",LDESC,'one, and a half'\r\n\r\n",
        "CPU,@\rEVENT,MINE,DERIVED_INFIX,N0*1.5," FAULTS ",LDESC,one, and a half",
        "\xef\xbb\xbf"
        "CPU,@\nEVENT,MINE,DERIVED_INFIX,N0*1.5," FAULTS ",LDESC,(one, and a half)\n",
        "\"# mine, all "
        "mine\"\n\"CPU\",\"@\",\"\"\n\"EVENT\",\"MINE\",\"DERIVED_INFIX\",\"N0*1.5\",\"" FAULTS
        "\",\"LDESC\",\"one, and a half\"\n",
        "sep=;\nCPU;@;;;;;\n;;;;;;\nEVENT;MINE;DERIVED_INFIX;N0*1.5;" FAULTS
        ";LDESC;one, and a half\n",
        "CPU\t@\t\t\nEVENT\tMINE\tDERIVED_INFIX\tN0 * 1.5\t" FAULTS "\tLDESC\tone, and a half\n",
        " cpu , @ \n\tevent,\tMINE , derived_infix , N0*1.5 , " FAULTS
        " , ldesc , \"one, and a half\" \n",
        "CPU,elsewhere\nEVENT,MINE,DERIVED_ADD,NO_SUCH\nCPU,@\nCPU,another\nEVENT,MINE,DERIVED_"
        "INFIX,"
        "N0*1.5," FAULTS ",LDESC,\"one, and a half\"\nCPU,elsewhere\nEVENT,MINE,NOT_DERIVED," FAULTS
        "\n",
    };
    char text[1000];

    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        check_as_clean(text, fill_in(forms[i], text));
}

TEST(a_file_with_a_zero_byte_is_refused)
{
    capture_stderr(false);
    load_bytes("CPU,x\nEVENT\0,MINE", 17);
    CHECK_STR_HAS(captured(), "it has a zero byte");
}

TEST(a_file_may_be_in_utf16)
{
    char text[1000], wide[2000], *in = text, *out = wide;
    size_t size = fill_in("CPU\t@\r\nEVENT\tMINE\tDERIVED_INFIX\tN0*1.5\t" FAULTS
                          "\tLDESC\tone, and a half\r\n",
                          text);
    size_t room = sizeof wide;
    iconv_t converter = iconv_open("UTF-16", "UTF-8");

    if ((intptr_t)converter == -1)
        SKIP("the C library's converters are not installed");
    CHECK_EQ(iconv(converter, &in, &size, &out, &room), 0);
    iconv_close(converter);
    check_as_clean(wide, (size_t)(out - wide));
}

TEST(an_unusable_line_gets_one_message_and_spoils_no_other)
{
    static const char *const cases[][2] = {
        {"EVENT,BAD,DERIVED_INFIX,N0+N1," FAULTS, "uses N1, but only 1 event follows"},
        {"EVENT,BAD,DERIVED_INFIX,(N0+1," FAULTS, "a ) is due"},
        {"EVENT,BAD,DERIVED_INFIX,N0^2," FAULTS, "has \"^2\""},
        {"EVENT;BAD;DERIVED_INFIX;N0*1,5;" FAULTS, "holds a comma"},
        {"EVENT,BAD,DERIVED_POSTFIX,N0|+|," FAULTS, "+ lacks an operand"},
        {"EVENT,BAD,DERIVED_POSTFIX,N0|2|," FAULTS, "lacks an operator"},
        {"EVENT,BAD,DERIVED_MUL," FAULTS, "no type DERIVED_MUL"},
        {"EVENT,BAD,DERIVED_PS," FAULTS, "a rate takes two events"},
        {"EVENT,BAD,DERIVED_ADD," FAULTS ",NO_SUCH", "NO_SUCH"},
        {"EVENT,BAD,DERIVED_ADD," FAULTS ":no_such", "no_such"},
        {"EVENT,BAD,DERIVED_ADD,PAPI_CSR_FAL", "PAPI_CSR_FAL, which is absent"},
        {"EVENT,BAD,DERIVED_ADD,BAD", "BAD"},
        {"EVENT,BAD,DERIVED_ADD", "lists no event"},
        {"EVENT,BAD", "ends early"},
        {"EVENT,PAPI_TOT_INS,NOT_DERIVED," FAULTS, "a preset's name"},
        {"EVNT,BAD,NOT_DERIVED," FAULTS, "none of CPU, PRESET and EVENT"},
    };
    char text[1000], place[100];

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const int size =
            snprintf(text, sizeof text, "%s\r\n\r\n%s\r\nEVENT,GOOD,NOT_DERIVED," FAULTS, heading(),
                     cases[i][0]);

        snprintf(place, sizeof place, "%s:3: ", load_bytes(text, (size_t)size));
        const char *message = captured();
        CHECK_STR_HAS(message, place);
        CHECK_STR_HAS(message, cases[i][1]);
        CHECK_EQ(count_lines(message), 1);
        CHECK(!is_defined("BAD"));
        CHECK(is_defined("GOOD"));
        PAPI_shutdown();
    }
}

TEST(a_file_for_other_machines_gets_one_message)
{
    static const char text[] = "CPU,elsewhere\nEVENT,A,NOT_DERIVED," FAULTS "\nEVENT,B,NONSENSE\n";
    const char *wanted = heading(), *path = load_bytes(text, strlen(text)), *message = captured();

    CHECK_STR_HAS(message, path);
    CHECK_STR_HAS(message, "no section for this machine");
    CHECK_STR_HAS(message, wanted);
    CHECK_EQ(count_lines(message), 1);
    CHECK(!is_defined("A"));
}

TEST(a_later_line_replaces_an_earlier_one_even_if_it_fails)
{
    load(USERS, "EVENT,LOST,NOT_DERIVED," FAULTS "\n"
                "EVENT,KEPT,DERIVED_INFIX,N0*2,LOST\n"
                "EVENT,kept,DERIVED_INFIX,N0*3,KEPT\n"
                "EVENT,LOST,NOT_DERIVED,NO_SUCH\n");
    CHECK_EQ(count_lines(captured()), 1);
    CHECK(!is_defined("LOST"));
    check_ratio("KEPT", 6, 1);
}

TEST(events_beyond_papis_room_are_refused)
{
    static char text[PAPI_MAX_USER_EVENTS * 100];

    for (int i = 0; i <= PAPI_MAX_USER_EVENTS; i++)
        sprintf(strchr(text, '\0'), "EVENT,TIMES_%d,DERIVED_INFIX,N0*%d," FAULTS "\n", i + 1,
                i + 1);
    load(USERS, text);
    CHECK_STR_HAS(captured(), "TIMES_51 is not defined: PAPI has room for only 50");
    check_ratio("TIMES_50", 50, 1);
}

TEST(what_a_file_does_to_presets_ends_with_the_shutdown)
{
    PAPI_event_info_t info;

    load(PRESETS, "PRESET,PAPI_TLB_SD,NOT_DERIVED," FAULTS ",LDESC,mine\n"
                  "PRESET,PAPI_MINE,DERIVED_INFIX,N0*2,PAPI_TLB_SD\n");
    check_ratio("PAPI_MINE", 2, 1);
    CHECK_OK(PAPI_get_event_info(PAPI_TLB_SD, &info));
    CHECK_STR_HAS(info.long_descr, "mine");
    PAPI_shutdown();
    unsetenv(PRESETS);
    init_papi();
    CHECK(!is_defined("PAPI_MINE"));
    CHECK_OK(PAPI_get_event_info(PAPI_TLB_SD, &info));
    CHECK_STR_HAS(info.long_descr, "shootdowns");
}

/* Another thread may be in getenv meanwhile. */
TEST(reading_the_files_leaves_the_environment_alone)
{
    use_event_file(USERS, "EVENT,MINE,NOT_DERIVED," FAULTS "\n");
    use_event_file(PRESETS, "PRESET,PAPI_TLB_SD,NOT_DERIVED," FAULTS "\n");
    setenv("LAST", "1", 1);
    size_t size = 0;
    while (environ[size] != NULL)
        size++;
    char **before = calloc(size + 1, sizeof *before);
    CHECK(before != NULL);
    memcpy(before, environ, size * sizeof *before);
    init_papi();
    CHECK_EQ(memcmp(before, environ, size * sizeof *before), 0);
    free(before);
}
