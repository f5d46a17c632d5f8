#include "pair.h"

#include "view_options.h"

/* It is the first app's, so the task's own scene is the run before. */
struct pair_task {
    struct task task;
    struct scene after;
    uint64_t difference_key;
    struct verdict verdict;
};

static uint64_t difference_key(const struct app *app, uint32_t slot)
{
    (void)slot;
    uint64_t key = 0;
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct scene *scene = &app->pair->apps[side].scene;
        struct range range = scene_focus_range(scene);
        key = hash_number((uint64_t)range.from, hash_number((uint64_t)range.to, key));
        key = hash_number(scene->view, hash_number(scene->model->generation, key));
    }
    return key;
}

static struct pair_task *add_pair_task(struct pair *pair, const struct task_type *type)
{
    struct pair_task *self = task_add(&pair->apps[BEFORE], type, 0);
    self->after = pair->apps[AFTER].scene;
    self->difference_key = difference_key(pair->apps, 0);
    view_model_ref(self->after.model);
    return self;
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
    struct pair *pair = app->pair;
    pair->verdict = ((struct pair_task *)task)->verdict;
    pair->comparison.sentence =
        task_check(app, task) ? pair->verdict.sentence : "The runs could not be compared.";
    app->needs_drawing = true;
}

static const struct task_type verdict_type = {
    .size = sizeof(struct pair_task),
    .run = run_verdict,
    .finish = finish_verdict,
    .destroy = destroy_pair_task,
};

static bool run_difference(struct task *task, struct error *err)
{
    const struct pair_task *self = (const struct pair_task *)task;
    task->value = comparison_difference(&task->scene, &self->after, &task->cancel, err);
    return task->value != NULL;
}

static void finish_difference(struct app *app, struct task *task)
{
    struct pair *pair = app->pair;
    task_check(app, task);
    table_free(pair->difference);
    pair->comparison.difference = pair->difference = task->value;
    pair->difference_key = ((struct pair_task *)task)->difference_key;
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

void pair_start(struct pair *pair, struct app *apps, const struct comparison *start,
                const struct range asked[SIDE_COUNT])
{
    *pair = (struct pair){.apps = apps, .comparison = *start};
    for (enum diff_side side = BEFORE; side < SIDE_COUNT; side++) {
        apps[side].pair = pair;
        pair->comparison.scenes[side] = &apps[side].scene;
        pair->comparison.results[side] = &apps[side].results;
    }
    struct pair_task *self = add_pair_task(pair, &verdict_type);
    self->task.scene.window = asked[BEFORE];
    self->after.window = asked[AFTER];
}

static bool is_hidden(const struct view_model *model, size_t state)
{
    return model->hidden_states && model->hidden_states[state];
}

/* A state that only `own` has stays as it is. NULL if nothing changes. */
static bool *hide_alike(const struct view_model *own, const struct view_model *leader)
{
    if (!own->hidden_states && !leader->hidden_states)
        return NULL;
    bool *hidden = xcalloc(own->trace->state_count, sizeof *hidden), has_changed = false;
    for (size_t i = 0; i < own->trace->state_count; i++) {
        uint32_t same = trace_find_state(leader->trace, own->trace->states[i].name);
        hidden[i] = same == NO_ID ? is_hidden(own, i) : is_hidden(leader, same);
        has_changed |= hidden[i] != is_hidden(own, i);
    }
    if (has_changed)
        return hidden;
    free(hidden);
    return NULL;
}

/* Otherwise the difference would be between unlike things. */
static void share_options(struct pair *pair, const struct view_options *wanted, bool *hidden,
                          struct app *other)
{
    struct view_options options = other->scene.model->options;
    bool is_recoloured = options.colouring != wanted->colouring &&
                         can_colour_by(other->scene.model->trace, wanted->colouring);
    bool has_new_theme = options.theme != wanted->theme;
    if (!hidden && !is_recoloured && !has_new_theme &&
        text_equal(text_of(options.row_pattern), text_of(wanted->row_pattern)) &&
        text_equal(text_of(options.counter_pattern), text_of(wanted->counter_pattern)))
        return;
    options.theme = wanted->theme;
    options.row_pattern = wanted->row_pattern;
    options.counter_pattern = wanted->counter_pattern;
    options.colouring = is_recoloured ? wanted->colouring : options.colouring;
    options.hidden_states = hidden ? hidden : options.hidden_states;
    app_rearrange(other, &options);

    struct app *before = &pair->apps[BEFORE], *after = &pair->apps[AFTER];
    if (has_new_theme)
        app_replace_model(after, view_model_painted_like(after->scene.model, before->scene.model));
}

void pair_settle(struct pair *pair)
{
    const struct scene *leader = &pair->apps[pair->comparison.focus].scene;
    struct app *other = &pair->apps[!pair->comparison.focus];
    if (pair->shared_model != leader->model->generation) {
        bool *hidden = hide_alike(other->scene.model, leader->model);
        share_options(pair, &leader->model->options, hidden, other);
        free(hidden);
        pair->shared_model = leader->model->generation;
    }
    comparison_settle(&pair->comparison);
}

void pair_update(struct pair *pair)
{
    pair->comparison.is_difference_stale = pair->difference_key != difference_key(pair->apps, 0);
    if (pair->comparison.is_difference_stale && !task_find(pair->apps, &difference_type, 0))
        add_pair_task(pair, &difference_type);
}

void pair_free(struct pair *pair)
{
    table_free(pair->difference);
}
