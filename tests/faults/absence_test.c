/* A file that cannot be opened, listed or examined never passes for one that is absent. */
#include "sweep.h"

#define ANSWERS(path) \
    "$LAYUP info " path " && $LAYUP sql " path " 'SELECT * FROM intervals' | cksum"

/* Where SQLite cannot open a file to write, it opens it to read. */
static const struct fault stale = {"look", "once", "Stale file handle|readonly", 100};
static const struct fault unreadable = {"read", "once", "Input/output error|I/O error|malformed",
                                        100};

static int setup(void **state)
{
    sweep_setup(state);
    return run_shell("mkdir ranks; for r in 0 1 2; do"
                     "  printf 'rank,state,start,end\\n%%s,work,0,1\\n' $r >ranks/r$r.csv; done;"
                     "gzip -k ranks/r1.csv; ln -s r2.csv ranks/latest; ln -s gone ranks/r3.csv;"
                     "echo started >ranks/job.log; echo '{\"batch\": 1}' >ranks/config.json;"
                     "$LAYUP export ranks -o ranks/all.json &&"
                     "for k in 0 1; do $LAYUP import ranks --shard $k/2 -o parts || exit; done")
        .status;
}

/* With an empty cache, and then with a full one. */
static size_t sweep_folder(struct fault fault, const char *folder)
{
    setenv("TRACE", folder, 1);
    const char *command = "$LAYUP stats -j1 $TRACE";
    return sweep(fault, (struct scenario){"rm -rf cache", command, ANSWERS("$TRACE")}) +
           sweep(fault, (struct scenario){command, command, ANSWERS("$TRACE")});
}

static void a_folder_loses_no_file(void **state)
{
    size_t wrong = 0;
    static const char *const folders[] = {"ranks", "solver", "parts"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        wrong += sweep_folder(stale, folders[i]) + sweep_folder(unreadable, folders[i]);
    assert_int_equal(wrong, 0);
}

static void an_archive_loses_no_file(void **state)
{
#ifdef LAYUP_HAVE_OTF2
    require(run_shell("cp -r '%s' .", source_path("tests/faults/archive")).status == 0);
    assert_int_equal(sweep_folder(stale, "archive"), 0);
#else
    skip();
#endif
}

static void an_imported_file_loses_none(void **state)
{
    size_t wrong =
        sweep(stale, (struct scenario){"rm -f x.layup", "$LAYUP import -j1 ranks -o x.layup",
                                       ANSWERS("x.layup")});
    wrong += sweep(stale, (struct scenario){"rm -f parts/part-1-*",
                                            "$LAYUP import -j1 ranks --shard 1/2 -o parts",
                                            ANSWERS("parts")});
    assert_int_equal(wrong, 0);
}

/* Each command must be refused, with or without a fault. */
static void no_trace_or_log_is_replaced(void **state)
{
    size_t wrong =
        sweep(stale, (struct scenario){"cp ranks/r0.csv kept.csv",
                                       "! $LAYUP stats -j1 ranks -o kept.csv 2>/dev/null",
                                       "cat kept.csv"});
    wrong +=
        sweep(stale, (struct scenario){"echo before >log",
                                       "$LAYUP stats -j1 ranks -o /dev/stdout >>log", "cat log"});
    assert_int_equal(wrong, 0);
}

/* Each file holds nonsense, which layup points out if it has read the file. */
static void no_rule_setting_or_theme_is_forgotten(void **state)
{
    static const char *const cases[][2] = {
        {"rules", "stats --report rules"}, {"config", "show"}, {"themes/default.theme", "show"}};
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("FILE", cases[i][0], 1);
        setenv("COMMAND", cases[i][1], 1);
        struct scenario scenario = {
            "folder=$XDG_CONFIG_HOME/layup; mkdir -p $folder/themes; echo nonsense >$folder/$FILE",
            "$LAYUP $COMMAND -j1 ranks &>said; grep -qE \"$FILE:1|Stale|Input/output|I/O\" said"};
        wrong += sweep(stale, scenario) + sweep(unreadable, scenario);
        run_shell("rm -r $XDG_CONFIG_HOME/layup");
    }
    assert_int_equal(wrong, 0);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_loses_no_file),
        cmocka_unit_test(an_archive_loses_no_file),
        cmocka_unit_test(an_imported_file_loses_none),
        cmocka_unit_test(no_trace_or_log_is_replaced),
        cmocka_unit_test(no_rule_setting_or_theme_is_forgotten),
    };
    cmocka_set_test_filter(count > 1 ? words[1] : "*");
    return cmocka_run_group_tests(tests, setup, NULL);
}
