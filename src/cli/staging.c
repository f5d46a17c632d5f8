#include "staging.h"

#include "arranging.h"
#include "console.h"
#include "layup/base/lines.h"

bool wants_colour(const struct options *options, bool is_terminal)
{
    if (options->colour == COLOUR_AUTO)
        return is_terminal && !look_forbids_colour();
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

struct stage_request staged_request(const struct options *options, const struct staged *staged)
{
    return (struct stage_request){
        .store = staged->opened.inquiry.store,
        .theme = staged->theme,
        .has_unicode = staged->has_unicode,
        .title = buffer_string(&staged->title),
        .row_pattern = options->rows,
        .hide_pattern = options->hide,
        .jobs = staged->opened.inquiry.jobs,
        .is_connected = options->reading.connected,
    };
}

static bool set_stage(const struct options *options, struct staged *staged, struct error *err)
{
    const struct inquiry *inquiry = &staged->opened.inquiry;
    write_title(options, &staged->title);
    struct stage_request request = staged_request(options, staged);
    staged->origin = stage_new(&request, err);
    staged->stage = staged->origin ? arrange_as_asked(options, inquiry, staged->origin, err) : NULL;
    if (!staged->stage)
        return false;
    staged->scene =
        scene_new(staged->stage, inquiry->selection.window, inquiry->selection.view, 80, 24);
    staged->source = options_command(options);
    staged->scene.source = &staged->source;
    staged->scene.step = options->step;
    return !staged->title.failed || fail_memory(err);
}

bool staged_from(const struct options *options, enum colour_depth depth, struct staged *staged,
                 struct error *err)
{
    *staged = (struct staged){0};
    staged->has_unicode = look_set_locale();
    staged->theme = theme_load(options->theme, depth, &staged->theme_problems, err);
    if (staged->theme && staged->theme->settings.is_ascii)
        staged->has_unicode = false;
    for (struct text rest = buffer_text(&staged->theme_problems), line;
         text_next_line(&rest, &line);)
        console_warning("%.*s", TEXT_ARGS(line));

    if (!staged->theme || !opened_from(options, &staged->opened, err))
        staged->opened = (struct opened){0};
    else if (set_stage(options, staged, err))
        return true;
    staged_close(staged);
    return false;
}

void staged_close(struct staged *staged)
{
    if (staged->stage != staged->origin)
        stage_free(staged->stage);
    stage_free(staged->origin);
    if (staged->opened.trace)
        opened_close(&staged->opened);
    theme_free(staged->theme);
    buffer_free(&staged->theme_problems);
    buffer_free(&staged->title);
}
