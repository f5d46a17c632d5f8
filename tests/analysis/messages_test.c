/* The report messages: times, sizes, nodes and folding. */
#include "support/made_run.h"

#include "layup/analysis/matrix.h"
#include "layup/analysis/report.h"
#include "layup/store/sql.h"

#include <stdio.h>

enum { COUNTS, BYTES, SIZES, SLOWEST };
enum { COUNT, SIZE, TIME, MEAN, LONGEST, RATE, TIMED }; /* the columns of the sizes */

static struct sink *sink;
static table_list tables;

struct end {
    int rank;
    int64_t start, finish; /* a send and its completion, or a posting and the arrival */
};

static void message(struct end from, struct end to, int64_t bytes)
{
    struct arrow_end tail = {.type = ARROW_MESSAGE,
                             .thread =
                                 sink_numbered_thread(sink, sink_rank_process(sink, from.rank), 0),
                             .kind = sink_named_kind(sink, TEXT("message"), TEXT(""), NO_CPU),
                             .time = from.start};
    detail_set(&tail.detail, FIELD_BYTES, bytes);
    struct arrow_end head = tail;
    tail.completed_after = from.finish - from.start;
    head.thread = sink_numbered_thread(sink, sink_rank_process(sink, to.rank), 0);
    head.time = to.finish;
    head.posted_before = to.finish - to.start;
    sink_arrow(sink, &tail, &head);
}

static void call(int rank, const char *name, int64_t from, int64_t to)
{
    run_call(rank, name, from, to, NO_ENVELOPE);
}

static void blocking(struct end from, struct end to, int64_t bytes)
{
    call(from.rank, "MPI_Send", from.start, from.finish);
    call(to.rank, "MPI_Recv", to.start, to.finish);
    message((struct end){from.rank, from.start, from.start},
            (struct end){to.rank, to.finish, to.finish}, bytes);
}

static void report(const struct analysis_request *request)
{
    struct error err;
    table_list_free(&tables);
    require_ok(report_compute(report_named("messages"), request, &tables, &err), &err);
}

static int finish(void **state)
{
    table_list_free(&tables);
    return run_close(state);
}

static const char *slowest(void)
{
    static char text[200];
    const struct table *table = tables.items[SLOWEST];
    *text = '\0';
    for (size_t i = 0; i < table->row_count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s: %d%s; ", table->rows[i].text,
                 (int)table_at(table, i, 0)->integer,
                 table_at(table, i, 2)->type == VALUE_NONE ? "" : " with rate");
    return text;
}

static void a_late_rank_makes_no_message_slow(void **state)
{
    (void)state;
    sink = run_start(9000);
    blocking((struct end){0, 0, 10}, (struct end){1, 1000, 1005}, 8);
    blocking((struct end){2, 1000, 1010}, (struct end){3, 0, 1020}, 8);

    /* One call waits for an early sender and a late one. */
    call(4, "MPI_Send", 0, 5);
    call(5, "MPI_Send", 2000, 2005);
    call(6, "MPI_Waitall", 0, 2030);
    message((struct end){4, 0, 0}, (struct end){6, 0, 2030}, 8);
    message((struct end){5, 2000, 2000}, (struct end){6, 0, 2030}, 8);

    /* Rank 7 is held by its own send, whose receiver has posted but is busy. */
    call(7, "MPI_Isend", 10, 11);
    call(7, "MPI_Waitall", 20, 3040);
    call(8, "MPI_Send", 30, 35);
    call(9, "MPI_Irecv", 0, 1);
    call(9, "MPI_Wait", 3000, 3035);
    message((struct end){8, 30, 30}, (struct end){7, 5, 3040}, 8);
    message((struct end){7, 10, 3040}, (struct end){9, 0, 3035}, 8);

    /* The data goes only when its sender is back in MPI. */
    call(10, "MPI_Isend", 10, 11);
    call(10, "MPI_Wait", 4000, 4045);
    call(11, "MPI_Recv", 0, 4050);
    message((struct end){10, 10, 4045}, (struct end){11, 4050, 4050}, 8);
    report(run_open());
    assert_string_equal(slowest(), "10 to 11: 50; 8 to 7: 40; 7 to 9: 35; 4 to 6: 30; 5 to 6: 30 "
                                   "with rate; 2 to 3: 20 with rate; 0 to 1: 5; ");
    const struct label *first = tables.items[SLOWEST]->rows;
    assert_true(first->thread == 11 && first->time.from == 4000 && first->time.to == 4050);
}

static void a_small_message_is_not_given_a_large_ones_time(void **state)
{
    (void)state;
    sink = run_start(9000);
    call(0, "MPI_Send", 0, 900);
    call(1, "MPI_Send", 5, 6);
    call(2, "MPI_Waitall", 0, 1000);
    message((struct end){0, 0, 0}, (struct end){2, 0, 1000}, 1 << 20);
    message((struct end){1, 5, 5}, (struct end){2, 0, 1000}, 8);
    report(run_open());
    assert_string_equal(slowest(), "0 to 2: 995 with rate; ");
    assert_string_equal(tables.items[SIZES]->rows[0].text, "8 to <16");
    assert_string_equal(tables.items[SIZES]->rows[1].text, "1M to <2M");
    assert_int_equal(table_at(tables.items[SIZES], 0, TIME)->type, VALUE_NONE);
}

static void clocks_that_disagree_give_no_times(void **state)
{
    (void)state;
    sink = run_start(9000);
    blocking((struct end){0, 0, 10}, (struct end){1, 0, 520}, 8);
    blocking((struct end){1, 600, 610}, (struct end){0, 20, 120}, 8);
    report(run_open());
    assert_int_equal(table_at(tables.items[SIZES], 0, COUNT)->integer, 2);
    assert_int_equal(table_at(tables.items[SIZES], 0, MEAN)->type, VALUE_NONE);
    assert_int_equal(tables.items[SLOWEST]->row_count, 0);
    assert_contains(tables.items[SLOWEST]->notes.items[0], "n/a: the ranks' clocks disagree");
}

