/* Names from a trace, a file system or a setting stay text: in a terminal, a shell and a sheet. */
#include "support/pty_screen.h"
#include "sweep.h"

#include "layup/base/csv_cell.h"
#include "layup/base/markdown.h"

#include <stdio.h>

/* Sequences that layup itself never sends, C1 both raw and as UTF-8, and an override. */
#define CONTROLS             \
    "\033]2;x\a\033[77m\x9b" \
    "77m\xc2\x9b"            \
    "77m\b\x7f\016\xe2\x80\xae\xe2\x80\xac\xe2\x80\x8f\r"
#define EVIL "E" CONTROLS "'\"$(touch ran)`touch ran`\\ ;z"

static bool is_plain_text(struct text text, const char *allowed)
{
    bool is_plain = text_is_utf8(text);
    while (is_plain && text.size) {
        uint32_t character = text_next_character(&text);
        is_plain = !is_control_character(character) ||
                   (character && character < 0x80 && strchr(allowed, (int)character));
    }
    return is_plain;
}

/* For output with escapes of layup's own. */
static bool lacks_the_controls(struct text text)
{
    static const char *const pieces[] = {"\033]2;",  "\033[77m",     "\xc2\x9b", "\x7f", "\016",
                                         "\x80\xae", "\xe2\x80\x8f", "^[",       "^G"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        if (text_find(text, pieces[i]))
            return false;
    return text_is_utf8(text);
}

/* One rank is late for every collective, so that there is a finding. Every name is evil. */
static void write_trace(const char *file)
{
    struct buffer name = {0}, json = {0};
    buffer_add_json(&name, TEXT(EVIL "\n\t\f"));
    name.data[--name.size] = '\0';
    const char *evil = name.data + 1;
    buffer_add_byte(&json, '[');
    for (int rank = 0; rank < 3; rank++) {
        for (int kind = 0; kind < 2; kind++)
            buffer_printf(&json,
                          "{\"ph\":\"M\",\"pid\":%d,\"tid\":\"%s\",\"name\":\"%s_name\","
                          "\"args\":{\"name\":\"%s\"}},",
                          rank, evil, kind ? "process" : "thread", evil);
        for (int step = 0, work = rank == 1 ? 900 : 100; step < 12; step++) {
            const char *start = "{\"ph\":\"X\",\"pid\":";
            buffer_printf(&json,
                          "%s%d,\"tid\":\"%s\",\"ts\":%d,\"dur\":%d,\"name\":\"%s\",\"cat\":\"%s\","
                          "\"args\":{\"%s\":\"%s\"}},",
                          start, rank, evil, step * 1000, work, evil, evil, evil, evil);
            buffer_printf(&json,
                          "%s%d,\"tid\":\"%s\",\"ts\":%d,\"dur\":%d,\"name\":\"MPI_Allreduce\"},",
                          start, rank, evil, step * 1000 + work, 1000 - work);
        }
    }
    for (const char *phase = "isfCE"; *phase; phase++)
        buffer_printf(&json,
                      "{\"ph\":\"%c\",\"pid\":0,\"tid\":\"%s\",\"ts\":5,\"id\":1,\"name\":\"%s\","
                      "\"args\":{\"%s\":1}},",
                      *phase, evil, evil, evil);
    buffer_printf(&json, "{\"ph\":\"%s\"}", evil);
    scratch_file(file, buffer_text(&json));
    buffer_free(&name);
    buffer_free(&json);
}

static int setup(void **state)
{
    setenv("EVIL", EVIL, 1);
    setenv("FILE", "-" EVIL "\n.json", 1);
    write_trace(getenv("FILE"));
    scratch_file("n" EVIL ".csv", TEXT("node,thread,cpu,state,start,end\nh" CONTROLS "x,0,1,a,0,1\n"
                                       "\"h" CONTROLS "x\",t"
                                       "\033[77m,1,\"" CONTROLS "\",0,1\n"));
    scratch_file("s.stats", TEXT("rank/type/sum(duration)\tc\033[77m\nr\033[77m\t1.5\n"));
    return run_shell("mkdir bin; ln -s $LAYUP bin/layup").status;
}

static void check_plain(const char *command, int worst_status)
{
    struct outcome outcome = run_shell("%s", command);
    if (outcome.status > worst_status || !(*outcome.out || *outcome.errors) ||
        !is_plain_text(text_of(outcome.out), "\n\t\f") ||
        !is_plain_text(text_of(outcome.errors), "\n"))
        test_stop(__FILE__, __LINE__, "%s gives %d: %.2000s%s", command, outcome.status,
                  outcome.out, outcome.errors);
}

static void no_result_holds_a_control_character(void **state)
{
    static const char *const commands[] = {
        "info \"./$FILE\" n*.csv",
        "findings \"./$FILE\" --step \"$EVIL*\" --hide \"$EVIL\"",
        "stats \"./$FILE\" n*.csv --table={node:thread/type,category/rank:cpu} --report={histogram,"
        "calltree,rows,waits,critical-path,messages,steps,migrations,clocks,rules} --step 'E*'",
        "stats s.stats",
        "diff \"./$FILE\" n*.csv",
        "sql \"./$FILE\" n*.csv \"SELECT *, char(27, 155) AS \\\"${EVIL//\\\"}\\\" FROM intervals, "
        "threads, instants, counters LIMIT 9\"",
        "cache list",
    };
    char command[512];
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        snprintf(command, sizeof command,
                 "for f in text stats csv json markdown; do $LAYUP %s --format $f || exit; done",
                 commands[i]);
        check_plain(command, 0);
    }
    check_plain("for e in json csv svg folded stats; do $LAYUP export \"./$FILE\" n*.csv -o x.$e "
                "&& cat x.$e || exit; done",
                0);
    check_plain("$LAYUP show \"./$FILE\" n*.csv && $LAYUP show s.stats && $LAYUP import n*.csv -o "
                "\"$EVIL.layup\"",
                0);
    assert_true(
        lacks_the_controls(text_of(run_shell("$LAYUP show --color always \"./$FILE\"").out)));
}

