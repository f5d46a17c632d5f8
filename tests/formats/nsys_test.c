#include "support/reading.h"

#include <sqlite3.h>
#include <stdio.h>

/* Process 1 has the global id 16777216, and its thread 9 has 16777225. */
#define CALLS                                                                           \
    "CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);"                            \
    "INSERT INTO StringIds VALUES (1,'cudaGraphLaunch_v10000'),(2,'k'),(3,'k<int>()')," \
    "(4,'MPI_Send'),(5,'MPI Rank 3'),(6,'SECRET');"                                     \
    "CREATE TABLE "                                                                     \
    "CUPTI_ACTIVITY_KIND_RUNTIME(start,end,globalTid,nameId,correlationId,eventClass);" \
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES "                                   \
    "(10,20,16777225,1,7,0),(10,20,16777225,1,7,67);"

static const char *make_export(const char *name, const char *sql)
{
    sqlite3 *database;
    const char *path = scratch_path(name);
    require(sqlite3_open(path, &database) == SQLITE_OK);
    sqlite3_exec(database, "PRAGMA page_size = 512; PRAGMA synchronous = OFF", NULL, NULL, NULL);
    require(sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
    return path;
}

static void every_table_is_read(void **state)
{
    struct store *store = open_trace(make_export(
        "whole", CALLS
        "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start,end,globalPid,deviceId,streamId,"
        "correlationId,shortName,demangledName);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (30,40,16777216,0,7,7,2,3),"
        "(30,40,33554432,0,7,7,2,3);"
        "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start,end,globalPid,deviceId,streamId,"
        "correlationId,copyKind,bytes);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (35,50,16777216,1,7,7,2,64);"
        "CREATE TABLE NVTX_EVENTS(start,end,eventType,text,globalTid,color);"
        "INSERT INTO NVTX_EVENTS VALUES (0,90,59,'step',16777225,0xff123456),"
        "(5,NULL,34,'mark',16777225,NULL);"
        "CREATE TABLE MPI_P2P_EVENTS(start,end,globalTid,textId,commHandle,remoteRank,tag,size);"
        "INSERT INTO MPI_P2P_EVENTS VALUES (60,70,16777225,4,1,2,0,8),(60,70,16777225,4,1,4,0,8);"
        "CREATE TABLE SCHED_EVENTS(start,cpu,isSchedIn,globalTid);"
        "INSERT INTO SCHED_EVENTS VALUES (55,6,1,16777225),(25,4,0,16777225),(0,4,1,16777225);"
        "CREATE TABLE ThreadNames(nameId,priority,globalTid);"
        "INSERT INTO ThreadNames VALUES (5,0,16777225);"
        "CREATE TABLE TARGET_INFO_SYSTEM_ENV(name,value);"
        "INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('KEY','SECRET'),('Hostname','fir');"));
    const struct trace *trace = store_trace(store);
    assert_string_equal(intervals_of(store),
                        "3:0 step 0 90\n3:0 cudaGraphLaunch 10 20\n3:0 MPI_Send 60 70\n"
                        "3:1 k 30 40\n3:2 Memcpy DtoH 35 50\n4:0 k 30 40\n");
    assert_string_equal(warnings_of(store), "");
    assert_int_equal(trace->arrow_count, 2);
    assert_int_equal(trace->instant_count, 1);
    assert_string_equal(trace->nodes[0].label, "fir");
    assert_string_equal(trace->threads[2].device, "GPU 1");
    assert_int_equal(trace->threads[0].cpu_count, 2);
    assert_int_equal(trace->threads[0].cpus[1], 6);
    assert_int_equal(trace->states[trace_find_state(trace, "step")].colour, 0x123456);
    assert_int_equal(trace_find_state(trace, "SECRET"), NO_ID);
    store_close(store);
}

static void a_whole_graph_is_work_on_its_stream(void **state)
{
    struct store *store = open_trace(make_export(
        "graph",
        CALLS "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start,end,globalPid,deviceId,"
              "streamId,correlationId,graphId);"
              "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (30,90,16777216,0,7,7,2);"));
    assert_int_equal(store_trace(store)->arrow_count, 1);
    check_read(store, "0:0 cudaGraphLaunch 0 10\n0:1 CUDA graph 20 80\n", NULL);
}

/* The process's GPU 0 is the machine's GPU 2. */
static void gpu_metrics_go_to_the_device_that_ran_the_kernels(void **state)
{
    const char *path = make_export(
        "metrics.sqlite", CALLS
        "CREATE TABLE "
        "CUPTI_ACTIVITY_KIND_KERNEL(start,end,globalPid,deviceId,streamId,correlationId,shortName);"
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES "
        "(30,40,16777216,0,7,7,2),(50,60,16777216,1,7,8,3);"
        "CREATE TABLE TARGET_INFO_CUDA_DEVICE(gpuId,cudaId,pid);"
        "INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (2,0,1),(3,1,1);"
        "CREATE TABLE TARGET_INFO_GPU_METRICS(typeId,sourceId,typeName,metricId,metricName);"
        "INSERT INTO TARGET_INFO_GPU_METRICS VALUES (4294967298,0,'',0,'GPC Clock Frequency "
        "[MHz]'),"
        "(4294967298,0,'',1,'SMs Active [Throughput %]'),(4294967296,0,'',1,'SMs Active "
        "[Throughput %]');"
        "CREATE TABLE GPU_METRICS(rawTimestamp,timestamp,typeId,metricId,value);"
        "INSERT INTO GPU_METRICS VALUES (9,10,4294967298,0,-1794967296),(9,10,4294967298,1,5),"
        "(9,30,4294967298,1,80),(9,10,4294967296,1,1),(9,10,4294967298,9,1);");
    struct outcome outcome = RUN_LAYUP("stats", path, "--report", "counters", "--format", "csv");
    assert_contains(outcome.out, "\nGPU 0 GPC Clock Frequency [MHz],2500,2500,MHz,n/a");
    assert_contains(outcome.out, "\nother GPU 0 SMs Active [Throughput %],1,1,%,n/a");
    assert_contains(outcome.out, "\nk,2500,80,1\n");
    assert_contains(outcome.out, "\nk<int>(),n/a,n/a,1\n");
    assert_contains(outcome.errors, "skipped a GPU metric's sample");
}

static void normalised_times_line_up_with_plain_ones(void **state)
{
#define SESSION CALLS "CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 + "
    const char *paths[] = {
        make_export("a", SESSION "0 AS utcEpochNs;"),
        make_export("b", SESSION
                    "500 AS utcEpochNs; UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET "
                    "start = start + 1700000000000000500, end = end + 1700000000000000500;"),
    };
    struct error err;
    struct store *store =
        open_trace_with((struct import_request){.paths = paths, .path_count = 2}, &err);
    require_ok(store, &err);
    check_read(store, "0:9 cudaGraphLaunch 0 10\n1:9 cudaGraphLaunch 500 510\n", NULL);
}

static void the_list_of_tables_may_be_far_down(void **state)
{
    struct store *store = open_trace(make_export(
        "far", "CREATE TABLE a(b); INSERT INTO a VALUES (zeroblob(400000));"
               "CREATE TABLE filler_that_takes_the_rest_of_the_first_page_of_the_schema_away("
               "a_long_name_for_a_column_that_fills_the_page,"
               "another_long_name_for_a_column_that_fills_the_page);" CALLS));
    assert_string_equal(intervals_of(store), "0:9 cudaGraphLaunch 0 10\n");
    store_close(store);
}

static void a_cut_file_keeps_what_can_be_read(void **state)
{
    struct text content =
        file_content(make_export("small", "CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);"
                                          "INSERT INTO StringIds VALUES (1,'poll');"
                                          "CREATE TABLE OSRT_API(start,end,globalTid,nameId);"
                                          "INSERT INTO OSRT_API VALUES (10,20,16777225,1);"
                                          "CREATE TABLE later(a); INSERT INTO later VALUES (1);"));
    size_t opened = 0;
    for (size_t size = 0; size < content.size; size++) {
        struct error err;
        struct store *store = open_cut(content, size, &err);
        if (store) {
            assert_string_equal(intervals_of(store), "0:9 poll 0 10\n");
            assert_contains(warnings_of(store), "cut short");
            opened++;
        }
        store_close(store);
    }
    assert_int_equal(opened, 512);
}

/* Ranks 0 and 1 share a communicator, and rank 2 has another under the same handle. */
static void a_communicator_is_known_by_its_uid(void **state)
{
    for (int rank = 0; rank < 3; rank++) {
        char name[32], sql[1024];
        snprintf(name, sizeof name, "uid%d.sqlite", rank);
        snprintf(
            sql, sizeof sql,
            "CREATE TABLE StringIds(id INTEGER PRIMARY KEY, value);"
            "INSERT INTO StringIds VALUES (1,'MPI_Barrier');"
            "CREATE TABLE MPI_RANKS(globalTid,rank); INSERT INTO MPI_RANKS VALUES (16777225,%d);"
            "CREATE TABLE MPI_COMMUNICATORS(rank,commHandle,parentHandle,localRank,size,commUid);"
            "INSERT INTO MPI_COMMUNICATORS VALUES (%d,77,5,0,2,%d);"
            "CREATE TABLE MPI_COLLECTIVES_EVENTS(start,end,globalTid,textId,commHandle);"
            "INSERT INTO MPI_COLLECTIVES_EVENTS VALUES (%d,9000,16777225,1,77);",
            rank, rank, 2 + rank / 2, 1000 * rank);
        make_export(name, sql);
    }
    assert_contains(run_shell("$LAYUP stats uid?.sqlite --report waits --format csv").out,
                    "1,0.000001,0.000000,1\n0,0.000000,0.000001,0\n2,0.000000,0.000000,");
}

static void operators_and_copies_keep_their_arguments(void **state)
{
    make_export("emitted.sqlite", CALLS
                "CREATE TABLE NVTX_EVENTS(start,end,eventType,text,globalTid);"
                "INSERT INTO NVTX_EVENTS VALUES (0,25,59,'aten::mm, seq = 3, op_id = 8, sizes = "
                "[[4, 2], [2, 8]]',16777225);"
                "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start,end,globalPid,deviceId,streamId,"
                "correlationId,copyKind,bytes,srcKind,dstKind);"
                "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (30,50,16777216,0,7,7,1,64,0,2);");
    const char *out = run_shell("$LAYUP stats emitted.sqlite --report ops --report copies").out;
    assert_contains(out, "aten::mm [4,2] [2,8]");
    assert_contains(out, "Memcpy HtoD (Pageable -> Device)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_table_is_read),
        cmocka_unit_test(gpu_metrics_go_to_the_device_that_ran_the_kernels),
        cmocka_unit_test(operators_and_copies_keep_their_arguments),
        cmocka_unit_test(a_communicator_is_known_by_its_uid),
        cmocka_unit_test(a_whole_graph_is_work_on_its_stream),
        cmocka_unit_test(normalised_times_line_up_with_plain_ones),
        cmocka_unit_test(the_list_of_tables_may_be_far_down),
        cmocka_unit_test(a_cut_file_keeps_what_can_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
