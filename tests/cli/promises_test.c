/* What scripts, settings and programs rely on. A name may be added, but none removed or changed.
 * The lists in promised/ have lines of the form "SUBJECT: NAME, NAME, ...". */
#include "support/testing.h"

#include "cli/commands/commands.h"
#include "layup/analysis/findings.h"
#include "layup/record.h"
#include "layup/render/theme.h"
#include "layup/tui/key_list.h"

#include <sqlite3.h>

/* A line "SUBJECT: NAME" for each name that layup has today. */
static struct buffer present;

static void note(const char *subject, const char *name)
{
    buffer_printf(&present, "\n%s: %s\n", subject, name);
}

static void check_against(const char *list)
{
    struct arena arena = {0};
    const char *path = source_path(arena_printf(&arena, "tests/cli/promised/%s", list));
    size_t broken = 0, checked = 0;
    for (struct text rest = file_content(path); rest.size;) {
        struct text names = text_split(&rest, '\n'), subject = text_split(&names, ':');
        while (names.size) {
            struct text name = text_trim(text_split(&names, ','));
            const char *line =
                arena_printf(&arena, "\n%.*s: %.*s\n", TEXT_ARGS(subject), TEXT_ARGS(name));
            checked++;
            if (!text_find(buffer_text(&present), line)) {
                print_error("promised, but gone: %s", line + 1);
                broken++;
            }
        }
    }
    buffer_free(&present);
    arena_free(&arena);
    assert_int_equal(broken, 0);
    assert_int_not_equal(checked, 0);
}

static void note_choices(const char *subject, option_choice *choice)
{
    for (size_t i = 0; choice && choice(i); i++)
        note(subject, choice(i));
}

static void commands_keep_their_options_and_values(void **state)
{
    struct arena arena = {0};
    for (size_t i = 0; i < option_spec_count; i++) {
        const struct option_spec *spec = &option_specs[i];
        const char *name = arena_printf(&arena, "--%s", spec->name);
        note_choices(name, spec->choice);
        for (const struct command *command = commands; command < commands + command_count;
             command++) {
            if (!(command->groups & spec->group))
                continue;
            const char *subject = *command->name ? command->name : "layup";
            note(subject, arena_printf(&arena, "%s%s", name, spec->argument ? "=" : ""));
            if (spec->letter)
                note(subject, arena_printf(&arena, "-%c", spec->letter));
        }
    }
    for (size_t i = 0; i < command_count; i++)
        note_choices(commands[i].name, commands[i].choice);
    arena_free(&arena);
    check_against("commands.txt");
}

static void note_action(void *context, const struct key_entry *entry)
{
    if (entry->action)
        note("action", entry->action);
}

static void actions_keep_their_names(void **state)
{
    key_list_visit(note_action, NULL);
    check_against("actions.txt");
}

static void findings_keep_their_kinds(void **state)
{
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        note("kind", finding_kind_name(kind));
    check_against("findings.txt");
}

/* The query gets a command's JSON as ?1, and gives subjects and names. */
static void note_json(const char *arguments, const char *query)
{
    struct outcome outcome = run_shell("$LAYUP %s --format json", arguments);
    assert_int_equal(outcome.status, 0);
    sqlite3 *database;
    sqlite3_stmt *rows;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK);
    require(sqlite3_prepare_v2(database, query, -1, &rows, NULL) == SQLITE_OK);
    sqlite3_bind_text(rows, 1, outcome.out, -1, SQLITE_STATIC);
    sqlite3_bind_text(rows, 2, arguments, (int)strcspn(arguments, " "), SQLITE_STATIC);
    while (sqlite3_step(rows) == SQLITE_ROW)
        note((const char *)sqlite3_column_text(rows, 0),
             (const char *)sqlite3_column_text(rows, 1));
    assert_int_equal(sqlite3_finalize(rows), SQLITE_OK);
    sqlite3_close(database);
}

