/* The event loop: wait, take every key that has come, start the work they call for, draw once. */
#include "layup/tui/viewer.h"

#include "footer.h"
#include "layup/render/annotations.h"
#include "tui/actions/export.h"
#include "tui/actions/find_actions.h"
#include "tui/actions/headline.h"
#include "tui/actions/keymap.h"
#include "tui/actions/reopen.h"
#include "tui/actions/row_actions.h"
#include "tui/actions/tail.h"
#include "tui/actions/theme_actions.h"
#include "tui/app/jobs.h"
#include "tui/term/flow_control.h"
#include "tui/term/signals.h"
#include "tui/term/terminal.h"
#include "tui/term/terminfo.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

/* How long a frame waits for its results before it is drawn without them. */
enum { PATIENCE_MS = 9, NS_PER_MS = 1000000 };
enum { BUSY_RETRY_MS = 20 }; /* nothing signals that a terminal has sent all */

struct loop {
    struct app app;
    struct keyboard *keyboard;
    struct flow_control flow;
    struct grid grid;
    int64_t due; /* when the next frame must be drawn; 0 if none is needed */
    bool is_terminal_busy;
};

static void pass_key(struct app *app, const struct key *key)
{
    if (key->type != MOUSE_RELEASE) /* or it would take away what the press had to say */
        buffer_clear(&app->status);
    if (app->dialog && key_is(key, "Ctrl-l"))
        terminal_redraw(app->terminal);
    else if (app->dialog && !key_is(key, "Ctrl-z"))
        app->dialog->take_key(app, key);
    else
        actions_take_key(app, key);
    scene_settle(&app->scene);
    app->needs_drawing = true;
}

static void take_key(struct app *app, const struct key *key)
{
    /* Escape with a key close behind it looks like Alt, which only a prompt has a use for. */
    if (key->has_alt && !prompt_wants_alt(app, key))
        pass_key(app, &(struct key){.type = PRESSED_KEY, .name = "Esc"});
    pass_key(app, key);
}

static int wait_limit(const struct loop *loop)
{
    int limit = keyboard_timeout(loop->keyboard);
    if (!loop->due)
        return limit;
    int64_t left = loop->due - monotonic_ns();
    int until_frame = left > 0 ? (int)(left / NS_PER_MS) + 1 : 0;
    if (loop->is_terminal_busy)
        until_frame = BUSY_RETRY_MS;
    return limit < 0 ? until_frame : MIN(limit, until_frame);
}

static void take_events(struct loop *loop)
{
    struct app *app = &loop->app;
    struct pollfd sources[] = {{terminal_descriptor(app->terminal), POLLIN, 0},
                               {signals_descriptor(), POLLIN, 0}};
    poll(sources, COUNT_OF(sources), wait_limit(loop));
    for (int number; (number = signals_next()) != 0;)
        app_take_signal(app, number);
    tasks_collect(app);
    reopen_update(app);

    for (struct key key; !app->is_quitting;) {
        if (keyboard_next(loop->keyboard, &key))
            take_key(app, &key);
        else if (poll(sources, 1, 0) <= 0)
            break;
        else if (!keyboard_read(loop->keyboard, sources[0].fd))
            app_hang_up(app);
    }
}

static void draw_annotations(const struct app *app, struct grid *grid)
{
    struct flag *flags = xcalloc(app->marks.list.count, sizeof *flags);
    size_t count = app->marks.list.count;
    for (size_t i = 0; i < count; i++) {
        const struct bookmark *mark = &app->marks.list.items[i];
        flags[i] = (struct flag){mark->place.cursor_time, mark->name};
    }
    annotations_draw(&app->scene, &app->results, flags, count, grid);
    free(flags);
}

static void draw(struct loop *loop)
{
    struct app *app = &loop->app;
    const struct scene *scene = &app->scene;
    grid_reset(&loop->grid, scene->width, scene->height, scene->model->caps.has_unicode);
    frame_draw(scene, &app->results, &loop->grid);
    draw_annotations(app, &loop->grid);
    footer_draw(app, &loop->grid);
    if (app->dialog)
        app->dialog->draw(app, &loop->grid);
    flow_control_note_frame(&loop->flow, terminal_show(app->terminal, &loop->grid));
    app->needs_drawing = false;
    loop->due = 0;
    jobs_note_frame(app);
    reopen_read_on(app);
}

static bool run_loop(struct loop *loop, const char *setting_problems)
{
    struct app *app = &loop->app;
    loop->flow = (struct flow_control){.terminal = app->terminal, .keyboard = loop->keyboard};
    app->flow = &loop->flow;
    flow_control_ask_if_due(app->flow);
    struct error problem;
    if (!bookmarks_open(&app->marks, app->source->identity, &problem))
        app_say(app, ROLE_BAR_WARNING, "%s", problem.message);
    app_apply_settings(app, setting_problems);
    app_measure(app);
    fit_if_crowded(app);
    app->reads_on = app_is_partial(app);

    while (!app->is_quitting) {
        theme_update(app);
        headline_update(app);
        tail_update(app);
        fit_update(app);
        search_task_update(app);
        jobs_update(app);
        tasks_update(app);
        if (app->needs_drawing && !loop->due)
            loop->due = monotonic_ns() + (int64_t)PATIENCE_MS * NS_PER_MS;
        bool is_due = loop->due && (!jobs_are_worth_awaiting(app) || monotonic_ns() >= loop->due);
        loop->is_terminal_busy = is_due && flow_control_holds_frames(app->flow);
        if (is_due && !loop->is_terminal_busy)
            draw(loop);
        flow_control_ask_if_due(app->flow);
        take_events(loop);
    }
    return !app->has_failed;
}

bool viewer_run(struct scene *start, const struct viewer_source *source,
                const char *setting_problems, struct error *err)
{
    const char *type = terminfo_name();
    if (!type)
        return fail(err, "no terminal descriptions found; install ncurses-base or try layup show");
    if (!signals_catch(terminal_rescue, err))
        return false;

    struct loop loop = {.app = {.scene = *start, .failure = err}, .keyboard = keyboard_new(type)};
    struct app *app = &loop.app;
    app->source = source;
    app->thread = pthread_self();
    start->model = NULL;
    app->scene.is_interactive = true;
    const struct trace *trace = app->scene.model->trace;
    if (trace->warning_count)
        app_say(app, ROLE_BAR_WARNING, "%s", trace->warnings[0]);
    bool ok = loop.keyboard ||
              fail(err, "cannot read keys from a terminal of type '%s': %s", type, strerror(errno));
    app->terminal = ok ? terminal_open(type, err) : NULL;
    ok = app->terminal && run_loop(&loop, setting_problems);

    if (app->flow && signals_ending() != SIGHUP)
        flow_control_drain(app->flow);
    terminal_close(app->terminal);
    app->terminal = NULL;
    if (!signals_ending())
        export_announce_unfinished(app);
    tasks_end_all(app);
    signals_release();
    keyboard_free(loop.keyboard);
    grid_free(&loop.grid);
    results_free(&app->results);
    view_model_unref(app->scene.model);
    keymap_reset();
    theme_unref(app->wanted_theme);
    buffer_free(&app->theme_problems);
    bookmarks_free(&app->marks);
    prompt_history_free(&app->prompt_history);
    buffer_free(&app->status);
    if (signals_ending())
        raise(signals_ending());
    return ok && !app->has_failed;
}
