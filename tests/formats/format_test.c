#include "support/testing.h"

/* The format's name, or the message with which the content is refused. */
static const char *recognised(struct text content, const char *chosen)
{
    static struct error err;
    struct input *input =
        input_open(scratch_file("data.txt", content), (struct input_watch){0}, &err);
    require_ok(input, &err);
    const struct format *format = format_recognise(
        &(struct reading){
            .path = "trace", .input = input, .options = &(struct read_options){.format = chosen}},
        &err);
    input_close(input);
    return format ? format->name : err.message;
}

static void formats_are_known_by_content(void **state)
{
    (void)state;
    assert_string_equal(recognised(TEXT("\n {\"traceEvents\":[]}"), NULL), "chrome");
    assert_string_equal(recognised(TEXT("\xef\xbb\xbf[{\"ph\":\"X\"}]"), NULL), "chrome");
    assert_string_equal(recognised(TEXT("\xff\xfe[\0{\0}\0]\0"), NULL), "chrome");
    assert_contains(recognised(TEXT("[12.5] kernel started"), NULL), "unknown format");
    assert_contains(recognised(TEXT("\177ELF\2\1\1\0\0\0"), NULL), "Chrome JSON");
    assert_contains(recognised(TEXT(""), NULL), "empty");
    assert_contains(recognised(TEXT(" \n"), NULL), "empty");
}

static void the_user_may_choose(void **state)
{
    (void)state;
    assert_string_equal(recognised(TEXT("anything"), "chrome"), "chrome");
    assert_contains(recognised(TEXT("anything"), "chorme"), "choose from");
    assert_contains(recognised(TEXT(""), "chrome"), "empty");
    for (size_t i = 0; i < known_format_count; i++)
        assert_ptr_equal(format_named(known_formats[i]->name), known_formats[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_are_known_by_content),
        cmocka_unit_test(the_user_may_choose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
