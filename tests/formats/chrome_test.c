/* What Chrome JSON's events and dialects mean. */
#include "support/reading.h"

#include "layup/trace/attributes.h"

#include <inttypes.h>

/* JSON is written here with apostrophes for its quotes. */
static const char *json_file(const char *name, const char *json)
{
    struct buffer text = {0};
    for (; *json; json++)
        buffer_add_byte(&text, *json == '\'' ? '"' : *json);
    const char *path = scratch_file(name, buffer_text(&text));
    buffer_free(&text);
    return path;
}

static struct store *open_json(const char *json)
{
    return open_trace(json_file("trace.json", json));
}

static void check_intervals(const char *json, const char *intervals, const char *warning)
{
    check_read(open_json(json), intervals, warning);
}

/* Compares "NODE RANK NAME|DEVICE\n" for each thread, and closes the store. */
static void check_threads(struct store *store, const char *expected)
{
    const struct trace *trace = store_trace(store);
    struct buffer all = {0};
    for (size_t i = 0; i < trace->thread_count; i++) {
        const struct thread *thread = &trace->threads[i];
        buffer_printf(&all, "%s %s %s|%s\n",
                      trace->names_nodes ? trace->nodes[thread->node].label : "-",
                      trace->ranks[thread->rank].label, thread->name, thread->device);
    }
    assert_string_equal(buffer_string(&all), expected);
    buffer_free(&all);
    store_close(store);
}

static bool list_arrow(void *context, const struct arrow *arrow, bool at_head)
{
    if (at_head)
        buffer_printf(context, "%s %" PRId64 ">%" PRId64 "%s\n",
                      arrow->type == ARROW_LAUNCH ? "launch" : "flow", arrow->tail.time / 1000,
                      arrow->head.time / 1000, arrow->head.binds_next ? " next" : "");
    return true;
}

/* Arrows by the thread of their heads, in microseconds. */
static void check_arrows(struct store *store, const char *expected)
{
    const struct trace *trace = store_trace(store);
    struct error err;
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(reader, &err);
    struct buffer all = {0};
    struct range window = {trace->extent.from, trace->extent.to + 1};
    for (uint32_t i = 0; i < trace->all_thread_count; i++)
        require_ok(store_arrows(reader, i, window, list_arrow, &all, &err), &err);
    assert_string_equal(buffer_string(&all), expected);
    assert_string_equal(warnings_of(store), "");
    buffer_free(&all);
    store_give_back(reader);
}

static void check_detail(struct store *store, uint32_t thread, uint64_t index, const char *expected)
{
    struct error err;
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(reader, &err);
    struct interval interval;
    struct detail detail = {0};
    bool found;
    require_ok(store_find(reader, thread, index, FORWARD, NULL, &interval, &found, &err), &err);
    require(found);
    if (interval.detail)
        require_ok(store_detail(reader, thread, interval.detail, &detail, &err), &err);
    struct buffer json = {0};
    detail_to_json(&detail, &json);
    assert_string_equal(buffer_string(&json), expected);
    buffer_free(&json);
    store_give_back(reader);
}

static void times_are_exact(void **state)
{
    (void)state;
    check_intervals("[{'ph':'X','name':'a','ts':'1760000000000010.001','dur':1.1195},"
                    "{'dur':9.9999999999999995e-07,'ts':1760000000000012.047,'name':'b','ph':'X'},"
                    "{'ph':'X','name':'c','ts':1.760000000000013E+15,'dur':'2'}]",
                    "0:0 a 0 1120\n0:0 b 2046 2046\n0:0 c 2999 4999\n", NULL);
}

static void ids_are_compared_as_text(void **state)
{
    (void)state;
    struct store *store = open_json("[{'ph':'X','pid':7,'ts':0,'dur':1},"
                                    "{'ph':'X','pid':'7','tid':'7','ts':1,'dur':1},"
                                    "{'ph':'X','pid':7,'tid':92233720368547758090,'ts':0,'dur':1},"
                                    "{'ph':'X','pid':7,'tid':92233720368547758091,'ts':0,'dur':1},"
                                    "{'ph':'X','pid':8,'tid':7,'ts':0,'dur':1}]");
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->rank_count, 2);
    assert_int_equal(trace->thread_count, 4);
    assert_int_equal(trace->threads[0].interval_count, 2);
    assert_string_equal(trace->states[0].name, "(unnamed)");
    store_close(store);
}