static void json_keeps_its_keys_and_their_types(void **state)
{
    /* Of an array, the first item stands for all. */
    static const char query[] =
        "SELECT ?2 || ' ' || path, key || ' ' || CASE WHEN type IN ('integer', 'real') THEN "
        "'number' WHEN type IN ('true', 'false') THEN 'boolean' ELSE type END "
        "FROM json_tree(?1) WHERE key IS NOT NULL";
    static const char *const runs[] = {
        "info samples/solver",
        "findings samples/solver",
        "stats samples/solver --report migrations",
        "stats samples/solver --table rank/type",
        "diff samples/training.json.gz samples/training.json.gz",
        "sql samples/solver 'SELECT 1'",
        "cache list",
    };
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        note_json(runs[i], query);
    check_against("json.txt");
}

static void reports_keep_their_tables_and_columns(void **state)
{
    static const char query[] =
        "SELECT json_extract(t.value, '$.spec'), c.value "
        "FROM json_each(?1, '$.tables') t, json_each(t.value, '$.columns') c";
    static const char *const samples[] = {"solver", "training.json.gz", "heat.csv.gz"};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        struct buffer arguments = {0};
        buffer_printf(&arguments, "stats samples/%s%s", samples[i], i == 0 ? " --step step" : "");
        for (size_t k = 0; report_at(k); k++)
            buffer_printf(&arguments, " --report %s", report_at(k)->name);
        note_json(buffer_string(&arguments), query);
        buffer_free(&arguments);
    }
    note_json("diff samples/training.json.gz samples/training.json.gz", query);
    scratch_file("sched.txt", TEXT("a-5 [000] 1.0: sched_switch: a:5 [120] R ==> b:6 [120]\n"
                                   "b-6 [000] 2.0: sched_switch: b:6 [120] S ==> a:5 [120]\n"));
    note_json("stats sched.txt --report runqueue", query);
    note_json("cache list", query);
    check_against("reports.txt");
}

static void check_first_columns(struct outcome outcome, const char *columns)
{
    assert_string_equal(outcome.errors, "");
    if (!text_starts(text_of(outcome.out), columns) ||
        !strchr(",\r\n", outcome.out[strlen(columns)]))
        test_stop(__FILE__, __LINE__, "%s is now %s", columns, outcome.out);
}

