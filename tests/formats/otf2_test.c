#include "support/reading.h"

static void an_anchor_alone_is_refused(void **state)
{
    assert_contains(refusal_of(TEXT("\3BOTF2\0\3\2\2\3")), "anchor of an OTF2 archive");
}

#ifdef LAYUP_HAVE_OTF2
#include "formats/otf2/extent.h"

#include <otf2/otf2.h>

enum { MAIN, CALL, HOST, NODE };

static OTF2_FlushType flush(void *data, OTF2_FileType type, OTF2_LocationRef id, void *caller,
                            bool last)
{
    return OTF2_FLUSH;
}

/* Location 10 is world rank 1, and rank 0 in the communicator, unless both locations are threads of
 * one process, whose host is known only by its domain. A tick is 2 ns. */
static void write_definitions(OTF2_GlobalDefWriter *out, bool is_one_process)
{
    static const char *const strings[] = {"main", "call", "alpha", "node"};
    OTF2_GlobalDefWriter_WriteClockProperties(out, 500000000, 100, 0, OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i < COUNT_OF(strings); i++)
        OTF2_GlobalDefWriter_WriteString(out, i, strings[i]);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, HOST, is_one_process ? MAIN : NODE,
                                             OTF2_UNDEFINED_UINT32);
    if (is_one_process)
        OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(out, 0,
                                                       OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    for (uint32_t i = 0; i < 2; i++) {
        OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, i, 0, OTF2_PARADIGM_MPI, 0, i, 0, 0);
        OTF2_GlobalDefWriter_WriteLocationGroup(out, i, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_UINT32);
        OTF2_GlobalDefWriter_WriteLocation(out, 10 + i, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 2,
                                           is_one_process ? 0 : i);
    }
    OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0,
                                    2, (uint64_t[]){11, 10});
    OTF2_GlobalDefWriter_WriteGroup(out, 0, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, 2,
                                    (uint64_t[]){1, 0});
    OTF2_GlobalDefWriter_WriteComm(out, 0, 0, 0, OTF2_UNDEFINED_COMM, 0);
}

/* Only the first of the sends completes. */
static void write_events(OTF2_EvtWriter *out, bool sends, uint64_t rounds)
{
    OTF2_EvtWriter_Enter(out, NULL, 100, MAIN);
    for (uint64_t i = 0, at = 100; i < rounds; i++, at += 10) {
        OTF2_EvtWriter_Enter(out, NULL, at + 1, CALL);
        if (sends) {
            OTF2_EvtWriter_MpiIsend(out, NULL, at + 2, 1, 0, 7, 64, i);
            if (i == 0)
                OTF2_EvtWriter_MpiIsendComplete(out, NULL, at + 5, i);
        } else {
            OTF2_EvtWriter_MpiIrecvRequest(out, NULL, at + 1, i);
            OTF2_EvtWriter_MpiIrecv(out, NULL, at + 4, 0, 0, 7, 64, i);
        }
        OTF2_EvtWriter_Leave(out, NULL, at + 6, CALL);
    }
    OTF2_EvtWriter_Leave(out, NULL, 100 + 10 * rounds, MAIN);
}

static void write_stray_leaves(OTF2_EvtWriter *out, bool sends, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        OTF2_EvtWriter_Enter(out, NULL, 100, MAIN);
    for (uint64_t i = 0; i < count; i++)
        OTF2_EvtWriter_Leave(out, NULL, 101, CALL);
}

/* A task runs on the first thread, then on the second, and ends on the first. */
static void write_task(OTF2_EvtWriter *out, bool is_first, uint64_t rounds)
{
    OTF2_EvtWriter_Enter(out, NULL, 100, MAIN);
    OTF2_EvtWriter_ThreadTaskSwitch(out, NULL, is_first ? 105 : 115, 0, 0, 1);
    if (is_first)
        OTF2_EvtWriter_Enter(out, NULL, 105, CALL);
    OTF2_EvtWriter_ThreadTaskSwitch(out, NULL, is_first ? 110 : 120, 0, !is_first, 0);
    if (is_first) {
        OTF2_EvtWriter_ThreadTaskSwitch(out, NULL, 125, 0, 0, 1);
        OTF2_EvtWriter_Leave(out, NULL, 130, CALL);
        OTF2_EvtWriter_ThreadTaskComplete(out, NULL, 130, 0, 0, 1);
    }
    OTF2_EvtWriter_Leave(out, NULL, 600, MAIN);
}

