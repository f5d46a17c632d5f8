/* Running, against a table with an entry for every nanosecond. */
#include "support/testing.h"

#include "layup/store/running.h"

#include <math.h>

enum { SPAN = 400000, WINDOWS = 40 };

static bool is_covered[SPAN], is_cut[SPAN]; /* on rank 0; an interval of no length cuts a gap */
static struct range life;

/* Rank 0 makes MPI calls that nest and overlap. Rank 1 has the same times, but no MPI. */
static struct store *make_store(uint64_t *seed)
{
    struct buffer csv = {0};
    buffer_add_string(&csv, "rank,state,start_ns,end_ns\n1,work,0,1\n");
    life = (struct range){100, 0};
    for (int64_t begin = life.from; begin < SPAN - 5000;) {
        int64_t end = begin + (int64_t)random_below(seed, random_below(seed, 500) ? 12 : 3000);
        buffer_printf(&csv, "0,%s,%ld,%ld\n1,work,%ld,%ld\n",
                      random_below(seed, 2) ? "MPI_Send" : "work", begin, end, begin, end);
        memset(is_covered + begin, true, (size_t)(end - begin));
        is_cut[begin] = true;
        life.to = MAX(life.to, end);
        begin += (int64_t)random_below(seed, random_below(seed, 500) ? 20 : 3000);
    }
    struct store *store = open_trace(scratch_file("gaps.csv", buffer_text(&csv)));
    buffer_free(&csv);
    return store;
}

static bool is_running(int64_t time)
{
    return time >= life.from && time < life.to && !is_covered[time];
}

static int64_t running_in(struct range time)
{
    int64_t sum = 0;
    for (int64_t at = time.from; at < time.to; at++)
        sum += is_running(at);
    return sum;
}

struct total {
    const struct trace *trace;
    struct range window;
    double time[3];
};

static bool add_sums(void *context, size_t bin, const struct bin_sums *sums, size_t count)
{
    struct total *total = context;
    for (size_t i = 0; i < count; i++)
        total->time[bin] +=
            trace_is_derived(total->trace, sums[i].kind) ? (double)sums[i].exclusive : 0;
    return true;
}

static double part_in(const struct total *total, int64_t begin, int64_t end)
{
    return (double)(MIN(end, total->window.to) - MAX(begin, total->window.from));
}

static bool add_pieces(void *context, const struct piece *pieces, size_t count)
{
    struct total *total = context;
    for (size_t i = 0; i < count; i++)
        if (trace_is_derived(total->trace, pieces[i].kind))
            total->time[0] += (double)(pieces[i].end - pieces[i].begin);
    return true;
}

static bool add_slice(void *context, const struct slice_shares *slice)
{
    struct total *total = context;
    for (size_t i = 0; i < slice->count; i++)
        if (trace_is_derived(total->trace, slice->kinds[i]))
            total->time[0] += slice->shares[i] * part_in(total, slice->begin, slice->end);
    return true;
}

static void check_stretch(const struct interval *stretch)
{
    assert_int_equal(running_in((struct range){stretch->begin, stretch->end}),
                     stretch->end - stretch->begin);
    assert_true(is_cut[stretch->begin] || !is_running(stretch->begin - 1));
    assert_true(is_cut[stretch->end]);
}

static bool add_stretches(void *context, const struct interval *stretches, size_t count)
{
    struct total *total = context;
    for (size_t i = 0; i < count; i++) {
        check_stretch(&stretches[i]);
        total->time[0] += part_in(total, stretches[i].begin, stretches[i].end);
    }
    return true;
}

static void check_window(struct store_reader *reader, const struct trace *trace,
                         struct range window)
{
    struct error err;
    struct total sums = {trace, window, {0}}, exact = sums, rough = sums, stretches = sums,
                 idle = sums;
    int64_t length = range_length(window), grain = length / 100;
    require_ok(store_sums_with_running(reader, 0, window, 3, add_sums, &sums, &err) &&
                   store_sums_with_running(reader, 1, window, 1, add_sums, &idle, &err) &&
                   store_shape_with_running(reader, 0, window, 0,
                                            &(struct shape_visitor){add_pieces, add_slice, &exact},
                                            &err) &&
                   store_shape_with_running(reader, 0, window, grain,
                                            &(struct shape_visitor){add_pieces, add_slice, &rough},
                                            &err) &&
                   store_scan_running(reader, 0, window, add_stretches, &stretches, &err),
               &err);
    for (size_t bin = 0; bin < 3; bin++)
        assert_int_equal(
            sums.time[bin],
            running_in((struct range){range_edge(window, bin, 3), range_edge(window, bin + 1, 3)}));
    assert_int_equal(idle.time[0], 0);
    assert_int_equal(exact.time[0], running_in(window));
    assert_int_equal(stretches.time[0], running_in(window));
    assert_true(fabs(rough.time[0] - exact.time[0]) <= 0.025 * (double)length);

    struct interval stretch;
    bool found;
    require_ok(store_running_at(reader, 0, window.from, &stretch, &found, &err), &err);
    assert_int_equal(found, is_running(window.from));
    if (found)
        check_stretch(&stretch);
}

static void every_question_finds_the_gaps_of_mpi_threads(void **state)
{
    uint64_t seed = 7;
    struct store *store = make_store(&seed);
    struct store_reader *reader = store_take_reader(store, NULL);
    check_window(reader, store_trace(store), (struct range){0, life.to});
    for (int i = 0; i < WINDOWS; i++) {
        int64_t from = (int64_t)random_below(&seed, SPAN - 1);
        int64_t length = 1 + (int64_t)random_below(&seed, i % 2 ? 50 : SPAN);
        check_window(reader, store_trace(store), (struct range){from, MIN(from + length, SPAN)});
    }
    store_give_back(reader);
    store_close(store);
}

static const char *table_of(const char *path, const char *spec, const char *hidden)
{
    return RUN_LAYUP("stats", path, "--table", spec, "--format", "csv", "--hide", hidden).out;
}

static void only_sums_of_durations_have_it(void **state)
{
    const char *path =
        scratch_file("small.csv", TEXT("rank,state,start_s,end_s\n0,MPI_Init,0,1\n0,MPI_Barrier,5,"
                                       "9\n1,MPI_Init,0,1\n1,MPI_Barrier,7,9\n2,other,0,1\n"));
    assert_contains(table_of(path, "type/rank", "other"), "Running,4.000000,6.000000");
    assert_null(strstr(table_of(path, "type/rank", "Running"), "Running"));
    assert_null(strstr(table_of(path, "type/rank/count", "other"), "Running"));
    assert_null(strstr(table_of(path, "type/rank/max(duration)", "other"), "Running"));
    assert_null(strstr(table_of(path, "Time Bin/type", "other"), "Running"));
    assert_null(strstr(RUN_LAYUP("sql", path, "SELECT state FROM intervals").out, "Running"));

    path = scratch_file("own.csv",
                        TEXT("state,start_s,end_s\nMPI_Init,0,1\nRunning,1,2\nMPI_Send,8,9\n"));
    assert_contains(table_of(path, "type/rank", "MPI_Send"), "Running,1.000000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_question_finds_the_gaps_of_mpi_threads),
        cmocka_unit_test(only_sums_of_durations_have_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
