#include "arrange.h"

bool app_rearrange(struct app *app, const struct arrangement *arrangement)
{
    struct error err;
    const struct stage *stage = stage_rearranged(app->scene.stage, arrangement, &err);
    if (stage)
        app_replace_stage(app, stage);
    else
        app_say(app, ROLE_BAR_ERROR, "%s", err.message);
    return stage != NULL;
}

static void hide(struct app *app, uint32_t state, bool is_isolating)
{
    const struct stage *stage = app->scene.stage;
    const struct trace *trace = stage->trace;
    if (stage->stored) {
        app_say(app, ROLE_BAR, "These tables are finished; i switches a column off");
        return;
    }
    bool *hidden = allocate(trace->state_count, sizeof *hidden);
    if (!hidden) {
        app_say(app, ROLE_BAR_ERROR, "Not hidden: out of memory");
        return;
    }
    for (size_t i = 0; i < trace->state_count; i++)
        hidden[i] = is_isolating || (stage->hidden_states && stage->hidden_states[i]);
    hidden[state] = !is_isolating;

    struct arrangement arrangement = stage->arrangement;
    arrangement.hidden_states = hidden;
    if (app_rearrange(app, &arrangement))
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
    const struct trace *trace = app->scene.stage->trace;
    struct arrangement arrangement = app->scene.stage->arrangement;
    bool *hidden = allocate(trace->state_count, sizeof *hidden);
    if (!hidden) {
        app_say(app, ROLE_BAR_ERROR, "Not shown: out of memory");
        return;
    }
    memcpy(hidden, arrangement.hidden_states, trace->state_count * sizeof *hidden);
    hidden[state] = false;
    arrangement.hidden_states = memchr(hidden, true, trace->state_count) ? hidden : NULL;
    if (app_rearrange(app, &arrangement))
        app_say(app, ROLE_BAR, "Showing %.200s again", trace->states[state].name);
    free(hidden);
}

void app_show_all_states(struct app *app)
{
    struct arrangement arrangement = app->scene.stage->arrangement;
    arrangement.hidden_states = NULL;
    if (app_rearrange(app, &arrangement))
        app_say(app, ROLE_BAR, "All states are shown");
}
