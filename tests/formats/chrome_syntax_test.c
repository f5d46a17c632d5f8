/* Chrome JSON's containers, damage, and files of many blocks. */
#include "support/testing.h"

#include "layup/base/scan.h"

#include <stdio.h>

#define A "{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":1}"
#define B "{\"ph\":\"X\",\"name\":\"b\",\"ts\":2,\"dur\":1}"
#define BOTH "0:0 a 0 1000\n0:0 b 2000 3000\n"

static struct store *open_with_jobs(struct text content, unsigned jobs)
{
    const char *path = scratch_file("trace.json", content);
    struct error err;
    struct store *store = open_trace_with(
        (struct import_request){.paths = &path, .path_count = 1, .jobs = jobs}, &err);
    require_ok(store, &err);
    return store;
}

/* With one job and the portable scanner, then with four and vectors. */
static void check_file(struct text content, const char *intervals, const char *warning)
{
    const char *warnings[2];
    for (unsigned round = 0; round < 2; round++) {
        scan_allow_vectors(round);
        struct store *store = open_with_jobs(content, round ? 4 : 1);
        warnings[round] = warnings_of(store);
        if (strcmp(intervals_of(store), intervals) != 0)
            test_stop(__FILE__, __LINE__, "wrong intervals from %.300s", content.data);
        store_close(store);
    }
    assert_string_equal(warnings[0], warnings[1]);
    if (warning)
        assert_contains(warnings[0], warning);
    else
        assert_string_equal(warnings[0], "");
}

static void every_container_is_read(void **state)
{
    (void)state;
    static const char *const files[] = {
        "[" A "," B "]",
        " \r\n[\r\n" A ",\r\n" B ",\r\n",
        "[," A ",,{}," B ",]",
        "[" A "," B,
        A "\n" B "\n",
        A ",\n" B ",\n",
        "\xef\xbb\xbf[" A "," B "]",
        "{\"a\":{\"traceEvents\":[1]},\"b\":\"]\\\\\",\"c\":NaN,\"traceEvents\":[" A "," B
        "],\"d\":[" A "],}",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        check_file(text_of(files[i]), BOTH, NULL);
    check_file(TEXT("[" A "]\n{\"traceEvents\":[" B "]}"), BOTH, "another trace");
    check_file(TEXT("{\"traceEvents\":[" A "," B ","), BOTH, "cut short");

    struct buffer wide = {0};
    buffer_add_string(&wide, "\xff\xfe");
    for (const char *c = files[0]; *c; c++)
        buffer_add(&wide, (char[]){*c, 0}, 2);
    check_file(buffer_text(&wide), BOTH, NULL);
    buffer_free(&wide);
}

static void other_json_is_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{\"rocprofiler-sdk-tool\":[{\"metadata\":{}}]}", "rocprofv3"},
        {"{\"schema\":\"1.0.1\",\"nodes\":[{\"id\":1}]}", "execution trace"},
        {"{\"name\":\"package\",\"nodes\":[]}", "not a Chrome trace"},
        {"[{\"id\":1},{\"id\":2}]", "not a Chrome trace"},
        {"[1,2,3]", "not a Chrome trace"},
        {"{}", "not a Chrome trace"},
        {"{\"deviceProperties\":[{\"id\"", "cut short"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(text_of(cases[i][0])), cases[i][1]);
}

static void damage_costs_one_event(void **state)
{
    (void)state;
    static const char *const damaged[] = {
        "{\"ph\":\"X\",\"name\":\"say \"hi\"\",\"ts\":5,\"dur\":1}",
        "{\"ph\":\"X\",\"ts\":5,\"dur\":1,\"args\":{\"size\":\"5\"\"}}",
        "{\"ph\":\"X\",\"ts\":5,\"dur\":1,\"args\":{\"list\":[{\"a\":1},\n{\"b\":2}}}",
        "{\"ph\":\"X\",\"ts\":5,\"dur\":1,\"args\":{\"a\":1",
        "{\"ph\":\"X\",\"ts\":5,\"dur\":1,\"args\":{\"list\":[1",
        "{\"ph\":\"X\",\"name\":\"bro",
        "{\"ph\":\"X\",\"ts\":",
        "srun: error: task 3: Killed",
    };
    static const char *const layouts[][2] = {
        {"[" A ",\n", ",\n" B "]"},
        {"{\"traceEvents\":[" A ",", "," B "],\"host_name\":\"n1\"}"},
        {"{\"traceEvents\":[" A "," B ",", "],\"host_name\":\"n1\"}"},
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        for (size_t layout = 0; layout < COUNT_OF(layouts); layout++) {
            struct buffer json = {0};
            buffer_printf(&json, "%s%s%s", layouts[layout][0], damaged[i], layouts[layout][1]);
            check_file(buffer_text(&json), BOTH, "at byte");
            struct store *store = open_content(buffer_text(&json));
            assert_int_equal(store_trace(store)->names_nodes, layout > 0);
            store_close(store);
            buffer_free(&json);
        }
    }
    check_file(TEXT("{\"traceName\":\"C:\\runs\\\",\n\"traceEvents\":[" A "," B "]}"), BOTH,
               "damaged");
}

