#include "support/testing.h"

static int fresh_cache(void **state)
{
    return run_shell("rm -rf cache; for n in a b c; do gzip -dc %s >$n.csv; done",
                     source_path("sample-logs/heat.csv.gz"))
        .status;
}

static const char *cached_traces(void)
{
    return run_shell("$LAYUP cache list --format csv | grep -o '[a-c].csv' | tr '\\n' ' '").out;
}

static void the_least_recently_used_goes_first(void **state)
{
    struct outcome outcome = run_shell("$LAYUP import a.csv && size=$(cat cache/* | wc -c) &&"
                                       "export LAYUP_CACHE_LIMIT=$((size * 5 / 2)) &&"
                                       "$LAYUP import b.csv && touch -d '1 hour ago' cache/* &&"
                                       "$LAYUP info a.csv && $LAYUP import c.csv");
    assert_int_equal(outcome.status, 0);
    const char *kept = cached_traces();
    assert_int_equal(strlen(kept), strlen("a.csv c.csv "));
    assert_null(strstr(kept, "b.csv"));
}

static void a_trace_larger_than_the_limit_still_opens(void **state)
{
    assert_int_equal(
        run_shell("export LAYUP_CACHE_LIMIT=1k; $LAYUP info a.csv && $LAYUP info b.csv").status, 0);
    assert_string_equal(cached_traces(), "b.csv ");
    assert_contains(run_shell("LAYUP_CACHE_LIMIT=lots $LAYUP info c.csv").errors,
                    "'lots' is not a size");
}

static void a_changed_trace_replaces_its_old_entry(void **state)
{
    run_shell("$LAYUP info a.csv; tail -1 b.csv >>a.csv; $LAYUP info a.csv");
    assert_string_equal(cached_traces(), "a.csv ");
}

static void clearing_removes_only_what_layup_made(void **state)
{
    struct outcome outcome = run_shell(
        "$LAYUP import a.csv >/dev/null; touch cache/mine.cache; $LAYUP cache clear; ls -A cache");
    assert_contains(outcome.out, "removed 1 trace from the cache");
    assert_true(text_ends(text_of(outcome.out), "B\nmine.cache\n"));
}

static void a_killed_import_is_cleaned_up_and_a_running_one_left_alone(void **state)
{
    struct outcome outcome =
        run_shell("drafts() { ls -A cache 2>/dev/null | grep -c draft; };"
                  "rm -f pipe; mkfifo pipe; exec 3<>pipe; $LAYUP info - <&3 & import=$!;"
                  "until [ $(drafts) = 1 ]; do sleep 0.01; done;"
                  "$LAYUP import a.csv >/dev/null; drafts;"
                  "kill -9 $import; wait $import; drafts;"
                  "$LAYUP import b.csv >/dev/null; drafts");
    assert_string_equal(outcome.out, "1\n1\n0\n");
}

static void imports_of_one_trace_at_once_agree(void **state)
{
    struct outcome outcome = run_shell(
        "for n in 1 2 3 4 5 6; do $LAYUP stats a.csv >out$n & done; wait;"
        "$LAYUP stats b.csv >out0; cksum out? | cut -d' ' -f1 | uniq | wc -l; ls -A cache | wc -l");
    assert_string_equal(outcome.errors, "");
    assert_string_equal(outcome.out, "1\n2\n");
}

static void an_unwritable_folder_gives_way_to_a_private_one(void **state)
{
    const char *setting = "mkdir -p tmp; export TMPDIR=$PWD/tmp LAYUP_CACHE_DIR=a.csv/cache";
    struct outcome outcome =
        run_shell("%s; $LAYUP info a.csv && stat -c %%a tmp/layup-* tmp/layup-*/*", setting);
    assert_contains(outcome.errors, "cannot make the folder a.csv/cache");
    assert_contains(outcome.errors, "/tmp/layup-");
    assert_contains(outcome.out, "700\n600\n");

    outcome = run_shell("%s; chmod 777 tmp/layup-*; $LAYUP info a.csv", setting);
    assert_int_equal(outcome.status, 1);
    assert_contains(outcome.errors, "set LAYUP_CACHE_DIR");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_least_recently_used_goes_first, fresh_cache),
        cmocka_unit_test_setup(a_trace_larger_than_the_limit_still_opens, fresh_cache),
        cmocka_unit_test_setup(a_changed_trace_replaces_its_old_entry, fresh_cache),
        cmocka_unit_test_setup(clearing_removes_only_what_layup_made, fresh_cache),
        cmocka_unit_test_setup(a_killed_import_is_cleaned_up_and_a_running_one_left_alone,
                               fresh_cache),
        cmocka_unit_test_setup(imports_of_one_trace_at_once_agree, fresh_cache),
        cmocka_unit_test_setup(an_unwritable_folder_gives_way_to_a_private_one, fresh_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
