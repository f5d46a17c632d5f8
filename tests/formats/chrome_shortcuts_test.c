/* The Chrome reader's quick paths give the same answers as its plain ones. */
#include "support/testing.h"

#include "formats/chrome/container.h"
#include "formats/chrome/microseconds.h"

static void quick_times_equal_plain_ones(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 200000; round++) {
        char bytes[40];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)('0' + random_below(&seed, 10));
        struct text text = {bytes, random_below(&seed, 24)};
        if (text.size >= 4 && random_below(&seed, 2))
            bytes[text.size - 4] = '.';
        if (random_below(&seed, 3) == 0)
            bytes[random_below(&seed, 24)] = ".-e/:\xb0\xff"[random_below(&seed, 8)];

        int64_t quick = 0;
        int64_t plain = 0;
        assert_int_equal(parse_microseconds(text, &quick), parse_scaled(text, 3, &plain));
        assert_int_equal(quick, plain);
    }
}

/* A sample with a few bytes changed, and perhaps cut. The caller frees it. */
static struct text spoiled_event(uint64_t *seed)
{
    static const char *const samples[] = {
        "{\"name\":\"a\\\"b\",\"ph\":\"X\",\"ts\":12345678.959,\"dur\":-0.6,\"pid\":1,\"tid\":2} ",
        "{\n  \"ph\": \"X\", \"ts\": 1e3,\n  \"args\": {\n    \"k\": [\"}\", {\"l\": 1}]\n  }\n},",
        "{\"ph\":\"s\",\"id\":\"0x2\",\"flow_in\":true,\"args\":{\"a\":\"\\\\\"},\"ph\":\"f\",}]",
    };
    static const char replacements[] = "{}[]\",:\\ \n1-ex\xff";
    struct text sample = text_of(samples[random_below(seed, COUNT_OF(samples))]);
    size_t size = random_below(seed, 4) ? sample.size : 1 + random_below(seed, sample.size);
    char *bytes = xcalloc(size + BLOCK_PADDING, 1);
    require(bytes);
    memcpy(bytes, sample.data, size);
    for (uint64_t changes = random_below(seed, 3); changes > 0; changes--)
        bytes[random_below(seed, size)] = replacements[random_below(seed, sizeof replacements)];
    bytes[0] = '{';
    return (struct text){bytes, size};
}

static void remembered_shapes_change_nothing(void **state)
{
    (void)state;
    static struct shapes remembered;
    static struct shapes forgotten;
    uint64_t seed = 2;
    struct json json = {0};
    for (int round = 0; round < 100000; round++) {
        struct text text = spoiled_event(&seed);
        struct event quick;
        struct event plain;
        json_start(&json, text);
        bool is_whole = event_scan(&json, &remembered, &quick);
        size_t end = json.at;
        assert_true(end <= text.size);

        json.at = forgotten.count = 0;
        assert_int_equal(event_scan(&json, &forgotten, &plain), is_whole);
        assert_int_equal(json.at, end);
        if (is_whole)
            assert_memory_equal(&quick, &plain, sizeof quick);
        free((void *)text.data);
    }
    json_free(&json);
}

static void blocks_are_cut_before_events(void **state)
{
    (void)state;
    static const char text[256] = "[{\"ph\":\"X\"}, {\"ph\":\"X\",\"args\":{\"l\":[{\"a\":1},"
                                  "{\"a\":\"},{\"},\n{\"a\":3}";
    assert_int_equal(last_event_start(text_of(text)), 13);
    assert_int_equal(last_event_start((struct text){text, 12}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_times_equal_plain_ones),
        cmocka_unit_test(remembered_shapes_change_nothing),
        cmocka_unit_test(blocks_are_cut_before_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
