/* The event loop: wait, take every key that has come, start the work they call for, draw once. */
#include "layup/tui/viewer.h"

#include "footer.h"
#include "layup/render/annotations.h"
#include "tui/actions/export.h"
#include "tui/actions/find_actions.h"
#include "tui/actions/headline.h"
#include "tui/actions/keymap.h"
#include "tui/actions/pair_actions.h"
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
#include <unistd.h>

/* How long a frame waits for its results before it is drawn without them. */
enum { PATIENCE_MS = 9 };
enum { BUSY_RETRY_MS = 20 }; /* nothing signals that a terminal has sent all */

struct loop {
    struct app apps[SIDE_COUNT]; /* one for each run that is shown */
    size_t app_count;
    struct pair pair; /* where there are two */
    struct keyboard *keyboard;
    struct flow_control flow;
    struct grid grid;
    int news;    /* as in struct viewer_source, until the pipe closes */
    int64_t due; /* when the next frame must be drawn; 0 if none is needed */
    bool is_terminal_busy;
};

static struct app *focused(struct loop *loop)
{
    return &loop->apps[loop->pair.comparison.focus];
}

static void pass_key(struct loop *loop, struct key key)
{
    /* A release would take away what the press had to say. */
    for (size_t i = 0; i < loop->app_count && key.type != MOUSE_RELEASE; i++)
        buffer_clear(&loop->apps[i].status);
    struct app *app = focused(loop);
    if (app->dialog && key_is(&key, "Ctrl-l"))
        terminal_redraw(app->terminal);
    else if (app->dialog && !key_is(&key, "Ctrl-z"))
        app->dialog->take_key(app, &key);
    else if (!app->pair || key.type == PRESSED_KEY || pair_aim_mouse(app->pair, &key))
        actions_take_key(focused(loop), &key);
    app_settle(focused(loop));
    app->needs_drawing = true;
}

