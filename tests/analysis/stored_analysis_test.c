/* The analysis of a large trace is kept in its cache. Here every trace counts as large. */
#include "analysis/waits/derived_file.h"
#include "layup/analysis/context.h"
#include "layup/analysis/findings.h"
#include "layup/analysis/report.h"
#include "layup/import/cache.h"

#include "support/testing.h" /* last, since cmocka has a fail() of its own */

/* The first finding and the time that the first rank caused, or the error. */
static char *analyse(bool refresh)
{
    struct error err;
    const char *path = source_path("sample-logs/solver");
    struct store *store = import_open(&(struct import_request){&path, 1, .refresh = refresh}, &err);
    require_ok(store, &err);
    struct analysis_request request = {
        store, {.window.to = store_trace(store)->span}, 2, .context = analysis_context_new(store)};
    struct findings findings = {0};
    table_list tables = {0};
    struct buffer text = {0};
    if (findings_compute(&request, &findings, &err) &&
        report_compute(report_named("waits"), &request, &tables, &err))
        buffer_printf(&text, "%s %s %s %s %lld", findings.summary,
                      finding_heading(findings.items.items, 0).text, findings.items.items->text,
                      findings.items.items->report, (long long)tables.items[0]->values->integer);
    else
        buffer_printf(&text, "error %d", err.kind == ERROR_DAMAGED);
    findings_free(&findings);
    table_list_free(&tables);
    analysis_context_free(request.context);
    store_close(store);
    return text.data;
}

static void expect(const char *expected, bool refresh)
{
    char *text = analyse(refresh);
    assert_string_equal(text, expected);
    free(text);
}

static void it_is_reused_repaired_and_removed(void **state)
{
    (void)state;
    setenv("LAYUP_CACHE_DIR", scratch_path("kept"), true);
    char *expected = analyse(false);
    assert_contains(expected, "straggler");
    assert_string_equal(run_shell("ls kept | grep -c derived").out, "0\n");

    derived_file_least_events = 0;
    expect(expected, false);
    assert_string_equal(run_shell("ls -i kept/*.derived | tee before | wc -l").out, "3\n");
    expect(expected, false);
    assert_int_equal(run_shell("ls -i kept/*.derived | cmp - before").status, 0);

    run_shell("for f in kept/*.derived; do truncate -s -3 $f; done");
    expect(expected, false);
    run_shell("for f in kept/*.derived; do printf XXXX | dd of=$f seek=8 bs=1 conv=notrunc; done");
    expect("error 1", false);
    expect(expected, true);

    struct error err;
    size_t count;
    uint64_t bytes;
    long long all_bytes = atoll(run_shell("cat kept/* | wc -c").out);
    require_ok(cache_clear(&count, &bytes, &err), &err);
    assert_int_equal(bytes, all_bytes);
    assert_string_equal(run_shell("ls -A kept").out, "");
    free(expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_is_reused_repaired_and_removed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
