/* The event loop of two stacked runs. Each has an app of its own, for its scene, results and tasks;
 * the keys go to the one that has the focus. */
#include "footer.h"
#include "layup/tui/viewer.h"
#include "tui/actions/keymap.h"
#include "tui/actions/theme_actions.h"
#include "tui/app/jobs.h"
#include "tui/term/flow_control.h"
#include "tui/term/signals.h"
#include "tui/term/terminal.h"
#include "tui/term/terminfo.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>

enum { PATIENCE_MS = 9, BUSY_RETRY_MS = 20, NS_PER_MS = 1000000 };

struct pair {
    struct app apps[SIDE_COUNT];
    struct comparison comparison;
    struct keyboard *keyboard;
    struct flow_control flow;
    struct grid grid;
    int64_t due; /* when the next frame must be drawn; 0 if none is needed */

    struct verdict verdict;
    struct table *difference;
    uint64_t difference_key;
};

/* It is the first app's, so the task's own scene is the run before. */
struct pair_task {
    struct task task;
    struct pair *pair;
    struct scene after;
    uint64_t selection;
    struct verdict verdict;
};

static void add_pair_task(struct pair *pair, const struct task_type *type)
{
    struct pair_task *self = task_add(&pair->apps[BEFORE], type, 0);
    self->pair = pair;
    self->after = pair->apps[AFTER].scene;
    self->selection = selection_key(&self->task.scene);
    view_model_ref(self->after.model);
}

static void destroy_pair_task(struct task *task)
{
    view_model_unref(((struct pair_task *)task)->after.model);
    table_free(task->value);
}

static bool run_verdict(struct task *task, struct error *err)
{
    struct pair_task *self = (struct pair_task *)task;
    return comparison_verdict(&task->scene, &self->after, &task->cancel, &self->verdict, err);
}

static void finish_verdict(struct app *app, struct task *task)
{
    struct pair_task *self = (struct pair_task *)task;
    self->pair->verdict = self->verdict;
    self->pair->comparison.sentence =
        task_check(app, task) ? self->pair->verdict.sentence : "The runs could not be compared.";
    app->needs_drawing = true;
}

static const struct task_type verdict_type = {
    .size = sizeof(struct pair_task),
    .run = run_verdict,
    .finish = finish_verdict,
    .destroy = destroy_pair_task,
};

static uint64_t difference_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    return selection_key(&app->scene);
}

static bool run_difference(struct task *task, struct error *err)
{
    const struct pair_task *self = (const struct pair_task *)task;
    task->value = comparison_difference(&task->scene, &self->after, &task->cancel, err);
    return task->value != NULL;
}

static void finish_difference(struct app *app, struct task *task)
{
    struct pair_task *self = (struct pair_task *)task;
    task_check(app, task);
    table_free(self->pair->difference);
    self->pair->comparison.difference = self->pair->difference = task->value;
    self->pair->difference_key = self->selection;
    task->value = NULL;
    app->needs_drawing = true;
}

static const struct task_type difference_type = {
    .size = sizeof(struct pair_task),
    .key = difference_key,
    .run = run_difference,
    .finish = finish_difference,
    .destroy = destroy_pair_task,
};

static struct app *focused(struct pair *pair)
{
    return &pair->apps[pair->comparison.focus];
}

/* The moves, and the few other actions that mean the same for two runs. */
static bool applies(const struct action *action)
{
    for (const struct action *move = move_actions; move->name; move++)
        if (action == move)
            return true;
    return action == action_named("quit") || action == action_named("redraw") ||
           action == action_named("suspend");
}

static void take_key(struct pair *pair, const struct key *key)
{
    if (key->type != PRESSED_KEY)
        return;
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++)
        buffer_clear(&pair->apps[side].status);
    struct app *app = focused(pair);
    const struct action *action = keymap_action(key->name);
    if (action == action_named("focus"))
        pair->comparison.focus = !pair->comparison.focus;
    else if (applies(action))
        action_run(app, action, "");
    else
        app_say(app, ROLE_BAR, "%s does nothing in a comparison; open one run for that", key->name);
    app->needs_drawing = true;
}

static bool is_quitting(const struct pair *pair)
{
    return pair->apps[BEFORE].is_quitting || pair->apps[AFTER].is_quitting;
}

static void measure(struct pair *pair)
{
    struct comparison *comparison = &pair->comparison;
    terminal_measure(pair->flow.terminal, &comparison->width, &comparison->height);
    comparison_settle(comparison);
}

