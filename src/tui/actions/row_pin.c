/* Pins rows to the top: the cursor's, or the culprit with the median rank beside it. */
#include "layup/render/outliers.h"
#include "row_actions.h"

static bool pin_holds(const struct trace *trace, struct row_id pin, struct row_id row)
{
    for (size_t i = 0; i < trace->rows[pin.view].items[pin.row].thread_count; i++)
        if (pin_row_in(trace, pin, i, row.view) == row.row)
            return true;
    return false;
}

/* Gives whether a pin held the row. */
static bool let_go(const struct trace *trace, struct view_options *options, struct row_id row)
{
    size_t count = options->pin_count;
    options->pin_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!pin_holds(trace, options->pins[i], row))
            options->pins[options->pin_count++] = options->pins[i];
    return options->pin_count < count;
}

static bool has_room(struct app *app, size_t pin_count)
{
    if (pin_count >= PIN_LIMIT)
        app_say(app, ROLE_BAR, "At most %d rows can be pinned; p on one of them lets it go",
                PIN_LIMIT);
    return pin_count < PIN_LIMIT;
}

void act_pin(struct app *app, int unused)
{
    (void)unused;
    if (!require_row(app))
        return;
    const struct scene *scene = &app->scene;
    const struct band_list *list = scene_band_list(scene);
    struct row_id pin = {scene->view, list->bands[scene->cursor_band].row};
    struct view_options options = scene->model->options;
    bool is_new = !let_go(scene->model->trace, &options, pin);
    if (is_new && !has_room(app, MAX(options.pin_count, list->pinned_row_count)))
        return;
    if (is_new)
        options.pins[options.pin_count++] = pin;
    app_rearrange(app, &options);
    app_say(app, ROLE_BAR, is_new ? "%s is pinned to the top" : "%s is back in its place",
            scene->model->trace->rows[pin.view].items[pin.row].label);
}

struct median_task {
    struct task task;
    struct row_id subject;
    struct median median;
};

static uint64_t median_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    return app->scene.model->filter_key;
}

static bool compute_median(struct task *task, struct error *err)
{
    struct median_task *self = (struct median_task *)task;
    return median_find(&task->scene, self->subject, &task->cancel, &self->median, err);
}

static void pin_pair(struct app *app, struct task *task)
{
    const struct median_task *self = (struct median_task *)task;
    const struct median *median = &self->median;
    struct scene *scene = &app->scene;
    const struct trace *trace = scene->model->trace;
    if (!task_check(app, task))
        return;
    struct row_id pair[] = {self->subject, {self->subject.view, median->row}};
    size_t count = median->row == self->subject.row ? 1 : 2;
    struct view_options options = scene->model->options;
    for (size_t i = 0; i < count; i++)
        let_go(trace, &options, pair[i]);
    if (!has_room(app, options.pin_count + count - 1))
        return;
    memmove(options.pins + count, options.pins, options.pin_count * sizeof *pair);
    memcpy(options.pins, pair, count * sizeof *pair);
    options.pin_count += count;
    app_rearrange(app, &options);
    if (2 * scene_band_list(scene)->pinned_count > scene->layout.page && trace->rank_count > 1)
        scene_set_view(scene, VIEW_RANK); /* their threads are too many to stay in sight */
    scene->cursor_band = 0;
    scene_settle(scene);

    const struct row *rows = trace->rows[self->subject.view].items;
    const char *noun = self->subject.view == VIEW_RANK ? "rank" : "thread";
    const char *state = trace->states[median->state].shown_name;
    if (count == 1)
        app_say(app, ROLE_BAR, "Pinned %s %s, itself the median by time in %.200s", noun,
                rows[median->row].label, state);
    else
        app_say(app, ROLE_BAR, "Pinned %s %s and %s, the median by time in %.200s: %s, %s", noun,
                rows[self->subject.row].label, rows[median->row].label, state,
                format_duration(median->subject_time).text, format_duration(median->time).text);
}

static const struct task_type median_type = {.size = sizeof(struct median_task),
                                             .key = median_key,
                                             .run = compute_median,
                                             .finish = pin_pair};

/* The culprit's first shown thread, or else the one at the cursor. */
static uint32_t thread_to_compare(const struct scene *scene)
{
    const struct headline *headline = scene_headline(scene);
    if (headline && headline->rank != NO_ID && scene->model->trace->rank_count > 1) {
        const struct row *rank = &scene->model->trace->rows[VIEW_RANK].items[headline->rank];
        for (size_t i = 0; i < rank->thread_count; i++)
            if (scene_band_of(scene, rank->threads[i], NO_CPU) != NO_BAND)
                return rank->threads[i];
    }
    return scene_row(scene, scene->cursor_band)->threads[0];
}

/* Where there is one rank, its threads are compared. */
void act_pin_median(struct app *app, int unused)
{
    (void)unused;
    struct scene *scene = &app->scene;
    const struct trace *trace = scene->model->trace;
    enum view view = trace->rank_count > 1 ? VIEW_RANK : VIEW_RANK_THREAD;
    if (!require_row(app))
        return;
    if (scene->view != VIEW_RANK_THREAD && scene->view != VIEW_NODE_THREAD)
        scene_set_view(scene, view);
    if (!require_row(app))
        return;
    task_cancel(app, &median_type, 0);
    struct median_task *self = task_add(app, &median_type, 0);
    self->subject =
        (struct row_id){view, trace_row_of(trace, view, thread_to_compare(scene), NO_CPU)};
    app_say(app, ROLE_BAR, "Comparing the rows…");
}
