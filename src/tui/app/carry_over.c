/* Takes the user's arrangement of the rows over to another document. States are known by name, and
 * rows by label. */

#include "layup/base/map.h"
#include "view_options.h"

struct row_match {
    const struct trace *old, *new;
    struct map rows[VIEW_COUNT]; /* the new ones, by the hash of the label; filled on first use */
};

static uint32_t matching_row(struct row_match *match, enum view view, uint32_t old_row)
{
    const struct rows *rows = &match->new->rows[view];
    struct map *map = &match->rows[view];
    for (uint32_t row = map->count ? (uint32_t)rows->count : 0; row < rows->count; row++)
        map_put(map, place_row_named(text_of(rows->items[row].label)), row);
    return map_get(map, place_row_named(text_of(match->old->rows[view].items[old_row].label)));
}

static bool *carry_hidden(const struct view_model *old, const struct view_model *model)
{
    const struct trace *trace = model->trace;
    bool *hidden = old->hidden_states ? xcalloc(trace->state_count, sizeof *hidden) : NULL;
    for (size_t i = 0; hidden && !model->stored && i < trace->state_count; i++) {
        uint32_t state = trace_find_state(old->trace, trace->states[i].name);
        hidden[i] = state == NO_ID ? model->hidden_states && model->hidden_states[i]
                                   : old->hidden_states[state];
    }
    return hidden;
}

/* Gives how many there still are. */
static size_t carry_rows(struct row_match *match, const struct row_id *before, size_t count,
                         struct row_id *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = matching_row(match, before[i].view, before[i].row);
        if (row != NO_ID)
            rows[kept++] = (struct row_id){before[i].view, row};
    }
    return kept;
}

/* The caller releases the plans. */
static void carry_open_rows(struct row_match *match, const struct view_options *before,
                            struct view_options *options)
{
    options->open_row_count =
        carry_rows(match, before->open_rows, before->open_row_count, options->open_rows);
    for (size_t i = 0; i < before->open_stack_count; i++) {
        const struct stack_plan *plan = before->open_stacks[i];
        uint32_t thread = matching_row(match, VIEW_RANK_THREAD, plan->thread);
        if (thread == NO_ID)
            continue;
        options->open_stacks[options->open_stack_count++] = stack_plan_copy(plan, thread);

        /* A rank that has gained a second thread would hide the first one's stack. */
        uint32_t old_rank = match->old->threads[plan->thread].rank;
        uint32_t rank = match->new->threads[thread].rank;
        if (match->old->rows[VIEW_RANK].items[old_rank].thread_count == 1 &&
            match->new->rows[VIEW_RANK].items[rank].thread_count > 1 &&
            options->open_row_count < OPEN_LIMIT)
            options->open_rows[options->open_row_count++] = (struct row_id){VIEW_RANK, rank};
    }
}

/* It stands in until the rows are sorted again. New rows come last. The caller frees `rows`. */
static struct row_order carry_order(struct row_match *match, struct row_order sort)
{
    if (!sort.rows)
        return sort;
    size_t count = match->new->rows[sort.view].count, placed = 0, measured = 0;
    uint32_t *rows = xcalloc(count, sizeof *rows);
    bool *is_placed = xcalloc(count, sizeof *is_placed);
    for (size_t i = 0; i < match->old->rows[sort.view].count; i++) {
        uint32_t row = matching_row(match, sort.view, sort.rows[i]);
        if (row != NO_ID && !is_placed[row]) {
            measured += i < sort.measured;
            is_placed[row] = true;
            rows[placed++] = row;
        }
    }
    for (uint32_t row = 0; row < count; row++)
        if (!is_placed[row])
            rows[placed++] = row;
    free(is_placed);
    sort.rows = rows;
    sort.measured = measured;
    return sort;
}

/* The stacks' lines that were carried over stand in, until this has found the new document's. */
struct renewal {
    struct task task;
    struct stack_plan *plans[OPEN_LIMIT];
};