static void comments_and_fences_around_the_json_are_passed_over(void **state)
{
    (void)state;
    check_intervals("// run 7 [old]\n```json\n[{'ph':'X','name':'a','ts':0,'dur':1}]\n```",
                    "0:0 a 0 1000\n", NULL);
}

static void names_are_unescaped(void **state)
{
    (void)state;
    check_intervals("[{'ph':'X','name':'say \\'\\u00e9\\' {[\\\\','ts':0,'dur':1},"
                    "{'ph':'X','name':'lib\\utils\\_core','ts':1,'dur':1}]",
                    "0:0 say \"é\" {[\\ 0 1000\n0:0 lib\\utils\\_core 1000 2000\n", NULL);
}

static void unusable_events_are_counted(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{'ph':'X','ts':1}", "\"dur\""},
        {"{'ph':'X','ts':1,'dur':-1}", "\"dur\""},
        {"{'ph':'X','dur':1}", "\"ts\""},
        {"{'ph':'i','ts':1e30}", "\"ts\""},
        {"{'ph':'s','ts':1}", "\"id\""},
        {"{'ph':'b','ts':1}", "\"id\""},
        {"{'ph':'Z','ts':1}", "\"ph\""},
        {"{'ph':'XX','ts':1}", "\"ph\""},
        {"{'ph':'C','ts':1,'args':{}}", "counter"},
        {"{},{'ph':'P','ts':1},{'ph':'M'}", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer json = {0};
        buffer_printf(&json, "[%s,{'ph':'X','name':'a','ts':0,'dur':1}]", cases[i][0]);
        check_intervals(buffer_string(&json), "0:0 a 0 1000\n", cases[i][1]);
        buffer_free(&json);
    }
}

static void begins_and_ends_pair_by_time(void **state)
{
    (void)state;
    check_intervals("[{'ph':'E','ts':9},{'ph':'B','name':'outer','ts':0,'dur':0},"
                    "{'ph':'B','name':'a','ts':2},{'ph':'E','ts':2},"
                    "{'ph':'B','name':'b','ts':2},{'ph':'E','name':'other','ts':5}]",
                    "0:0 outer 0 9000\n0:0 b 2000 5000\n0:0 a 2000 2000\n", NULL);
    check_intervals("[{'ph':'B','name':'open','ts':0},{'ph':'P','ts':7},{'ph':'M','ts':99}]",
                    "0:0 open 0 7000\n", "trace.json");
}

static void ends_close_the_interval_that_they_name(void **state)
{
    (void)state;
    check_intervals("[{'ph':'B','name':'a','ts':0},{'ph':'B','name':'b','ts':1},"
                    "{'ph':'E','name':'a','ts':2},{'ph':'E','name':'b','ts':3}]",
                    "0:0 a 0 2000\n0:0 b 1000 3000\n", NULL);
    check_intervals("[{'ph':'B','name':'a','ts':0},{'ph':'B','name':'lost','ts':1},"
                    "{'ph':'E','name':'a','ts':2},{'ph':'P','ts':4}]",
                    "0:0 a 0 2000\n0:0 lost 1000 4000\n", "never ended");
    check_intervals("[{'ph':'B','name':'a','ts':0},{'ph':'E','name':'stray','ts':1},"
                    "{'ph':'B','name':'a','ts':2},{'ph':'E','name':'a','ts':3},"
                    "{'ph':'E','name':'a','ts':4}]",
                    "0:0 a 0 4000\n0:0 a 2000 3000\n", "dropped an end");
}

static void any_number_of_ends_may_be_named_differently(void **state)
{
    (void)state;
    enum { COUNT = DEPTH_LIMIT + 10 };
    struct buffer json = {0};
    for (int i = 0; i < COUNT; i++)
        buffer_printf(&json, "{'ph':'B','name':'in','ts':%d}\n{'ph':'E','name':'out','ts':%d}\n",
                      3 * i, 3 * i + 1);
    struct store *store = open_json(buffer_string(&json));
    assert_string_equal(warnings_of(store), "");
    assert_int_equal(store_trace(store)->states[0].exclusive, COUNT * INT64_C(1000));
    store_close(store);
    buffer_free(&json);
}

enum writer { WHOLE, IN_ORDER, AT_EXIT, AT_EXIT_UNNAMED_ENDS, ASYNC_AT_EXIT, WRITER_COUNT };