static void take_key(struct loop *loop, const struct key *key)
{
    /* Escape with a key close behind it looks like Alt, which only a prompt has a use for. */
    if (key->has_alt && !prompt_wants_alt(focused(loop), key))
        pass_key(loop, (struct key){.type = PRESSED_KEY, .name = "Esc"});
    pass_key(loop, *key);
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

static void take_news(struct loop *loop)
{
    struct app *app = loop->apps;
    if (read(loop->news, &app->news, sizeof app->news) > 0)
        app_say(app, app->news.is_failure ? ROLE_BAR_ERROR : ROLE_BAR, "%s: %s", app->news.state,
                app->news.text);
    else
        loop->news = 0;
}

static void take_events(struct loop *loop)
{
    struct pollfd sources[] = {{terminal_descriptor(loop->flow.terminal), POLLIN, 0},
                               {signals_descriptor(), POLLIN, 0},
                               {loop->news ? loop->news : -1, POLLIN, 0}};
    poll(sources, COUNT_OF(sources), wait_limit(loop));
    if (sources[2].revents)
        take_news(loop);
    for (int number; (number = signals_next()) != 0;)
        app_take_signal(focused(loop), number);
    for (size_t i = 0; i < loop->app_count; i++)
        tasks_collect(&loop->apps[i]);
    if (loop->apps->pair)
        pair_settle(&loop->pair);
    else
        reopen_update(loop->apps);

    for (struct key key; !focused(loop)->is_quitting;) {
        if (keyboard_next(loop->keyboard, &key))
            take_key(loop, &key);
        else if (poll(sources, 1, 0) <= 0)
            break;
        else if (!keyboard_read(loop->keyboard, sources[0].fd))
            app_hang_up(focused(loop));
    }
}

static void draw_annotations(const struct app *app, struct grid *grid)
{
    struct arena arena = {0};
    struct flags flags = bookmarks_as_flags(&app->marks, &arena);
    annotations_draw(&app->scene, &app->results, flags.items, flags.count, grid);
    arena_free(&arena);
}

/* The other run may have an error to show. */
static const struct app *speaker(struct loop *loop)
{
    for (size_t i = 0; i < loop->app_count && !focused(loop)->status.size; i++)
        if (loop->apps[i].status.size)
            return &loop->apps[i];
    return focused(loop);
}

static void draw(struct loop *loop)
{
    struct app *app = focused(loop);
    const struct scene *scene = &app->scene;
    if (app->pair) {
        comparison_draw(&app->pair->comparison, &loop->grid);
    } else {
        grid_reset(&loop->grid, scene->width, scene->height, scene->model->caps.has_unicode);
        frame_draw(scene, &app->results, &loop->grid);
        draw_annotations(app, &loop->grid);
    }
    footer_draw(speaker(loop), &loop->grid);
    if (app->dialog)
        app->dialog->draw(app, &loop->grid);
    flow_control_note_frame(&loop->flow, terminal_show(app->terminal, &loop->grid));
    loop->due = 0;
    for (size_t i = 0; i < loop->app_count; i++) {
        loop->apps[i].needs_drawing = false;
        jobs_note_frame(&loop->apps[i]);
    }
    reopen_read_on(app);
}

/* Starts the work that the scenes call for. Gives whether a frame should wait for some of it. */
static bool update(struct loop *loop)
{
    for (struct app *app = loop->apps; app < loop->apps + loop->app_count; app++) {
        theme_update(app);
        if (!app->pair)
            headline_update(app);
        tail_update(app);
        sort_update(app);
        fit_update(app);
        search_task_update(app);
    }
    if (loop->apps->pair) {
        pair_settle(&loop->pair);
        pair_update(&loop->pair);
    }
    bool is_awaiting = loop->pair.comparison.is_difference_stale;
    for (struct app *app = loop->apps; app < loop->apps + loop->app_count; app++) {
        jobs_update(app);
        tasks_update(app);
        is_awaiting |= jobs_are_worth_awaiting(app);
        if (app->needs_drawing && !loop->due)
            loop->due = monotonic_ns() + PATIENCE_MS * NS_PER_MS;
    }
    return is_awaiting;
}

static void run_loop(struct loop *loop, struct terminal *terminal, const char *setting_problems)
{
    loop->flow = (struct flow_control){.terminal = terminal, .keyboard = loop->keyboard};
    for (size_t i = 0; i < loop->app_count; i++) {
        loop->apps[i].terminal = terminal;
        loop->apps[i].flow = &loop->flow;
    }
    struct app *first = loop->apps;
    flow_control_ask_if_due(&loop->flow);
    app_apply_settings(first, setting_problems);
    app_measure(first);
    for (size_t i = 0; i < loop->app_count; i++)
        if (!loop->apps[i].scene.model->options.fit.lines)
            fit_if_crowded(&loop->apps[i]);
    first->reads_on = app_is_partial(first);

    while (!focused(loop)->is_quitting) {
        bool is_awaiting = update(loop);
        bool is_due = loop->due && (!is_awaiting || monotonic_ns() >= loop->due);
        loop->is_terminal_busy = is_due && flow_control_holds_frames(&loop->flow);
        if (is_due && !loop->is_terminal_busy)
            draw(loop);
        flow_control_ask_if_due(&loop->flow);
        take_events(loop);
    }
    if (signals_ending() != SIGHUP)
        flow_control_drain(&loop->flow);
}

/* Takes over the scene's reference to its model. */
static struct app *add_app(struct loop *loop, struct scene *start, struct error *err)
{
    struct app *app = &loop->apps[loop->app_count++];
    app->scene = *start;
    app->scene.is_interactive = true;
    app->thread = pthread_self();
    app->failure = err;
    start->model = NULL;
    return app;
}

static void free_app(struct app *app)
{
    results_free(&app->results);
    view_model_unref(app->scene.model);
    theme_unref(app->wanted_theme);
    buffer_free(&app->theme_problems);
    bookmarks_free(&app->marks);
    prompt_history_free(&app->prompt_history);
    buffer_free(&app->status);
}

static struct loop *loop_new(struct error *err)
{
    if (!terminfo_name())
        fail(err, "no terminal descriptions found; install ncurses-base or try layup show");
    else if (signals_catch(terminal_rescue, err))
        return xcalloc(1, sizeof(struct loop));
    return NULL;
}

static bool run_and_free(struct loop *loop, const char *setting_problems, struct error *err)
{
    const char *type = terminfo_name();
    loop->keyboard = keyboard_new(type);
    if (!loop->keyboard)
        fail(err, "cannot read keys from a terminal of type '%s': %s", type, strerror(errno));
    struct terminal *terminal = loop->keyboard ? terminal_open(type, err) : NULL;
    bool ok = terminal != NULL;
    if (ok)
        run_loop(loop, terminal, setting_problems);
    terminal_close(terminal);

    for (struct app *app = loop->apps; app < loop->apps + loop->app_count; app++) {
        app->terminal = NULL;
        if (!signals_ending())
            export_announce_unfinished(app);
        tasks_end_all(app);
        ok &= !app->has_failed;
    }
    signals_release();
    for (size_t i = 0; i < loop->app_count; i++)
        free_app(&loop->apps[i]);
    pair_free(&loop->pair);
    keyboard_free(loop->keyboard);
    keymap_reset();
    grid_free(&loop->grid);
    free(loop);
    if (signals_ending())
        raise(signals_ending());
    return ok;
}

bool viewer_run(struct scene *start, const struct viewer_source *source,
                const char *setting_problems, struct error *err)
{
    struct loop *loop = loop_new(err);
    if (!loop)
        return false;
    struct app *app = add_app(loop, start, err);
    app->source = source;
    loop->news = source->news;
    const struct trace *trace = app->scene.model->trace;
    if (trace->warning_count)
        app_say(app, ROLE_BAR_WARNING, "%s", trace->warnings[0]);
    if (source->note)
        app_say(app, ROLE_BAR_WARNING, "%s", source->note);
    struct error problem;
    if (!bookmarks_open(&app->marks, source->identity, &problem))
        app_say(app, ROLE_BAR_WARNING, "%s", problem.message);
    return run_and_free(loop, setting_problems, err);
}

bool viewer_compare(const struct comparison *start, const struct range asked[SIDE_COUNT],
                    const char *setting_problems, struct error *err)
{
    struct loop *loop = loop_new(err);
    if (!loop)
        return false;
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++)
        add_app(loop, start->scenes[side], err);
    pair_start(&loop->pair, loop->apps, start, asked);
    return run_and_free(loop, setting_problems, err);
}

bool viewer_marks(const char *identity, struct arena *arena, struct flags *flags, struct error *err)
{
    struct bookmarks marks;
    bool ok = bookmarks_open(&marks, identity, err);
    *flags = bookmarks_as_flags(&marks, arena);
    bookmarks_free(&marks);
    return ok;
}
