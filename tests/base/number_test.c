#include "support/testing.h"

#include <inttypes.h>
#include <stdio.h>

static int64_t scaled(const char *text, int shift)
{
    int64_t value;
    require(parse_scaled(text_of(text), shift, &value));
    return value;
}

static int64_t time_of(const char *text)
{
    int64_t ns;
    require(parse_time(text_of(text), &ns));
    return ns;
}

static void decimals_keep_every_nanosecond(void **state)
{
    assert_int_equal(scaled("1712195495519689.047", 3), 1712195495519689047);
    assert_int_equal(scaled("1750000000000120.500000", 3), 1750000000000120500);
    assert_int_equal(scaled("9.9999999999999995e-07", 3), 0);
    assert_int_equal(scaled("0.0005", 3), 1);
    assert_int_equal(scaled("0.00049999", 3), 0);
    assert_int_equal(scaled("-1,5E3", 0), -1500);
    assert_int_equal(scaled(".5", 9), 500000000);
    assert_int_equal(scaled("0000000000000000000000007", 0), 7);
}

static void what_is_no_number_is_refused(void **state)
{
    static const char *const texts[] = {"",
                                        "-",
                                        ".",
                                        "1.2.3",
                                        "1e",
                                        "1 ",
                                        "0x10",
                                        "NaN",
                                        "1e99999999999",
                                        "4000000000000000001",
                                        "99999999999999999999",
                                        "1234567a"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        int64_t value = 7;
        assert_false(parse_scaled(text_of(texts[i]), 0, &value));
        assert_int_equal(value, 7);
    }
}

static void printed_times_read_back(void **state)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        int64_t ns = (int64_t)(random_below(&seed, TIME_LIMIT) >> random_below(&seed, 62));
        ns = i % 2 ? ns : -ns;
        assert_int_equal(time_of(format_time_exactly(ns).text), ns);
        assert_int_equal(scaled(format_seconds(ns, 9).text, 9), ns);
        char plain[32];
        snprintf(plain, sizeof plain, "%" PRId64, ns);
        assert_int_equal(scaled(plain, 0), ns);
    }
}

static void units_and_clock_rates_scale(void **state)
{
    assert_int_equal(time_of("1.5"), 1500000000);
    assert_int_equal(time_of("200ms"), 200000000);
    assert_int_equal(time_of("-30 µs"), -30000);
    assert_int_equal(time_of("0.5min"), 30000000000);

    struct unit unit;
    int64_t value;
    require(parse_unit(TEXT("1.41GHz"), &unit) && parse_in_unit(TEXT("1410000141"), unit, &value));
    assert_int_equal(value, 1000000100);
    require(parse_size(TEXT("1.5GiB"), &value));
    assert_int_equal(value, 3 << 29);
    assert_false(parse_size(TEXT("10 parsecs"), &value));
}

static void figures_are_rounded_once(void **state)
{
    assert_string_equal(format_seconds(1999999500, 6).text, "2.000000");
    assert_string_equal(format_seconds(-400, 6).text, "0.000000");
    assert_string_equal(format_duration(999999700).text, "1.000 s");
    assert_string_equal(format_duration(40457000).text, "40.457 ms");
    assert_string_equal(format_count(1234567).text, "1,234,567");
    assert_string_equal(format_real(999999.4).text, "999999");
    assert_string_equal(format_real(999999.6).text, "1 M");
    assert_string_equal(format_real(-310496146).text, "-310.496 M");
    assert_string_equal(format_real(2.5e12).text, "2.5 T");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_keep_every_nanosecond),
        cmocka_unit_test(what_is_no_number_is_refused),
        cmocka_unit_test(printed_times_read_back),
        cmocka_unit_test(units_and_clock_rates_scale),
        cmocka_unit_test(figures_are_rounded_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
