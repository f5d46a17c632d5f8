#include "support/protobuf_text.h"
#include "support/reading.h"

#define KINDS "4{1:1 2{2:'a'}} 4{1:2 2{2:'%b = f32[] add()' 4:'b'}}"
#define HOST "1{2:'/host:CPU' 3{1:7 2:'main' 3:100 4{1:1 3:50000} 4{1:2 2:10000 3:10000}}" KINDS "}"
#define HOST_READ "0:7 a 0 50\n0:7 b 10 20\n"
#define START(time) "1{2:'Task Environment' 5{1:1 2{2:'profile_start_time'}} 6{1:1 3:" #time "}}"

/* Stat kinds have other ids in each plane. The launch bears the name of its kernel. */
static const char gpu_run[] =
    "1{2:'/device:GPU:0' 3{1:17 2:'Stream #17(Compute)'"
    "4{1:1 2:20000000 3:10000000 4{1:1 3:5} 4{1:2 7:9} 4{1:4 5:'all-reduce.1'}}"
    "4{1:2 2:40000000 3:2000000 4{1:1 3:6} 4{1:3 5:'kind_src:pinned kind_dst:device size:4000'}}}"
    "3{1:18 2:'XLA Ops' 4{1:3 2:20000000 3:10000000}}"
    "4{1:1 2{2:'ncclDevKernel_AllReduce_Sum'}} 4{1:2 2{2:'MemcpyH2D'}} 4{1:3 2{2:'all-reduce.1'}}"
    "5{1:1 2{2:'correlation_id'}} 5{1:2 2{2:'kernel_details'}} 5{1:3 2{2:'memcpy_details'}}"
    "5{1:4 2{2:'hlo_op'}} 5{1:9 2{2:'regs:16 grid:8,1,1 block:128,1,1 occ_pct:12.5'}}}"
    "1{2:'/host:CPU' 3{1:7 4{1:1 3:5000000 4{1:8 4:5}} 4{1:2 2:6000000 3:1000000 4{1:8 4:6}}}"
    "4{1:1 2{2:'ncclDevKernel_AllReduce_Sum'}} 4{1:2 2{2:'MemcpyH2D'}}"
    "5{1:8 2{2:'correlation_id'}}}";

static const char *report(const char *notation, const char *name)
{
    return RUN_LAYUP("stats", "--report", name, "--format", "csv",
                     scratch_file("run", protobuf_text(notation)))
        .out;
}

static void lines_become_threads_of_the_host(void **state)
{
    struct store *store = open_content(protobuf_text(HOST "4:'n01'"));
    assert_string_equal(store_trace(store)->threads[0].name, "main");
    assert_string_equal(store_trace(store)->nodes[0].label, "n01");
    check_read(store, HOST_READ, NULL);
}

static void both_ends_are_rounded_and_a_date_does_not_overflow(void **state)
{
    check_read(open_content(protobuf_text(
                   "1{2:'/host:CPU' 3{1:-7 4{1:1 2:400 3:1200} 4{1:2 2:600 3:950} 4{1:2 2:900}"
                   "3:1700000000000000000}" KINDS "}" START(1700000000000000000))),
               "0:-7 a 0 2\n0:-7 b 1 2\n", NULL);
}

static void stats_become_attributes_and_counters(void **state)
{
    struct store *store = open_content(protobuf_text(
        "1{2:'/host:CPU' 3{4{1:1 3:1000 4{1:1 4:-2} 4{1:2 2~0.5} 4{1:3 3:1} 4{1:1 6:'raw'}}"
        "4{1:2 4{1:4 7:1} 4{1:5 4:64}}} 4{1:1 2{2:'a' 5{1:2 5:'all'}}} 4{1:2 2{2:'Allocation'}}"
        "5{1:1 2{2:'n'}} 5{1:2 2{2:'x'}} 5{1:3 2{2:'_r'}} 5{1:4 2{2:'allocator_name'}}"
        "5{1:5 2{2:'bytes_allocated'}}}"));
    assert_string_equal(attributes_of_first(store), "\"n\":-2,\"x\":0.5,\"x\":\"all\"");
    require(store_trace(store)->counter_count == 1);
    assert_string_equal(store_trace(store)->counters[0].name, "n allocated (bytes)");
    assert_int_equal(store_trace(store)->instant_count, 1);
    store_close(store);
}

static void the_gpu_reports_work(void **state)
{
    struct store *store = open_content(protobuf_text(gpu_run));
    const struct trace *trace = store_trace(store);
    require(trace->thread_count == 3);
    assert_string_equal(trace->threads[1].name, "GPU 0 XLA Ops");
    assert_string_equal(trace->threads[1].device, "");
    assert_string_equal(trace->threads[2].device, "GPU 0");
    assert_int_equal(trace->arrow_count, 2);
    store_close(store);
    assert_contains(report(gpu_run, "kernels"), "8x1x1,128x1x1,16");
    assert_contains(report(gpu_run, "copies"), "MemcpyH2D (pinned -> device),0.000002,1,4000");
    assert_contains(report(gpu_run, "collectives"), "all-reduce,~0.000010,n/a,1,");
    assert_contains(report(gpu_run, "ops"), "all-reduce.1,0.000010");
    assert_contains(report(gpu_run, "device"), "GPU 0,0.000000,0.000010,0.000002");
}

