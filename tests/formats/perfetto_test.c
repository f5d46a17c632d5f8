#include "support/protobuf_text.h"
#include "support/reading.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>

#define THREADS "1{10:1 60{1:1 4{1:5 2:6 5:'main'}}} 1{10:1 60{1:2 4{1:5 2:7}}}"
#define BEGIN(time, track, name) "1{8:" #time " 10:1 11{9:1 11:" #track " 23:'" name "'}}"
#define END(time, track) "1{8:" #time " 10:1 11{9:2 11:" #track "}}"
#define NESTED BEGIN(100, 1, "a") BEGIN(110, 1, "b") END(120, 1) END(150, 1)
#define NESTED_READ "0:6 a 0 50\n0:6 b 10 20\n"

static struct store *open_packets(const char *notation)
{
    return open_content(protobuf_text(notation));
}

static const char *query(const char *notation, const char *sql)
{
    struct outcome outcome =
        RUN_LAYUP("sql", "--format", "csv", scratch_file("trace", protobuf_text(notation)), sql);
    assert_int_equal(outcome.status, 0);
    return strchr(outcome.out, '\n') + 1;
}

static void descriptors_may_come_late_and_events_out_of_order(void **state)
{
    check_read(open_packets(THREADS NESTED), NESTED_READ, NULL);
    check_read(open_packets(NESTED THREADS), NESTED_READ, NULL);
    check_read(open_packets(THREADS BEGIN(110, 1, "b") END(120, 1) BEGIN(100, 1, "a") END(150, 1)),
               NESTED_READ, NULL);
    check_read(open_packets(THREADS END(90, 1) NESTED), NESTED_READ, "an end that had no begin");
    check_read(open_packets(THREADS NESTED BEGIN(140, 2, "c")), NESTED_READ "0:7 c 40 50\n",
               "never ended");
}

static void names_and_defaults_belong_to_their_sequence(void **state)
{
    check_read(open_packets(THREADS "1{10:2 13:1 42:1 59{11{11:1}} 12{2{1:1 2:'a'}}}"
                                    "1{10:3 13:1 42:1 59{11{11:2}} 12{2{1:1 2:'b'}}}"
                                    "1{8:1 10:2 13:2 11{9:1 10:1}} 1{8:2 10:3 13:2 11{9:1 10:1}}"
                                    "1{8:3 10:2 13:2 11{9:2}} 1{8:4 10:3 13:2 11{9:2}}"
                                    "1{8:5 11{9:1 10:1} 10:2 13:3 59{11{11:2}} 12{2{1:1 2:'c'}}}"
                                    "1{8:6 10:2 13:2 11{9:2}}"),
               "0:6 a 0 2\n0:7 b 1 3\n0:7 c 4 5\n", NULL);
}

static void events_that_rely_on_lost_packets_are_skipped(void **state)
{
#define RELIANT "1{8:200 10:2 13:2 11{9:1 11:1 10:1}} 1{8:210 10:2 13:2 11{9:2 11:1}}"
    check_read(open_packets(THREADS NESTED RELIANT), NESTED_READ, "were lost (2 times");
    check_read(open_packets(THREADS NESTED "1{10:2 13:1 12{2{1:1 2:'x'}}} 1{10:2 42:1}" RELIANT),
               NESTED_READ, "the recorder lost packets");
    check_read(open_packets(THREADS NESTED "1{10:1 35{1{18:3}}}"), NESTED_READ, "buffer was full");
}

static void what_is_left_out_is_counted(void **state)
{
    check_read(open_packets(THREADS NESTED "1{8:120 10:1 66{1:0}} 1{8:130 10:1 66{1:0}}"),
               NESTED_READ, "a stack sample (2 times");
}

static void clocks_are_converted(void **state)
{
    /* Clock 64 counts steps of a microsecond, and is tied to clock 3, which the trace is not on. */
#define SNAPSHOTS "1{10:1 6{1{1:6 2:1000} 1{1:3 2:0}}} 1{10:1 6{1{1:6 2:90000} 1{1:3 2:50000}}}"
#define CLOCKED                                                                 \
    "1{10:2 13:1 59{58:64 11{11:1}} 6{1{1:3 2:7000} 1{1:64 2:7 3:1 4:1000}}}"   \
    "1{8:1 10:2 11{9:1 23:'a'}} 1{8:9500 58:6 10:2 11{9:1 23:'b'}} 1{8:2 10:2}" \
    "1{8:1 10:2 11{9:2}} 1{8:50001 58:3 10:2 11{9:2}}"
    check_read(open_packets(THREADS SNAPSHOTS CLOCKED), "0:6 a 0 81001\n0:6 b 500 3000\n", NULL);
    check_read(open_packets(THREADS CLOCKED SNAPSHOTS), "0:6 a 0 81001\n0:6 b 500 3000\n", NULL);
    check_read(open_packets(THREADS NESTED "1{8:1 58:70 10:1 11{9:3}}"), NESTED_READ,
               "whose clock was lost");
}

