#include "support/reading.h"

#include <inttypes.h>
#include <sqlite3.h>

/* "@" stands for the uuid. */
#define TABLE(name, columns) \
    "CREATE TABLE rocpd_" name "@ (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, " columns ");"
#define ROWS(name) "INSERT INTO rocpd_" name "@ VALUES "

/* clang-format off */
static const char schema[] =
    TABLE("metadata", "tag, value")
    TABLE("string", "string")
    TABLE("info_node", "hostname")
    TABLE("info_process", "nid, command, environment")
    TABLE("info_thread", "tid, name")
    TABLE("info_agent", "type, type_index")
    TABLE("info_kernel_symbol", "kernel_name, display_name")
    TABLE("track", "pid, tid, name_id")
    TABLE("event", "category_id, stack_id, extdata")
    TABLE("info_pmc", "pid, agent_id, name, units")
    TABLE("pmc_event", "event_id, pmc_id, value REAL")
    TABLE("region", "pid, tid, start, end, name_id, event_id")
    TABLE("sample", "track_id, timestamp, event_id")
    TABLE("kernel_dispatch", "pid, agent_id, kernel_id, stream_id, start, end, grid_size_x, "
                             "workgroup_size_x, event_id")
    TABLE("memory_copy", "pid, start, end, name_id, dst_agent_id, src_agent_id, size, stream_id, "
                         "event_id")
    "CREATE VIEW IF NOT EXISTS rocpd_region AS SELECT * FROM rocpd_region@;";

static const char run[] =
    ROWS("metadata") "(1, 'schema_version', '3');"
    ROWS("string") "(1, 'HIP_RUNTIME_API'), (2, 'hipGraphLaunch'), (3, 'MARKER_CORE_RANGE_API'),"
                   "(4, 'roctxThreadRangeA'), (5, 'MEMORY_COPY_HOST_TO_DEVICE');"
    ROWS("info_node") "(77, 'fir');"
    ROWS("info_process") "(40, 77, '/opt/app --key SECRET', '{\n \"KEY\": \"SECRET' ||"
                         "hex(zeroblob(3000)) || '\",\n \"SLURM_PROCID\": \"9\"\n}');"
    ROWS("info_thread") "(1, 41, NULL);"
    ROWS("info_agent") "(0, 'CPU', 0), (4, 'GPU', 2);"
    ROWS("info_kernel_symbol") "(8, '_Z1kv.kd', 'k()');"
    ROWS("track") "(1, 40, 1, 3);"
    ROWS("event") "(1, 1, 7, '{}'), (2, 3, 6, '{\n \"message\": \"a \\\"step\\\"\"\n}'),"
                  "(3, 1, 7, '{}'), (4, 1, 7, '{}'), (5, 1, 6, '{}');"
    ROWS("region") "(6, 40, 1, 100, 190, 4, 2), (7, 40, 1, 110, 120, 2, 1);"
    ROWS("sample") "(1, 1, 150, 2);"
    ROWS("kernel_dispatch") "(1, 40, 4, 8, 1, 130, 140, 1024, 256, 3),"
                            "(2, 40, 4, 8, 1, 160, 170, 1024, 256, 5);"
    ROWS("memory_copy") "(1, 40, 135, 150, 5, 4, 0, 64, 0, 4);";
/* clang-format on */