static uint64_t renewal_key(const struct app *app, uint32_t slot)
{
    (void)app, (void)slot;
    return 0; /* only a new document outdates it */
}

static bool run_renewal(struct task *task, struct error *err)
{
    struct renewal *self = (struct renewal *)task;
    const struct view_model *model = task->scene.model;
    const struct view_options *options = &model->options;
    for (size_t i = 0; i < options->open_stack_count; i++) {
        uint32_t thread = options->open_stacks[i]->thread;
        self->plans[i] = stack_plan_new(model->store, thread, &task->cancel, err);
        if (!self->plans[i])
            return false;
    }
    return true;
}

static void finish_renewal(struct app *app, struct task *task)
{
    struct renewal *self = (struct renewal *)task;
    struct view_options options = app->scene.model->options;
    if (!task_check(app, task))
        return;
    bool has_changed = false;
    for (size_t i = 0; i < OPEN_LIMIT && self->plans[i]; i++) {
        for (size_t open = 0; open < options.open_stack_count; open++) {
            if (options.open_stacks[open]->thread != self->plans[i]->thread)
                continue;
            has_changed |= !stack_plan_equal(options.open_stacks[open], self->plans[i]);
            options.open_stacks[open] = self->plans[i];
        }
    }
    if (has_changed)
        app_rearrange(app, &options);
}

static void destroy_renewal(struct task *task)
{
    for (size_t i = 0; i < OPEN_LIMIT; i++)
        stack_plan_release(((struct renewal *)task)->plans[i]);
}

static const struct task_type renewal_type = {.size = sizeof(struct renewal),
                                              .key = renewal_key,
                                              .run = run_renewal,
                                              .finish = finish_renewal,
                                              .destroy = destroy_renewal};

/* How many bands of the same row lie above the cursor's. */
static size_t depth_in_row(const struct scene *scene)
{
    const struct band_list *list = scene_band_list(scene);
    if (!list->has_open_rows || !list->count)
        return 0;
    size_t head = list->band_of_row[list->bands[scene->cursor_band].row];
    return scene->cursor_band - MIN(head, scene->cursor_band);
}

static void descend_in_row(struct scene *scene, size_t depth, size_t first_band)
{
    const struct band_list *list = scene_band_list(scene);
    size_t band = scene->cursor_band + depth;
    if (!depth || band >= list->count || list->bands[band].row != list->bands[band - depth].row)
        return;
    scene->cursor_band = band;
    scene->first_band = first_band;
    scene_settle(scene);
}

void app_set_document(struct app *app, const struct view_model *model)
{
    const struct view_options *before = &app->scene.model->options;
    struct row_match match = {.old = app->scene.model->trace, .new = model->trace};
    bool *hidden = carry_hidden(app->scene.model, model);
    struct view_options options = {before->theme,
                                   before->colouring,
                                   before->row_pattern,
                                   hidden,
                                   .where = before->where,
                                   .counter_pattern = before->counter_pattern,
                                   .shows_quiet_rows = before->shows_quiet_rows,
                                   .fit.lines = before->fit.lines};
    if (!model->stored) {
        options.pin_count = carry_rows(&match, before->pins, before->pin_count, options.pins);
        carry_open_rows(&match, before, &options);
        options.sort = carry_order(&match, before->sort);
    }

    size_t depth = depth_in_row(&app->scene), first_band = app->scene.first_band;
    app_replace_model(app, view_model_with_options(model, &options));
    descend_in_row(&app->scene, depth, first_band);
    if (options.open_stack_count)
        task_add(app, &renewal_type, 0);

    for (size_t i = 0; i < options.open_stack_count; i++)
        stack_plan_release(options.open_stacks[i]);
    for (enum view view = 0; view < VIEW_COUNT; view++)
        map_free(&match.rows[view]);
    free((void *)options.sort.rows);
    free(hidden);
}
