/* Targets for what the user writes: themes, settings, marks and command lines. */
#include "fuzzing.h"

#include "cli/commands/arguments.h"
#include "layup/analysis/classes.h"
#include "layup/base/file.h"
#include "layup/base/lines.h"
#include "layup/render/frame.h"
#include "support/testing.h"
#include "tui/actions/keymap.h"
#include "tui/app/bookmarks.h"

static struct store *base_store(void)
{
    static struct store *store;
    struct error err;
    if (!store)
        insist_ok((store = store_open(base_trace_path(), ALIGN_CLOCK, &err)), &err);
    return store;
}

static const struct view_model *view_model_in(const struct theme *theme)
{
    static const struct document *document;
    if (!document)
        document = document_new(base_store());
    return view_model_new(
        &(struct view_model_request){document, theme, term_caps_set_locale(), "base", .jobs = 1});
}

static void draw_in(const struct theme *theme)
{
    const struct view_model *view_model = view_model_in(theme);
    struct scene scene = scene_new(view_model, (struct range){0, 1000}, VIEW_RANK, 40, 8);
    struct results results = {0};
    struct grid grid = {0};
    struct buffer out = {0};
    struct error err;
    insist_ok(frame_render(&scene, &results, &grid, &err), &err);
    grid_write(&grid, false, &out);
    buffer_free(&out);
    grid_free(&grid);
    results_free(&results);
    view_model_unref(view_model);
}

void fuzz_theme(const struct fuzz_target *target, struct text input)
{
    struct buffer problems = {0};
    struct error err = {0};
    struct theme *theme =
        theme_parse("given.theme", input, (enum colour_depth)(input.size % 3), &problems);
    insist(theme || err.message[0]);
    if (theme)
        draw_in(theme);
    theme_unref(theme);
    buffer_free(&problems);
}

/* The files `config` and `rules`. */
void fuzz_settings(const struct fuzz_target *target, struct text input)
{
    struct settings settings = {0};
    struct buffer problems = {0};
    struct error err;
    settings_parse(&settings, "config", take_file(&input), &problems);
    for (size_t i = 0; i < settings.keys.count; i++)
        keymap_bind(settings.keys.items[i].key, settings.keys.items[i].command, &err);
    const struct action *action = keymap_action("w");
    insist(!action || keymap_keys(action)[0]);
    keymap_reset();
    settings_free(&settings);
    buffer_free(&problems);

    if (input.size == 0)
        return;
    insist_ok(folder_make(fresh_path("config/layup"), 0700, &err), &err);
    fresh_file("config/layup/rules", input);
    classes_free(classes_new(store_trace(base_store()), &err));
    fresh_path("config/layup/rules");
}

void fuzz_marks(const struct fuzz_target *target, struct text input)
{
    static const char *name;
    struct bookmarks marks;
    struct error err;
    if (!name) {
        insist_ok(folder_make(scratch_path("data/layup"), 0700, &err), &err);
        bookmarks_open(&marks, "base", &err);
        name = strdup(marks.path + strlen(scratch_path("")));
        bookmarks_free(&marks);
    }
    fresh_file(name, input);
    bookmarks_open(&marks, "base", &err);
    size_t count = marks.list.count;
    for (size_t i = 0; i < count; i++)
        insist(range_length(marks.list.items[i].place.window) > 0);
    bool has_one = bookmarks_find(&marks, "a");
    if (bookmarks_change(&marks, "a", NULL, NULL, &err))
        insist(has_one ? marks.list.count < count : marks.list.count == count);
    bookmarks_free(&marks);
}

/* Whatever the words say, the command reads the base trace and writes nowhere. */
static void run_harmlessly(const struct command *command, struct options *options)
{
    enum { BINS_WORTH_THE_TIME = 500, SIDE_WORTH_THE_TIME = 200 };
    static const char *report_view;
    if (!report_view)
        report_view = scratch_file("sheet.csv", TEXT("rank,Op,T0,T1\n0,a,1,2\n1,b,2,3\n"));
    const char *path = options->reading.columns || options->unit ? report_view : base_trace_path();
    options->paths.count = 0;
    ARRAY_PUSH(&options->paths, path);
    if (command->run == diff_command)
        ARRAY_PUSH(&options->paths, path);
    options->output = "/dev/null";
    options->theme = NULL;
    options->jobs = 1;
    options->bins = MIN(options->bins, BINS_WORTH_THE_TIME);
    options->width = MIN(options->width, SIDE_WORTH_THE_TIME);
    options->height = MIN(options->height, SIDE_WORTH_THE_TIME);
    setenv("LAYUP_CACHE_LIMIT", "1", 1);
    struct error err = {0};
    insist(command->run(options, &err) || err.message[0]);
}

/* A line for each word. */
void fuzz_arguments(const struct fuzz_target *target, struct text input)
{
    struct arena arena = {0};
    char *words[32] = {0};
    struct text line;
    for (size_t i = 0; i + 1 < COUNT_OF(words) && text_next_line(&input, &line); i++)
        words[i] = (char *)arena_copy(&arena, line);

    const struct command *command;
    struct options options;
    struct error err = {0};
    if (!arguments_parse(words, &command, &options, &err))
        insist(err.message[0]);
    else if (command->run == stats_command || command->run == show_command ||
             command->run == diff_command)
        run_harmlessly(command, &options);
    options_free(&options);
    arena_free(&arena);
}