static void only_a_tpus_instructions_are_its_work(void **state)
{
    static const char run[] =
        "1{1:1 2:'/device:TPU:0' 3{1:1 2:'XLA Modules' 4{1:1 2:10000000 3:90000000 4{1:2 3:12} "
        "4{1:3 "
        "3:4}}}"
        "3{1:2 2:'XLA Ops' 4{1:2 2:10000000 3:90000000} 4{1:3 2:10000000 3:20000000} 4{1:4 "
        "2:90000000 3:10000000}}"
        "3{1:3 2:'Async XLA Ops' 4{1:5 2:10000000 3:30000000} 4{1:5 2:20000000 3:30000000}}"
        "4{1:1 2{2:'jit_f'}} 4{1:2 2{2:'while.1' 5{1:1 5:'while'}}} 4{1:3 2{2:'fusion'}}"
        "4{1:4 2{2:'all-reduce.2' 5{1:1 5:'all-reduce'}}} 4{1:5 2{2:'copy' 5{1:1 5:'copy-start'}}}"
        "5{1:1 2{2:'hlo_category'}} 5{1:2 2{2:'_ct'}} 5{1:3 2{2:'_c'}}}"
        "1{2:'/host:CPU' 3{4{1:1 3:1000000 4{1:1 3:12} 4{1:2 3:4}}} 4{1:1 2{2:'Enqueue'}}"
        "5{1:1 2{2:'_pt'}} 5{1:2 2{2:'_p'}}}";
    struct store *store = open_content(protobuf_text(run));
    assert_int_equal(store_trace(store)->thread_count, 5);
    assert_int_equal(store_trace(store)->arrow_count, 1);
    store_close(store);
    assert_contains(report(run, "collectives"), "all-reduce,~0.000010,n/a,1,");
    assert_contains(report(run, "device"), "TPU 0,0.000020,0.000010,0.000020");
}

static void a_folder_is_one_job_without_the_converted_files(void **state)
{
    static const char json[] = "[{\"ph\":\"X\",\"name\":\"again\",\"ts\":0,\"dur\":1}]";
    require(run_shell("mkdir job").status == 0);
    scratch_file("job/a.xplane.pb", protobuf_text(HOST START(5000)));
    scratch_file("job/b.xplane.pb", protobuf_text(HOST START(6000)));
    scratch_file("job/a.trace.json", text_of(json));
    scratch_file("job/b.trace.json", text_of(json));
    scratch_file("job/perfetto_trace.json", text_of(json));
    require(run_shell("gzip job/a* && zstd -q --rm job/b.xplane.pb").status == 0);
    struct store *store = open_trace(scratch_path("job"));
    assert_string_equal(store_trace(store)->nodes[1].label, "b");
    check_read(store, HOST_READ "1:7 a 1000 1050\n1:7 b 1010 1020\n", NULL);
}

static void a_cut_plane_keeps_its_events_by_number(void **state)
{
    struct buffer file = {0};
    add_protobuf(&file, "%s", HOST);
    size_t whole = file.size, kinds = protobuf_text(KINDS).size;
    add_protobuf(&file, "%s", START(5));
    struct error err;
    for (size_t size = 32; size < file.size; size++) {
        struct store *store = open_cut(buffer_text(&file), size, &err);
        require(store || size < whole - kinds);
        if (size == whole - kinds)
            assert_string_equal(intervals_of(store), "0:7 event 1 0 50\n0:7 event 2 10 20\n");
        if (size >= whole)
            assert_string_equal(intervals_of(store), HOST_READ);
        if (store && size != whole)
            assert_contains(warnings_of(store), "cut short");
        store_close(store);
    }
    buffer_free(&file);
}

static void what_is_skipped_or_was_lost_is_told(void **state)
{
    check_read(open_content(protobuf_text(HOST "3:'9 events were dropped'")), HOST_READ,
               "the profiler says: 9 events were dropped");
    check_read(open_content(protobuf_text(HOST "1{2:'/host:x' 3{4{1:1 5:3} 4{1:1 5:3}}}")),
               HOST_READ, "no place in time (2 times");
}

static void a_long_line_is_read_in_pieces(void **state)
{
    enum { EVENTS = 200000 };
    struct buffer line = {0}, plane = {0}, file = {0};
    for (int i = 0; i < EVENTS; i++)
        add_protobuf(&line, "4{1:%d 2:%d000 3:1000}", 1 + i % 2, 2 * i);
    add_protobuf(&plane, "2:'/host:CPU'");
    add_protobuf_bytes(&plane, 3, buffer_text(&line));
    add_protobuf(&plane, "%s", KINDS);
    add_protobuf_bytes(&file, 1, buffer_text(&plane));
    const char *path = scratch_file("long", buffer_text(&file));
    assert_string_equal(
        RUN_LAYUP("sql", "--format", "csv", "--jobs", "3", path,
                  "SELECT count(*) n, sum(begin_ns) s FROM intervals WHERE state = 'b'")
            .out,
        "n,s\n100000,20000000000\n");
    buffer_free(&line);
    buffer_free(&plane);
    buffer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_become_threads_of_the_host),
        cmocka_unit_test(both_ends_are_rounded_and_a_date_does_not_overflow),
        cmocka_unit_test(stats_become_attributes_and_counters),
        cmocka_unit_test(the_gpu_reports_work),
        cmocka_unit_test(only_a_tpus_instructions_are_its_work),
        cmocka_unit_test(a_folder_is_one_job_without_the_converted_files),
        cmocka_unit_test(a_cut_plane_keeps_its_events_by_number),
        cmocka_unit_test(what_is_skipped_or_was_lost_is_told),
        cmocka_unit_test(a_long_line_is_read_in_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