static void write_flush(OTF2_EvtWriter *out, bool flushes, uint64_t rounds)
{
    const uint64_t ms = 500000;
    for (uint64_t i = 0, at = 100; i < rounds; i++) {
        uint64_t pause = i == 5 ? 500 * ms : 0;
        OTF2_EvtWriter_Enter(out, NULL, at, MAIN);
        if (flushes && pause)
            OTF2_EvtWriter_BufferFlush(out, NULL, at + ms, at + ms + pause);
        OTF2_EvtWriter_Leave(out, NULL, at + 10 * ms + (flushes ? pause : 0), MAIN);
        OTF2_EvtWriter_Enter(out, NULL, at + 10 * ms + (flushes ? pause : 0), CALL);
        at += 10 * ms + pause + 1;
        OTF2_EvtWriter_Leave(out, NULL, at, CALL);
    }
}

enum { METRIC_COUNT = 6, FIRST_METRIC_STRING = 4 };

static void write_metric_definitions(OTF2_GlobalDefWriter *out)
{
    static const char *const strings[] = {"a", "b", "c", "d", "e", "f", "#", "J"};
    static const OTF2_MetricMode modes[METRIC_COUNT] = {
        OTF2_METRIC_ACCUMULATED_START, OTF2_METRIC_ACCUMULATED_START, OTF2_METRIC_ACCUMULATED_LAST,
        OTF2_METRIC_ACCUMULATED_NEXT,  OTF2_METRIC_ABSOLUTE_LAST,     OTF2_METRIC_ABSOLUTE_POINT};
    for (uint32_t i = 0; i < COUNT_OF(strings); i++)
        OTF2_GlobalDefWriter_WriteString(out, FIRST_METRIC_STRING + i, strings[i]);
    for (uint32_t i = 0; i < METRIC_COUNT; i++)
        OTF2_GlobalDefWriter_WriteMetricMember(
            out, i, FIRST_METRIC_STRING + i, 0, OTF2_METRIC_TYPE_OTHER, modes[i], OTF2_TYPE_UINT64,
            i == 2 ? OTF2_BASE_DECIMAL : OTF2_BASE_BINARY, i == 2 ? -3 : i == 5,
            FIRST_METRIC_STRING + METRIC_COUNT + (i == 2));
    OTF2_GlobalDefWriter_WriteMetricClass(out, 0, METRIC_COUNT,
                                          (OTF2_MetricMemberRef[]){0, 1, 2, 3, 4, 5},
                                          OTF2_METRIC_SYNCHRONOUS_STRICT, OTF2_RECORDER_KIND_CPU);
}

/* Three readings, two seconds apart. Only the first metric is a running total, and a large one. */
static void write_metrics(OTF2_EvtWriter *out, bool has_metrics, uint64_t rounds)
{
    static const uint64_t totals[] = {0, 6, 16}, others[] = {8, 2, 4};
    OTF2_EvtWriter_Enter(out, NULL, 100, MAIN);
    for (uint64_t i = 0; has_metrics && i < COUNT_OF(totals); i++) {
        OTF2_Type types[METRIC_COUNT];
        OTF2_MetricValue values[METRIC_COUNT];
        for (int k = 0; k < METRIC_COUNT; k++) {
            types[k] = OTF2_TYPE_UINT64;
            values[k].unsigned_int = k ? others[i] : totals[i] + (UINT64_C(1) << 60);
        }
        OTF2_EvtWriter_Metric(out, NULL, 100 + i * 1000000000, 0, METRIC_COUNT, types, values);
    }
    OTF2_EvtWriter_Leave(out, NULL, 3000000100, MAIN);
}

static void write_archive_with(void (*write)(OTF2_EvtWriter *, bool sends, uint64_t rounds),
                               const char *folder, uint64_t rounds)
{
    static const OTF2_FlushCallbacks flushing = {flush, NULL};
    OTF2_Archive *archive =
        OTF2_Archive_Open(scratch_path(folder), "t", OTF2_FILEMODE_WRITE, 1 << 18, 1 << 18,
                          OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    for (uint64_t id = 10; id <= 11; id++) {
        OTF2_EvtWriter *out = OTF2_Archive_GetEvtWriter(archive, id);
        write(out, id == 10, rounds);
        OTF2_Archive_CloseEvtWriter(archive, out);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), write == write_task);
    if (write == write_metrics)
        write_metric_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
    require(OTF2_Archive_Close(archive) == OTF2_SUCCESS);
}

static void write_archive(const char *folder, uint64_t rounds)
{
    write_archive_with(write_events, folder, rounds);
}

static struct store *open_archive(const char *anchor, unsigned jobs)
{
    const char *path = scratch_path(anchor);
    struct error err;
    return open_trace_with((struct import_request){.paths = &path, .path_count = 1, .jobs = jobs},
                           &err);
}

