/* An import with a byte budget gives the start of the files, and leaves nothing behind. */
#include "support/testing.h"

#include "layup/analysis/context.h"
#include "layup/analysis/findings.h"

enum { ROWS = 30000 };

static struct store *open_start(const char *path, uint64_t budget)
{
    struct error err;
    struct store *store = open_trace_with(
        (struct import_request){.paths = &path, .path_count = 1, .byte_budget = budget}, &err);
    require_ok(store, &err);
    return store;
}

static const char *write_rows(const char *name)
{
    struct buffer rows = {0};
    buffer_add_string(&rows, "rank,state,start_ns,end_ns\n");
    for (int i = 0; i < ROWS; i++)
        buffer_printf(&rows, "0,work,%d,%d\n", 100000 + 2 * i, 100001 + 2 * i);
    const char *path = scratch_file(name, buffer_text(&rows));
    buffer_free(&rows);
    return path;
}

static void a_start_holds_the_rows_before_the_cut(void **state)
{
    (void)state;
    enum { HEADING = 27, ROW = 21 }; /* bytes */
    const char *path = write_rows("rows.csv");
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        uint64_t budget = 1000 + random_below(&seed, 50000), whole_rows = (budget - HEADING) / ROW;
        struct store *store = open_start(path, budget);
        const struct trace *trace = store_trace(store);
        assert_int_equal(trace->partial_bytes, budget);
        assert_in_range(trace->interval_count, whole_rows, whole_rows + 1);
        assert_int_equal(trace->warning_count, 0);
        store_close(store);
    }
    struct store *store = open_start(path, 0);
    assert_int_equal(store_trace(store)->partial_bytes, 0);
    assert_int_equal(store_trace(store)->interval_count, ROWS);
    store_close(store);
}

static void a_small_file_is_read_whole(void **state)
{
    (void)state;
    struct store *store = open_start(write_rows("small.csv"), 200000);
    assert_int_equal(store_trace(store)->partial_bytes, 0);
    assert_int_equal(store_trace(store)->interval_count, ROWS);
    store_close(store);
}

static void a_packed_file_has_a_start_too(void **state)
{
    (void)state;
    assert_int_equal(run_shell("gzip '%s'", write_rows("packed.csv")).status, 0);
    struct store *store = open_start(scratch_path("packed.csv.gz"), 10000);
    assert_int_equal(store_trace(store)->partial_bytes, 10000);
    assert_in_range(store_trace(store)->interval_count, 1, ROWS - 1);
    store_close(store);
}

static void a_start_has_no_findings(void **state)
{
    (void)state;
    struct store *store = open_start(write_rows("unjudged.csv"), 10000);
    struct analysis_request request = {.store = store,
                                       .selection.window = store_trace(store)->extent,
                                       .jobs = 1,
                                       .context = analysis_context_new(store)};
    struct findings findings = {0};
    struct error err;
    assert_false(findings_compute(&request, &findings, &err));
    assert_contains(err.message, "whole trace");
    findings_free(&findings);
    analysis_context_free(request.context);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_start_holds_the_rows_before_the_cut),
        cmocka_unit_test(a_small_file_is_read_whole),
        cmocka_unit_test(a_packed_file_has_a_start_too),
        cmocka_unit_test(a_start_has_no_findings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
