#include "view_options.h"

void app_rearrange(struct app *app, const struct view_options *options)
{
    app_replace_model(app, view_model_with_options(app->scene.model, options));
}

static void hide(struct app *app, uint32_t state, bool is_isolating)
{
    const struct view_model *model = app->scene.model;
    const struct trace *trace = model->trace;
    if (model->stored) {
        app_say(app, ROLE_BAR, "A .stats file has no intervals to hide; press i to hide a column");
        return;
    }
    bool *hidden = xcalloc(trace->state_count, sizeof *hidden);
    for (size_t i = 0; i < trace->state_count; i++)
        hidden[i] = is_isolating || (model->hidden_states && model->hidden_states[i]);
    hidden[state] = !is_isolating;

    struct view_options options = model->options;
    options.hidden_states = hidden;
    app_rearrange(app, &options);
    app_say(app, ROLE_BAR, "%s %.200s; X shows all", is_isolating ? "Showing only" : "Hid",
            trace->states[state].name);
    free(hidden);
}

void app_hide_state(struct app *app, uint32_t state)
{
    hide(app, state, false);
}

void app_isolate_state(struct app *app, uint32_t state)
{
    hide(app, state, true);
}

void app_show_state(struct app *app, uint32_t state)
{
    const struct trace *trace = app->scene.model->trace;
    struct view_options options = app->scene.model->options;
    bool *hidden = xcalloc(trace->state_count, sizeof *hidden);
    memcpy(hidden, options.hidden_states, trace->state_count * sizeof *hidden);
    hidden[state] = false;
    options.hidden_states = memchr(hidden, true, trace->state_count) ? hidden : NULL;
    app_rearrange(app, &options);
    app_say(app, ROLE_BAR, "Showing %.200s again", trace->states[state].name);
    free(hidden);
}

void app_show_all_states(struct app *app)
{
    struct view_options options = app->scene.model->options;
    options.hidden_states = NULL;
    options.counter_pattern = NULL;
    options.shows_quiet_rows = true;
    const char *what = scene_band_list(&app->scene)->quiet_count ? "rows and states" : "states";
    app_rearrange(app, &options);
    app_say(app, ROLE_BAR, "All %s are shown", what);
}