static void no_message_holds_a_control_character(void **state)
{
    check_plain(
        "for o in from view rows hide table report state step bins format input-format unit "
        "columns align jobs \"$EVIL\"; do $LAYUP stats n*.csv \"--$o\" \"$EVIL\"; done",
        2);
    check_plain("for c in '' info cache help 'show n*.csv --theme' 'sql n*.csv' 'export n*.csv -o' "
                "'stats n*.csv -o' 'record -o r --'; do $LAYUP $c \"$EVIL/x\"; done",
                127);
    check_plain("$LAYUP record -o \"$EVIL.d\" -- true; mkdir -p \"$EVIL.d\"; echo \"$EVIL\" "
                ">\"$EVIL.d/$EVIL\"; $LAYUP info \"$EVIL.d\"",
                1);
    check_plain("LAYUP_CACHE_LIMIT=$EVIL $LAYUP cache list; export LAYUP_CACHE_DIR=s.stats/$EVIL;"
                "$LAYUP import s.stats; $LAYUP cache list",
                0);
    check_plain(
        "mkdir -p config/layup; printf '%s = %s\\n' \"$EVIL\" 1 theme \"$EVIL\" mouse \"$EVIL\" |"
        "tee config/layup/config >\"$EVIL.theme\"; $LAYUP show s.stats;"
        "$LAYUP show s.stats --theme \"./$EVIL.theme\"; rm -r config",
        0);
}

