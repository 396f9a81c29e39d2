/*
 * Each TEST runs in a process of its own and prints one TAP line; a failed check ends the case.
 * Arguments select cases by name.
 */
#ifndef PMUD_CTESTS_HARNESS_H
#define PMUD_CTESTS_HARNESS_H

struct test_case {
    const char *name;
    void (*run)(void);
    int line;
    struct test_case *next;
};

struct test_site {
    const char *file;
    int line;
    const char *expression;
};

void test_register(struct test_case *test);
_Noreturn void test_skip(const char *reason);
_Noreturn void test_fail(struct test_site site, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void test_check_str_has(struct test_site site, const char *text, const char *part);
/* TEST_OVERHEAD says that a checker's own work is counted too, so ranges have no upper end. */
_Bool test_counts_overhead(void);

/* Inline, so that static analysis knows what holds after a check. */
static inline void test_check(struct test_site site, _Bool holds)
{
    if (!holds)
        test_fail(site, "is false");
}

static inline void test_check_eq(struct test_site site, long long actual, long long expected)
{
    if (actual != expected)
        test_fail(site, "is %lld (%#llx), not %lld (%#llx)", actual, (unsigned long long)actual,
                  expected, (unsigned long long)expected);
}

static inline void test_check_range(struct test_site site, long long value, long long low,
                                    long long high)
{
    if (value < low || (value > high && !test_counts_overhead()))
        test_fail(site, "is %lld, not from %lld to %lld", value, low, high);
}

#define TEST(case_name)                                                                            \
    static void test_case_##case_name(void);                                                       \
    __attribute__((constructor)) static void register_case_##case_name(void)                       \
    {                                                                                              \
        static struct test_case test = {                                                           \
            .name = #case_name, .run = test_case_##case_name, .line = __LINE__};                   \
        test_register(&test);                                                                      \
    }                                                                                              \
    static void test_case_##case_name(void)

#define TEST_SITE(text) ((struct test_site){__FILE__, __LINE__, text})

/* Every argument is evaluated once. Numbers are compared as long long; ranges include both ends. */
#define CHECK(condition) test_check(TEST_SITE(#condition), (condition))
#define CHECK_EQ(actual, expected)                                                                 \
    test_check_eq(TEST_SITE(#actual), (long long)(actual), (long long)(expected))
#define CHECK_RANGE(value, low, high)                                                              \
    test_check_range(TEST_SITE(#value), (long long)(value), (long long)(low), (long long)(high))
#define CHECK_STR_HAS(text, part) test_check_str_has(TEST_SITE(#text), (text), (part))
#define SKIP(reason) test_skip(reason)

#endif
