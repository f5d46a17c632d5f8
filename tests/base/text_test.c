#include "support/testing.h"

#include "layup/base/lines.h"
#include "layup/base/wrap.h"
#include "layup/trace/attributes.h"

static void natural_order_counts(void **state)
{
    static const char *const rising[] = {"",  "0:9", "0:10", "01", "1", "2", "18446744073709551616",
                                         "a", "a2",  "a10"};
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++)
            assert_int_equal(COMPARE(natural_compare(rising[i], rising[j]), 0), COMPARE(i, j));
}

static void no_control_character_gets_through(void **state)
{
    struct buffer out = {0};
    buffer_add_safe(&out, TEXT("a\033[2J\xc2\x9b"
                               "b\xe9"));
    buffer_add_json(&out, TEXT("\"\033\\"));
    assert_string_equal(buffer_string(&out), "a [2J bé\"\\\"\\u001b\\\\\"");
    buffer_free(&out);
}

static void a_shell_gives_a_quoted_word_back(void **state)
{
    static const char *const words[] = {"plain", "", "it's", "$(id) `id` *", "\033]0;\n'\\\xff"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct buffer quoted = {0};
        buffer_add_shell_word(&quoted, words[i]);
        assert_null(strchr(buffer_string(&quoted), '\033'));
        assert_string_equal(run_shell("printf %%s %s", buffer_string(&quoted)).out, words[i]);
        buffer_free(&quoted);
    }
}

static void loose_attributes_become_strict_json(void **state)
{
    struct detail detail = {
        .attributes = TEXT("\n \"a\": NaN, \"b\" : [1, 0x1f,{\"c\":\"x\\q,]\"},], \"tag\": 01,")};
    detail_set(&detail, FIELD_TAG, 1);
    detail_set(&detail, FIELD_BYTES, 8);
    struct buffer out = {0};
    detail_to_json(&detail, &out);
    assert_string_equal(
        buffer_string(&out),
        "{\"a\":\"NaN\",\"b\":[1,\"0x1f\",{\"c\":\"x\\\\q,]\"}],\"tag\":\"01\",\"bytes\":8}");
    buffer_free(&out);
}

static void a_map_agrees_with_an_array(void **state)
{
    enum { KEYS = 300 };
    uint32_t plain[KEYS];
    memset(plain, 0xff, sizeof plain);
    struct map map = {0};
    uint64_t seed = 2;
    for (uint32_t step = 0; step < 50000; step++) {
        uint64_t key = random_below(&seed, KEYS);
        assert_int_equal(map_get(&map, key << 20), plain[key]);
        plain[key] = random_below(&seed, 2) ? step : NO_ID;
        if (plain[key] == NO_ID)
            map_remove(&map, key << 20);
        else
            map_put(&map, key << 20, step);
    }
    map_free(&map);
}

static void lines_end_in_any_way_wherever_a_read_ends(void **state)
{
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    enum { LINES = 200000 };
    struct buffer content = {0};
    for (size_t i = 0; i < LINES; i++)
        buffer_printf(&content, "%zu%s", i, i + 1 < LINES ? endings[i % 7 % 3] : "");
    struct error err;
    struct lines lines = {
        input_open(scratch_file("lines", buffer_text(&content)), (struct input_watch){0}, &err)};
    require_ok(lines.input, &err);
    for (struct text line; lines_next(&lines, &line);) {
        int64_t number;
        require(parse_integer(line, &number) && (uint64_t)number + 1 == lines.number);
        require(lines.unended == (lines.number == LINES));
    }
    assert_int_equal(lines.number, LINES);
    input_close(lines.input);
    lines_free(&lines);
    buffer_free(&content);
}

static void each_rule_breaks_lines_in_its_own_places(void **state)
{
    static const char *const expected[] = {
        [WRAP_AT_SPACES] = "café took 12\n ms in\n MPI_Allreduce_init\n",
        [WRAP_KEEP_UNITS] = "café took\n 12 ms in\n MPI_Allreduce_init\n",
        [WRAP_TO_FIT] = "café took 12\n ms in \n MPI_Allredu\n ce_init\n",
    };
    for (enum wrap_rule rule = 0; rule < COUNT_OF(expected); rule++) {
        struct buffer out = {0};
        buffer_add_wrapped(&out, TEXT("café took 12 ms in MPI_Allreduce_init"), 0, 1, 12, rule);
        assert_string_equal(buffer_string(&out), expected[rule]);
        buffer_free(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(natural_order_counts),
        cmocka_unit_test(no_control_character_gets_through),
        cmocka_unit_test(a_shell_gives_a_quoted_word_back),
        cmocka_unit_test(loose_attributes_become_strict_json),
        cmocka_unit_test(each_rule_breaks_lines_in_its_own_places),
        cmocka_unit_test(a_map_agrees_with_an_array),
        cmocka_unit_test(lines_end_in_any_way_wherever_a_read_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
