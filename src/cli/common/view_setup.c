#include "view_setup.h"

#include "console.h"
#include "layup/base/lines.h"
#include "layup/render/arrangement.h"
#include "layup/render/saved_layout.h"
#include "layup/tui/viewer.h"

#include <sys/ioctl.h>
#include <unistd.h>

bool wants_colour(const struct options *options, bool is_terminal)
{
    if (options->colour == COLOUR_AUTO)
        return is_terminal && !term_caps_forbid_colour();
    return options->colour == COLOUR_ALWAYS;
}

enum { USUAL_WIDTH = 120, USUAL_HEIGHT = 40 };

void frame_size(const struct options *options, int *width, int *height)
{
    struct winsize size;
    *width = USUAL_WIDTH;
    *height = USUAL_HEIGHT;
    if (options->width) {
        *width = options->width;
        *height = options->height;
    } else if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row) {
        *width = size.ws_col;
        *height = size.ws_row - 1; /* leaves a line for the shell's prompt */
    }
}

/* A pipe or a file will be looked at on some other terminal than this one. */
enum colour_depth frame_depth(const struct options *options)
{
    bool is_terminal = console_is_terminal(options);
    if (!wants_colour(options, is_terminal))
        return COLOURS_NONE;
    enum colour_depth depth = is_terminal ? viewer_colour_depth() : COLOURS_256;
    return depth == COLOURS_NONE && options->colour == COLOUR_ALWAYS ? COLOURS_256 : depth;
}

static void write_title(const struct options *options, struct buffer *title)
{
    struct text path = text_of(options->paths.items[0]);
    while (path.size > 1 && text_ends(path, "/"))
        path.size--;
    const char *slash = memrchr(path.data, '/', path.size - (path.size > 0));
    struct text name = slash ? text_after(path, (size_t)(slash + 1 - path.data)) : path;
    buffer_add_text(title, text_is(path, "-") ? TEXT("stdin") : name);
    if (options->paths.count > 1)
        buffer_printf(title, " +%zu", options->paths.count - 1);
}

static bool arrange(struct scene *scene, const struct shell_command *line, struct buffer *lacking,
                    struct error *err)
{
    const struct view_model *old = scene->model;
    const struct view_model *model = arrange_as_asked(scene, line, NULL, lacking, err);
    if (!model)
        return false;
    scene->model = model;
    scene_settle(scene);
    view_model_unref(old);
    return true;
}

/* An option takes the place of what the layout has for it. */
static bool apply_layout(const struct options *options, const struct saved_layout *layout,
                         struct view_setup *setup, struct error *err)
{
    struct scene *scene = &setup->scene;
    struct shell_command line = layout->line;
    line.rows = options->rows ? NULL : line.rows;
    line.hide = options->hide ? NULL : line.hide;
    line.where = options->where ? NULL : line.where;
    line.counter = options->counter ? NULL : line.counter;
    line.sort = options->sort ? NULL : line.sort;
    line.colour_by = options->colour_by ? NULL : line.colour_by;
    line.pins.count = options->pins.count ? 0 : line.pins.count;
    line.opened.count = options->opened.count ? 0 : line.opened.count;
    struct buffer lacking = {0};
    bool ok = true;
    if (scene->model->stored) {
        buffer_add_string(&lacking, "a timeline");
    } else {
        scene->view = options->has_view ? scene->view : saved_layout_view(layout, scene, &lacking);
        saved_layout_set_panes(layout, scene, &lacking);
        ok = arrange(scene, &line, &lacking, err);
    }
    if (ok && lacking.size) {
        setup->note = saved_layout_describe_lack(options->layout, &lacking);
        console_warning("%s", buffer_string(&setup->note));
    }
    buffer_free(&lacking);
    return ok;
}

