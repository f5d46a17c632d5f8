#include "support/reading.h"

#define HEADER                                                                                 \
    "%EventDef PajeDefineContainerType T\n% Alias string\n% Name string\n%EndEventDef\n"       \
    "%EventDef PajeDefineEntityValue V\n% Alias string\n% EntityType string\n% Name string\n"  \
    "% Color color\n%EndEventDef\n"                                                            \
    "%EventDef PajeCreateContainer C\n% Time date\n% Alias string\n% Type string\n"            \
    "% Container string\n% Name string\n%EndEventDef\n"                                        \
    "%EventDef PajeDestroyContainer D\n% Time date\n% Name string\n%EndEventDef\n"             \
    "%EventDef PajePushState +\n% Time date\n% Type string\n% Container string\n"              \
    "% Value string\n%EndEventDef\n"                                                           \
    "%EventDef PajePopState -\n% Time date\n% Type string\n% Container string\n%EndEventDef\n" \
    "%EventDef PajeSetState =\n% Time date\n% Container string\n% Type string\n"               \
    "% Value string\n% Size int\n%EndEventDef\n"                                               \
    "%EventDef PajeStartLink >\n% Time date\n% Type string\n% Value string\n"                  \
    "% StartContainer string\n% Key string\n%EndEventDef\n"                                    \
    "%EventDef PajeEndLink <\n% Time date\n% Type string\n% Value string\n"                    \
    "% DestContainer string\n% Key string\n%EndEventDef\n"                                     \
    "C 0 h HOST 0 alpha\nC 0 a P h rank-3\nC 0 b P h \"rank 4\"\nV w S \"hard work\" \"1 0 .2\"\n"

static struct store *open_in_ns(const char *content, unsigned jobs)
{
    const char *path = scratch_file("paje", text_of(content));
    struct error err;
    struct import_request request = {
        .paths = &path, .path_count = 1, .reading.unit = UNIT_NS, .jobs = jobs};
    struct store *store = open_trace_with(request, &err);
    require_ok(store, &err);
    return store;
}

static void check(const char *content, const char *intervals, const char *warning)
{
    check_read(open_in_ns(content, 1), intervals, warning);
}

static void each_container_and_type_has_a_stack(void **state)
{
    check(HEADER "+ 0 S a w\r\n+\t1 S rank-3 x \n+ 1 U a y\n- 2 S a\n= 3 a S z\nD 5 h\n= 6 b S w\n",
          "3:0 hard work 0 3\n3:0 x 1 2\n3:0 z 3 5\n3:1 y 1 5\n4:0 hard work 6 6\n", NULL);
}

static void faults_are_counted_and_lose_no_interval(void **state)
{
    check(HEADER "- 0 S a\n+ 0 S a x\n- 1 S a\n", "3:0 x 0 1\n", "no state open");
    check(HEADER "+ 0 S a x\n+ 2 S nobody x\n", "3:0 x 0 2\n", "never created");
    check(HEADER "= 0 a S x\n= soon a S y\n", "3:0 x 0 0\n", "not a number");
}

static void lines_take_effect_in_time_order(void **state)
{
    check(HEADER "+ 0 S a x\n- 4 S a\n+ 3 S a y\n- 6 S a\n", "3:0 x 0 6\n3:0 y 3 4\n", NULL);
    check(HEADER "D 5 h\n+ 0 S a x\n= 9 b U y\n", "3:0 x 0 5\n4:0 y 9 9\n", NULL);
    check(HEADER "+ 1 S c x\n- 2 S c\nC 0 c P h rank-7\n", "7:0 x 0 1\n", NULL);

    scratch_file("late", TEXT("# a comment\n" HEADER "= 9 a S z\n= 0 a S x\n= 2 a S y\n"));
    assert_contains(run_shell("gzip <late | $LAYUP sql - \"SELECT 'ns' || end_ns FROM intervals "
                              "WHERE state = 'y'\"")
                        .out,
                    "ns9000000000");
}

static void lines_may_end_in_a_lone_cr(void **state)
{
    char text[] = "# a comment\n" HEADER "+ 0 S a x\n- 4 S a\n";
    for (char *feed; (feed = strchr(text, '\n'));)
        *feed = '\r';
    check(text, "3:0 x 0 4\n", NULL);
}

