#include "layup/render/view_model.h"
#include "layup/analysis/condition.h"

#include "band_list.h"
#include "layup/analysis/pivot.h"
#include "layup/base/refcount.h"
#include "layup/base/workers.h"
#include "palette.h"
#include "row_labels.h"

static void *copy_of(const void *items, size_t count, size_t size)
{
    return items ? memcpy(xcalloc(count, size), items, count * size) : NULL;
}

/* The model owns a copy of, or a reference to, everything that its options point to. */
static void copy_options(struct view_model *model, const struct view_options *given)
{
    const struct trace *trace = model->trace;
    struct view_options *own = &model->options;
    *own = *given;
    own->row_pattern = copy_of(given->row_pattern, text_of(given->row_pattern).size + 1, 1);
    own->counter_pattern =
        copy_of(given->counter_pattern, text_of(given->counter_pattern).size + 1, 1);
    own->hidden_states = copy_of(given->hidden_states, trace->state_count, sizeof(bool));
    own->sort.key = copy_of(given->sort.key, text_of(given->sort.key).size + 1, 1);
    own->sort.rows =
        copy_of(given->sort.rows, trace->rows[given->sort.view].count, sizeof(uint32_t));
    own->fit.score =
        copy_of(given->fit.score, trace->rows[given->fit.view].count, sizeof(struct outlier_score));
    for (size_t i = 0; i < own->open_stack_count; i++)
        stack_plan_hold(own->open_stacks[i]);

    model->theme = theme_ref(own->theme);
    model->caps.depth = own->theme->depth;
    model->hidden_states = own->hidden_states;
    struct text hidden = {(const char *)own->hidden_states, trace->state_count};
    model->filter_key = text_hash(text_of(own->row_pattern), model->document->id);
    model->filter_key = text_hash(text_of(own->where), model->filter_key);
    if (hidden.data)
        model->filter_key = text_hash(hidden, model->filter_key);
}

static void take_condition(struct view_model *model, const struct view_model *earlier)
{
    const char *text = model->options.where;
    if (!text)
        return;
    model->where = earlier && earlier->where && strcmp(earlier->where->text, text) == 0
                       ? condition_ref(earlier->where)
                       : condition_new(model->trace, text, CONDITION_SELECTS);
    model->options.where = model->where->text;
}

/* A row goes if the condition rules out all its threads, as rank=3 does. */
static void drop_ruled_out_rows(struct band_list *list, const struct view_model *model,
                                enum view view)
{
    const struct rows *rows = &model->trace->rows[view];
    for (size_t i = 0; model->where && i < rows->count; i++) {
        bool may_match = false;
        for (size_t k = 0; k < rows->items[i].thread_count; k++)
            may_match |= model->where->threads[rows->items[i].threads[k]];
        if (!may_match && !list->shown_rows)
            list->shown_rows = memset(xcalloc(rows->count, sizeof(bool)), true, rows->count);
        if (!may_match)
            list->shown_rows[i] = false;
    }
}

/* Matching and measuring every label is slow, so `earlier` lends its results if it has the same
 * filter. */
static void list_bands(struct view_model *model, const struct view_model *earlier, enum view view)
{
    struct band_list *list = &model->band_lists[view];
    const char *pattern = model->options.row_pattern;
    size_t matches;
    if (earlier && earlier->where == model->where &&
        text_is(text_of(pattern), text_of(earlier->options.row_pattern).data)) {
        const struct band_list *before = &earlier->band_lists[view];
        list->shown_rows =
            copy_of(before->shown_rows, model->trace->rows[view].count, sizeof(bool));
        list->label_width = before->label_width;
        list->name_width = before->name_width;
    } else {
        list->shown_rows = pattern ? rows_matching(model->trace, view, pattern, &matches) : NULL;
        drop_ruled_out_rows(list, model, view);
        labels_measure(list, model->trace, view);
    }
    band_list_make(list, model, view);
}

/* Completes a model that has its document and settings. `earlier` may be NULL. */
static const struct view_model *build(struct view_model *model, const struct view_model *earlier,
                                      const struct view_options *options)
{
    static atomic_uint last_generation;
    model->refs = 1;
    model->generation = ++last_generation;

    document_ref(model->document);
    copy_options(model, options);
    take_condition(model, earlier);
    for (enum view view = 0; view < VIEW_COUNT; view++)
        list_bands(model, earlier, view);
    bool has_same_theme = earlier && earlier->theme == model->theme;
    model->palette = palette_new(model, has_same_theme ? earlier : NULL);
    return model;
}