static void the_files_of_a_job_line_up_by_the_date(void **state)
{
    require(run_shell("mkdir job").status == 0);
    scratch_file("job/0", protobuf_text("1{10:1 6{1{1:6 2:0} 1{1:1 2:5000}}}" THREADS NESTED));
    scratch_file("job/1", protobuf_text("1{10:1 6{1{1:6 2:90} 1{1:1 2:6090}}}" THREADS NESTED));
    require(run_shell("gzip job/0 && zstd -q --rm job/1").status == 0);
    check_read(open_trace(scratch_path("job")), NESTED_READ "1:6 a 1000 1050\n1:6 b 1010 1020\n",
               NULL);
}

static void compressed_packets_are_read_in_place(void **state)
{
    for (int is_zstd = 0; is_zstd < 2; is_zstd++) {
        char packed[512];
        uLongf size = sizeof packed;
        struct text plain = protobuf_text(THREADS BEGIN(100, 1, "a") BEGIN(110, 1, "b"));
        if (is_zstd)
            size = ZSTD_compress(packed, size, plain.data, plain.size, 1);
        else
            require(compress((Bytef *)packed, &size, (const Bytef *)plain.data, plain.size) ==
                    Z_OK);
        struct buffer packet = {0}, file = {0};
        add_protobuf_bytes(&packet, is_zstd ? 133 : 50, (struct text){packed, size});
        add_protobuf_bytes(&file, 1, buffer_text(&packet));
        add_protobuf(&file, END(120, 1) END(150, 1));
        check_read(open_content(buffer_text(&file)), NESTED_READ, NULL);
        add_protobuf(&file, "1{%d:'damaged'}", is_zstd ? 133 : 50);
        check_read(open_content(buffer_text(&file)), NESTED_READ, "compressed packets are cut");
        buffer_free(&packet);
        buffer_free(&file);
    }
}

static void arguments_of_both_ends_become_attributes(void **state)
{
    struct store *store = open_packets(
        THREADS "1{8:1 10:1 12{3{1:1 2:'n'} 29{1:1 2:'x\"'}} 11{9:1 11:1 23:'a' 4{1:1 4:-3}"
                "4{10:'s' 17:1} 4{10:'d' 11{10:'k' 12{2:1} 12{5~0.5}}}}}"
                "1{8:2 10:1 11{9:2 11:1 4{10:'u' 3:18446744073709551615}}}");
    assert_string_equal(
        attributes_of_first(store),
        "\"n\":-3,\"s\":\"x\\\"\",\"d\":{\"k\":[true,0.5]},\"u\":18446744073709551615");
    store_close(store);
}

static void each_mention_of_a_flow_follows_the_one_before(void **state)
{
    assert_string_equal(
        query(THREADS BEGIN(0, 1, "a") BEGIN(0, 2, "b") END(99, 1)
                  END(99, 2) "1{8:30 10:1 11{9:3 11:1 48#7}} 1{8:10 10:1 11{9:3 11:1 47#7 47#8}}"
                             "1{8:20 10:1 11{9:3 11:2 36[7 9]}} 1{8:40 10:1 11{9:3 11:1 47#7}}"
                             "1{8:50 10:1 11{9:3 11:2 42:7}} 1{8:60 10:1 11{9:3 11:2 48#7}}",
              "SELECT begin_ns, end_ns FROM arrows ORDER BY 1"),
        "10,20\n20,30\n40,50\n");
}

static void counters_are_scaled_and_added_up(void **state)
{
    struct store *store = open_packets(
        THREADS NESTED
        "1{10:1 60{1:3 5:1 2:'heap' 8{3:3 4:1000 5:1}}} 1{10:1 60{1:4 2:'load' 8{6:'W'}}}"
        "1{8:100 10:1 11{9:4 11:3 30:5}} 1{8:110 10:1 11{9:4 11:3 30:-2}}"
        "1{8:100 10:1 11{9:4 11:4 44~0.25}}");
    const struct trace *trace = store_trace(store);
    require(trace->counter_count == 2);
    const struct counter *bytes =
        &trace->counters[strcmp(trace->counters->name, "heap (bytes)") != 0];
    const struct counter *load = &trace->counters[bytes == trace->counters];
    assert_true(bytes->least == 3000 && bytes->most == 5000 && bytes->thread == 0);
    assert_true(load->most == 0.25);
    assert_string_equal(bytes->name, "heap (bytes)");
    assert_string_equal(load->name, "load (W)");
    store_close(store);
}