/* Long lines make the sort write several runs. */
static void a_shuffled_file_reads_like_the_sorted_one(void **state)
{
    enum { TIMES = 4000, PADDING = 6000 };
    size_t order[TIMES];
    uint64_t hashes[2], seed = 1;
    for (size_t i = 0; i < TIMES; i++)
        order[i] = i;
    for (size_t round = 0; round < 2; round++) {
        struct buffer text = {0};
        buffer_add_string(&text, HEADER);
        for (size_t i = 0; i < TIMES; i++) {
            size_t time = order[i];
            for (uint64_t own = time + 1, lines = 0; lines < 3; lines++) {
                char container = random_below(&own, 2) ? 'a' : 'b';
                uint64_t what = random_below(&own, 7);
                if (what < 3)
                    buffer_printf(&text, "+ %zu S %c s%d", time, container, (int)what);
                else if (what < 6)
                    buffer_printf(&text, "- %zu S %c", time, container);
                else
                    buffer_printf(&text, "= %zu %c S set", time, container);
                buffer_printf(&text, "%*s\n", round ? PADDING : 0, "");
            }
        }
        struct store *store = open_in_ns(buffer_string(&text), 2);
        require(store_trace(store)->interval_count > TIMES);
        hashes[round] = text_hash(text_of(intervals_of(store)), 0);
        store_close(store);
        buffer_free(&text);
        for (size_t i = TIMES; i > 1; i--) {
            size_t other = random_below(&seed, i), kept = order[other];
            order[other] = order[i - 1];
            order[i - 1] = kept;
        }
    }
    assert_int_equal(hashes[0], hashes[1]);
}

static void links_nodes_and_extra_fields_are_kept(void **state)
{
    struct store *store = open_in_ns(HEADER "> 0 L topology a t\n< 0 L topology b t\n= 0 a S x 64\n"
                                            "< 2 L PTP b k\n> 1 L PTP a k\n= 3 b S y NA\n",
                                     1);
    assert_int_equal(store_trace(store)->arrow_count, 1);
    assert_string_equal(store_trace(store)->nodes[0].label, "alpha");
    assert_string_equal(attributes_of_first(store), "\"Size\":64");
    store_close(store);
}

static void starpu_writes_milliseconds(void **state)
{
    struct store *store =
        open_content(TEXT(HEADER "T M \"Memory Node\"\nT W Worker\n= 0 a S x\nD 1.5 a\n"));
    assert_string_equal(intervals_of(store), "3:0 x 0 1500000\n");
    store_close(store);
}

/* Long enough for several blocks, with an alias that changes its meaning on the way. */
static void the_result_does_not_depend_on_the_jobs(void **state)
{
    struct buffer file = {0}, expected = {0};
    buffer_add_string(&file, HEADER);
    uint64_t seed = 1;
    for (int i = 0; i < 40000; i++) {
        int name = (int)random_below(&seed, 50);
        buffer_add_string(&file, i == 30000 ? "C 0 a P h rank-7\n" : "");
        buffer_printf(&file, "+ %d S a s%d\n- %d S a\n", 2 * i, name, 2 * i + 1);
        buffer_printf(&expected, "%d:0 s%d %d %d\n", i < 30000 ? 3 : 7, name, 2 * i, 2 * i + 1);
    }
    for (unsigned jobs = 1; jobs <= 4; jobs += 3) {
        struct store *store = open_in_ns(buffer_string(&file), jobs);
        require(strcmp(intervals_of(store), buffer_string(&expected)) == 0);
        store_close(store);
    }
    buffer_free(&file);
    buffer_free(&expected);
}

static void a_cut_file_keeps_its_whole_lines(void **state)
{
    struct text file = TEXT(HEADER "+ 0 S a w\n+ 1 S a x\n- 2 S a\n= 3 b S y 8\n- 4 S a\n");
    uint64_t before = 0;
    for (size_t size = 0; size <= file.size; size++) {
        struct error err;
        struct store *store = open_cut(file, size, &err);
        uint64_t count = store ? store_trace(store)->interval_count : 0;
        assert_in_range(count, before, before + 1);
        before = count;
        store_close(store);
    }
    assert_int_equal(before, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_container_and_type_has_a_stack),
        cmocka_unit_test(faults_are_counted_and_lose_no_interval),
        cmocka_unit_test(lines_take_effect_in_time_order),
        cmocka_unit_test(lines_may_end_in_a_lone_cr),
        cmocka_unit_test(a_shuffled_file_reads_like_the_sorted_one),
        cmocka_unit_test(links_nodes_and_extra_fields_are_kept),
        cmocka_unit_test(starpu_writes_milliseconds),
        cmocka_unit_test(the_result_does_not_depend_on_the_jobs),
        cmocka_unit_test(a_cut_file_keeps_its_whole_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
