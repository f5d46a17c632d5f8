/* A full disk, a read that fails, a kill and a closed pipe leave nothing wrong or half written. */
#include "sweep.h"

#include <stdio.h>

#define NO_ROOM "No space left|quota exceeded|no room"
#define WHOLE_TRACE(path) "$LAYUP sql " path " 'SELECT * FROM intervals' | cksum"

/* More intervals than an import keeps in memory. */
static int setup(void **state)
{
    sweep_setup(state);
    return run_shell("awk 'BEGIN { print \"thread,state,start,end\"; for (i = 0; i < 150000; i++)"
                     "print i %% 3 \",s\" i %% 7 \",\" i \",\" i + 2 }' >long.csv")
        .status;
}

static size_t sweep_writes(size_t sample, struct scenario scenario)
{
    return sweep((struct fault){"write", "once", NO_ROOM, sample}, scenario) +
           sweep((struct fault){"write", "on", NO_ROOM, sample}, scenario);
}

static void an_import_without_room_says_so(void **state)
{
    size_t wrong = 0;
    for (size_t i = 0; sweep_trace(i); i++)
        wrong += sweep_writes(
            2, (struct scenario){"rm -rf cache", "$LAYUP info -j1 $TRACE", WHOLE_TRACE("$TRACE")});
    wrong += sweep_writes(3, (struct scenario){"rm -rf cache",
                                               "$LAYUP stats -j2 long.csv --table type/thread",
                                               "$LAYUP stats long.csv --table type/thread"});
    assert_int_equal(wrong, 0);
}

static void an_imported_file_survives_a_failed_successor(void **state)
{
    require(run_shell("$LAYUP import pieces.slog -o old.layup").status == 0);
    size_t wrong = sweep_writes(6, (struct scenario){"cp old.layup x.layup",
                                                     "$LAYUP import -j1 solver -o x.layup",
                                                     WHOLE_TRACE("x.layup")});
    wrong += sweep_writes(2, (struct scenario){"rm -rf parts; mkdir parts",
                                               "$LAYUP import -j1 solver --shard 0/1 -o parts",
                                               WHOLE_TRACE("parts")});
    assert_int_equal(wrong, 0);
}

static const char *const writers[] = {
    "export training.json.gz -o out/x.json",
    "export training.json.gz -o out/x.csv",
    "export training.json.gz -o out/x.svg",
    "export training.json.gz -o out/x.folded",
    "export training.json.gz -o out/x.stats",
    "stats training.json.gz -o out/x.txt",
    "sql training.json.gz 'SELECT * FROM intervals' -o out/x.txt",
};

#define OLD_OUTPUTS \
    "rm -rf out; mkdir out; for e in json csv svg folded stats txt; do echo old >out/x.$e; done"

static void an_output_survives_a_failed_successor(void **state)
{
    size_t wrong = 0;
    require(run_shell("$LAYUP import training.json.gz").status == 0);
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        char command[128];
        snprintf(command, sizeof command, "$LAYUP %s", writers[i]);
        wrong += sweep((struct fault){"write", "once", NO_ROOM, 4},
                       (struct scenario){OLD_OUTPUTS, command, "cksum out/*"});
    }
    assert_int_equal(wrong, 0);
}

static void a_limit_on_file_size_is_an_error(void **state)
{
    require(run_shell(OLD_OUTPUTS "; $LAYUP import training.json.gz").status == 0);
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        struct outcome outcome =
            run_shell("(ulimit -f 0; $LAYUP %s; echo $?) 2>&1 | cat", writers[i]);
        assert_contains(outcome.out, "File too large\n1\n");
    }
    assert_string_equal(run_shell("ls -A out | wc -l; sort -u out/*").out, "6\nold\n");
    struct outcome outcome =
        run_shell("rm -rf cache; ulimit -f 8; $LAYUP info solver; ls -A cache");
    assert_contains(outcome.errors, "File too large");
    assert_string_equal(outcome.out, "");
}

static void a_replaced_output_keeps_its_permissions_and_links(void **state)
{
    struct outcome outcome = run_shell(
        "touch p.csv p.layup; chmod 664 p.csv; chmod 600 p.layup; ln -s p.layup link.layup;"
        "umask 022; $LAYUP export solver -o p.csv; $LAYUP import solver -o link.layup >&2;"
        "stat -c '%%a %%F' p.csv p.layup link.layup");
    assert_string_equal(outcome.out, "664 regular file\n600 regular file\n777 symbolic link\n");
}

