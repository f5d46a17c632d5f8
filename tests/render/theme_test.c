/* Themes and the user's settings, from text and from the user's folder. */
#include "layup/base/file.h"
#include "layup/render/theme.h"
#include "render/grid/colour.h"
#include "support/testing.h"

#include <unistd.h>

static struct buffer problems;

static struct theme *load(const char *name, enum colour_depth depth)
{
    struct error err;
    buffer_clear(&problems);
    struct theme *theme = theme_load(name, depth, &problems, &err);
    require_ok(theme, &err);
    return theme;
}

static int make_folders(void **state)
{
    (void)state;
    struct error err;
    return folder_make(scratch_path("config/layup/themes"), 0700, &err) ? 0 : -1;
}

static int clean_up(void **state)
{
    (void)state;
    buffer_free(&problems);
    unlink(scratch_path("config/layup/config"));
    return 0;
}

static void check_members_differ(const struct colour_rule *rule)
{
    const struct colours *list = &rule->colours;
    for (size_t i = 0; i < MIN(list->count, 4); i++)
        for (size_t j = 0; j < i; j++)
            if (colour_distance(list->items[i], list->items[j]) < 80)
                buffer_printf(&problems, "%s: %d is like %d\n", rule->pattern, list->items[i],
                              list->items[j]);
}

static void built_in_themes_are_sound(void **state)
{
    (void)state;
    static const char *const names[] = {"default",  "dark", "light",
                                        "jumpshot", "mono", "colour-blind-safe"};
    static const int highest[] = {[COLOURS_NONE] = -1, [COLOURS_8] = 7, [COLOURS_256] = 255};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (int depth = COLOURS_NONE; depth <= COLOURS_256; depth++) {
            struct theme *theme = load(names[i], (enum colour_depth)depth);
            assert_string_equal(buffer_string(&problems), "");
            assert_int_equal(theme->depth, strcmp(names[i], "mono") == 0 ? COLOURS_NONE : depth);
            for (size_t role = 0; role < ROLE_COUNT; role++)
                assert_true(MAX(theme->roles[role].foreground, theme->roles[role].background) <=
                            highest[theme->depth]);
            assert_false(style_equal(theme->roles[ROLE_SELECTED], theme->roles[ROLE_TEXT]));
            for (size_t rule = 0; rule < theme->rules.count; rule++)
                check_members_differ(&theme->rules.items[rule]);
            assert_string_equal(buffer_string(&problems), "");
            theme_unref(theme);
        }
    }
}

static void a_users_theme_builds_on_another(void **state)
{
    (void)state;
    scratch_file("config/layup/themes/mine.theme", TEXT("base = light\nfaint = puce\nerror = 9\n"));
    scratch_file("config/layup/config", TEXT("theme = mine\nstate solve = 99\n"));
    struct theme *theme = load(NULL, COLOURS_256);
    assert_contains(buffer_string(&problems), "mine.theme:2: 'puce' is not a colour");
    assert_int_equal(theme->roles[ROLE_BAR].background, 254);
    assert_int_equal(theme->roles[ROLE_ERROR].foreground, 9);
    theme_unref(theme);

    theme = load("jumpshot", COLOURS_256);
    assert_string_equal(theme->rules.items[theme->rules.count - 1].pattern, "solve");
    theme_unref(theme);
    assert_contains(RUN_LAYUP("show", "--theme", "none", "x").errors, "mono, mine, or a");
}

static void a_missing_default_theme_is_only_a_problem(void **state)
{
    (void)state;
    scratch_file("config/layup/config", TEXT("\ntheme = gone\n"));
    struct theme *theme = load(NULL, COLOURS_256);
    assert_contains(buffer_string(&problems), "config:2: cannot find the theme 'gone'");
    assert_string_equal(theme->name, "default");
    theme_unref(theme);
}

static void show_honours_the_colours(void **state)
{
    (void)state;
    scratch_file("config/layup/config", TEXT("oops\nstate MPI_Allreduce = 201\n"));
    struct outcome shown =
        RUN_LAYUP("show", "--color", "always", source_path("sample-logs/heat.csv.gz"));
    assert_int_equal(shown.status, 0);
    assert_contains(shown.out, "8;5;201");
    assert_contains(shown.errors, "config:1: expected NAME = VALUE");
}

static void bad_lines_leave_the_rest(void **state)
{
    (void)state;
    struct settings settings = {0};
    settings_parse(&settings, "c",
                   TEXT("mouse = maybe\nascii = on\r\nbind x\nbind = = goto 1s\nunbind #\n"
                        "# note\nmouse=off\nshape = round"),
                   &problems);
    assert_string_equal(buffer_string(&problems),
                        "c:1: expected on or off, not 'maybe'\n"
                        "c:3: expected bind KEY = ACTION, with spaces around the =\n"
                        "c:8: there is no setting 'shape'\n");
    assert_true(settings.is_ascii && settings.ignores_mouse);
    require(settings.keys.count == 2);
    assert_string_equal(settings.keys.items[0].key, "=");
    assert_string_equal(settings.keys.items[0].command, "goto 1s");
    assert_string_equal(settings.keys.items[1].key, "#");
    settings_free(&settings);
}

static void any_text_gives_a_usable_theme(void **state)
{
    (void)state;
    static const char *const words[] = {"bind", "base", "mono", "states", "state",
                                        "bar",  "on",   "=",    " = ",    " ",
                                        "\n",   "|",    "#",    "7",      "\033"};
    uint64_t seed = 5;
    for (int round = 0; round < 300; round++) {
        struct buffer text = {0};
        for (int i = 0; i < 40; i++)
            buffer_add_string(&text, words[random_below(&seed, COUNT_OF(words))]);
        struct error err;
        struct settings settings = {0};
        buffer_clear(&problems);
        settings_parse(&settings, "c", buffer_text(&text), &problems);
        struct theme *theme = theme_parse("t", buffer_text(&text), COLOURS_256, &problems);
        require_ok(theme, &err);
        assert_true(theme->states.count > 0);
        assert_null(strchr(buffer_string(&problems), '\033'));
        theme_unref(theme);
        settings_free(&settings);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(built_in_themes_are_sound, clean_up),
        cmocka_unit_test_teardown(a_users_theme_builds_on_another, clean_up),
        cmocka_unit_test_teardown(a_missing_default_theme_is_only_a_problem, clean_up),
        cmocka_unit_test_teardown(show_honours_the_colours, clean_up),
        cmocka_unit_test_teardown(bad_lines_leave_the_rest, clean_up),
        cmocka_unit_test_teardown(any_text_gives_a_usable_theme, clean_up),
    };
    return cmocka_run_group_tests(tests, make_folders, NULL);
}