static void tracks_of_one_name_end_up_sharing_rows(void **state)
{
    struct buffer file = {0};
    add_protobuf(&file, "1{10:1 60{1:1 3{1:5 6:'rank 3'}}} 1{10:1 60{1:2 5:1 2:'net'}}");
    for (int i = 10; i < 110; i++)
        add_protobuf(&file,
                     "1{10:1 60{1:%d 5:2 2:'request'}} 1{8:%d0 10:1 11{9:1 11:%d 23:'a'}}"
                     "1{8:%d1 10:1 11{9:1 11:%d 23:'b'}} 1{8:%d2 10:1 11{9:2 11:%d}}"
                     "1{8:%d5 10:1 11{9:2 11:%d}}",
                     i, i, i, i, i, i, i, i + 1, i);
    struct store *store = open_content(buffer_text(&file));
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->interval_count, 200);
    assert_int_equal(trace->thread_count, 16 + 2);
    assert_string_equal(trace->threads[0].name, "net / request");
    assert_string_equal(trace->ranks[0].label, "3");
    assert_string_equal(warnings_of(store), "");
    store_close(store);
    buffer_free(&file);
}

static void old_chrome_events_keep_their_phases(void **state)
{
    check_read(open_packets("1{10:1 13:1 44{1:5 2:6 6:100} 12{2{1:1 2:'a'}}}"
                            "1{10:1 11{1:1 6{1:1 2:66}}} 1{10:1 11{16:102 23:'x' 6{2:88 3:1}}}"
                            "1{10:1 11{1:4 6{2:69}}} 1{10:1 11{1:1 23:'y' 6{2:98 6:9}}}"
                            "1{10:1 11{1:2 23:'y' 6{2:101 6:9}}}"),
               "0:0 a 0 4000\n0:0 x 1000 2000\n0:1 y 5000 7000\n", NULL);
}

static void rocprof_gets_devices_and_launches(void **state)
{
#define ROCPROF(track, category, name, begin, end, more)                                    \
    "1{8:" #begin " 10:1 11{9:1 11:" #track " 22:'" category "' 23:'" name "' 47#1 "        \
    "4{10:'begin_ns' 3:" #begin "} 4{10:'end_ns' 3:" #end "} 4{10:'corr_id' 3:1}" more "}}" \
    "1{8:" #end " 10:1 11{9:2 11:" #track "}}"
    struct store *store = open_packets(
        THREADS "1{10:1 60{1:3 5:1 2:'STREAM [0] '}}" ROCPROF(1, "hip_api", "hipLaunch", 0, 9, "")
            ROCPROF(3, "kernel_dispatch", "k", 10, 30, "4{10:'agent' 6:'Agent-2'}")
                ROCPROF(3, "kernel_dispatch", "l", 20, 40, "4{10:'agent' 6:'Agent-3'}"));
    const struct trace *trace = store_trace(store);
    require(trace->thread_count == 3);
    assert_string_equal(trace->threads[2].device, "Agent 3");
    assert_string_equal(trace->threads[2].name, "STREAM [0]");
    assert_int_equal(trace->arrow_count, 2);
    check_read(store, "0:0 hipLaunch 0 9\n0:1 k 10 30\n0:2 l 20 40\n", NULL);
}

/* Cpu 1's bundle comes first, although cpu 0 wakes its thread. */
static void switches_mean_the_same_as_events_and_as_columns(void **state)
{
    static const char *const forms[] = {
        "1{10:1 1{1:1 2{1:30 4{2:0 5:'b' 6:6 7:120}} 2{1:50 2:6 4{2:6 4:1 5:'idle' 6:0}}}}"
        "1{10:1 1{1:0 2{1:10 4{2:0 5:'a' 6:5 7:100}} 2{1:20 2:5 20{2:6}} 2{1:25 2:5 5:8 20{2:7}}"
        "2{1:40 2:5 4{2:5 4:256 5:'c' 6:7}} 2{1:60 2:7 99{}}}}",
        "1{10:1 1{1:1 4{5:'b' 5:'idle' 1[30 20] 2[0 1] 3[6 0] 4[120 120] 6[0 1]}}}"
        "1{10:1 1{1:0 2{1:60 2:7 99{}} 4{5:'c' 5:'a' 1:10 1:30 2[0 256] 3[5 7] 4[100 0] 6[1 0]"
        "7[20 5] 8[6 7] 12[0 8]}}}",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct store *store = open_packets(forms[i]);
        assert_int_equal(store_trace(store)->rows[VIEW_NODE_CPU].count, 2);
        assert_string_equal(attributes_of_first(store), "\"priority\":100,\"end state\":\"R+\"");
        check_read(store, "0:5 a 0 30\n0:6 b 20 40\n0:7 c 30 50\n", "left out a kernel event");
        assert_string_equal(query(forms[i], "SELECT begin_ns, end_ns FROM arrows"), "10,20\n");
    }
}

