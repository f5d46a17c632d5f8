#include "view_setup.h"

#include "console.h"
#include "layup/base/lines.h"
#include "view_arguments.h"

bool wants_colour(const struct options *options, bool is_terminal)
{
    if (options->colour == COLOUR_AUTO)
        return is_terminal && !term_caps_forbid_colour();
    return options->colour == COLOUR_ALWAYS;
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

struct view_model_request staged_request(const struct options *options, const struct staged *staged)
{
    return (struct view_model_request){
        .store = staged->opened.request.store,
        .theme = staged->theme,
        .has_unicode = staged->has_unicode,
        .title = buffer_string(&staged->title),
        .row_pattern = options->rows,
        .hide_pattern = options->hide,
        .jobs = staged->opened.request.jobs,
        .is_connected = options->reading.connected,
    };
}

static bool set_view_model(const struct options *options, struct staged *staged, struct error *err)
{
    const struct analysis_request *request = &staged->opened.request;
    write_title(options, &staged->title);
    struct view_model_request setup = staged_request(options, staged);
    staged->origin = view_model_new(&setup, err);
    staged->model = staged->origin ? arrange_as_asked(options, request, staged->origin, err) : NULL;
    if (!staged->model)
        return false;
    staged->scene =
        scene_new(staged->model, request->selection.window, request->selection.view, 80, 24);
    staged->source = options_command(options);
    staged->scene.source = &staged->source;
    staged->scene.step = options->step;
    return !staged->title.failed || fail_memory(err);
}

bool staged_from(const struct options *options, enum colour_depth depth, struct staged *staged,
                 struct error *err)
{
    *staged = (struct staged){0};
    staged->has_unicode = term_caps_set_locale();
    staged->theme = theme_load(options->theme, depth, &staged->theme_problems, err);
    if (staged->theme && staged->theme->settings.is_ascii)
        staged->has_unicode = false;
    for (struct text rest = buffer_text(&staged->theme_problems), line;
         text_next_line(&rest, &line);)
        console_warning("%.*s", TEXT_ARGS(line));

    if (!staged->theme || !opened_from(options, &staged->opened, err))
        staged->opened = (struct opened){0};
    else if (set_view_model(options, staged, err))
        return true;
    staged_close(staged);
    return false;
}

void staged_close(struct staged *staged)
{
    if (staged->model != staged->origin)
        view_model_free(staged->model);
    view_model_free(staged->origin);
    if (staged->opened.trace)
        opened_close(&staged->opened);
    theme_free(staged->theme);
    buffer_free(&staged->theme_problems);
    buffer_free(&staged->title);
}
