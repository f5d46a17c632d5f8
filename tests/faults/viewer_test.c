/* The viewer under faults: the usual screen or an error on it, and the terminal always restored. */
#include "support/pty_screen.h"
#include "sweep.h"

#include <signal.h>
#include <stdio.h>

static struct pty *start_viewer(const char *settings, const char *trace)
{
    return pty_start(150, 30, "ulimit -c 0; export %s; exec %s -j1 %s", settings, FAULTY_PROGRAM,
                     trace);
}

/* The screen once the keys have had all their effect, or NULL if the viewer has ended. */
static const char *screen_after(struct pty *pty, const char *keys)
{
    pty_type(pty, keys);
    return pty_await_byte(pty, '\005');
}

/* None of these shows how long something took. */
static const char *const bucket_walk[] = {
    "",
    "w",
    "w",
    "j",
    "\r",
    "3",
    ".",
    "]",
    "/gem+\r",
    "n",
    "2",
    "b",
    "4",
    "5",
    ":report kernels\r",
    "6",
    "7",
    "B",
    "}",
    "z",
    "o",
    "p",
    "x",
    "c",
    "v",
    "&0*\r",
    "mhere\r",
    "y",
    "\024",
    "r",
    "u",
    "!",
    ":sql SELECT count(*) FROM intervals\r",
    ":export out.md\r",
    "?",
    "?",
};

static const char *usual_screens[COUNT_OF(bucket_walk)];

static void print_differences(const char *usual, const char *screen)
{
    for (struct text old = text_of(usual), rest = text_of(screen); rest.size;) {
        struct text was = text_split(&old, '\n'), line = text_split(&rest, '\n');
        if (!text_equal(was, line))
            fprintf(stderr, "-%.*s\n+%.*s\n", TEXT_ARGS(was), TEXT_ARGS(line));
    }
}

/* Without memory a picture may lack something, or a key do nothing; no other figure may appear. */
static bool has_new_figure(const char *screen, size_t step)
{
    const char *earlier = usual_screens[step - (step > 0)];
    for (const char *at = screen; (at = strpbrk(at, "0123456789")) != NULL;) {
        char figure[32];
        size_t size = strspn(at, "0123456789.,");
        snprintf(figure, sizeof figure, "%.*s", (int)size, at);
        if (!strstr(usual_screens[step], figure) && !strstr(earlier, figure))
            return true;
        at += size;
    }
    return false;
}

/* Gives what was wrong, or NULL. */
static const char *take_bucket_walk(const char *settings, struct arena *arena)
{
    run_shell("rm -rf out.md data state");
    struct pty *pty = start_viewer(settings, "training.json.gz");
    const char *screen = "", *complaint = NULL;
    size_t step = 0;
    for (; step < COUNT_OF(bucket_walk) && (screen = screen_after(pty, bucket_walk[step]));
         step++) {
        if (!usual_screens[step])
            usual_screens[step] = arena_copy(arena, text_of(screen));
        if (strcmp(screen, usual_screens[step]) != 0)
            break;
    }
    bool is_unexplained = screen && step < COUNT_OF(bucket_walk) && !strstr(screen, "memory");
    if (is_unexplained && has_new_figure(screen, step))
        complaint = arena_printf(arena, "a figure differs at step %zu", step);
    if (complaint || (is_unexplained && getenv("LAYUP_SWEEP")))
        print_differences(usual_screens[step], screen);
    if (screen)
        kill(pty_process(pty), SIGTERM);
    int status = pty_wait(pty);
    bool has_told = status == 1 && text_find(pty_output(pty), "memory");
    if (screen ? status != 128 + SIGTERM && !has_told : !has_told)
        complaint =
            arena_printf(arena, "step %zu ends with %d\n%s", step, status, pty_expect(pty, ""));
    else if (!pty_is_restored(pty))
        complaint = "the terminal is not restored";
    const char *objection = text_find(pty_output(pty), "Sanitizer");
    if (objection)
        complaint = arena_printf(arena, "%.2000s", objection);
    pty_free(pty);
    return complaint;
}

static void without_memory_or_threads_it_shows_nothing_wrong(void **state)
{
    static const struct fault faults[] = {{"allocate", "once", .sample = 4},
                                          {"allocate", "on", .sample = 1},
                                          {"thread", "on", .sample = 1}};
    struct arena arena = {0};
    size_t wrong = 0, tried = 0;
    require(run_shell("$LAYUP import training.json.gz").status == 0);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *call = arena_printf(&arena, "FAULT_CALL=%s", faults[i].call);
        if (i == 0 || strcmp(faults[i].call, faults[i - 1].call) != 0)
            assert_null(take_bucket_walk(arena_printf(&arena, "%s FAULT_LOG=sites", call), &arena));
        for (const size_t *at = sweep_choose(faults[i]); *at; at++, tried++) {
            const char *settings = arena_printf(&arena, "%s FAULT_ACTION=%s FAULT_AT=%zu", call,
                                                faults[i].action, *at);
            const char *complaint = take_bucket_walk(settings, &arena);
            if (complaint)
                fprintf(stderr, "WRONG: %s: %s\n", settings, complaint);
            wrong += complaint != NULL;
        }
    }
    if (getenv("LAYUP_SWEEP"))
        fprintf(stderr, "%zu tried, %zu wrong\n", tried, wrong);
    arena_free(&arena);
    assert_int_equal(wrong, 0);
}

