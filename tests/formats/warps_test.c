#include "support/reading.h"

static const char log_text[] = "mail me@example.org\n@10,1000,1500\n@2,1100,1200\ndone\n"
                               "@0:1505\n@1:1500\n@0:1530\n";
static const char expected[] = "0:2 task 100 200\n0:10 task 0 500\n"
                               "1:0 finishing 500 530\n1:1 finishing 500 500\n";

static void check(struct text content, const char *intervals, const char *warning)
{
    check_read(open_content(content), intervals, warning);
}

static void warps_and_sms_become_threads(void **state)
{
    check(text_of(log_text), expected, NULL);
    check(TEXT("@3:10\r\n@4: 25 "), "0:3 finishing 0 0\n0:4 finishing 0 15\n", NULL);
    check(TEXT("@1, 5, 7\n@1,x\n"), "0:1 task 0 2\n", "line 2");
    check(TEXT("@1,5,7\n@1,9,8\n"), "0:1 task 0 2\n", "ends before it begins");
}

static void the_first_record_may_be_far_down(void **state)
{
    struct buffer content = {0};
    while (content.size < 2 * FORMAT_HEAD_SIZE)
        buffer_add_string(&content, "loading, please wait\n");
    buffer_add_string(&content, log_text);
    check(buffer_text(&content), expected, NULL);
    buffer_free(&content);
}

static void cycles_are_converted(void **state)
{
    const char *path = scratch_file("cycles", TEXT("@0,1000,3000\n"));
    assert_contains(RUN_LAYUP("info", "--format", "json", "--unit", "2GHz", path).out,
                    "\"span_s\":0.000001,");
}

static void a_cut_file_keeps_its_whole_lines(void **state)
{
    for (size_t size = 0; size < sizeof log_text; size++) {
        struct error err;
        struct store *store = open_cut(text_of(log_text), size, &err);
        assert_int_equal(store != NULL, size >= strlen("mail me@example.org\n@10,1000,1500"));
        struct text cut = {log_text, size};
        int64_t span = text_find(cut, ":1530") ? 530 : text_find(cut, ":1505") ? 505 : 500;
        if (store)
            assert_int_equal(store_trace(store)->span, span);
        store_close(store);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(warps_and_sms_become_threads),
        cmocka_unit_test(the_first_record_may_be_far_down),
        cmocka_unit_test(cycles_are_converted),
        cmocka_unit_test(a_cut_file_keeps_its_whole_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