const struct view_model *view_model_new(const struct view_model_request *request)
{
    const struct document *document = request->document;
    struct view_model *model = xcalloc(1, sizeof *model);
    *model = (struct view_model){
        .document = document,
        .store = document->store,
        .trace = document->trace,
        .stored = document->stored,
        .is_connected = request->is_connected,
        .caps.has_unicode = request->has_unicode,
        .title = request->title,
        .jobs = request->jobs ? request->jobs : workers_default(),
    };
    size_t matches;
    const char *pattern = request->hide_pattern;
    bool *hidden = pattern ? states_matching(model->trace, pattern, &matches) : NULL;
    build(model, NULL,
          &(struct view_options){request->theme, BY_STATE, request->row_pattern,
                                 .hidden_states = hidden, .where = request->where,
                                 .counter_pattern = request->counter_pattern});
    free(hidden);
    return model;
}

const struct view_model *view_model_with_options(const struct view_model *model,
                                                 const struct view_options *options)
{
    /* Not a copy of the whole struct, since other threads may be changing `refs`. */
    struct view_model *copy = xcalloc(1, sizeof *copy);
    *copy = (struct view_model){
        .document = model->document,
        .store = model->store,
        .trace = model->trace,
        .stored = model->stored,
        .is_connected = model->is_connected,
        .caps = model->caps,
        .title = model->title,
        .jobs = model->jobs,
    };
    return build(copy, model, options);
}

const struct view_model *view_model_painted_like(const struct view_model *model,
                                                 const struct view_model *other)
{
    struct view_model *copy = (struct view_model *)view_model_with_options(model, &model->options);
    palette_free(copy->palette);
    copy->palette = palette_new(copy, other);
    return copy;
}

const struct view_model *view_model_ref(const struct view_model *model)
{
    refcount_add(&model->refs);
    return model;
}

void view_model_unref(const struct view_model *model)
{
    if (!model || !refcount_drop(&model->refs))
        return;
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        free(model->band_lists[view].bands);
        free(model->band_lists[view].shown_rows);
        free(model->band_lists[view].drawn_rows);
        free(model->band_lists[view].band_of_row);
    }
    const struct view_options *options = &model->options;
    free((void *)options->row_pattern);
    free((void *)options->counter_pattern);
    free((void *)options->hidden_states);
    free((void *)options->sort.key);
    free((void *)options->sort.rows);
    free((void *)options->fit.score);
    for (size_t i = 0; i < options->open_stack_count; i++)
        stack_plan_release(options->open_stacks[i]);
    condition_unref(model->where);
    palette_free(model->palette);
    theme_unref(model->theme);
    document_unref(model->document);
    free((void *)model);
}

const struct stack_plan *view_model_open_stack(const struct view_model *model, uint32_t thread)
{
    for (size_t i = 0; i < model->options.open_stack_count; i++)
        if (model->options.open_stacks[i]->thread == thread)
            return model->options.open_stacks[i];
    return NULL;
}

bool band_holds(const struct view_model *model, const struct band *band,
                const struct interval *interval)
{
    return band->kind != BAND_STACK ||
           (interval->depth == band->depth &&
            stack_plan_line(view_model_open_stack(model, band->thread), interval) == band->line);
}

const char *colouring_name(enum colouring colouring)
{
    static const char *const names[COLOURING_COUNT] = {"state", "category", "cpu", "thread"};
    return names[colouring];
}

bool can_colour_by(const struct trace *trace, enum colouring colouring)
{
    return colouring == BY_CPU ? trace->rows[VIEW_NODE_CPU].count > 0
                               : colouring != BY_CATEGORY || trace->category_count > 1;
}

const struct row *band_row(const struct trace *trace, enum view view, const struct band *band)
{
    if (band->thread != NO_ID && (view == VIEW_RANK || view == VIEW_NODE))
        return &trace->rows[VIEW_RANK_THREAD].items[band->thread];
    return band->rank ? band->rank : &trace->rows[view].items[band->row];
}

size_t row_id_find(const struct row_id *list, size_t count, struct row_id id)
{
    size_t at = 0;
    while (at < count && (list[at].view != id.view || list[at].row != id.row))
        at++;
    return at;
}

uint32_t pin_row_in(const struct trace *trace, struct row_id pin, size_t index, enum view view)
{
    if (pin.view == view)
        return pin.row;
    uint32_t id = trace->rows[pin.view].items[pin.row].threads[index];
    const struct thread *thread = &trace->threads[id];
    if (view != VIEW_NODE_CPU && pin.view != VIEW_NODE_CPU)
        return trace_row_of(trace, view, id, NO_CPU);
    return thread->cpu_count == 1 ? trace_row_of(trace, view, id, thread->cpus[0]) : NO_ID;
}
