/* A written command line, run by a shell, selects what it was written from. */
#include "support/testing.h"

#include "layup/analysis/pivot.h"
#include "layup/analysis/shell_command.h"
#include "layup/analysis/table_writer.h"

static const char *const states[] = {"it's", "$HOME `x`", "a,b",         "*",
                                     "-n",   "3",         "back\\slash", "é;ü"};

static struct store *make_trace(const char *name)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,thread,state,start_ns,end_ns\n");
    for (size_t i = 0; i < 200; i++)
        buffer_printf(&csv, "%zu,%zu,\"%s\",%zu,%zu\n", i % 3, i % 2, states[i % 7 + i / 199],
                      i * 1000, i * 1000 + 900 + i);
    struct store *store = open_trace(scratch_file(name, buffer_text(&csv)));
    buffer_free(&csv);
    return store;
}

static void a_line_parses_back_to_its_selection(void **state)
{
    (void)state;
    static const char *const name = "-a run's.csv", *const spec = "rank:thread/type/sum(duration)";
    struct store *store = make_trace(name);
    const struct trace *trace = store_trace(store);
    for (uint64_t round = 0, seed = 3; round < 20; round++) {
        bool hidden[COUNT_OF(states)] = {0};
        struct buffer hide = {0}, text = {0}, expected = {0};
        for (size_t i = 0; i < trace->state_count; i++) {
            hidden[i] = random_below(&seed, 3) == 0;
            if (hidden[i])
                pattern_add_name(&hide, trace->states[i].name);
        }
        enum view view = round % 2 ? VIEW_RANK : VIEW_RANK_THREAD;
        struct range window = {(int64_t)random_below(&seed, 90000),
                               100000 + (int64_t)random_below(&seed, 90000)};
        struct shell_command line = {"stats",
                                     {&name, 1},
                                     round % 3 ? NULL : scratch_path(""),
                                     .has_from = true,
                                     .has_to = true,
                                     .from = window.from,
                                     .to = window.to,
                                     .view = view_name(view),
                                     .rows = round % 2 ? "1-2" : "*:1",
                                     .hide = hide.data,
                                     .table = spec};
        shell_command_write(&line, &text);

        size_t count;
        bool *rows = rows_matching(trace, view, line.rows, &count);
        struct analysis_request request = {
            store, {window, view, rows, hidden}, .jobs = 1, .digits = 9};
        struct table *table;
        struct error err;
        require_ok(pivot_compute(&request, &spec, 1, &table, &err), &err);
        tables_write(&table, 1, window, TABLE_JSON, &expected);
        assert_string_equal(
            run_shell("\"$LAYUP\" %s --format json", buffer_string(&text) + strlen("layup ")).out,
            buffer_string(&expected));
        table_free(table);
        free(rows);
        buffer_free(&hide);
        buffer_free(&text);
        buffer_free(&expected);
    }
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_line_parses_back_to_its_selection)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
