#include "support/testing.h"

#include <sys/stat.h>

#define RANK_0 "rank,state,start,end\n0,solve,10,12\n"
#define RANK_1_JSON                                                                         \
    "[{\"ph\":\"M\",\"pid\":5,\"name\":\"process_name\",\"args\":{\"name\":\"rank 1\"}},\n" \
    "{\"ph\":\"X\",\"pid\":5,\"tid\":0,\"name\":\"wait\",\"ts\":11000000,\"dur\":3000000}]"

static const char *make_folder(const char *name)
{
    const char *path = scratch_path(name);
    require(mkdir(path, 0700) == 0);
    return path;
}

static void a_folder_gives_its_traces_and_counts_the_rest(void **state)
{
    const char *folder = make_folder("mixed");
    scratch_file("mixed/a.csv", TEXT(RANK_0));
    scratch_file("mixed/b", TEXT(RANK_1_JSON));
    scratch_file("mixed/NOTES", TEXT("The run of Tuesday.\n"));
    scratch_file("mixed/a.out", TEXT("\177ELF\2\1\1\0\0\0"));
    scratch_file("mixed/config.json", TEXT("{\"batch\": 32}"));
    scratch_file("mixed/app.c",
                 TEXT("int main(void)\n{\n    puts(\"node,rank,state,start,end,step\");\n}\n"));
    scratch_file("mixed/killed.csv", TEXT(""));

    struct store *store = open_trace(folder);
    assert_string_equal(intervals_of(store),
                        "0:0 solve 0 2000000000\n1:0 wait 1000000000 4000000000\n");
    assert_contains(warnings_of(store), "killed.csv: the file is empty");
    assert_contains(warnings_of(store), "3 files that are not traces, such as NOTES");
    assert_contains(RUN_LAYUP("info", "mixed", "--format", "json").out,
                    "\"csv+chrome\",\"files\":2,");
    store_close(store);
}

static void files_without_ranks_are_numbered_in_natural_order(void **state)
{
    const char *folder = make_folder("numbered");
    scratch_file("numbered/log10.csv", TEXT("state,start,end\nten,0,1\n"));
    scratch_file("numbered/log9.csv", TEXT("state,start,end\nnine,0,1\n"));
    struct store *store = open_trace(folder);
    assert_string_equal(intervals_of(store), "0:0 nine 0 1000000000\n1:0 ten 0 1000000000\n");
    assert_string_equal(warnings_of(store), "");
    store_close(store);
}

static void a_folder_without_traces_is_refused(void **state)
{
    make_folder("empty");
    struct outcome outcome = RUN_LAYUP("info", "empty");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "empty: this folder holds no files");

    scratch_file("empty/one", TEXT("Hello.\n"));
    scratch_file("empty/two", TEXT("Again.\n"));
    outcome = RUN_LAYUP("info", "empty");
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "passed over 2 files");

    scratch_file("empty/perf.data", TEXT("PERFILE2\150\0\0\0\0\0\0\0"));
    assert_contains(RUN_LAYUP("info", "empty").errors, "perf script");
}

static void align_start_begins_each_file_at_zero(void **state)
{
    const char *paths[] = {scratch_file("a.csv", TEXT(RANK_0)),
                           scratch_file("b.json", TEXT(RANK_1_JSON))};
    struct error err;
    struct store *store =
        open_trace_with((struct import_request){paths, 2, .alignment = ALIGN_START}, &err);
    require_ok(store, &err);
    assert_string_equal(intervals_of(store), "0:0 solve 0 2000000000\n1:0 wait 0 3000000000\n");
    store_close(store);
}

static void unrelated_clocks_are_pointed_out(void **state)
{
    scratch_file("a.csv", TEXT(RANK_0));
    scratch_file("epoch.csv", TEXT("rank,state,start,end\n1,wait,1700000000,1700000001\n"));
    assert_contains(RUN_LAYUP("info", "a.csv", "epoch.csv").out, "--align start");
}

static void packed_and_piped_input_gives_the_plain_result(void **state)
{
    static const char *const ways[] = {
        "gzip -c plain.csv >packed && $LAYUP stats packed",
        "zstd -qc plain.csv >packed && $LAYUP stats packed",
        "(head -c 999 plain.csv | gzip; tail -c +1000 plain.csv | gzip) >packed && $LAYUP stats "
        "packed",
        "(head -c 999 plain.csv | zstd; tail -c +1000 plain.csv | zstd) | $LAYUP stats -",
        "(printf '\\x5e\\x2a\\x4d\\x18\\4\\0\\0\\0abcd'; zstd <plain.csv) | $LAYUP stats -",
        "cat plain.csv | $LAYUP stats -",
        "$LAYUP stats - <plain.csv",
        "$LAYUP stats <(gzip -c plain.csv)",
        "iconv -f UTF-8 -t UTF-16 plain.csv | gzip | $LAYUP stats -",
        "(printf '\\376\\377'; iconv -f UTF-8 -t UTF-16BE plain.csv) | $LAYUP stats -",
    };
    assert_int_equal(
        run_shell("gzip -dc %s >plain.csv", source_path("sample-logs/heat.csv.gz")).status, 0);
    const char *expected = RUN_LAYUP("stats", "plain.csv").out;
    assert_contains(expected, "stencil");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct outcome outcome = run_shell("%s", ways[i]);
        assert_string_equal(outcome.errors, "");
        assert_string_equal(outcome.out, expected);
    }
}

static void a_cut_packed_file_opens_as_far_as_it_goes(void **state)
{
    static const char *const packers[] = {"gzip", "zstd"};
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        struct outcome outcome =
            run_shell("gzip -dc %s | %s | head -c 60000 >cut; $LAYUP stats cut",
                      source_path("sample-logs/heat.csv.gz"), packers[i]);
        assert_int_equal(outcome.status, 0);
        assert_contains(outcome.errors, "cut: the compressed data is cut short at byte 60000");
        assert_contains(outcome.out, "stencil");
    }
}

/* The second member has a header with a checksum, and begins just before the second read. */
static void a_gzip_header_may_straddle_two_reads(void **state)
{
    for (int gap = 1; gap < 12; gap++) {
        struct outcome outcome =
            run_shell("printf 'state,start,end\\na,0,1\\n' | gzip >two.gz; truncate -s %d two.gz;"
                      "printf '\\x1f\\x8b\\x08\\2\\0\\0\\0\\0\\0\\3' >header;"
                      "{ cat header; gzip <header | tail -c 8 | head -c 2; echo b,1,2 | gzip | "
                      "tail -c +11; } >>two.gz;"
                      "$LAYUP sql two.gz 'SELECT count(*) AS n FROM intervals'",
                      65536 - gap);
        assert_string_equal(outcome.errors, "");
        assert_string_equal(outcome.out, "n\n2\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_gives_its_traces_and_counts_the_rest),
        cmocka_unit_test(files_without_ranks_are_numbered_in_natural_order),
        cmocka_unit_test(a_folder_without_traces_is_refused),
        cmocka_unit_test(align_start_begins_each_file_at_zero),
        cmocka_unit_test(unrelated_clocks_are_pointed_out),
        cmocka_unit_test(packed_and_piped_input_gives_the_plain_result),
        cmocka_unit_test(a_gzip_header_may_straddle_two_reads),
        cmocka_unit_test(a_cut_packed_file_opens_as_far_as_it_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