/* Writes a random call and its children, on a coarse clock. Returns its end. */
static int write_call(struct buffer *json, enum writer writer, uint64_t *seed, int begin, int depth)
{
    static const char event[] = "{'ph':'%c','name':'%s','id':1,'ts':%d,'dur':%d}\n";
    const char *name = random_below(seed, 2) ? "f" : "g";
    if (writer == IN_ORDER)
        buffer_printf(json, event, 'B', name, begin, 0);
    int end = begin + (int)random_below(seed, 2);
    for (uint64_t left = depth ? random_below(seed, 4) : 0; left; left--)
        end = write_call(json, writer, seed, end, depth - 1) + (int)random_below(seed, 2);
    end += depth > 0; /* or a parent could not be told from its only child */
    bool is_async = writer == ASYNC_AT_EXIT;
    if (writer != IN_ORDER)
        buffer_printf(json, event, "XBBBb"[writer], name, begin, end - begin);
    if (writer != WHOLE)
        buffer_printf(json, event, is_async ? 'e' : 'E', writer == AT_EXIT_UNNAMED_ENDS ? "" : name,
                      end, 0);
    return end;
}

static void every_way_of_writing_pairs_gives_the_same_calls(void **state)
{
    (void)state;
    for (uint64_t round = 1; round <= 8; round++) {
        const char *expected = NULL;
        for (enum writer writer = WHOLE; writer < WRITER_COUNT; writer++) {
            uint64_t seed = round;
            struct buffer json = {0};
            for (int i = 0, time = 0; i < 10; i++)
                time = write_call(&json, writer, &seed, time, 4);
            struct store *store = open_json(buffer_string(&json));
            expected = expected ? expected : intervals_of(store);
            check_read(store, expected, NULL);
            buffer_free(&json);
        }
    }
}

static void numbers_may_have_a_comma_or_a_zero_fraction(void **state)
{
    (void)state;
    struct store *store =
        open_json("[{'ph':'X','name':'a','pid':4,'tid':5,'ts':1,'dur':2},"
                  "{'ph':'X','name':'b','pid':4.0,'tid':5,00,'ts':3,5,'dur':2,5e-1,"
                  "'args':{'x':-2,50,'list':[1,2,{'y':0,5}],'text':'1,5','n':3}}]");
    assert_string_equal(intervals_of(store), "0:5 a 0 2000\n0:5 b 2500 2750\n");
    check_detail(store, 0, 1, "{\"x\":-2.50,\"list\":[1,2,{\"y\":0.5}],\"text\":\"1,5\",\"n\":3}");
    check_arrows(store, "");
    store_close(store);
}

static void flows_are_told_apart_by_name_and_may_fan_out(void **state)
{
    (void)state;
    struct store *store =
        open_json("[{'ph':'X','ts':0,'dur':99},{'ph':'s','name':'a','id':1,'ts':1},"
                  "{'ph':'s','name':'b','id':1,'ts':2},{'ph':'f','name':'a','id':1,'ts':3},"
                  "{'ph':'f','name':'b','id':1.0,'ts':4},{'ph':'f','name':'a','id':1,'ts':5},"
                  "{'ph':'f','name':'a','id':1,'ts':6},{'ph':'f','name':'a','id':1,'ts':7},"
                  "{'ph':'s','name':'a','id':1,'ts':7}]");
    check_arrows(store, "flow 1>3 next\nflow 2>4 next\nflow 1>5 next\nflow 1>6 next\n"
                        "flow 7>7 next\n");
    store_close(store);
}

/* The text is longer than a block, and comes before the events. */
static void scheduler_text_is_read(void **state)
{
    (void)state;
    enum { SWITCHES = 40000 };
    struct buffer json = {0};
    buffer_add_string(&json, "{'systemTraceEvents':'# tracer: nop\\n");
    for (int i = 0; i <= SWITCHES; i++)
        buffer_printf(&json,
                      "a-7 [003] d..2 1.%06d: sched_switch: prev_comm=a prev_pid=%d prev_prio=1 "
                      "prev_state=S ==\\u003e next_comm=a next_pid=%d next_prio=1\\n",
                      i, i % 2 ? 7 : 0, i % 2 || i == SWITCHES ? 0 : 7);
    buffer_add_string(&json,
                      "','traceEvents':[{'ph':'X','name':'b','tid':7,'ts':999999,'dur':5}]}");
    struct store *store = open_json(buffer_string(&json));
    const struct trace *trace = store_trace(store);
    assert_string_equal(warnings_of(store), "");
    assert_int_equal(trace->states[0].exclusive, SWITCHES / 2 * 1000);
    assert_int_equal(trace->states[1].exclusive, 5000);
    assert_int_equal(trace->threads[1].life.from, 1000);
    assert_string_equal(trace->rows[VIEW_NODE_CPU].items[0].label, "0:3");
    store_close(store);
    buffer_free(&json);
}