static void the_viewer_sends_none_and_copies_a_command_that_runs(void **state)
{
    static const char *const keys[] = {
        "\r", "3",        "2",          "4",    "5",
        "6",  "7",        "!",          "\003", "*",
        "e",  "\003",     ":export \t", "\003", ":sql SELECT * FROM threads\r",
        "r",  "/touch\r", "x"};
    struct pty *pty = pty_start(200, 40, "exec %s -- \"$FILE\" n*.csv", FAULTY_PROGRAM);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        require(pty_await_byte(pty, '\005'));
        pty_type(pty, keys[i]);
    }
    pty_await_byte(pty, '\005');
    pty_type(pty, "y");
    const char *report = pty_copied(pty), *command = strstr(report, "\nlayup ");
    require(command && is_plain_text(text_of(report), "\n"));
    assert_contains(command, " --hide ");
    struct outcome outcome = run_shell("PATH=$PWD/bin:$PATH; %s", command);
    assert_int_equal(outcome.status, 0);
    assert_null(strstr(outcome.errors, "matches no state"));
    pty_type(pty, "q");
    assert_int_equal(pty_wait(pty), 0);
    assert_true(lacks_the_controls(pty_output(pty))); /* earlier, it may end within a character */
    pty_free(pty);

    pty = pty_start(200, 40, "exec $LAYUP");
    pty_expect(pty, "touch ran");
    assert_true(lacks_the_controls(pty_output(pty)));
    pty_hang_up(pty);
    pty_free(pty);
    assert_int_equal(run_shell("test -e ran").status, 1);
}

/* Runs the rest of the line that follows `lead` in what the command prints. */
static struct outcome follow(const char *command, const char *lead)
{
    const char *said = run_shell("{ %s; } 2>&1", command).out;
    assert_contains(said, lead);
    struct text rest = text_of(strstr(said, lead) + strlen(lead)), line = text_split(&rest, '\n');
    struct outcome outcome = run_shell("PATH=$PWD/bin:$PATH; %.*s", TEXT_ARGS(line));
    assert_int_equal(run_shell("test -e ran").status, 1);
    return outcome;
}

static void suggested_commands_run_as_written(void **state)
{
    assert_contains(
        follow("$LAYUP findings --step \"$EVIL*\" --hide \"-$EVIL\" -- \"$FILE\"", "   $ ").out,
        "waits");
    assert_contains(follow("cp -- \"$FILE\" \"it's \\$x\"; $LAYUP findings it*", "   $ ").out,
                    "waits");
    const char *unpack =
        "printf '#!/bin/sh\\ntest -e \"$2\" && cat s.stats' >bin/xz; chmod +x bin/xz;"
        "printf '\\375'7zXZ >\"./$FILE.xz\"; $LAYUP info -- \"$FILE.xz\"";
    assert_int_equal(follow(unpack, "run: ").status, 0);
}

static void a_cell_is_never_a_formula_or_markup(void **state)
{
    static const char *const cases[][3] = {
        {"=1+1", "'=1+1", "=1+1"},
        {"\t@x", "' @x", " @x"},
        {"-1+A1", "'-1+A1", "-1+A1"},
        {"-0.5", "-0.5", "-0.5"},
        {"-", "-", "-"},
        {"a;=b\n", "\"a;=b '\"", "a;=b "},
        {"MPI_Send _x_", "MPI_Send _x_", "MPI_Send \\_x\\_"},
        {"<b>|[a](\"b\")", "\"<b>|[a](\"\"b\"\")\"", "\\<b\\>\\|\\[a\\](\"b\")"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer csv = {0}, markdown = {0};
        csv_add_cell(&csv, text_of(cases[i][0]));
        markdown_add_text(&markdown, text_of(cases[i][0]));
        assert_string_equal(buffer_string(&csv), cases[i][1]);
        assert_string_equal(buffer_string(&markdown), cases[i][2]);
        buffer_free(&csv);
        buffer_free(&markdown);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_result_holds_a_control_character),
        cmocka_unit_test(no_message_holds_a_control_character),
        cmocka_unit_test(the_viewer_sends_none_and_copies_a_command_that_runs),
        cmocka_unit_test(suggested_commands_run_as_written),
        cmocka_unit_test(a_cell_is_never_a_formula_or_markup),
    };
    return cmocka_run_group_tests(tests, setup, NULL);
}
