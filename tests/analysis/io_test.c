/* The finding on file I/O, and tables of bytes and attributes. */
#include "support/made_run.h"

#include "layup/analysis/pivot.h"

/* Each of `writers` ranks makes 1,000 writes, one every microsecond. */
static const char *io_finding(int writers, int64_t length, int64_t bytes)
{
    run_start(INT64_MAX);
    for (int rank = 0; rank < 4; rank++) {
        run_call(rank, "main", 0, 1000000, NO_ENVELOPE);
        for (int64_t time = 0; rank < writers && time < 1000000; time += 1000)
            run_call(rank, "MPI_File_write_at", time, time + length,
                     (struct envelope){0, ABSENT, ABSENT, bytes});
    }
    run_open();
    return run_findings(FINDING_IO);
}

static void the_finding_gives_calls_bytes_and_rate(void **state)
{
    assert_string_equal(
        io_finding(4, 800, 64),
        "-: File I/O took up to 80% of the time, on rank 0. The largest part is "
        "3.200 ms in MPI_File_write_at. Its 4,000 calls "
        "moved 250 kB: 64 B a call, at 76.3 MB/s within the calls. Such small calls "
        "are mostly overhead: gather the data into fewer, larger ones.");
    assert_contains(io_finding(1, 500, 1 << 20),
                    "0: File I/O took 50% of the time on rank 0, which");
    assert_null(strstr(run_findings(FINDING_IO), "small"));
    assert_contains(io_finding(2, 500, ABSENT), "It had 2,000 calls.");
    assert_string_equal(io_finding(4, 50, 64), "");
}

static void the_gain_is_that_of_the_slowest_rank(void **state)
{
    scratch_file("two.csv", TEXT("rank,state,start,end\n0,MPI_File_write,0,6\n0,MPI_Barrier,7,8\n1,"
                                 "MPI_File_write,0,1\n1,MPI_Barrier,3,8\n"));
    /* Without I/O the ranks enter the barrier at 1 and 2, in place of 7 and 3. */
    assert_contains(RUN_LAYUP("findings", "two.csv").out,
                    "io, costing 7.000 s; a cure would save about 5.000 s");
}

static void attributes_of_a_table_group_in_natural_order(void **state)
{
    scratch_file(
        "io.csv",
        TEXT("rank,state,start,end,file,Bytes,mode\n0,write,0,1,f10,5,a\n0,write,1,3,f9,7,b\n"
             "1,read,0,4,f9,100,a\n1,solve,4,5,,,\n"));
    assert_string_equal(RUN_LAYUP("stats", "io.csv", "--table", "file/type/sum(bytes)").out,
                        "@file/type/sum(bytes)\tread\twrite\nf9\t100\t7\nf10\t0\t5\n");
    assert_string_equal(
        RUN_LAYUP("stats", "io.csv", "--table", "@mode:file/all", "--digits", "0").out,
        "@mode:@file/all/sum(duration)\tall\n-:-\t1\na:f9\t4\na:f10\t1\nb:f9\t2\n");
    assert_int_equal(RUN_LAYUP("stats", "io.csv", "--table", "mode/all").status, 2);
}

enum { RANKS = 3, TAGS = 4, CALLS = 1500, MEASURES = 4 };

static void check_against_brute_force(uint64_t *seed)
{
    static const char *const specs[MEASURES] = {"@tag/rank/sum(bytes)", "tag/rank/max(bytes)",
                                                "tag/rank/count", "tag/rank/sum(duration)"};
    int64_t expected[MEASURES][TAGS][RANKS] = {0};
    struct range window = {(int64_t)random_below(seed, 5000),
                           10000 + (int64_t)random_below(seed, 5000)};
    run_start(INT64_MAX);
    for (int rank = 0; rank < RANKS; rank++) {
        for (int64_t i = 0, time = 0; i < CALLS; i++) {
            int64_t end = time + 1 + (int64_t)random_below(seed, 30),
                    tag = (int64_t)random_below(seed, TAGS);
            int64_t bytes = (int64_t)random_below(seed, 1000) - 1;
            run_call(rank, "MPI_Send", time, end, (struct envelope){0, 0, tag, bytes});
            if (time >= window.from && time < window.to) {
                expected[0][tag][rank] += MAX(bytes, 0);
                expected[1][tag][rank] = MAX(expected[1][tag][rank], bytes);
                expected[2][tag][rank]++;
            }
            expected[3][tag][rank] += MAX(0, MIN(end, window.to) - MAX(time, window.from));
            time = end;
        }
    }
    struct analysis_request *request = run_open();
    request->selection.window = window;
    struct table *tables[MEASURES];
    struct error err;
    require_ok(pivot_compute(request, specs, MEASURES, tables, &err), &err);
    for (size_t i = 0; i < MEASURES; i++) {
        require(tables[i]->row_count == TAGS && tables[i]->column_count == RANKS);
        for (size_t tag = 0; tag < TAGS; tag++)
            for (size_t rank = 0; rank < RANKS; rank++)
                assert_int_equal(table_at(tables[i], tag, rank)->integer, expected[i][tag][rank]);
        table_free(tables[i]);
    }
}

static void tables_of_bytes_equal_brute_force(void **state)
{
    for (uint64_t i = 0, seed = 1; i < 20; i++)
        check_against_brute_force(&seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_finding_gives_calls_bytes_and_rate),
        cmocka_unit_test(the_gain_is_that_of_the_slowest_rank),
        cmocka_unit_test(attributes_of_a_table_group_in_natural_order),
        cmocka_unit_test(tables_of_bytes_equal_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, run_close);
}
