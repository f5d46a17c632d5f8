/* Whole screens and outputs of the samples, compared with the files in this folder. After a change
 * that is meant to be visible, run this with LAYUP_UPDATE_GOLDEN=1 and read the diff. */
#include "support/pty_screen.h"

#include "layup/analysis/report.h"

#include <stdio.h>

/* How long a screen must be still to be recorded, and to be called wrong. */
enum { SETTLED_MS = 700, GIVE_UP_MS = 30000 };

/* A file of sections, each a line "== NAME" and a text. */
struct golden {
    const char *path;
    bool is_updating;
    struct text rest;
    struct buffer updated;
};

static struct golden golden_open(const char *name)
{
    char relative[128];
    snprintf(relative, sizeof relative, "tests/golden/%s.txt", name);
    struct golden golden = {source_path(relative), getenv("LAYUP_UPDATE_GOLDEN") != NULL};
    if (!golden.is_updating)
        golden.rest = file_content(golden.path);
    return golden;
}

/* The next section's text. */
static struct text golden_next(struct golden *golden)
{
    text_split(&golden->rest, '\n');
    const char *next = text_find(golden->rest, "\n== ");
    struct text section = {golden->rest.data,
                           next ? (size_t)(next + 1 - golden->rest.data) : golden->rest.size};
    golden->rest = text_after(golden->rest, section.size);
    return section;
}

static void golden_check(struct golden *golden, const char *name, struct text expected,
                         const char *actual)
{
    buffer_printf(&golden->updated, "== %s\n%s", name, actual);
    if (golden->is_updating || text_is(expected, actual))
        return;
    fprintf(stderr, "expected:\n%.*s\nfound:\n%s\n", TEXT_ARGS(expected), actual);
    test_stop(__FILE__, __LINE__, "'%s' differs from %s", name, golden->path);
}

static void golden_close(struct golden *golden)
{
    if (golden->is_updating) {
        FILE *file = fopen(golden->path, "w");
        require(file && fputs(buffer_string(&golden->updated), file) >= 0 && fclose(file) == 0);
    }
    assert_int_equal(golden->rest.size, 0);
    buffer_free(&golden->updated);
}

struct step {
    const char *name, *keys;
};

static void walk(const char *name, const char *command, const struct step *steps)
{
    static const int sizes[][2] = {{80, 24}, {160, 50}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char file[64];
        snprintf(file, sizeof file, "%s-%dx%d", name, sizes[i][0], sizes[i][1]);
        struct golden golden = golden_open(file);
        struct pty *pty = pty_start(sizes[i][0], sizes[i][1], "%s", command);
        pty_expect_paste_mode(pty);
        for (const struct step *step = steps; step->name; step++) {
            struct text expected = golden_next(&golden);
            pty_type(pty, step->keys);
            while ((golden.is_updating || !text_is(expected, pty_styled_screen(pty))) &&
                   pty_await_output(pty, golden.is_updating ? SETTLED_MS : GIVE_UP_MS))
                continue;
            golden_check(&golden, step->name, expected, pty_styled_screen(pty));
        }
        pty_quit(pty);
        golden_close(&golden);
    }
}

static void views_and_rows(void **state)
{
    static const struct step steps[] = {
        {"first screen", ""},
        {"zoomed in", "wwwww"},
        {"node:cpu", "v"},
        {"node", "v"},
        {"rank", "v"},
        {"rank:thread", "v"},
        {"open stack", "\r"},
        {"search", "/MPI_All\r"},
        {"sorted and pinned", "op"},
        {"coloured by category", "c"},
        {"critical path and busy rows", "PB"},
        {"fitted rows", "Fz"},
        {"help", "?"},
        {"help closed", "q"},
        {0},
    };
    walk("heat", "exec \"$LAYUP\" samples/heat.csv.gz", steps);
}

static void panes(void **state)
{
    static const struct step steps[] = {
        {"first screen", ""},
        {"tables", "2"},
        {"chart", "b"},
        {"detail", "3"},
        {"findings", "4"},
        {"list of reports", "5"},
        {"waits", ":report waits\r"},
        {"histogram", "6"},
        {"calls", "7"},
        {"sql", ":sql SELECT state, count(*) FROM intervals GROUP BY 1\r"},
        {"states", "1"},
        {0},
    };
    walk("solver", "exec \"$LAYUP\" samples/solver", steps);
}

static void devices(void **state)
{
    static const struct step steps[] = {
        {"first screen", ""}, {"next step", "}"}, {"kernels", ":report kernels\r"}, {0}};
    walk("training", "exec \"$LAYUP\" samples/training.json.gz", steps);
}

static void ascii_and_warnings(void **state)
{
    static const struct step steps[] = {
        {"first screen", ""}, {"warnings", "!"}, {"warnings closed", "q"}, {0}};
    /* libvterm misplaces the cursor after xterm's "repeat character" at the right margin. */
    walk("ascii", "TERM=screen LANG=C NO_COLOR=1 exec \"$LAYUP\" cut.json", steps);
}

static void check_command(struct golden *golden, const char *arguments)
{
    struct outcome outcome = run_shell("\"$LAYUP\" %s 2>&1", arguments);
    golden_check(golden, arguments, golden_next(golden), outcome.out);
}

static void reports_and_findings(void **state)
{
    static const char *const selections[] = {
        "samples/heat.csv.gz",      "samples/heat.csv.gz --from 2s --to 2.5s",
        "samples/solver",           "samples/solver --from 100ms --to 300ms",
        "samples/training.json.gz", "samples/training.json.gz --from 20ms --to 90ms",
    };
    struct golden golden = golden_open("reports");
    char arguments[256];
    for (size_t i = 0; i < COUNT_OF(selections); i++) {
        for (size_t at = 0; report_at(at); at++) {
            snprintf(arguments, sizeof arguments, "stats %s --report %s%s --format text",
                     selections[i], report_at(at)->name,
                     report_at(at) == report_named("instances") ? " --limit 5" : "");
            check_command(&golden, arguments);
        }
        snprintf(arguments, sizeof arguments, "findings %s", selections[i]);
        check_command(&golden, arguments);
    }
    golden_close(&golden);
}

static void copied_reports(void **state)
{
    static const char *const selections[] = {"", "--from 100ms --to 300ms --view rank"};
    struct golden golden = golden_open("copied");
    for (size_t i = 0; i < COUNT_OF(selections); i++) {
        struct pty *pty = pty_start(100, 30, "exec \"$LAYUP\" samples/solver %s", selections[i]);
        pty_expect(pty, "E shows it");
        pty_type(pty, "y");
        scratch_file("copied.txt", text_of(pty_copied(pty)));
        golden_check(&golden, selections[i], golden_next(&golden),
                     run_shell("sed \"s|$PWD/||\" copied.txt").out);
        pty_quit(pty);
    }
    golden_close(&golden);
}

/* A copy, so that no output holds the checkout's path. */
static int copy_samples(void **state)
{
    return run_shell("cp -r %s samples && head -c 1500 samples/warm-up.json >cut.json",
                     source_path("sample-logs"))
        .status;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_and_rows),
        cmocka_unit_test(panes),
        cmocka_unit_test(devices),
        cmocka_unit_test(ascii_and_warnings),
        cmocka_unit_test(reports_and_findings),
        cmocka_unit_test(copied_reports),
    };
    return cmocka_run_group_tests(tests, copy_samples, NULL);
}