static void take_events(struct pair *pair, int limit)
{
    struct pollfd sources[] = {{terminal_descriptor(pair->flow.terminal), POLLIN, 0},
                               {signals_descriptor(), POLLIN, 0}};
    int until_key = keyboard_timeout(pair->keyboard);
    poll(sources, COUNT_OF(sources),
         limit < 0       ? until_key
         : until_key < 0 ? limit
                         : MIN(limit, until_key));
    for (int number; (number = signals_next()) != 0;) {
        app_take_signal(focused(pair), number);
        measure(pair);
    }
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++)
        tasks_collect(&pair->apps[side]);

    for (struct key key; !is_quitting(pair);) {
        comparison_settle(&pair->comparison);
        if (keyboard_next(pair->keyboard, &key))
            take_key(pair, &key);
        else if (poll(sources, 1, 0) <= 0)
            break;
        else if (!keyboard_read(pair->keyboard, sources[0].fd))
            app_hang_up(focused(pair));
    }
}

static void draw(struct pair *pair)
{
    comparison_draw(&pair->comparison, &pair->grid);
    const struct app *speaker = &pair->apps[pair->apps[AFTER].status.size ? AFTER : BEFORE];
    footer_draw_comparison(speaker, pair->comparison.footer, &pair->grid);
    flow_control_note_frame(&pair->flow, terminal_show(pair->flow.terminal, &pair->grid));
    pair->due = 0;
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        pair->apps[side].needs_drawing = false;
        jobs_note_frame(&pair->apps[side]);
    }
}

/* Starts the work that the scenes call for, and draws if it is time. Gives how many milliseconds
 * the loop may then sleep, or -1. */
static int update(struct pair *pair)
{
    struct app *first = &pair->apps[BEFORE];
    bool is_stale = pair->difference_key != selection_key(&first->scene), is_awaiting = is_stale;
    pair->comparison.is_difference_stale = is_stale;
    if (is_stale && !task_find(first, &difference_type, 0))
        add_pair_task(pair, &difference_type);
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        struct app *app = &pair->apps[side];
        jobs_update(app);
        tasks_update(app);
        is_awaiting |= jobs_are_worth_awaiting(app);
        if (app->needs_drawing && !pair->due)
            pair->due = monotonic_ns() + (int64_t)PATIENCE_MS * NS_PER_MS;
    }
    if (!pair->due)
        return -1;
    int64_t left = pair->due - monotonic_ns();
    if (is_awaiting && left > 0)
        return (int)(left / NS_PER_MS) + 1;
    if (flow_control_holds_frames(&pair->flow))
        return BUSY_RETRY_MS;
    draw(pair);
    return -1;
}

static void run_loop(struct pair *pair, struct terminal *terminal, const char *setting_problems)
{
    pair->flow = (struct flow_control){.terminal = terminal, .keyboard = pair->keyboard};
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        pair->apps[side].terminal = terminal;
        pair->apps[side].flow = &pair->flow;
        pair->apps[side].needs_drawing = true;
    }
    app_apply_settings(focused(pair), setting_problems);
    terminal_set_mouse(terminal, false);
    flow_control_ask_if_due(&pair->flow);
    measure(pair);
    while (!is_quitting(pair)) {
        int limit = update(pair);
        flow_control_ask_if_due(&pair->flow);
        take_events(pair, limit);
    }
    if (signals_ending() != SIGHUP)
        flow_control_drain(&pair->flow);
}

bool viewer_compare(const struct comparison *start, const struct range asked[SIDE_COUNT],
                    const char *setting_problems, struct error *err)
{
    const char *type = terminfo_name();
    if (!type)
        return fail(err, "no terminal descriptions found; install ncurses-base or use --size");
    if (!signals_catch(terminal_rescue, err))
        return false;

    struct pair *pair = xcalloc(1, sizeof *pair);
    pair->comparison = *start;
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        struct app *app = &pair->apps[side];
        app->scene = *start->scenes[side];
        app->scene.window = asked[side];
        app->thread = pthread_self();
        pair->comparison.scenes[side] = &app->scene;
        pair->comparison.results[side] = &app->results;
    }
    add_pair_task(pair, &verdict_type);
    pair->apps[BEFORE].scene.window = start->scenes[BEFORE]->window;

    pair->keyboard = keyboard_new(type);
    bool ok = pair->keyboard ||
              fail(err, "cannot read keys from a terminal of type '%s': %s", type, strerror(errno));
    struct terminal *terminal = ok ? terminal_open(type, err) : NULL;
    ok = terminal != NULL;
    if (ok)
        run_loop(pair, terminal, setting_problems);
    terminal_close(terminal);

    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        tasks_end_all(&pair->apps[side]);
        results_free(&pair->apps[side].results);
        buffer_free(&pair->apps[side].status);
    }
    signals_release();
    keyboard_free(pair->keyboard);
    keymap_reset();
    grid_free(&pair->grid);
    table_free(pair->difference);
    free(pair);
    if (signals_ending())
        raise(signals_ending());
    return ok;
}
