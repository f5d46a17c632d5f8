#include "layup/render/view_model.h"

#include "band_list.h"
#include "layup/analysis/context.h"
#include "layup/analysis/pivot.h"
#include "layup/base/workers.h"
#include "palette.h"
#include "render/timeline/labels.h"
#include "stored_states.h"

static atomic_uint generations;

/* NULL for NULL. Clears `ok` without memory. */
static void *copy_of(const void *items, size_t count, size_t size, bool *ok)
{
    void *copy = items ? xcalloc(count, size) : NULL;
    if (copy)
        memcpy(copy, items, count * size);
    *ok &= copy || !items;
    return copy;
}

/* Makes the stage the owner of all that its arrangement points to, also when it fails. */
static bool adopt(struct view_model *model, const struct view_options *given)
{
    const struct trace *trace = model->trace;
    struct view_options *own = &model->options;
    bool ok = true;
    *own = *given;
    own->row_pattern = copy_of(given->row_pattern, text_of(given->row_pattern).size + 1, 1, &ok);
    own->hidden_states = copy_of(given->hidden_states, trace->state_count, sizeof(bool), &ok);
    own->sort.rows =
        copy_of(given->sort.rows, trace->rows[given->sort.view].count, sizeof(uint32_t), &ok);
    own->fit.score = copy_of(given->fit.score, trace->rows[given->fit.view].count,
                             sizeof(struct outlier_score), &ok);
    for (size_t i = 0; i < own->open_stack_count; i++)
        stack_plan_hold(own->open_stacks[i]);

    model->generation = atomic_fetch_add(&generations, 1);
    model->theme = own->theme;
    model->caps.depth = own->theme->depth;
    model->hidden_states = own->hidden_states;
    return ok;
}

/* `earlier` is a stage of the same store whose work may be used again, or NULL. */
static bool line_up_view(struct view_model *model, const struct view_model *earlier, enum view view)
{
    struct band_list *band_list = &model->band_lists[view];
    const struct band_list *before = earlier ? &earlier->band_lists[view] : NULL;
    const char *pattern = model->options.row_pattern;
    bool ok = true;
    size_t matches;
    if (before && text_is(text_of(pattern), text_of(earlier->options.row_pattern).data)) {
        band_list->shown_rows =
            copy_of(before->shown_rows, model->trace->rows[view].count, sizeof(bool), &ok);
        band_list->label_width = before->label_width;
        band_list->name_width = before->name_width;
    } else {
        band_list->shown_rows =
            pattern ? rows_matching(model->trace, view, pattern, &matches) : NULL;
        ok = band_list->shown_rows || !pattern;
        labels_measure(band_list, model->trace, view);
    }
    return ok && band_list_make(band_list, model, view);
}

static bool arrange(struct view_model *model, const struct view_model *earlier,
                    const struct view_options *options)
{
    if (!adopt(model, options))
        return false;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        if (!line_up_view(model, earlier, view))
            return false;
    bool has_same_theme = earlier && earlier->theme == model->theme;
    model->palette = palette_new(model, has_same_theme ? earlier->palette : NULL);
    return model->palette != NULL;
}

static bool furnish(struct view_model *model, const struct view_model_request *request)
{
    if (trace_has_only_tables(model->trace)) {
        model->stored = stored_states_new(model->trace);
        if (!model->stored)
            return false;
        model->trace = &model->stored->trace;
    }
    for (size_t i = 0; i < model->trace->kind_count; i++)
        if (model->trace->kinds[i].flags & (KIND_CONTINUED | KIND_CONTINUES))
            model->has_pieces = true;

    size_t matches;
    const char *pattern = request->hide_pattern;
    bool *hidden = pattern ? states_matching(model->trace, pattern, &matches) : NULL;
    struct view_options options = {request->theme, BY_STATE, request->row_pattern,
                                   .hidden_states = hidden};
    bool ok = (hidden || !pattern) && arrange(model, NULL, &options);
    free(hidden);
    return ok;
}

static struct view_model *lack_memory(struct view_model *model, struct error *err)
{
    view_model_free(model);
    (void)fail_memory(err);
    return NULL;
}

struct view_model *view_model_new(const struct view_model_request *request, struct error *err)
{
    struct view_model *model = xcalloc(1, sizeof *model);
    if (!model)
        return lack_memory(NULL, err);
    *model = (struct view_model){
        .origin = model,
        .is_connected = request->is_connected,
        .store = request->store,
        .analysis = analysis_context_new(request->store),
        .trace = store_trace(request->store),
        .caps.has_unicode = request->has_unicode,
        .title = request->title,
        .jobs = request->jobs ? request->jobs : workers_default(),
    };
    return furnish(model, request) ? model : lack_memory(model, err);
}

struct view_model *view_model_with_options(const struct view_model *model,
                                           const struct view_options *options, struct error *err)
{
    struct view_model *copy = xcalloc(1, sizeof *copy);
    if (!copy)
        return lack_memory(NULL, err);
    *copy = *model;
    copy->palette = NULL;
    memset(copy->band_lists, 0, sizeof copy->band_lists);
    return arrange(copy, model, options) ? copy : lack_memory(copy, err);
}

void view_model_free(struct view_model *model)
{
    if (!model)
        return;
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        free(model->band_lists[view].bands);
        free(model->band_lists[view].shown_rows);
        free(model->band_lists[view].band_of_row);
    }
    struct view_options *options = &model->options;
    free((void *)options->row_pattern);
    free((void *)options->hidden_states);
    free((void *)options->sort.rows);
    free((void *)options->fit.score);
    for (size_t i = 0; i < options->open_stack_count; i++)
        stack_plan_release(options->open_stacks[i]);
    palette_free(model->palette);
    if (model->origin == model) {
        stored_states_free(model->stored);
        analysis_context_free(model->analysis);
    }
    free(model);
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
