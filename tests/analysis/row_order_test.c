/* The order of rows by a key, against sums that are kept while the trace is made. */
#include "layup/analysis/context.h"
#include "layup/analysis/row_order.h"
#include "support/testing.h"

enum { RANKS = 9, THREADS = 2, NODES = 3 };

struct made {
    int64_t time[RANKS][THREADS], count[RANKS]; /* of the state a:b */
    struct analysis_request request;
};

/* Rank r is on node r % NODES, and the last has no interval in the window. */
static void make(struct made *made, uint64_t seed)
{
    struct buffer csv = {0};
    *made = (struct made){0};
    buffer_add_string(&csv, "node,rank,thread,state,start_ns,end_ns\n");
    for (int rank = 0; rank < RANKS; rank++) {
        for (int thread = 0; thread < THREADS; thread++) {
            int begin = rank == RANKS - 1 ? 5000 : 0;
            for (int left = 1 + (int)random_below(&seed, 9); left--; begin += 100) {
                int length = 1 + (int)random_below(&seed, 99);
                buffer_printf(&csv, "n%d,%d,%d,a:b,%d,%d\n", rank % NODES, rank, thread, begin,
                              begin + length);
                made->time[rank][thread] += begin < 1000 ? length : 0;
                made->count[rank] += begin < 1000;
            }
        }
    }
    struct store *store = open_content(buffer_text(&csv));
    made->request = (struct analysis_request){store, .jobs = 1, .digits = -1,
                                              .context = analysis_context_new(store)};
    buffer_free(&csv);
}

static void unmake(struct made *made)
{
    analysis_context_free(made->request.context);
    store_close(made->request.store);
}

enum measure { SUM_OF_TIMES, LONGEST_THREAD, MOST_IN_A_RANK };

static int64_t figure(const struct made *made, const struct row *row, enum measure measure)
{
    int64_t result = 0;
    for (size_t i = 0; i < row->thread_count; i++) {
        uint32_t rank = row->threads[i] / THREADS;
        int64_t time = made->time[rank][row->threads[i] % THREADS];
        result = measure == SUM_OF_TIMES     ? result + time
                 : measure == LONGEST_THREAD ? MAX(result, time)
                                             : MAX(result, made->count[rank]);
    }
    return result;
}

static void check(struct made *made, enum view view, const char *key, enum measure measure)
{
    struct error err;
    const struct rows *rows = &store_trace(made->request.store)->rows[view];
    struct row_order order = {key, .window = {0, 1000}};
    made->request.selection.view = view;
    require_ok(row_order_find(&made->request, &order, &err), &err);
    for (int is_reversed = 0; is_reversed <= 1; is_reversed++) {
        order.is_reversed = is_reversed;
        uint64_t seen = 0;
        int64_t before = is_reversed ? 0 : INT64_MAX;
        for (size_t i = 0; i < rows->count; i++) {
            int64_t value = figure(made, &rows->items[row_order_at(&order, i)], measure);
            seen |= UINT64_C(1) << row_order_at(&order, i);
            assert_int_equal(i<order.measured, value> 0 || measure == SUM_OF_TIMES);
            assert_true(i >= order.measured || (is_reversed ? value >= before : value <= before));
            before = value;
        }
        assert_int_equal(seen, (UINT64_C(1) << rows->count) - 1);
    }
    free((void *)order.rows);
}

static void every_view_is_sorted_by_every_kind_of_key(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        struct made made;
        make(&made, seed);
        for (enum view view = 0; view < VIEW_COUNT; view++) {
            check(&made, view, "a:b", SUM_OF_TIMES);
            check(&made, view, "rank/type/count:a:b", MOST_IN_A_RANK);
            check(&made, view, "node:thread/type:a:b", LONGEST_THREAD);
        }
        check(&made, VIEW_RANK, "rows:tasks", MOST_IN_A_RANK);
        check(&made, VIEW_NODE_THREAD, "rows", LONGEST_THREAD);
        unmake(&made);
    }
}

static void a_bad_key_is_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a:c", "did you mean 'a:b'?"},
        {"nothing at all", "such as waits:caused"},
        {"rows:idle", "no column 'idle', but busy, tasks"},
        {"rows:name", "has no numbers"},
        {"rows/more:busy", "no table 'rows/more'"},
        {"thread/type:a:b", "are not ranks, threads or nodes"},
        {"waits:caused", "n/a"},
    };
    struct made made;
    make(&made, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        struct row_order order = {cases[i][0], .window = {0, 1000}};
        assert_false(row_order_find(&made.request, &order, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
        assert_contains(err.message, cases[i][1]);
    }
    unmake(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_is_sorted_by_every_kind_of_key),
        cmocka_unit_test(a_bad_key_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