/* Thread 6 is woken at 20 for cpu 1, and runs at 50. Cpu 1 may have lost events before that. */
static void a_wait_for_a_cpu_is_kept_unless_events_were_lost(void **state)
{
#define WOKEN(waking, loss)                              \
    "1{10:1 1{1:1 2{1:10 4{2:0 5:'a' 6:5}} " waking "}}" \
    "1{10:1 1{1:1 " loss " 2{1:50 2:5 4{2:5 4:1 5:'b' 6:6}} 2{1:60 2:6 4{2:6 4:1 5:'i' 6:0}}}}"
    static const char delays[] = "SELECT count(*), total(json_extract(attributes, '$.delay_ns')) = "
                                 "30 FROM intervals WHERE attributes LIKE '%delay%'";
    assert_string_equal(query(WOKEN("2{1:20 2:5 20{2:6 5:1}}", ""), delays), "1,1\n");
    assert_string_equal(query(WOKEN("4{7[20] 8[6] 9[1]}", ""), delays), "1,1\n");
    assert_string_equal(query(WOKEN("4{7[20] 8[6] 9[2]}", ""), delays), "0,0\n");
    assert_string_equal(query(WOKEN("4{7[20] 8[6] 9[1]}", "3:1"), delays), "0,0\n");
}

static void markers_are_intervals_of_their_thread(void **state)
{
    struct store *store =
        open_packets("1{10:1 1{1:1 2{1:30 2:6 3{2:'E\n'}} 2{1:35 2:6 3{2:'C|5|queue|4\n'}}"
                     "2{1:40 2:7 3{2:'F|5|load|1\n'}} 2{1:41 2:7 3{2:'Be happy\n'}}}}"
                     "1{10:1 1{1:0 2{1:10 2:6 3{2:'B|5|a|b\n'}} 2{1:20 2:6 3{2:'S|5|load|1\n'}}}}"
                     "1{10:1 2{1{1:5 3:'app --secret'} 1{1:9 3:'other'} 2{1:6 2:'render' 3:5}}}");
    const struct trace *trace = store_trace(store);
    assert_string_equal(trace->ranks[0].name, "app");
    assert_string_equal(trace->threads[0].name, "render");
    assert_int_equal(trace->counter_count, 1);
    check_read(store, "0:0 a|b 0 20\n0:1 load 10 30\n", NULL);
}

static void a_cut_or_damaged_file_keeps_its_whole_packets(void **state)
{
    struct buffer file = {0};
    add_protobuf(&file, THREADS NESTED);
    size_t whole = file.size;
    add_protobuf(&file, BEGIN(200, 1, "lost"));
    struct error err;
    for (size_t size = whole + 1; size < file.size; size++) {
        struct store *store = open_cut(buffer_text(&file), size, &err);
        require_ok(store, &err);
        check_read(store, NESTED_READ, "ends inside a packet");
    }
    for (int i = 0; i < 4; i++)
        add_protobuf(&file, END(200, 1));
    file.data[whole] = 'x';
    check_read(open_content(buffer_text(&file)), NESTED_READ, "the file is damaged");
    buffer_free(&file);
}

static void other_lists_of_messages_are_not_taken(void **state)
{
    assert_contains(refusal_of(protobuf_text("1{1:'x' 2:'Const'} 1{1:'y' 2:'Add' 3:'x'}")),
                    "unknown format");
    assert_contains(refusal_of(protobuf_text("1{1:1 2:2} 1{1:3 2:4} 2{1:1}")), "unknown format");
    check_read(open_content(TEXT("\n\nP1,start,end,state\n0,0,1,a\n")), "0:0 a 0 1000000000\n",
               NULL);
}

