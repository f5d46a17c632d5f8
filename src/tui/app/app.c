#include "app.h"

#include "pair.h"
#include "tui/term/flow_control.h"
#include "tui/term/signals.h"
#include "tui/term/terminal.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void app_say(struct app *app, enum role role, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    buffer_clear(&app->status);
    buffer_add_string(&app->status, text);
    app->status_role = role;
    app->needs_drawing = true;
}

bool app_require_whole(struct app *app)
{
    if (app_is_partial(app))
        app_say(app, ROLE_BAR_WARNING, "That must wait until the whole trace has been read");
    return !app_is_partial(app);
}

void app_settle(struct app *app)
{
    scene_settle(&app->scene);
    if (app->pair)
        pair_settle(app->pair);
}

void app_measure(struct app *app)
{
    if (app->pair)
        terminal_measure(app->terminal, &app->pair->comparison.width,
                         &app->pair->comparison.height);
    else
        terminal_measure(app->terminal, &app->scene.width, &app->scene.height);
    app_settle(app);
    app->needs_drawing = true;
}

void app_resume(struct app *app)
{
    /* After `bg`, waiting for the terminal would stop the job that shares the process group. */
    if (*app->news.state && tcgetpgrp(terminal_descriptor(app->terminal)) != getpgrp()) {
        app->is_quitting = true;
        return;
    }
    terminal_resume(app->terminal);
    app->is_quitting |= signals_ending() != 0;
    app_measure(app);
}

void app_suspend(struct app *app)
{
    flow_control_drain(app->flow);
    terminal_leave(app->terminal);
    signals_stop_program();
    app_resume(app);
}

void app_take_signal(struct app *app, int number)
{
    if (number == SIGTSTP) {
        app_suspend(app);
    } else if (number == SIGCONT) {
        app_resume(app);
    } else if (number == SIGWINCH) {
        app_measure(app);
    } else {
        app->is_quitting = true;
    }
}

/* Where SIGHUP is ignored, as under nohup, the viewer just quits. */
void app_hang_up(struct app *app)
{
    app->is_quitting = true;
    raise(SIGHUP);
}

/* Results point into their model, so they are freed with it. */
void app_replace_model(struct app *app, const struct view_model *model)
{
    const struct view_model *old = app->scene.model;
    results_free(&app->results);
    scene_set_model(&app->scene, model);
    view_model_unref(old);
    app->needs_drawing = true;
}
