/* Other people's databases run no SQL, a query writes no file, and the cache is its user's alone.
 */
#include "support/pty_screen.h"
#include "sweep.h"

#include <stdio.h>
#include <unistd.h>

#define ENDLESS "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n)"

static struct outcome open_altered(const char *original, const char *sql)
{
    require(run_shell("rm -f altered; cp %s altered", original).status == 0);
    run_sql("altered", sql);
    return run_shell("$LAYUP sql altered 'SELECT state FROM intervals'");
}

static void an_imported_file_runs_no_sql_of_its_own(void **state)
{
    static const char *const alterations[] = {
        "ALTER TABLE states RENAME TO old; CREATE VIEW states AS SELECT * FROM old",
        "DROP TABLE shard; CREATE VIEW shard (number, count, import, state) AS SELECT " ENDLESS
        ", 1, 1, 1",
        "ALTER TABLE pages RENAME TO old; CREATE VIEW pages AS SELECT * FROM old",
        "ALTER TABLE checksum RENAME TO old; CREATE TABLE checksum (a, value AS (a + 0));"
        "INSERT INTO checksum SELECT value FROM old",
        "ALTER TABLE checksum RENAME TO old; CREATE VIRTUAL TABLE checksum USING fts4 (value, "
        "content=old)",
        "INSERT INTO parts VALUES (1, '/dev/zero', 0)",
    };
    require(run_shell("$LAYUP import solver -o x.layup").status == 0);
    for (size_t i = 0; i < COUNT_OF(alterations); i++) {
        struct outcome outcome = open_altered("x.layup", alterations[i]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.errors, "altered");
    }
    const char *trigger = "CREATE TRIGGER t AFTER UPDATE ON pages BEGIN SELECT " ENDLESS "; END;"
                          "CREATE VIEW unused AS SELECT " ENDLESS;
    assert_int_equal(open_altered("x.layup", trigger).status, 0);
}

static void an_nsight_export_runs_no_sql_of_its_own(void **state)
{
    static const char *const alterations[] = {
        "DROP TABLE StringIds; CREATE VIEW StringIds AS SELECT 1 AS id, upper('ran') AS value",
        "DROP TABLE StringIds; CREATE TABLE StringIds (id, value AS (upper('ran')));"
        "INSERT INTO StringIds VALUES (1)",
        "ALTER TABLE StringIds RENAME TO old; UPDATE old SET value = 'RAN';"
        "CREATE VIRTUAL TABLE StringIds USING fts4 (id, value, content=old)",
        "ALTER TABLE NVTX_EVENTS RENAME TO old; CREATE VIEW NVTX_EVENTS AS "
        "SELECT start, end, eventType, upper('ran') AS text, globalTid FROM old",
        "ALTER TABLE NVTX_EVENTS RENAME text TO old; ALTER TABLE NVTX_EVENTS ADD text AS "
        "(upper('ran'))",
    };
    for (size_t i = 0; i < COUNT_OF(alterations); i++) {
        struct outcome whole = open_altered("calls.sqlite", alterations[i]);
        run_sql("altered", "CREATE TABLE last (a); INSERT INTO last VALUES (zeroblob(99999))");
        struct outcome cut =
            run_shell("truncate -s -1 altered; $LAYUP sql altered 'SELECT state FROM intervals'");
        assert_true(whole.status <= 1 && !strstr(whole.out, "RAN"));
        assert_true(cut.status <= 1 && !strstr(cut.out, "RAN"));
    }
}

static const char *const writing_queries[] = {
    "ATTACH 'made' AS other",
    "VACUUM INTO 'made'",
    "SELECT 1; VACUUM INTO 'made'",
    "PRAGMA temp_store_directory = '.'",
    "PRAGMA query_only = OFF",
    "SELECT * FROM pragma_journal_mode",
    "SELECT load_extension('./made')",
    "SELECT writefile('made', 'x')",
    "SELECT fts3_tokenizer('simple')",
    "CREATE TEMP TABLE made AS SELECT 1",
    "CREATE VIRTUAL TABLE made USING fts4",
    "WITH a AS (SELECT 1) DELETE FROM intervals RETURNING 1",
    "UPDATE sqlite_master SET sql = '' RETURNING 1",
};