/* All but the title and the status line. */
static const char *picture_of(const char *screen, struct arena *arena)
{
    require(screen);
    screen = strchr(screen, '\n');
    const char *end = memrchr(screen, '\n', strlen(screen) - 1);
    return arena_copy(arena, (struct text){screen, (size_t)(end - screen)});
}

/* A close zoom reads what the first frame does not. */
static const char *picture_after(const char *mishap, struct arena *arena)
{
    require(run_shell("cp heat.csv.gz t.csv.gz; $LAYUP import t.csv.gz").status == 0);
    struct pty *pty = start_viewer("FAULT_CALL=", "t.csv.gz");
    screen_after(pty, "");
    require(run_shell("%s", mishap).status == 0);
    const char *picture = picture_of(screen_after(pty, ":range 1 1.001\rf"), arena);
    pty_quit(pty);
    return picture;
}

static void it_outlives_its_trace_and_its_cache_file(void **state)
{
    struct arena arena = {0};
    static const char *const mishaps[] = {"rm -r t.csv.gz cache", "echo more >t.csv.gz",
                                          "truncate -s 0 cache/*"};
    const char *usual = picture_after(":", &arena);
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        const char *picture = picture_after(mishaps[i], &arena);
        print_differences(usual, picture);
        assert_true(strcmp(picture, usual) == 0);
    }
    arena_free(&arena);
}

static void damage_met_after_opening_is_mended_in_place(void **state)
{
    const char *file = run_shell("rm -rf cache; $LAYUP import solver >&2; printf %%s cache/*").out;
    run_sql(file, "UPDATE pages SET data = zeroblob(length(data))");
    struct pty *pty = start_viewer("FAULT_CALL=", "solver");
    const char *screen = screen_after(pty, "");
    assert_contains(screen, "Reloaded: 1,928 intervals");
    assert_contains(screen, "990.546 ms");
    assert_null(strstr(screen, "damaged"));
    pty_quit(pty);
}

static void damage_that_cannot_be_mended_is_named(void **state)
{
    require(run_shell("$LAYUP import solver -o x.layup").status == 0);
    run_sql("x.layup", "UPDATE pages SET data = zeroblob(length(data))");
    struct pty *pty = start_viewer("FAULT_CALL=", "x.layup");
    assert_contains(screen_after(pty, ""), "x.layup is damaged");
    pty_quit(pty);
}

static void a_full_disk_loses_no_earlier_export_or_mark(void **state)
{
    struct pty *pty = start_viewer("FAULT_CALL=", "solver");
    screen_after(pty, "mfirst\r");
    pty_quit(pty);
    const char *listing = "cat data/layup/* state/layup/* x.*[dvs]; find . -name '.layup-*'";
    const char *before =
        run_shell("for e in md csv stats; do echo old >x.$e; done; %s", listing).out;
    assert_contains(before, "first");

    pty = start_viewer("FAULT_CALL=write FAULT_ACTION=on FAULT_AT=1", "solver");
    screen_after(pty, "");
    assert_contains(screen_after(pty, "msecond\r"), "Not kept: cannot write");
    assert_contains(screen_after(pty, ":export x.md\ry"), "x.md: No space left");
    assert_contains(screen_after(pty, ":export x.csv\ry"), "x.csv: No space left");
    assert_contains(screen_after(pty, ":export x.stats\ry"), "x.stats: No space left");
    pty_quit(pty);
    assert_string_equal(run_shell("%s", listing).out, before);
}

static void a_crash_on_any_thread_restores_the_terminal(void **state)
{
    require(run_shell("$LAYUP import solver").status == 0);
    struct pty *pty = start_viewer("FAULT_CALL=read FAULT_ACTION=crash", "solver");
    assert_int_equal(pty_wait(pty), 128 + SIGABRT);
    assert_non_null(text_find(pty_output(pty), "\033[?1049h"));
    assert_true(pty_is_restored(pty));
    pty_free(pty);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_memory_or_threads_it_shows_nothing_wrong),
        cmocka_unit_test(it_outlives_its_trace_and_its_cache_file),
        cmocka_unit_test(damage_met_after_opening_is_mended_in_place),
        cmocka_unit_test(damage_that_cannot_be_mended_is_named),
        cmocka_unit_test(a_full_disk_loses_no_earlier_export_or_mark),
        cmocka_unit_test(a_crash_on_any_thread_restores_the_terminal),
    };
    cmocka_set_test_filter(count > 1 ? words[1] : "*");
    return cmocka_run_group_tests(tests, sweep_setup, NULL);
}