/* Takes over the store of `opened`. */
static bool make_scene(const struct options *options, const struct saved_layout *layout,
                       struct opened *opened, const struct theme *theme, bool has_unicode,
                       struct view_setup *setup, struct error *err)
{
    const struct analysis_request request = opened->request;
    const struct document *document = document_new(request.store);
    opened->request.store = NULL;
    write_title(options, &setup->title);
    const struct view_model *model = view_model_new(&(struct view_model_request){
        .document = document,
        .theme = theme,
        .has_unicode = has_unicode,
        .title = buffer_string(&setup->title),
        .row_pattern = options->rows,
        .hide_pattern = options->hide,
        .where = options->where,
        .counter_pattern = options->counter,
        .jobs = request.jobs,
        .is_connected = options->reading.connected,
    });
    document_unref(document);
    const struct trace *trace = model->trace;
    bool is_about_cpus = !options->has_view && !options->rows && !options->sort &&
                         !options->pins.count && !options->opened.count &&
                         trace->rows[VIEW_NODE_CPU].count &&
                         source_has(trace->sources, TRAIT_SCHEDULER);
    setup->scene = scene_new(model, request.selection.window,
                             is_about_cpus ? VIEW_NODE_CPU : request.selection.view, 80, 24);
    setup->source = options_command(options);
    setup->scene.source = &setup->source;
    setup->scene.step = options->step;
    struct shell_command line = {.sort = options->sort,
                                 .reverse = options->reverse,
                                 .sort_window = options->sort_window,
                                 .pins = {options->pins.items, options->pins.count},
                                 .opened = {options->opened.items, options->opened.count},
                                 .colour_by = options->colour_by};
    return (!options->layout || apply_layout(options, layout, setup, err)) &&
           arrange(&setup->scene, &line, NULL, err);
}

bool view_setup_open(const struct options *options, struct term_caps caps, struct view_setup *setup,
                     struct error *err)
{
    *setup = (struct view_setup){0};
    bool is_utf8 = term_caps_set_locale();
    const struct theme *theme = theme_load(options->theme, caps.depth, &setup->theme_problems, err);
    for (struct text rest = buffer_text(&setup->theme_problems), line;
         text_next_line(&rest, &line);)
        console_warning("%.*s", TEXT_ARGS(line));

    struct saved_layout layout = {0};
    bool ok = theme && (!options->layout || saved_layout_load(options->layout, &layout, err));
    /* --rows is about the layout's view. */
    struct options own = *options;
    own.has_view |=
        own.rows && !own.has_view && layout.line.view && view_parse(layout.line.view, &own.view);
    struct opened opened;
    ok = ok && opened_from(&own, &opened, err);
    if (ok) {
        bool has_unicode = caps.has_unicode || (is_utf8 && !theme->settings.is_ascii);
        ok = make_scene(options, &layout, &opened, theme, has_unicode, setup, err);
        opened_close(&opened);
    }
    saved_layout_free(&layout);
    theme_unref(theme);
    if (!ok)
        view_setup_close(setup);
    return ok;
}

bool view_setup_still(struct view_setup *setup, struct error *err)
{
    enum { MOST_INTERVALS_FOR_HEADLINE = 5000000 }; /* about a second */
    struct scene *scene = &setup->scene;
    const struct view_model *model = scene->model;
    if (!model->stored && scene->layout.headline.height &&
        model->trace->interval_count <= MOST_INTERVALS_FOR_HEADLINE &&
        !headline_find(scene, false, model->jobs, NULL, &scene->headline, err))
        return false;
    return arrange_fit(scene, NULL, err);
}

void view_setup_close(struct view_setup *setup)
{
    view_model_unref(setup->scene.model);
    buffer_free(&setup->theme_problems);
    buffer_free(&setup->note);
    buffer_free(&setup->title);
}

void write_identity(const struct options *options, struct buffer *out)
{
    for (size_t i = 0; i < options->paths.count; i++) {
        char *real = realpath(options->paths.items[i], NULL);
        buffer_printf(out, "%s%s", i ? "\n" : "", real ? real : options->paths.items[i]);
        free(real);
    }
}
