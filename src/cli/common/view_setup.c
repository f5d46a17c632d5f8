#include "view_setup.h"

#include "console.h"
#include "layup/base/lines.h"
#include "layup/render/outliers.h"
#include "layup/tui/viewer.h"
#include "view_arguments.h"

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

/* Takes over the store of `opened`. */
static bool make_scene(const struct options *options, struct opened *opened,
                       const struct theme *theme, bool has_unicode, struct view_setup *setup,
                       struct error *err)
{
    const struct analysis_request request = opened->request;
    const struct document *document = document_new(request.store);
    opened->request.store = NULL;
    write_title(options, &setup->title);
    const struct view_model *plain = view_model_new(&(struct view_model_request){
        .document = document,
        .theme = theme,
        .has_unicode = has_unicode,
        .title = buffer_string(&setup->title),
        .row_pattern = options->rows,
        .hide_pattern = options->hide,
        .where = options->where,
        .jobs = request.jobs,
        .is_connected = options->reading.connected,
    });
    const struct view_model *model = arrange_as_asked(options, &request, plain, err);
    view_model_unref(plain);
    document_unref(document);
    if (!model)
        return false;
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
    return true;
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

    struct opened opened;
    bool ok = theme && opened_from(options, &opened, err);
    if (ok) {
        bool has_unicode = caps.has_unicode || (is_utf8 && !theme->settings.is_ascii);
        ok = make_scene(options, &opened, theme, has_unicode, setup, err);
        opened_close(&opened);
    }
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
    if (!scene_wants_fit(scene))
        return true;

    struct outliers *outliers = outliers_find(scene, NULL, err);
    if (!outliers)
        return false;
    struct view_options options = model->options;
    options.fit.lines = (size_t)scene->layout.bars.height;
    options.fit.view = scene->view;
    options.fit.score = outliers->rows;
    scene_set_model(scene, view_model_with_options(model, &options));
    view_model_unref(model);
    free(outliers);
    return true;
}

void view_setup_close(struct view_setup *setup)
{
    view_model_unref(setup->scene.model);
    buffer_free(&setup->theme_problems);
    buffer_free(&setup->title);
}