static bool keep_arrow(void *context, const struct arrow *arrow, bool at_head)
{
    *(struct arrow *)context = *arrow;
    return false;
}

static void ranks_and_messages_are_the_worlds(void **state)
{
    write_archive("one", 1);
    struct store *store = open_trace(scratch_path("one/t.otf2"));
    assert_string_equal(intervals_of(store),
                        "0:0 main 0 20\n0:0 call 2 12\n1:0 main 0 20\n1:0 call 2 12\n");
    assert_string_equal(warnings_of(store), "");
    assert_string_equal(store_trace(store)->nodes[0].label, "alpha");

    struct error err;
    struct arrow arrow = {0};
    struct store_reader *reader = store_take_reader(store, NULL);
    require_ok(store_arrows(reader, 0, (struct range){0, 20}, keep_arrow, &arrow, &err), &err);
    require(arrow.tail.thread == 1 && arrow.tail.time == 4 && arrow.completed == 10);
    require(arrow.head.thread == 0 && arrow.head.time == 8 && arrow.posted == 2);
    require(arrow.detail.fields[FIELD_TAG] == 7 && arrow.detail.fields[FIELD_BYTES] == 64);
    store_give_back(reader);
    store_close(store);
}

static void no_send_is_lost_on_any_number_of_jobs(void **state)
{
    enum { ROUNDS = 34000 };
    write_archive("long", ROUNDS);
    uint64_t hashes[2];
    for (unsigned i = 0; i < 2; i++) {
        struct store *store = open_archive("long/t.otf2", 1 + 3 * i);
        require(store && store_trace(store)->arrow_count == ROUNDS);
        hashes[i] = text_hash(text_of(intervals_of(store)), 0);
        store_close(store);
    }
    assert_int_equal(hashes[0], hashes[1]);

    struct text events = file_content(scratch_path("long/t/10.evt"));
    scratch_file("long/t/10.evt", (struct text){events.data, events.size / 2});
    struct store *store = open_archive("long/t.otf2", 1);
    require(store);
    assert_in_range(store_trace(store)->arrow_count, ROUNDS * 0.49, ROUNDS * 0.51);
    assert_contains(warnings_of(store), "t/10.evt is cut short");
    store_close(store);
}

static void a_task_takes_its_regions_to_another_thread(void **state)
{
    write_archive_with(write_task, "task", 0);
    struct store *store = open_archive("task/t.otf2", 2);
    assert_string_equal(store_trace(store)->nodes[0].label, "alpha");
    check_read(store,
               "0:0 main 0 1000\n0:0 call 10 20\n0:0 call 50 60\n0:1 main 0 1000\n0:1 call 30 40\n",
               NULL);
}

static void a_buffer_flush_is_not_the_programs_time(void **state)
{
    write_archive_with(write_flush, "flush", 10);
    struct store *store = open_archive("flush/t.otf2", 1);
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->states[trace_find_state(trace, "main")].exclusive, 200000000);
    assert_int_equal(trace->states[trace_find_state(trace, "trace buffer flush")].exclusive,
                     500000000);
    assert_contains(warnings_of(store), "flush its buffer");
    store_close(store);

    const char *findings = run_shell("mkdir layup && echo 'all-to-all call' >layup/rules && "
                                     "XDG_CONFIG_HOME=$PWD $LAYUP findings flush")
                               .out;
    assert_contains(findings, "The recorder, not the program, held up rank 1");
    assert_null(strstr(findings, "straggler"));
}

static void a_file_that_cannot_be_opened_fails_the_import(void **state)
{
    write_archive("loop", 1);
    struct outcome outcome = run_shell("ln -sf 10.def loop/t/10.def && $LAYUP info loop");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "10.def");

    struct extent extent;
    struct error err;
    require(!extent_measure(scratch_path("loop/t/10.def"), 1 << 18, OF_LOCAL_DEFINITIONS, &extent,
                            &err));
    assert_int_equal(err.kind, ERROR_SYSTEM);
}

static void shards_share_out_the_processes(void **state)
{
    write_archive("divided", 10);
    const char *answers = "$LAYUP info --format json $t && $LAYUP stats $t";
    struct outcome whole = run_shell("t=divided; %s", answers);
    assert_contains(whole.out, "\"arrows\":10,");
    run_shell("for k in 0 1 2; do $LAYUP import divided --shard $k/3 -o parts; done");
    assert_string_equal(run_shell("t=parts; %s", answers).out, whole.out);
}

