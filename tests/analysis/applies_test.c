/* A report that the viewer does not offer has nothing to say. */
#include "support/testing.h"

#include "layup/analysis/context.h"
#include "layup/analysis/report.h"

static size_t count_left_out(const char *path)
{
    struct store *store = open_trace(path);
    struct analysis_request request = {store,
                                       {.window = {0, store_trace(store)->span}},
                                       .jobs = 1,
                                       .digits = -1,
                                       .context = analysis_context_new(store)};
    size_t left_out = 0;
    for (size_t i = 0; report_at(i); i++) {
        if (report_applies(report_at(i), &request))
            continue;
        table_list tables = {0};
        struct error err;
        require_ok(report_compute(report_at(i), &request, &tables, &err), &err);
        for (size_t k = 0; k < tables.count; k++)
            if (tables.items[k]->row_count)
                test_stop(__FILE__, __LINE__, "%s has %s", path, tables.items[k]->title);
        table_list_free(&tables);
        left_out++;
    }
    analysis_context_free(request.context);
    store_close(store);
    return left_out;
}

static void reports_that_do_not_apply_are_empty(void **state)
{
    (void)state;
    require(count_left_out(source_path("sample-logs/heat.csv.gz")) >= 5);
    require(count_left_out(source_path("sample-logs/solver")) >= 5);
    require(count_left_out(source_path("sample-logs/training.json.gz")) >= 1);
    require(count_left_out(scratch_file("one.csv", TEXT("rank,state,start,end\n0,work,0,1\n"))) >=
            10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reports_that_do_not_apply_are_empty)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