static void rows_follow_sort_indexes_and_show_process_names(void **state)
{
    (void)state;
    const char *path = json_file(
        "sorted.json",
        "[{'ph':'X','pid':1,'tid':1,'ts':0,'dur':1},{'ph':'X','pid':1,'tid':2,'ts':0,'dur':1},"
        "{'ph':'X','pid':2,'tid':3,'ts':0,'dur':1},"
        "{'ph':'M','name':'process_name','pid':1,'args':{'name':'server'}},"
        "{'ph':'M','name':'process_name','pid':2,'args':{'name':'client'}},"
        "{'ph':'M','name':'thread_name','pid':1,'tid':2,'args':{'name':'main'}},"
        "{'ph':'M','name':'thread_sort_index','pid':1,'tid':2,'args':{'sort_index':-1}},"
        "{'ph':'M','name':'process_sort_index','pid':1,'args':{'sort_index':5}}]");
    static const char *const views[][2] = {
        {"rank:thread", "1:3 client\n0:2 main\n0:1 server\n"},
        {"node:thread", "1:3 client\n0:2 main\n0:1 server\n"},
        {"rank", "1 client\n0 server\n"},
    };
    assert_int_equal(RUN_LAYUP("import", path, "-o", "sorted.layup").status, 0);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        assert_string_equal(run_shell("$LAYUP show sorted.layup --view %s --size 80x24 | grep -oE "
                                      "'[01](:[123])? (client|main|server)' | head -n %d",
                                      views[i][0], i < 2 ? 3 : 2)
                                .out,
                            views[i][1]);
}

static void async_intervals_get_lanes(void **state)
{
    (void)state;
    /* They overlap under one id, end on another thread or process, or end without a name. */
    struct store *store = open_json("[{'ph':'b','name':'a','cat':'c','id':'0x1','tid':1,'ts':0},"
                                    "{'ph':'b','name':'b','cat':'c','id':'0x1','tid':1,'ts':1},"
                                    "{'ph':'e','name':'a','cat':'c','id':'0x1','tid':2,'ts':2},"
                                    "{'ph':'e','cat':'c','id':'0x1','tid':1,'ts':3},"
                                    "{'ph':'b','name':'e','cat':'c','id':'0x1','scope':'x','ts':1},"
                                    "{'ph':'e','cat':'c','id':'0x1','scope':'x','ts':2},"
                                    "{'ph':'S','name':'c','id2':{'global':4},'ts':4},"
                                    "{'ph':'F','name':'c','id2':{'global':4},'pid':9,'ts':5},"
                                    "{'ph':'e','name':'d','id2':{'local':4},'ts':7},"
                                    "{'ph':'b','name':'d','id2':{'local':4},'ts':6}]");
    assert_string_equal(intervals_of(store),
                        "0:0 a 0 2000\n0:0 b 1000 3000\n0:0 c 4000 5000\n0:0 d 6000 7000\n"
                        "0:1 e 1000 2000\n");
    assert_string_equal(warnings_of(store), "");
    check_threads(store, "- 0 async 0|\n- 0 async 1|\n");
}

static void instants_and_counters_are_kept(void **state)
{
    (void)state;
    struct store *store =
        open_json("[{'ph':'X','ts':0,'dur':9},{'ph':'i','s':'g','ts':1,'args':{'a':1}},"
                  "{'ph':'I','ts':2},{'ph':'R','ts':3},"
                  "{'ph':'C','name':'heap','ts':1,'args':{'used':5,'free':'2.5','note':'x'}},"
                  "{'ph':'C','name':'heap','ts':2,'args':{'used':7}},"
                  "{'ph':'C','name':'queue','id':3,'ts':2,'args':{'value':-1}}]");
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->instant_count, 3);
    assert_int_equal(trace->counter_count, 3);
    assert_string_equal(trace->counters[0].name, "heap free");
    assert_true(trace->counters[0].most == 2.5);
    assert_string_equal(trace->counters[1].name, "heap used");
    assert_int_equal(trace->counters[1].sample_count, 2);
    assert_string_equal(trace->counters[2].name, "queue[3]");
    store_close(store);
}