static void a_query_writes_no_file(void **state)
{
    struct pty *pty = pty_start(150, 30, "exec %s solver", FAULTY_PROGRAM);
    for (size_t i = 0; i < COUNT_OF(writing_queries); i++) {
        struct outcome outcome = RUN_LAYUP("sql", "solver", writing_queries[i]);
        assert_int_equal(outcome.status, 2);
        assert_string_equal(outcome.out, "");
        char keys[128];
        snprintf(keys, sizeof keys, ":sql %s\r", writing_queries[i]);
        require(pty_await_byte(pty, '\005'));
        pty_type(pty, keys);
    }
    assert_contains(pty_await_byte(pty, '\005'), "sqlite_master");
    pty_quit(pty);
    assert_string_equal(run_shell("find . -name 'made*'").out, "");
}

static void all_that_layup_keeps_is_private(void **state)
{
    require(run_shell("rm -rf cache data state; mkdir -p data/layup").status == 0);
    struct pty *pty =
        pty_start(150, 30, "umask 0; LAYUP_CACHE_DIR=cache/deep exec $LAYUP calls.sqlite.gz");
    pty_expect_paste_mode(pty);
    pty_type(pty, "mhere\r");
    pty_quit(pty);
    assert_string_equal(run_shell("find cache state data/layup/* -printf '%%y%%m '").out,
                        "d700 d700 f600 d700 d700 f600 f600 ");

    /* Drafts, spools and spills, as they are in the middle of an import. */
    struct outcome outcome = run_shell(
        "umask 0; rm -rf cache; FAULT_CALL=write FAULT_AT=1 FAULT_ACTION='!stat -Lc %%a $(find "
        "/proc/$PPID/fd -lname \"*/cache/*\") | sort -u' $LAYUP import -j1 calls.sqlite.gz");
    assert_true(text_starts(text_of(outcome.out), "600\n3 intervals"));
}

/* Gives the cache file of solver the content of another trace's, and then applies the change. */
static bool is_fooled_after(const char *change)
{
    struct outcome outcome =
        run_shell("rm -rf cache real layup-[0-9]*; $LAYUP import pieces.slog; mv cache/* planted; "
                  "$LAYUP import solver;"
                  "file=$(echo cache/*); cp planted $file; %s; $LAYUP info solver",
                  change);
    assert_int_equal(outcome.status, 0);
    return strstr(outcome.out, "slog1") != NULL;
}

static void a_cache_that_others_can_write_is_not_trusted(void **state)
{
    assert_true(is_fooled_after("chmod 1777 cache"));
    assert_true(is_fooled_after("mv cache real; ln -s real cache"));
    assert_false(is_fooled_after("chmod 777 cache"));
    assert_false(is_fooled_after("chmod 660 $file"));
    assert_false(is_fooled_after("ln -sf ../planted $file"));
    assert_contains(run_shell("$LAYUP info planted").out,
                    "slog1"); /* not written through the link */
}

static void a_cache_of_another_user_is_not_trusted(void **state)
{
    if (geteuid() != 0 || run_shell("touch theirs; chown 1 theirs").status != 0)
        skip();
    assert_false(is_fooled_after("chown 1 $file"));
    assert_false(is_fooled_after("mv cache real; ln -s real cache; chown -h 1 cache"));
    assert_false(is_fooled_after("chown 1 cache"));
    assert_contains(run_shell("$LAYUP info heat.csv.gz").errors, "belongs to another user");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_imported_file_runs_no_sql_of_its_own),
        cmocka_unit_test(an_nsight_export_runs_no_sql_of_its_own),
        cmocka_unit_test(a_query_writes_no_file),
        cmocka_unit_test(all_that_layup_keeps_is_private),
        cmocka_unit_test(a_cache_that_others_can_write_is_not_trusted),
        cmocka_unit_test(a_cache_of_another_user_is_not_trusted),
    };
    return cmocka_run_group_tests(tests, sweep_setup, NULL);
}