static void make_random_run(int ranks, int count, uint64_t *seed)
{
    sink = run_start(INT64_MAX);
    for (int rank = 0; rank < ranks; rank++) {
        char node[16];
        snprintf(node, sizeof node, "n%d", rank % 3);
        sink_set_node(sink, sink_rank_process(sink, rank), text_of(node));
        call(rank, "MPI_Init", 0, 1);
    }
    for (int64_t at = 1000; count--; at += 1000) {
        int from = (int)random_below(seed, (uint64_t)ranks);
        int to = (from + 1 + (int)random_below(seed, (uint64_t)ranks - 1)) % ranks;
        int64_t sent = at + (int64_t)random_below(seed, 400),
                asked = at + (int64_t)random_below(seed, 400);
        blocking((struct end){from, sent, sent + 1},
                 (struct end){to, asked, MAX(sent, asked) + 1 + (int64_t)random_below(seed, 500)},
                 INT64_C(1) << random_below(seed, 6) * 4);
    }
}

/* Each line of the answer must equal the first cells of the table's. */
static void check_sql(const struct analysis_request *request, const char *select,
                      const struct table *table)
{
    char query[800];
    struct error err;
    snprintf(query, sizeof query,
             "WITH calls AS MATERIALIZED (SELECT * FROM intervals), m AS (SELECT bytes, a.end_ns - "
             "a.begin_ns AS whole, a.end_ns - max(a.begin_ns, i.begin_ns) AS t FROM arrows a"
             " JOIN calls i ON i.rank = to_rank AND i.end_ns = a.end_ns WHERE a.begin_ns >= %d AND "
             "a.begin_ns < %d) %s",
             (int)request->selection.window.from, (int)request->selection.window.to, select);
    struct table *answer =
        sql_table(&(struct sql_request){request->store, .query = query}, 100, &err);
    require_ok(answer, &err);
    assert_int_equal(answer->row_count, table->row_count);
    for (size_t row = 0; row < answer->row_count; row++)
        for (size_t i = 0; i < answer->column_count; i++) {
            const struct value *wanted = table_at(answer, row, i), *got = table_at(table, row, i);
            assert_int_equal(wanted->type == VALUE_NONE, got->type == VALUE_NONE);
            assert_true(wanted->type == VALUE_REAL
                            ? wanted->real == got->real
                            : wanted->type == VALUE_NONE || wanted->integer == got->integer);
        }
    table_free(answer);
}

static void sizes_and_the_slowest_agree_with_sql(void **state)
{
    (void)state;
    for (uint64_t round = 1; round <= 12; round++) {
        uint64_t seed = round;
        make_random_run(2 + (int)round, 200, &seed);
        struct analysis_request *request = run_open();
        request->selection.window.from = (int64_t)random_below(&seed, 90000);
        request->selection.window.to -= (int64_t)random_below(&seed, 90000);
        report(request);
        check_sql(request,
                  "SELECT count(*), sum(bytes), sum(t), sum(t) / count(*), max(t), 1000.0 * "
                  "sum(bytes) FILTER (WHERE whole - t <= whole / 5) / sum(t) FILTER (WHERE whole - "
                  "t <= whole / 5), count(*) FROM m GROUP BY bytes ORDER BY bytes",
                  tables.items[SIZES]);
        check_sql(request, "SELECT t FROM m ORDER BY t DESC LIMIT 20", tables.items[SLOWEST]);
    }
}

static void nodes_and_folds_add_up_their_ranks(void **state)
{
    (void)state;
    uint64_t seed = 5;
    make_random_run(13, 500, &seed);
    struct analysis_request *request = run_open();
    report(request);
    struct error err;
    struct table *folded =
        matrix_fold(store_trace(request->store), VIEW_RANK, tables.items[BYTES], 5, 7, &err);
    require_ok(folded && folded->row_count == 4 && folded->column_count == 7, &err);
    int64_t of_nodes[3][3] = {0}, of_folds[4][7] = {0};
    for (size_t i = 0; i < (size_t)13 * 13; i++) {
        of_nodes[i / 13 % 3][i % 13 % 3] += tables.items[BYTES]->values[i].integer;
        of_folds[i / 13 / 4][i % 13 / 2] += tables.items[BYTES]->values[i].integer;
    }
    for (size_t i = 0; i < (size_t)4 * 7; i++)
        assert_int_equal(folded->values[i].integer, of_folds[i / 7][i % 7]);
    assert_string_equal(folded->rows[2].text, "8-11");
    assert_string_equal(folded->columns[6].text, "12");
    table_free(folded);

    request->selection.view = VIEW_NODE;
    report(request);
    assert_int_equal(tables.items[BYTES]->row_count, 3);
    assert_string_equal(tables.items[BYTES]->columns[2].text, "n2");
    for (size_t i = 0; i < 9; i++)
        assert_int_equal(tables.items[BYTES]->values[i].integer, of_nodes[i / 3][i % 3]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_late_rank_makes_no_message_slow, finish),
        cmocka_unit_test_teardown(a_small_message_is_not_given_a_large_ones_time, finish),
        cmocka_unit_test_teardown(clocks_that_disagree_give_no_times, finish),
        cmocka_unit_test_teardown(sizes_and_the_slowest_agree_with_sql, finish),
        cmocka_unit_test_teardown(nodes_and_folds_add_up_their_ranks, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