static void arguments_become_attributes(void **state)
{
    (void)state;
    struct store *store = open_json(
        "[{'ph':'X','ts':0,'dur':1,'args':{\n 'a': [1,{'b':'}'}], 'c':'\\'{'\n}},"
        "{'ph':'X','ts':1,'dur':1,'args':{ }},{'ph':'X','ts':2,'dur':1,'args':'{no object}'}]");
    check_detail(store, 0, 0, "{\"a\":[1,{\"b\":\"}\"}],\"c\":\"\\\"{\"}");
    check_detail(store, 0, 1, "{}");
    check_detail(store, 0, 2, "{}");
    store_close(store);
}

static void flows_make_arrows(void **state)
{
    (void)state;
    struct store *store =
        open_json("[{'ph':'X','ts':0,'dur':99},{'ph':'f','cat':'a','id':1,'ts':3},"
                  "{'ph':'s','cat':'a','id':1,'ts':1},{'ph':'t','cat':'a','id':'1','ts':2},"
                  "{'ph':'s','cat':'b','id':1,'ts':4},{'ph':'f','bp':'e','cat':'b','id':1,'ts':5},"
                  "{'ph':'f','cat':'lone','id':1,'ts':6},"
                  "{'ph':'X','ts':10,'dur':1,'bind_id':'0x7','flow_out':true},"
                  "{'ph':'X','ts':20,'dur':1,'bind_id':'0x7','flow_in':true,'flow_out':false}]");
    check_arrows(store, "flow 1>2\nflow 2>3 next\nflow 4>5\nflow 10>20\n");
    assert_int_equal(store_trace(store)->category_count, 1);
    store_close(store);
}

static void kineto_is_one_rank_with_streams(void **state)
{
    (void)state;
    struct store *store = open_json(
        "{'traceEvents':["
        "{'ph':'X','cat':'cuda_runtime','pid':1,'tid':1,'ts':0,'dur':2,'args':{'correlation':5}},"
        "{'ph':'X','cat':'kernel','pid':1,'tid':7,'ts':10,'dur':1,'args':{'correlation':5}},"
        "{'ph':'s','cat':'ac2g','id':5,'pid':1,'tid':1,'ts':0},"
        "{'ph':'f','cat':'ac2g','id':5,'pid':1,'tid':7,'ts':10,'bp':'e'},"
        "{'ph':'X','cat':'cuda_runtime','pid':1,'tid':1,'ts':3,'dur':2,'args':{'correlation':6}},"
        "{'ph':'X','cat':'kernel','pid':2,'tid':8,'ts':20,'dur':1,'args':{'correlation':6}},"
        "{'ph':'X','cat':'kernel','pid':2,'tid':8,'ts':30,'dur':1,'args':{'correlation':6}},"
        "{'ph':'f','cat':'ac2g','id':6,'pid':2,'tid':8,'ts':20,'bp':'e'},"
        "{'ph':'M','name':'process_labels','pid':1,'args':{'labels':'GPU 1'}},"
        "{'ph':'M','name':'thread_name','pid':1,'tid':1,'args':{'name':'main'}}"
        "],'host_name':'n7','distributedInfo':{'world_size':8,'rank':3}}");
    check_arrows(store, "launch 0>10\nlaunch 3>20\nlaunch 3>30\n");
    check_detail(store, 1, 0, "{\"correlation\":5}");
    check_threads(store, "n7 3 main|\nn7 3 |GPU 1\nn7 3 |GPU 2\n");
}

static void base_times_line_files_up(void **state)
{
    (void)state;
    const char *paths[] = {
        json_file("a.json", "{'baseTimeNanoseconds':1700000000000000000,'distributedInfo':"
                            "{'rank':1},'traceEvents':[{'ph':'X','name':'a','ts':5,'dur':1}]}"),
        json_file("b.json", "{'traceEvents':[{'ph':'X','name':'b','ts':0,'dur':1}],"
                            "'distributedInfo':{'rank':0},"
                            "'baseTimeNanoseconds':1700000000000007001}"),
    };
    struct error err;
    struct store *store = open_trace_with((struct import_request){paths, 2}, &err);
    require_ok(store, &err);
    assert_string_equal(intervals_of(store), "0:0 b 2001 3001\n1:0 a 0 1000\n");
    store_close(store);
}