static void sql_and_csv_keep_their_columns_in_order(void **state)
{
    static const char *const tables[][2] = {
        {"intervals",
         "id,node,rank,thread,cpu,state,category,depth,begin_ns,end_ns,exclusive_ns,attributes"},
        {"instants", "node,rank,thread,cpu,name,category,time_ns,attributes"},
        {"arrows",
         "type,name,from_rank,from_thread,to_rank,to_thread,begin_ns,end_ns,bytes,tag,attributes"},
        {"counters", "node,rank,thread,name,time_ns,value"},
        {"threads", "node,rank,thread,name,device,begin_ns,end_ns,intervals,file"},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        check_first_columns(
            run_shell("$LAYUP sql samples/solver 'SELECT * FROM %s LIMIT 1' --format csv",
                      tables[i][0]),
            tables[i][1]);
    check_first_columns(
        run_shell(
            "$LAYUP sql samples/solver 'SELECT unfinished FROM intervals LIMIT 1' --format csv"),
        "unfinished");
    check_first_columns(run_shell("$LAYUP export samples/solver -o all.csv && head -n 1 all.csv"),
                        "node,rank,thread,cpu,state,category,begin_ns,end_ns,attributes");
}

static void exit_statuses_keep_their_meanings(void **state)
{
    scratch_file("short.csv", TEXT("rank,state,start,end\n0,solve,0,1\n"));
    scratch_file("long.csv", TEXT("rank,state,start,end\n0,solve,0,2\n"));
    scratch_file("cut.csv", TEXT("rank,state,start,end\n0,solve,0,1\n0,solve,2"));
    scratch_file("prose.txt", TEXT("This is no trace.\n"));
    static const struct {
        int status;
        const char *arguments;
    } cases[] = {
        {0, "--version"},
        {0, "info cut.csv"},
        {0, "diff long.csv short.csv --fail-above 5%"},
        {1, "info absent.csv"},
        {1, "info prose.txt"},
        {1, "export short.csv -o absent/out.json"},
        {2, "info"},
        {2, "info short.csv --unheard-of"},
        {2, "sql short.csv 'SELECT FROM'"},
        {3, "diff short.csv long.csv --fail-above 5%"},
        {7, "record -- sh -c 'exit 7'"},
        {127, "record -- ./absent"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int status = run_shell("$LAYUP %s", cases[i].arguments).status;
        if (status != cases[i].status)
            test_stop(__FILE__, __LINE__, "layup %s exits with %d", cases[i].arguments, status);
    }
}

static void themes_and_settings_keep_their_keys(void **state)
{
    struct buffer problems = {0};
    struct error err;
    struct theme *theme =
        theme_parse("theme", file_content(source_path("tests/cli/promised/version-1.theme")),
                    COLOURS_256, &problems);
    require_ok(theme, &err);
    theme_unref(theme);
    struct settings settings = {0};
    settings_parse(&settings, "config",
                   file_content(source_path("tests/cli/promised/version-1.config")), &problems);
    assert_true(settings.ignores_mouse && settings.is_ascii);
    settings_free(&settings);
    assert_string_equal(buffer_string(&problems), "");
    buffer_free(&problems);

    struct outcome outcome =
        run_shell("for theme in default dark light jumpshot colour-blind-safe mono; do "
                  "$LAYUP show samples/solver --theme $theme || exit; done");
    assert_int_equal(outcome.status, 0);
}

/* The header's side is checked by the compiler. */
#define DECLARED(name, ...) _Generic(&(name), __VA_ARGS__ : " T " #name "\n")

static void the_recorder_keeps_its_interface(void **state)
{
    _Static_assert(LAYUP_ANY_COLOUR == 0xffffffff, "compiled into users' programs");
    _Static_assert(_Generic((layup_state)0, uint32_t : 1) &&
                       _Generic((layup_launch)0, uint64_t : 1),
                   "likewise");
    const char *const symbols[] = {
        DECLARED(layup_start, int (*)(const char *, int, int)),
        DECLARED(layup_pause, void (*)(void)),
        DECLARED(layup_resume, void (*)(void)),
        DECLARED(layup_name_thread, void (*)(const char *)),
        DECLARED(layup_describe, uint32_t(*)(const char *, const char *, uint32_t)),
        DECLARED(layup_begin, void (*)(uint32_t)),
        DECLARED(layup_end, void (*)(void)),
        DECLARED(layup_instant, void (*)(uint32_t)),
        DECLARED(layup_counter, void (*)(uint32_t, double)),
        DECLARED(layup_send, void (*)(int, int, uint64_t)),
        DECLARED(layup_receive, void (*)(int, int, uint64_t)),
        DECLARED(layup_now, int64_t(*)(void)),
        DECLARED(layup_mark_launch, uint64_t(*)(void)),
        DECLARED(layup_device_interval, void (*)(int, int, uint32_t, int64_t, int64_t, uint64_t)),
    };
    const char *shared = run_shell("nm -D \"${LAYUP%%/*}/lib/liblayup-record.so.1\"").out;
    const char *archive = run_shell("nm \"${LAYUP%%/*}/lib/liblayup-record.a\"").out;
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        assert_contains(shared, symbols[i]);
        assert_contains(archive, symbols[i]);
    }
}

static int link_samples(void **state)
{
    return run_shell("ln -s '%s' samples", source_path("sample-logs")).status;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_keep_their_options_and_values),
        cmocka_unit_test(actions_keep_their_names),
        cmocka_unit_test(findings_keep_their_kinds),
        cmocka_unit_test(json_keeps_its_keys_and_their_types),
        cmocka_unit_test(reports_keep_their_tables_and_columns),
        cmocka_unit_test(sql_and_csv_keep_their_columns_in_order),
        cmocka_unit_test(exit_statuses_keep_their_meanings),
        cmocka_unit_test(themes_and_settings_keep_their_keys),
        cmocka_unit_test(the_recorder_keeps_its_interface),
    };
    return cmocka_run_group_tests(tests, link_samples, NULL);
}