/* Adds to the file, if it exists. */
static const char *execute(const char *name, const char *uuid, const char *sql)
{
    struct buffer whole = {0};
    buffer_add_string(&whole, "PRAGMA page_size = 512; PRAGMA synchronous = OFF; BEGIN;");
    for (const char *at = sql; *at; at++)
        buffer_add_text(&whole, *at == '@' ? text_of(uuid) : (struct text){at, 1});
    buffer_add_string(&whole, "; COMMIT");
    sqlite3 *database;
    const char *path = scratch_path(name);
    require(sqlite3_open(path, &database) == SQLITE_OK);
    require(sqlite3_exec(database, whole.data, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_close(database);
    buffer_free(&whole);
    return path;
}

static const char *make_run(const char *name, const char *uuid, const char *change)
{
    execute(name, uuid, schema);
    execute(name, uuid, run);
    return execute(name, uuid, change);
}

static void every_table_is_read(void **state)
{
    const char *path = make_run("whole.db", "_00a1_7f", "SELECT 1");
    struct store *store = open_trace(path);
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->arrow_count, 2); /* a range launches nothing */
    assert_int_equal(trace->instant_count, 1);
    assert_string_equal(trace->nodes[0].label, "fir");
    assert_string_equal(trace->ranks[0].name, "app");
    assert_string_equal(trace->threads[1].device, "GPU 2");
    check_read(store,
               "0:0 a \"step\" 0 90\n0:0 hipGraphLaunch 10 20\n0:1 Memcpy HtoD 35 50\n"
               "0:2 k() 30 40\n0:2 k() 60 70\n",
               NULL);
    assert_contains(RUN_LAYUP("stats", path, "--report", "kernels").out, "4x0x0");
    assert_string_equal(
        run_shell("$LAYUP import whole.db -o whole.layup >/dev/null; grep -c SECRET whole.layup")
            .out,
        "0\n");
}

static void a_merged_file_has_a_rank_for_each_process(void **state)
{
    make_run("merged.db", "_a",
             "UPDATE rocpd_info_process@ SET environment = '{\"OMPI_COMM_WORLD_RANK\":\"5\"}'");
    struct store *store =
        open_trace(make_run("merged.db", "_b",
                            "UPDATE rocpd_info_process@ SET environment = "
                            "'{\"SLURM_STEP_ID\": \"0\", \"SLURM_PROCID\": \"3\"}'"));
    const struct trace *trace = store_trace(store);
    assert_int_equal(trace->rank_count, 2);
    assert_int_equal(trace->ranks[0].number, 3);
    assert_int_equal(trace->ranks[1].number, 5);
    assert_int_equal(trace->arrow_count, 4);
    store_close(store);
}

static void what_is_left_out_is_counted(void **state)
{
    struct store *store =
        open_trace(make_run("odd.db", "",
                            "UPDATE rocpd_kernel_dispatch@ SET start = 0, end = 0;" ROWS(
                                "pmc_event") "(1, 3, 1, 2.5)"));
    assert_contains(warnings_of(store), "without its times (2 times");
    assert_contains(warnings_of(store), "hardware counters' values: 1 in all");
    store_close(store);
}

static void sampled_values_are_counters_with_units(void **state)
{
    const char *path = make_run(
        "sampled.db", "",
        "INSERT INTO rocpd_info_pmc@ VALUES (1, 40, 4, 'power', 'W'), (2, 40, 0, 'faults', '');"
        "INSERT INTO rocpd_sample@ VALUES (2, 9, 100, 8), (3, 9, 100, 8), (4, 9, 160, 9);"
        "INSERT INTO rocpd_pmc_event@ VALUES (1, 8, 1, 2.5), (2, 8, 2, 7), (3, 9, 1, 300)");
    struct outcome outcome = RUN_LAYUP(
        "sql", path, "SELECT name, time_ns, value FROM counters ORDER BY 3", "--format", "csv");
    assert_contains(outcome.out, "\nGPU 2 power (W),0,2.5\nfaults,0,7\nGPU 2 power (W),60,300\n");
    assert_string_equal(outcome.errors, "");
}

static void another_version_is_named(void **state)
{
    const char *path = make_run("new.db", "_a", "UPDATE rocpd_metadata@ SET value = '4.0.0'");
    assert_contains(refusal_of(file_content(path)), "version 4.0.0");
}

/* Ids with gaps, numbers of every width, and names that run over several pages. */
static const char *make_long_run(const char *name, int count, struct buffer *expected)
{
    struct buffer sql = {0}, regions = {0}, label = {0};
    buffer_add_string(&sql, schema);
    uint64_t seed = 1;
    int64_t id = -5, time = 0;
    for (int i = 0; i < count; i++) {
        id += 1 + (int64_t)random_below(&seed, i % 2 ? 1 : 100);
        int64_t end = time + 1 + (int64_t)random_below(&seed, UINT64_C(1) << (i * 45 / count));
        buffer_clear(&label);
        buffer_printf(&label, "%0*d", i % 7 ? 1 : (int)random_below(&seed, 1500), i);
        buffer_printf(&sql, ROWS("string") "(%" PRId64 ", '%s');", id, label.data);
        buffer_printf(&regions,
                      ROWS("region") "(%" PRId64 ", 1, 0, %" PRId64 ", %" PRId64 ", %" PRId64
                                     ", NULL);",
                      id, time, end, id);
        buffer_printf(expected, "0:0 %s %" PRId64 " %" PRId64 "\n", label.data, time, end);
        time = end;
    }
    buffer_add_text(&sql, buffer_text(&regions));
    const char *path = execute(name, "_a", sql.data);
    buffer_free(&regions);
    buffer_free(&sql);
    buffer_free(&label);
    return path;
}

static void the_pages_give_what_sqlite_wrote(void **state)
{
    struct buffer expected = {0};
    const char *path = make_long_run("long.db", 3000, &expected);
    check_read(open_trace(path), expected.data, NULL);
    buffer_free(&expected);
}

static void slices_of_a_table_hold_each_row_once(void **state)
{
    execute("slices.db", "_a", schema);
    const char *path =
        execute("slices.db", "_a",
                ROWS("string") "(1, 'f'); WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 "
                               "FROM n WHERE i < 39999) INSERT INTO rocpd_region@ "
                               "SELECT 2 * i, 1, i % 3, i + 1, i + 3, 1, NULL FROM n");
    struct store *store = open_trace(path);
    assert_int_equal(store_trace(store)->interval_count, 40000);
    assert_string_equal(warnings_of(store), "");
    store_close(store);
}

static void a_cut_file_keeps_its_whole_pages(void **state)
{
    struct buffer expected = {0};
    struct text whole = file_content(make_long_run("cut.db", 600, &expected));
    struct error err;
    struct store *store = open_cut(whole, whole.size - 2000, &err);
    require_ok(store, &err);
    assert_in_range(store_trace(store)->interval_count, 450, 599);
    assert_memory_equal(intervals_of(store), expected.data, 1000);
    assert_contains(warnings_of(store), "cut short");
    store_close(store);
    buffer_free(&expected);
}

static void rows_that_lie_in_a_journal_are_told(void **state)
{
    const char *path = make_run("open.db", "", "");
    sqlite3 *writer;
    require(sqlite3_open(path, &writer) == SQLITE_OK);
    require(sqlite3_exec(writer, "PRAGMA journal_mode = WAL; UPDATE rocpd_region SET start = 1",
                         NULL, NULL, NULL) == SQLITE_OK);
    struct store *store = open_trace(path);
    assert_contains(warnings_of(store), "a -wal file lies beside it");
    store_close(store);

    sqlite3_close(writer);
    store = open_trace(path);
    assert_string_equal(warnings_of(store), "");
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_table_is_read),
        cmocka_unit_test(a_merged_file_has_a_rank_for_each_process),
        cmocka_unit_test(what_is_left_out_is_counted),
        cmocka_unit_test(sampled_values_are_counters_with_units),
        cmocka_unit_test(another_version_is_named),
        cmocka_unit_test(the_pages_give_what_sqlite_wrote),
        cmocka_unit_test(slices_of_a_table_hold_each_row_once),
        cmocka_unit_test(a_cut_file_keeps_its_whole_pages),
        cmocka_unit_test(rows_that_lie_in_a_journal_are_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