/* Many blocks, with packets that span several of them, against the same intervals as CSV. */
static void a_large_file_reads_alike_on_any_number_of_threads(void **state)
{
    enum { TRACKS = 3, EVENTS = 60000, DEPTH = 6 };
    struct buffer file = {0}, table = {0}, filler = {0};
    struct {
        int64_t now, begins[DEPTH];
        unsigned names[DEPTH], depth;
    } tracks[TRACKS] = {0};
    uint64_t seed = 1;
    buffer_add_string(&table, "rank,thread,state,start_ns,end_ns\n");
    for (unsigned i = 0; i < TRACKS; i++)
        add_protobuf(&file,
                     "1{10:%u 13:1 60{1:%u 4{1:5 2:%u}} 59{58:64 11{11:%u}} 12{2{1:1 2:'n1'}"
                     "2{1:200 2:'n200'}}} 1{10:%u 6{1{1:6 2:0} 1{1:64 2:0 3:1}}}",
                     i * 256, i + 1, i, i + 1, i * 256);
    for (unsigned n = 0, open = 0; n < EVENTS || open; n++) {
        unsigned i = (unsigned)random_below(&seed, TRACKS), *depth = &tracks[i].depth;
        bool begins = n < EVENTS && *depth < DEPTH && (!*depth || random_below(&seed, 2));
        if (!begins && !*depth)
            continue;
        int64_t step = 1 + (int64_t)random_below(&seed, UINT64_C(1) << random_below(&seed, 40));
        tracks[i].now += step;
        unsigned name = random_below(&seed, 2) ? 1 : 200;
        add_protobuf(&file, "1{8:%" PRId64 " 11{%s:%u 9:%d} 13:2 10:%u}", step,
                     begins ? "10" : "99", name, begins ? 1 : 2, i * 256);
        open += begins ? 1 : -1U;
        if (begins) {
            tracks[i].begins[*depth] = tracks[i].now;
            tracks[i].names[(*depth)++] = name;
        } else {
            --*depth;
            buffer_printf(&table, "0,%u,n%u,%" PRId64 ",%" PRId64 "\n", i, tracks[i].names[*depth],
                          tracks[i].begins[*depth], tracks[i].now);
        }
        if (n % 20000 == 100) {
            buffer_clear(&filler);
            add_protobuf(&filler, "36:'%*s'", 300000 + (int)n * 20, "");
            add_protobuf_bytes(&file, 1, buffer_text(&filler));
        }
    }
    struct store *store = open_content(buffer_text(&table));
    char *expected = strdup(intervals_of(store));
    store_close(store);
    const char *path = scratch_file("large", buffer_text(&file));
    for (unsigned jobs = 1; jobs <= 3; jobs += 2) {
        struct error err;
        store = open_trace_with(
            (struct import_request){.paths = &path, .path_count = 1, .jobs = jobs}, &err);
        require_ok(store, &err);
        require(expected && strcmp(intervals_of(store), expected) == 0);
        assert_string_equal(warnings_of(store), "");
        store_close(store);
    }
    struct outcome piped = run_shell("cat large | $LAYUP stats --table type/thread -");
    assert_string_equal(piped.out, RUN_LAYUP("stats", "--table", "type/thread", path).out);
    assert_int_equal(piped.status, 0);
    free(expected);
    buffer_free(&file);
    buffer_free(&table);
    buffer_free(&filler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(descriptors_may_come_late_and_events_out_of_order),
        cmocka_unit_test(names_and_defaults_belong_to_their_sequence),
        cmocka_unit_test(events_that_rely_on_lost_packets_are_skipped),
        cmocka_unit_test(what_is_left_out_is_counted),
        cmocka_unit_test(clocks_are_converted),
        cmocka_unit_test(the_files_of_a_job_line_up_by_the_date),
        cmocka_unit_test(compressed_packets_are_read_in_place),
        cmocka_unit_test(arguments_of_both_ends_become_attributes),
        cmocka_unit_test(each_mention_of_a_flow_follows_the_one_before),
        cmocka_unit_test(counters_are_scaled_and_added_up),
        cmocka_unit_test(tracks_of_one_name_end_up_sharing_rows),
        cmocka_unit_test(old_chrome_events_keep_their_phases),
        cmocka_unit_test(rocprof_gets_devices_and_launches),
        cmocka_unit_test(switches_mean_the_same_as_events_and_as_columns),
        cmocka_unit_test(a_wait_for_a_cpu_is_kept_unless_events_were_lost),
        cmocka_unit_test(markers_are_intervals_of_their_thread),
        cmocka_unit_test(a_cut_or_damaged_file_keeps_its_whole_packets),
        cmocka_unit_test(other_lists_of_messages_are_not_taken),
        cmocka_unit_test(a_large_file_reads_alike_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