static void cut_events_are_kept_and_cut_definitions_refused(void **state)
{
    write_archive("cut", 1);
    static const char *const names[] = {"cut/t.otf2", "cut/t.def", "cut/t/11.evt"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct text whole = file_content(scratch_path(names[i]));
        for (size_t size = 0; size + 2 < whole.size; size++) {
            scratch_file(names[i], (struct text){whole.data, size});
            struct store *store = open_archive("cut/t.otf2", 1);
            assert_int_equal(store != NULL, i == 2);
            if (store) {
                assert_in_range(store_trace(store)->interval_count, 2, 4);
                assert_contains(warnings_of(store), "t/11.evt is cut short");
            }
            store_close(store);
        }
        scratch_file(names[i], whole);
    }
}

static void endless_stray_leaves_are_damage(void **state)
{
    write_archive_with(write_stray_leaves, "stray", 8000);
    struct store *store = open_trace(scratch_path("stray/t.otf2"));
    assert_int_equal(store_trace(store)->interval_count, 2 * 8000);
    assert_contains(warnings_of(store), "its times or its nesting make no sense");
    store_close(store);
}

static void a_wrong_count_never_reaches_the_library(void **state)
{
    enum { GROUP = 18 };
    char file[18 + 12] = {3, 0x42, [18] = GROUP, 9, 0, 0, 6, 1, 2, 0, 0, 0, 0, 2};
    for (char count = 4; count <= 5; count++) {
        file[24] = count;
        const char *path = scratch_file("t.def", (struct text){file, sizeof file});
        struct extent extent;
        struct error err;
        require_ok(extent_measure(path, 1 << 18, OF_GLOBAL_DEFINITIONS, &extent, &err), &err);
        assert_int_equal(extent.is_cut, count > 4); /* four bytes follow it in its record */
    }
}

static void a_trace_id_does_not_pass_for_the_anchors_end(void **state)
{
    enum { ID_SIZE = 8, AFTER_ID = 11, END_MARK = 2 };
    write_archive("id", 1);
    struct text written = file_content(scratch_path("id/t.otf2"));
    char anchor[256];
    require(written.size <= sizeof anchor);
    memcpy(anchor, written.data, written.size);
    size_t id_at = written.size - AFTER_ID - ID_SIZE;
    memset(anchor + id_at, END_MARK, ID_SIZE);
    for (size_t size = id_at; size + 2 < written.size; size++)
        assert_false(extent_is_whole_anchor((struct text){anchor, size}));
    assert_true(extent_is_whole_anchor((struct text){anchor, written.size}));

    enum { VERSION_AT = 7, PROPERTY_COUNT_SIZE = 4 };
    memset(anchor + id_at - PROPERTY_COUNT_SIZE, 0x7f, PROPERTY_COUNT_SIZE);
    for (int version = 2; version < 256; version++) {
        anchor[VERSION_AT] = (char)version;
        assert_false(extent_is_whole_anchor((struct text){anchor, written.size}));
    }
}

static void counts_become_rates_and_levels_keep_their_time(void **state)
{
    write_archive_with(write_metrics, "metrics", 0);
    assert_contains(RUN_LAYUP("sql", "metrics/t.otf2",
                              "SELECT name, group_concat((time_ns / 1000000000) || ':' || value, ' "
                              "') FROM counters GROUP BY 1",
                              "--format", "csv")
                        .out,
                    "\na/s,0:3.0 2:5.0 4:0.0\nb,0:8.0 2:2.0 4:4.0\nc (J/s),0:0.001 2:0.002 4:0.0\n"
                    "d/s,0:4.0 2:1.0 4:0.0\ne,0:2.0 2:4.0 4:4.0\nf,0:16.0 2:4.0 4:8.0\n");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_anchor_alone_is_refused),
#ifdef LAYUP_HAVE_OTF2
        cmocka_unit_test(ranks_and_messages_are_the_worlds),
        cmocka_unit_test(no_send_is_lost_on_any_number_of_jobs),
        cmocka_unit_test(a_task_takes_its_regions_to_another_thread),
        cmocka_unit_test(a_buffer_flush_is_not_the_programs_time),
        cmocka_unit_test(a_file_that_cannot_be_opened_fails_the_import),
        cmocka_unit_test(counts_become_rates_and_levels_keep_their_time),
        cmocka_unit_test(shards_share_out_the_processes),
        cmocka_unit_test(cut_events_are_kept_and_cut_definitions_refused),
        cmocka_unit_test(endless_stray_leaves_are_damage),
        cmocka_unit_test(a_wrong_count_never_reaches_the_library),
        cmocka_unit_test(a_trace_id_does_not_pass_for_the_anchors_end),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