static void what_a_kill_leaves_is_cleaned_up(void **state)
{
    struct fault kill = {"write", "kill", "", 4};
    size_t wrong = sweep(kill, (struct scenario){"rm -rf cache", "exec $LAYUP info -j1 solver",
                                                 WHOLE_TRACE("solver")});
    wrong +=
        sweep(kill, (struct scenario){OLD_OUTPUTS, "exec $LAYUP export solver -o out/x.json",
                                      "cksum out/x.json; $LAYUP export solver -o out/y.stats"});
    wrong += sweep(
        kill, (struct scenario){
                  "rm -rf parts", "exec $LAYUP import -j1 solver --shard 0/1 -o parts",
                  "$LAYUP import solver --shard 0/1 -o parts >/dev/null;" WHOLE_TRACE("parts")});
    assert_int_equal(wrong, 0);
}

static void a_read_that_failed_is_not_the_end_of_a_trace(void **state)
{
    struct fault fault = {"read", "once", "Input/output error|I/O error|malformed", 4};
    size_t wrong = 0;
    for (size_t i = 0; sweep_trace(i); i++)
        wrong += sweep(fault, (struct scenario){"rm -rf cache", "$LAYUP info -j1 $TRACE",
                                                WHOLE_TRACE("$TRACE")});
    require(run_shell("head -c -1 calls.sqlite >cut.sqlite").status == 0);
    wrong += sweep(fault, (struct scenario){"rm -rf cache", "$LAYUP info -j1 cut.sqlite",
                                            WHOLE_TRACE("cut.sqlite")});
    wrong += sweep(fault, (struct scenario){NULL, "$LAYUP stats -j1 solver"});
#ifdef LAYUP_HAVE_OTF2
    fault.sample = 100; /* all of its places */
    require(run_shell("cp -r '%s' .", source_path("tests/faults/archive")).status == 0);
    wrong += sweep(fault, (struct scenario){"rm -rf cache", "$LAYUP info -j1 archive",
                                            WHOLE_TRACE("archive")});
#endif
    assert_int_equal(wrong, 0);
}

static const char *const printers[] = {
    "info solver",     "stats solver",
    "findings solver", "diff solver solver",
    "show solver",     "import solver",
    "cache list",      "--help",
    "--version",       "sql solver 'SELECT * FROM intervals'",
};

static void a_full_standard_output_is_an_error(void **state)
{
    for (size_t i = 0; i < COUNT_OF(printers); i++) {
        struct outcome outcome = run_shell("$LAYUP %s >/dev/full", printers[i]);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.errors, "standard output: No space left");
    }
}

static void a_closed_pipe_ends_every_command_quietly(void **state)
{
    const char *closed = "rm -f pipe; mkfifo pipe; exec 3<>pipe 4>pipe 3<&-";
    for (size_t i = 0; i < COUNT_OF(printers); i++) {
        struct outcome outcome = run_shell("%s; %s $LAYUP %s >&4; echo $?", closed,
                                           i % 2 ? "trap '' PIPE;" : "", printers[i]);
        assert_string_equal(outcome.errors, "");
        assert_string_equal(outcome.out, "141\n");
    }
}

/* A file that layup opens must not take a closed stream's number, and get what is printed. */
static void closed_standard_streams_damage_no_file(void **state)
{
    scratch_file("cut.json", TEXT("[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":1},{\"ph\""));
    const char *usual = run_shell("$LAYUP export cut.json -o 1.csv; cat 1.csv").out;
    assert_string_equal(
        run_shell("rm -rf cache; $LAYUP export cut.json -o 2.csv <&- >&- 2>&-; cat 2.csv").out,
        usual);
    assert_int_equal(run_shell("$LAYUP info cut.json >&-").status, 1);
    assert_int_equal(run_shell("$LAYUP info - <&-").status, 1);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_import_without_room_says_so),
        cmocka_unit_test(an_imported_file_survives_a_failed_successor),
        cmocka_unit_test(an_output_survives_a_failed_successor),
        cmocka_unit_test(a_limit_on_file_size_is_an_error),
        cmocka_unit_test(a_replaced_output_keeps_its_permissions_and_links),
        cmocka_unit_test(what_a_kill_leaves_is_cleaned_up),
        cmocka_unit_test(a_read_that_failed_is_not_the_end_of_a_trace),
        cmocka_unit_test(a_full_standard_output_is_an_error),
        cmocka_unit_test(a_closed_pipe_ends_every_command_quietly),
        cmocka_unit_test(closed_standard_streams_damage_no_file),
    };
    cmocka_set_test_filter(count > 1 ? words[1] : "*");
    return cmocka_run_group_tests(tests, setup, NULL);
}