/* Processes 1, 2, ... with these names, and one interval each. */
static struct store *open_processes(const char *file, const char *category,
                                    const char *const *names)
{
    struct buffer json = {0};
    for (int pid = 1; *names; pid++)
        buffer_printf(&json,
                      "{'ph':'X','cat':'%s','pid':%d,'ts':0,'dur':1}\n"
                      "{'ph':'M','name':'process_name','pid':%d,'args':{'name':'%s'}}\n",
                      category, pid, pid, *names++);
    struct store *store = open_trace(json_file(file, buffer_string(&json)));
    buffer_free(&json);
    return store;
}
#define PROCESSES(file, category, ...) \
    open_processes(file, category, (const char *const[]){__VA_ARGS__, NULL})

static void process_names_give_ranks_nodes_and_devices(void **state)
{
    (void)state;
    check_threads(PROCESSES("t", "cpu_op", "rank\u00a05", "MPI Rank 2 (io)"), "- 2 |\n- 5 |\n");
    check_threads(PROCESSES("t", "kernel", "GPU0", "ranking 4"), "- 0 |\n- 1 |\n");
    check_threads(PROCESSES("t", "", "RANK 3 DEVICE<n1>[Max] 0:18:0:0 #2.1", "RANK 3 HOST<n1>"),
                  "n1 3 |\nn1 3 |GPU 2.1\n");
    check_threads(PROCESSES("t", "", "HOST<n1>", "DEVICE<n1>"), "n1 0 |\nn1 0 |GPU\n");
    check_threads(PROCESSES("t", "", "COPY", "CPU HIP API", "GPU1"),
                  "- 0 CPU HIP API|\n- 0 GPU1|GPU 1\n- 0 COPY|GPU copy\n");
    check_threads(PROCESSES("n9.trace.json", "", "/device:TPU:2", "/host:CPU"),
                  "n9 0 |\nn9 0 |TPU 2\n");
    check_threads(PROCESSES("t", "", "/job:w/replica:0/task:4/cpu:0 Compute",
                            "/job:w/replica:0/task:2/device:GPU:1 Compute"),
                  "- 2 device:GPU:1 Compute|\n- 4 cpu:0 Compute|\n");
    check_threads(
        PROCESSES("t", "", "/job:worker/replica:0/task:0/cpu:1", "/job:ps/replica:0/task:0/cpu:0"),
        "- 0 cpu:0|\n- 1 cpu:1|\n");
}

static void threads_find_their_names(void **state)
{
    (void)state;
    check_threads(open_json("[{'ph':'M','name':'thread_name','pid':6,'args':{'name':'old'}},"
                            "{'ph':'M','name':'thread_name','pid':6,'args':{'name':'worker'}},"
                            "{'ph':'X','pid':5,'tid':6,'ts':0,'dur':1},"
                            "{'ph':'X','pid':5,'tid':'io','ts':0,'dur':1}]"),
                  "- 0 worker|\n- 0 io|\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_exact),
        cmocka_unit_test(ids_are_compared_as_text),
        cmocka_unit_test(comments_and_fences_around_the_json_are_passed_over),
        cmocka_unit_test(names_are_unescaped),
        cmocka_unit_test(unusable_events_are_counted),
        cmocka_unit_test(begins_and_ends_pair_by_time),
        cmocka_unit_test(ends_close_the_interval_that_they_name),
        cmocka_unit_test(any_number_of_ends_may_be_named_differently),
        cmocka_unit_test(every_way_of_writing_pairs_gives_the_same_calls),
        cmocka_unit_test(numbers_may_have_a_comma_or_a_zero_fraction),
        cmocka_unit_test(flows_are_told_apart_by_name_and_may_fan_out),
        cmocka_unit_test(scheduler_text_is_read),
        cmocka_unit_test(rows_follow_sort_indexes_and_show_process_names),
        cmocka_unit_test(async_intervals_get_lanes),
        cmocka_unit_test(instants_and_counters_are_kept),
        cmocka_unit_test(arguments_become_attributes),
        cmocka_unit_test(flows_make_arrows),
        cmocka_unit_test(kineto_is_one_rank_with_streams),
        cmocka_unit_test(base_times_line_files_up),
        cmocka_unit_test(process_names_give_ranks_nodes_and_devices),
        cmocka_unit_test(threads_find_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