static void a_cut_at_any_byte_keeps_the_whole_events(void **state)
{
    (void)state;
    static const char *const events[] = {
        A,
        ",\n {\"args\": {\"l\": [{\"x\": \"}\\\"\"},\n{\"y\": 2}]}, \"ph\": \"X\", \"ts\": 2, "
        "\"dur\": 10}",
        "," B,
    };
    struct buffer json = {0};
    size_t ends[COUNT_OF(events)];
    buffer_add_string(&json, "{\"a\":[\"\\\\\"],\"traceEvents\":[");
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        buffer_add_string(&json, events[i]);
        ends[i] = json.size;
    }
    buffer_add_string(&json, "],\"distributedInfo\":{\"rank\":12}}");

    for (size_t size = 1, whole = 0; size < json.size; size++) {
        whole += whole < COUNT_OF(ends) && size == ends[whole];
        struct text cut = {json.data, size};
        if (!whole) {
            assert_contains(refusal_of(cut), "trace");
            continue;
        }
        struct store *store = open_content(cut);
        assert_int_equal(store_trace(store)->interval_count, whole);
        assert_int_equal(store_trace(store)->warning_count, 1);
        assert_contains(warnings_of(store), "cut short");
        assert_int_equal(store_trace(store)->ranks[0].number, size == json.size - 1 ? 12 : 0);
        store_close(store);
    }
    buffer_free(&json);
}

static void add_repeated(struct buffer *json, const char *piece, uint64_t times)
{
    while (times--)
        buffer_add_string(json, piece);
}

/* Much of it looks like the place where one event follows another. */
static void add_misleading_value(struct buffer *json, uint64_t *seed, uint64_t size)
{
    static const char *const forms[][3] = {
        {"[", A ",\n", "{}]"},
        {"\"", "},{\\\"ph\\\":\\\"X\\\"}]\\\\", "\""},
        {"\"", "\\\\\\\\\\\\\\\"", "\""},
        {"[", "[1, 0x1f, NaN],", "]"},
    };
    const char *const *form = forms[random_below(seed, COUNT_OF(forms))];
    buffer_add_string(json, form[0]);
    add_repeated(json, form[1], size / strlen(form[1]));
    buffer_add_string(json, form[2]);
}

/* In one of more layouts than the reader remembers. Pairs have equal times, so that their order
 * shows whether file order survives. */
static void add_event(struct buffer *json, struct buffer *expected, uint64_t *seed, int index)
{
    static const char *const commas[] = {",", ", ", " ,\n      ",
                                         ",                                    "};
    char name[64];
    char members[4][96] = {"\"ph\":\"X\"", "\"dur\": 1"};
    snprintf(name, sizeof name, "%s%d", random_below(seed, 2) ? "a name with a long start " : "",
             (int)random_below(seed, 3000));
    snprintf(members[2], sizeof members[2], "\"name\":\"%s\"", name);
    snprintf(members[3], sizeof members[3], index % 7 ? "\"ts\":%d" : "\"ts\":\"%de0\"", index / 2);
    buffer_printf(expected, "0:0 %s %d %d\n", name, index / 2 * 1000, index / 2 * 1000 + 1000);

    const char *comma = commas[random_below(seed, COUNT_OF(commas))];
    uint64_t first = random_below(seed, COUNT_OF(members));
    buffer_add_byte(json, '{');
    for (size_t i = 0; i < COUNT_OF(members); i++)
        buffer_printf(json, "%s%s", i ? comma : "", members[(first + i) % COUNT_OF(members)]);
    if (random_below(seed, 2)) {
        buffer_add_string(json, ",\"args\":{\"v\":");
        add_misleading_value(json, seed, random_below(seed, index == 2000 ? 1500000 : 600));
        buffer_add_byte(json, '}');
    }
    buffer_add_byte(json, '}');
}

static void many_blocks_give_the_same_on_any_number_of_jobs(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < 6; round++) {
        uint64_t seed = round + 1;
        bool is_damaged = round >= 4;
        struct buffer json = {0};
        struct buffer expected = {0};
        buffer_add_string(&json, "{\"before\":");
        add_misleading_value(&json, &seed, random_below(&seed, 700000));
        buffer_add_string(&json, ",\"traceEvents\":[");
        for (int i = 0; i < 8000; i++) {
            add_event(&json, &expected, &seed, i);
            buffer_add_string(&json, round % 2 ? ",\n" : ",");
            if (is_damaged && i % 100 == 50)
                buffer_add_string(&json, "{\"ph\":\"X\",\"name\":\"a \"b\",\"ts\":1,\"dur\":1},");
        }
        buffer_add_string(&json, "],\"after\":");
        add_misleading_value(&json, &seed, random_below(&seed, 700000));
        buffer_add_string(&json, "}");
        check_file(buffer_text(&json), buffer_string(&expected), is_damaged ? "80 times" : NULL);
        buffer_free(&json);
        buffer_free(&expected);
    }
}

static void deep_and_endless_values_do_not_stall(void **state)
{
    (void)state;
    struct buffer json = {0};
    buffer_add_string(&json, "[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":1,\"args\":{\"v\":");
    add_repeated(&json, "[{\"v\":", 50000);
    add_repeated(&json, "1}]", 50000);
    buffer_add_string(&json, "}},\n");
    add_repeated(&json, "{\"ph\":\"P\"},{\"args\":[\n", 20000);
    buffer_add_string(&json, B);
    check_file(buffer_text(&json), BOTH, "at byte");
    buffer_free(&json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_container_is_read),
        cmocka_unit_test(other_json_is_refused_by_name),
        cmocka_unit_test(damage_costs_one_event),
        cmocka_unit_test(a_cut_at_any_byte_keeps_the_whole_events),
        cmocka_unit_test(many_blocks_give_the_same_on_any_number_of_jobs),
        cmocka_unit_test(deep_and_endless_values_do_not_stall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
